//! What each source is asked, and that a caller's text stays text.

use chrono::{Days, Utc};
use growthlog::sources::{Reason, Search};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use super::{Rig, SERVICES, search};
use crate::support::upstream::Service::{self, *};
use crate::support::upstream::{POSTED_AT, Request};

impl Rig {
    async fn sent(&self, service: Service, search: &Search) -> Request {
        self.ask(service, search).await.unwrap();
        self.upstream.requests(service).pop().unwrap()
    }
}

#[tokio::test]
async fn each_request_has_the_window_the_largest_page_allowed_and_only_its_own_credential() {
    let rig = Rig::new().await;
    let search = Search { since: Some(POSTED_AT.parse().unwrap()), limit: 500, ..search("rust") };
    let freshness = format!("2026-10-19to{}", Utc::now().date_naive() + Days::new(1));
    let github = "is:issue is:public created:>=2026-10-19T09:30:00Z rust";
    let brave = ["x-subscription-token s3cret-BRAVE_KEY"];
    let cases: [(_, _, &[&str]); 6] = [
        (Hackernews, [("numericFilters", "created_at_i>=1792402200"), ("hitsPerPage", "100")], &[]),
        (Github, [("q", github), ("per_page", "100")], &["authorization Bearer s3cret-GITHUB_TOKEN"]),
        (Stackexchange, [("fromdate", "1792402200"), ("pagesize", "100")], &["key s3cret-STACKEXCHANGE_KEY"]),
        (Bluesky, [("since", POSTED_AT), ("limit", "100")], &["authorization Bearer s3cret-session-0"]),
        (BraveWeb, [("freshness", &freshness), ("count", "20")], &brave),
        (BraveNews, [("freshness", &freshness), ("count", "50")], &brave),
    ];
    for (service, parameters, credentials) in cases {
        let request = rig.sent(service, &search).await;
        for (name, value) in parameters {
            assert_eq!(request.parameter(name), Some(value), "{service:?}");
        }
        let sent = ["authorization", "x-subscription-token", "key"]
            .map(|name| request.header(name).or(request.parameter(name)).map(|value| format!("{name} {value}")));
        assert_eq!(sent.into_iter().flatten().collect::<Vec<_>>(), credentials);
    }
}

#[tokio::test]
async fn a_query_adds_no_parameter_or_header() {
    let rig = Rig::new().await;
    let query = "c++ a&key=x#y %26 ü/../?\r\nx-injected";
    for service in SERVICES {
        let names = |request: &Request| {
            let headers = request.headers.keys().map(ToString::to_string);
            request.parameters.iter().map(|(name, _)| name.clone()).chain(headers).collect::<Vec<_>>()
        };
        let request = rig.sent(service, &search(query)).await;
        assert_eq!(names(&request), names(&rig.sent(service, &search("rust")).await));
        assert!(request.parameters.iter().all(|(_, value)| !value.is_empty()), "{request:?}");
        let github = format!("is:issue is:public {}", query.replace("\r\n", " "));
        let sent = request.parameter("q").or(request.parameter("query"));
        assert_eq!(sent, Some(if service == Github { &github } else { query }));
    }
}

#[tokio::test]
async fn github_gets_words_and_phrases_but_no_qualifier_or_operator() {
    let rig = Rig::new().await;
    for (query, terms) in [
        (r#"slow "cold start" -java"#, r#"slow "cold start" -java"#),
        ("“cold start”", r#""cold start""#),
        ("password is:private repo:acme/vault", r#"password "is private" "repo acme/vault""#),
        ("a) OR (b", r#""a" "OR" "b""#),
        (r#""a\" is:private"#, r#""a" "is private""#),
        (r#"open "quote"#, r#"open "quote""#),
    ] {
        let request = rig.sent(Github, &search(query)).await;
        assert_eq!(request.parameter("q").unwrap(), format!("is:issue is:public {terms}"));
    }
    assert_eq!(rig.ask(Github, &search(r#"():"""#)).await.unwrap_err().reason, Reason::InvalidInput);
}

#[tokio::test]
async fn no_query_gets_around_is_public() {
    let rig = Rig::new().await;
    let queries = r#"(is:private|OR|or|NOT|[-"“”():\\ \n\x00a]){0,12}"#.prop_map(|text| format!("word {text}"));
    let mut runner = TestRunner::deterministic();
    for _ in 0..200 {
        let request = rig.sent(Github, &search(&queries.new_tree(&mut runner).unwrap().current())).await;
        let terms = request.parameter("q").unwrap().strip_prefix("is:issue is:public ").unwrap();
        assert!(!terms.contains([':', '(', ')', '\\']) && terms.matches('"').count().is_multiple_of(2), "{terms}");
        let mut bare_words = terms.split('"').step_by(2).flat_map(str::split_whitespace);
        assert!(!bare_words.any(|word| ["OR", "or", "NOT"].contains(&word)), "{terms}");
    }
}

fn narrowed(field: &str, value: &str) -> Search {
    let only = |name| (field == name).then(|| value.to_owned());
    Search {
        site: only("site"),
        country: only("country"),
        language: only("language"),
        ..search(&only("query").unwrap_or("rust".into()))
    }
}

#[tokio::test]
async fn brave_gets_sites_countries_and_languages_in_its_own_spelling() {
    let rig = Rig::new().await;
    let longest = "é".repeat(400);
    for (field, value, parameter, sent) in [
        ("site", "reddit.com", "q", "site:reddit.com rust"),
        ("site", "https://Reddit.com/r/rust/", "q", "site:reddit.com/r/rust rust"),
        ("country", "de", "country", "DE"),
        ("country", "uk", "country", "GB"),
        ("language", "en-US", "search_lang", "en"),
        ("language", "pt_BR", "search_lang", "pt-br"),
        ("language", "pt", "search_lang", "pt-br"),
        ("language", "pt-AO", "search_lang", "pt-pt"),
        ("language", "zh", "search_lang", "zh-hans"),
        ("language", "zh-Hans-HK", "search_lang", "zh-hans"),
        ("language", "zh-Hant-TW", "search_lang", "zh-hant"),
        ("language", "ja", "search_lang", "jp"),
        ("language", "zh-TW", "search_lang", "zh-hant"),
        ("query", &longest, "q", &longest),
    ] {
        assert_eq!(rig.sent(BraveWeb, &narrowed(field, value)).await.parameter(parameter), Some(sent));
    }
}

#[tokio::test]
async fn what_brave_would_refuse_is_not_sent_and_the_field_is_named() {
    let rig = Rig::new().await;
    let cases = [
        ("site", "reddit.com OR site:example.com"),
        ("site", "reddit.com/ OR x"),
        ("site", "a.example,b.example"),
        ("site", "reddit"),
        ("country", "Germany"),
        ("language", "klingon"),
        ("query", &"a".repeat(401)),
        ("query", &"a ".repeat(51)),
    ];
    let too_long_with_site = ("query", Search { site: Some("reddit.com".into()), ..search(&"a".repeat(390)) });
    for (field, search) in
        cases.map(|(field, value)| (field, narrowed(field, value))).into_iter().chain([too_long_with_site])
    {
        let failure = rig.ask(BraveWeb, &search).await.unwrap_err();
        assert_eq!((failure.reason, failure.cut_off), (Reason::InvalidInput, false));
        assert!(failure.error.starts_with(&format!("`{field}`")), "{}", failure.error);
    }
    assert!(rig.upstream.requests(BraveWeb).is_empty());
}
