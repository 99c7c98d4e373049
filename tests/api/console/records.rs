//! Whatever a tool can do to a record, a person can do on that record's page.

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::browser::Browser;
use super::{due, opportunity, page_of};
use crate::support::{TestApp, thread};

async fn only_link(app: &TestApp) -> Value {
    app.ok("list_links", json!({})).await["links"][0].take()
}

#[tokio::test]
async fn an_opportunity_is_added_with_no_action_and_put_in_an_experiment() {
    let app = TestApp::new().await;
    let experiment = app.experiment("replied", 3).await;
    let mut browser = Browser::signed_in(&app).await;
    let values = [("contact", "Ann"), ("title", "Agency"), ("note", "Met at the fair")];
    let page = browser.press("/console/opportunities", "Add", &values).await;
    page.shows(200, "Added: Ann · Agency").shows(200, "No actions yet");
    browser
        .submit(&page.form("Add to it"))
        .await
        .shows(200, "Added to the experiment")
        .shows(200, "Added to an experiment");
    let found = &app.ok("get_opportunity", json!({ "contact": "ann" })).await["opportunity"];
    assert_eq!(json!([found["note"], found["experiment_ids"]]), json!(["Met at the fair", [experiment]]));

    let known = browser.press("/console/opportunities", "Add", &[("contact", "Ann"), ("note", "Other")]).await;
    assert!(!known.shows(200, "Known already").shows(200, "keeps its “Note”").text.contains("track"));
}

#[tokio::test]
async fn a_correction_is_listed_undone_and_erased() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    let mut browser = Browser::signed_in(&app).await;
    let before = opportunity(&app, &id).await["next_followup_at"].take();
    let snoozed = browser.press(&page_of(&id), "Snooze", &[]).await;
    browser.submit(&snoozed.shows(200, "Next follow-up: ").form("Undo")).await.shows(200, "Undone");
    assert_eq!(opportunity(&app, &id).await["next_followup_at"], before);

    browser.press(&page_of(&id), "Save", &[("note", "Her number")]).await;
    let cleared = browser.press(&page_of(&id), "Save", &[("note", "")]).await;
    cleared.shows(200, "Note: cleared").shows(200, "Note: Her number");
    assert_eq!(opportunity(&app, &id).await["note"], Value::Null);
    let corrections = app.ok("get_opportunity", json!({ "opportunity_id": id })).await["corrections"].take();
    let question = browser.open(&format!("/console/forget/{}", corrections[1]["action_id"].as_str().unwrap())).await;
    let erased = browser.submit(&question.shows(200, "Note: Her number").form("Erase for good")).await;
    assert!(!erased.shows(200, "Timeline").text.contains("Her number"));
}

#[tokio::test]
async fn an_actions_words_are_mended() {
    let app = TestApp::new().await;
    app.log(json!({ "url": thread(1), "action": { "summary": "Tpyo" }, "note": "Wrong" })).await;
    let mut browser = Browser::signed_in(&app).await;
    let address = browser.open("/console/activity").await.link("Edit").unwrap();
    let saved = browser.press(&address, "Save", &[("summary", "Typo"), ("note", "")]).await;
    let action = async || app.ok("list_actions", json!({})).await["actions"][0].take();
    assert_eq!(json!([action().await["summary"], action().await["note"]]), json!(["Typo", null]));
    browser.submit(&saved.shows(200, "Saved: Typo").form("Undo")).await.shows(200, "Undone: Tpyo. It was on");
    assert_eq!(json!([action().await["note"], action().await["undone"]]), json!(["Wrong", false]));
}

