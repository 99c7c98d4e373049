//! Reddit: posts and comments by id, users and subreddits by name.

use crate::domain::place::address::{Address, before, is_code, only_tabs};
use crate::domain::place::platform::{Communities, Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["红迪"],
    domains: &["reddit.com", "redd.it"],
    shorteners: &["v.redd.it", "reddit.app.link"],
    params: &["comment"],
    communities: Communities::By(community),
    profile_url: |handle| is_code(handle.name).then(|| profile_url(handle.name)),
    ..Platform::new("reddit", 1, read)
};

const USER_TABS: &str = "comments gilded overview posts submitted";
const SORT_ORDERS: &str = "best controversial hot new rising top";

fn read(at: &Address) -> Option<Reading> {
    let mut path = at.segments();
    // `.json`, `.rss` and `.compact` are other views of a page.
    if let Some(last) = path.pop() {
        let page = before(last, ".");
        if !page.is_empty() {
            path.push(page);
        }
    }
    if !at.host.ends_with("reddit.com") {
        return if at.host == "redd.it" { post(at, path.first()?, &[]) } else { None };
    }
    match path[..] {
        ["r" | "u" | "user", _, "s", code] => Some(Reading::share_link(&["reddit", "s", code])),
        ["u" | "user", name, "comments" | "duplicates", id, ref rest @ ..] => {
            Some(post(at, id, rest)?.by(profile_url(name)))
        }
        ["r", _, "comments" | "duplicates", id, ref rest @ ..]
        | ["comments" | "duplicates" | "gallery" | "poll" | "tb", id, ref rest @ ..] => post(at, id, rest),
        ["u" | "user", name, ref rest @ ..] if only_tabs(rest, USER_TABS) => Some(profile(name)),
        ["r", name, ref rest @ ..] if only_tabs(rest, SORT_ORDERS) => match name.strip_prefix("u_") {
            // A user's page is also a subreddit.
            Some(user) => Some(profile(user)),
            None => Some(named("r", name)),
        },
        [id] if is_bare_id(id) => post(at, id, &[]),
        _ => None,
    }
}

/// After the id come the title's words (or `comment`), and then the comment's id.
fn post(at: &Address, id: &str, rest: &[&str]) -> Option<Reading> {
    let anchored = at.fragment.trim_start_matches("thing_").strip_prefix("t1_");
    let comment = rest.get(1).copied().or(at.param("comment")).or(anchored);
    is_code(id).then(|| named("post", id).part(comment.map(str::to_ascii_lowercase)))
}

/// `reddit.com/1zq4k7m` is a post; `reddit.com/search` is not.
fn is_bare_id(word: &str) -> bool {
    (5..=8).contains(&word.len()) && word.contains(|c: char| c.is_ascii_digit())
}

fn community(at: &Address) -> Option<String> {
    match at.segments()[..] {
        _ if !at.host.ends_with("reddit.com") => None,
        ["r", name, ..] if !name.starts_with("u_") => Some(format!("r/{}", before(name, "."))),
        // These forms of a post do not show its subreddit.
        ["comments" | "duplicates" | "gallery" | "poll" | "tb", ..] => None,
        [id] if is_bare_id(before(id, ".")) => None,
        _ => Some("reddit".to_owned()),
    }
}

fn profile(name: &str) -> Reading {
    Reading { is_profile: true, ..named("user", name) }
}

fn profile_url(name: &str) -> String {
    format!("https://www.reddit.com/user/{name}")
}

fn named(kind: &str, name: &str) -> Reading {
    Reading::of(&["reddit", kind, &name.to_ascii_lowercase()])
}
