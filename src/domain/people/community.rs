//! The name of a place that has rules of its own: a subreddit, a repository, a forum, or a whole channel.

use crate::domain::digest::digest;
use crate::domain::figures::channels::is_built_in;
use crate::domain::place::{Place, channel};
use crate::error::Error;

const DIGEST_WIDTH: usize = 8;

/// The community that `text` names, or that the URL `text` is in. A plain word is taken for a channel.
/// `None` for a URL that hides its community.
pub fn read(text: &str) -> Option<String> {
    if let Some(subreddit) = channel::subreddit(text) {
        return Some(subreddit);
    }
    let Ok(place) = Place::parse(text) else { return Some(channel::canonical(text)) };
    let is_front_page = url::Url::parse(&place.url).is_ok_and(|url| url.path() == "/");
    place.community.or(is_front_page.then_some(place.channel))
}

/// Whether a name from [`read`] is surely a community or a channel, and not just a word.
pub fn is_plainly_one(name: &str) -> bool {
    is_built_in(name) || channel::subreddit(name).is_some() || Place::parse(name).is_ok()
}

pub fn unknown_form() -> Error {
    let problem = "does not show which community is meant. Give a name like r/freelance or github.com/owner/repo, \
                   a forum's host, a channel like x or email, or the full URL of a post in it";
    Error::invalid_input("community", problem)
}

/// Stands for a community's name in item keys and in the catalog.
pub fn key(name: &str) -> String {
    digest(&[name], DIGEST_WIDTH)
}
