//! The one rebuild behind upgrades, `check` and repairs.

mod commands;
mod interrupted;
mod repairs;

use growthlog::domain::opportunity::subject::Subject;
use growthlog::domain::place::Place;
use growthlog::files::export::Format;
use growthlog::files::import::Options;
use growthlog::progress::Silent;
use growthlog::upgrade;
use serde_json::{Value, json};

use crate::files::{export, forged, import_with};
use crate::support::table::{plain_table, sort_key};
use crate::support::{TestApp, action, thread};
use crate::version1::SEEN;
use crate::version1::intended::MERGED;
use crate::version1::opened::{edited_table, frozen_table};

async fn upgrade(app: &TestApp) {
    upgrade::advance(&app.app, &app.workspace, &app.project().await, None, &mut Silent).await.unwrap();
}

async fn opportunity(app: &TestApp, arguments: Value) -> Value {
    app.ok("get_opportunity", arguments).await["opportunity"].take()
}

#[tokio::test]
async fn undo_parts_two_that_the_upgrade_merged() {
    let app = frozen_table().await;
    for (_, into) in MERGED {
        let merged = app.ok("get_opportunity", json!({ "opportunity_id": into })).await;
        app.ok("undo_action", json!({ "action_id": merged["merged"][0]["action_id"] })).await;
    }
    // A repair must not take them for one post again.
    upgrade::repair(&app.app, &app.workspace, &app.project().await, &mut Silent).await.unwrap();

    for id in MERGED.into_iter().flat_map(|(from, into)| [from, into]) {
        let views = SEEN["views"].as_array().unwrap();
        let then = &views.iter().find(|call| call["arguments"]["opportunity_id"] == id).unwrap()["result"];
        let now = opportunity(&app, json!({ "opportunity_id": id })).await;
        for field in ["id", "url", "stage", "events", "next_followup_at"] {
            assert_eq!(now[field], then["opportunity"][field], "{field} of {id}");
        }
    }
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn log_action_costs_no_more_on_an_opportunity_that_the_upgrade_moved() {
    let app = frozen_table().await;
    upgrade(&app).await;
    let pointers: Vec<_> = app.wire.items().into_iter().filter(|item| item["moved_to"].is_object()).collect();
    assert!(!pointers.is_empty());
    for pointer in pointers {
        let id = sort_key(&pointer).strip_prefix("O#").unwrap();
        let url = opportunity(&app, json!({ "opportunity_id": id })).await["url"].take();
        for (stage, units) in [(Value::Null, 8.0), (json!("willing_to_talk"), 12.0)] {
            app.wire.take_tally();
            let logged =
                app.log(json!({ "url": url, "stage": stage, "idempotency_key": format!("{id}{stage}") })).await;
            let tally = app.wire.take_tally();
            assert_eq!(logged["opportunity"]["id"], id);
            assert_eq!((tally.trips, tally.write_units), (2, units), "{url} {stage}");
        }
    }
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_moved_opportunity_is_forgotten_and_its_url_starts_anew() {
    let app = frozen_table().await;
    let url = &SEEN["pairs"][1][0];
    let id = opportunity(&app, json!({ "url": url })).await["id"].take();
    app.ok("forget", json!({ "opportunity_id": id })).await;
    assert!(!app.table_text().contains("7600000000000000001"));

    let anew = app.log(json!({ "url": url })).await["opportunity"].take();
    assert_eq!((&anew["stage"], &anew["events"]), (&json!("discovered"), &json!(1)));
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn suspending_a_workspace_before_its_upgrade_loses_no_click() {
    let [plain, suspended] = [frozen_table().await, frozen_table().await];
    for is_suspended in [true, false] {
        suspended.app.store.set_suspended(&suspended.workspace, is_suspended).await.unwrap();
    }
    for tool in ["list_links", "list_experiments"] {
        let ask = async |app: &TestApp| app.stopped_at("2027-02-01T00:00:00Z").ok(tool, json!({})).await;
        assert_eq!(ask(&suspended).await, ask(&plain).await);
    }
}

/// The frozen table, in whose project `side` there are `count` more opportunities, each with one action.
async fn table_with_more(count: usize) -> TestApp {
    const MODEL: &str = "GcCLd6RKMajvSHQLu";
    let app = frozen_table().await;
    let models: Vec<_> = app.wire.items().into_iter().filter(|item| sort_key(item).contains(MODEL)).collect();
    for n in 0..count {
        let id = Subject::Place(Place::parse(&thread(n)).unwrap()).id(models[0]["pk"]["S"].as_str().unwrap());
        for model in &models {
            let mut item: Value = serde_json::from_str(&model.to_string().replace(MODEL, &id.0[4..])).unwrap();
            if item["url"].is_object() {
                item["url"]["S"] = thread(n).into();
            }
            app.wire.put(&item);
        }
    }
    app
}

/// Requests in sequence are what an upgrade's time goes to on AWS.
async fn first_call_upgrades(records: usize) {
    let app = table_with_more(records / 2).await;
    app.wire.take_tally();
    let briefing = app.ok("get_briefing", json!({ "project": "side" })).await;
    let tally = app.wire.take_tally();
    println!("{records} records: {} round trips, {} write units", tally.trips, tally.write_units);
    assert_eq!(briefing["funnel"]["contacted"], records / 2 + 1);
    assert!(tally.trips < 50 + records / 20, "{}", tally.trips);
}

#[tokio::test]
async fn a_project_is_upgraded_within_its_first_call_in_few_round_trips() {
    first_call_upgrades(300).await;
}

#[tokio::test]
#[ignore = "a call has only so long, which a busy machine may use up"]
async fn a_project_of_2000_records_is_upgraded_within_its_first_call() {
    first_call_upgrades(2000).await;
}

#[tokio::test]
async fn a_newer_store_and_a_newer_export_are_refused_and_left_alone() {
    let app = TestApp::new().await;
    app.log(json!({ "url": thread(1) })).await;
    let file = forged(&export(&app, Format::Jsonl).await, |lines| lines[0]["version"] = 3.into());
    let error = import_with(&TestApp::new().await, &file, Options::default()).await.unwrap_err();
    assert!(error.message.contains("format version 3") && error.message.contains("newer release"), "{error}");

    // A release that begins an upgrade writes the workspace's item first.
    let mut workspace = app.wire.items().into_iter().find(|item| sort_key(item) == "workspace").unwrap();
    workspace["v"]["N"] = "3".into();
    app.wire.put(&workspace);
    let records = || plain_table(&app.wire).into_iter().filter(|(key, _)| key.starts_with("prj_")).collect::<Vec<_>>();
    let before = records();
    for (tool, arguments) in [("get_briefing", json!({})), ("log_action", action(json!({ "url": thread(2) })))] {
        let refusal = app.call(tool, arguments).await;
        assert!(refusal.status == 500 && refusal.text.contains("newer release"), "{}", refusal.text);
    }
    assert_eq!(records(), before);
}

#[tokio::test]
async fn a_lead_that_version_1_imported_is_known_by_the_addresses_in_its_note() {
    let lines = r"E-mail address: Old@lead.example\nOwner email: me@ours.example";
    let app = edited_table(|items| items.replace("Company size: 3", lines)).await;
    let found = async |contact| app.ok("get_opportunity", json!({ "contact": contact })).await["opportunity"].take();
    assert!(found("old@lead.example").await["note"].as_str().unwrap().starts_with("Met at a meetup"));
    assert!(found("me@ours.example").await.is_null());
    assert_eq!(app.differences().await, [""; 0]);
}
