//! One name for each channel, so that reports count its spellings together.

use super::pasted::url_alone;
use super::platforms;
use crate::domain::text::{folded, same_word};

const EMAIL: [&str; 9] = ["email", "emails", "mail", "cold email", "邮件", "邮箱", "电子邮件", "郵件", "电邮"];

/// The name under which a channel is counted. A platform's aliases and domains give the platform's name, and words
/// for email give `email`. Any other name is put in lower case, with single spaces.
pub fn canonical(name: &str) -> String {
    if subreddit(name).is_some() {
        return "reddit".to_owned();
    }
    let name = folded(name);
    let is_one_of = |names: &[&str]| names.iter().any(|known| same_word(known, &name));
    let by_name = platforms::ALL.iter().find(|platform| is_one_of(&[platform.name]) || is_one_of(platform.aliases));
    let by_domain = || platforms::owner_of(&url_alone(&name).ok()?);
    match by_name.or_else(by_domain) {
        Some(platform) => platform.name.to_owned(),
        None if is_one_of(&EMAIL) => "email".to_owned(),
        None => name,
    }
}

/// The community in a name such as `r/freelance` or `/r/Freelance/`, which people give as a channel.
pub fn subreddit(name: &str) -> Option<String> {
    let name = folded(name);
    let community = name.trim_matches('/');
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    community.strip_prefix("r/").is_some_and(is_name).then(|| community.to_owned())
}

pub fn is_platform(canonical: &str) -> bool {
    platforms::named(canonical).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_a_channel_share_one_name() {
        for (expected, names) in [
            ("x", &["X", " Twitter ", "twitter.com", "X (Twitter)", "推特"][..]),
            ("hackernews", &["HN", "Hacker  News", "hacker_news", "news.ycombinator.com"]),
            ("xiaohongshu", &["小红书", "RedNote", "XHS"]),
            ("zhihu", &["知乎"]),
            ("bilibili", &["B站", "B 站"]),
            ("stackexchange", &["Stack Overflow", "StackOverflow", "unix.stackexchange.com"]),
            ("reddit", &["Reddit", "reddit.com", "https://www.reddit.com/", "/r/Freelance/"]),
            ("email", &["E-Mail", "邮件"]),
            ("indiehackers", &["Indie Hackers", "IH", "indiehackers.com"]),
            ("devto", &["dev.to", "DEV Community"]),
            ("douyin", &["抖音"]),
            ("jike", &["即刻"]),
            ("telegram", &["TG", "t.me"]),
            ("tiktok", &["Tik Tok"]),
            ("trade fair", &[" Trade \t FAIR\n"]),
            ("notreddit.com", &["NotReddit.com"]),
            ("", &["  "]),
        ] {
            for name in names {
                assert_eq!(canonical(name), expected, "{name}");
            }
            assert_eq!(canonical(expected), expected);
        }
    }

    #[test]
    fn no_alias_or_domain_belongs_to_two_platforms() {
        for platform in platforms::ALL {
            for name in [&[platform.name], platform.aliases, platform.domains, platform.shorteners].concat() {
                assert_eq!(canonical(name), platform.name, "{name}");
            }
        }
    }

    #[test]
    fn only_canonical_names_are_platforms() {
        assert!(["x", "discourse", "v2ex"].into_iter().all(is_platform));
        assert!(!["twitter", "email", "example.com", ""].into_iter().any(is_platform));
    }
}
