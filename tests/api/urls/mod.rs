//! Every spelling of a post is one place, and different things never are.

mod pasted;
mod people;
mod version1;

use std::collections::{BTreeMap, HashMap};

use growthlog::domain::opportunity::subject::Subject;
use growthlog::domain::place::{Place, supersedes, web_url};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Group {
    why: String,
    channel: Option<String>,
    urls: Vec<String>,
}

fn groups(kind: &str) -> Vec<Group> {
    let files = [include_str!("../../cases/urls.json"), include_str!("../../cases/more_urls.json")];
    let read = |file| serde_json::from_str::<serde_json::Value>(file).unwrap()[kind].take();
    files.into_iter().flat_map(|file| Vec::<Group>::deserialize(read(file)).unwrap()).collect()
}

fn every_url() -> Vec<String> {
    groups("same").into_iter().chain(groups("different")).flat_map(|group| group.urls).collect()
}

fn place(url: &str) -> Place {
    Place::parse(url).unwrap_or_else(|error| panic!("{url} {error}"))
}

fn identity(url: &str) -> (String, Option<String>) {
    let Place { thread, part, .. } = place(url);
    (thread, part)
}

/// Leaves out the one field that depends on parameters which the URL shown has lost.
fn respelled(place: Place) -> Place {
    Place { general_identity: Default::default(), ..place }
}

/// Stored opportunities are found by their identity, so a change to one needs an upgrade of stored data.
/// `GROWTHLOG_UPDATE_SNAPSHOTS=1 cargo test --test api snapshot` rewrites the file.
#[test]
fn every_identity_is_as_in_the_snapshot() {
    let mut today = BTreeMap::new();
    for url in every_url() {
        let (thread, part) = identity(&url);
        let id = Subject::Place(place(&url)).id("salt").0;
        let entry = json!({ "thread": thread, "part": part, "id": id, "shown": place(&url).url });
        today.insert(url, entry);
    }

    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/identities.json");
    if std::env::var("GROWTHLOG_UPDATE_SNAPSHOTS").is_ok_and(|value| value == "1") {
        let lines: Vec<_> = today.iter().map(|(url, entry)| format!("{}: {entry}", json!(url))).collect();
        std::fs::write(path, format!("{{\n{}\n}}\n", lines.join(",\n"))).unwrap();
    }
    let snapshot: BTreeMap<String, Value> = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let advice = "If that is meant, run this test with GROWTHLOG_UPDATE_SNAPSHOTS=1.";
    for (url, entry) in &today {
        assert_eq!(Some(entry), snapshot.get(url), "{url} is new or has changed. {advice}");
    }
    assert_eq!(today.len(), snapshot.len(), "A URL has left the cases. {advice}");
}

#[test]
fn spellings_of_one_thing_share_an_identity_and_a_channel() {
    for Group { why, channel, urls } in groups("same") {
        let channel = match channel.unwrap() {
            web if web == "web" => web_url(&urls[0]).unwrap().host_str().unwrap().to_owned(),
            platform => platform,
        };
        for url in &urls {
            assert_eq!(identity(url), identity(&urls[0]), "{why}: {url}");
            assert_eq!(place(url).channel, channel, "{why}: {url}");
        }
    }
}

#[test]
fn different_things_never_share_an_identity() {
    for Group { why, urls, .. } in groups("different") {
        let mut seen = HashMap::new();
        for url in &urls {
            assert_eq!(seen.insert(identity(url), url), None, "{why}: {url}");
        }
    }
}

#[test]
fn the_url_shown_names_the_same_place() {
    for url in every_url() {
        assert_eq!(respelled(place(&place(&url).url)), respelled(place(&url)), "{url}");
    }
}

