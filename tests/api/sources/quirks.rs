//! What is particular to one source: sessions, back-off, and answers that look like something else.

use std::time::Duration;

use futures_util::future::join_all;
use growthlog::sources::Reason;
use serde_json::json;

use super::{Rig, assert_waits, search, urls};
use crate::support::upstream::Service::*;
use crate::support::upstream::{Behaviour, WAIT_SECONDS};

const HANDLE: &str = "GROWTHLOG_BLUESKY_HANDLE";
const PASSWORD: &str = "GROWTHLOG_BLUESKY_APP_PASSWORD";

#[tokio::test]
async fn answers_that_share_a_status_are_told_apart() {
    let github = |message: &str| {
        Behaviour::json(403, json!({ "message": message }))
            .with_header("x-ratelimit-remaining", 9)
            .with_header("x-ratelimit-reset", 1)
    };
    let brave = |status, code: &str| Behaviour::json(status, json!({ "error": { "code": code } }));
    let stack = |id: u16| Behaviour::json(400, json!({ "error_id": id }));
    let unfinished = Behaviour::json(200, json!({ "incomplete_results": true, "items": [] }));
    for (service, behaviour, reason, wait) in [
        (Github, github("Slow down").with_header("retry-after", 7), Reason::RateLimited, Some(7)),
        (Github, github("You have exceeded a secondary rate limit."), Reason::RateLimited, Some(60)),
        (Github, github("Resource not accessible"), Reason::UpstreamAccount, None),
        (Github, unfinished, Reason::Timeout, None),
        (Stackexchange, stack(502), Reason::RateLimited, None),
        (Stackexchange, stack(503), Reason::UpstreamError, None),
        (Stackexchange, stack(405), Reason::UpstreamAccount, None),
        (Stackexchange, stack(404), Reason::NotFound, None),
        (BraveWeb, brave(429, "QUOTA_LIMITED"), Reason::UpstreamAccount, None),
        (BraveWeb, Behaviour::Html(402), Reason::UpstreamAccount, None),
        (BraveWeb, Behaviour::json(200, json!({ "type": "search", "web": [] })), Reason::UpstreamError, None),
    ] {
        let failure = Rig::new().await.given(service, behaviour.clone()).await.unwrap_err();
        assert_eq!((failure.reason, failure.retry_after_seconds), (reason, wait), "{behaviour:?}");
    }
}

#[tokio::test]
async fn github_and_stack_exchange_work_without_a_credential() {
    let rig = Rig::with(&[("GROWTHLOG_GITHUB_TOKEN", ""), ("GROWTHLOG_STACKEXCHANGE_KEY", "")]).await;
    for service in [Github, Stackexchange] {
        assert_eq!(urls(rig.ask(service, &search("rust")).await).len(), 3);
        let request = &rig.upstream.requests(service)[0];
        assert_eq!((request.header("authorization"), request.parameter("key")), (None, None));
    }
}

#[tokio::test]
async fn a_github_issue_in_markdown_loses_its_html_and_keeps_its_code() {
    let rig = Rig::new().await;
    for (body, excerpt) in [
        ("<!-- Describe the `bug` -->\nIt fails.", "It fails."),
        ("A Vec<T> is slow if a<b and c>d", "A Vec<T> is slow if a<b and c>d"),
        ("See <https://example.com/a> &amp; more", "See <https://example.com/a> & more"),
        ("Use `<div>` or ``<br>``, not <b>this</b>", "Use `<div>` or ``<br>``, not this"),
        ("```html\n<script>a &amp; b</script>\n```\nWhy?", "```html <script>a &amp; b</script> ``` Why?"),
        ("<details open><summary>Log</summary><img src=\"a.png\" />Here</details>", "Log Here"),
    ] {
        let issue = json!({ "html_url": Github.url(0), "body": body });
        assert_eq!(rig.given(Github, Behaviour::Entries(vec![issue])).await.unwrap()[0].excerpt, excerpt);
    }
}

