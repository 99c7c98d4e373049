//! How a link's code travels to the user's site in `utm_content`, and is read when the site sends that value back.

use url::Url;
use url::form_urlencoded::{byte_serialize, parse};

use crate::domain::ids::{LinkCode, RANDOM_WIDTH};

const PARAMETER: &str = "utm_content";
/// The longest `link_code` that `log_action` takes.
pub const MAX_VALUE: usize = 32;

/// The target with the code in its `utm_content`. It is ASCII, as a `Location` header must be.
pub fn tagged(url: &str, code: &str) -> String {
    let Ok(mut target) = Url::parse(url) else {
        return percent_encoding::utf8_percent_encode(url, percent_encoding::CONTROLS).to_string();
    };
    let value = match own_value(&target).filter(|own| fits_with_a_code(own)) {
        Some(own) => format!("{own}-{code}"),
        None => code.to_owned(),
    };
    let tag = format!("{PARAMETER}={}", byte_serialize(value.as_bytes()).collect::<String>());
    // The other parameters keep their bytes, which a signed address needs.
    let pairs = target.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
    let mut pairs: Vec<_> = pairs.filter(|pair| !parse(pair.as_bytes()).any(|(name, _)| name == PARAMETER)).collect();
    pairs.push(&tag);
    let query = pairs.join("&");
    target.set_query(Some(&query));
    target.into()
}

/// Whether the target has a `utm_content` of its own that is too long to keep beside the code.
pub fn replaces_own_value(url: &str) -> bool {
    let own = Url::parse(url).ok().and_then(|target| own_value(&target));
    own.is_some_and(|own| !fits_with_a_code(&own))
}

/// The code in a value that a site sent back: all of `CODE`, or the end of `spring-sale-CODE`.
pub fn code_in(value: &LinkCode) -> LinkCode {
    match value.0.rsplit_once('-') {
        Some((_, code)) if code.len() == RANDOM_WIDTH => LinkCode(code.to_owned()),
        _ => value.clone(),
    }
}

fn own_value(target: &Url) -> Option<String> {
    let values = target.query_pairs().filter(|(name, _)| name == PARAMETER);
    values.map(|(_, value)| value.trim().to_owned()).find(|value| !value.is_empty())
}

fn fits_with_a_code(own: &str) -> bool {
    own.chars().count() + 1 + RANDOM_WIDTH <= MAX_VALUE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tagging_leaves_the_rest_of_the_address_alone() {
        for (path, expected) in [
            ("", "/?utm_content=k3"),
            ("/a?", "/a?utm_content=k3"),
            ("/a?q=a%20b+c&flag&x=%2f#plans", "/a?q=a%20b+c&flag&x=%2f&utm_content=k3#plans"),
            ("/a?utm_content=mine&b=1#x", "/a?b=1&utm_content=mine-k3#x"),
            ("/a?utm_content=&utm_content=a%26b", "/a?utm_content=a%26b-k3"),
            ("/a?utm_content=a-value-that-is-too-long", "/a?utm_content=k3"),
            ("/a?not_utm_content=1#utm_content=2", "/a?not_utm_content=1&utm_content=k3#utm_content=2"),
            ("/价 格", "/%E4%BB%B7%20%E6%A0%BC?utm_content=k3"),
        ] {
            assert_eq!(tagged(&format!("https://example.com{path}"), "k3"), format!("https://example.com{expected}"));
        }
    }
}
