//! `log_actions`: a batch is all or nothing, and leaves what its calls would leave one by one.

use chrono::{DateTime, TimeDelta};
use futures_util::future::join_all;
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::files::moved;
use crate::support::wire::Fault;
use crate::support::{TestApp, action, runtime, seeded, thread};

fn batch(actions: impl IntoIterator<Item = Value>, key: &str) -> Value {
    json!({ "actions": actions.into_iter().map(action).collect::<Vec<_>>(), "idempotency_key": key })
}

fn contacts(threads: std::ops::Range<usize>) -> impl Iterator<Item = Value> {
    threads.map(|n| json!({ "url": thread(n), "stage": "contacted" }))
}

/// The items of projects and links, without those that count calls.
fn records(app: &TestApp) -> Vec<Value> {
    app.wire.items().into_iter().filter(|item| !item["pk"]["S"].as_str().unwrap().starts_with("ws_")).collect()
}

#[tokio::test]
async fn twenty_five_new_urls_take_three_trips_and_seven_write_units_each() {
    let app = TestApp::new().await;
    let typical = |n| {
        json!({ "url": thread(n), "title": format!("有没有适合独立开发者的轻量级客户跟进工具推荐？{n}"), "stage": "contacted",
            "action": { "kind": "comment", "summary": format!("Replied with a comparison of {n} tools, and offered a call") } })
    };
    app.wire.take_tally();
    let result = app.ok("log_actions", batch((0..25).map(typical), "k")).await;
    let tally = app.wire.take_tally();
    assert!(tally.trips == 3 && tally.write_units <= 25.0 * 7.0 && tally.operations.len() == 4, "{tally:?}");
    assert_eq!((result["results"].as_array().unwrap().len(), &result["duplicate"]), (25, &json!(false)));
    assert_eq!(app.briefing().await["funnel"]["contacted"], 25);
}

#[tokio::test]
async fn a_bad_item_is_named_and_nothing_is_recorded() {
    let app = TestApp::new().await;
    let before = records(&app);
    for (bad, status, field) in [
        (json!({ "stage": "won" }), 400, "actions[3].stage"),
        (json!({ "url": "no url" }), 400, "actions[3].url"),
        (json!({ "idempotency_key": "own" }), 400, "actions[3].idempotency_key"),
        (json!({ "action": { "summary": "" } }), 400, "actions[3].action.summary"),
        (json!({ "action": { "occurred_at": "2999-01-01" } }), 400, "actions[3].action.occurred_at"),
        (json!({ "url": thread(9), "contact": "Pat" }), 400, "actions[3]"),
        (json!({ "opportunity_id": "opp_nope" }), 404, "actions[3].opportunity_id"),
        (json!({ "link_code": "nope" }), 404, "actions[3].link_code"),
    ] {
        let refusal = app.call("log_actions", batch(contacts(0..3).chain([bad]), "k")).await;
        assert_eq!((refusal.status, &refusal.json["details"]["field"]), (status, &json!(field)));
        assert!(refusal.json["message"].as_str().unwrap().starts_with(&format!("`{field}`")), "{}", refusal.text);
    }
    for count in [0, 26] {
        let refusal = app.call("log_actions", batch(contacts(0..count), "k")).await;
        assert_eq!((refusal.status, &refusal.json["details"]["field"]), (400, &json!("actions")));
    }
    assert_eq!(records(&app), before);
    assert_eq!(app.ok("log_actions", batch(contacts(0..3), "k")).await["duplicate"], false);
}

