//! What clients put in place of arguments that they don't use, and arrays of objects.

use growthlog::calls::{Caller, Request, arguments};
use growthlog::tools::log_action::LogAction;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{TestApp, action, thread};

#[tokio::test]
async fn a_zero_in_an_optional_number_means_absent() {
    let app = TestApp::new().await;
    app.log(json!({ "contact": "Mira", "stage": "contacted" })).await;
    for zero in [json!(0), json!("0"), json!(0.0)] {
        assert_eq!(app.ok("get_briefing", json!({ "limit": zero })).await["upcoming"].as_array().unwrap().len(), 1);
        assert_eq!(app.ok("list_actions", json!({ "limit": zero })).await["actions"].as_array().unwrap().len(), 1);
    }
    let filled =
        json!({ "type": "opportunity", "contact": "Mira", "name": "", "target": 0, "days": 0, "closed": false });
    assert_eq!(app.ok("track", filled).await["opportunity"]["stage"], "contacted");
    let refusal =
        app.call("track", json!({ "type": "experiment", "name": "A", "metric": "clicks", "target": 0 })).await;
    assert!(refusal.status == 400 && refusal.text.contains("`target`"), "{}", refusal.text);

    app.log(json!({ "outcome": { "type": "signup", "value": 0, "unit": "usd" } })).await;
    assert_eq!(app.ok("list_actions", json!({})).await["actions"][0]["outcome"]["value"], 0);
}

#[tokio::test]
async fn zero_days_is_today_only_where_it_is_no_filler() {
    let app = TestApp::new().await;
    app.travel_to("2031-01-10T04:00:00Z");
    let cases = [
        (json!({ "in_days": 0 }), Some("2031-01-10")),
        (json!({ "in_days": 0, "at": null, "clear": false }), Some("2031-01-10")),
        (json!({ "in_days": 0, "at": "", "clear": false }), Some("2031-01-13")),
        (json!({ "in_days": "0", "at": "None", "clear": "false" }), Some("2031-01-13")),
        (json!("None"), Some("2031-01-13")),
        (json!({ "in_days": 0, "at": "2031-01-20", "clear": false }), Some("2031-01-20")),
        (json!({ "in_days": 5, "at": "null", "clear": false }), Some("2031-01-15")),
        (json!({ "in_days": 0, "at": "", "clear": true }), None),
    ];
    for (n, (followup, day)) in cases.into_iter().enumerate() {
        let result = app.log(json!({ "url": thread(n), "stage": "contacted", "next_followup": followup })).await;
        assert_eq!(result["opportunity"]["next_followup_at"].as_str().map(|at| &at[..10]), day, "{followup}");
    }
    let filler = json!({ "in_days": 0, "at": "", "clear": false });
    let dropped = app.log(json!({ "contact": "Jonas", "stage": "dropped", "next_followup": filler })).await;
    assert_eq!(dropped["opportunity"]["next_followup_at"], Value::Null);
}

#[tokio::test]
async fn a_word_for_nothing_means_absent_unless_the_argument_is_required() {
    let app = TestApp::new().await;
    for (n, word) in ["null", "None", "undefined", "null"].into_iter().enumerate() {
        let call = json!({
            "url": thread(1), "contact": word, "opportunity_id": word, "project": word, "stage": word,
            "experiment_id": word, "link_code": word, "idempotency_key": word,
            "action": { "summary": word, "url": word, "occurred_at": word },
            "outcome": { "type": word, "value": 0, "unit": word },
        });
        let result = app.ok("log_action", call).await;
        assert_eq!((&result["opportunity"]["events"], &result["outcome"]), (&json!(n + 1), &Value::Null));
        assert_eq!(
            app.ok("list_actions", json!({ "cursor": word, "limit": word })).await["actions"][0]["summary"],
            word
        );
    }
    assert!(app.log(json!({ "contact": "Null" })).await["opportunity"]["id"].is_string());
    let untyped = app.call("log_action", action(json!({ "outcome": { "type": "None", "value": 49 } }))).await;
    assert!(untyped.text.contains("`outcome.type` is required"), "{}", untyped.text);
}

#[tokio::test]
async fn only_the_keys_that_clients_add_are_ignored() {
    let app = TestApp::new().await;
    let n8n =
        json!({ "toolCallId": "call_1", "sessionId": "s", "chatInput": "Hi", "action": "sendMessage", "tool": "t" });
    for added in [n8n, json!({ "wait_for_previous": true }), json!({ "task_progress": "- [ ] Read" })] {
        app.ok("get_briefing", added).await;
    }
    app.log(json!({ "toolCallId": "call_2" })).await;
    for (tool, arguments) in [
        ("get_briefing", json!({ "tool": "t" })),
        ("log_action", action(json!({ "toolCallId": "call_3", "stge": "replied" }))),
        ("log_action", action(json!({ "action": { "toolCallId": "call_4" } }))),
    ] {
        assert_eq!(app.refused(tool, arguments).await, (400, "invalid_input".into()));
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Batch {
    #[schemars(length(min = 1, max = 25))]
    actions: Vec<<LogAction as growthlog::calls::Tool>::Args>,
    urls: Option<Vec<String>>,
}

fn read_batch(given: Value) -> Result<Batch, String> {
    let schema = arguments::schema::of_arguments::<Batch>();
    let read = arguments::read(&schema, given, &Request::new(Caller::Nobody, "http://localhost"));
    read.map(|(_, batch)| batch).map_err(|error| error.message)
}

#[test]
fn an_array_of_objects_is_read_in_each_form_that_has_one_meaning() {
    let one = action(json!({ "contact": "null", "stage": "Willing to talk" }));
    for (actions, count) in [
        (json!(vec![&one; 25]), 25),
        (json!([one, one]).to_string().into(), 2),
        (json!([one.to_string()]), 1),
        (one.clone(), 1),
    ] {
        let batch = read_batch(json!({ "actions": actions, "urls": "https://example.com/a,b" })).unwrap();
        assert_eq!((batch.actions.len(), &batch.actions[0].contact), (count, &None));
        assert_eq!(batch.urls.unwrap(), ["https://example.com/a,b"]);
    }
}

#[test]
fn a_refusal_in_an_array_names_the_item() {
    let good = action(json!({}));
    let as_fourth = |bad: Value| json!([good, good, good, bad, good]);
    for (actions, part) in [
        (json!([]), "`actions` is required"),
        (json!(vec![&good; 26]), "`actions` has 26 items, and the limit is 25"),
        (as_fourth(action(json!({ "stage": "won" }))), "`actions[3].stage` must be one of"),
        (as_fourth(action(json!({ "url": "ftp://example.com" }))), "`actions[3].url`"),
        (as_fourth(action(json!({ "stge": "replied" }))), "did you mean `actions[3].stage`"),
        (as_fourth(json!({ "summary": "Replied" })), "did you mean `actions[3].action.summary`"),
        (as_fourth(json!({})), "`actions[3].action.summary` is required"),
        (as_fourth(Value::Null), "`actions[3].action.summary` is required"),
    ] {
        let message = read_batch(json!({ "actions": actions })).unwrap_err();
        assert!(message.contains(part), "{message}");
    }
}
