//! What the console says after a form, and in which words.

use serde_json::json;

use super::browser::Browser;
use super::{PAGES, due, page_of};
use crate::support::{TestApp, thread};

#[tokio::test]
async fn a_notice_names_the_record_and_no_address_does() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    for (button, said) in [
        ("Followed up", "Logged a follow-up: Ann · Agency. Stage: Contacted. Due "),
        ("They replied", "Logged a reply: Ann · Agency. Stage: Replied. Due "),
        ("Snooze", "Snoozed: Ann · Agency. Stage: Contacted. Due "),
        ("Drop", "Dropped: Ann · Agency. Stage: Dropped. No follow-up."),
    ] {
        app.log(
            json!({ "contact": "Ann", "title": "Agency", "stage": "contacted", "next_followup": { "in_days": 0 } }),
        )
        .await;
        let page = browser.press("/console", button, &[]).await;
        page.shows(200, said);
        assert!(page.address.starts_with("/console?project=acme-crm&done=") && page.address.len() < 45);
    }
}

#[tokio::test]
async fn neither_a_link_nor_a_planted_cookie_makes_a_notice() {
    let app = TestApp::new().await;
    due(&app, 1, "contacted").await;
    let mut browser = Browser::signed_in(&app).await;
    let dropped = browser.press("/console", "Drop", &[]).await;
    assert!(browser.open(&dropped.address).await.has_notice());
    assert!(!browser.open("/console").await.has_notice());
    assert!(!browser.open("/console?done=logged&undo=act_a").await.has_notice());

    let mut other = Browser::signed_in(&app).await;
    assert!(!other.open(&dropped.address).await.has_notice());
    other.cookies.extend(browser.cookies.clone().into_iter().filter(|(name, _)| name.contains("last-form")));
    assert_eq!(other.cookies.len(), 2);
    assert!(!other.open(&dropped.address).await.has_notice());
}

#[tokio::test]
async fn the_longest_notice_fits_in_a_cookie() {
    let app = TestApp::new().await;
    let name = "🙂".repeat(100);
    let id = app.log(json!({ "contact": name, "stage": "converted" })).await["opportunity"]["id"].take();
    app.log(json!({ "url": thread(1), "title": name, "stage": "dropped", "next_followup": "2020-01-01" })).await;
    let mut browser = Browser::signed_in(&app).await;
    browser.press(&page_of(id.as_str().unwrap()), "Merge", &[("from", &thread(1))]).await.shows(200, "was dropped");
    assert!(browser.cookies.values().all(|cookie| cookie.len() < 4000));
}

#[tokio::test]
async fn it_says_when_a_stage_a_follow_up_or_a_title_had_no_effect() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let values = [("summary", "Called"), ("stage", "replied"), ("next_followup", "2040-01-01"), ("title", "Lost")];
    let page = browser.press("/console/log", "Log action", &values).await;
    page.shows(200, "Logged: Called. It belongs to no opportunity.")
        .shows(200, "had no effect. Give “URL”, “Nickname” or “Opportunity”.")
        .shows(200, "The title was not used");

    let id = due(&app, 1, "replied").await;
    let values = [("summary", "Said no"), ("stage", "dropped"), ("occurred_at", "2020-01-01")];
    let page = browser.press(&page_of(&id), "Log action", &values).await;
    page.shows(200, "Stage: Replied.").shows(200, "The stage stays replied");
    browser.press(&page_of(&id), "Change stage", &[]).await.shows(200, "Its stage is Replied already.");
}

#[tokio::test]
async fn a_refusal_names_the_field_as_the_page_does_and_marks_it() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    for (values, said) in [
        (
            [("url", "https://example.com/a"), ("contact", "Ann")],
            "Give only one of “Opportunity”, “URL” and “Nickname”.",
        ),
        ([("occurred_at", "2999-01-01"), ("kind", "")], "“Date” is more than a day ahead."),
        ([("value", "5"), ("unit", "usd")], "“Outcome” is required"),
    ] {
        let page = browser.press("/console/log", "Log action", &[("summary", "Hi"), values[0], values[1]]).await;
        page.shows(400, said);
        assert!(page.elements.iter().all(|(name, _)| name != "code"), "{}", page.text);
    }
    for field in ["url", "action.url", "occurred_at"] {
        let page = browser.press("/console/log", "Log action", &[("summary", "Hi"), (field, "ftp://a")]).await;
        let marked = page.elements.iter().filter(|(_, attributes)| attributes.contains_key("aria-invalid"));
        assert_eq!(marked.map(|(_, attributes)| &attributes["name"]).collect::<Vec<_>>(), [field]);
    }
}

#[tokio::test]
async fn an_unknown_address_is_a_page_for_a_person_and_json_for_a_program() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    browser.open(&format!("{}/nothing/here", PAGES[1])).await.shows(404, "no page at this address");
    for (address, status) in [("/nothing", 404), ("/console/sign-out", 405)] {
        let page = app.get(address, &[("accept", "text/html,*/*")]).await;
        assert!(page.status == status && page.header("content-type").starts_with("text/html"));
        assert_eq!(app.get(address, &[]).await.json["code"], "invalid_request");
    }
}
