//! LinkedIn: people, companies, articles, and posts and comments by the numbers in their URNs.

use crate::domain::place::address::{Address, is_number};
use crate::domain::place::platform::{Names, Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["领英"],
    domains: &["linkedin.com", "linkedin.cn"],
    shorteners: &["lnkd.in"],
    params: &["commentUrn", "replyUrn", "dashCommentUrn", "dashReplyUrn", "highlightedUpdateUrn"],
    names: Names::AnyScript,
    profile_url: |handle| Some(profile_url(handle.name)),
    ..Platform::new("linkedin", 1, read)
};

fn read(at: &Address) -> Option<Reading> {
    let path = at.segments();
    let path = match &path[..] {
        ["m" | "mwlite" | "comm" | "embed", rest @ ..] => rest,
        whole => whole,
    };
    let named = |kind, name: &str| Reading::of(&["linkedin", kind, &name.to_ascii_lowercase()]);
    let profile = |kind, name| Reading { is_profile: true, ..named(kind, name) };
    let thread = match *path {
        // A member's internal id, unlike a chosen name, is case-sensitive.
        ["in", id, ..] if id.starts_with("AC") && id.len() > 30 => {
            return Some(Reading::profile(&["linkedin", "member", id]));
        }
        ["in", name, ..] => return Some(profile("in", name)),
        [kind @ ("company" | "school" | "showcase"), name, ..] => return Some(profile(kind, name)),
        ["posts", slug] => shared_post(slug)?.by(author_url(slug)),
        ["feed", "update", urn, ..] => post(urn)?,
        ["feed"] | ["groups", _] if at.param("highlightedUpdateUrn").is_some() => {
            post(at.param("highlightedUpdateUrn")?)?
        }
        [kind @ ("pulse" | "groups" | "events" | "newsletters"), slug] => named(kind, slug),
        ["jobs", "view", slug] => named("job", slug.rsplit('-').next().filter(|id| is_number(id))?),
        _ => return None,
    };
    Some(thread.part(comment(at)))
}

/// `urn:li:activity:1`. One post has unrelated numbers as an `activity`, a `ugcPost` and a `share`.
fn post(urn: &str) -> Option<Reading> {
    let (kind, id) = urn.strip_prefix("urn:li:")?.split_once(':')?;
    Some(Reading::of(&["linkedin", "post", &kind.to_ascii_lowercase(), id]))
}

/// `author_title-words-activity-1-Kp3d`. The title may have such words too, so the last pair counts.
fn shared_post(slug: &str) -> Option<Reading> {
    let words: Vec<_> = slug.split(['-', '_']).collect();
    words.windows(2).rev().find_map(|pair| match *pair {
        [kind @ ("activity" | "ugcPost" | "ugcpost" | "share"), id] if is_number(id) && id.len() > 10 => {
            post(&format!("urn:li:{kind}:{id}"))
        }
        _ => None,
    })
}

/// The author's name stands before the first `_`. A link that begins with `activity-` has none.
fn author_url(slug: &str) -> Option<String> {
    let (name, rest) = slug.split_once('_')?;
    (!name.is_empty() && shared_post(rest).is_some()).then(|| profile_url(name))
}

fn profile_url(name: &str) -> String {
    format!("https://www.linkedin.com/in/{name}")
}

/// A reply's link names its parent comment as well. `commentUrn` ends with the id; `dashCommentUrn` starts with it.
fn comment<'a>(at: &'a Address) -> Option<&'a str> {
    let numbers = |name| at.param(name).unwrap_or("").split([':', ',', '(', ')']).filter(|word| is_number(word));
    let id = |plain, dash| numbers(plain).next_back().or_else(|| numbers(dash).next());
    id("replyUrn", "dashReplyUrn").or_else(|| id("commentUrn", "dashCommentUrn"))
}
