//! Reports, revenue and Stripe in the console.

use growthlog::domain::access::credential::Scope;
use serde_json::json;

use super::browser::Browser;
use super::{SETTINGS, page_of};
use crate::support::{TestApp, thread};

#[tokio::test]
async fn rates_and_revenue_are_on_the_report_the_experiment_and_the_opportunity() {
    let app = TestApp::new().await;
    app.travel_to("2027-03-10T04:00:00Z");
    let experiment = app.experiment("replied", 5).await;
    for (n, stage, variant) in [(1, "replied", "A question"), (2, "contacted", "<b>A pitch")] {
        app.log(json!({ "url": thread(n), "stage": stage, "variant": variant, "experiment_id": experiment })).await;
    }
    let payment = json!({ "type": "payment", "value": 49.5, "unit": "usd", "customer": "cus_1" });
    let id = app.log(json!({ "url": thread(1), "outcome": payment })).await["opportunity"]["id"].take();

    let mut browser = Browser::signed_in(&app).await;
    for address in ["/console/reports", "/console/channels"] {
        let page = browser.open(address).await;
        for text in ["11 Feb 2027 to 10 Mar 2027", "1 of 2 replied", "r/saas", "<b>A pitch", "49.50 USD"] {
            page.shows(200, text);
        }
    }
    let page = browser.open(&format!("/console/experiments/{}", experiment.as_str().unwrap())).await;
    page.shows(200, "A question").shows(200, "0 of 1 replied");
    browser.open(&page_of(id.as_str().unwrap())).await.shows(200, "Earned");

    let refused = browser.open("/console/reports?since=2027-03-09&until=2027-03-01").await;
    browser.open(&refused.link("Show that span").unwrap()).await.shows(200, "No one was first contacted");
}

#[tokio::test]
async fn an_admin_connects_stripe_and_no_page_shows_the_secret() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let form = browser.open(SETTINGS).await.shows(200, "/hooks/stripe/").form("Save secret");
    let good = form.clone().with("secret", "whsec_Hidden1");
    let writer = app.with_key(Scope::Write, None).await;
    let pages = [
        (Browser::signed_in(&writer).await.submit(&good).await, 403, "admin"),
        (browser.submit(&form.with("secret", "pk_Hidden1")).await, 400, "starts with whsec_"),
        (browser.submit(&good).await, 200, "Stripe is connected"),
    ];
    for (page, status, text) in &pages {
        assert!(!page.shows(*status, text).response.text.contains("Hidden1"));
    }
    assert!(!Browser::new(&app, None).submit(&good).await.response.text.contains("Hidden1"));
    browser.press(SETTINGS, "Record test mode too", &[]).await.shows(200, "Stop recording test mode");
    browser.press(SETTINGS, "Disconnect Stripe", &[]).await.shows(200, "Not connected");
    assert!(!app.table_text().contains("Hidden1"));
}
