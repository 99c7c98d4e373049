//! Hiding the secrets that a feed's address can hold, so that it can be shown and exported.

use url::Url;

const REDACTED: &str = "REDACTED";
/// A query parameter whose name has one of these in it is taken for a credential.
const SECRET_WORDS: [&str; 9] = ["token", "key", "secret", "pass", "auth", "sig", "session", "credential", "jwt"];
/// These have such a word in them, and say what the feed is about.
const PLAIN_WORDS: [&str; 3] = ["keyword", "author", "assign"];
const SHORTEST_TOKEN: usize = 16;

/// The URL with a mark in the place of all that looks like a credential.
pub fn redacted(url: &str) -> String {
    let Ok(mut url) = Url::parse(url) else { return REDACTED.into() };
    if !url.username().is_empty() || url.password().is_some() {
        // These fail only for a URL with no host.
        _ = url.set_username(REDACTED);
        _ = url.set_password(None);
    }
    let segments: Vec<_> = url.path().split('/').map(|it| if is_token(it) { REDACTED } else { it }).collect();
    url.set_path(&segments.join("/"));
    let query = url.query().map(|query| query.split('&').map(redacted_parameter).collect::<Vec<_>>().join("&"));
    url.set_query(query.as_deref());
    url.into()
}

pub fn is_redacted(url: &str) -> bool {
    url.contains(REDACTED)
}

fn redacted_parameter(parameter: &str) -> String {
    let Some((name, value)) = parameter.split_once('=') else {
        return if is_token(parameter) { REDACTED } else { parameter }.into();
    };
    let lower = name.to_ascii_lowercase();
    let has_any = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    // YouTube's `channel_id` looks like a token, and is public.
    let is_secret = (has_any(&SECRET_WORDS) && !has_any(&PLAIN_WORDS)) || (is_token(value) && !lower.ends_with("_id"));
    format!("{name}={}", if is_secret { REDACTED } else { value })
}

/// A UUID, or a long run of letters and digits that is no word.
fn is_token(text: &str) -> bool {
    let is_random = |run: &str| run.len() >= SHORTEST_TOKEN && run.contains(|c: char| c.is_ascii_digit());
    let is_uuid = |run: &str| run.len() == 36 && run.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random) || text.split('.').any(is_uuid)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_redacted_and_ordinary_feeds_are_left_alone() {
        for (url, shown) in [
            ("https://me:pw@a.example/feed", "https://REDACTED@a.example/feed"),
            ("https://a.example/latest.rss?api_key=x&q=crm", "https://a.example/latest.rss?api_key=REDACTED&q=crm"),
            ("https://a.example/feeds/01234567890123456789/x", "https://a.example/feeds/REDACTED/x"),
            ("https://a.example/123e4567-e89b-12d3-a456-426614174000.xml", "https://a.example/REDACTED"),
            ("https://a.example/.rss?feed=0a1b2c3d4e5f6a7b8c9d", "https://a.example/.rss?feed=REDACTED"),
        ] {
            assert_eq!(redacted(url), shown);
        }
        for url in [
            "https://hnrss.org/newest?q=open+source%20crm&author=pg",
            "https://forum.example.com/t/looking-for-a-small-crm-in-2027/1234.rss",
            "https://www.youtube.com/feeds/videos.xml?channel_id=UCabcdefghij0123456789xy",
            "https://mastodon.social/tags/%E5%AE%A2%E6%88%B7.rss",
        ] {
            assert_eq!(redacted(url), url);
        }
    }
}