#[tokio::test]
async fn a_batch_that_would_outgrow_a_transaction_says_how_many_fit() {
    let app = TestApp::new().await;
    let large = |n| {
        json!({ "url": format!("https://site{n}.example.com/post"), "author": format!("Writer {n}"), "stage": "contacted",
            "action": { "url": format!("https://elsewhere.example.com/{n}") } })
    };
    let before = records(&app);
    let refusal = app.call("log_actions", batch((0..25).map(large), "k")).await;
    let fit = refusal.json["details"]["fit"].as_u64().unwrap();
    assert!(refusal.status == 400 && refusal.text.contains(&format!("first {fit} fit")), "{}", refusal.text);
    assert_eq!(app.refused("log_actions", batch((0..=fit).map(large), "k")).await.0, 400);
    assert_eq!(records(&app), before);
    app.ok("log_actions", batch((0..fit).map(large), "k")).await;
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn the_key_stays_spent_through_undo_forget_and_an_export() {
    let app = TestApp::new().await;
    let private = json!({ "contact": "PRIVATE", "action": { "summary": "PRIVATE" }, "outcome": { "type": "PRIVATE" } });
    let actions = || contacts(0..2).chain([private.clone(), json!({})]);
    let first = app.ok("log_actions", batch(actions(), "k")).await["results"].take();
    app.ok("undo_action", json!({ "action_id": first[0]["action_id"] })).await;
    app.ok("forget", json!({ "opportunity_id": first[2]["opportunity"]["id"] })).await;
    app.ok("forget", json!({ "action_id": first[3]["action_id"] })).await;
    assert_eq!(app.briefing().await["funnel"]["contacted"], 1);

    let project = app.app.store.workspace(&app.workspace).await.unwrap().projects.remove(0);
    let receipts = app.app.store.records(project).receipts_after("", 10).await.unwrap();
    let stored = format!("{} {:?}", app.table_text(), receipts[0].parts().unwrap());
    assert!(receipts.len() == 1 && !stored.to_uppercase().contains("PRIVATE"));

    let restored = moved(&app).await;
    for app in [app, restored] {
        let before = records(&app);
        let again = app.ok("log_actions", batch(actions(), "k")).await;
        assert_eq!(again["duplicate"], true);
        for (first, again) in first.as_array().unwrap().iter().zip(again["results"].as_array().unwrap()) {
            assert_eq!((&first["action_id"], &first["outcome"]), (&again["action_id"], &again["outcome"]));
        }
        assert_eq!(app.refused("log_actions", batch(contacts(0..2), "k")).await.0, 400);
        let other = app.call("log_actions", batch(contacts(0..4), "k")).await;
        assert_eq!((other.status, &other.json["details"]["field"]), (400, &json!("actions[2]")));
        assert_eq!(records(&app), before);
    }
}

#[tokio::test]
async fn each_action_counts_as_a_call() {
    let app = TestApp::with([("GROWTHLOG_WRITES_PER_MINUTE", "10")]).await;
    app.travel_to("2027-02-10T01:00:00Z");
    app.ok("log_actions", batch(contacts(0..7), "a")).await;
    assert_eq!(app.app.store.usage(&app.workspace, "2027-02").await.unwrap().lines[0].calls, 7);
    assert_eq!(app.refused("log_actions", batch(contacts(7..11), "b")).await.0, 429);
    app.advance(TimeDelta::minutes(1));
    app.ok("log_actions", batch(contacts(7..11), "b")).await;
}

#[tokio::test]
async fn batches_that_race_lose_nothing_and_one_key_counts_once() {
    let app = TestApp::new().await;
    app.wire.fail_next("TransactWriteItems", &[Fault::LoseReply, Fault::Conflict(1), Fault::ThrottleInside]);
    let twice = || contacts(0..2).chain(contacts(0..2));
    let batches = join_all(["a", "a", "b", "c"].map(|key| app.ok("log_actions", batch(twice(), key))));
    let (results, _) = tokio::join!(batches, app.log(json!({ "url": thread(0) })));
    assert_eq!(results.iter().filter(|result| result["duplicate"] == true).count(), 1);
    assert_eq!(app.ok("get_opportunity", json!({ "url": thread(0) })).await["opportunity"]["events"], 7);
    assert_eq!(app.differences().await, [""; 0]);
}

/// A project with something of each kind for actions to meet, and the actions that may be logged in it.
async fn prepared() -> (TestApp, impl Strategy<Value = Value>) {
    let app = TestApp::new().await;
    app.travel_to(START);
    let experiments = vec![app.experiment("replied", 2).await, app.experiment("signup", 3).await];
    let links =
        vec![json!(app.link(json!({})).await), json!(app.link(json!({ "experiment_id": experiments[1] })).await)];
    let post = app.log(json!({ "url": thread(0), "stage": "contacted", "author": "u/anna" })).await;
    let pat = app.log(json!({ "contact": "Pat" })).await;
    let merge = json!({ "from_id": pat["opportunity"]["id"], "into_id": post["opportunity"]["id"] });
    app.ok("merge_opportunities", merge).await;

    let targets = json!([
        {}, {}, { "contact": "Pat" }, { "contact": "Lee" }, { "url": thread(0) }, { "url": thread(1) },
        { "url": thread(1), "author": "u/anna" }, { "url": format!("{}abc1/", thread(1)), "author": "u/bo" },
        { "url": "https://www.reddit.com/user/anna" }, { "url": "https://blog.example.com/post" },
    ]);
    let details = json!([
        {}, { "direction": "in" }, { "direction": "out" }, { "occurred_at": "2027-02-01" }, { "channel": "forum" },
        { "url": "https://x.com/us/status/1" },
    ]);
    let outcomes = json!([
        { "type": "signup" }, { "type": "purchase", "value": 9.5, "unit": "usd" },
        { "type": "signup", "customer": "cus_1" }, { "type": "purchase", "value": -2, "unit": "usd", "customer": "cus_1" },
    ]);
    let one_of = |choices: Value| select(choices.as_array().unwrap().clone());
    let field = |name: &'static str, chance, choices| (Just(name), weighted(chance, one_of(choices)));
    let fields = vec![
        field("action", 0.6, details),
        field("stage", 0.5, json!(["contacted", "replied", "converted", "dropped"])),
        field("outcome", 0.4, outcomes),
        field("experiment_id", 0.25, experiments.into()),
        field("link_code", 0.3, links.into()),
        field("next_followup", 0.15, json!([{ "in_days": 0 }, { "clear": true }])),
        field("do_not_contact", 0.06, json!([true])),
    ];
    let actions = (one_of(targets), fields).prop_map(|(mut arguments, fields)| {
        for (name, value) in fields {
            arguments.as_object_mut().unwrap().extend(value.map(|value| (name.to_owned(), value)));
        }
        action(arguments)
    });
    (app, actions)
}

const START: &str = "2027-02-10T01:00:00Z";

/// The same table under another server, an hour later.
async fn copy(app: &TestApp) -> TestApp {
    let copy = TestApp::on_items(&app.wire.items(), &app.workspace.0, &app.key).await;
    copy.travel_to(START);
    copy.advance(TimeDelta::hours(1));
    copy
}

/// Leaves out what differs between two runs: minutes and seconds, what is worked out from them, and random ids.
fn timeless(value: Value) -> Value {
    match value {
        Value::String(text) if DateTime::parse_from_rfc3339(&text).is_ok() => text[..13].into(),
        Value::String(text) if text.starts_with("act_") && text.len() == 18 => "loose".into(),
        Value::Array(values) => values.into_iter().map(timeless).collect(),
        Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(name, _)| !name.starts_with("pace_") && !name.starts_with("days_"));
            Value::Object(kept.map(|(name, value)| (name, timeless(value))).collect())
        }
        other => other,
    }
}

