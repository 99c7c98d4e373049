//! Every spelling of a post is one place, and different things never are.

use std::collections::{BTreeMap, HashMap};

use growthlog::domain::opportunity::subject::Subject;
use growthlog::domain::place::{BadUrl, Place, supersedes, web_url};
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
    let files = [include_str!("../cases/urls.json"), include_str!("../cases/more_urls.json")];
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

#[test]
fn what_is_not_one_web_url_is_refused() {
    let words = ["", "hello", "see example.com", "notes.txt", "1.5", "/r/kiln", "ada@example.com", "@ada.bsky.social"];
    let schemes = ["mailto:a@example.com", "ftp://example.com", "javascript:a.b/c", "https://", "https://https://a.io"];
    for text in words.into_iter().chain(schemes) {
        assert_eq!(Place::parse(text), Err(BadUrl::NotWeb), "{text}");
    }
    for text in [
        "https://example.com/a https://example.com/b",
        "https://example.com/a\nhttps://example.com/b",
        "see https://example.com/a,https://example.com/b",
        "see example.com/a and https://example.com/b",
        "[https://example.com/a](https://example.com/b)",
        "https://example.com/a ftp://example.com/a",
    ] {
        assert_eq!(Place::parse(text), Err(BadUrl::NotAlone), "{text}");
    }
}

#[test]
fn a_host_with_punctuation_is_refused_however_it_is_spelled() {
    for text in ["a&Amp;b.io", "https://a%26amp;b.io/", "https://a,b.io/", "https://example.com&a=1", "a`b.io/c"] {
        assert_eq!(Place::parse(text), Err(BadUrl::NotWeb), "{text}");
    }
    for text in ["https://my_blog.example.com/", "https://例え.jp/", "http://[::1]:8080/a,b"] {
        assert!(Place::parse(text).is_ok(), "{text}");
    }
}

#[test]
fn reading_a_pasted_url_changes_nothing_else() {
    let url = web_url(" <http://ada:pw@www.example.com/a/?utm_source=x&amp;b=1#top> ").unwrap();
    assert_eq!(url.as_str(), "http://ada:pw@www.example.com/a/?utm_source=x&b=1#top");
}

#[test]
fn a_target_that_is_a_url_by_itself_keeps_its_end() {
    for (text, target) in [
        ("https://example.com/a.", "https://example.com/a."),
        ("https://example.com/a)", "https://example.com/a)"),
        ("https://example.com/price-list new", "https://example.com/price-list%20new"),
        ("[ours](https://example.com/a.)", "https://example.com/a."),
        ("It is at https://example.com/a.", "https://example.com/a"),
        ("https://example.com,", "https://example.com/"),
    ] {
        assert_eq!(web_url(text).unwrap().as_str(), target);
    }
}

#[test]
fn a_slack_link_is_its_url_whatever_its_label_says() {
    for url in [
        "https://example.com/pricing",
        "https://example.com/tag/rust",
        "https://example.com/search?q=crm",
        "https://example.com/a#comment-1",
        "https://example.com/a%7Cb",
        "https://xiaohongshu.com/explore/7a?xsec_token=A",
    ] {
        for label in ["Rust", "v2", "r/rust", "a|b", "#12", "why?", "https://xiaohongshu.com/explore/7a", ""] {
            let link = format!("<{url}|{label}>");
            for text in [link.clone(), format!("see {link}."), format!("{link} thanks, <@U1|ann>")] {
                assert_eq!(web_url(&text).unwrap().as_str(), url, "{text}");
                assert_eq!(place(&text), place(url), "{text}");
            }
        }
    }
    assert_eq!(place("<example.com/a|v2>"), place("example.com/a"));
    assert_eq!(web_url("<https://example.com/a|one> <https://example.com/b|two>"), Err(BadUrl::NotAlone));
    assert_ne!(identity("https://example.com/u/auth0|5f7c"), identity("https://example.com/u/auth0"));
    assert_ne!(identity("https://example.com/?q=<a|b>"), identity("https://example.com/?q=<a>"));
}

#[derive(Deserialize)]
struct Released {
    thread: String,
    part: Option<String>,
    shown: String,
}

/// What version 1 made of each URL that was among its cases.
fn released() -> BTreeMap<String, Released> {
    serde_json::from_str(include_str!("../cases/version1/identities.json")).unwrap()
}

#[test]
fn what_version_1_took_for_one_thing_is_still_one_and_its_stored_url_finds_it() {
    let mut successors = HashMap::new();
    for (url, Released { thread, part, shown }) in released() {
        assert_eq!(identity(&shown), identity(&url), "{url}");
        let successor = successors.entry((thread, part)).or_insert_with(|| identity(&url));
        assert_eq!(*successor, identity(&url), "{url}");
    }
}

