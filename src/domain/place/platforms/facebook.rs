//! Facebook: posts, videos and photos by id, their comments, groups, events, and people and pages.

use crate::domain::place::address::{Address, is_among, is_code, is_number, is_user_name, only_tabs};
use crate::domain::place::platform::{Names, Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["fb", "facebook group", "facebook groups", "fb group", "fb groups", "脸书", "臉書"],
    domains: &["facebook.com", "fb.com"],
    shorteners: &["fb.me", "fb.watch"],
    params: &[
        "id",
        "story_fbid",
        "fbid",
        "set",
        "v",
        "view",
        "multi_permalinks",
        "post_id",
        "comment_id",
        "reply_comment_id",
    ],
    names: Names::AnyScript,
    profile_url: |handle| Some(profile_url(handle.name)),
    ..Platform::new("facebook", 2, read)
};

const SITE_SUBDOMAINS: &str = "business free m mbasic mobile touch web";
const PROFILE_TABS: &str = "about community followers following friends mentions photos posts reels reviews timeline \
    videos";
const GROUP_TABS: &str = "about announcements discussion events files media members people";
const NOT_NAMES: &str = "about ads bookmarks business dialog events friends fundraisers gaming groups hashtag help \
    home legal live login marketplace me media memories messages notes notifications p pages people photo photos \
    plugins policies privacy public reel reels saved search settings share sharer stories story terms video videos watch";

fn read(at: &Address) -> Option<Reading> {
    // A language has a subdomain such as `de-de`.
    let subdomain = at.subdomain();
    let is_language = matches!(subdomain.as_bytes(), [_, _, b'-', _, _]);
    let is_main_site = subdomain.is_empty() || is_language || is_among(subdomain, SITE_SUBDOMAINS);
    if !is_main_site || matches!(at.host, "fb.me" | "fb.watch") {
        return None;
    }

    match at.segments()[..] {
        ["share", code] => Some(Reading::share_link(&["facebook", "share", code])),
        ["share", kind, code] => Some(Reading::share_link(&["facebook", "share", kind, code])),
        ["groups", group, ref rest @ ..] => in_group(at, group, rest),
        ["permalink.php" | "story.php"] => {
            Some(item(at, "post", at.param("story_fbid")?)?.by(at.param("id").map(profile_url)))
        }
        ["watch" | "video.php"] | ["watch", "live"] | ["video", "video.php"] => item(at, "video", at.param("v")?),
        ["reel", id] => item(at, "video", id),
        ["photo" | "photo.php"] => item(at, "photo", at.param("fbid")?),
        ["events", id] if at.param("post_id").is_none() => item(at, "event", id),
        ["marketplace", "item", id] => item(at, "listing", id),
        ["profile.php"] if at.param("story_fbid").is_none() => profile(at.param("id")?),
        ["people" | "pages", _, id] if is_number(id) => profile(id),
        ["p", name_and_id] => profile(name_and_id.rsplit('-').next().filter(|id| is_number(id))?),
        [name, ..] if is_among(name, NOT_NAMES) => None,
        [name, ref rest @ ..] if only_tabs(rest, PROFILE_TABS) => profile(name),
        // Between the kind and the id there may be a title or an album.
        [name, kind @ ("posts" | "videos" | "photos"), id] | [name, kind @ ("posts" | "videos" | "photos"), _, id] => {
            Some(item(at, kind.trim_end_matches('s'), id)?.by(profile_url(name)))
        }
        _ => None,
    }
}

fn in_group(at: &Address, group: &str, rest: &[&str]) -> Option<Reading> {
    // Notifications and the old mobile site give the group's URL, with the post as a parameter.
    let old_permalink = at.param("id").filter(|_| at.param("view") == Some("permalink"));
    let post = at.first_param(&["multi_permalinks", "post_id"]).or(old_permalink);
    match (rest, post) {
        (["posts" | "permalink", id] | ["posts", _, id], _) => item(at, "post", id),
        (["user", id], _) => profile(id),
        ([], Some(id)) => item(at, "post", id),
        _ if only_tabs(rest, GROUP_TABS) => Some(Reading::of(&["facebook", "group", &group.to_ascii_lowercase()])),
        _ => None,
    }
}

/// A post has a number and also a `pfbid` code, and neither tells the other.
fn item(at: &Address, kind: &str, id: &str) -> Option<Reading> {
    let is_id = is_number(id) || (id.starts_with("pfbid") && is_code(id));
    let comment = at.first_param(&["reply_comment_id", "comment_id"]);
    is_id.then(|| Reading::of(&["facebook", kind, id]).part(comment))
}

/// Facebook ignores case and full stops in a user's name.
fn profile(name: &str) -> Option<Reading> {
    if !is_user_name(name) || name.ends_with(".php") {
        return None;
    }
    Some(Reading::profile(&["facebook", "user", &name.replace('.', "").to_ascii_lowercase()]))
}

fn profile_url(name: &str) -> String {
    format!("https://www.facebook.com/{name}")
}