async fn all_that_shows(app: &TestApp) -> Value {
    let mut shown = vec![app.briefing().await];
    shown.push(app.ok("get_report", json!({})).await);
    for tool in ["list_opportunities", "list_actions", "list_links", "list_experiments"] {
        shown.push(app.ok(tool, json!({ "limit": 100 })).await);
    }
    timeless(shown.into())
}

#[test]
fn a_batch_leaves_what_its_calls_would_one_by_one_even_if_it_is_killed_at_its_commit() {
    let runtime = runtime();
    let (app, actions) = runtime.block_on(prepared());
    let kills = select(vec![None, Some(Fault::Hang), Some(Fault::ApplyAndHang)]);
    let case = async |actions: Vec<Value>, kill: Option<Fault>| {
        let one_by_one = copy(&app).await;
        let mut expected = Vec::new();
        for arguments in &actions {
            let mut result = one_by_one.log(arguments.clone()).await;
            result.as_object_mut().unwrap().remove("project");
            expected.push(result);
        }

        let batched = copy(&app).await;
        let call = batch(actions, "k");
        if let Some(fault) = kill {
            let before = records(&batched);
            kill_at_commit(&batched, &call, fault).await;
            assert_eq!(records(&batched) == before, fault == Fault::Hang);
        }
        let mut result = batched.ok("log_actions", call).await;
        assert_eq!(result["duplicate"], kill == Some(Fault::ApplyAndHang));
        for item in result["results"].as_array_mut().unwrap() {
            item.as_object_mut().unwrap().remove("duplicate");
        }
        assert_eq!(timeless(result["results"].take()), timeless(expected.into()));
        assert_eq!(all_that_shows(&batched).await, all_that_shows(&one_by_one).await);
        assert_eq!(batched.differences().await, [""; 0]);
    };
    let run = |(actions, kill)| {
        runtime.block_on(case(actions, kill));
        Ok(())
    };
    seeded(10).run(&(vec(actions, 1..14), kills), run).unwrap();
}

async fn kill_at_commit(app: &TestApp, call: &Value, fault: Fault) {
    app.wire.fail_next("TransactWriteItems", &[fault]);
    app.wire.take_tally();
    tokio::select! {
        response = app.call("log_actions", call.clone()) => panic!("{response:?}"),
        () = app.wire.wait_for_transaction() => app.wire.heal(),
    }
}
