//! Weibo: posts by code or number, their comments, articles and profiles.

use crate::domain::place::address::{Address, is_among, is_code, is_number, only_tabs};
use crate::domain::place::platform::{Names, Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["微博", "新浪微博", "sina weibo"],
    domains: &["weibo.com", "weibo.cn"],
    shorteners: &["t.cn"],
    params: &["id", "cid", "rid", "weibo_id"],
    names: Names::AnyScript,
    profile_url: |handle| Some(profile_url(handle.name)),
    ..Platform::new("weibo", 1, read)
};

const PROFILE_TABS: &str = "fans follow home info profile";
const NOT_NAMES: &str = "at comment detail fav friends hot like login message mygroups newlogin p search set signup \
    status tv";

fn read(at: &Address) -> Option<Reading> {
    let named = |kind, id: &str| Some(Reading::of(&["weibo", kind, id]));
    let profile = |kind, id: &str| Some(Reading::profile(&["weibo", kind, id]));
    match at.segments()[..] {
        ["ttarticle", "p" | "x", ..] if at.param("id").is_some() => named("article", at.param("id")?),
        ["ttarticle" | "article", .., "show", "id", id] => named("article", id),
        ["share", ..] => post(at, at.param("weibo_id")?),
        _ if at.host == "t.cn" || !matches!(at.subdomain(), "" | "m" | "tw" | "hk") => None,
        ["status" | "detail" | "comment" | "repost", id] => post(at, id),
        ["u" | "profile", id, ref rest @ ..] | [id, ref rest @ ..]
            if is_number(id) && only_tabs(rest, PROFILE_TABS) =>
        {
            profile("user", id)
        }
        // A person's page is their number behind a fixed prefix.
        ["p", page, ref rest @ ..] if only_tabs(rest, PROFILE_TABS) => {
            profile("user", page.strip_prefix("100505").filter(|id| is_number(id))?)
        }
        ["n", nickname] => profile("nickname", nickname),
        [user, id] if is_number(user) => Some(post(at, id)?.by(profile_url(user))),
        [name] if is_code(name) && !is_among(name, NOT_NAMES) => profile("name", &name.to_ascii_lowercase()),
        _ => None,
    }
}

fn post(at: &Address, id: &str) -> Option<Reading> {
    // A code has about 9 characters, which may all be digits; a number has 16.
    let code = if is_number(id) && id.len() > 10 { code_of_number(id) } else { id.to_owned() };
    let comment = at.param("rid").or(at.param("cid"));
    (code.len() >= 8 && is_code(&code)).then(|| Reading::of(&["weibo", "post", &code]).part(comment))
}

/// What follows `@` on Weibo is a nickname. A nickname does not tell the user's number.
fn profile_url(name: &str) -> String {
    let folder = if is_number(name) { "u" } else { "n" };
    format!("https://weibo.com/{folder}/{name}")
}

/// Each 7 digits, counted from the right, are 4 characters in base 62.
fn code_of_number(number: &str) -> String {
    const DIGITS: &[u8; 62] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let groups = number.as_bytes().rchunks(7).rev();
    let values = groups.map(|group| group.iter().fold(0, |value, digit| value * 10 + usize::from(digit - b'0')));
    let digits = values.flat_map(|value| [3, 2, 1, 0].map(|power| DIGITS[value / 62_usize.pow(power) % 62]));
    digits.skip_while(|digit| *digit == b'0').map(char::from).collect()
}
