//! Mastodon: servers on any host, known by the shape of their paths.

use crate::domain::place::address::{Address, is_among, is_number, is_user_name, only_tabs};
use crate::domain::place::platform::{Communities, Handle, Platform, Reading};

pub const PLATFORM: Platform = Platform {
    aliases: &["masto", "fediverse", "长毛象", "長毛象"],
    communities: Communities::ByHost,
    profile_url,
    ..Platform::new("mastodon", 2, read)
};

/// Words in a host that suggest a Mastodon server.
const SERVER_WORDS: &str = "fedi fosstodon hachyderm mas masto mastodon mastodonapp mstdn toot toots";
const SERVERS: &str = "chaos.social front-end.social indieweb.social infosec.exchange ioc.exchange m.cmx.im \
    pawoo.net ruby.social sigmoid.social social.coop social.vivaldi.net techhub.social universeodon.com";
const PROFILE_TABS: &str = "featured followers following media with_replies";
const POST_TABS: &str = "activity embed favourites quotes reblogs";

/// A post's id is made from the time and has 17 or 18 digits. Blogs with paths like `/@name/12` count from 1.
const LONG_ID_DIGITS: usize = 15;

fn read(at: &Address) -> Option<Reading> {
    let segments = at.segments();
    // The old web app and the view with several columns.
    let path = match &segments[..] {
        ["web" | "deck", rest @ ..] => rest,
        whole => whole,
    };
    match *path {
        ["users", name, "statuses", id, ref rest @ ..] if only_tabs(rest, POST_TABS) => post(at, Some(name), id),
        ["ap", "users", _, "statuses", id] => post(at, None, id),
        ["statuses", id] if is_server(at) || segments[0] == "web" => post(at, None, id),
        ["users", name, ref rest @ ..] if is_server(at) && only_tabs(rest, PROFILE_TABS) => profile(at, name),
        [handle, ref rest @ ..] => under_handle(at, handle.strip_prefix('@')?, rest),
        [] => None,
    }
}

/// The paths that begin with `/@name`, or with `/@name@home` for a user of another server.
fn under_handle(at: &Address, name: &str, rest: &[&str]) -> Option<Reading> {
    let is_certain = is_server(at) || name.contains('@') || rest == ["with_replies"];
    match *rest {
        [id, ref tabs @ ..] if is_number(id) && only_tabs(tabs, POST_TABS) => post(at, Some(name), id),
        _ if is_certain && only_tabs(rest, PROFILE_TABS) => profile(at, name),
        // Many other sites have `/@name` too. It is a profile there as well, so only the channel is in doubt.
        [] if at.query.is_empty() && at.fragment.is_empty() => {
            Some(Reading { is_certain: false, ..profile(at, name)? })
        }
        _ => None,
    }
}

/// A server numbers every post that it has seen, so a post from elsewhere has another id at its home.
fn post(at: &Address, author: Option<&str>, id: &str) -> Option<Reading> {
    if !is_number(id) || (id.len() < LONG_ID_DIGITS && !is_server(at)) {
        return None;
    }
    let author_url = author.and_then(|name| profile_url(&Handle { name, post: Some(at) }));
    Some(Reading::of(&[&at.site(), "statuses", id]).by(author_url))
}

/// A profile is named after its home server, whichever server shows it.
fn profile(at: &Address, name: &str) -> Option<Reading> {
    let (name, site) = account(name, Some(at))?;
    Some(Reading::profile(&[&site, &format!("@{name}")]))
}

fn profile_url(handle: &Handle) -> Option<String> {
    let (name, site) = account(handle.name, handle.post)?;
    Some(format!("https:{site}/@{name}"))
}

/// The user's name and home site, from `name@home` or from a `name` seen at an address.
fn account(name: &str, seen_at: Option<&Address>) -> Option<(String, String)> {
    let handle = name.to_ascii_lowercase();
    let (name, site) = match handle.split_once('@') {
        Some((name, home)) if is_user_name(home) && home.contains('.') => (name, format!("//{home}")),
        Some(_) => return None,
        None => (handle.as_str(), seen_at?.site()),
    };
    is_user_name(name).then(|| (name.to_owned(), site))
}

fn is_server(at: &Address) -> bool {
    is_among(at.host, SERVERS) || at.host.split(['.', '-']).any(|word| is_among(word, SERVER_WORDS))
}
