//! A workspace that is out of credit.

use chrono::TimeDelta;
use growthlog::tools::TOOLS;
use serde_json::{Value, json};

use super::{PRICE, checkout, give, make_calls, send, settled, usd, with_credit, with_sources};
use crate::console::browser::Browser;
use crate::support::upstream::Service;
use crate::support::{BASE_URL, TestApp, action, thread};

async fn out_of_credit() -> TestApp {
    let app = with_credit("0.02").await;
    make_calls(&app, 2).await;
    assert_eq!(settled(&app).await, usd("0"));
    app
}

fn payment_link(app: &TestApp) -> String {
    format!("https://buy.stripe.com/abc?locale=en&client_reference_id={}", app.workspace)
}

#[tokio::test]
async fn every_tool_but_two_answers_402_and_those_refusals_are_free() {
    let app = out_of_credit().await;

    for tool in TOOLS.iter().map(|tool| tool.spec.name).filter(|name| !["get_usage", "forget"].contains(name)) {
        let refused = app.call(tool, if tool == "log_action" { action(json!({})) } else { json!({}) }).await;
        assert_eq!((tool, refused.status, &refused.json["code"]), (tool, 402, &json!("out_of_credit")));
        assert_eq!(refused.json["details"], json!({ "url": payment_link(&app), "action": "give_up_and_tell_user" }));
    }

    assert_eq!(settled(&app).await, usd("0"));
    make_calls(&app.another_workspace().await, 1).await;
}

#[tokio::test]
async fn mcp_and_openapi_have_the_refusal_too() {
    let app = out_of_credit().await.redeployed("GROWTHLOG_TOP_UP_URL", "");
    let result = app.mcp(&[], "tools/call", json!({ "name": "get_briefing" })).await.json["result"].take();

    let refusal: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!((&result["isError"], &refusal["code"]), (&json!(true), &json!("out_of_credit")));
    assert_eq!(refusal["details"]["url"], format!("{BASE_URL}/console/credit"));
    let document = app.get("/openapi.json", &[]).await.json;
    assert!(document["paths"]["/v1/tools/log_action"]["post"]["responses"]["402"].is_object());
}

#[tokio::test]
async fn a_sale_and_a_request_to_stop_are_logged_for_a_week_and_are_owed() {
    let app = out_of_credit().await;
    let sale = action(json!({ "outcome": { "type": "signup" } }));
    app.advance(TimeDelta::days(6));
    app.log(sale.clone()).await;
    let stopped = app.log(json!({ "url": thread(1), "do_not_contact": true })).await;
    assert_eq!(settled(&app).await, usd("-0.02"));
    // Too little to end the debt, so the week does not start again.
    give(&app, "0.01").await;

    app.advance(TimeDelta::days(1));

    assert_eq!(app.refused("log_action", sale).await.0, 402);
    assert_eq!(app.ok("get_usage", json!({})).await["balance_usd"], -0.01);
    app.ok("forget", json!({ "opportunity_id": stopped["opportunity"]["id"] })).await;
}

#[tokio::test]
async fn the_console_downloads_and_published_links_keep_working_and_are_free() {
    let app = with_credit("0.01").await;
    let code = app.link(json!({})).await;
    settled(&app).await;

    let mut browser = Browser::signed_in(&app).await;
    assert!(browser.open("/console").await.text.contains("This workspace is out of credit"));
    let logged = browser.press("/console/log", "Log action", &[("summary", "Met Anna")]).await;
    assert_eq!(logged.response.status, 200, "{}", logged.text);
    assert_eq!(browser.open("/console/download?of=everything").await.response.status, 200);
    assert_eq!(app.click(&code).await.status, 302);

    assert_eq!(settled(&app).await, usd("0"));
    let page = browser.open("/console/credit").await;
    for shown in ["$0.00", "The price is $0.01", "Added by the operator", "Calls: 1", "-$0.01"] {
        assert!(page.text.contains(shown), "{shown} in {}", page.text);
    }
    assert!(page.elements.iter().any(|(_, attributes)| attributes.get("href") == Some(&payment_link(&app))));
}

#[tokio::test]
async fn a_top_up_works_at_once() {
    let app = out_of_credit().await;
    assert_eq!(app.refused("get_briefing", json!({})).await.0, 402);

    assert_eq!(send(&app.cold(), &checkout(&app, "pi_1", 500)).await, 200);

    app.briefing().await;
    assert_eq!(settled(&app).await, usd("4.99"));
}

#[tokio::test]
async fn watch_runs_are_charged_and_pause_at_zero_until_a_top_up() {
    let (app, upstream) = with_sources().await;
    give(&app, "0.02").await;
    app.ok("track", json!({ "type": "watch", "query": "simple crm", "sources": ["hackernews"] })).await;
    app.tick().await;
    assert_eq!(settled(&app).await, usd("0"));
    let asked = upstream.requests(Service::Hackernews).len();

    for _ in 0..2 {
        app.advance(TimeDelta::hours(2));
        assert_eq!(settled(&app).await, usd("0"));
    }

    assert_eq!(upstream.requests(Service::Hackernews).len(), asked);
    send(&app, &checkout(&app, "pi_1", 100)).await;
    let health = async || app.ok("list_inbox", json!({})).await["watches"][0].take();
    let paused = health().await;
    assert_eq!([&paused["reason"], &paused["action"]], ["out_of_credit", "give_up_and_tell_user"]);
    assert!(!paused["note"].as_str().unwrap().contains("should have run"));
    app.tick().await;
    assert!(upstream.requests(Service::Hackernews).len() > asked);
    assert_ne!(health().await["reason"], "out_of_credit");
    assert_eq!(settled(&app).await, usd("0.97"));
}

#[tokio::test]
async fn with_no_price_nobody_is_stopped() {
    let app = out_of_credit().await.redeployed(PRICE, "");

    app.briefing().await;

    assert_eq!(settled(&app).await, usd("0"));
}

#[tokio::test]
async fn a_sheet_is_imported_in_the_console_without_credit() {
    let app = out_of_credit().await;
    let mut browser = Browser::signed_in(&app).await;
    let form = browser.upload("Name,Stage\nAnn,contacted\n").await.form("Import");
    browser.submit(&form).await.shows(200, "Imported: 1 row");
    assert_eq!(settled(&app).await, usd("0"));
}