#[test]
fn the_platforms_of_version_1_and_the_general_rules_keep_their_identities() {
    for (url, Released { thread, part, .. }) in released() {
        let place = place(&url);
        let was_read_by_general_rules = thread.starts_with("//") && place.channel != "discourse" && !place.opaque;
        let today = if was_read_by_general_rules { place.general_identity } else { (place.thread, place.part) };
        assert_eq!(today, (thread, part), "{url}");
    }
}

/// Version 1 stored a new platform's URL as it stores any site's: escaped, and without a fragment such as these.
#[test]
fn a_new_platform_reads_nothing_that_version_1_did_not_store() {
    for (given, stored) in [
        ("https://dev.to/ada/notes-4k2j#comment-abc", "https://dev.to/ada/notes-4k2j"),
        ("https://t.me/kilns/41 (价格)", "https://t.me/kilns/41%20(%E4%BB%B7%E6%A0%BC)"),
        ("https://forum.slack.com/t/a-title/812?u=ada", "https://forum.slack.com/t/a-title/812"),
    ] {
        assert_eq!(identity(given), identity(stored), "{given}");
    }
}

#[test]
fn the_general_identity_is_that_of_the_spelling_without_its_tail() {
    for (url, thread, part) in [
        (
            "https://www.threads.com/@Ada/post/DAb1/?xmt=A&slof=1&utm_source=x",
            "//threads.com/@Ada/post/DAb1?slof=1&xmt=A",
            None,
        ),
        ("https://lobste.rs/s/ab3def/title#c_ghjklm", "//lobste.rs/s/ab3def/title", Some("c_ghjklm")),
        ("see https://t.me/s/kilns/41.", "//t.me/s/kilns/41", None),
    ] {
        assert_eq!(place(url).general_identity, (thread.to_owned(), part.map(str::to_owned)));
    }
}

#[test]
fn a_post_shows_its_author_where_its_url_does() {
    for (post, profile) in [
        ("x.com/Ada/status/29", "twitter.com/ada"),
        ("bsky.app/profile/ada.bsky.social/post/3k", "ada.bsky.social"),
        ("threads.net/@ada/post/DAb1", "threads.com/@Ada"),
        ("tiktok.com/@ada/video/76", "tiktok.com/@ada"),
        ("kiln.example/users/Ada/statuses/110000000000000001", "kiln.example/@ADA"),
        ("kiln.example/@ada@toot.example/110000000000000001", "toot.example/@ada"),
        ("ada.medium.com/notes-0a1b2c3d4e5f", "medium.com/@ada"),
        ("dev.to/ada/notes-4k2j", "dev.to/ada"),
        ("dev.to/bo/comment/2ab3c", "dev.to/bo"),
        ("open.substack.com/pub/ada/p/notes", "ada.substack.com"),
        ("substack.com/@ada/note/c-61", "substack.com/@ada"),
        ("instagram.com/ada/p/DAb1", "instagram.com/ada"),
        ("facebook.com/story.php?story_fbid=2&id=3001", "facebook.com/profile.php?id=3001"),
        ("linkedin.com/posts/ada-l_notes-activity-7900000000000000002-Kp3d", "linkedin.com/in/ada-l"),
        ("weibo.com/9630482917/XbuSTB61e", "weibo.com/u/9630482917"),
        ("t.me/s/kilns/41", "t.me/kilns"),
        ("quora.com/Why-kilns/answer/Ada-L", "quora.com/profile/Ada-L"),
        ("reddit.com/user/ada/comments/1a/title", "reddit.com/u/ada"),
        ("gist.github.com/ada/0a1b2c3d4e5f60718293", "github.com/ada"),
    ] {
        assert_eq!(place(post).author().map(|author| author.identity()), Some(place(profile).identity()), "{post}");
        assert!(place(profile).is_profile && !place(post).is_profile, "{post}");
        assert_eq!(place(profile).author(), None, "{profile}");
    }
    for url in [
        "x.com/i/status/29",
        "x.com/i/web/status/29",
        "tiktok.com/@/video/76",
        "instagram.com/p/DAb1",
        "github.com/ada/kiln/issues/7",
        "medium.com/kiln-weekly/notes-0a1b2c3d4e5f",
        "linkedin.com/posts/activity-7900000000000000002-K_3d",
        "linkedin.com/posts/ada_activity-7900000000000000002-Kp3d?commentUrn=urn:li:comment:(activity:79,71)",
        "ada.substack.com/p/notes/comment/51",
        "dev.to/ada/notes-4k2j#comment-2ab3c",
        "t.me/kilns/7/41",
    ] {
        assert_eq!(place(url).author_url, None, "{url}");
    }
}

