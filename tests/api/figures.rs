//! The briefing's rows for channels and outcomes.

use serde_json::{Value, json};

use crate::support::{TestApp, thread};

/// One row of a list, by the field that names it.
fn row<'a>(rows: &'a Value, field: &str, name: &str) -> &'a Value {
    let found = rows.as_array().unwrap().iter().find(|row| row[field] == name);
    found.unwrap_or_else(|| panic!("no {name} in {rows}"))
}

async fn reached(app: &TestApp) -> Value {
    let row = app.briefing().await["channels"][0].take();
    json!([row["contacted"], row["replied"], row["willing_to_talk"], row["converted"]])
}

#[tokio::test]
async fn a_verdict_needs_ten_contacts_on_both_sides() {
    let app = TestApp::new().await;
    for n in 0..12 {
        app.log(json!({ "url": thread(n), "stage": "contacted" })).await;
    }
    let verdicts = async || {
        let channels = app.briefing().await["channels"].take();
        ["reddit", "x"].map(|name| row(&channels, "channel", name)["verdict"].clone())
    };
    for n in 1..10 {
        app.log(json!({ "url": format!("https://x.com/a/status/{n}"), "stage": "replied" })).await;
    }
    assert_eq!(verdicts().await, ["too early to say", "too early to say"]);
    // The rest may be several channels together.
    app.log(json!({ "contact": "Pat", "action": { "channel": "email" }, "stage": "replied" })).await;
    assert_eq!(verdicts().await, ["worse than the rest", "too early to say"]);
}

#[tokio::test]
async fn a_conversion_counts_for_earlier_stages_only_after_a_contact() {
    for (calls, expected) in [
        (&[(9, "converted")][..], [0, 0, 0, 1]),
        (&[(8, "dropped"), (9, "converted")], [0, 0, 0, 1]),
        (&[(8, "contacted"), (9, "converted")], [1, 1, 1, 1]),
        (&[(9, "converted"), (8, "contacted")], [1, 1, 1, 1]),
        (&[(8, "converted"), (9, "contacted")], [1, 0, 0, 1]),
        // Logging last week after this week gives the figures that logging in order would have.
        (&[(9, "dropped"), (7, "contacted"), (8, "replied")], [1, 1, 0, 0]),
        (&[(9, "contacted"), (7, "dropped"), (6, "willing_to_talk")], [1, 1, 1, 0]),
    ] {
        let app = TestApp::new().await;
        let experiment = app.experiment("replied", 5).await;
        for (day, stage) in calls {
            let action = json!({ "occurred_at": format!("2020-01-0{day}") });
            app.log(json!({ "url": thread(1), "stage": stage, "action": action, "experiment_id": experiment })).await;
        }
        assert_eq!(reached(&app).await, json!(expected), "{calls:?}");
        assert_eq!(app.briefing().await["experiments"][0]["current"], expected[1], "{calls:?}");
    }
}

#[tokio::test]
async fn spellings_of_a_type_or_a_unit_are_one_row_and_one_metric() {
    let app = TestApp::new().await;
    let yuan = json!({ "type": "experiment", "name": "Yuan", "metric": "Sign ups", "unit": "人民币", "target": 99 });
    let yuan = app.ok("track", yuan).await["experiment"]["id"].take();
    let experiments = [app.experiment("signups", 9).await, app.experiment("replies", 9).await, yuan];
    for experiment in &experiments {
        app.log(json!({ "url": thread(1), "stage": "replied", "experiment_id": experiment })).await;
    }
    for (kind, unit) in [("signup", "cny"), ("Sign-up", "rmb"), ("sign_up", "元"), ("signups", "RMB")] {
        app.log(json!({ "url": thread(1), "outcome": { "type": kind, "value": 10, "unit": unit } })).await;
    }
    let briefing = app.briefing().await;
    let expected = json!([{ "type": "signup", "unit": "cny", "attribution": "direct", "count": 4, "value": 40 }]);
    assert_eq!(briefing["outcomes"], expected);
    let current = experiments.map(|id| row(&briefing["experiments"], "id", id.as_str().unwrap())["current"].clone());
    assert_eq!(current, [4, 1, 40]);
}

#[tokio::test]
async fn names_that_were_undone_leave_room_for_others() {
    let app = TestApp::new().await;
    for n in 0..42 {
        let action = json!({ "channel": format!("chanel {n}") });
        let typo = app.log(json!({ "action": action, "outcome": { "type": format!("revenu {n}") } })).await;
        app.undo(&typo).await;
    }
    let outcome = json!({ "type": "revenue", "value": 49, "unit": "usd" });
    app.log(json!({ "action": { "channel": "meetup" }, "outcome": outcome })).await;
    let briefing = app.briefing().await;
    let expected = json!([{ "type": "revenue", "unit": "usd", "attribution": "unknown", "count": 1, "value": 49 }]);
    assert_eq!(briefing["outcomes"], expected);
    assert_eq!(briefing["channels"].as_array().unwrap().len(), 1);
    assert_eq!(briefing["channels"][0]["channel"], "meetup");
}

#[tokio::test]
async fn websites_push_no_other_channel_out() {
    let app = TestApp::new().await;
    for n in 0..35 {
        app.log(json!({ "url": format!("https://site{n}.example.com"), "stage": "contacted" })).await;
    }
    for channel in ["email", "meetup"] {
        app.log(json!({ "contact": channel, "action": { "channel": channel }, "stage": "contacted" })).await;
    }
    let channels = app.briefing().await["channels"].take();
    assert_eq!(
        ["email", "meetup", "other"].map(|name| row(&channels, "channel", name)["contacted"].clone()),
        [1, 1, 5]
    );
}

#[tokio::test]
async fn a_forget_that_races_a_call_blanks_no_name_in_use() {
    // A long name is counted in an item of its own, and a short one in the project's shared items.
    for name in ["meetup".to_owned(), "meetup".repeat(8)] {
        let app = TestApp::new().await;
        let call = |contact: String| json!({ "contact": contact, "stage": "contacted", "action": { "channel": name }, "outcome": { "type": name } });
        let mut last = app.log(call("First".into())).await;
        // Each round starts the call at a later point of the `forget`.
        for head_start in (0..60).step_by(3) {
            let forget = app.ok("forget", json!({ "opportunity_id": last["opportunity"]["id"] }));
            let log = async {
                for _ in 0..head_start {
                    tokio::task::yield_now().await;
                }
                app.log(call(format!("After {head_start}"))).await
            };
            (_, last) = tokio::join!(forget, log);
            let briefing = app.briefing().await;
            let (channels, outcomes) = (briefing["channels"].as_array().unwrap(), &briefing["outcomes"]);
            assert_eq!(json!([channels.len(), channels[0]["channel"], channels[0]["contacted"]]), json!([1, name, 1]));
            assert_eq!(json!([outcomes[0]["type"], outcomes[0]["count"], outcomes[1]]), json!([name, 1, null]));
        }
    }
}
