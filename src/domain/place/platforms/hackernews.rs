//! Hacker News: stories and comments are all items, with one series of numbers.

use crate::domain::place::address::Address;
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["hn", "yc news", "show hn", "ask hn"],
    domains: &["news.ycombinator.com"],
    params: &["id", "p"],
    profile_url: |handle| Some(format!("https://news.ycombinator.com/user?id={}", handle.name)),
    ..Platform::new("hackernews", 1, read)
};

fn read(at: &Address) -> Option<Reading> {
    let id = at.param("id")?;
    match at.segments()[..] {
        // `item?id=STORY#COMMENT` must equal `item?id=COMMENT`, which does not show the story.
        ["item" | "reply" | "context"] => Some(Reading::of(&["hackernews", "item", at.anchor("").unwrap_or(id)])),
        // The site tells user names apart by case.
        ["user" | "submitted" | "threads"] => Some(Reading::profile(&["hackernews", "user", id])),
        _ => None,
    }
}
