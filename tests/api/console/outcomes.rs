//! Outcomes and customers that a person logs, opens and forgets.

use growthlog::domain::access::credential::Scope;
use serde_json::json;

use super::browser::Browser;
use super::{due, page_of};
use crate::support::{TestApp, thread};

#[tokio::test]
async fn a_unit_is_sent_only_with_a_value() {
    let app = TestApp::new().await;
    let code = app.link(json!({})).await;
    app.log(json!({ "link_code": code, "outcome": { "type": "signup" } })).await;
    let mut browser = Browser::signed_in(&app).await;
    let values = [("summary", "Joined"), ("type", "signup"), ("unit", "usd"), ("link_code", &code)];
    browser.press(&format!("/console/links/{code}"), "Log outcome", &values).await.shows(200, "Outcome: signup.");
    browser.press("/console/log", "Log action", &values).await;
    let outcomes = app.briefing().await["outcomes"].take();
    assert_eq!(json!([outcomes[0]["count"], outcomes[0]["unit"], outcomes[1]]), json!([3, null, null]));
}

#[tokio::test]
async fn a_notice_names_the_outcome_and_its_amount() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "converted").await;
    let mut browser = Browser::signed_in(&app).await;
    for (value, said) in [("49", "Outcome: payment 49.00 USD. Stage:"), ("-10.5", "Outcome: payment -10.50 USD.")] {
        let values = [("summary", "Money"), ("type", "payment"), ("value", value), ("unit", "usd")];
        browser.press(&page_of(&id), "Log action", &values).await.shows(200, said);
    }
}

#[tokio::test]
async fn an_opportunity_leads_to_its_link_and_the_link_to_its_outcomes() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    let own = app.link(json!({ "opportunity_id": id, "title": "Own link" })).await;
    let other = app.link(json!({})).await;
    for (code, summary) in [(&own, "First in"), (&other, "Elsewhere"), (&own, "Second in")] {
        app.log(json!({ "link_code": code, "action": { "summary": summary }, "outcome": { "type": "signup" } })).await;
    }
    app.log(json!({ "link_code": own, "action": { "summary": "Posted it" } })).await;
    let mut browser = Browser::signed_in(&app).await;
    let page = browser.open(&page_of(&id)).await;
    assert!(
        page.shows(200, "Its links").text.contains(&format!("/l/{own}")) && !page.text.contains(&format!("/l/{other}"))
    );
    let outcomes = browser.open(&page.link("Own link").unwrap()).await.link("2").unwrap();
    let page = browser.open(&outcomes).await;
    page.shows(200, "2 outcomes through Own link").shows(200, "First in").shows(200, "Second in");
    assert!(!page.text.contains("Elsewhere") && !page.text.contains("Posted it"));
}

#[tokio::test]
async fn a_customer_is_logged_on_a_link_with_a_date_and_forgotten_by_an_admin() {
    let app = TestApp::new().await;
    app.travel_to("2027-03-10T04:00:00Z");
    let code = app.link(json!({})).await;
    let mut browser = Browser::signed_in(&app).await;
    let values = [("type", "payment"), ("value", "9"), ("customer", "cus_kim"), ("occurred_at", "2027-03-01")];
    browser.press(&format!("/console/links/{code}"), "Log outcome", &values).await;
    let action = app.ok("list_actions", json!({})).await["actions"][0].take();
    assert_eq!(
        json!([action["outcome"]["customer"], action["occurred_at"]]),
        json!(["cus_kim", "2027-03-01T01:00:00.000Z"])
    );

    let page = browser.open(&format!("/console/activity/{}", action["id"].as_str().unwrap())).await;
    let question = page.shows(200, "Customer: cus_kim").link("Forget this customer…").unwrap();
    assert!(!question.contains("cus_kim"));
    let forget = browser.open(&question).await.form("Forget for good");
    Browser::signed_in(&app.with_key(Scope::Write, None).await).await.submit(&forget).await.shows(403, "admin");
    browser.submit(&forget.clone().with("customer", "cus_typo")).await.shows(404, "exactly as it was logged");
    for _ in 0..2 {
        browser.submit(&forget).await.shows(200, "The customer is gone");
    }
    assert!(!app.table_text().contains("cus_kim"));
    assert_eq!(app.briefing().await["outcomes"], json!([]));
}

#[tokio::test]
async fn reports_have_one_name_for_those_with_no_channel() {
    let app = TestApp::new().await;
    app.log(json!({ "contact": "Ann", "stage": "contacted" })).await;
    app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
    let page = Browser::signed_in(&app).await.open("/console/reports").await;
    assert_eq!(page.shows(200, "no date of last contact").text.matches("No channel0 of 1").count(), 2);
}
