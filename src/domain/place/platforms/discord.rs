//! Discord: servers, channels, messages, invitations and users.

use crate::domain::place::address::{Address, is_code, is_number};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["discord server"],
    domains: &["discord.com", "discordapp.com", "discord.gg"],
    params: &["event"],
    // Only a user's number makes a URL. Their name does not.
    profile_url: |handle| Some(format!("https://discord.com/users/{}", handle.name)),
    ..Platform::new("discord", 2, read)
};

fn read(at: &Address) -> Option<Reading> {
    if !matches!(at.subdomain(), "" | "canary" | "ptb") {
        return None;
    }
    match at.segments()[..] {
        ["invite", code] => invitation(at, code),
        [code] if at.host == "discord.gg" => invitation(at, code),
        ["users", id] if is_number(id) => Some(Reading::profile(&["discord", "user", id])),
        ["channels", server] if is_number(server) => Some(Reading::of(&["discord", "server", server])),
        // A thread is a channel, whether or not it is shown beside its parent.
        ["channels", server, _, "threads", channel, ref rest @ ..] | ["channels", server, channel, ref rest @ ..] => {
            in_channel(server, channel, rest)
        }
        _ => None,
    }
}

fn in_channel(server: &str, channel: &str, rest: &[&str]) -> Option<Reading> {
    if !is_number(channel) {
        return None;
    }
    let whole_channel = Reading::of(&["discord", "channel", server, channel]);
    match *rest {
        [] => Some(whole_channel),
        // A forum's post is a channel that has the number of its first message.
        [message] if message == channel => Some(whole_channel),
        // The messages of a channel are not one conversation, so each is a thread of its own.
        [message] if is_number(message) => Some(Reading::of(&["discord", "message", server, channel, message])),
        _ => None,
    }
}

fn invitation(at: &Address, code: &str) -> Option<Reading> {
    is_code(code).then(|| Reading::of(&["discord", "invite", code]).part(at.param("event")))
}
