//! Douyin: videos and picture posts by number, their comments, live rooms and profiles.

use crate::domain::place::address::{Address, is_code, is_number};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["抖音"],
    domains: &["douyin.com", "iesdouyin.com"],
    shorteners: &["v.douyin.com"],
    params: &["modal_id", "comment_id", "sec_uid"],
    // Only an account's long id makes a URL. The Douyin number that people exchange does not.
    profile_url: |handle| {
        handle.name.starts_with("MS4wLj").then(|| format!("https://www.douyin.com/user/{}", handle.name))
    },
    ..Platform::new("douyin", 2, read)
};

fn read(at: &Address) -> Option<Reading> {
    let path = at.segments();
    match (at.subdomain(), &path[..]) {
        ("live", [room]) if is_number(room) => return Some(Reading::of(&["douyin", "live", room])),
        ("" | "m", _) => {}
        _ => return None,
    }
    // Any page can show a video in a window above it.
    if let Some(id) = at.param("modal_id") {
        return video(at, id);
    }
    match path[..] {
        ["video" | "note", id] | ["share", "video" | "note" | "slides", id] => video(at, id),
        // `self` is whoever is signed in.
        ["user", "self"] => None,
        ["user", id] => profile(id),
        ["share", "user", id] => profile(at.param("sec_uid").filter(|_| is_number(id)).unwrap_or(id)),
        _ => None,
    }
}

fn video(at: &Address, id: &str) -> Option<Reading> {
    is_number(id).then(|| Reading::of(&["douyin", "video", id]).part(at.param("comment_id")))
}

fn profile(id: &str) -> Option<Reading> {
    is_code(id).then(|| Reading::profile(&["douyin", "user", id]))
}
