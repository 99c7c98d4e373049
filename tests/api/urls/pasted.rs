//! Finding the one web URL in what was pasted.

use growthlog::domain::place::{BadUrl, Place, web_url};

use super::{identity, place};

#[test]
fn what_is_not_one_web_url_is_refused() {
    let words = ["", "hello", "see example.com", "notes.txt", "1.5", "/r/kiln", "@ada.bsky.social"];
    let schemes = ["ftp://example.com", "javascript:a.b/c", "https://", "https://https://a.io"];
    for text in words.into_iter().chain(schemes) {
        assert_eq!(Place::parse(text), Err(BadUrl::NotWeb), "{text}");
    }
    for text in ["ada@example.com", "mailto:a@example.com"] {
        assert_eq!(Place::parse(text), Err(BadUrl::EmailAddress), "{text}");
    }
    for text in [
        "https://example.com/a https://example.com/b",
        "https://example.com/a\nhttps://example.com/b",
        "see https://example.com/a,https://example.com/b",
        "see example.com/a and https://example.com/b",
        "[https://example.com/a](https://example.com/b)",
        "https://example.com/a ftp://example.com/a",
    ] {
        assert_eq!(Place::parse(text), Err(BadUrl::NotAlone), "{text}");
    }
}

#[test]
fn a_host_with_punctuation_is_refused_however_it_is_spelled() {
    for text in ["a&Amp;b.io", "https://a%26amp;b.io/", "https://a,b.io/", "https://example.com&a=1", "a`b.io/c"] {
        assert_eq!(Place::parse(text), Err(BadUrl::NotWeb), "{text}");
    }
    for text in ["https://my_blog.example.com/", "https://例え.jp/", "http://[::1]:8080/a,b"] {
        assert!(Place::parse(text).is_ok(), "{text}");
    }
}

#[test]
fn reading_a_pasted_url_changes_nothing_else() {
    let url = web_url(" <http://ada:pw@www.example.com/a/?utm_source=x&amp;b=1#top> ").unwrap();
    assert_eq!(url.as_str(), "http://ada:pw@www.example.com/a/?utm_source=x&b=1#top");
}

#[test]
fn a_target_that_is_a_url_by_itself_keeps_its_end() {
    for (text, target) in [
        ("https://example.com/a.", "https://example.com/a."),
        ("https://example.com/a)", "https://example.com/a)"),
        ("https://example.com/price-list new", "https://example.com/price-list%20new"),
        ("[ours](https://example.com/a.)", "https://example.com/a."),
        ("It is at https://example.com/a.", "https://example.com/a"),
        ("https://example.com,", "https://example.com/"),
    ] {
        assert_eq!(web_url(text).unwrap().as_str(), target);
    }
}

#[test]
fn a_slack_link_is_its_url_whatever_its_label_says() {
    for url in [
        "https://example.com/pricing",
        "https://example.com/tag/rust",
        "https://example.com/search?q=crm",
        "https://example.com/a#comment-1",
        "https://example.com/a%7Cb",
        "https://xiaohongshu.com/explore/7a?xsec_token=A",
    ] {
        for label in ["Rust", "v2", "r/rust", "a|b", "#12", "why?", "https://xiaohongshu.com/explore/7a", ""] {
            let link = format!("<{url}|{label}>");
            for text in [link.clone(), format!("see {link}."), format!("{link} thanks, <@U1|ann>")] {
                assert_eq!(web_url(&text).unwrap().as_str(), url, "{text}");
                assert_eq!(place(&text), place(url), "{text}");
            }
        }
    }
    assert_eq!(place("<example.com/a|v2>"), place("example.com/a"));
    assert_eq!(web_url("<https://example.com/a|one> <https://example.com/b|two>"), Err(BadUrl::NotAlone));
    assert_ne!(identity("https://example.com/u/auth0|5f7c"), identity("https://example.com/u/auth0"));
    assert_ne!(identity("https://example.com/?q=<a|b>"), identity("https://example.com/?q=<a>"));
}

#[test]
fn a_comments_anchor_outlasts_what_is_pasted_after_it() {
    let comment = "https://github.com/acme/widget/issues/4#issuecomment-5";
    for tail in [".", ")", " is a good one", "。看看"] {
        assert_eq!(Place::parse(&format!("{comment}{tail}")), Place::parse(comment), "{tail}");
    }
}
