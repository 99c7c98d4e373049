//! Threads: posts by code, profiles by handle. A reply is a post with a code of its own.

use crate::domain::place::address::{Address, is_code, is_user_name, only_tabs};
use crate::domain::place::platform::{Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["meta threads", "instagram threads"],
    domains: &["threads.com", "threads.net"],
    profile_url: |handle| Some(format!("https://www.threads.com/@{}", handle.name)),
    ..Platform::new("threads", 2, read)
};

const PROFILE_TABS: &str = "feeds media replies reposts";

fn read(at: &Address) -> Option<Reading> {
    match at.segments()[..] {
        ["t" | "post", code, ..] => post(code),
        ["share", code] => Some(Reading::share_link(&["threads", "share", code])),
        [handle, "post", code, ..] => {
            let name = handle.trim_start_matches('@');
            Some(post(code)?.by(is_user_name(name).then(|| format!("https://www.threads.com/@{name}"))))
        }
        [handle, ref rest @ ..] if only_tabs(rest, PROFILE_TABS) => {
            let name = handle.strip_prefix('@')?.to_ascii_lowercase();
            is_user_name(&name).then(|| Reading::profile(&["threads", "user", &name]))
        }
        _ => None,
    }
}

fn post(code: &str) -> Option<Reading> {
    is_code(code).then(|| Reading::of(&["threads", "post", code]))
}
