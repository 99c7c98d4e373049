//! Alert services such as Google Alerts link to a post through a redirect of their own, which would hide its identity.

use url::Url;

/// The post that an alert service's link leads to, or else the link itself.
pub fn unwrapped(link: Url) -> Url {
    let host = link.host_str().unwrap_or_default();
    let names: &[&str] = match (host.strip_prefix("www.").unwrap_or(host), link.path()) {
        (host, "/url") if host.starts_with("google.") => &["url", "q"],
        ("scholar.google.com", "/scholar_url") | ("bing.com", "/news/apiclick.aspx") | ("f5bot.com", "/url") => {
            &["url", "u"]
        }
        _ => return link,
    };
    let targets = link.query_pairs().filter(|(name, _)| names.contains(&name.as_ref()));
    let target = targets.filter_map(|(_, target)| Url::parse(&target).ok()).next();
    target.unwrap_or(link)
}