#[tokio::test]
async fn a_link_is_made_credited_ended_reopened_and_erased() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    let experiment = app.experiment("clicks", 5).await;
    let mut browser = Browser::signed_in(&app).await;
    let values = [("url", "https://acme.example.com/"), ("title", "Launch")];
    let page =
        browser.press("/console/links", "Make link", &values).await.shows(200, "Link made: Launch").address.clone();

    let values = [("opportunity_id", &*thread(1)), ("experiment_id", experiment.as_str().unwrap())];
    browser.press(&page, "Save", &values).await.shows(200, "Saved: Launch");
    let link = only_link(&app).await;
    assert_eq!(json!([link["opportunity_id"], link["experiment_id"]]), json!([id, experiment]));
    browser.press(&page, "Save", &[("experiment_id", ""), ("title", "")]).await;
    let link = only_link(&app).await;
    assert_eq!(json!([link["opportunity_id"], link["experiment_id"], link["title"]]), json!([id, null, null]));

    let code = link["code"].as_str().unwrap();
    browser.press(&page, "End this link", &[]).await.shows(200, "Link ended");
    assert_eq!(app.click(code).await.status, 404);
    let reopened = browser.press(&page, "Reopen this link", &[]).await;
    assert_eq!(app.click(code).await.status, 302);
    browser.press(&reopened.link("Erase this link…").unwrap(), "Erase for good", &[]).await.shows(200, "No links yet");
}

#[tokio::test]
async fn an_action_is_given_a_link_a_url_and_evidence() {
    let app = TestApp::new().await;
    let code = app.link(json!({})).await;
    let mut browser = Browser::signed_in(&app).await;
    let published = "https://example.com/our-post";
    let values = [
        ("summary", "Paid"),
        ("link_code", &code),
        ("action.url", published),
        ("type", "sale"),
        ("evidence", "Invoice"),
    ];
    browser.press("/console/log", "Log action", &values).await.shows(200, "Its link");
    let action = &app.ok("list_actions", json!({})).await["actions"][0];
    assert_eq!(
        json!([action["link_code"], action["url"], action["outcome"]["evidence"]]),
        json!([code, published, "Invoice"])
    );
}

#[tokio::test]
async fn an_experiment_opens_on_its_own_page_and_is_edited_cancelled_and_reopened() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let values = [("name", "Demos"), ("other_metric", "demo_booked"), ("target", "1500"), ("deadline", "2040-01-31")];
    let started = browser.press("/console/experiments", "Start", &values).await;
    started.shows(200, "Experiment started: Demos").shows(200, "0 of 1,500 · demo booked").shows(200, "31 Jan 2040");
    let page = &started.address;
    browser.press(page, "Save", &[("target", "8")]).await.shows(200, "0 of 8");
    browser.press(page, "Cancel this experiment", &[]).await.shows(200, "Cancelled: Demos");
    browser.press(page, "Reopen this experiment", &[]).await.shows(200, "Just started");
}

#[tokio::test]
async fn the_experiment_that_ends_first_is_shown_and_offered_among_thirty_later_ones() {
    let app = TestApp::new().await;
    let start = async |name: &str, days: u32| {
        app.ok("track", json!({ "type": "experiment", "name": name, "metric": "replied", "target": 5, "days": days }))
            .await
    };
    start("Ends tomorrow", 1).await;
    for n in 0..30 {
        start(&format!("Later {n}"), 30).await;
    }
    let mut browser = Browser::signed_in(&app).await;
    for page in ["/console", "/console/experiments", "/console/log", "/console/links"] {
        browser.open(page).await.shows(200, "Ends tomorrow");
    }
    browser.open("/console/log").await.shows(200, "Later 29");
    app.advance(TimeDelta::days(10));
    let current = browser.open("/console/experiments").await;
    assert!(!current.text.contains("Ends tomorrow"));
    let all = browser.open(&current.link("Older ones too").unwrap()).await;
    browser.open(&all.link("More").unwrap()).await.shows(200, "Ends tomorrow");
}

#[tokio::test]
async fn an_experiments_actions_include_those_that_counted_without_naming_it() {
    let app = TestApp::new().await;
    let experiment = app.experiment("replied", 5).await;
    app.log(json!({ "url": thread(1), "stage": "contacted", "experiment_id": experiment })).await;
    app.log(json!({ "url": thread(1), "stage": "replied", "action": { "summary": "She answered" } })).await;
    let mut browser = Browser::signed_in(&app).await;
    let actions = browser.open("/console/experiments").await.link("Its actions").unwrap();
    browser.open(&actions).await.shows(200, "She answered");
}
