//! Undo, merge and forget.

use serde_json::{Value, json};

use crate::support::{TestApp, action, thread};

async fn opportunity(app: &TestApp, n: u32) -> Value {
    app.ok("get_opportunity", json!({ "url": thread(n) })).await
}

#[tokio::test]
async fn undo_works_at_once_keeps_the_rest_and_frees_the_key() {
    let app = TestApp::new().await;
    app.wire.freeze_indexes();
    let contacted = app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
    let mistake = action(
        json!({ "url": thread(1), "stage": "converted", "idempotency_key": "k", "outcome": { "type": "sale" } }),
    );
    let undo = json!({ "action_id": app.ok("log_action", mistake.clone()).await["action_id"] });
    app.ok("track", json!({ "id": contacted["opportunity"]["id"], "note": "Stands" })).await;

    let undone = app.ok("undo_action", undo.clone()).await["opportunity"].take();
    let due = &contacted["opportunity"]["next_followup_at"];
    assert_eq!(
        json!([undone["stage"], undone["events"], undone["next_followup_at"], undone["note"]]),
        json!(["contacted", 1, due, "Stands"])
    );
    assert_eq!(
        (app.briefing().await["outcomes"].take(), opportunity(&app, 1).await["actions"][0]["undone"].take()),
        (json!([]), json!(true))
    );

    assert_eq!(app.ok("log_action", mistake.clone()).await["duplicate"], Value::Null);
    assert_eq!(app.ok("undo_action", undo).await["opportunity"]["stage"], "converted");
    assert_eq!(app.ok("log_action", mistake).await["duplicate"], true);
}

#[tokio::test]
async fn merged_histories_read_as_one_and_part_again() {
    let app = TestApp::new().await;
    let mut ids = [Value::Null, Value::Null];
    for n in 0..5 {
        let (stage, followup) = [("contacted", "2031-01-01T00:00Z"), ("replied", "2031-02-01T00:00Z")][n % 2];
        let call = json!({ "url": thread(n % 2), "stage": stage, "next_followup": followup, "action": { "summary": n.to_string() } });
        ids[n % 2] = app.log(call).await["opportunity"]["id"].take();
    }
    let call = json!({ "from_id": ids[1], "into_id": ids[0] });
    let merged = app.ok("merge_opportunities", call.clone()).await;
    let joined = &merged["opportunity"];
    assert_eq!(
        json!([joined["stage"], joined["next_followup_at"], joined["events"]]),
        json!(["replied", "2031-01-01T00:00:00.000Z", 5])
    );
    assert_eq!(app.ok("merge_opportunities", call).await, merged);

    assert_eq!(app.log(json!({ "url": thread(1), "action": { "summary": "5" } })).await["opportunity"]["id"], ids[0]);
    let history = app.all("get_opportunity", "actions", json!({ "opportunity_id": ids[1], "limit": 2 })).await;
    assert_eq!(history.iter().map(|it| it["summary"].as_str().unwrap()).collect::<String>(), "543210");
    assert_eq!(opportunity(&app, 0).await["merged"][0]["action_id"], merged["action_id"]);
    assert_eq!(app.all("list_opportunities", "opportunities", json!({})).await.len(), 1);

    app.undo(&merged).await;
    let parted = [opportunity(&app, 0).await["opportunity"].take(), opportunity(&app, 1).await["opportunity"].take()];
    assert_eq!(json!(parted.map(|it| json!([it["stage"], it["events"]]))), json!([["contacted", 4], ["replied", 2]]));
}

#[tokio::test]
async fn at_most_twenty_are_merged_into_one() {
    let app = TestApp::new().await;
    let mut last = app.log(json!({ "url": thread(0) })).await["opportunity"]["id"].take();
    assert_eq!(app.refused("merge_opportunities", json!({ "from_id": last, "into_id": last })).await.0, 400);
    for n in 1..=20 {
        let next = app.log(json!({ "url": thread(n) })).await["opportunity"]["id"].take();
        let status = app.call("merge_opportunities", json!({ "from_id": last, "into_id": next })).await.status;
        assert_eq!(status, if n < 20 { 200 } else { 400 });
        last = next;
    }
    assert_eq!(app.all("get_opportunity", "actions", json!({ "url": thread(0), "limit": 19 })).await.len(), 20);
}

