//! Indie Hackers: posts by the id that ends their title, their comments, products, groups and members.

use crate::domain::place::address::{Address, is_among, is_code, is_hex, only_tabs};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["ih", "indie hacker"],
    domains: &["indiehackers.com"],
    params: &["commentId", "post"],
    profile_url: |handle| Some(format!("https://www.indiehackers.com/{}", handle.name)),
    ..Platform::new("indiehackers", 2, read)
};

const PROFILE_TABS: &str = "history";
const NOT_NAMES: &str = "about advertise article contribute creators forum group groups ideas interview interviews \
    jobs lifestyle meetups money new-post newest newsletter notifications plus podcast podcasts post privacy product \
    products search settings sign-in sign-up start starting-up stories tags tech terms top";

/// The length of the ids that newer posts and products' updates have. Older posts have 10 hexadecimal digits.
const LONG_ID_LENGTH: usize = 20;

fn read(at: &Address) -> Option<Reading> {
    if at.host != "indiehackers.com" {
        return None;
    }
    let thread = match at.segments()[..] {
        ["post", "new"] => return None,
        // A section, such as `tech`, may stand before the title.
        ["post" | "forum" | "article", title] | ["post", _, title] | ["forum", "post", title] => post(id_in(title)),
        ["product", _, title] if id_in(title).len() == LONG_ID_LENGTH => post(id_in(title)),
        ["product", _] if at.param("post").is_some() => post(at.param("post")?),
        [kind @ ("product" | "group" | "interview"), name] => {
            Reading::of(&["indiehackers", kind, &name.to_ascii_lowercase()])
        }
        [name, ref rest @ ..] if is_code(name) && !is_among(name, NOT_NAMES) && only_tabs(rest, PROFILE_TABS) => {
            return Some(Reading::profile(&["indiehackers", "user", &name.to_ascii_lowercase()]));
        }
        _ => return None,
    };
    Some(thread.part(at.param("commentId")))
}

fn post(id: &str) -> Reading {
    Reading::of(&["indiehackers", "post", id])
}

/// The id at the end of a title, or the whole title if it ends in none.
fn id_in(title: &str) -> &str {
    if !is_code(title) {
        return title;
    }
    // A long id may have hyphens of its own. Its capitals tell it from the title's words.
    let (words, long_id) = title.split_at(title.len().saturating_sub(LONG_ID_LENGTH));
    if words.ends_with('-') && long_id.contains(|c: char| c.is_ascii_uppercase()) && words == words.to_lowercase() {
        return long_id;
    }
    match title.rsplit_once('-') {
        Some((_, id)) if id.len() == 10 && is_hex(id) => id,
        _ => title,
    }
}
