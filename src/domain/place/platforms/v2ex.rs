//! V2EX: topics, their replies, members and nodes.

use crate::domain::place::address::{Address, is_code, is_number, only_tabs};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["v站", "v2"],
    domains: &["v2ex.com"],
    params: &["p"],
    profile_url: |handle| is_code(handle.name).then(|| format!("https://www.v2ex.com/member/{}", handle.name)),
    ..Platform::new("v2ex", 1, read)
};

fn read(at: &Address) -> Option<Reading> {
    let named = |kind, name: &str| Reading::of(&["v2ex", kind, &name.to_ascii_lowercase()]);
    match at.segments()[..] {
        // `#r_ID` is a reply. `#reply14` is only the count of replies when the link was made.
        ["t", id] | ["amp", "t", id, ..] if is_number(id) => Some(named("t", id).part(at.anchor("r_"))),
        ["member" | "u", name, ref rest @ ..] if only_tabs(rest, "replies topics") => {
            Some(Reading { is_profile: true, ..named("member", name) })
        }
        ["go", node] => Some(named("go", node)),
        _ => None,
    }
}
