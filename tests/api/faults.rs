//! No fault or race loses an action, or records one twice.

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::wire::Fault::{self, *};
use crate::support::{TestApp, action, thread};

const COMMIT: &str = "TransactWriteItems";

fn call(n: usize) -> Value {
    action(json!({ "url": thread(n), "stage": "contacted", "outcome": { "type": "signup" } }))
}

async fn assert_recorded(app: &TestApp, actions: usize, opportunities: usize) {
    app.wire.heal();
    let briefing = app.briefing().await;
    assert_eq!(app.all("list_actions", "actions", json!({})).await.len(), actions);
    assert_eq!(briefing["outcomes"][0]["count"].as_u64().unwrap_or(0), actions as u64);
    assert_eq!(briefing["funnel"]["contacted"], opportunities);
}

#[tokio::test]
async fn the_servers_own_retries_record_once_without_a_key() {
    let app = TestApp::with([("GROWTHLOG_CONFLICT_RETRIES", "0")]).await;
    let cases: [&[Fault]; 14] = [
        &[LoseReply],
        &[LoseReply, LoseReply, Throttle],
        &[LoseReply, Conflict(0), Conflict(3)],
        &[ServerError, ServerError],
        &[Throttle; 5],
        &[ThrottleInside; 3],
        &[Conflict(0), Conflict(1)],
        &[Conflict(2); 6],
        &[Conflict(2), LoseReply],
        &[LoseReply, InProgress, InProgress],
        &[LoseReply, InProgress, Conflict(0)],
        &[StaleConnection, InProgress],
        &[StaleConnection; 3],
        &[NeverSent, NeverSent, Conflict(2)],
    ];
    for (n, faults) in cases.iter().enumerate() {
        app.wire.fail_next(COMMIT, faults);
        let result = app.ok("log_action", call(n)).await;
        assert_eq!((&result["opportunity"]["events"], &result["duplicate"]), (&json!(1), &Value::Null), "{faults:?}");
    }
    assert_recorded(&app, cases.len(), cases.len()).await;
}

#[tokio::test]
async fn a_call_killed_at_the_commit_is_found_by_its_retry() {
    let app = TestApp::new().await;
    let mut keyed = call(1);
    keyed["idempotency_key"] = "k".into();
    app.wire.take_tally();
    app.wire.fail_next(COMMIT, &[ApplyAndHang]);
    let victim = tokio::spawn({
        let (app, keyed) = (app.cold(), keyed.clone());
        async move { app.call("log_action", keyed).await }
    });
    app.wire.wait_for_transaction().await;
    victim.abort();
    app.wire.heal();
    assert_eq!(app.ok("log_action", keyed).await["duplicate"], true);
    assert_recorded(&app, 1, 1).await;
}

