//! Product Hunt: launches, products, forum threads, their comments and reviews, and members.

use crate::domain::place::address::{Address, is_number, only_tabs};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["ph"],
    domains: &["producthunt.com"],
    params: &["comment", "review", "launch"],
    profile_url: |handle| Some(format!("https://www.producthunt.com/@{}", handle.name)),
    ..Platform::new("producthunt", 1, read)
};

const PAGE_TABS: &str = "awards comments embed launches makers reviews";
const MEMBER_TABS: &str = "activity collections followers following forums made reviews stacks submitted upvotes";

fn read(at: &Address) -> Option<Reading> {
    let named = |words: &[&str]| Reading::of(&["producthunt", &words.join("/").to_ascii_lowercase()]);
    let path = at.segments();
    let (path, comment) = match path[..] {
        [ref page @ .., "comments", id] if is_number(id) => (page, Some(id)),
        ref whole => (whole, at.param("comment").or(at.anchor("comment-"))),
    };
    let thread = match *path {
        ["posts", launch, ref rest @ ..] if only_tabs(rest, PAGE_TABS) => named(&["posts", launch]),
        ["products", _, "launches", launch] => named(&["posts", launch]),
        // A product may have many launches, so its page is none of them.
        ["products", product, ref rest @ ..] if only_tabs(rest, PAGE_TABS) => {
            at.param("launch").map_or_else(|| named(&["products", product]), |launch| named(&["posts", launch]))
        }
        ["p", forum, title] => named(&["p", forum, title]),
        ["discussions", title] => named(&["discussions", title]),
        [member, ref rest @ ..] if member.starts_with('@') && only_tabs(rest, MEMBER_TABS) => {
            Reading { is_profile: true, ..named(&[member]) }
        }
        _ => return None,
    };
    let review = at.param("review").or(at.anchor("review-")).map(|id| format!("review/{id}"));
    Some(thread.part(comment.map(str::to_owned).or(review)))
}
