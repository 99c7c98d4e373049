//! Where a short link may lead.

use url::Url;

use crate::domain::place::is_shortener;
use crate::error::{Code, Error};

#[derive(Clone, Debug, PartialEq)]
pub struct LinkTarget {
    pub url: String,
    /// The registrable domain: `example.co.uk` for `shop.example.co.uk`.
    pub domain: String,
}

/// Reads after the name of a field.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum BadTarget {
    #[error("is not https; give the page's https:// address")]
    NotHttps,
    #[error("has a user name or password; give the address without the part before the @")]
    Credentials,
    #[error("has an IP address for its host; give the site's domain name, like https://example.com/pricing")]
    Ip,
    #[error("is a link shortener; give the address that it leads to")]
    Shortener,
    #[error("has no public domain; give an address that readers can open, like https://example.com/pricing")]
    NoDomain,
}

impl From<BadTarget> for Error {
    fn from(problem: BadTarget) -> Self {
        Error { code: Code::LinkHostNotAllowed, ..Error::invalid_input("url", problem) }
    }
}

/// Names that only ever mean the reader's own machine or network.
const LOCAL_SUFFIXES: [&str; 4] = ["localhost", "local", "internal", "home.arpa"];

pub fn check(url: &Url) -> Result<LinkTarget, BadTarget> {
    if url.scheme() != "https" {
        return Err(BadTarget::NotHttps);
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(BadTarget::Credentials);
    }
    let host = url.domain().ok_or(BadTarget::Ip)?;
    if is_shortener(url) {
        return Err(BadTarget::Shortener);
    }
    let host = host.strip_suffix('.').unwrap_or(host);
    let is_local = psl::suffix_str(host).is_some_and(|suffix| LOCAL_SUFFIXES.contains(&suffix));
    let domain = psl::domain_str(host).filter(|_| !is_local && !host.split('.').any(str::is_empty));
    Ok(LinkTarget { url: url.to_string(), domain: domain.ok_or(BadTarget::NoDomain)?.to_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn domain(url: &str) -> Result<String, BadTarget> {
        check(&Url::parse(url).unwrap()).map(|target| target.domain)
    }

    #[test]
    fn a_target_counts_under_its_registrable_domain() {
        for (url, expected) in [
            ("https://shop.example.com/a?b=c", "example.com"),
            ("https://WWW.Example.com.:8443/", "example.com"),
            ("https://shop.example.co.uk", "example.co.uk"),
            ("https://acme.example", "acme.example"),
            ("https://acme.github.io/docs", "acme.github.io"),
            ("https://rabbit.ly/", "rabbit.ly"),
        ] {
            assert_eq!(domain(url).as_deref(), Ok(expected), "{url}");
        }
    }

    #[test]
    fn a_target_that_hides_or_lacks_its_site_is_refused() {
        for (expected, urls) in [
            (BadTarget::NotHttps, &["http://example.com", "ftp://example.com"][..]),
            (BadTarget::Credentials, &["https://example.com@example.org", "https://:secret@example.com"]),
            (BadTarget::Ip, &["https://192.0.2.1", "https://[::1]/", "https://2130706433", "https://0x7f.1"]),
            (BadTarget::Shortener, &["https://bit.ly/a", "https://www.TinyURL.com./a", "https://t.co/a"]),
            (
                BadTarget::NoDomain,
                &["https://localhost", "https://app.localhost", "https://nas.local", "https://co.uk"],
            ),
            (BadTarget::NoDomain, &["https://bit.ly../a"]),
        ] {
            for url in urls {
                assert_eq!(domain(url), Err(expected), "{url}");
            }
        }
    }
}
