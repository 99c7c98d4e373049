//! Quora: questions by title, their answers and comments, posts in spaces, and profiles.

use crate::domain::place::address::{Address, is_among, only_tabs};
use crate::domain::place::platform::{Names, Platform, Reading};

pub const PLATFORM: Platform = Platform {
    domains: &["quora.com"],
    shorteners: &["qr.ae"],
    params: &["comment_id", "comment_type"],
    names: Names::AnyScript,
    profile_url: |handle| Some(profile_url("www", handle.name)),
    ..Platform::new("quora", 2, read)
};

const PROFILE_TABS: &str = "activity answers edits followers following log posts questions";
const NOT_TITLES: &str = "about answer bookmarks careers contact following login messages notifications profile q \
    search settings spaces topic unanswered";

fn read(at: &Address) -> Option<Reading> {
    // Each language and each space has a subdomain, with titles of its own.
    let site = match at.subdomain() {
        _ if at.host == "qr.ae" => return None,
        "business" | "help" => return None,
        "" | "m" => "www",
        other => other,
    };
    let named = |words: &[&str]| Reading::of(&["quora", site, &words.join("/").to_ascii_lowercase()]);
    let comment = at.param("comment_id").map(|id| format!("comment/{id}"));

    match at.segments()[..] {
        ["profile", name, ref rest @ ..] if only_tabs(rest, PROFILE_TABS) => {
            Some(Reading { is_profile: true, ..named(&["profile", name]) })
        }
        ["profile", name, title] => Some(named(&["profile", name, title]).part(comment).by(profile_url(site, name))),
        ["topic", topic] => Some(named(&["topic", topic])),
        ["unanswered", title] => Some(named(&[title]).part(comment)),
        [first, ..] if is_among(first, NOT_TITLES) => None,
        [title] => Some(named(&[title]).part(comment)),
        [title, "answer", name] if comment.is_none() => {
            let answer = named(&[title]).part(Some(format!("answer/{}", name.to_ascii_lowercase())));
            Some(Reading { author_url: Some(profile_url(site, name)), ..answer })
        }
        // An answer's number does not tell who wrote it, so its two forms stay apart.
        [title, "answer" | "answers", id] => Some(named(&[title]).part(comment.or(Some(format!("answers/{id}"))))),
        _ => None,
    }
}

fn profile_url(site: &str, name: &str) -> String {
    format!("https://{site}.quora.com/profile/{name}")
}
