//! Where the console says not to write, and how a person takes that back.

use chrono::TimeDelta;
use growthlog::domain::access::credential::Scope;
use growthlog::web::address::with_query;
use serde_json::json;

use super::browser::Browser;
use super::{due, page_of};
use crate::support::{TestApp, thread};

const WARNING: &str = "The advice is not to write here.";

#[tokio::test]
async fn what_is_due_is_marked_if_it_is_off_limits_or_dismissed_and_is_dropped_with_no_warning() {
    let app = TestApp::new().await;
    let url = "https://www.reddit.com/r/design/comments/1b1/promo/";
    let barred = app.log(json!({ "url": url, "stage": "replied", "next_followup": { "in_days": 0 } })).await;
    due(&app, 1, "contacted").await;
    due(&app, 2, "contacted").await;
    app.ok("remember", json!({ "community": "r/design", "off_limits": true })).await;
    app.ok("dismiss", json!({ "urls": [thread(1)] })).await;
    let mut browser = Browser::signed_in(&app).await;
    for address in ["/console", "/console/opportunities?due_before=2999-01-01"] {
        let page = browser.open(address).await;
        page.shows(200, &format!("Off limits{WARNING}")).shows(200, &format!("Dismissed{WARNING}"));
        assert_eq!(page.text.matches(WARNING).count(), 2);
    }
    let dropped = browser.press(&page_of(barred["opportunity"]["id"].as_str().unwrap()), "Drop", &[]).await;
    assert!(!dropped.shows(200, "Dropped: ").shows(200, "change of stage").text.contains("start conversations"));
}

#[tokio::test]
async fn a_waiting_row_does_not_pass_a_later_action_off_as_their_message() {
    let app = TestApp::new().await;
    app.log(json!({ "url": thread(1), "action": { "summary": "Asked about VAT", "direction": "in" } })).await;
    let mut browser = Browser::signed_in(&app).await;
    assert!(!browser.open("/console").await.shows(200, ": Asked about VAT").text.contains("since they wrote"));
    app.advance(TimeDelta::minutes(1));
    app.log(json!({ "url": thread(1), "action": { "summary": "Signed up" }, "outcome": { "type": "signup" } })).await;
    browser.open("/console").await.shows(200, "Latest action since they wrote: Signed up");
}

#[tokio::test]
async fn the_notice_of_a_dismissal_undoes_it() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    let mut browser = Browser::signed_in(&app).await;
    for (n, address) in [(1, page_of(&id)), (2, with_query("/console/search", &[("q", &thread(2))]))] {
        let undo = browser.press(&address, "Dismiss", &[]).await.form("Undo");
        browser.submit(&undo).await.shows(200, "Restored: ");
        assert_eq!(app.ok("get_opportunity", json!({ "url": thread(n) })).await["advice"]["verdict"], "go");
    }
}

#[tokio::test]
async fn an_admin_lifts_the_request_of_someone_who_was_forgotten() {
    let (post, other_thread) = ("https://x.com/kim/status/1", thread(2));
    for (logged, pasted, author) in [
        (json!({ "url": post }), "https://x.com/kim", ""),
        (json!({ "url": post }), "https://x.com/kim/status/2", ""),
        (json!({ "url": thread(1) }), &thread(1), ""),
        (json!({ "url": thread(1), "author": "u/kim" }), &other_thread, "kim"),
    ] {
        let app = TestApp::new().await;
        let mut stop = logged.clone();
        stop["do_not_contact"] = true.into();
        let id = app.log(stop).await["opportunity"]["id"].take();
        app.ok("forget", json!({ "opportunity_id": id })).await;
        let address = with_query("/console/search", &[("q", pasted), ("author", author)]);
        let mut writer = Browser::signed_in(&app.with_key(Scope::Write, None).await).await;
        writer.open(&address).await.shows(200, "Only an admin can lift it.");

        let page = Browser::signed_in(&app).await.press(&address, "Allow contact", &[]).await;
        page.shows(200, "Contact allowed").shows(200, "Go ahead");
        assert_eq!(app.ok("get_opportunity", logged).await["advice"]["verdict"], "go", "{pasted}");
    }
}
