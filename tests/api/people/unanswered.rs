//! Their messages that wait for our answer.

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::{briefed, has_hint, logged_on, merge, opportunity};
use crate::support::{TestApp, action, thread};

async fn start() -> TestApp {
    let app = TestApp::new().await;
    app.travel_to("2027-03-20T02:00:00Z");
    app
}

fn on_day(day: u32, direction: &str) -> Value {
    json!({ "direction": direction, "occurred_at": format!("2027-03-{day:02}T02:00:00Z") })
}

async fn waits_since(app: &TestApp, n: usize) -> Option<String> {
    opportunity(app, &thread(n)).await["unanswered_since"].as_str().map(|time| time[8..10].to_owned())
}

#[tokio::test]
async fn replies_wait_in_a_list_of_their_own_the_longest_first() {
    let app = start().await;
    let mut ids = Vec::new();
    for (n, day) in [(1, 15), (2, 12), (3, 18)] {
        ids.push(logged_on(&app, json!({ "url": thread(n), "stage": "replied", "action": on_day(day, "in") })).await);
    }
    app.log(json!({ "url": thread(2), "action": on_day(19, "In") })).await;
    assert_eq!(briefed(&app).await, [ids[1].clone(), ids[0].clone(), ids[2].clone()]);
    let briefing = app.ok("get_briefing", json!({ "limit": 1 })).await;
    assert_eq!(briefing["totals"], json!({ "unanswered": 3, "due": 0, "upcoming": 0, "waiting": 0 }));
    assert_eq!(briefing["more"]["unanswered"], true);
}

#[tokio::test]
async fn only_something_later_that_deals_with_it_ends_the_wait() {
    let app = start().await;
    let cases = [
        (json!({ "action": on_day(11, "out") }), None),
        (json!({ "action": on_day(10, "out") }), None),
        (json!({ "action": { "url": "https://example.com/our-answer" } }), None),
        (json!({ "stage": "contacted" }), None),
        (json!({ "stage": "converted" }), None),
        (json!({ "stage": "dropped", "action": on_day(11, "in") }), None),
        (json!({ "next_followup": { "in_days": 30 } }), None),
        (json!({ "action": on_day(9, "out") }), Some("10")),
        (json!({ "action": on_day(11, "unknown") }), Some("10")),
        (json!({ "stage": "willing_to_talk" }), Some("10")),
        (json!({ "next_followup": null }), Some("10")),
        (json!({ "next_followup": { "in_days": 3 }, "action": on_day(11, "in") }), Some("10")),
        (json!({ "outcome": { "type": "signup" } }), Some("10")),
    ];
    for (n, (mut later, expected)) in cases.into_iter().enumerate() {
        app.log(json!({ "url": thread(n), "action": on_day(10, "in") })).await;
        later["url"] = thread(n).into();
        let result = app.log(later.clone()).await;
        assert_eq!(waits_since(&app, n).await.as_deref(), expected, "{later}");
        app.undo(&result).await;
        assert_eq!(waits_since(&app, n).await.as_deref(), Some("10"), "{later}");
    }
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn the_order_of_logging_and_a_merge_give_the_same_wait() {
    let app = start().await;
    for (day, direction) in [(14, "in"), (10, "in"), (12, "out"), (8, "in")] {
        app.log(json!({ "url": thread(1), "action": on_day(day, direction) })).await;
    }
    assert_eq!(waits_since(&app, 1).await.as_deref(), Some("14"));
    let by_mail = logged_on(&app, json!({ "contact": "Anna", "action": on_day(15, "out") })).await;
    let merged = merge(&app, &by_mail, &opportunity(&app, &thread(1)).await["id"]).await;
    assert_eq!(waits_since(&app, 1).await, None);
    app.undo(&merged).await;
    assert_eq!(waits_since(&app, 1).await.as_deref(), Some("14"));
}

#[tokio::test]
async fn a_message_of_ours_moves_on_a_follow_up_only_if_it_is_due() {
    let app = start().await;
    let day_after = async |arguments: Value| {
        app.log(arguments).await["opportunity"]["next_followup_at"].as_str().map(|time| time[..10].to_owned())
    };
    let out = json!({ "url": thread(1), "action": { "direction": "out" } });
    app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
    assert_eq!(day_after(out.clone()).await.as_deref(), Some("2027-03-23"));
    app.advance(TimeDelta::days(4));
    assert_eq!(day_after(json!({ "url": thread(1) })).await.as_deref(), Some("2027-03-23"));
    assert_eq!(day_after(json!({ "url": thread(1), "action": on_day(1, "out") })).await.as_deref(), Some("2027-03-23"));
    assert_eq!(day_after(out).await.as_deref(), Some("2027-03-27"));
}

#[tokio::test]
async fn a_message_that_may_be_lost_or_left_waiting_gets_a_hint() {
    let app = start().await;
    app.log(json!({ "url": thread(1), "action": on_day(10, "out"), "idempotency_key": "k" })).await;
    let turned_round = action(json!({ "url": thread(1), "action": on_day(10, "in"), "idempotency_key": "k" }));
    assert_eq!(app.refused("log_action", turned_round).await.0, 400);
    for (arguments, words) in [
        (json!({ "action": on_day(11, "in") }), "on no opportunity"),
        (json!({ "url": thread(1), "action": on_day(9, "in") }), "before our latest answer"),
        (json!({ "url": thread(1), "action": on_day(12, "in") }), ""),
        (json!({ "url": thread(1), "action": on_day(11, "out") }), "before their latest message"),
        (json!({ "url": thread(1) }), "still unanswered"),
        (json!({ "url": thread(1), "action": { "url": "https://example.com/a" } }), "counts as our answer"),
    ] {
        let result = app.log(arguments).await;
        assert_eq!(has_hint(&result, words), !words.is_empty(), "{result}");
    }
}

#[tokio::test]
async fn a_message_that_is_dated_ahead_can_be_answered_at_once() {
    let app = start().await;
    app.log(json!({ "url": thread(1), "action": { "direction": "in", "occurred_at": "2027-03-20T09:00:00Z" } })).await;
    app.log(json!({ "url": thread(1), "action": { "direction": "out" } })).await;
    assert_eq!(waits_since(&app, 1).await, None);
}