#[tokio::test]
async fn hacker_news_matches_whole_words_and_not_the_author() {
    let rig = Rig::new().await;
    rig.ask(Hackernews, &search("rust")).await.unwrap();
    let request = &rig.upstream.requests(Hackernews)[0];
    assert_eq!(request.parameter("queryType"), Some("prefixNone"));
    assert_eq!(request.parameter("restrictSearchableAttributes"), Some("title,story_text,comment_text,url"));
}

fn results_with_backoff(seconds: i64) -> Behaviour {
    Behaviour::json(200, json!({ "items": [Stackexchange.entry(0)], "backoff": seconds }))
}

#[tokio::test]
async fn stack_exchange_is_left_alone_during_a_backoff_or_a_throttle() {
    for (behaviour, gives_results) in [(results_with_backoff(WAIT_SECONDS), true), (Behaviour::RateLimited, false)] {
        let rig = Rig::new().await;
        assert_eq!(rig.given(Stackexchange, behaviour).await.is_ok(), gives_results);
        assert_waits(&rig.failure_among_results(Stackexchange, Behaviour::Results(3)).await, WAIT_SECONDS);
        assert_waits(&rig.cold(&[]).ask(Stackexchange, &search("rust")).await.unwrap_err(), WAIT_SECONDS);
        assert_eq!(rig.upstream.requests(Stackexchange).len(), 1);
    }
}

#[tokio::test]
async fn stack_exchange_is_asked_again_after_the_backoff() {
    let rig = Rig::new().await;
    rig.given(Stackexchange, results_with_backoff(1)).await.unwrap();
    tokio::time::sleep(Duration::from_millis(1100)).await;
    assert_eq!(urls(rig.given(Stackexchange, Behaviour::Results(2)).await).len(), 2);
}

#[tokio::test]
async fn all_instances_share_one_bluesky_sign_in_and_refresh_it_once() {
    let (rig, search) = (Rig::new().await, search("rust"));
    let warm = [rig.cold(&[]), rig.cold(&[])];
    for refreshes in 0..3 {
        let cold = [rig.cold(&[]), rig.cold(&[])];
        let instances = warm.iter().chain(&warm).chain(&cold);
        for found in join_all(instances.map(|instance| instance.ask(Bluesky, &search))).await {
            assert_eq!(urls(found).len(), 3);
        }
        assert_eq!([BlueskySignIn, BlueskyRefresh].map(|it| rig.upstream.requests(it).len()), [1, refreshes]);
        rig.upstream.expire_bluesky_sessions();
    }
    let last_refresh = rig.upstream.requests(BlueskyRefresh).pop().unwrap();
    assert_eq!(last_refresh.header("authorization"), Some("Bearer s3cret-session-1-refresh"));
    let sent = &rig.upstream.requests(BlueskySignIn)[0].body;
    assert_eq!(sent, &json!({ "identifier": "operator.example", "password": "s3cret-BLUESKY_APP_PASSWORD" }));
}

#[tokio::test]
async fn only_a_refresh_token_that_is_refused_costs_a_sign_in() {
    let spent = Behaviour::json(400, json!({ "error": "ExpiredToken" }));
    for (behaviour, sign_ins) in
        [(spent, 2), (Behaviour::ServerError, 1), (Behaviour::Html(403), 1), (Behaviour::RateLimited, 1)]
    {
        let rig = Rig::new().await;
        rig.ask(Bluesky, &search("rust")).await.unwrap();
        rig.upstream.expire_bluesky_sessions();
        rig.upstream.set(BlueskyRefresh, behaviour);
        assert_eq!(rig.ask(Bluesky, &search("rust")).await.is_ok(), sign_ins == 2);
        assert_eq!(rig.upstream.requests(BlueskySignIn).len(), sign_ins);
    }
}

