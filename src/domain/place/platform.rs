//! What each platform's file declares.

use super::address::Address;
use super::general;
pub use super::reading::Reading;
pub use super::tail::Names;

pub struct Platform {
    /// The channel's name.
    pub name: &'static str,
    /// The format version that added it.
    pub since: u8,
    /// What else people call it. Case, spaces and hyphens are ignored.
    pub aliases: &'static [&'static str],
    /// Its domains, each with all its subdomains. Empty for software that anyone can host.
    pub domains: &'static [&'static str],
    /// The domains of its share links that hide their target.
    pub shorteners: &'static [&'static str],
    /// The query parameters that `read` uses or that a page needs to open. Users are shown no others.
    pub params: &'static [&'static str],
    /// Which letters the names and ids in its URLs can have.
    pub names: Names,
    pub communities: Communities,
    /// The URL of a handle's profile, if a handle is enough to tell it.
    pub profile_url: fn(&Handle) -> Option<String>,
    /// Says what a URL names. `None` leaves the URL to the general rules.
    pub read: fn(&Address) -> Option<Reading>,
}

/// How a platform is divided into communities that have rules of their own.
pub enum Communities {
    /// The whole platform is one.
    One,
    /// Each host is one.
    ByHost,
    /// The function names the URL's community, or gives `None` if the URL hides it.
    By(fn(&Address) -> Option<String>),
}

/// Someone's name on a platform.
pub struct Handle<'a> {
    /// Without `@` or `u/`.
    pub name: &'a str,
    /// The post on which the name was seen. Where each host has its own users, it tells the host.
    pub post: Option<&'a Address<'a>>,
}

impl Platform {
    /// A platform with nothing but what every platform must have.
    pub const fn new(name: &'static str, since: u8, read: fn(&Address) -> Option<Reading>) -> Platform {
        Platform {
            name,
            since,
            aliases: &[],
            domains: &[],
            shorteners: &[],
            params: &[],
            names: Names::Ascii,
            communities: Communities::One,
            profile_url: |_| None,
            read,
        }
    }

    pub fn is_self_hosted(&self) -> bool {
        self.domains.is_empty()
    }

    pub fn reading(&self, at: &Address) -> Option<Reading> {
        // Until this platform was added, its URLs were stored without the fragments that the general rules ignore.
        // To read such a fragment now would part a URL from the opportunity that it has always found.
        if self.since > 1 && !at.fragment.is_empty() && !general::heeds(at.fragment) {
            return (self.read)(&Address { fragment: "", ..at.clone() });
        }
        (self.read)(at)
    }

    pub fn community(&self, at: &Address) -> Option<String> {
        match self.communities {
            Communities::One => Some(self.name.to_owned()),
            Communities::ByHost => Some(at.host.to_owned()),
            Communities::By(community) => community(at).map(|name| name.to_ascii_lowercase()),
        }
    }
}
