//! Slack: a workspace's channels, messages and members.

use crate::domain::place::address::{Address, is_code, is_number};
use crate::domain::place::platform::{Handle, Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["slack community"],
    domains: &["slack.com"],
    params: &["thread_ts", "cid"],
    profile_url,
    ..Platform::new("slack", 2, read)
};

/// A workspace has a name in its own host and an id in `app.slack.com`, and neither tells the other.
fn read(at: &Address) -> Option<Reading> {
    match (at.subdomain(), &at.segments()[..]) {
        ("app", ["client", workspace, _, "thread", channel_and_time]) => {
            let (channel, time) = channel_and_time.split_once('-')?;
            message(workspace, channel, time)
        }
        ("app", ["client", workspace, channel, rest @ ..]) => in_channel(workspace, channel, rest),
        (workspace, ["archives" | "messages", channel, rest @ ..]) => in_channel(workspace, channel, rest),
        (workspace, ["team", member]) if is_id(member) => Some(Reading::profile(&["slack", workspace, "user", member])),
        _ => None,
    }
}

fn in_channel(workspace: &str, channel: &str, rest: &[&str]) -> Option<Reading> {
    match *rest {
        [] if is_code(channel) => Some(Reading::of(&["slack", workspace, channel])),
        [time] => message(workspace, channel, time.trim_start_matches('p')),
        _ => None,
    }
}

/// A message is named by its time. A reply's link opens without `thread_ts`, so a reply is a thread of its own.
fn message(workspace: &str, channel: &str, time: &str) -> Option<Reading> {
    let time = time.replacen('.', "", 1);
    is_number(&time).then(|| Reading::of(&["slack", workspace, channel, &time]))
}

/// Only a member's id, such as `U024BE7LH`, makes a URL. Their name does not.
fn profile_url(handle: &Handle) -> Option<String> {
    let host = handle.post?.host;
    (host != "app.slack.com").then(|| format!("https://{host}/team/{}", handle.name))
}

fn is_id(text: &str) -> bool {
    text.len() >= 9 && text.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}
