//! Replies, outcomes and matches: each is told once, soon after it is recorded.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use growthlog::domain::notification::position::Position;
use growthlog::domain::time::Time;
use growthlog::files::export::Format;
use proptest::prelude::*;
use serde_json::json;

use super::{column, come_in, morning, replies, reply, target};
use crate::files::{export, import};
use crate::support::{BASE_URL, seeded, thread};

#[tokio::test]
async fn replies_and_outcomes_go_at_the_next_tick_and_once() {
    let app = morning().await;
    reply(&app, 0).await;
    let hook = target(&app, "webhook", "reply,outcome").await;
    let opening = reply(&app, 1).await;
    app.log(json!({ "url": thread(2), "stage": "contacted" })).await;
    let last_year = json!({ "direction": "in", "summary": "Long ago", "occurred_at": "2026-01-05" });
    app.log(json!({ "url": thread(2), "action": last_year })).await;
    app.ok("undo_action", json!({ "action_id": reply(&app, 3).await["action_id"] })).await;
    app.log(json!({ "outcome": { "type": "signup" } })).await;
    let ours = json!({ "direction": "out", "summary": "Sold" });
    app.log(json!({ "url": thread(2), "action": ours, "outcome": { "type": "payment", "value": 49, "unit": "usd" } }))
        .await;

    tokio::join!(app.tick(), app.tick(), app.tick_all());

    let [replies, outcomes] = hook.take().try_into().unwrap();
    assert_eq!((&replies.json["type"], &outcomes.json["type"]), (&json!("reply"), &json!("outcome")));
    assert_eq!(column(&replies, "replies", "summary"), ["Reply 1", "Long ago"]);
    let first = &replies.json["data"]["replies"][0];
    assert_eq!(first["action_id"], opening["action_id"]);
    let id = opening["opportunity"]["id"].as_str().unwrap();
    assert_eq!(first["console_url"], format!("{BASE_URL}/console/opportunities/{id}?project=acme-crm"));
    let outcomes = &outcomes.json["data"]["outcomes"];
    assert_eq!((&outcomes[0]["outcome"]["type"], &outcomes[1]["outcome"]["value"]), (&json!("signup"), &json!(49)));
    for _ in 0..4 {
        app.advance(TimeDelta::minutes(1));
        app.tick().await;
    }
    assert_eq!(hook.take(), []);
}

#[tokio::test]
async fn a_reply_that_the_index_shows_late_is_not_missed() {
    let app = morning().await;
    let hook = target(&app, "webhook", "reply").await;
    let slow_clock = app.stopped_at(&(app.app.now() + TimeDelta::seconds(1)).to_rfc3339());
    app.advance(TimeDelta::seconds(30));
    reply(&app, 1).await;
    app.tick().await;
    assert_eq!(column(&hook.one(), "replies", "summary"), ["Reply 1"]);

    reply(&slow_clock, 2).await;
    app.advance(TimeDelta::minutes(1));
    app.tick().await;

    assert_eq!(column(&hook.one(), "replies", "summary"), ["Reply 2"]);
}

#[test]
fn a_position_meets_each_entry_once_however_late_and_however_the_lists_are_cut() {
    let at = |seconds: i64| Time::from_timestamp(1_800_000_000 + seconds, 0).unwrap();
    let entries = prop::collection::vec((0..600i64, 0..110i64), 0..40);
    let check = |(mut entries, page): (Vec<(i64, i64)>, usize)| {
        entries.sort();
        let mut position = Position::at(at(0));
        let mut met = Vec::new();
        for now in (0..3600).step_by(60) {
            let visible = entries.iter().enumerate().filter(|(_, (time, lag))| time + lag <= now);
            let limit = position.to_list(page);
            let listed: Vec<_> = visible.filter(|(_, (time, _))| at(*time) >= position.from).take(limit).collect();
            let cut_at = listed.get(limit - 1).map(|(_, (time, _))| at(*time));
            met.extend(
                listed.iter().filter(|(id, (time, _))| position.pass(at(*time), &id.to_string())).map(|it| it.0),
            );
            position.advance(cut_at.unwrap_or(at(now)), at(now));
        }
        met.sort();
        prop_assert_eq!(met, Vec::from_iter(0..entries.len()));
        prop_assert_eq!(position.to_list(0), 0);
        Ok(())
    };
    seeded(100).run(&(entries, 1..5usize), check).unwrap();
}

