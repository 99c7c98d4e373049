//! Medium: stories by the id that ends their title, writers and publications. A response is a story too.

use crate::domain::place::address::{Address, is_among, is_code, is_hex, is_user_name, only_tabs};
use crate::domain::place::platform::{Names, Platform, Reading};

pub const PLATFORM: Platform = Platform {
    domains: &["medium.com"],
    shorteners: &["link.medium.com"],
    // `sk` lets a friend past the paywall.
    params: &["sk"],
    names: Names::AnyScript,
    profile_url: |handle| Some(profile_url(handle.name)),
    ..Platform::new("medium", 2, read)
};

const PROFILE_TABS: &str = "about followers following latest lists";
const NOT_WRITERS: &str = "api blog cdn-images-1 help link miro policy status";
const NOT_PUBLICATIONS: &str = "about feed m me membership new-story p plans r search tag tagged tags topic topics u";

fn read(at: &Address) -> Option<Reading> {
    match (at.subdomain(), &at.segments()[..]) {
        (subdomain, _) if is_among(subdomain, NOT_WRITERS) => None,
        (_, ["p", id, ..]) => story(id),
        ("", [first, ..]) if is_among(first, NOT_PUBLICATIONS) => None,
        ("", [handle, rest @ ..]) if handle.starts_with('@') => by_writer(&handle[1..], rest),
        ("", [_publication, title]) => story(title),
        ("", [publication]) if is_code(publication) => {
            Some(Reading::of(&["medium", "publication", &publication.to_ascii_lowercase()]))
        }
        ("", _) => None,
        (name, rest) => by_writer(name, rest),
    }
}

/// What is under `medium.com/@name` or `name.medium.com`.
fn by_writer(name: &str, rest: &[&str]) -> Option<Reading> {
    if !is_user_name(name) {
        return None;
    }
    match *rest {
        _ if only_tabs(rest, PROFILE_TABS) => Some(Reading::profile(&["medium", "user", &name.to_ascii_lowercase()])),
        [title] => Some(story(title)?.by(profile_url(name))),
        _ => None,
    }
}

/// The id has 12 hexadecimal digits, or fewer where it would begin with zeros.
fn story(title: &str) -> Option<Reading> {
    let id = title.rsplit('-').next()?.to_ascii_lowercase();
    (is_hex(&id) && (9..=12).contains(&id.len())).then(|| Reading::of(&["medium", "story", &id]))
}

fn profile_url(name: &str) -> String {
    format!("https://medium.com/@{name}")
}
