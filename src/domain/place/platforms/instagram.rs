//! Instagram: posts and reels by code, their comments, stories and profiles.

use crate::domain::place::address::{Address, is_among, is_code, is_number, is_user_name, only_tabs};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["ig", "insta", "ins", "instagram reels"],
    domains: &["instagram.com", "instagr.am", "ddinstagram.com"],
    params: &["comment_id"],
    profile_url: |handle| Some(profile_url(handle.name)),
    ..Platform::new("instagram", 2, read)
};

const PROFILE_TABS: &str = "channel feed followers following guides profilecard reels reposts saved tagged";
const NOT_NAMES: &str = "about accounts api ar challenge developer direct directory emails explore legal p popular \
    privacy reel reels s share stories terms tv web";

fn read(at: &Address) -> Option<Reading> {
    if !matches!(at.subdomain(), "" | "m") {
        return None;
    }
    match at.segments()[..] {
        // These look like a post's URL, but the code is not the post's.
        ["share", code] | ["share", _, code] => Some(Reading::share_link(&["instagram", "share", code])),
        ["reels" | "reel", "audio" | "videos", ..] => None,
        ["p" | "reel" | "reels" | "tv", code, ref rest @ ..] => post(at, code, rest),
        ["stories", "highlights", id] => Some(Reading::of(&["instagram", "highlight", id])),
        ["stories", name, id] if is_number(id) => Some(Reading::of(&["instagram", "story", id]).by(profile_url(name))),
        [name, "p" | "reel" | "tv", code, ref rest @ ..] => Some(post(at, code, rest)?.by(profile_url(name))),
        // `/_u/` opens a profile in the app.
        ["_u", name] => profile(name),
        [name, ref rest @ ..] if only_tabs(rest, PROFILE_TABS) => profile(name),
        _ => None,
    }
}

fn post(at: &Address, code: &str, rest: &[&str]) -> Option<Reading> {
    let comment = match *rest {
        ["c", _, "r", reply, ..] => Some(reply),
        ["c", comment, ..] => Some(comment),
        _ => at.param("comment_id"),
    };
    is_code(code).then(|| Reading::of(&["instagram", "post", code]).part(comment))
}

fn profile(name: &str) -> Option<Reading> {
    let name = name.trim_start_matches('@').to_ascii_lowercase();
    let is_profile = is_user_name(&name) && !is_among(&name, NOT_NAMES);
    is_profile.then(|| Reading::profile(&["instagram", "user", &name]))
}

fn profile_url(name: &str) -> String {
    format!("https://www.instagram.com/{name}/")
}
