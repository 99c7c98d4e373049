//! TikTok: videos and photo posts by number, their comments, and profiles.

use crate::domain::place::address::{Address, is_number, is_user_name, only_tabs};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    domains: &["tiktok.com", "tiktokv.com"],
    shorteners: &["vm.tiktok.com", "vt.tiktok.com"],
    params: &["comment_id", "share_comment_id", "cid"],
    profile_url: |handle| Some(format!("https://www.tiktok.com/@{}", handle.name)),
    ..Platform::new("tiktok", 2, read)
};

const PROFILE_TABS: &str = "liked reposts";

fn read(at: &Address) -> Option<Reading> {
    if !matches!(at.subdomain(), "" | "m") {
        return None;
    }
    match at.segments()[..] {
        ["t", code] => Some(Reading::share_link(&["tiktok", "share", code])),
        ["v" | "embed" | "video", id] | ["embed", "v2", id] | ["player", "v1", id] => video(at, id),
        [handle, "video" | "photo", id] => {
            let name = handle.strip_prefix('@').filter(|name| is_user_name(name));
            Some(video(at, id)?.by(name.map(|name| format!("https://www.tiktok.com/@{name}"))))
        }
        [handle, ref rest @ ..] if only_tabs(rest, PROFILE_TABS) => {
            let name = handle.strip_prefix('@').filter(|name| is_user_name(name))?;
            // An account's internal id, unlike a chosen name, is case-sensitive.
            let name = if name.starts_with("MS4wLj") { name.to_owned() } else { name.to_ascii_lowercase() };
            Some(Reading::profile(&["tiktok", "user", &name]))
        }
        _ => None,
    }
}

fn video(at: &Address, id: &str) -> Option<Reading> {
    let id = id.strip_suffix(".html").unwrap_or(id);
    let comment = at.first_param(&["comment_id", "share_comment_id", "cid"]);
    is_number(id).then(|| Reading::of(&["tiktok", "video", id]).part(comment))
}