#[test]
fn a_burst_neither_hides_a_late_entry_nor_repeats_one_nor_stays_remembered() {
    let at = |millis: i64| Time::from_timestamp_millis(1_800_000_000_000 + millis).unwrap();
    let mut position = Position::at(at(0));
    let pass_burst = |position: &mut Position| (0..2000).filter(|n| position.pass(at(n * 5), &n.to_string())).count();
    assert_eq!(pass_burst(&mut position), 2000);
    position.advance(at(11_000), at(11_000));

    assert!(position.pass(at(1), "a call that began with the burst, and ended after the tick"));
    assert_eq!(pass_burst(&mut position), 0);

    position.advance(at(71_000), at(71_000));
    assert!(position.to_list(0) < 1600);
    assert_eq!(pass_burst(&mut position), 0);
}

#[tokio::test]
async fn a_program_gets_all_of_a_burst_and_a_chat_one_message_with_a_count() {
    let app = morning().await;
    let (hook, slack) = (target(&app, "webhook", "reply").await, target(&app, "slack", "reply").await);
    replies(&app, 0..60).await;

    app.tick().await;

    let deliveries = hook.take();
    let told: Vec<_> = deliveries.iter().flat_map(|delivery| column(delivery, "replies", "action_id")).collect();
    assert_eq!((deliveries.len(), told.len(), BTreeSet::from_iter(&told).len()), (2, 60, 60));
    let text = slack.one().json["text"].take().to_string();
    assert!(text.contains("60 replies") && text.contains("…and 50 more"), "{text}");
}

#[tokio::test]
async fn a_payment_that_is_credited_later_is_told_once() {
    for ticks_between in [0, 1, 5] {
        let app = morning().await;
        let hook = target(&app, "webhook", "outcome").await;
        app.log(json!({ "outcome": { "type": "payment", "customer": "cus_1" } })).await;
        for _ in 0..ticks_between {
            app.tick().await;
            app.advance(TimeDelta::minutes(1));
        }
        app.log(json!({ "url": thread(1), "outcome": { "type": "signup", "customer": "cus_1" } })).await;
        app.tick().await;

        let bodies: String = hook.take().into_iter().map(|delivery| delivery.body).collect();
        assert_eq!([r#""payment""#, r#""signup""#].map(|kind| bodies.matches(kind).count()), [1, 1], "{bodies}");
    }
}

#[tokio::test]
async fn an_import_and_a_rebuild_tell_of_nothing() {
    let app = morning().await;
    let hook = target(&app, "webhook", "reply,match").await;
    let other = app.another_workspace().await;
    replies(&other, 0..3).await;
    import(&app, &export(&other, Format::Jsonl).await).await;
    reply(&app, 9).await;
    app.mark_as_rebuilding().await;

    for _ in 0..3 {
        app.tick().await;
    }

    assert_eq!(column(&hook.one(), "replies", "summary"), ["Reply 9"]);
}

#[tokio::test]
async fn new_threads_are_told_once_unless_they_are_off_limits() {
    let app = morning().await;
    come_in(&app, 0, "From before", "u/old").await;
    let hook = target(&app, "webhook", "match").await;
    app.log(json!({ "url": thread(9), "author": "u/stop", "do_not_contact": true })).await;
    come_in(&app, 1, "Which CRM?", "u/anna").await;
    come_in(&app, 2, "By someone who asked us to stop", "u/stop").await;
    come_in(&app, 3, "Dismissed", "u/bob").await;
    app.ok("dismiss", json!({ "urls": [thread(3)] })).await;

    for _ in 0..4 {
        app.tick().await;
        app.advance(TimeDelta::minutes(1));
    }

    let delivery = hook.one();
    assert_eq!(delivery.json["type"], "match");
    assert_eq!(column(&delivery, "matches", "title"), ["Which CRM?"]);
}

#[tokio::test]
async fn an_idle_target_costs_its_lease_and_a_few_reads_and_logging_costs_no_more() {
    let app = morning().await;
    reply(&app, 1).await;
    app.wire.take_tally();
    reply(&app, 2).await;
    let without = app.wire.take_tally();
    target(&app, "webhook", "digest,reply,outcome,match").await;
    app.wire.take_tally();
    reply(&app, 3).await;
    let with = app.wire.take_tally();
    assert_eq!((with.trips, with.write_units), (without.trips, without.write_units));
    for _ in 0..2 {
        app.tick().await;
        app.advance(TimeDelta::seconds(130));
    }
    app.wire.take_tally();

    assert_eq!(app.tick().await.ran, 1);

    let idle = app.wire.take_tally();
    assert!(idle.write_units <= 6.0 && idle.read_units <= 4.5, "{idle:?}");
}
