//! GitHub: owners, repositories, issues, pull requests, discussions, commits, gists, and their comments.

use crate::domain::place::address::{Address, is_among, is_code, is_hex, is_number};
use crate::domain::place::platform::{Communities, Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["gh", "github issues", "github discussions"],
    domains: &["github.com"],
    shorteners: &["git.io"],
    params: &["permalink_comment_id"],
    communities: Communities::By(community),
    profile_url: |handle| is_code(handle.name).then(|| profile_url(handle.name)),
    ..Platform::new("github", 1, read)
};

const NOT_OWNERS: &str = "about advisories apps codespaces collections copilot dashboard enterprise enterprises events \
    explore features issues login marketplace new notifications organizations orgs pricing pulls resources search \
    security settings signup solutions sponsors stars topics trending users";

/// Each anchor of a comment, and its series of numbers. `#issue-1` is the opening post, so it is not here.
const ANCHORS: [(&str, &str); 7] = [
    ("issuecomment-", "comment"),
    ("discussioncomment-", "comment"),
    ("commitcomment-", "commit"),
    ("pullrequestreview-", "review"),
    ("discussion_r", "line"),
    ("discussion-diff-", "diff"),
    ("r", "line"),
];

fn read(at: &Address) -> Option<Reading> {
    match at.host {
        "github.com" => page(at),
        "gist.github.com" => gist(at),
        _ => None,
    }
}

fn page(at: &Address) -> Option<Reading> {
    let named = |words: &[&str]| Reading::of(&["github", &words.join("/").to_ascii_lowercase()]);
    let comment = ANCHORS.iter().find_map(|(prefix, series)| Some(format!("{series}/{}", at.anchor(prefix)?)));
    Some(match at.segments()[..] {
        ["orgs", owner, "discussions", number] if is_number(number) => {
            named(&["orgs", owner, "discussions", number]).part(comment)
        }
        ["orgs", owner] | ["orgs", owner, "people" | "repositories"] => Reading { is_profile: true, ..named(&[owner]) },
        [owner, ..] if is_among(owner, NOT_OWNERS) => return None,
        [owner] => Reading { is_profile: true, ..named(&[owner]) },
        [owner, repo] => named(&[owner, repo.strip_suffix(".git").unwrap_or(repo)]),
        // Issues and pull requests share their numbers, and each path redirects to the other.
        [owner, repo, "issues" | "pull", number, ..] if is_number(number) => {
            named(&[owner, repo, "issues", number]).part(comment)
        }
        [owner, repo, kind @ ("discussions" | "commit"), id] if id != "new" => {
            named(&[owner, repo, kind, id]).part(comment)
        }
        _ => return None,
    })
}

/// A gist opens with or without its owner's name.
fn gist(at: &Address) -> Option<Reading> {
    let (owner, id) = match at.segments()[..] {
        [id] => (None, id),
        [owner, id] | [owner, id, "revisions"] => (Some(owner), id),
        _ => return None,
    };
    let is_id = is_number(id) || (id.len() >= 20 && is_hex(id));
    let comment = at.anchor("gistcomment-").or(at.param("permalink_comment_id"));
    is_id.then(|| Reading::of(&["gist", id]).part(comment).by(owner.map(profile_url)))
}

fn community(at: &Address) -> Option<String> {
    match at.segments()[..] {
        _ if at.host == "git.io" => None,
        [owner, repo, ..] if at.host == "github.com" && !is_among(owner, NOT_OWNERS) => {
            Some(format!("github.com/{owner}/{}", repo.strip_suffix(".git").unwrap_or(repo)))
        }
        _ => Some("github".to_owned()),
    }
}

fn profile_url(owner: &str) -> String {
    format!("https://github.com/{owner}")
}
