//! What a request with no good credential costs the operator.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use chrono::TimeDelta;
use growthlog::domain::access::credential::Scope;
use growthlog::tools::TOOLS;
use serde_json::{Value, json};

use crate::support::{TestApp, action, thread};

/// A project with something to read, and a valid call of every tool that reads it.
async fn busy_project() -> (TestApp, Vec<(&'static str, Value)>) {
    let app = TestApp::new().await;
    let experiment = app.experiment("replied", 3).await;
    let code = app.link(json!({})).await;
    for n in 0..10 {
        let due = json!({ "in_days": 0 });
        app.log(json!({ "url": thread(n), "stage": "contacted", "next_followup": due, "experiment_id": experiment }))
            .await;
    }
    let mut calls: Vec<_> = TOOLS.iter().map(|tool| (tool.spec.name, json!({}))).collect();
    let reply = action(json!({ "url": thread(1), "stage": "replied", "idempotency_key": "k" }));
    let mut sign_up = reply.clone();
    sign_up["link_code"] = code.into();
    sign_up["experiment_id"] = experiment;
    calls.extend([("log_action", reply), ("log_action", sign_up), ("get_opportunity", json!({ "url": thread(1) }))]);
    (app, calls)
}

/// How many items a call that must get a 401 asks for, and its round trips. The requests are counted as they leave,
/// since the store bills a read that the call then stops waiting for.
async fn cost_of_refusal(app: &TestApp, tool: &str, arguments: &Value) -> (usize, usize) {
    let items = Arc::new(AtomicUsize::new(0));
    let counted = items.clone();
    app.wire.inject(move |operation, request| {
        let asked = match operation {
            "GetItem" => 1,
            "BatchGetItem" => request["RequestItems"]["growthlog"]["Keys"].as_array().unwrap().len(),
            "Query" => 1000,
            _ => 0,
        };
        counted.fetch_add(asked, Ordering::Relaxed);
        None
    });
    app.wire.take_tally();
    assert_eq!(app.refused(tool, arguments.clone()).await.0, 401);
    (items.load(Ordering::Relaxed), app.wire.take_tally().trips)
}

#[tokio::test]
async fn a_made_up_key_reads_at_most_four_items_and_then_nothing() {
    let (app, calls) = busy_project().await;
    for (n, (tool, arguments)) in calls.iter().enumerate() {
        for mut stranger in [app.clone(), app.cold()] {
            // It has the ids of a real key, as a revoked one does.
            stranger.key = format!("{}{n:08}", &app.key[..app.key.len() - 8]);
            let (items, _) = cost_of_refusal(&stranger, tool, arguments).await;
            assert!(items <= 4, "{tool} {arguments} read {items} items");
            assert_eq!(cost_of_refusal(&stranger, tool, arguments).await, (0, 0));
        }
    }
    app.briefing().await;
}

#[tokio::test]
async fn a_key_that_was_good_is_read_ahead_for_only_until_it_is_refused() {
    let (app, _) = busy_project().await;
    let reader = app.with_key(Scope::Read, None).await;
    reader.briefing().await;
    reader.revoke_credential().await;
    assert!(cost_of_refusal(&reader, "get_briefing", &json!({})).await.0 > 4);
    assert_eq!(cost_of_refusal(&reader, "get_briefing", &json!({})).await, (0, 0));
    app.advance(TimeDelta::minutes(5));
    assert_eq!(cost_of_refusal(&reader, "get_briefing", &json!({})).await, (1, 1));
}

#[tokio::test]
async fn a_suspended_workspace_costs_little_and_works_as_soon_as_it_is_resumed() {
    let (app, _) = busy_project().await;
    app.app.store.set_suspended(&app.workspace, true).await.unwrap();
    cost_of_refusal(&app, "get_briefing", &json!({})).await;
    assert_eq!(cost_of_refusal(&app, "get_briefing", &json!({})).await, (1, 1));
    app.app.store.set_suspended(&app.workspace, false).await.unwrap();
    app.briefing().await;
}
