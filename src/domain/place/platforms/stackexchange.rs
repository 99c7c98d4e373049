//! Stack Exchange: each site numbers its own posts, comments and users.

use crate::domain::place::address::{Address, is_number};
use crate::domain::place::platform::{Communities, Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["stack overflow", "so", "server fault", "super user", "ask ubuntu", "math overflow"],
    domains: &[
        "stackexchange.com",
        "stackoverflow.com",
        "serverfault.com",
        "superuser.com",
        "askubuntu.com",
        "mathoverflow.net",
        "stackapps.com",
    ],
    communities: Communities::By(|at| Some(site(at))),
    // Only a user's number makes a URL. Their name does not.
    profile_url: |handle| Some(format!("https://{}/users/{}", handle.post?.host, handle.name)),
    ..Platform::new("stackexchange", 1, read)
};

/// Short links to answers and comments do not show the question, so each is a thread of its own.
fn read(at: &Address) -> Option<Reading> {
    let (kind, id) = match at.segments()[..] {
        ["posts", "comments", id] => ("comment", id),
        // After a short link's id comes the sharer's; after a question's title comes an answer's.
        ["questions", question, _, answer, ..] if is_number(question) && is_number(answer) => anchored(at, answer),
        ["questions" | "q" | "a" | "posts", id, ..] if is_number(id) => anchored(at, id),
        ["users" | "u", id, ..] => ("user", id),
        _ => return None,
    };
    let reading = Reading::of(&["stackexchange", &site(at), kind, id]);
    is_number(id).then_some(Reading { is_profile: kind == "user", ..reading })
}

/// What the fragment points to, else the post. Questions and answers share one series of numbers.
fn anchored<'a>(at: &Address<'a>, post: &'a str) -> (&'static str, &'a str) {
    // `#commentCOMMENT_POST`, or `#comment-COMMENT`
    let comment = at.fragment.strip_prefix("comment").and_then(|ids| ids.trim_start_matches('-').split('_').next());
    match comment.filter(|id| is_number(id)) {
        Some(id) => ("comment", id),
        None => ("post", at.anchor("").or(at.anchor("answer-")).unwrap_or(post)),
    }
}

/// `meta.math.stackexchange.com` is the old name of `math.meta.stackexchange.com`.
fn site(at: &Address) -> String {
    match at.host.strip_prefix("meta.").and_then(|rest| rest.strip_suffix(".stackexchange.com")) {
        Some(name) => format!("{name}.meta.stackexchange.com"),
        None => at.host.to_owned(),
    }
}
