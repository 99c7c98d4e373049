//! A URL taken apart for matching, with one spelling for each escaped character.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use url::Url;

/// What would be ambiguous in an identity if it stood there unescaped.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b'/').add(b'?').add(b'#').add(b'&').add(b'=');

#[derive(Clone)]
pub struct Address<'a> {
    /// Without `www.`.
    pub host: &'a str,
    pub port: Option<u16>,
    /// Without a trailing slash.
    pub path: String,
    pub query: Vec<(String, String)>,
    /// Without the `:~:text=` that browsers add to highlight a passage.
    pub fragment: &'a str,
}

impl<'a> Address<'a> {
    pub fn of(url: &'a Url) -> Self {
        let pair = |pair: &str| {
            let pair = pair.replace('+', " ");
            let (name, value) = pair.split_once('=').unwrap_or((&pair, ""));
            (respelled(name), respelled(value))
        };
        Address {
            host: host(url),
            port: url.port(),
            path: respelled_path(url.path()),
            query: url.query().unwrap_or("").split('&').filter(|pair| !pair.is_empty()).map(pair).collect(),
            fragment: before(url.fragment().unwrap_or(""), ":~:"),
        }
    }

    pub fn segments(&self) -> Vec<&str> {
        segments(&self.path)
    }

    /// A parameter's first value, unless it is blank.
    pub fn param(&self, name: &str) -> Option<&str> {
        let (_, value) = self.query.iter().find(|(key, _)| key == name)?;
        if value.is_empty() { None } else { Some(value) }
    }

    /// The value of the first of these parameters that has one.
    pub fn first_param(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.param(name))
    }

    /// The number in a fragment such as `#r_123`.
    pub fn anchor(&self, prefix: &str) -> Option<&'a str> {
        self.fragment.strip_prefix(prefix).filter(|id| is_number(id))
    }

    /// What stands before a two-label domain: `old` in `old.reddit.com`.
    pub fn subdomain(&self) -> &'a str {
        self.host.rsplitn(3, '.').nth(2).unwrap_or("")
    }

    /// The first word of an identity on a site that no platform owns. No platform's name starts this way.
    pub fn site(&self) -> String {
        match self.port {
            Some(port) => format!("//{}:{port}", self.host),
            None => format!("//{}", self.host),
        }
    }
}

/// The host, without `www.` or a final dot.
pub fn host(url: &Url) -> &str {
    let host = url.host_str().unwrap_or("");
    let host = host.strip_suffix('.').unwrap_or(host);
    host.strip_prefix("www.").filter(|rest| rest.contains('.')).unwrap_or(host)
}

/// Whether the host is one of the domains, or a subdomain of one.
pub fn is_under<'a>(url: &Url, mut domains: impl Iterator<Item = &'a &'a str>) -> bool {
    let host = host(url);
    domains.any(|domain| host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
}

/// Drops the parameters whose names `keep` refuses. Those that stay keep their bytes and order, which a signed URL needs.
pub fn keep_params(url: &mut Url, keep: impl Fn(&str) -> bool) {
    let query = kept_params(url.query().unwrap_or(""), keep);
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
}

pub fn kept_params(query: &str, keep: impl Fn(&str) -> bool) -> String {
    let kept = query.split('&').filter(|pair| !pair.is_empty() && keep(&respelled(before(pair, "="))));
    kept.collect::<Vec<_>>().join("&")
}

pub fn respelled_path(path: &str) -> String {
    path.trim_end_matches('/').split('/').map(respelled).collect::<Vec<_>>().join("/")
}

/// Gives each character one spelling: `%61` becomes `a`, and `%2f` becomes `%2F`.
/// It works on bytes, so that URLs in GBK or another old encoding stay apart.
fn respelled(text: &str) -> String {
    percent_encode(&percent_decode_str(text).collect::<Vec<_>>(), ESCAPED).to_string()
}

pub fn segments(path: &str) -> Vec<&str> {
    path.split('/').filter(|segment| !segment.is_empty()).collect()
}

/// The text up to the first `mark`, or all of it.
pub fn before<'a>(text: &'a str, mark: &str) -> &'a str {
    text.split_once(mark).map_or(text, |(head, _)| head)
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Only letters, digits, `-` and `_`, as in most ids and user names.
pub fn is_code(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

/// A code that may also have full stops.
pub fn is_user_name(text: &str) -> bool {
    text.split('.').any(is_code) && text.split('.').all(|piece| piece.is_empty() || is_code(piece))
}

pub fn is_hex(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether `word` is in a list of words with spaces between them, in any case.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether the rest of a path is nothing, or only some of a page's own tabs.
pub fn only_tabs(rest: &[&str], tabs: &str) -> bool {
    rest.iter().all(|segment| is_among(segment, tabs))
}
