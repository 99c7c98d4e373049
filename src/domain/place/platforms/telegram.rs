//! Telegram: users, channels and groups by name, their messages and comments, and invitations.

use crate::domain::place::address::{Address, is_among, is_code, is_number};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["tg", "telegram group", "telegram channel", "电报", "電報", "纸飞机"],
    domains: &["t.me", "telegram.me", "telegram.dog", "web.telegram.org"],
    params: &["comment", "thread", "single", "start", "startapp"],
    profile_url: |handle| Some(format!("https://t.me/{}", handle.name)),
    ..Platform::new("telegram", 2, read)
};

const NOT_NAMES: &str = "a addemoji addlist addstickers addstyle addtheme auction auth bg boost c call confirmphone \
    contact giftcode invoice iv joinchat k login m msg nft proxy s setlanguage share socks web z";

fn read(at: &Address) -> Option<Reading> {
    if at.host.ends_with("telegram.org") {
        return chat(at, at.fragment.trim_start_matches(['!', '/']).strip_prefix('@')?.trim_end_matches('/'), &[]);
    }
    let path = at.segments();
    // `name.t.me` is `t.me/name`.
    if !at.subdomain().is_empty() {
        return chat(at, at.subdomain(), &path);
    }
    match path[..] {
        ["joinchat", code] => Some(Reading::of(&["telegram", "invite", code])),
        [code] if code.starts_with('+') => Some(Reading::of(&["telegram", "invite", &code[1..]])),
        ["c", id, ref rest @ ..] if is_number(id) => {
            Some(Reading::of(&["telegram", "c", id, message(rest)?]).part(at.param("comment")))
        }
        // `/s/` is the preview of a channel in a browser.
        ["s", name, ref rest @ ..] | [name, ref rest @ ..] => chat(at, name, rest),
        [] => None,
    }
}

fn chat(at: &Address, name: &str, rest: &[&str]) -> Option<Reading> {
    let name = name.trim_start_matches('@').to_ascii_lowercase();
    if !is_code(&name) || is_among(&name, NOT_NAMES) {
        return None;
    }
    let profile_url = format!("https://t.me/{name}");
    match *rest {
        [] => Some(Reading::profile(&["telegram", &name])),
        ["s", story] if is_number(story) => Some(Reading::of(&["telegram", &name, "story", story]).by(profile_url)),
        _ => {
            // Only groups have topics and threads, and a group is not the author of its messages.
            let is_in_group = rest.len() > 1 || at.param("thread").is_some();
            let message = Reading::of(&["telegram", &name, message(rest)?]).part(at.param("comment"));
            Some(if is_in_group { message } else { message.by(profile_url) })
        }
    }
}

/// A message's number is unique in its chat, so the topic before it does not matter.
fn message<'a>(rest: &[&'a str]) -> Option<&'a str> {
    match *rest {
        [id] if is_number(id) => Some(id),
        [topic, id] if is_number(topic) && is_number(id) => Some(id),
        _ => None,
    }
}
