//! Substack: publications, their posts and comments, notes, and writers.

use crate::domain::place::address::{Address, before, is_among, is_code, is_number, is_user_name, only_tabs};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["substack notes"],
    domains: &["substack.com"],
    params: &["comments", "commentId"],
    profile_url: |handle| Some(format!("https://substack.com/@{}", handle.name)),
    ..Platform::new("substack", 2, read)
};

const PUBLICATION_TABS: &str = "about archive notes subscribe";
const PROFILE_TABS: &str = "likes notes posts reads";
const NOT_PUBLICATIONS: &str = "api cdn email open support";

fn read(at: &Address) -> Option<Reading> {
    match (at.subdomain(), &at.segments()[..]) {
        ("open" | "", ["pub", publication, rest @ ..]) => in_publication(at, publication, rest),
        ("", ["home" | "inbox", "post", id]) => numbered_post(at, id),
        ("", ["note", id]) => note(id),
        // `/profile/123-name` has the writer's number.
        ("", ["profile", writer, rest @ ..]) => {
            let id = Some(before(writer, "-")).filter(|id| is_number(id))?;
            by_writer(at, Reading::profile(&["substack", "member", id]), format!("profile/{id}"), rest)
        }
        ("", [handle, rest @ ..]) => {
            let name = handle.strip_prefix('@').filter(|name| is_user_name(name))?.to_ascii_lowercase();
            by_writer(at, Reading::profile(&["substack", "user", &name]), format!("@{name}"), rest)
        }
        (publication, rest) => in_publication(at, publication, rest),
    }
}

/// A publication stands for its writer. It is not `/@name`, though, which may be someone else's.
fn in_publication(at: &Address, publication: &str, rest: &[&str]) -> Option<Reading> {
    let publication = publication.to_ascii_lowercase();
    if !is_code(&publication) || is_among(&publication, NOT_PUBLICATIONS) {
        return None;
    }
    let (title, comment) = match *rest {
        ["p", title] | ["p", title, "comments"] => (title, comment(at)),
        ["p", title, "comment", id] => (title, Some(id)),
        _ if only_tabs(rest, PUBLICATION_TABS) => return Some(Reading::profile(&["substack", "pub", &publication])),
        _ => return None,
    };
    let post = Reading::of(&["substack", "pub", &publication, &title.to_ascii_lowercase()]);
    Some(post.part(comment).by(format!("https://{publication}.substack.com/")))
}

fn by_writer(at: &Address, profile: Reading, profile_path: String, rest: &[&str]) -> Option<Reading> {
    let written = match *rest {
        _ if only_tabs(rest, PROFILE_TABS) => return Some(profile),
        ["note", id] => note(id)?,
        [id] if id.starts_with("p-") => numbered_post(at, id)?,
        _ => return None,
    };
    Some(written.by(format!("https://substack.com/{profile_path}")))
}

/// The app names a post by its number, which does not tell its title.
fn numbered_post(at: &Address, id: &str) -> Option<Reading> {
    let id = id.trim_start_matches("p-");
    is_number(id).then(|| Reading::of(&["substack", "post", id]).part(comment(at)))
}

fn note(id: &str) -> Option<Reading> {
    is_code(id).then(|| Reading::of(&["substack", "note", id]))
}

fn comment<'a>(at: &'a Address) -> Option<&'a str> {
    at.param("commentId").or(at.fragment.strip_prefix("comment-"))
}