#[test]
fn the_url_shown_keeps_what_opens_it_and_drops_tracking_and_credentials() {
    for (given, shown) in [
        ("old.reddit.com/r/Kiln/comments/1a/title/?share_id=x#top", "old.reddit.com/r/Kiln/comments/1a/title/"),
        ("x.com/Ada/status/29?s=46&t=Hq7", "x.com/Ada/status/29"),
        ("v2ex.com/t/91?p=2#r_5", "v2ex.com/t/91?p=2#r_5"),
        ("xiaohongshu.com/explore/7a?xsec_token=A-b=&apptime=1", "xiaohongshu.com/explore/7a?xsec_token=A-b="),
        ("reddit.com/r/kiln/comments/1a/title/ (a good one)", "reddit.com/r/kiln/comments/1a/title/"),
        ("reddit.com/r/kiln/comments/1a/caf%C3%A9/", "reddit.com/r/kiln/comments/1a/caf%C3%A9/"),
        ("xiaohongshu.com/explore/7a?xsec_token=A+b=.", "xiaohongshu.com/explore/7a?xsec_token=A+b="),
        ("medium.com/p/0a1b2c3d4e5f?source=rss&sk=9f", "medium.com/p/0a1b2c3d4e5f?sk=9f"),
        ("example.com/wiki/Washington,_D.C.", "example.com/wiki/Washington,_D.C."),
        ("example.com/wiki/Kiln_Inc..", "example.com/wiki/Kiln_Inc."),
        ("ada:secret@example.com/a?z=%2f+&utm_id=1&b", "example.com/a?z=%2f+&b"),
    ] {
        assert_eq!(place(&format!("https://{given}")).url, format!("https://{shown}"));
    }
}

#[test]
fn a_comment_shares_its_thread_with_its_post() {
    for (post, comment) in [
        ("redd.it/1a", "reddit.com/r/kiln/comments/1a/comment/k9"),
        ("github.com/a/b/issues/7", "github.com/a/b/pull/7/files#r5"),
        ("youtu.be/Ab3dEf9GhK_", "youtube.com/watch?v=Ab3dEf9GhK_&lc=Ugx"),
        ("kiln.example.com/t/812", "kiln.example.com/t/a-title/812/2"),
        ("example.com/a", "example.com/a#comment-1"),
        ("t.me/kilns/41", "t.me/kilns/41?comment=5"),
        ("facebook.com/groups/1/posts/2", "facebook.com/groups/1/permalink/2?comment_id=5"),
        ("quora.com/Why-kilns", "quora.com/Why-kilns/answer/Ada"),
    ] {
        let (post, comment) = (place(post), place(comment));
        assert_eq!(post.thread, comment.thread);
        assert!(post.part.is_none() && comment.part.is_some(), "{}", comment.url);
    }
}

#[test]
fn only_links_that_hide_their_target_are_opaque() {
    for (url, channel, opaque) in [
        ("reddit.com/r/kiln/s/Ab3", "reddit", true),
        ("t.co/Ab3", "x", true),
        ("lnkd.in/Ab3", "linkedin", true),
        ("b23.tv/Ab3", "bilibili", true),
        ("xhslink.com/a/Ab3", "xiaohongshu", true),
        ("t.cn/Ab3", "weibo", true),
        ("v.douyin.com/Ab3/", "douyin", true),
        ("tiktok.com/t/Ab3", "tiktok", true),
        ("facebook.com/share/p/Ab3", "facebook", true),
        ("instagram.com/share/reel/Ab3", "instagram", true),
        ("discord.gg/Ab3", "discord", false),
        ("bit.ly/Ab3", "bit.ly", true),
        ("redd.it/1a", "reddit", false),
        ("youtu.be/Ab3dEf9GhK_", "youtube", false),
        ("b23.tv/av170001", "bilibili", false),
        ("chat.co/Ab3", "chat.co", false),
    ] {
        assert_eq!((place(url).channel.as_str(), place(url).opaque), (channel, opaque), "{url}");
    }
}

#[test]
fn a_new_access_token_replaces_the_stored_url_and_no_token_never_does() {
    let note = |query| place(&format!("xiaohongshu.com/explore/7a?{query}")).url;
    let (bare, blank, old, new) = (note(""), note("xsec_token="), note("xsec_token=A"), note("xsec_token=B"));
    assert!(supersedes(&new, &old) && supersedes(&new, &bare));
    assert!(!supersedes(&bare, &old) && !supersedes(&blank, &old) && !supersedes(&old, &old));
}

/// The head of one known URL and the tail of another, with noise between: near misses of every platform's forms.
fn spliced_url() -> impl Strategy<Value = String> {
    let cut = || (select(every_url()), 0..90_usize);
    (cut(), "[/?#&=%.:!@ +a1客，()|]{0,3}", cut()).prop_map(|((head, end), noise, (tail, start))| {
        head.chars().take(end + 12).chain(noise.chars()).chain(tail.chars().skip(start)).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_refused_or_survives_normalising_twice(
        text in prop_oneof![4 => spliced_url(), 1 => "(https://)?(a\\.io/)?.{0,40}"]
    ) {
        if let Ok(first) = Place::parse(&text) {
            prop_assert_eq!(respelled(place(&first.url)), respelled(first));
        }
    }
}
