//! Jike: posts, reposts, topics and profiles, on the mobile site and in the web app.

use crate::domain::place::address::{Address, is_code, only_tabs};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["即刻", "okjike"],
    domains: &["okjike.com"],
    shorteners: &["okjk.co"],
    params: &["commentId"],
    // Only an account's id makes a URL. Its nickname does not.
    profile_url: |handle| (handle.name.len() == USER_ID_LENGTH).then(|| profile_url(handle.name)),
    ..Platform::new("jike", 2, read)
};

/// A user's id is a UUID.
const USER_ID_LENGTH: usize = 36;

fn read(at: &Address) -> Option<Reading> {
    let post = |kind, id| Some(named(kind, id)?.part(at.param("commentId")));
    match at.segments()[..] {
        ["originalPosts" | "originalPost", id] => post("post", id),
        ["reposts" | "repost", id] => post("repost", id),
        ["u", user, kind @ ("post" | "repost"), id] => Some(post(kind, id)?.by(profile_url(user))),
        ["u" | "user" | "users", id, ref rest @ ..] if only_tabs(rest, "post") => {
            Some(Reading { is_profile: true, ..named("user", id)? })
        }
        ["topic" | "topics", id, ref rest @ ..] if only_tabs(rest, "hybrid official selected square") => {
            named("topic", id)
        }
        _ => None,
    }
}

fn named(kind: &str, id: &str) -> Option<Reading> {
    is_code(id).then(|| Reading::of(&["jike", kind, &id.to_ascii_lowercase()]))
}

fn profile_url(id: &str) -> String {
    format!("https://web.okjike.com/u/{id}")
}