#[test]
fn a_handle_names_a_profile_on_the_platform_of_its_post() {
    let toot = "kiln.example/@bo/110000000000000001";
    for (channel_or_post, handle, profile) in [
        ("redd.it/1a", "u/Anna", "reddit.com/user/anna"),
        ("Reddit", " /u/anna ", "reddit.com/user/anna"),
        ("twitter", "@Anna", "x.com/anna"),
        ("HN", "Anna", "news.ycombinator.com/user?id=Anna"),
        ("bluesky", "@anna", "anna.bsky.social"),
        ("github", "anna", "github.com/anna"),
        ("youtube", "@anna", "youtube.com/@anna"),
        ("linkedin", "anna-l", "linkedin.com/in/anna-l"),
        ("producthunt", "anna", "producthunt.com/@anna"),
        ("zhihu", "anna-9", "zhihu.com/people/anna-9"),
        ("v2ex", "anna", "v2ex.com/member/anna"),
        ("微博", "@安娜", "weibo.com/n/安娜"),
        ("bilibili", "77", "space.bilibili.com/77"),
        ("superuser.com/q/11", "5", "superuser.com/users/5/anna"),
        ("example.com/community/t/a-title/812", "@Anna", "example.com/community/u/anna"),
        ("kiln.example/t/a-title/812", "anna", "kiln.example/u/anna"),
        (toot, "@anna", "kiln.example/@anna"),
        (toot, "anna@toot.example", "toot.example/@anna"),
        ("mastodon", "@anna@toot.example", "toot.example/@anna"),
        ("threads", "anna.l", "threads.net/@anna.l"),
        ("IG", "@anna.l", "instagram.com/anna.l"),
        ("tiktok", "@anna", "tiktok.com/@anna"),
        ("facebook", "anna.l", "facebook.com/anna.l"),
        ("TG", "@anna", "t.me/anna"),
        ("medium", "@anna", "anna.medium.com"),
        ("substack", "@anna", "substack.com/@anna"),
        ("dev.to", "anna", "dev.to/anna"),
        ("Indie Hackers", "anna", "indiehackers.com/anna"),
        ("quora", "Anna-L", "quora.com/profile/Anna-L"),
        ("lobsters", "~anna", "lobste.rs/u/anna"),
        ("discord", "1001", "discord.com/users/1001"),
        ("kiln.slack.com/archives/C01AB/p1790", "U024BE7LH", "kiln.slack.com/team/U024BE7LH"),
    ] {
        let found = Place::profile(channel_or_post, handle).unwrap_or_else(|| panic!("{channel_or_post} {handle}"));
        assert_eq!((found.identity(), found.is_profile), (place(profile).identity(), true), "{handle}");
    }
    for (channel_or_post, handle) in [
        ("x", "Anna Smith"),
        ("x", "search"),
        ("x", "anna/status/1"),
        ("x", "anna@example.com"),
        ("reddit", "[deleted]"),
        ("mastodon", "anna"),
        ("discord", "anna"),
        ("example.com/a", "anna"),
        ("email", "anna"),
    ] {
        assert_eq!(Place::profile(channel_or_post, handle), None, "{channel_or_post} {handle}");
    }
}

#[test]
fn a_place_is_in_the_community_that_its_url_shows() {
    for (url, community) in [
        ("old.reddit.com/r/Freelance/comments/1a/title/k9", Some("r/freelance")),
        ("reddit.com/r/freelance/s/Ab3", Some("r/freelance")),
        ("reddit.com/r/freelance/wiki/rules", Some("r/freelance")),
        ("reddit.com/u/ada", Some("reddit")),
        ("redd.it/1a", None),
        ("reddit.com/comments/1a", None),
        ("github.com/Ada/Kiln/issues/7", Some("github.com/ada/kiln")),
        ("github.com/ada", Some("github")),
        ("unix.stackexchange.com/q/11", Some("unix.stackexchange.com")),
        ("forum.example.com/t/812", Some("forum.example.com")),
        ("kiln.example/@ada/110000000000000001", Some("kiln.example")),
        ("www.Example.com/a", Some("example.com")),
        ("twitter.com/ada/status/29", Some("x")),
        ("bit.ly/Ab3", None),
    ] {
        assert_eq!(place(url).community.as_deref(), community, "{url}");
    }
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

#[test]
fn a_comments_anchor_outlasts_what_is_pasted_after_it() {
    let comment = "https://github.com/acme/widget/issues/4#issuecomment-5";
    for tail in [".", ")", " is a good one", "。看看"] {
        assert_eq!(Place::parse(&format!("{comment}{tail}")), Place::parse(comment), "{tail}");
    }
}
