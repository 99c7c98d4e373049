//! What is read of an entry in any format.

use url::Url;

use crate::domain::time::Time;
use crate::domain::watch::alert_link::unwrapped;

/// Its texts are plain, and empty where the feed gave none.
pub struct Entry {
    pub id: String,
    pub url: Option<Url>,
    pub title: String,
    pub text: String,
    pub posted_at: Option<Time>,
    pub author_url: String,
    pub author_name: String,
}

pub fn resolved(link: &str, base: &Url) -> Option<Url> {
    base.join(link).ok().filter(|_| !link.trim().is_empty()).map(unwrapped)
}