#[tokio::test]
async fn an_unprocessed_key_is_not_a_missing_item() {
    let app = TestApp::new().await;
    let keyed = action(json!({ "url": thread(1), "idempotency_key": "k" }));
    app.ok("log_action", keyed.clone()).await;
    app.wire.inject(|_, _| Some(Partial));
    assert_eq!(app.ok("log_action", keyed).await["duplicate"], true);
    assert_eq!(app.log(json!({ "url": thread(1) })).await["opportunity"]["events"], 2);
    assert_eq!(app.ok("get_opportunity", json!({ "url": thread(1) })).await["actions"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_store_that_does_not_recover_gives_our_503_and_never_a_409() {
    let failures = [
        (None, Hang),
        (Some(COMMIT), Hang),
        (None, Throttle),
        (Some(COMMIT), ThrottleInside),
        (Some(COMMIT), Conflict(0)),
        (None, ServerError),
        (None, NeverSent),
        (None, StaleConnection),
        (Some(COMMIT), InProgress),
    ];
    join_all(failures.map(async |(only, fault)| {
        let app = TestApp::new().await.impatient();
        app.wire.inject(move |operation, _| only.is_none_or(|only| only == operation).then_some(fault));
        assert_eq!(app.refused("log_action", call(1)).await, (503, "unavailable".into()), "{fault:?}");
        assert_recorded(&app.cold(), 0, 0).await;
    }))
    .await;
}

#[tokio::test]
async fn an_outcome_that_stays_unknown_is_a_503_that_the_key_resolves() {
    let app = TestApp::new().await;
    let mut keyed = call(1);
    keyed["idempotency_key"] = "k".into();
    app.wire.inject(|operation, _| (operation == COMMIT).then_some(LoseReply));
    assert_eq!(app.impatient().refused("log_action", keyed.clone()).await, (503, "unavailable".into()));
    app.wire.heal();
    app.ok("log_action", keyed).await;
    assert_recorded(&app, 1, 1).await;
}

#[tokio::test]
async fn a_lost_reply_does_not_bill_a_call_twice() {
    let app = TestApp::new().await;
    app.wire.fail_next("UpdateItem", &[LoseReply]);
    app.ok("log_action", call(1)).await;
    assert_eq!(app.ok("get_usage", json!({})).await["calls"], 2);
}

#[tokio::test]
async fn an_update_that_was_never_sent_is_sent_again() {
    let app = TestApp::new().await;
    let code = app.link(json!({})).await;
    app.wire.fail_next("UpdateItem", &[NeverSent, NeverSent]);
    app.ok("log_action", call(1)).await;
    assert_eq!(app.ok("get_usage", json!({})).await["calls"], 3);

    app.wire.fail_next("UpdateItem", &[NeverSent, NeverSent]);
    assert_eq!(app.click(&code).await.status, 302);
    assert_eq!(app.ok("list_links", json!({})).await["links"][0]["clicks"], 1);
}

#[tokio::test]
async fn a_stale_connection_fails_no_call() {
    let app = TestApp::new().await;
    let mut stale = 3;
    app.wire.inject(move |_, _| {
        stale -= 1;
        (stale >= 0).then_some(StaleConnection)
    });
    app.ok("log_action", call(1)).await;
    assert_recorded(&app, 1, 1).await;
}

#[tokio::test]
async fn the_wire_can_show_a_query_half_of_a_transaction() {
    let app = TestApp::new().await;
    app.ok("log_action", call(1)).await;
    app.ok("log_action", call(1)).await;
    let items = app.wire.items();
    let is_event =
        |item: &&Value| ["A#", "B#"].iter().any(|start| item["sk"]["S"].as_str().unwrap().starts_with(start));
    let project = &items.iter().find(is_event).unwrap()["pk"];
    let query = json!({
        "TableName": "growthlog",
        "KeyConditionExpression": "pk = :project",
        "ExpressionAttributeValues": { ":project": project },
    });
    let events_seen = async || {
        let reply = app.wire.clone().answer("Query".into(), query.to_string().into()).await.unwrap();
        let page: Value = serde_json::from_str(&reply.body).unwrap();
        page["Items"].as_array().unwrap().iter().filter(is_event).count()
    };

    app.wire.fail_next("Query", &[HalfTransaction]);
    assert_eq!([events_seen().await, events_seen().await], [1, 2]);
    assert_eq!(app.wire.items(), items);
}

#[tokio::test]
async fn eight_calls_at_once_on_one_opportunity_all_succeed() {
    let app = TestApp::new().await;
    let results = join_all((0..8).map(|_| app.ok("log_action", call(1)))).await;
    let mut events: Vec<_> = results.iter().map(|result| result["opportunity"]["events"].as_u64().unwrap()).collect();
    events.sort();
    assert_eq!(events, [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_recorded(&app, 8, 1).await;
}

#[tokio::test]
async fn sixteen_calls_at_once_in_one_experiment_all_succeed_even_with_no_retries() {
    let app = TestApp::with([("GROWTHLOG_CONFLICT_RETRIES", "0")]).await;
    let experiment = app.experiment("contacted", 20).await;
    // Each site is a new channel, so they contend for the catalog too.
    let call = |n| json!({ "url": format!("https://site{n}.example.com/"), "stage": "contacted", "experiment_id": experiment });
    join_all((0..16).map(|n| app.log(call(n)))).await;
    let briefing = app.briefing().await;
    assert_eq!(
        (&briefing["experiments"][0]["current"], briefing["channels"].as_array().unwrap().len()),
        (&json!(16), 16)
    );
}

#[tokio::test]
async fn with_no_retries_the_loser_gets_409_and_records_nothing() {
    let app = TestApp::with([("GROWTHLOG_CONFLICT_RETRIES", "0")]).await;
    let keyed = |key: usize| {
        let mut call = call(1);
        call["idempotency_key"] = key.into();
        call
    };
    let responses = join_all([1, 2].map(|key| app.call("log_action", keyed(key)))).await;
    let loser = responses.iter().position(|response| response.status == 409).unwrap();
    assert_eq!((&responses[loser].json["code"], responses[1 - loser].status), (&json!("conflict"), 200));
    assert_recorded(&app, 1, 1).await;
    assert_eq!(app.ok("log_action", keyed(loser + 1)).await["opportunity"]["events"], 2);
}

#[tokio::test]
async fn undos_merges_and_logs_that_race_leave_the_figures_exact() {
    let app = TestApp::new().await;
    let logged = join_all((0..3).map(|n| app.ok("log_action", call(n)))).await;
    let id = |n: usize| &logged[n]["opportunity"]["id"];
    let merge = |from, into| app.ok("merge_opportunities", json!({ "from_id": id(from), "into_id": id(into) }));
    let undo = || app.ok("undo_action", json!({ "action_id": logged[0]["action_id"] }));
    tokio::join!(
        merge(0, 1),
        merge(1, 0),
        merge(2, 0),
        undo(),
        undo(),
        app.ok("log_action", call(0)),
        app.ok("log_action", call(2))
    );
    let briefing = app.briefing().await;
    assert_eq!(
        [&briefing["funnel"]["contacted"], &briefing["funnel"]["discovered"], &briefing["outcomes"][0]["count"]],
        [1, 0, 4]
    );
    assert_eq!(app.ok("get_opportunity", json!({ "url": thread(1) })).await["opportunity"]["events"], 4);
}
