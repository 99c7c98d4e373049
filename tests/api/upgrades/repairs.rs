//! Repairs: after a restore that holds half of a transaction, and while calls come in.

use std::time::Duration;

use growthlog::progress::Silent;
use growthlog::upgrade;
use serde_json::{Value, json};

use crate::files::view;
use crate::support::table::{key_of, sort_key};
use crate::support::{TestApp, action, thread};

const NOW: &str = "2031-03-04T05:06:07Z";

/// As `growthlog check --repair` does it, but for the wait for calls in flight.
async fn rebuild(app: &TestApp) {
    app.mark_as_rebuilding().await;
    upgrade::after_import(&app.app, &app.workspace, &app.project().await, &mut Silent).await.unwrap();
}

/// What the read tools say of a table that holds `items`, once it is repaired.
async fn repaired_view(app: &TestApp, items: &[Value]) -> Value {
    let restored = TestApp::on_items(items, &app.workspace.0, &app.key).await.stopped_at(NOW);
    rebuild(&restored).await;
    assert_eq!(restored.differences().await, [""; 0]);
    view(&restored).await
}

/// Makes the call. Then, for each item that it wrote, repairs a copy of the table in which that write is missing.
async fn assert_whole_or_absent(app: &TestApp, tool: &str, arguments: Value) -> Value {
    let (items_before, view_before) = (app.wire.items(), view(app).await);
    let result = app.ok(tool, arguments).await;
    let (items_after, view_after) = (app.wire.items(), view(app).await);
    let is_written = |item: &&Value| !items_before.contains(item) && !sort_key(item).starts_with("K#");
    for missing in items_after.iter().filter(is_written) {
        let earlier = items_before.iter().filter(|item| key_of(item) == key_of(missing));
        let items: Vec<_> = items_after.iter().filter(|item| *item != missing).chain(earlier).cloned().collect();
        let found = repaired_view(app, &items).await;
        let is_right = found == view_before || found == view_after;
        assert!(
            is_right,
            "{tool} without {}:\n{found}\nbefore:\n{view_before}\nafter:\n{view_after}",
            sort_key(missing)
        );
    }
    result
}

#[tokio::test]
async fn a_call_of_which_a_restore_holds_a_part_is_there_whole_or_not_at_all() {
    let app = TestApp::new().await.stopped_at(NOW);
    let experiment = app.experiment("signup", 5).await;
    let log = async |arguments| assert_whole_or_absent(&app, "log_action", action(arguments)).await;

    let first = log(json!({ "url": thread(1), "stage": "contacted" })).await["opportunity"]["id"].take();
    let link = json!({ "type": "link", "url": "https://acme.example.com/", "experiment_id": experiment });
    let code = assert_whole_or_absent(&app, "track", link).await["link"]["code"].take();
    app.log(json!({ "url": thread(1), "link_code": code })).await;
    let signup = log(json!({ "link_code": code, "stage": "converted", "outcome": { "type": "signup" } })).await;
    assert_whole_or_absent(&app, "undo_action", json!({ "action_id": signup["action_id"] })).await;

    let second = app.log(json!({ "url": thread(2), "stage": "replied" })).await["opportunity"]["id"].take();
    assert_whole_or_absent(&app, "merge_opportunities", json!({ "from_id": second, "into_id": first })).await;
}

#[tokio::test]
async fn after_a_repair_a_retry_leaves_one_action_whichever_write_the_restore_lacks() {
    let app = TestApp::new().await;
    let call = action(json!({ "url": thread(1), "stage": "contacted", "idempotency_key": "once" }));
    let logged = app.ok("log_action", call.clone()).await;
    let whole = app.wire.items();
    app.undo(&logged).await;

    let without = |prefix| whole.iter().filter(|item| !sort_key(item).starts_with(prefix)).cloned().collect::<Vec<_>>();
    let receipts = whole.iter().filter(|item| sort_key(item).starts_with("I#")).cloned();
    let undone_with_receipt = app.wire.items().into_iter().chain(receipts).collect();
    for items in [without("I#"), without("A#"), without("O#"), undone_with_receipt] {
        let restored = TestApp::on_items(&items, &app.workspace.0, &app.key).await;
        assert!(!restored.differences().await.is_empty());
        rebuild(&restored).await;

        restored.ok("log_action", call.clone()).await;

        let actions = restored.all("list_actions", "actions", json!({})).await;
        assert_eq!(actions.iter().filter(|action| action["undone"] == false).count(), 1);
        assert_eq!(restored.differences().await, [""; 0]);
    }
}

