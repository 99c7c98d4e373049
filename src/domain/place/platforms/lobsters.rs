//! Lobsters: stories and comments by id, and users.

use crate::domain::place::address::{Address, is_code, only_tabs};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    domains: &["lobste.rs"],
    profile_url: |handle| Some(format!("https://lobste.rs/~{}", handle.name)),
    ..Platform::new("lobsters", 2, read)
};

const PROFILE_TABS: &str = "standing stories threads";

fn read(at: &Address) -> Option<Reading> {
    match at.segments()[..] {
        // `/c/ID` does not show the story, so a comment is a thread of its own.
        ["c", id] | ["s", _, _, "comments", id] => item("comment", id),
        ["s", id] | ["s", id, _] => match at.fragment.strip_prefix("c_") {
            Some(comment) => item("comment", comment),
            None => item("story", id),
        },
        ["u" | "newest" | "threads", name] => profile(name),
        [handle, ref rest @ ..] if only_tabs(rest, PROFILE_TABS) => profile(handle.strip_prefix(['~', '@'])?),
        _ => None,
    }
}

fn item(kind: &str, id: &str) -> Option<Reading> {
    let id = id.strip_suffix(".json").unwrap_or(id);
    is_code(id).then(|| Reading::of(&["lobsters", kind, &id.to_ascii_lowercase()]))
}

fn profile(name: &str) -> Option<Reading> {
    is_code(name).then(|| Reading::profile(&["lobsters", "user", &name.to_ascii_lowercase()]))
}
