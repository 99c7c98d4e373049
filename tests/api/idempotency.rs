//! A key makes a retry safe, and never swallows a different action.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{TestApp, action, thread};
use growthlog::accounts;

fn first() -> Value {
    json!({
        "url": thread(1), "stage": "contacted", "idempotency_key": "k", "outcome": { "type": "Signup", "value": 2 },
        "action": { "summary": "Replied", "url": "https://x.com/me/status/5" },
    })
}

fn with(pointer: &str, value: Value) -> Value {
    let mut call = first();
    let (parent, name) = pointer.rsplit_once('/').unwrap();
    call.pointer_mut(parent).unwrap()[name] = value;
    call
}

#[tokio::test]
async fn a_retry_in_other_spellings_replays_with_no_hint() {
    let app = TestApp::new().await;
    let result = app.ok("log_action", first()).await;
    let mut by_id = with("/url", Value::Null);
    by_id["opportunity_id"] = result["opportunity"]["id"].clone();
    for retry in [
        with("/url", "redd.it/1a1".into()),
        with("/stage", "Contacted".into()),
        with("/outcome/value", "2.0".into()),
        with("/action/url", "https://twitter.com/me/status/5?s=20".into()),
        by_id,
    ] {
        let replay = app.ok("log_action", retry).await;
        assert_eq!(
            [&replay["action_id"], &replay["outcome"], &replay["hints"]],
            [&result["action_id"], &result["outcome"], &json!([])]
        );
    }
}

#[tokio::test]
async fn a_reworded_retry_replays_and_says_what_was_not_stored() {
    let app = TestApp::new().await;
    app.ok("log_action", first()).await;
    let mut retry = with("/action/summary", "Answered".into());
    retry["next_followup"] = json!({ "in_days": 9 });
    let replay = app.ok("log_action", retry).await;
    assert_eq!((&replay["duplicate"], &replay["opportunity"]["events"]), (&json!(true), &json!(1)));
    assert!(replay["hints"][0].as_str().unwrap().ends_with("`action.summary`, `next_followup`."), "{replay}");
}

#[tokio::test]
async fn the_same_key_on_a_different_action_is_refused() {
    let app = TestApp::new().await;
    let result = app.ok("log_action", first()).await;
    for other in [
        with("/url", thread(2).into()),
        with("/url", Value::Null),
        with("/stage", "replied".into()),
        with("/outcome/type", "purchase".into()),
        with("/outcome/value", 3.into()),
        with("/action/url", "https://x.com/me/status/6".into()),
    ] {
        let refusal = app.call("log_action", other).await.json;
        assert_eq!(
            (&refusal["code"], &refusal["details"]["action_id"]),
            (&json!("invalid_request"), &result["action_id"])
        );
    }
}

#[tokio::test]
async fn a_retry_by_the_name_of_a_merged_opportunity_replays() {
    let app = TestApp::new().await;
    let from = app.ok("log_action", first()).await["opportunity"]["id"].take();
    let into = app.log(json!({ "url": thread(2) })).await["opportunity"]["id"].take();
    app.ok("merge_opportunities", json!({ "from_id": from, "into_id": into })).await;
    assert_eq!(app.ok("log_action", with("/url", thread(2).into())).await["duplicate"], true);
}

#[tokio::test]
async fn a_key_is_not_spent_by_a_refusal_another_tool_or_another_project() {
    let app = TestApp::new().await;
    accounts::create_project(&app.app, &app.workspace, "second", chrono_tz::UTC).await.unwrap();
    assert_eq!(app.call("log_action", with("/link_code", "nope".into())).await.status, 404);
    app.ok("track", json!({ "type": "opportunity", "url": thread(1), "idempotency_key": "k" })).await;
    app.ok("log_action", with("/project", "second".into())).await;
    assert_eq!(app.ok("log_action", first()).await["duplicate"], Value::Null);
}

#[tokio::test]
async fn the_header_stands_for_the_argument() {
    let app = TestApp::new().await;
    let post = async |key, arguments: Value| {
        app.post("/v1/tools/log_action", &[("idempotency-key", key)], arguments.to_string()).await
    };
    assert_eq!(post("k", with("/idempotency_key", Value::Null)).await.status, 200);
    assert_eq!(app.ok("log_action", first()).await["duplicate"], true);
    assert_eq!(post("k", first()).await.json["duplicate"], true);
    assert_eq!(post("other", first()).await.json["code"], "invalid_request");
    assert_eq!(post(&"k".repeat(101), action(json!({}))).await.json["code"], "invalid_input");
    assert_eq!(app.post("/v1/tools/get_briefing", &[("idempotency-key", "k")], "").await.status, 200);
}

#[tokio::test]
async fn sixteen_racers_on_one_key_make_one_action_even_with_no_retries() {
    let app = TestApp::with([("GROWTHLOG_CONFLICT_RETRIES", "0")]).await;
    for call in [first(), action(json!({ "idempotency_key": "no opportunity" }))] {
        let results = join_all((0..16).map(|_| app.ok("log_action", call.clone()))).await;
        assert!(results.iter().all(|result| result["action_id"] == results[0]["action_id"]));
        assert_eq!(results.iter().filter(|result| result["duplicate"] == true).count(), 15);
    }
    assert_eq!(app.all("list_actions", "actions", json!({})).await.len(), 2);
}

#[tokio::test]
async fn track_makes_one_thing_for_one_key() {
    let app = TestApp::new().await;
    for (kind, id, call) in [
        (
            "experiment",
            "id",
            json!({ "type": "experiment", "name": "A", "metric": "replied", "target": 3, "idempotency_key": "1" }),
        ),
        ("link", "code", json!({ "type": "link", "url": "https://example.com", "idempotency_key": "2" })),
        ("opportunity", "id", json!({ "type": "opportunity", "contact": "Pat", "idempotency_key": "3" })),
    ] {
        let results = join_all((0..4).map(|_| app.ok("track", call.clone()))).await;
        assert!(results.iter().all(|result| result[kind][id] == results[0][kind][id] && result["created"] == true));
        assert_eq!(results.iter().filter(|result| result["duplicate"] == true).count(), 3);
    }
    let other = json!({ "type": "opportunity", "contact": "Sam", "idempotency_key": "3" });
    assert_eq!(app.refused("track", other).await, (400, "invalid_request".into()));
}

#[tokio::test]
async fn after_a_day_other_words_are_another_call() {
    let app = TestApp::new().await;
    let logged = |words| json!({ "url": thread(1), "action": { "summary": words }, "idempotency_key": "daily" });
    let tracked = |words| json!({ "type": "opportunity", "url": thread(2), "note": words, "idempotency_key": "daily" });
    for (tool, first, reworded) in
        [("log_action", logged("Asked"), logged("Reminded")), ("track", tracked("Asked"), tracked("Reminded"))]
    {
        app.ok(tool, first.clone()).await;
        app.advance(chrono::TimeDelta::hours(23));
        assert_eq!(app.ok(tool, reworded.clone()).await["duplicate"], true);
        app.advance(chrono::TimeDelta::hours(2));
        assert_eq!(app.refused(tool, reworded).await, (400, "invalid_request".into()));
        assert_eq!(app.ok(tool, first).await["duplicate"], true);
    }
}