/// Every field of text holds the word "secret".
fn secrets(mut arguments: Value) -> Value {
    arguments["action"] =
        json!({ "summary": "secret", "kind": "secret", "channel": "secret", "url": "https://example.com/secret" });
    arguments["outcome"] = json!({ "type": "secret", "unit": "secret", "evidence": "secret" });
    for name in ["title", "note", "idempotency_key"] {
        arguments[name] = "secret".into();
    }
    arguments["stage"] = "replied".into();
    arguments
}

#[tokio::test]
async fn a_forgotten_opportunity_leaves_no_text_and_no_retry_brings_it_back() {
    let app = TestApp::new().await;
    let call = secrets(json!({ "url": "https://secret.example.com/secret", "link_code": app.link(json!({})).await }));
    let into = app.ok("log_action", call.clone()).await["opportunity"]["id"].take();
    let track = json!({ "type": "opportunity", "contact": "Secret", "note": "secret", "idempotency_key": "t" });
    let from = app.ok("track", track.clone()).await["opportunity"]["id"].take();
    app.ok("merge_opportunities", json!({ "from_id": from, "into_id": into })).await;

    // The first try dies between the tombstone and the deletes.
    app.wire.fail_deletions();
    assert_eq!(app.impatient().refused("forget", json!({ "opportunity_id": from })).await.0, 503);
    app.wire.heal();
    app.ok("forget", json!({ "opportunity_id": into })).await;

    assert_eq!(
        [app.ok("log_action", call).await["duplicate"].take(), app.ok("track", track).await["duplicate"].take()],
        [true, true]
    );
    let table = app.table_text().to_lowercase();
    assert!(!table.contains("\"secret\"") && !table.contains("secret."), "{table}");
    assert_eq!(app.refused("get_opportunity", json!({ "opportunity_id": into })).await.0, 404);
    assert_eq!(app.briefing().await["funnel"]["replied"], 0);
    let anew = app.log(json!({ "contact": "Secret" })).await["opportunity"].take();
    assert_eq!((&anew["stage"], &anew["events"]), (&json!("discovered"), &json!(1)));
}

#[tokio::test]
async fn a_forgotten_action_leaves_no_text_even_in_a_merged_opportunity() {
    let app = TestApp::new().await;
    let logged = app.ok("log_action", secrets(json!({ "url": thread(1) }))).await;
    let into =
        app.log(json!({ "url": thread(2), "action": { "occurred_at": "2020-01-01" } })).await["opportunity"]["id"]
            .take();
    app.ok("merge_opportunities", json!({ "from_id": logged["opportunity"]["id"], "into_id": into })).await;
    app.ok("forget", json!({ "action_id": logged["action_id"] })).await;
    let table = app.table_text().to_lowercase();
    assert!(!table.contains("secret\""), "{table}");
    assert_eq!(opportunity(&app, 1).await["opportunity"]["stage"], "discovered");
    assert_eq!(
        app.refused("undo_action", json!({ "action_id": logged["action_id"] })).await,
        (404, "action_not_found".into())
    );
}

#[tokio::test]
async fn an_opportunity_with_more_links_than_one_transaction_holds_is_forgotten() {
    let app = TestApp::new().await;
    let mut id = Value::Null;
    for _ in 0..43 {
        let call = json!({ "url": thread(1), "link_code": app.link(json!({})).await, "outcome": { "type": "signup" } });
        id = app.log(call).await["opportunity"]["id"].take();
    }
    app.ok("forget", json!({ "opportunity_id": id })).await;
    assert!(app.all("list_links", "links", json!({})).await.iter().all(|link| link["outcomes"] == 0));
    assert_eq!(app.briefing().await["outcomes"], json!([]));
}
