//! Whether a request for a short link comes from a person.
//!
//! New bots and HTTP libraries appear faster than a list of them can grow. So a user agent must look like a
//! browser's, which rules out nearly all of them, and must have none of the marks by which the rest own up.

/// Every browser names one of these, and so does the view that an app opens links in.
const BROWSERS: [&str; 9] =
    ["applewebkit", "gecko", "chrome/", "firefox/", "safari/", "opera", "ucbrowser", "lynx/", "elinks/"];

#[rustfmt::skip]
const MARKS_OF_A_PROGRAM: [&str; 44] = [
    // It says what it does.
    "bot", "crawl", "spider", "slurp", "scrap", "fetch", "preview", "archiv", "monitor", "uptime", "synthetic",
    "scanner", "checker", "inspect", "validator", "screenshot", "prerender", "proxy", "favicon", "-agent", "-user/",
    // It gives its owner's address, or adds its name to a browser's in the usual way.
    "http:", "https:", "www.", "; +", "compatible;", "like gecko;",
    // It is a browser that a script drives.
    "headless", "phantomjs", "puppeteer", "playwright", "selenium", "cypress", "jsdom", "lighthouse", "powershell",
    // It is a service that gives only its name.
    "google-", "-google", "googlemessages", "facebookexternalhit", "pingdom", "statuscake", "gtmetrix", "ptst",
];

/// Names of phones and apps that happen to hold one of the marks.
const INNOCENT: [&str; 2] = ["cubot", "camscanner"];

pub fn is_a_browser(user_agent: &str) -> bool {
    let mut agent = user_agent.to_lowercase();
    for name in INNOCENT {
        agent = agent.replace(name, "");
    }
    let names_a_browser = BROWSERS.iter().any(|browser| agent.contains(browser));
    names_a_browser && !MARKS_OF_A_PROGRAM.iter().any(|mark| agent.contains(mark))
}
