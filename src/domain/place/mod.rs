//! Which post, profile or page a URL names, however it is spelled.

pub mod channel;
pub mod host;

mod address;
mod general;
mod pasted;
mod platform;
mod shortener;

mod bilibili;
mod bluesky;
mod discourse;
mod github;
mod hackernews;
mod linkedin;
mod producthunt;
mod reddit;
mod stackexchange;
mod v2ex;
mod wechat;
mod weibo;
mod x;
mod xiaohongshu;
mod youtube;
mod zhihu;

use url::Url;

use address::{Address, keep_params};
pub(super) use pasted::is_domain;
pub use pasted::{BadUrl, web_url};
use platform::{Identity, Platform};
pub(super) use shortener::is_shortener;
pub use xiaohongshu::supersedes;

/// The version of the identity rules, stored with each opportunity. See docs/urls.md before changing an identity.
pub const RULES: u8 = 1;

pub(super) const PLATFORMS: &[Platform] = &[
    bilibili::PLATFORM,
    bluesky::PLATFORM,
    discourse::PLATFORM,
    github::PLATFORM,
    hackernews::PLATFORM,
    linkedin::PLATFORM,
    producthunt::PLATFORM,
    reddit::PLATFORM,
    stackexchange::PLATFORM,
    v2ex::PLATFORM,
    wechat::PLATFORM,
    weibo::PLATFORM,
    x::PLATFORM,
    xiaohongshu::PLATFORM,
    youtube::PLATFORM,
    zhihu::PLATFORM,
];

/// Something on the web. Two URLs name the same thing when `thread` and `part` are both equal.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// What users are shown: the URL as given, less tracking and credentials.
    pub url: String,
    /// The post, profile or page.
    pub thread: String,
    /// The comment or reply within the thread.
    pub part: Option<String>,
    /// The platform's name, else the host.
    pub channel: String,
    /// Whether this is a share link that hides its target.
    pub opaque: bool,
}

impl Place {
    pub fn parse(text: &str) -> Result<Place, BadUrl> {
        let mut url = web_url(text)?;
        url.set_username("").and(url.set_password(None)).map_err(|()| BadUrl::NotWeb)?;
        general::drop_tracking(&mut url);

        let host = address::host(&url).to_owned();
        let owner = platform_at(&url);
        let recognised = match owner {
            Some(platform) => Place::on(platform, &url),
            None => PLATFORMS.iter().filter(|p| p.is_self_hosted()).find_map(|platform| Place::on(platform, &url)),
        };
        Ok(recognised.unwrap_or_else(|| {
            let opaque = is_shortener(&url) && url.path() != "/";
            // A platform's share code says it all; its apps add parameters only to count shares.
            if opaque && owner.is_some() {
                url.set_query(None);
            }
            let identity = Identity { opaque, ..general::read(&Address::of(&url)) };
            Place::new(url, identity, owner.map_or(&host, |platform| platform.name), |at| Some(general::read(at)))
        }))
    }

    /// The same text for every spelling of it.
    pub fn identity(&self) -> String {
        format!("{}\n{}", self.thread, self.part.as_deref().unwrap_or(""))
    }

    /// The place by a platform's own rules, if they know this form of URL.
    fn on(platform: &Platform, url: &Url) -> Option<Place> {
        let identity = (platform.read)(&Address::of(url))?;
        let mut url = url.clone();
        keep_params(&mut url, |name| platform.params.contains(&name));
        Some(Place::new(url, identity, platform.name, platform.read))
    }

    fn new(mut url: Url, identity: Identity, channel: &str, read: fn(&Address) -> Option<Identity>) -> Place {
        // A fragment stays if it may scroll to a comment, or if the URL would name something else without it.
        let bare = read(&Address { fragment: "", ..Address::of(&url) });
        if identity.part.is_none() && bare.is_some_and(|bare| bare.thread == identity.thread && bare.part.is_none()) {
            url.set_fragment(None);
        }
        let Identity { thread, part, opaque } = identity;
        Place { url: url.into(), thread, part, channel: channel.to_owned(), opaque }
    }
}

/// The platform that owns a URL's host.
pub(super) fn platform_at(url: &Url) -> Option<&'static Platform> {
    PLATFORMS.iter().find(|platform| address::is_under(url, platform.domains.iter().chain(platform.shorteners)))
}
