//! Bilibili: videos by BV code or av number, posts, articles, their comments, live rooms and uploaders.

use crate::domain::place::address::{Address, is_code, is_number, only_tabs};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["哔哩哔哩", "b站", "bili"],
    domains: &["bilibili.com"],
    shorteners: &["b23.tv", "bili2233.cn", "bili22.cn", "bili23.cn", "bili33.cn"],
    params: &["p", "bvid", "aid", "id", "comment_on", "comment_root_id", "comment_secondary_id"],
    // Only an uploader's number makes a URL. Their nickname does not.
    profile_url: |handle| Some(format!("https://space.bilibili.com/{}", handle.name)),
    ..Platform::new("bilibili", 1, read)
};

const SPACE_TABS: &str = "article audio dynamic home opus upload video";

fn read(at: &Address) -> Option<Reading> {
    let comment = at.param("comment_secondary_id").or(at.anchor("reply")).or(at.param("comment_root_id"));
    let numbered = |kind, id| is_number(id).then(|| Reading::of(&["bilibili", kind, id]).part(comment));
    let code = match (at.subdomain(), &at.segments()[..]) {
        ("space", [id, rest @ ..]) | (_, ["space", id, rest @ ..]) if only_tabs(rest, SPACE_TABS) => {
            return Some(Reading { is_profile: true, ..numbered("space", id)? });
        }
        ("t", [id]) | (_, ["opus" | "dynamic", id]) => return numbered("post", id),
        ("live", [id] | ["h5" | "blanc", id]) => return numbered("live", id),
        (_, ["read", "mobile"]) => return numbered("article", at.param("id")?),
        (_, ["read", id] | ["read", "mobile", id]) => return numbered("article", id.trim_start_matches("cv")),
        (_, ["bangumi", "play", id]) => return Some(Reading::of(&["bilibili", "bangumi", id]).part(comment)),
        (_, ["video", id] | ["s", "video", id]) => video_code(id.trim_end_matches(".html"))?,
        (_, [id]) if at.host == "b23.tv" => video_code(id)?,
        // Playlists, festival pages and the embedded player.
        _ => at.param("bvid").and_then(video_code).or_else(|| code_of_number(at.param("aid")?))?,
    };
    // A video's episodes share one comment section, so a comment is the same under each of them.
    let episode = at.param("p").filter(|p| is_number(p) && !matches!(*p, "0" | "1")).map(|p| format!("p/{p}"));
    Some(Reading::of(&["bilibili", "video", &code]).part(comment.map(str::to_owned).or(episode)))
}

/// What follows `BV`, from either form of a video's id.
fn video_code(id: &str) -> Option<String> {
    let (prefix, rest) = id.split_at_checked(2)?;
    match prefix.to_ascii_lowercase().as_str() {
        "bv" if rest.len() == 10 && is_code(rest) => Some(rest.to_owned()),
        "av" => code_of_number(rest),
        _ => None,
    }
}

/// A BV code is the av number, masked, written in base 58 and shuffled.
fn code_of_number(number: &str) -> Option<String> {
    const DIGITS: &[u8; 58] = b"FcwAPNKTMug3GV5Lj7EJnHpWsx4tb8haYeviqBz6rkCy12mUSDQX9RdoZf";
    const LIMIT: u64 = 1 << 51;
    const MASK: u64 = 23_442_827_791_579;
    /// The power of 58 that each character stands for.
    const POWERS: [u32; 9] = [2, 4, 6, 5, 7, 3, 8, 1, 0];

    let masked = (number.parse::<u64>().ok().filter(|number| *number < LIMIT)? | LIMIT) ^ MASK;
    let digits = POWERS.map(|power| char::from(DIGITS[(masked / 58_u64.pow(power) % 58) as usize]));
    Some(['1'].into_iter().chain(digits).collect())
}
