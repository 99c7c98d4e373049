//! Naming a duplicate, merging it, and parting the two again.

use serde_json::json;

use super::browser::Browser;
use super::{due, opportunity, page_of};
use crate::support::{BASE_URL, TestApp, thread};

async fn titled(app: &TestApp, n: u32, title: &str) -> String {
    let logged = app.log(json!({ "url": thread(n), "title": title })).await;
    logged["opportunity"]["id"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn a_duplicate_is_named_in_any_way_that_the_console_shows_and_a_double_click_keeps_undo() {
    let app = TestApp::new().await;
    let (id, other) = (titled(&app, 1, "Anna Berg").await, titled(&app, 2, "Anna Berg").await);
    app.log(json!({ "contact": "j.doe.me", "title": "Agency" })).await;
    let address = format!("{BASE_URL}{}?project=acme-crm", page_of(&other));
    let mut browser = Browser::signed_in(&app).await;
    for from in [&thread(2), "J.Doe.me", "j.doe.me · Agency", &other, &address, "anna berg"] {
        let form = browser.open(&page_of(&id)).await.form("Merge").with("from", from);
        browser.submit(&form).await.shows(200, "It has one history with");
        let undo = browser.submit(&form).await.shows(200, "Merged: Anna Berg").form("Undo");
        assert_eq!(undo.fields["id"], browser.open(&page_of(&id)).await.form("Unmerge").fields["id"]);
        assert_eq!(opportunity(&app, &id).await["events"], 2);
        browser.submit(&undo).await.shows(200, "Unmerged: ").shows(200, "separate opportunities again");
        assert_eq!(opportunity(&app, &id).await["events"], 1);
    }
}

#[tokio::test]
async fn a_name_that_is_not_one_opportunitys_merges_nothing_and_offers_the_matches() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    let namesakes = [titled(&app, 2, "Anna Berg").await, titled(&app, 3, "Anna Berg").await];
    let partial = titled(&app, 4, "Bob Ito").await;
    let (page, mut browser) = (page_of(&id), Browser::signed_in(&app).await);
    browser.press(&page, "Merge", &[("from", "Anna Berg")]).await.shows(400, &namesakes[0]).shows(400, &namesakes[1]);
    browser.press(&page, "Merge", &[("from", "Bob")]).await.shows(400, &format!("{partial} for “Bob Ito”"));
    browser.press(&page, "Merge", &[("from", "nobody")]).await.shows(400, "No opportunity of this project");
    browser.press(&page, "Merge", &[("from", &thread(1))]).await.shows(400, "this opportunity itself");
    assert_eq!(opportunity(&app, &id).await["events"], 1);
}
