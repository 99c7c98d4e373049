//! Zhihu: questions, answers, articles, pins, videos, their comments, and people.

use crate::domain::place::address::{Address, is_code, is_number, only_tabs};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["知乎"],
    domains: &["zhihu.com"],
    params: &["comment_id", "anchor_comment_id"],
    // The name in a profile's URL is in ASCII. A nickname in Chinese makes no URL.
    profile_url: |handle| is_code(handle.name).then(|| format!("https://www.zhihu.com/people/{}", handle.name)),
    ..Platform::new("zhihu", 1, read)
};

const PROFILE_TABS: &str = "activities answers asks collections columns followers following pins posts zvideos";

fn read(at: &Address) -> Option<Reading> {
    let path = at.segments();
    // The views for the app, screen readers, English readers and search engines.
    let path = match &path[..] {
        ["appview", "v2", rest @ ..] | ["appview" | "aria" | "en", rest @ ..] | ["tardis", _, rest @ ..] => rest,
        whole => whole,
    };
    let (kind, id) = match *path {
        // `/answer/ID` does not show the question, so an answer is a thread of its own.
        ["question", _, "answer", id] | ["answer" | "ans", id] => ("answer", id),
        ["question" | "qus", id] | ["question", id, "answers", "updated" | "created"] => {
            at.anchor("answer-").map_or(("question", id), |answer| ("answer", answer))
        }
        ["p" | "art" | "article", id] => ("article", id),
        [kind @ ("pin" | "zvideo"), id] => (kind, id),
        ["people" | "org", name, ref rest @ ..] if only_tabs(rest, PROFILE_TABS) => {
            return Some(Reading::profile(&["zhihu", "people", &name.to_ascii_lowercase()]));
        }
        ["column", name] => return Some(Reading::of(&["zhihu", "column", name])),
        [name] if at.subdomain() == "zhuanlan" => return Some(Reading::of(&["zhihu", "column", name])),
        _ => return None,
    };
    let comment = at.param("anchor_comment_id").or(at.param("comment_id")).or(at.anchor("comment-"));
    is_number(id).then(|| Reading::of(&["zhihu", kind, id]).part(comment))
}
