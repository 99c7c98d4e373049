//! What a report costs, in a small project and in a large one.

use chrono::TimeDelta;
use growthlog::app::App;
use growthlog::calls::{Caller, Request};
use growthlog::domain::change::Change;
use growthlog::domain::ids::WorkspaceId;
use growthlog::domain::opportunity::event::{Action, Body, Edit};
use growthlog::domain::opportunity::loaded::LoadedOpportunity;
use growthlog::domain::opportunity::stage::Stage;
use growthlog::domain::opportunity::subject::{Subject, Target};
use growthlog::domain::place::Place;
use growthlog::domain::report::MAX_RECORDS;
use growthlog::domain::time::Time;
use growthlog::store::{Store, Want};
use growthlog::{accounts, tools};
use serde_json::json;

use super::app;
use crate::support::thread;

/// Records an event on each of these threads, many to a transaction.
async fn record(app: &App, workspace: &WorkspaceId, threads: impl Iterator<Item = usize>, body: Body, at: Time) {
    let project = app.store.workspace(workspace).await.unwrap().projects.remove(0);
    let salt = project.salt.clone();
    let records = app.store.records(project);
    let target = |n| Target::Subject(Subject::Place(Place::parse(&thread(n)).unwrap()));
    for targets in threads.map(target).collect::<Vec<_>>().chunks(40) {
        let wants = targets.iter().map(|target| Want::Opportunity(target.id(&salt))).chain([Want::Catalog]);
        let batch = records.get(wants.collect()).await.unwrap();
        let mut change = Change::new(batch.catalog().unwrap());
        for target in targets {
            let stored = batch.opportunity(&target.id(&salt)).unwrap();
            let loaded = LoadedOpportunity::open(target, &salt, stored, at).unwrap();
            loaded.record(body.clone(), "test", &salt, &Default::default(), at, &mut change).unwrap();
        }
        assert!(records.commit(&change).await.unwrap());
    }
}

fn reaching(stage: Stage, occurred_at: Time) -> Body {
    let summary = "Replied with a comparison of three tools, and offered a call".into();
    let action = Action { kind: "comment".into(), summary, stage: Some(stage), occurred_at, ..Action::default() };
    Body::Action(Box::new(action))
}

#[tokio::test]
async fn a_weeks_report_costs_the_same_after_five_years() {
    let mut costs = Vec::new();
    for years in [0, 5] {
        let app = app().await;
        let now = app.app.now();
        for year in 1..=years {
            let then = now - TimeDelta::days(365 * year as i64);
            record(&app.app, &app.workspace, year * 100..year * 100 + 40, reaching(Stage::Replied, then), then).await;
        }
        record(&app.app, &app.workspace, 0..20, reaching(Stage::Contacted, now), now).await;
        app.wire.take_tally();
        assert_eq!(app.ok("get_report", json!({})).await["totals"]["contacted"], 20);
        let tally = app.wire.take_tally();
        costs.push((tally.trips, tally.read_units, tally.write_units));
    }
    assert_eq!(costs[0], costs[1]);
}

#[tokio::test]
async fn a_sheet_that_gives_an_old_opportunity_its_stage_is_counted() {
    let app = app().await;
    let now = app.app.now();
    let long_ago = now - TimeDelta::days(400);
    let row = |stage, last_contact| Body::Edit(Box::new(Edit { stage, last_contact, ..Edit::default() }));
    record(&app.app, &app.workspace, 0..1, row(None, None), long_ago).await;
    record(&app.app, &app.workspace, 0..1, row(Some(Stage::Contacted), None), now).await;
    record(&app.app, &app.workspace, 1..2, row(Some(Stage::Contacted), Some(now)), long_ago).await;
    assert_eq!(app.ok("get_report", json!({})).await["totals"]["contacted"], 2);
}

#[tokio::test]
async fn a_large_report_reads_ranges_and_misses_nothing() {
    let app = app().await;
    let now = app.app.now();
    let long_ago = now - TimeDelta::days(400);
    record(&app.app, &app.workspace, 0..100, reaching(Stage::Contacted, long_ago), long_ago).await;
    record(&app.app, &app.workspace, 100..1150, reaching(Stage::Contacted, now), now).await;
    app.wire.take_tally();
    let totals = app.ok("get_report", json!({})).await["totals"].take();
    assert_eq!([&totals["actions"], &totals["contacted"]], [1050, 1050]);
    assert!(app.wire.take_tally().read_units < 1050.0);
}

#[tokio::test]
#[ignore = "it fills a store with 31,000 records"]
async fn a_report_over_20000_records_and_the_refusal_past_the_limit() {
    let folder = tempfile::tempdir().unwrap();
    let app = App::new(Store::embedded(folder.path()).await.unwrap(), |_| None).unwrap();
    let workspace = accounts::create_workspace(&app, "large", chrono_tz::UTC).await.unwrap().id;
    let request =
        Request::new(Caller::Operator { workspace: workspace.clone(), name: "test".into() }, "http://localhost");
    let days_ago = |days| app.now() - TimeDelta::days(days);
    let report_of = async |arguments| tools::call(&app, &request, "get_report", Ok(arguments)).await;
    for stage in [Stage::Contacted, Stage::Replied, Stage::WillingToTalk, Stage::Converted] {
        record(&app, &workspace, 0..5000, reaching(stage, days_ago(3)), days_ago(3)).await;
    }
    for by in ["channel", "community"] {
        let report = report_of(json!({ "by": by })).await;
        assert_eq!(report.unwrap()["totals"]["actions"], 20_000);
    }

    let more = 5000..5000 + MAX_RECORDS - 19_000;
    record(&app, &workspace, more, reaching(Stage::Contacted, days_ago(60)), days_ago(60)).await;
    let refusal = report_of(json!({ "since": days_ago(90).date_naive() })).await.unwrap_err();
    let report = report_of(json!({ "since": refusal.details["since"] })).await;
    assert_eq!(report.unwrap()["totals"]["actions"], 20_000);
}
