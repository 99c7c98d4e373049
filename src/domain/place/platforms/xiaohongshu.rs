//! Xiaohongshu: notes, their comments and profiles. A page opens only with a recent access token.

use url::Url;

use crate::domain::place::address::{Address, is_code, is_hex};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["小红书", "小紅書", "rednote", "xhs", "redbook", "little red book"],
    domains: &["xiaohongshu.com", "rednote.com"],
    shorteners: &["xhslink.com", "xhslink.cn"],
    params: &["xsec_token", "xsec_source", "anchorCommentId"],
    // Only an account's id makes a URL. Its nickname does not.
    profile_url: |handle| (handle.name.len() == 24 && is_hex(handle.name)).then(|| profile_url(handle.name)),
    ..Platform::new("xiaohongshu", 1, read)
};

fn read(at: &Address) -> Option<Reading> {
    match at.segments()[..] {
        ["explore" | "search_result", id] | ["discovery", "item", id] => named(at, "note", id),
        ["user", "profile", user, id] => Some(named(at, "note", id)?.by(profile_url(user))),
        ["user", "profile", id] => Some(Reading { is_profile: true, ..named(at, "user", id)? }),
        _ => None,
    }
}

fn named(at: &Address, kind: &str, id: &str) -> Option<Reading> {
    let comment = at.param("anchorCommentId");
    is_code(id).then(|| Reading::of(&["xiaohongshu", kind, &id.to_ascii_lowercase()]).part(comment))
}

fn profile_url(id: &str) -> String {
    format!("https://www.xiaohongshu.com/user/profile/{id}")
}

/// Whether a URL just `seen` should replace the `stored` one of the same place: it brings another access token.
pub fn supersedes(seen: &str, stored: &str) -> bool {
    let token = |url| Address::of(&Url::parse(url).ok()?).param("xsec_token").map(str::to_owned);
    token(seen).is_some_and(|fresh| Some(fresh) != token(stored))
}
