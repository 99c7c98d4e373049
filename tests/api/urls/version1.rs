//! What version 1 stored under a URL is still found by that URL.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;

use super::{identity, place};

#[derive(Deserialize)]
struct Released {
    thread: String,
    part: Option<String>,
    shown: String,
}

/// What version 1 made of each URL that was among its cases.
fn released() -> BTreeMap<String, Released> {
    serde_json::from_str(include_str!("../../cases/version1/identities.json")).unwrap()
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
