//! `outcome.customer`.

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::{app, payment, rows, usd};
use crate::support::laptop::Laptop;
use crate::support::{TestApp, action, thread};

fn paid_by(customer: &str, value: i32) -> Value {
    let mut outcome = payment(value);
    outcome["customer"] = customer.into();
    json!({ "outcome": outcome })
}

fn signup(customer: &str, mut arguments: Value) -> Value {
    arguments["outcome"] = json!({ "type": "signup", "customer": customer });
    arguments
}

/// The sums of the payments that are credited, and of those that are not.
async fn direct_and_unknown(app: &TestApp) -> [i64; 2] {
    let outcomes = app.briefing().await["outcomes"].take();
    ["direct", "unknown"].map(|attribution| {
        let rows = outcomes.as_array().unwrap().iter();
        let rows = rows.filter(|row| row["type"] == "payment" && row["attribution"] == attribution);
        rows.map(|row| row["value"].as_i64().unwrap()).sum()
    })
}

#[tokio::test]
async fn all_later_outcomes_and_the_last_ten_earlier_go_to_the_first_source() {
    for source in ["a link", "a link's opportunity", "an opportunity", "a new opportunity"] {
        let app = app().await;
        let summing = json!({ "type": "experiment", "name": "S", "metric": "payment", "unit": "usd", "target": 5000 });
        let experiment = app.ok("track", summing).await["experiment"]["id"].take();
        let contact = json!({ "url": thread(1), "stage": "contacted", "experiment_id": experiment });
        let named = match source {
            "a link" => {
                json!({ "link_code": app.link(json!({ "channel": "reddit", "experiment_id": experiment })).await })
            }
            "a new opportunity" => contact,
            "an opportunity" => json!({ "opportunity_id": app.log(contact).await["opportunity"]["id"] }),
            _ => {
                let id = app.log(contact).await["opportunity"]["id"].take();
                json!({ "link_code": app.link(json!({ "opportunity_id": id })).await })
            }
        };
        for value in [1000, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1] {
            assert_eq!(app.log(paid_by("c1", value)).await["outcome"]["attribution"], "unknown");
        }
        app.log(signup("c1", named)).await;
        app.log(signup("c1", json!({ "url": "https://x.com/anna/status/1" }))).await;
        assert_eq!(app.log(paid_by("c1", 100)).await["outcome"]["attribution"], "direct");

        assert_eq!(direct_and_unknown(&app).await, [110, 1000], "{source}");
        let briefing = app.briefing().await;
        assert_eq!(briefing["experiments"][0]["current"], 110, "{source}");
        assert_eq!([&briefing["channels"][0]["outcomes"], &briefing["channels"][0]["replied"]], [12, 0], "{source}");
        let expected = json!([["reddit", 1, usd(110)], ["unknown", 1, usd(1000)], ["x", 1, []]]);
        assert_eq!(rows(&app, json!({}), &["customers", "revenue"]).await, expected, "{source}");
        assert_eq!(app.differences().await, [""; 0]);
    }
}

