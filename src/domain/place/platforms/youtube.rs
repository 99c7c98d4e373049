//! YouTube: videos, community posts and their comments, playlists and channels.

use crate::domain::place::address::{Address, before, is_code, only_tabs};
use crate::domain::place::platform::{Names, Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["yt", "youtube shorts", "油管"],
    domains: &["youtube.com", "youtu.be", "youtube-nocookie.com"],
    params: &["v", "lc", "lb", "list"],
    names: Names::AnyScript,
    profile_url: |handle| Some(format!("https://www.youtube.com/@{}", handle.name)),
    ..Platform::new("youtube", 1, read)
};

const CHANNEL_TABS: &str = "about channels community courses featured playlists podcasts posts releases shorts store \
    streams videos";

fn read(at: &Address) -> Option<Reading> {
    let post = |id| Reading::of(&["youtube", "post", id]).part(at.param("lc"));
    match at.segments()[..] {
        [id] if at.host == "youtu.be" => video(at, id),
        ["playlist"] | ["embed", "videoseries"] => Some(Reading::of(&["youtube", "playlist", at.param("list")?])),
        ["embed", "live_stream"] => None,
        ["watch" | "watch_popup"] => video(at, at.param("v")?),
        ["shorts" | "embed" | "live" | "watch" | "v" | "e", id] => video(at, id),
        ["post", id] => Some(post(id)),
        [ref channel @ .., "community" | "posts"] if at.param("lb").is_some() => {
            let author_url = (!channel.is_empty()).then(|| format!("https://www.youtube.com/{}", channel.join("/")));
            Some(post(at.param("lb")?).by(author_url))
        }
        ["channel", id, ref rest @ ..] if only_tabs(rest, CHANNEL_TABS) => {
            Some(Reading::profile(&["youtube", "channel", id]))
        }
        // A handle, a custom name and an old user name that are spelled alike may have three owners.
        [kind @ ("c" | "user"), name, ref rest @ ..] if only_tabs(rest, CHANNEL_TABS) => {
            Some(Reading::profile(&["youtube", kind, &name.to_ascii_lowercase()]))
        }
        [handle, ref rest @ ..] if handle.starts_with('@') && only_tabs(rest, CHANNEL_TABS) => {
            Some(Reading::profile(&["youtube", &handle.to_ascii_lowercase()]))
        }
        _ => None,
    }
}

fn video(at: &Address, id: &str) -> Option<Reading> {
    // `youtu.be/ID&t=5` and `watch?v=ID?t=5` are common slips, and they open.
    let id = before(before(id, "%26"), "%3F");
    is_code(id).then(|| Reading::of(&["youtube", "video", id]).part(at.param("lc")))
}
