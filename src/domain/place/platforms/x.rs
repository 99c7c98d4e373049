//! X and its mirrors: posts by number, profiles by handle.

use crate::domain::place::address::{Address, is_among, is_code, is_number, only_tabs, segments};
use crate::domain::place::general;
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["twitter", "twitter/x", "x/twitter", "x (twitter)", "twitter (x)", "推特"],
    domains: &[
        "x.com",
        "twitter.com",
        "fxtwitter.com",
        "vxtwitter.com",
        "fixupx.com",
        "fixvx.com",
        "twittpr.com",
        "xcancel.com",
        "nitter.net",
    ],
    shorteners: &["t.co", "pic.x.com", "pic.twitter.com"],
    params: &["screen_name", "user_id"],
    profile_url: |handle| Some(format!("https://x.com/{}", handle.name)),
    ..Platform::new("x", 1, read)
};

const PROFILE_TABS: &str = "affiliates articles followers following highlights likes media verified_followers \
    with_replies";
const NOT_HANDLES: &str = "account compose explore hashtag home i intent jobs login logout messages notifications \
    privacy search settings share signup tos";

fn read(at: &Address) -> Option<Reading> {
    // Old links have the path behind `#!`.
    let path = match general::route(at.fragment) {
        Some(route) if at.path.is_empty() => route,
        _ => &at.path,
    };
    match segments(path)[..] {
        ["i", "web", "status", id, ..] if is_number(id) => Some(post(id)),
        [handle, "status" | "statuses", id, ..] if is_number(id) => Some(post(id).by(author_url(handle))),
        ["status" | "statuses", id, ..] if is_number(id) => Some(post(id)),
        _ if at.host == "t.co" || !matches!(at.subdomain(), "" | "m" | "mobile") => None,
        ["i", "user", id] => Some(Reading::profile(&["x", "user", id])),
        ["i", kind @ ("article" | "communities" | "lists" | "spaces"), id] => Some(Reading::of(&["x", kind, id])),
        [handle, "article", id] if is_number(id) => Some(post(id).by(author_url(handle))),
        ["intent", "user" | "follow"] => match at.param("screen_name") {
            Some(handle) => profile(handle),
            None => Some(Reading::profile(&["x", "user", at.param("user_id")?])),
        },
        [handle, ref rest @ ..] if only_tabs(rest, PROFILE_TABS) && !is_among(handle, NOT_HANDLES) => profile(handle),
        _ => None,
    }
}

fn post(id: &str) -> Reading {
    Reading::of(&["x", "post", id])
}

/// A post opens under any name, so links that don't know the author put `i`, `_` or `user` there.
fn author_url(handle: &str) -> Option<String> {
    let handle = handle.trim_start_matches('@');
    let is_author = is_code(handle) && !is_among(handle, NOT_HANDLES) && !is_among(handle, "_ user web");
    is_author.then(|| format!("https://x.com/{handle}"))
}

fn profile(handle: &str) -> Option<Reading> {
    let handle = handle.trim_start_matches('@').to_ascii_lowercase();
    is_code(&handle).then(|| Reading::profile(&["x", "handle", &handle]))
}
