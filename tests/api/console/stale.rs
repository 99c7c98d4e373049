//! A page that was loaded before someone else changed its record.

use serde_json::{Value, json};

use super::browser::Browser;
use super::{due, opportunity, page_of};
use crate::support::{TestApp, thread};

const STALE: &str = "has changed since this page was loaded";

#[tokio::test]
async fn no_button_contradicts_a_conversion_that_its_page_did_not_show() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    let mut browser = Browser::signed_in(&app).await;
    let page = browser.open(&page_of(&id)).await;
    app.log(json!({ "url": thread(1), "stage": "converted" })).await;
    let converted = opportunity(&app, &id).await;

    let buttons =
        ["Followed up", "They replied", "Snooze", "Drop", "Change stage", "Reschedule", "Clear the follow-up"];
    let log = page.form("Log action").with("summary", "No answer");
    let logs = [log.clone().with("stage", "dropped"), log.clone().with("next_followup", "2040-01-01")];
    for form in buttons.map(|button| page.form(button)).iter().chain(&logs) {
        browser.submit(form).await.shows(409, STALE).shows(409, "Its stage is now Converted.");
        assert_eq!(opportunity(&app, &id).await, converted, "{form:?}");
    }
    // An action that sets neither a stage nor a follow-up contradicts nothing.
    browser.submit(&log).await.shows(200, "Stage: Converted.");
}

#[tokio::test]
async fn an_edit_sends_only_the_fields_that_were_touched() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    app.ok("track", json!({ "id": id, "title": "Old title", "note": "Two\nlines" })).await;
    let mut browser = Browser::signed_in(&app).await;
    let form = browser.open(&page_of(&id)).await.form("Save").with("note", "Two\r\nlines");
    app.ok("track", json!({ "id": id, "note": "The agent's note", "channel": "email" })).await;

    browser.submit(&form).await.shows(200, "No field was edited");
    browser.submit(&form.with("title", "New title")).await.shows(200, "Saved: New title");
    let now = opportunity(&app, &id).await;
    assert_eq!(json!([now["title"], now["note"], now["channel"]]), json!(["New title", "The agent's note", "email"]));
}

#[tokio::test]
async fn a_stale_edit_keeps_what_was_typed_and_goes_through_once_the_person_has_seen_the_change() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    let mut browser = Browser::signed_in(&app).await;
    let form = browser.open(&page_of(&id)).await.form("Save").with("note", "Mine");
    app.ok("track", json!({ "id": id, "note": "The agent's note", "title": "The agent's title" })).await;

    let refused = browser.submit(&form).await;
    let again = refused.shows(409, "“Note” is now: The agent's note").form("Save");
    assert_eq!([&again.fields["note"], &again.fields["title"]], ["Mine", "The agent's title"]);
    assert_eq!(opportunity(&app, &id).await["note"], "The agent's note");
    browser.submit(&again).await.shows(200, "Saved");
    let now = opportunity(&app, &id).await;
    assert_eq!(json!([now["title"], now["note"]]), json!(["The agent's title", "Mine"]));
}

#[tokio::test]
async fn a_form_that_came_back_for_another_reason_is_still_stale() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    let mut browser = Browser::signed_in(&app).await;
    let form = browser.open(&page_of(&id)).await.form("Log action").with("summary", "No").with("stage", "dropped");
    app.log(json!({ "url": thread(1), "stage": "converted" })).await;
    let refused = browser.submit(&form.with("action.url", "ftp://example.com")).await;
    browser.submit(&refused.form("Log action").with("action.url", "")).await.shows(409, STALE);
}

#[tokio::test]
async fn sign_ups_that_arrive_meanwhile_do_not_make_a_page_stale() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    let code = app.link(json!({ "opportunity_id": id })).await;
    let mut browser = Browser::signed_in(&app).await;
    let form = browser.open("/console").await.form("Snooze");
    app.log(json!({ "link_code": code, "outcome": { "type": "signup" } })).await;
    browser.submit(&form).await.shows(200, "Snoozed");
}

#[tokio::test]
async fn the_page_of_one_that_was_merged_into_a_customer_does_not_drop_her() {
    let app = TestApp::new().await;
    let (id, customer) = (due(&app, 1, "contacted").await, due(&app, 2, "converted").await);
    let mut browser = Browser::signed_in(&app).await;
    let form = browser.open(&page_of(&id)).await.form("Drop");
    app.ok("merge_opportunities", json!({ "from_id": id, "into_id": customer })).await;
    browser.submit(&form).await.shows(409, STALE);
    assert_eq!(opportunity(&app, &customer).await["stage"], "converted");
}

#[tokio::test]
async fn links_experiments_and_actions_are_guarded_alike() {
    let app = TestApp::new().await;
    let link = json!(app.link(json!({})).await);
    let experiment = app.experiment("replied", 5).await;
    let action = app.log(json!({})).await["action_id"].take();
    let mut browser = Browser::signed_in(&app).await;
    let records: [(&str, Value, &str); 3] =
        [("links", link, "title"), ("experiments", experiment, "name"), ("activity", action, "summary")];
    for (list, id, field) in records {
        let address = format!("/console/{list}/{}", id.as_str().unwrap());
        let form = browser.open(&address).await.form("Save").with(field, "Mine");
        app.ok("track", json!({ "id": id, field: "Theirs" })).await;
        browser.submit(&form).await.shows(409, "is now: Theirs");
        assert_eq!(browser.open(&address).await.form("Save").fields[field], "Theirs");
    }
}
