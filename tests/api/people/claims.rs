//! A claim gives a thread to one agent at a time.

use chrono::TimeDelta;
use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use super::{advice, assert_refused, logged_on, merge, verdict};
use crate::support::wire::Fault;
use crate::support::{TestApp, thread};

async fn claim(app: &TestApp, url: &str, key: &str) -> Value {
    app.ok("claim", json!({ "targets": [{ "url": url }], "idempotency_key": key })).await
}

fn verdicts(result: &Value) -> Vec<&str> {
    result["targets"].as_array().unwrap().iter().map(|target| target["verdict"].as_str().unwrap()).collect()
}

fn goes(results: &[Value]) -> usize {
    results.iter().flat_map(verdicts).filter(|verdict| *verdict == "go").count()
}

#[tokio::test]
async fn of_sixteen_agents_exactly_one_gets_go_whatever_the_store_does() {
    for seed in 0..4 {
        let app = TestApp::new().await;
        let mut random = StdRng::seed_from_u64(seed);
        app.wire.inject(move |operation, _| match random.random_range(0..5) {
            0 if operation == "TransactWriteItems" => Some(Fault::LoseReply),
            1 if operation == "TransactWriteItems" => Some(Fault::Conflict(0)),
            _ => None,
        });
        let spellings = [thread(1), "https://redd.it/1a1".into()];
        let results =
            join_all((0..16).map(|n| app.ok("claim", json!({ "targets": [{ "url": spellings[n % 2] }] })))).await;
        assert_eq!(goes(&results), 1, "seed {seed}");
        assert_eq!(results.iter().flat_map(verdicts).filter(|verdict| *verdict == "claimed").count(), 15);
    }
}

#[tokio::test]
async fn a_claim_is_its_holders_until_it_runs_out_or_an_action_is_logged() {
    let app = TestApp::new().await;
    let before = app.briefing().await;
    let first = claim(&app, &thread(1), "mine").await;
    assert_eq!(app.briefing().await, before);
    app.advance(TimeDelta::minutes(14));
    assert_eq!(claim(&app, &thread(1), "mine").await, first);
    let theirs = claim(&app, &thread(1), "theirs").await["targets"][0].take();
    assert_eq!((&theirs["verdict"], &theirs["until"]), (&json!("claimed"), &first["targets"][0]["until"]));
    assert!(theirs["reason"].as_str().unwrap().starts_with("admin has claimed it until 2"));
    assert_eq!(advice(&app, json!({ "url": thread(1), "claim_id": first["claim_id"] })).await["verdict"], "go");

    app.advance(TimeDelta::minutes(2));
    assert_eq!(verdicts(&claim(&app, &thread(1), "theirs").await), ["go"]);
    app.ok("track", json!({ "type": "opportunity", "url": thread(1) })).await;
    assert_eq!(verdict(&app, &thread(1)).await, "claimed");
    app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
    assert_eq!(verdicts(&claim(&app, &thread(1), "theirs").await), ["answered"]);
}

#[tokio::test]
async fn one_opportunity_is_claimed_once_by_whatever_name() {
    let app = TestApp::new().await;
    let reply = format!("{}k1aaaaa/", thread(1));
    let post = logged_on(&app, json!({ "url": thread(1), "action": { "direction": "in", "url": reply } })).await;
    let contact = logged_on(&app, json!({ "contact": "Anna" })).await;
    merge(&app, &post, &contact).await;
    let targets = json!([{ "url": reply }, { "url": thread(2) }, { "contact": "anna" }, { "url": thread(1) }]);
    let result = app.ok("claim", json!({ "targets": targets })).await;
    assert_eq!(verdicts(&result), ["go", "go", "claimed", "claimed"]);
    assert_eq!(
        [&result["targets"][0]["opportunity_id"], &result["targets"][1]["opportunity_id"]],
        [&contact, &Value::Null]
    );
    assert_eq!(verdict(&app, &thread(1)).await, "claimed");
}

#[tokio::test]
async fn claims_at_once_do_not_pass_a_communitys_limit() {
    let app = TestApp::new().await;
    app.ok("remember", json!({ "community": "r/saas", "max_per_week": 4 })).await;
    app.log(json!({ "url": thread(0), "stage": "contacted" })).await;
    let two = |n: usize| json!({ "targets": [{ "url": thread(n) }, { "url": thread(n + 20) }] });
    let results = join_all((1..7).map(|n| app.ok("claim", two(n)))).await;
    assert_eq!(goes(&results), 3);

    // A claimed thread that is then answered counts once, also while the index does not show that yet.
    app.wire.freeze_indexes();
    let won = (1..7).find(|n| verdicts(&results[n - 1])[0] == "go").unwrap();
    app.log(json!({ "url": thread(won), "stage": "contacted" })).await;
    assert_eq!(verdict(&app, &thread(50)).await, "too_often");
    app.advance(TimeDelta::minutes(16));
    assert_eq!(verdict(&app, &thread(50)).await, "go");
}

#[tokio::test]
async fn bad_targets_are_named_and_nothing_is_claimed() {
    let app = TestApp::new().await;
    let too_many: Vec<_> = (0..26).map(|n| json!({ "url": thread(n) })).collect();
    assert_refused(&app, "claim", json!({ "targets": too_many }), "targets", "25").await;
    assert_refused(&app, "claim", json!({ "targets": [] }), "targets", "").await;
    let after_a_good_one = |target| json!({ "targets": [{ "url": thread(1) }, target] });
    assert_refused(
        &app,
        "claim",
        after_a_good_one(json!({ "url": thread(2), "contact": "Anna" })),
        "targets[1]",
        "`url`",
    )
    .await;
    let no_platform = after_a_good_one(json!({ "contact": "Anna", "author": "@anna" }));
    assert_refused(&app, "claim", no_platform, "targets[1].author", "profile's URL").await;
}
