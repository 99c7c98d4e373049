//! Choosing the rules that read a URL, and cleaning the URL until they have nothing more to take off.

use url::Url;

use super::address::Address;
use super::platform::Platform;
use super::reading::Reading;
use super::shortener::is_shortener;
use super::{general, platforms, tail};

/// The URL without tracking, needless fragment and tail, and what the rules make of it.
pub fn clean(mut url: Url) -> (Url, Found) {
    // Each round shortens the URL. One without a tail takes one round, and one with a tail takes two or three.
    loop {
        general::drop_tracking(&mut url);
        let found = Found::at(&url);
        // With a tail on it, a comment's anchor would pass for a needless fragment.
        if found.reading.part.is_none()
            && let Some(shorter) = tail::cut_from_fragment(&url)
            && Found::at(&shorter).reading.part.is_some()
        {
            url = shorter;
            continue;
        }
        // The fragment goes before the tail is looked for, since a stored URL has lost it too.
        if !found.needs_fragment(&url) {
            url.set_fragment(None);
        }
        match found.without_tail(&url) {
            Some(shorter) => url = shorter,
            None => return (url, found),
        }
    }
}

/// What the rules make of one URL, taken as it stands.
pub struct Found {
    pub reading: Reading,
    /// The platform whose rules gave the reading. It is `None` if the general rules did.
    pub reader: Option<&'static Platform>,
    /// The platform that owns the host, whether or not it knows this form of URL.
    pub owner: Option<&'static Platform>,
}

impl Found {
    fn at(url: &Url) -> Found {
        let address = Address::of(url);
        let owner = platforms::owner_of(url);
        for platform in platforms::readers(owner) {
            if let Some(reading) = platform.reading(&address) {
                return Found { reading, reader: Some(platform), owner };
            }
        }

        let opaque = is_shortener(url) && url.path() != "/";
        // A platform's share code says it all. Its apps add parameters only to count shares.
        let address = if opaque && owner.is_some() { Address { query: Vec::new(), ..address } } else { address };
        Found { reading: Reading { opaque, ..general::read(&address) }, reader: None, owner }
    }

    /// A fragment is needed if it may scroll to a comment, or if the URL would name something else without it.
    fn needs_fragment(&self, url: &Url) -> bool {
        if url.fragment().is_none() {
            return false;
        }
        let bare = Address { fragment: "", ..Address::of(url) };
        let same_without = match self.reader {
            Some(platform) => platform.reading(&bare).is_some_and(|bare| bare.names_the_same(&self.reading)),
            None => !general::heeds(Address::of(url).fragment),
        };
        self.reading.part.is_some() || !same_without
    }

    /// Whether the URL has a form that we know, and so know the end of.
    fn has_known_form(&self) -> bool {
        self.reading.opaque || (self.reader.is_some() && self.reading.is_certain)
    }

    /// The URL without what was pasted onto its end, or `None` if nothing was.
    fn without_tail(&self, url: &Url) -> Option<Url> {
        let names = match self.reader.or(self.owner) {
            Some(platform) => platform.names,
            None if self.reading.opaque => tail::Names::Ascii,
            None => tail::Names::AnyScript,
        };

        if self.has_known_form() && !tail::is_in(&self.reading, names) {
            // The identity is sound. A tail can then only be in a title, where it spoils no more than the URL shown.
            let shorter = tail::cut_after_title(url)?;
            return Found::at(&shorter).reading.names_the_same(&self.reading).then_some(shorter);
        }
        if let Some(shorter) = tail::cut_from_known_form(url, names)
            && Found::at(&shorter).has_known_form()
        {
            return Some(shorter);
        }
        if self.has_known_form() { None } else { tail::cut_from_any_url(url) }
    }
}
