//! The search tools: known posts, the shape of a failure, packs, the cap and the meters.

use futures_util::future::join_all;
use growthlog::accounts;
use growthlog::domain::access::credential::Scope;
use growthlog::domain::access::pack::Pack;
use serde_json::{Value, json};

use crate::support::upstream::Service::*;
use crate::support::upstream::{Behaviour, SECRET, Upstream, WAIT_SECONDS};
use crate::support::{BASE_URL, TestApp};

/// With the `seo` pack on, and room under its cap for four calls.
async fn start(changes: &[(&str, &str)]) -> (TestApp, Upstream) {
    let upstream = Upstream::start().await;
    let mut settings = upstream.settings();
    settings.extend(changes.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
    let app = TestApp::with(settings).await;
    accounts::grant_pack(&app.app, &app.workspace, Pack::Seo, Some("0.02".parse().unwrap())).await.unwrap();
    app.travel_to("2027-01-31T23:00:00Z");
    (app, upstream)
}

fn query() -> Value {
    json!({ "query": "simple crm" })
}

async fn cost(app: &TestApp) -> Value {
    app.ok("get_usage", json!({})).await["cost_usd"].take()
}

#[tokio::test]
async fn each_item_says_whether_the_project_knows_its_post() {
    let (app, _upstream) = start(&[]).await;
    let from = app.log(json!({ "url": Hackernews.url(1) })).await["opportunity"]["id"].take();
    let into = app.log(json!({ "contact": "Ada", "stage": "replied" })).await["opportunity"]["id"].take();
    app.ok("merge_opportunities", json!({ "from_id": from, "into_id": into })).await;

    let sources = app
        .ok("search_signals", json!({ "query": "crm", "sources": "Hacker News, hackernews", "limit": 3 }))
        .await["sources"]
        .take();
    let known: Vec<_> = sources[0]["items"].as_array().unwrap().iter().map(|item| &item["opportunity"]).collect();
    assert_eq!(
        json!([sources[1], sources[0]["note"], known]),
        json!([null, null, [null, { "id": into, "stage": "replied" }, null]])
    );
}

#[tokio::test]
async fn a_source_that_fails_hides_no_other_and_never_reads_as_silence() {
    let (app, upstream) = start(&[("GROWTHLOG_SOURCE_TIMEOUT_MS", "2000")]).await;
    upstream.set(Hackernews, Behaviour::Results(0));
    upstream.set(Github, Behaviour::RateLimited);
    upstream.set(Bluesky, Behaviour::Hang);
    let sources = app.ok("search_signals", query()).await["sources"].take();
    let shape = |n: usize| json!(["status", "reason", "action"].map(|name| &sources[n][name]));
    assert_eq!((shape(0), &sources[0]["items"]), (json!(["ok", null, null]), &json!([])));
    assert_eq!((shape(1), &sources[1]["items"]), (json!(["unavailable", "rate_limited", "retry_later"]), &Value::Null));
    assert_eq!(sources[1]["retry_after_seconds"], WAIT_SECONDS);
    assert!(sources[2]["note"].as_str().unwrap().starts_with("Asked for 10 and got 3."));
    assert_eq!(shape(3), json!(["unavailable", "timeout", "retry_later"]));
}

#[tokio::test]
async fn a_failed_paid_call_says_what_to_do_and_costs_nothing() {
    let (app, upstream) = start(&[]).await;
    for (behaviour, reason, action) in [
        (Behaviour::ServerError, "upstream_error", "try_other_tool"),
        (Behaviour::Html(200), "upstream_error", "try_other_tool"),
        (Behaviour::BadQuery, "invalid_input", "give_up_and_tell_user"),
        (Behaviour::BadKey, "upstream_account", "give_up_and_tell_user"),
        (Behaviour::RateLimited, "rate_limited", "retry_later"),
    ] {
        for (tool, service) in [("search_web", BraveWeb), ("search_news", BraveNews)] {
            upstream.set(service, behaviour.clone());
            let result = app.cold().ok(tool, query()).await;
            assert_eq!([&result["reason"], &result["action"]], [reason, action]);
            assert_eq!(result["tool"] == "search_signals", action == "try_other_tool");
            assert!(!result.to_string().contains(SECRET));
        }
    }
    assert_eq!(cost(&app).await, 0);
}

#[tokio::test]
async fn a_paid_call_that_is_cut_off_stays_charged() {
    let (app, upstream) = start(&[]).await;
    upstream.set(BraveWeb, Behaviour::Broken);
    assert_eq!(app.ok("search_web", query()).await["status"], "unavailable");
    assert_eq!(cost(&app).await, 0.005);
}

#[tokio::test]
async fn with_no_key_for_the_source_nothing_is_asked_or_charged() {
    let (app, upstream) = start(&[("GROWTHLOG_BRAVE_KEY", "")]).await;
    assert_eq!(app.ok("search_news", query()).await["reason"], "not_configured");
    assert_eq!((cost(&app).await, upstream.requests(BraveNews).len()), (json!(0), 0));
}

#[tokio::test]
async fn twenty_calls_at_once_reach_the_source_only_as_far_as_the_cap() {
    let (app, upstream) = start(&[]).await;
    let responses = join_all((0..20).map(|_| app.call("search_web", query()))).await;
    let refused = responses.iter().filter(|response| response.status == 429 && response.json["code"] == "soft_limit");
    assert_eq!((refused.count(), upstream.requests(BraveWeb).len()), (16, 4));
    let usage = app.ok("get_usage", json!({})).await;
    assert_eq!(
        json!([usage["calls"], usage["cost_usd"], usage["packs"][1]["monthly_cap_usd"]]),
        json!([21, 0.02, 0.02])
    );

    app.travel_to("2027-02-01T00:00:01Z");
    assert_eq!(cost(&app).await, 0);
    app.with_key(Scope::Read, None).await.ok("search_web", query()).await;
    let billed = async |month| {
        let lines = app.app.store.usage(&app.workspace, month).await.unwrap().lines.into_iter();
        lines
            .map(|line| format!("{} {} {}", line.credential.unwrap().name, line.calls, line.cost))
            .collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(
        json!([billed("2027-01").await, billed("2027-02").await]),
        json!([["admin 21 0.02"], ["admin 1 0", "read 1 0.005"]])
    );
}

#[tokio::test]
async fn a_workspace_switches_only_what_the_operator_granted() {
    let (app, upstream) = start(&[]).await;
    accounts::switch_pack(&app.app, &app.workspace, Pack::Seo, false).await.unwrap();
    let expected = json!({
        "message": "This tool requires the SEO & AI visibility pack",
        "code": "pack_required",
        "details": { "pack": "seo", "url": format!("{BASE_URL}/console/packs"), "action": "give_up_and_tell_user" },
    });
    let refusal = app.call("search_web", query()).await;
    assert_eq!((refusal.status, refusal.json, upstream.requests(BraveWeb).len()), (403, expected, 0));
    accounts::switch_pack(&app.app, &app.workspace, Pack::Seo, true).await.unwrap();
    app.ok("search_web", query()).await;
    accounts::withdraw_pack(&app.app, &app.workspace, Pack::Seo).await.unwrap();
    assert!(accounts::switch_pack(&app.app, &app.workspace, Pack::Seo, true).await.is_err());
    assert!(accounts::withdraw_pack(&app.app, &app.workspace, Pack::Core).await.is_err());
}

#[tokio::test]
async fn searches_have_a_rate_limit_of_their_own() {
    let (app, upstream) = start(&[("GROWTHLOG_SEARCHES_PER_MINUTE", "1")]).await;
    app.ok("search_signals", query()).await;
    assert_eq!(app.refused("search_web", query()).await, (429, "rate_limited".into()));
    assert_eq!(upstream.requests(BraveWeb).len(), 0);
    app.log(json!({})).await;
}

#[tokio::test]
async fn a_confined_key_is_told_only_its_own_cost_in_each_pack() {
    let (app, _upstream) = start(&[]).await;
    let confined = app.with_key(Scope::Read, Some("acme-crm")).await;
    for caller in [&app, &app, &confined] {
        caller.ok("search_web", query()).await;
    }
    for (caller, expected) in [(&app, 0.015), (&confined, 0.005)] {
        let usage = caller.ok("get_usage", json!({})).await;
        assert_eq!([&usage["cost_usd"], &usage["packs"][1]["cost_usd"]], [expected, expected]);
    }
}

#[tokio::test]
async fn the_largest_search_fits_in_a_clients_limit_and_says_what_was_left_out() {
    let (app, upstream) = start(&[]).await;
    let issue = |n| json!({ "html_url": Github.url(n), "title": "题".repeat(200), "body_text": "文".repeat(500) });
    upstream.set(Github, Behaviour::Entries((0..100).map(issue).collect()));
    upstream.set(Hackernews, Behaviour::Results(100));
    let result = app.call("search_signals", json!({ "query": "crm", "limit": 100 })).await;
    assert!((45_000..52_000).contains(&result.text.len()), "{}", result.text.len());
    let [hackernews, github, stackexchange] = [0, 1, 2].map(|n| &result.json["sources"][n]);
    for source in [hackernews, github] {
        let kept = source["items"].as_array().unwrap().len();
        let note = source["note"].as_str().unwrap();
        assert!(
            kept > 25 && note.starts_with(&format!("The source gave 100, and only the first {kept} fit")),
            "{note}"
        );
    }
    assert_eq!(github["items"][0]["url"], Github.url(0));
    assert_eq!(stackexchange["items"].as_array().unwrap().len(), 3);

    let usual = app.ok("search_signals", query()).await;
    assert_eq!(usual["sources"][1]["items"][9]["excerpt"], "文".repeat(500));
}

#[tokio::test]
async fn the_bluesky_session_is_stored_outside_every_workspace() {
    let (app, upstream) = start(&[]).await;
    for _ in 0..2 {
        assert_eq!(app.cold().ok("search_signals", query()).await["sources"][3]["status"], "ok");
    }
    assert_eq!(upstream.requests(BlueskySignIn).len(), 1);
    let secret_items: Vec<_> = app.wire.items().into_iter().filter(|item| item.to_string().contains(SECRET)).collect();
    assert_eq!((secret_items.len(), &secret_items[0]["pk"]["S"]), (1, &json!("sources")));
    assert!(!secret_items[0].to_string().contains("APP_PASSWORD"));
}
