//! People, communities and advice, as `docs/people.md` describes them.

mod advice;
mod authors;
mod claims;
mod do_not_contact;
mod emails;
mod playbook;
mod random;
mod unanswered;

use serde_json::{Value, json};

use crate::support::TestApp;

const LISTS: [&str; 4] = ["unanswered", "due", "upcoming", "waiting"];

async fn advice(app: &TestApp, arguments: Value) -> Value {
    app.ok("get_opportunity", arguments).await["advice"].take()
}

async fn verdict(app: &TestApp, url: &str) -> String {
    advice(app, json!({ "url": url })).await["verdict"].as_str().unwrap().to_owned()
}

/// What `claim` says of one target.
async fn claim_one(app: &TestApp, target: Value) -> Value {
    app.ok("claim", json!({ "targets": [target] })).await["targets"][0].take()
}

async fn opportunity(app: &TestApp, url: &str) -> Value {
    app.ok("get_opportunity", json!({ "url": url })).await["opportunity"].take()
}

/// Logs an action and returns the id of its opportunity.
async fn logged_on(app: &TestApp, arguments: Value) -> Value {
    app.log(arguments).await["opportunity"]["id"].take()
}

async fn merge(app: &TestApp, from: &Value, into: &Value) -> Value {
    app.ok("merge_opportunities", json!({ "from_id": from, "into_id": into })).await
}

/// The ids in all of the briefing's lists.
async fn briefed(app: &TestApp) -> Vec<Value> {
    let briefing = app.ok("get_briefing", json!({ "limit": 100 })).await;
    LISTS.iter().flat_map(|list| briefing[list].as_array().unwrap()).map(|row| row["id"].clone()).collect()
}

fn has_hint(result: &Value, words: &str) -> bool {
    result["hints"].as_array().unwrap().iter().any(|hint| hint.as_str().unwrap().contains(words))
}

/// The call is refused with a message that has the field's name and the advice, and nothing is stored.
async fn assert_refused(app: &TestApp, tool: &str, arguments: Value, field: &str, advice: &str) {
    let records = || app.wire.items().into_iter().filter(|item| item["pk"]["S"].as_str().unwrap().starts_with("prj_"));
    let before: Vec<_> = records().collect();
    let response = app.call(tool, arguments).await;
    let message = response.json["message"].as_str().unwrap_or_default();
    assert!(response.status == 400 && message.contains(field) && message.contains(advice), "{}", response.text);
    assert_eq!(records().collect::<Vec<_>>(), before);
}
