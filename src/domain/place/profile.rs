//! From a post or a handle to the profile of a person.

use super::address::Address;
use super::platform::Handle;
use super::{Place, channel, pasted, platforms};
use crate::domain::text::is_invisible;

/// What people write before a name.
const HANDLE_PREFIXES: [&str; 7] = ["@", "u/", "/u/", "user/", "/user/", "in/", "~"];

impl Place {
    /// The profile of whoever wrote this, where the URL shows it.
    pub fn author(&self) -> Option<Place> {
        profile_at(self.author_url.as_deref()?)
    }

    /// On a site with no rules of its own, any page may be a person's.
    pub fn may_be_a_person(&self) -> bool {
        self.is_profile || self.channel == self.host
    }

    /// The profile of a handle such as `anna`, `@anna`, `u/anna` or `@anna@toot.example`.
    ///
    /// `channel_or_post` is a channel's name or a post's URL. Mastodon, Discourse and Stack Exchange need the URL,
    /// since each of their hosts has its own users. The answer is `None` for a display name such as `Anna Smith`,
    /// and where no URL can be made from a handle, as on Discord.
    pub fn profile(channel_or_post: &str, handle: &str) -> Option<Place> {
        let handle = handle.trim_matches(|c: char| c.is_whitespace() || is_invisible(c));
        let name = HANDLE_PREFIXES.iter().find_map(|prefix| handle.strip_prefix(prefix)).unwrap_or(handle);
        let name = name.trim_end_matches('/');
        if !is_name(name) {
            return None;
        }

        let post_url = pasted::url_alone(channel_or_post).ok();
        let channel = match &post_url {
            // A name with its server is a Mastodon handle wherever it is written.
            _ if handle.starts_with('@') && name.contains('@') => "mastodon".to_owned(),
            Some(url) => Place::at(url.clone()).channel,
            None => channel::canonical(channel_or_post),
        };
        // On any other platform this is an email address.
        if name.contains('@') && channel != "mastodon" {
            return None;
        }

        let platform = platforms::named(&channel)?;
        let post = post_url.as_ref().map(Address::of);
        let url = (platform.profile_url)(&Handle { name, post: post.as_ref() })?;
        if platform.is_self_hosted() {
            // The post has shown which software the host runs, even if the profile's URL alone does not.
            return Some(Place { is_profile: true, channel, ..Place::parse(&url).ok()? });
        }
        profile_at(&url)
    }
}

/// A name such as `search` or `settings` makes the URL of a page that is nobody's.
fn profile_at(url: &str) -> Option<Place> {
    Place::parse(url).ok().filter(|place| place.is_profile)
}

/// Whether it can stand in a URL without changing the URL's form.
fn is_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | ':' | '@' | '·');
    name.chars().all(is_allowed) && name.contains(|c: char| c.is_alphanumeric() || c == '_')
}