#[tokio::test]
async fn an_outcome_that_was_credited_later_keeps_its_id_and_its_key() {
    let app = app().await;
    let mut early = paid_by("c1", 30);
    early["idempotency_key"] = "k".into();
    early["stage"] = "converted".into();
    let id = app.log(early.clone()).await["action_id"].take();
    let other = app.log(paid_by("c1", 5)).await["action_id"].take();
    app.log(signup("c1", json!({ "url": thread(1), "stage": "contacted" }))).await;

    let actions = app.all("get_opportunity", "actions", json!({ "url": thread(1), "limit": 1 })).await;
    assert_eq!((actions.len(), &actions[0]["id"], &actions[1]["id"]), (3, &other, &id));
    assert_eq!(app.all("list_actions", "actions", json!({})).await.len(), 3);
    assert_eq!(app.briefing().await["funnel"]["contacted"], 1);
    assert_eq!(app.log(early.clone()).await["duplicate"], true);
    early["outcome"]["customer"] = "c2".into();
    assert_eq!(app.refused("log_action", action(early)).await.0, 400);

    app.ok("track", json!({ "id": id, "note": "By bank transfer" })).await;
    assert_eq!(app.ok("undo_action", json!({ "action_id": id })).await["opportunity"]["revenue"], usd(5));
    app.ok("forget", json!({ "action_id": other })).await;
    assert_eq!(direct_and_unknown(&app).await, [0, 0]);
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_source_follows_a_merge_and_gives_way_when_it_is_undone_or_forgotten() {
    let app = app().await;
    let first = app.log(signup("c1", json!({ "url": thread(1) }))).await;
    let second = app.log(signup("c1", json!({ "url": thread(2) }))).await["opportunity"]["id"].take();
    let into = app.log(json!({ "url": thread(3) })).await["opportunity"]["id"].take();
    app.ok("merge_opportunities", json!({ "from_id": first["opportunity"]["id"], "into_id": into })).await;
    assert_eq!(app.log(paid_by("c1", 1)).await["opportunity"]["id"], into);
    app.undo(&first).await;
    assert_eq!(app.log(paid_by("c1", 2)).await["opportunity"]["id"], second);
    app.ok("forget", json!({ "opportunity_id": second })).await;
    app.log(json!({ "url": thread(2) })).await;
    assert_eq!(app.log(paid_by("c1", 4)).await["outcome"]["attribution"], "unknown");
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_customer_who_came_alone_counts_in_the_span_that_they_first_came_in() {
    let app = app().await;
    let code = app.link(json!({ "channel": "newsletter" })).await;
    let first = app.log(signup("c1", json!({ "link_code": code }))).await["action_id"].take();
    app.advance(TimeDelta::days(60));
    app.log(paid_by("c1", 30)).await;
    app.log(paid_by("c2", 7)).await;
    let fields = ["contacted", "customers", "revenue"];
    assert_eq!(rows(&app, json!({}), &fields).await, json!([["unknown", 0, 1, usd(7)]]));
    assert_eq!(rows(&app, json!({ "until": "2027-03-10" }), &fields).await, json!([["newsletter", 0, 1, usd(30)]]));
    app.ok("undo_action", json!({ "action_id": first })).await;
    assert_eq!(rows(&app, json!({}), &["customers"]).await, json!([["newsletter", 1], ["unknown", 1]]));
}

#[tokio::test]
async fn calls_that_race_for_a_customer_leave_nothing_uncredited() {
    let app = app().await;
    let code = app.link(json!({ "channel": "reddit" })).await;
    let mut calls: Vec<_> = (0..6).map(|_| paid_by("c1", 1)).collect();
    calls.insert(3, signup("c1", json!({ "url": thread(1), "link_code": code })));
    futures_util::future::join_all(calls.into_iter().map(|call| app.log(call))).await;
    assert_eq!(direct_and_unknown(&app).await, [6, 0]);
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_batch_credits_its_own_earlier_outcomes() {
    let app = app().await;
    let calls = [paid_by("c1", 1), paid_by("c1", 2), signup("c1", json!({ "url": thread(1) })), paid_by("c1", 4)];
    let results = app.ok("log_actions", json!({ "actions": calls.map(action) })).await["results"].take();
    assert_eq!(direct_and_unknown(&app).await, [7, 0]);
    app.ok("undo_action", json!({ "action_id": results[1]["action_id"] })).await;
    assert_eq!(direct_and_unknown(&app).await, [5, 0]);
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_refund_takes_nothing_back_that_forgetting_its_customer_took_already() {
    let app = app().await;
    app.log(paid_by("anna-4711", 30)).await;
    app.log(paid_by("ben", 7)).await;
    app.ok("forget", json!({ "customer": "anna-4711" })).await;
    for value in [-20, -10] {
        let refund = app.log(paid_by("anna-4711", value)).await;
        assert!(refund["outcome"].is_null() && refund["hints"].to_string().contains("forgotten"), "{refund}");
    }
    assert_eq!(direct_and_unknown(&app).await, [0, 7]);
    assert!(!app.table_text().contains("anna-4711"));

    app.log(paid_by("anna-4711", 5)).await;
    app.log(paid_by("anna-4711", -2)).await;
    assert_eq!(direct_and_unknown(&app).await, [0, 10]);
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn forgetting_a_customer_erases_their_actions_and_their_id() {
    let app = app().await;
    app.log(paid_by("anna-4711", 30)).await;
    app.log(signup("anna-4711", json!({ "url": thread(1) }))).await;
    app.log(paid_by("anna-4711", 30)).await;
    app.log(paid_by("ben", 7)).await;
    for _ in 0..2 {
        assert_eq!(app.ok("forget", json!({ "customer": "anna-4711" })).await["forgotten"], true);
    }
    assert!(!app.table_text().contains("anna-4711"));
    assert_eq!(direct_and_unknown(&app).await, [0, 7]);
    assert_eq!(app.log(paid_by("anna-4711", 1)).await["outcome"]["attribution"], "unknown");
    assert_eq!(app.refused("forget", json!({ "customer": "nobody" })).await, (404, "customer_not_found".into()));
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_new_customer_costs_two_write_units_and_no_trip() {
    let app = app().await;
    app.log(json!({ "url": thread(1), "outcome": payment(1) })).await;
    let mut costs = Vec::new();
    for mut call in [json!({ "outcome": payment(1) }), paid_by("cus_NffrFeUfNV2Hib", 1)] {
        call["url"] = thread(1).into();
        app.wire.take_tally();
        app.log(call).await;
        let tally = app.wire.take_tally();
        costs.push((tally.trips, tally.write_units));
    }
    assert_eq!(costs[1], (costs[0].0, costs[0].1 + 2.0));
}

#[test]
fn customers_go_through_export_and_import() {
    let laptop = Laptop::new();
    let call = |project: &str, tool: &str, mut arguments: Value| {
        arguments["project"] = project.into();
        laptop.json(&["call", tool, &arguments.to_string()])
    };
    let link = call("default", "track", json!({ "type": "link", "url": "https://acme.example.com/" }))["link"].take();
    let mut early = action(paid_by("moved", 5));
    early["idempotency_key"] = "k".into();
    let moved = call("default", "log_action", early.clone())["action_id"].take();
    call("default", "log_action", action(signup("moved", json!({ "url": thread(1) }))));
    call("default", "log_action", action(signup("linked", json!({ "link_code": link["code"] }))));
    call("default", "log_action", action(paid_by("waiting", 7)));
    std::fs::write(laptop.path("all.jsonl"), laptop.run(&["export"]).out).unwrap();
    laptop.json(&["import", "all.jsonl", "--project", "copy"]);

    assert_eq!(call("copy", "log_action", early)["duplicate"], true);
    assert_eq!(call("copy", "log_action", action(paid_by("linked", 1)))["outcome"]["attribution"], "direct");
    call("copy", "log_action", action(signup("waiting", json!({ "url": thread(1) }))));
    assert_eq!(call("copy", "undo_action", json!({ "action_id": moved }))["opportunity"]["revenue"], usd(7));
    assert_eq!(laptop.run(&["check"]).code, 0);
}
