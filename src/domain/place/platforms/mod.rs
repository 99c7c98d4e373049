//! The platforms whose URLs have rules of their own. Each is one file here, and one line in the list below.

use url::Url;

use super::address::is_under;
use super::platform::Platform;
pub use xiaohongshu::supersedes;

/// Declares each module, and lists its `PLATFORM` in `ALL`.
macro_rules! platforms {
    ($($name:ident,)*) => {
        $(mod $name;)*
        pub const ALL: &[Platform] = &[$($name::PLATFORM),*];
    };
}

platforms! {
    bilibili,
    bluesky,
    devto,
    discord,
    discourse,
    douyin,
    facebook,
    github,
    hackernews,
    indiehackers,
    instagram,
    jike,
    linkedin,
    lobsters,
    mastodon,
    medium,
    producthunt,
    quora,
    reddit,
    slack,
    stackexchange,
    substack,
    telegram,
    threads,
    tiktok,
    v2ex,
    wechat,
    weibo,
    x,
    xiaohongshu,
    youtube,
    zhihu,
}

pub fn named(channel: &str) -> Option<&'static Platform> {
    ALL.iter().find(|platform| platform.name == channel)
}

/// The platform that owns a URL's host.
pub fn owner_of(url: &Url) -> Option<&'static Platform> {
    ALL.iter().find(|platform| is_under(url, platform.domains.iter().chain(platform.shorteners)))
}

/// The platforms that may know a URL on `owner`'s host, in the order to ask them.
///
/// Software that runs on any host comes first if its rules are older than the owner's. It has been reading that host
/// all along, and what it took for one thing must stay one.
pub fn readers(owner: Option<&'static Platform>) -> impl Iterator<Item = &'static Platform> {
    let is_older = move |platform: &&Platform| owner.is_none_or(|owner| platform.since < owner.since);
    ALL.iter().filter(|platform| platform.is_self_hosted()).filter(is_older).chain(owner)
}
