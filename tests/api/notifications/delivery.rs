//! Targets that fail, hang or ask for a pause.

use chrono::TimeDelta;
use growthlog::domain::notification::health::{Health, Status};
use serde_json::json;

use super::{as_operator, column, come_in, due, morning, reply, target, targets};
use crate::support::{BASE_URL, TestApp, thread};

async fn health(app: &TestApp) -> Health {
    targets(app).await.remove(0).health
}

#[tokio::test]
async fn a_retry_has_the_same_id_and_body_whatever_is_logged_meanwhile() {
    let app = morning().await;
    let hook = target(&app, "webhook", "digest,reply").await;
    hook.answer(500);
    app.log(json!({ "url": thread(1), "action": { "direction": "in", "summary": "Interested" } })).await;
    assert_eq!(app.tick_all().await.failed, 0);
    let first_tries = hook.take();
    assert_eq!(first_tries.len(), 2);
    let failing = health(&app).await;
    assert_eq!((failing.status(), failing.reason.unwrap()), (Status::Failing, "The target answered HTTP 500.".into()));
    app.tick().await;
    assert_eq!(hook.take(), []);

    let answer = json!({ "direction": "out", "summary": "Answered" });
    app.log(
        json!({ "url": thread(1), "title": "A title", "author": "u/anna", "stage": "converted", "action": answer }),
    )
    .await;
    due(&app, 2, "2027-03-10").await;
    hook.answer(204);
    app.tick_all().await;

    assert_eq!(hook.take(), first_tries);
    assert_eq!(health(&app).await.status(), Status::Ok);
}

#[tokio::test]
async fn a_message_is_tried_less_and_less_often_and_given_up_after_a_day() {
    let app = morning().await;
    let hook = target(&app, "webhook", "reply").await;
    hook.answer(503);
    reply(&app, 1).await;
    let mut tried_at = Vec::new();
    for minute in (0..20).chain((60..1600).step_by(130)) {
        app.travel_to(&format!(
            "2027-03-{}T{:02}:{:02}:{:02}Z",
            11 + minute / 1440,
            minute / 60 % 24,
            minute % 60,
            minute.min(30)
        ));
        app.tick().await;
        tried_at.extend(hook.take().iter().map(|_| minute));
    }

    assert_eq!(tried_at[..6], [0, 1, 2, 4, 8, 16]);
    assert_eq!(tried_at.last(), Some(&1490));
    let target = targets(&app).await.remove(0);
    assert_eq!((target.health.status(), target.health.given_up, target.outbox.count()), (Status::Failing, 1, 0));
}

#[tokio::test]
async fn a_long_outage_fills_the_outbox_only_so_far_and_loses_nothing() {
    let app = morning().await;
    let hook = target(&app, "webhook", "reply").await;
    hook.answer_with(429, Some("3000"), "");
    for n in 0..23 {
        reply(&app, n).await;
        app.tick().await;
        app.advance(TimeDelta::minutes(1));
    }
    assert_eq!((hook.take().len(), targets(&app).await[0].outbox.count()), (1, 20));

    hook.answer(200);
    app.advance(TimeDelta::minutes(28));
    app.tick().await;
    app.tick().await;

    let deliveries = hook.take();
    let told = Vec::from_iter(deliveries.iter().flat_map(|delivery| column(delivery, "replies", "summary")));
    assert_eq!(told, Vec::from_iter((0..23).map(|n| format!("Reply {n}"))));
}

#[tokio::test]
async fn a_target_that_is_gone_is_left_alone_until_a_test_gets_through() {
    let app = morning().await;
    let hook = target(&app, "slack", "reply").await;
    hook.answer(410);
    reply(&app, 1).await;
    app.tick().await;
    reply(&app, 2).await;
    assert_eq!((app.tick_all().await.ran, hook.take().len(), health(&app).await.status()), (0, 1, Status::Gone));

    hook.answer(200);
    let id = targets(&app).await.remove(0).id;
    assert_eq!(as_operator(&app, &app.project().await).test(&id.0, BASE_URL).await.unwrap().1, Ok(()));
    assert!(hook.one().body.contains("this is a test"));
    reply(&app, 3).await;
    app.tick().await;

    let body = hook.one().body;
    assert!(body.contains("Reply 3") && !body.contains("Reply 2"), "{body}");
}

#[tokio::test]
async fn feishus_refusal_is_a_failure_though_it_comes_with_200() {
    let app = morning().await;
    let hook = target(&app, "feishu", "reply").await;
    hook.answer_with(200, None, r#"{"code":19024,"msg":"Key Words Not Found"}"#);
    reply(&app, 1).await;
    app.tick().await;
    assert!(health(&app).await.reason.unwrap().contains("19024"));

    hook.answer_with(200, None, r#"{"StatusCode":0,"code":0,"data":{},"msg":"success"}"#);
    app.tick_all().await;

    assert_eq!((hook.take().len(), health(&app).await.status()), (2, Status::Ok));
}

#[tokio::test]
async fn a_target_that_hangs_delays_no_other() {
    let app = morning().await;
    let (slow, quick) = (target(&app, "webhook", "reply").await, target(&app, "webhook", "reply").await);
    slow.hang();
    reply(&app, 1).await;
    let answer_once_both_are_called = async {
        tokio::join!(slow.was_called.notified(), quick.was_called.notified());
        slow.answer(200);
    };

    tokio::join!(app.tick(), answer_once_both_are_called);

    // Had one waited for the other, the slow one would have timed out.
    assert!(targets(&app).await.iter().all(|target| target.health.last_delivered_at.is_some()));
}

#[tokio::test]
async fn whoever_is_forgotten_or_asks_us_to_stop_drops_out_of_what_is_waiting() {
    let app = morning().await;
    let hook = target(&app, "webhook", "digest,reply,match").await;
    hook.answer(500);
    let action = json!({ "direction": "in", "summary": "Zebulon wrote" });
    let forgotten =
        app.log(json!({ "url": thread(1), "title": "Zebulon asks", "author": "u/Zebulon", "action": action })).await;
    come_in(&app, 2, "Zebulon again", "u/Zebulon").await;
    reply(&app, 3).await;
    due(&app, 4, "2027-03-10").await;
    app.tick_all().await;
    assert_eq!(hook.take().iter().filter(|delivery| delivery.body.contains("Zebulon")).count(), 3);

    app.ok("forget", json!({ "opportunity_id": forgotten["opportunity"]["id"] })).await;
    app.log(json!({ "url": thread(4), "do_not_contact": true })).await;
    assert!(!app.table_text().to_lowercase().contains("zebulon"));
    hook.answer(200);
    app.tick_all().await;

    let [replies, digest] = hook.take().try_into().unwrap();
    assert_eq!(column(&replies, "replies", "summary"), ["Reply 3"]);
    let lists = ["unanswered", "due", "new"].map(|list| column(&digest, list, "title"));
    assert_eq!(lists, [vec!["Thread 3"], vec![], vec![]]);
}
