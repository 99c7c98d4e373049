//! Discourse: forums on any host, known by the shape of their paths.

use crate::domain::place::address::{Address, is_among, is_number, only_tabs};
use crate::domain::place::platform::{Communities, Handle, Names, Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["discourse forum"],
    names: Names::AnyScript,
    communities: Communities::ByHost,
    profile_url,
    ..Platform::new("discourse", 1, read)
};

/// Words in a host or folder that suggest a forum.
const FORUM_WORDS: &str = "answers ask bbs board boards club community connect devforum devtalk discourse discuss \
    discussion discussions foro forum forums help internals meta support talk users";
const PARAMS: &str = "filter page ref tl u username_filters";

fn read(at: &Address) -> Option<Reading> {
    let segments = at.segments();
    let (folder, path) = split_folder(&segments)?;
    let mut words = at.host.split(['.', '-']).chain(folder.iter().copied());
    let is_forum = words.any(|word| is_among(word, FORUM_WORDS));
    let site = at.site();
    // Spelled as the general rules spell `/t/ID`, so that this form finds its topic even where it is not recognised.
    let named = |kind, id| Reading::of(&[&[site.as_str()], folder, &[kind, id]].concat());
    let (id, rest) = match *path {
        ["u", name, ref rest @ ..] if is_forum && only_tabs(rest, "activity badges summary") => {
            return Some(Reading { is_profile: true, ..named("u", &name.to_ascii_lowercase()) });
        }
        // A title is never only digits, so these are the topic and the post.
        ["t", id, ref rest @ ..] if is_number(id) => is_forum.then_some((id, rest))?,
        ["t", title, id, ref rest @ ..] if is_forum || (folder.is_empty() && is_unmistakable(at, title)) => (id, rest),
        _ => return None,
    };
    let post = match *rest {
        [] | ["last" | "print"] => at.anchor("post_"),
        [number] if is_number(number) => Some(number),
        _ => return None,
    };
    let id = id.strip_suffix(".json").unwrap_or(id);
    // Post 1 is the topic itself.
    is_number(id).then(|| named("t", id).part(post.filter(|number| *number != "1")))
}

/// Parts the folder that the forum is installed in, if any, from the forum's own path.
fn split_folder<'a>(segments: &'a [&'a str]) -> Option<(&'a [&'a str], &'a [&'a str])> {
    let start = segments.iter().take(3).position(|segment| matches!(*segment, "t" | "u"))?;
    Some(segments.split_at(start))
}

fn profile_url(handle: &Handle) -> Option<String> {
    let post = handle.post?;
    let segments = post.segments();
    let (folder, _) = split_folder(&segments)?;
    let name = handle.name.to_ascii_lowercase();
    Some(format!("https:{}/{}", post.site(), [folder, &["u", &name]].concat().join("/")))
}

/// Elsewhere `/t/rust/2` may be a tag's second page. A topic has a title of several words, and no foreign parameter.
fn is_unmistakable(at: &Address, title: &str) -> bool {
    (title.contains(['-', '%']) || title == "topic") && at.query.iter().all(|(name, _)| is_among(name, PARAMS))
}
