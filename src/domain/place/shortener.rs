//! The services whose links hide where they lead.

use url::Url;

use super::address::is_under;
use super::platforms;

/// Those that belong to a platform are in its own file.
#[rustfmt::skip]
const SHORTENERS: &[&str] = &[
    "a.co", "adf.ly", "aka.ms", "amzn.to", "bit.do", "bit.ly", "bitly.com", "bl.ink", "buff.ly", "clck.ru", "cutt.ly",
    "dlvr.it", "dub.sh", "dwz.cn", "g.co", "goo.gl", "hubs.la", "hubs.li", "hubs.ly", "ift.tt", "is.gd",
    "j.mp", "kutt.it", "lnk.to", "ow.ly", "page.link", "qrco.de", "rb.gy", "rebrand.ly", "s.id", "share.google",
    "short.gy", "shorte.st", "shorturl.at", "snip.ly", "suo.im", "surl.li", "t.ly", "tiny.cc", "tiny.one",
    "tinyurl.com", "trib.al", "url.cn", "v.gd", "wp.me", "x.gd",
];

pub fn is_shortener(url: &Url) -> bool {
    is_under(url, SHORTENERS.iter().chain(platforms::ALL.iter().flat_map(|platform| platform.shorteners)))
}

#[cfg(test)]
mod tests {
    use super::super::{Place, platforms};

    #[test]
    fn no_platform_takes_its_share_code_for_a_name_or_an_id() {
        for host in platforms::ALL.iter().flat_map(|platform| platform.shorteners) {
            for code in ["Ab3dEf9", "1234567"] {
                assert!(Place::parse(&format!("https://{host}/{code}")).unwrap().opaque, "{host}/{code}");
            }
        }
    }
}
