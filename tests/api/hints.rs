//! Mistakes that `log_action` records with a hint, each beside a correct call that gets none.

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::support::{TestApp, thread};

/// The call must get one hint, which has these words, or none if there are no words.
async fn assert_hint(app: &TestApp, arguments: Value, words: &str) -> Value {
    let result = app.log(arguments.clone()).await;
    let hints = result["hints"].as_array().unwrap();
    assert_eq!(hints.len(), usize::from(!words.is_empty()), "{arguments} gave {hints:?}");
    assert!(hints.iter().all(|hint| hint.as_str().unwrap().contains(words)), "{arguments} gave {hints:?}");
    result
}

fn message(direction: &str, stage: Option<&str>, summary: &str) -> Value {
    json!({ "url": thread(1), "stage": stage, "action": { "direction": direction, "summary": summary } })
}

#[tokio::test]
async fn a_first_message_or_answer_with_no_stage_is_told_which_to_give() {
    let app = TestApp::new().await;
    for (direction, stays, stage) in [("out", "discovered", "contacted"), ("in", "contacted", "replied")] {
        let slip = assert_hint(&app, message(direction, None, "Wrote"), &format!("`stage` set to {stage}")).await;
        assert_eq!(slip["opportunity"]["stage"], stays);
        app.undo(&slip).await;
        assert_hint(&app, message(direction, Some(stage), "Wrote"), "").await;
    }
    assert_hint(&app, message("out", None, "Answered"), "").await;
    assert_hint(&app, message("in", None, "Asked more"), "").await;
    assert_eq!(app.ok("get_report", json!({})).await["rows"][0]["replied"], 1);

    assert_hint(&app, json!({ "contact": "Wrote first", "action": { "direction": "in" } }), "").await;
    assert_hint(&app, json!({ "contact": "Sam", "stage": "contacted" }), "").await;
    assert_hint(&app, json!({ "contact": "Sam", "do_not_contact": true, "action": { "direction": "in" } }), "").await;
}

#[tokio::test]
async fn the_same_message_again_is_hinted_at_unless_something_tells_the_two_apart() {
    let app = TestApp::new().await;
    let first = assert_hint(&app, message("out", Some("contacted"), "Wrote"), "").await;
    assert_hint(&app, message("out", Some("contacted"), "Wrote"), first["action_id"].as_str().unwrap()).await;
    app.advance(TimeDelta::days(1));
    assert_hint(&app, message("out", None, "Wrote"), "").await;
    assert_hint(&app, message("in", Some("replied"), "Wrote"), "").await;
    assert_hint(&app, message("in", Some("replied"), "Wrote"), "logged again").await;
    assert_hint(&app, message("out", None, "Wrote"), "").await;
    for (comment, words) in [("c1", ""), ("c2", ""), ("c2", "logged again")] {
        let mut arguments = message("out", None, "Wrote");
        arguments["action"]["url"] = format!("{}{comment}/", thread(1)).into();
        assert_hint(&app, arguments, words).await;
    }
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn the_same_outcome_again_is_hinted_at_if_its_evidence_names_one_event() {
    let app = TestApp::new().await;
    for (evidence, words) in
        [("Invoice 41", ""), ("Invoice 41", "logged again"), ("Invoice 42", ""), ("The bank", ""), ("The bank", "")]
    {
        let outcome = json!({ "type": "payment", "value": 48, "unit": "usd", "evidence": evidence });
        assert_hint(&app, json!({ "url": thread(1), "outcome": outcome }), words).await;
        app.advance(TimeDelta::days(30));
    }
    let code =
        app.link(json!({ "opportunity_id": app.log(json!({ "url": thread(2) })).await["opportunity"]["id"] })).await;
    for _ in 0..2 {
        assert_hint(&app, json!({ "link_code": code, "outcome": { "type": "signup" } }), "").await;
    }
}

#[tokio::test]
async fn an_outcome_that_narrowly_misses_its_experiment_is_told_which_field_differs() {
    let app = TestApp::new().await;
    let revenue = json!({ "type": "experiment", "name": "Month", "metric": "Revenue", "unit": "USD", "target": 500 });
    let started = app.ok("track", revenue).await;
    assert!(started["hints"][0].as_str().unwrap().contains("`outcome.type`"), "{started}");
    let id = &started["experiment"]["id"];
    for (n, (kind, value, unit, words)) in [
        ("payment", Some(48), Some("$"), "`outcome.type`"),
        ("renewal", Some(48), Some("usd"), "`outcome.type`"),
        ("revenue", Some(48), Some("eur"), "`outcome.unit`"),
        ("revenue", None, Some("usd"), "`outcome.value`"),
        ("revenue", Some(48), Some("usd"), ""),
        ("signup", None, None, ""),
    ]
    .into_iter()
    .enumerate()
    {
        app.log(json!({ "url": thread(n), "experiment_id": id })).await;
        let outcome = json!({ "type": kind, "value": value, "unit": unit });
        assert_hint(&app, json!({ "url": thread(n), "outcome": outcome }), words).await;
    }

    let payment = json!({ "type": "payment", "value": 120, "unit": "usd" });
    assert_hint(&app, json!({ "contact": "In no experiment", "outcome": payment }), "").await;
    let purchases = app.experiment("purchase", 5).await;
    let code = app.link(json!({ "experiment_id": purchases })).await;
    assert_hint(&app, json!({ "link_code": code, "outcome": payment }), purchases.as_str().unwrap()).await;
    let payments = app.experiment("payment", 5).await;
    assert_hint(&app, json!({ "url": thread(5), "experiment_id": payments, "outcome": payment }), "").await;
}

#[tokio::test]
async fn a_payment_needs_a_value_and_a_currency_and_a_unit_alone_makes_no_row() {
    let app = TestApp::new().await;
    assert_hint(&app, json!({ "outcome": { "type": "signup", "unit": "usd" } }), "").await;
    assert_hint(&app, json!({ "outcome": { "type": "signup" } }), "").await;
    let of_report = app.ok("get_report", json!({})).await["totals"]["outcomes"].take();
    assert_eq!(of_report, json!([{ "type": "signup", "unit": null, "count": 2, "value": 0 }]));
    assert_eq!(app.briefing().await["outcomes"][0]["count"], 2);

    assert_hint(&app, json!({ "outcome": { "type": "payment", "value": 48 } }), "`outcome.unit`").await;
    assert_hint(&app, json!({ "outcome": { "type": "payment", "unit": "usd" } }), "`outcome.value`").await;
    assert_hint(&app, json!({ "outcome": { "type": "rating", "value": 4 } }), "").await;
}

#[tokio::test]
async fn a_recent_date_in_an_earlier_year_is_taken_for_a_slip() {
    let app = TestApp::new().await;
    app.travel_to("2027-01-04T04:00:00Z");
    for (date, words) in
        [("2026-01-03", "now 2027"), ("2024-12-28", "now 2027"), ("2026-12-28", ""), ("2026-06-01", "")]
    {
        assert_hint(&app, json!({ "action": { "occurred_at": date } }), words).await;
    }
}