#[tokio::test]
async fn a_repair_leaves_the_keys_of_forgotten_actions_and_of_batches_spent() {
    let app = TestApp::new().await;
    let keyed = |n: usize| action(json!({ "url": thread(n), "idempotency_key": format!("key {n}") }));
    let batch = json!({ "actions": [action(json!({ "url": thread(3) }))], "idempotency_key": "batch" });
    let (first, second) = (app.ok("log_action", keyed(1)).await, app.ok("log_action", keyed(2)).await);
    app.ok("log_actions", batch.clone()).await;
    app.ok("forget", json!({ "action_id": first["action_id"] })).await;
    app.ok("forget", json!({ "opportunity_id": second["opportunity"]["id"] })).await;
    assert_eq!(app.differences().await, [""; 0]);

    rebuild(&app).await;

    for (tool, arguments) in [("log_action", keyed(1)), ("log_action", keyed(2)), ("log_actions", batch)] {
        assert_eq!(app.ok(tool, arguments).await["duplicate"], true);
    }
}

#[tokio::test]
async fn an_interrupted_forget_can_be_finished_after_a_repair() {
    let app = TestApp::new().await;
    let person = json!({ "opportunity_id": app.log(json!({ "url": thread(1) })).await["opportunity"]["id"] });
    app.ok("dismiss", json!({ "urls": [thread(1)], "reason": "Quellmann is a rival" })).await;
    assert!(app.kill_at(1, app.ok("forget", person.clone())).await);
    rebuild(&app).await;
    assert_eq!(app.differences().await, [""; 0]);

    app.ok("forget", person).await;

    assert!(!app.table_text().contains("Quellmann"));
}

#[tokio::test]
async fn a_call_that_was_under_way_when_a_repair_began_counts_once() {
    let app = TestApp::new().await;
    app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
    let project = app.project().await;

    // This call is admitted, and then held up at its commit for longer than a rebuild of this project takes.
    let mut slow = Box::pin(app.log(json!({ "outcome": { "type": "signup" } })));
    let (at_commit, mut is_at_commit) = tokio::sync::watch::channel(false);
    app.wire.inject(move |operation, _| {
        at_commit.send_modify(|is_there| *is_there |= operation == "TransactWriteItems");
        None
    });
    tokio::select! {
        biased;
        _ = is_at_commit.wait_for(|is_there| *is_there) => {}
        _ = &mut slow => panic!("it should be held up"),
    }
    let (at_deletion, mut is_at_deletion) = tokio::sync::watch::channel(false);
    app.wire.inject(move |_, request| {
        at_deletion.send_modify(|is_there| *is_there |= request.to_string().contains("\"Delete\""));
        None
    });
    let repair = async { upgrade::repair(&app.app, &app.workspace, &project, &mut Silent).await };
    let next_call = async {
        while !app.project().await.is_rebuilding {}
        app.briefing().await
    };
    let slow_call = async {
        let has_begun = tokio::time::timeout(Duration::from_millis(300), is_at_deletion.wait_for(|it| *it)).await;
        assert!(has_begun.is_err(), "the next call did not wait for calls in flight");
        slow.await
    };
    let (repaired, briefing, _) = tokio::join!(repair, next_call, slow_call);
    repaired.unwrap();
    assert_eq!(briefing["outcomes"][0]["count"], 1);
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn killed_at_any_write_it_still_carries_a_request_to_stop_to_the_persons_other_posts() {
    let app = TestApp::new().await.stopped_at(NOW);
    for post in 1..=3 {
        app.log(json!({ "url": thread(post), "author": "u/anna" })).await;
    }
    let mut items = app.wire.items();
    app.log(json!({ "url": thread(1), "do_not_contact": true })).await;
    // The table has the request's event and nothing that follows from it, not even the list of her posts.
    items.retain(|item| !sort_key(item).starts_with("A#") && !sort_key(item).starts_with("P#"));
    items.extend(app.wire.items().into_iter().filter(|item| sort_key(item).starts_with("A#")));

    for writes in 1.. {
        let restored = TestApp::on_items(&items, &app.workspace.0, &app.key).await.stopped_at(NOW);
        let was_killed = restored.kill_at(writes, rebuild(&restored)).await;
        rebuild(&restored).await;
        let found = restored.ok("get_opportunity", json!({ "url": thread(3) })).await;
        assert_eq!(found["opportunity"]["do_not_contact"], true, "killed at write {writes}");
        assert_eq!(restored.differences().await, [""; 0]);
        if !was_killed {
            return assert!(writes > 8);
        }
    }
}
