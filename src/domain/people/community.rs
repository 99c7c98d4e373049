//! The name of a place that has rules of its own: a subreddit, a repository, a forum, or a whole channel.

use crate::domain::digest::digest;
use crate::domain::place::{Place, channel};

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

/// Stands for a community's name in item keys and in the catalog.
pub fn key(name: &str) -> String {
    digest(&[name], DIGEST_WIDTH)
}
