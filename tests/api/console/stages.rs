//! The stage that the forms send along with a message, so that their natural use gives right figures.

use serde_json::{Value, json};

use super::browser::Browser;
use super::{due, opportunity, page_of};
use crate::support::{TestApp, thread};

async fn on_thread(app: &TestApp, n: u32) -> Value {
    app.ok("get_opportunity", json!({ "url": thread(n) })).await["opportunity"].take()
}

#[tokio::test]
async fn the_stage_follows_who_wrote_and_never_moves_back_also_on_a_double_click() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let mut n = 0;
    for (before, direction, chosen, after) in [
        ("discovered", "out", "", "contacted"),
        ("discovered", "out", "unchanged", "discovered"),
        ("discovered", "in", "", "discovered"),
        ("discovered", "", "", "discovered"),
        ("contacted", "in", "", "replied"),
        ("contacted", "in", "dropped", "dropped"),
        ("replied", "out", "", "replied"),
        ("willing_to_talk", "in", "", "willing_to_talk"),
        ("dropped", "out", "", "dropped"),
    ] {
        for is_on_its_page in [true, false] {
            n += 1;
            let id = due(&app, n, before).await;
            let form = match is_on_its_page {
                true => browser.open(&page_of(&id)).await.form("Log action"),
                false => browser.open("/console/log").await.form("Log action").with("url", &thread(n)),
            };
            let form = form.with("summary", "Hi").with("direction", direction).with("stage", chosen);
            for _ in 0..2 {
                browser.submit(&form).await.shows(200, "Logged: ");
            }
            let now = opportunity(&app, &id).await;
            assert_eq!(json!([now["stage"], now["events"]]), json!([after, 2]), "{before} {direction} {chosen}");
        }
    }
}

#[tokio::test]
async fn writing_and_hearing_back_counts_as_one_reply_of_one() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let url = thread(1);
    let wrote = [("summary", "Offered help"), ("url", &url), ("direction", "out")];
    browser.press("/console/log", "Log action", &wrote).await.shows(200, "Stage: Contacted. Due ");
    let heard = [("summary", "Said thanks"), ("url", &url), ("direction", "in")];
    browser.press("/console/log", "Log action", &heard).await.shows(200, "Stage: Replied.");
    browser.open("/console/reports").await.shows(200, "1 of 1 replied");

    let nowhere = browser.press("/console/log", "Log action", &[("summary", "A post"), ("direction", "out")]).await;
    assert!(!nowhere.shows(200, "It belongs to no opportunity.").text.contains("had no effect"));
}

#[tokio::test]
async fn a_reply_that_was_logged_with_no_stage_is_counted_by_either_button() {
    for button in ["They replied", "Answered"] {
        let app = TestApp::new().await;
        app.log(json!({ "url": thread(1), "stage": "contacted", "next_followup": "2040-05-01" })).await;
        app.log(json!({ "url": thread(1), "action": { "summary": "Asked for more", "direction": "in" } })).await;
        let mut browser = Browser::signed_in(&app).await;
        let form = browser.open("/console").await.form(button);
        for _ in 0..2 {
            browser.submit(&form).await.shows(200, "Stage: Replied.");
        }
        let now = on_thread(&app, 1).await;
        assert_eq!(now["events"], 3);
        assert_eq!(now["next_followup_at"].as_str().unwrap().starts_with("2040"), button == "Answered");
    }
}

#[tokio::test]
async fn answering_someone_who_wrote_first_is_a_contact_and_no_reply() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let url = thread(1);
    browser.press("/console/log", "Log action", &[("summary", "Asked us"), ("url", &url), ("direction", "in")]).await;
    let answer = browser.open("/console").await.form("Answered");
    for _ in 0..2 {
        browser.submit(&answer).await.shows(200, "Stage: Contacted. Due ");
    }
    assert_eq!(on_thread(&app, 1).await["stage"], "contacted");
}
