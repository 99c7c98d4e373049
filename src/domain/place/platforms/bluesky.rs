//! Bluesky and its mirrors: profiles by handle or DID, and the posts under them.

use crate::domain::place::address::{Address, only_tabs};
use crate::domain::place::platform::{Handle, Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["bsky"],
    domains: &["bsky.app", "bsky.social", "fxbsky.app", "vxbsky.app", "bskx.app", "bskyx.app"],
    shorteners: &["go.bsky.app"],
    profile_url,
    ..Platform::new("bluesky", 1, read)
};

fn read(at: &Address) -> Option<Reading> {
    let account = |name: &str| name.trim_start_matches('@').to_ascii_lowercase();
    match at.segments()[..] {
        // A post's key is unique only within its account.
        ["profile", name, kind @ ("post" | "feed" | "lists"), key, ..] => {
            let author_url = format!("https://bsky.app/profile/{}", account(name));
            Some(Reading::of(&["bluesky", &account(name), kind, key]).by(author_url))
        }
        ["profile", name, ref rest @ ..] if only_tabs(rest, "followers follows known-followers") => {
            Some(Reading::profile(&["bluesky", &account(name)]))
        }
        // A handle, opened as a site, redirects to its profile.
        [] if at.host.ends_with(".bsky.social") => Some(Reading::profile(&["bluesky", at.host])),
        _ => None,
    }
}

/// A handle is a domain or a DID. People leave out the usual `.bsky.social`.
fn profile_url(handle: &Handle) -> Option<String> {
    let domain = if handle.name.contains(['.', ':']) { "" } else { ".bsky.social" };
    Some(format!("https://bsky.app/profile/{}{domain}", handle.name))
}
