//! DEV, at dev.to: articles, comments and profiles.

use crate::domain::place::address::{Address, is_among, is_code, only_tabs};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["dev community"],
    domains: &["dev.to"],
    // A draft opens only with `preview`.
    params: &["preview"],
    profile_url: |handle| Some(profile_url(handle.name)),
    ..Platform::new("devto", 2, read)
};

const PROFILE_TABS: &str = "comments series";
const NOT_NAMES: &str = "about admin api badge badges challenges code-of-conduct contact dashboard embed enter faq \
    feed help latest listings new notifications p page pod privacy readinglist rss search settings t tag tags terms \
    top users videos";

fn read(at: &Address) -> Option<Reading> {
    let path = at.segments();
    let (name, rest) = path.split_first()?;
    let name = name.to_ascii_lowercase();
    if at.host != "dev.to" || !is_code(&name) || is_among(&name, NOT_NAMES) {
        return None;
    }
    match *rest {
        _ if only_tabs(rest, PROFILE_TABS) => Some(Reading::profile(&["devto", "user", &name])),
        ["comment", id] => Some(comment(id).by(profile_url(&name))),
        [_, "comments", id] => Some(comment(id)),
        [title] | [title, "comments"] => match at.fragment.strip_prefix("comment-") {
            Some(id) => Some(comment(id)),
            None => Some(Reading::of(&["devto", "article", &name, &title.to_ascii_lowercase()]).by(profile_url(&name))),
        },
        _ => None,
    }
}

/// A comment's permalink does not show the article, so a comment is a thread of its own.
fn comment(id: &str) -> Reading {
    Reading::of(&["devto", "comment", id])
}

fn profile_url(name: &str) -> String {
    format!("https://dev.to/{name}")
}
