//! Ticks and leases, shown on the job that carries a rebuild on.

use std::time::Duration;

use chrono::TimeDelta;
use growthlog::progress::Silent;
use growthlog::upgrade;
use serde_json::json;

use crate::support::{TestApp, thread};

/// Leaves the project as a call does that ran out of time in a large rebuild.
async fn with_unfinished_rebuild(app: TestApp) -> TestApp {
    app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
    app.mark_as_rebuilding().await;
    let project = app.project().await;
    let refused = upgrade::advance(&app.app, &app.workspace, &project, Some(Duration::ZERO), &mut Silent).await;
    assert_eq!(refused.unwrap_err().status, 503);
    app
}

#[tokio::test]
async fn an_idle_tick_is_one_query_and_notes_its_time_every_five_minutes() {
    let app = TestApp::new().await;
    app.tick().await;
    let first = app.app.store.last_tick().await.unwrap().unwrap();
    app.advance(TimeDelta::minutes(4));
    app.wire.take_tally();

    app.cold().tick().await;

    let tally = app.wire.take_tally();
    assert_eq!((tally.operations, tally.write_units), (vec!["Query".to_owned()], 0.0));
    app.advance(TimeDelta::minutes(1));
    app.tick().await;
    assert!(app.app.store.last_tick().await.unwrap().unwrap() - first >= TimeDelta::minutes(5));
}

#[tokio::test]
async fn one_of_several_ticks_finishes_a_rebuild_and_the_job_ends() {
    let app = with_unfinished_rebuild(TestApp::new().await).await;

    let (first, second, third) = tokio::join!(app.tick(), app.tick(), app.tick_all());

    assert_eq!(first.ran + second.ran + third.ran, 1);
    assert!(!app.project().await.needs_rebuild());
    assert_eq!(app.tick_all().await.ran, 0);
}

#[tokio::test]
async fn the_job_of_a_killed_tick_waits_for_its_lease_to_end() {
    let app = with_unfinished_rebuild(TestApp::new().await).await;
    assert!(app.kill_at(1, app.tick()).await);
    assert_eq!(app.tick_all().await.ran, 0);

    app.advance(TimeDelta::minutes(1));

    assert_eq!(app.tick().await.ran, 1);
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_suspended_workspace_is_skipped_until_it_is_resumed() {
    let suspended = with_unfinished_rebuild(TestApp::new().await).await;
    let other = with_unfinished_rebuild(suspended.another_workspace().await).await;
    suspended.app.store.set_suspended(&suspended.workspace, true).await.unwrap();

    assert_eq!(other.tick().await.ran, 1);
    assert!(suspended.project().await.needs_rebuild());

    suspended.app.store.set_suspended(&suspended.workspace, false).await.unwrap();
    assert_eq!(other.tick().await.ran, 1);
    assert!(!suspended.project().await.needs_rebuild());
}