#[tokio::test]
async fn no_instance_signs_in_again_before_the_limit_resets_or_the_password_changes() {
    let limited = Rig::new().await;
    limited.upstream.set(BlueskySignIn, Behaviour::RateLimited);
    for instance in [&limited, &limited.cold(&[])] {
        assert_waits(&instance.ask(Bluesky, &search("rust")).await.unwrap_err(), WAIT_SECONDS);
    }
    assert_eq!(limited.upstream.requests(BlueskySignIn).len(), 1);

    let refused = Rig::new().await;
    refused.upstream.set(BlueskySignIn, Behaviour::BadKey);
    for (instance, sign_ins) in [(&refused, 1), (&refused.cold(&[]), 1), (&refused.cold(&[(PASSWORD, "new")]), 2)] {
        assert_eq!(instance.ask(Bluesky, &search("rust")).await.unwrap_err().reason, Reason::UpstreamAccount);
        assert_eq!(refused.upstream.requests(BlueskySignIn).len(), sign_ins);
    }
}

#[tokio::test]
async fn a_firewall_in_front_of_bluesky_is_not_a_wrong_password() {
    let failure = Rig::new().await.given(Bluesky, Behaviour::Html(403)).await.unwrap_err();
    assert!(failure.reason == Reason::UpstreamError && failure.error.contains("firewall"), "{failure:?}");
}

#[tokio::test]
async fn a_failed_bluesky_sign_in_is_tried_again_unless_it_was_refused_or_limited() {
    for (behaviour, reason, attempts) in [
        (Behaviour::BadKey, Reason::UpstreamAccount, 1),
        (Behaviour::RateLimited, Reason::RateLimited, 1),
        (Behaviour::Html(403), Reason::UpstreamError, 2),
        (Behaviour::ServerError, Reason::UpstreamError, 2),
        (Behaviour::WrongShape, Reason::UpstreamError, 2),
        (Behaviour::Hang, Reason::Timeout, 2),
    ] {
        let timeout = if reason == Reason::Timeout { "1000" } else { "" };
        let rig = Rig::with(&[("GROWTHLOG_SOURCE_TIMEOUT_MS", timeout)]).await;
        rig.upstream.set(BlueskySignIn, behaviour);
        for _ in 0..2 {
            assert_eq!(rig.ask(Bluesky, &search("rust")).await.unwrap_err().reason, reason);
        }
        assert_eq!((rig.upstream.requests(BlueskySignIn).len(), rig.upstream.requests(Bluesky).len()), (attempts, 0));
    }
}

#[tokio::test]
async fn bluesky_without_an_account_works_while_it_may_and_then_names_the_settings() {
    let anonymous = Rig::with(&[(HANDLE, ""), (PASSWORD, "")]).await;
    assert_eq!(urls(anonymous.ask(Bluesky, &search("rust")).await).len(), 3);
    assert!(anonymous.upstream.requests(BlueskySignIn).is_empty());
    let half_set_up = Rig::with(&[(HANDLE, "")]).await;
    for found in [anonymous.given(Bluesky, Behaviour::Html(403)).await, half_set_up.ask(Bluesky, &search("rust")).await]
    {
        let failure = found.unwrap_err();
        assert_eq!(failure.reason, Reason::NotConfigured);
        assert!(failure.error.contains(HANDLE) && failure.error.contains(PASSWORD));
    }
}

#[tokio::test]
async fn the_bluesky_account_shows_callers_nothing_that_the_public_cannot_see() {
    let rig = Rig::new().await;
    for query in ["from:me", "rust Mentions:\"me\""] {
        assert_eq!(rig.ask(Bluesky, &search(query)).await.unwrap_err().reason, Reason::InvalidInput);
    }
    let mut shy = Bluesky.entry(0);
    shy["author"]["labels"] = json!([{ "val": "!no-unauthenticated" }]);
    assert_eq!(urls(rig.given(Bluesky, Behaviour::Entries(vec![shy, Bluesky.entry(1)])).await), [Bluesky.url(1)]);
}

#[tokio::test]
async fn a_bluesky_author_without_a_valid_handle_is_linked_by_id() {
    let mut post = Bluesky.entry(0);
    post["author"]["handle"] = json!("handle.invalid");
    let found = Rig::new().await.given(Bluesky, Behaviour::Entries(vec![post])).await;
    assert_eq!(urls(found), ["https://bsky.app/profile/did:plc:ada/post/3kpost0"]);
}
