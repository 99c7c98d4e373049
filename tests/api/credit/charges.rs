//! What is charged, what is free, and what charging costs the store.

use chrono::TimeDelta;
use growthlog::accounts;
use growthlog::app::App;
use growthlog::domain::access::pack::Pack;
use serde_json::json;

use super::{PRICE, balance, give, make_calls, server, settled, usd, with_credit, with_sources};
use crate::console::browser::Browser;
use crate::support::wire::Wire;
use crate::support::{TestApp, action, thread};

#[tokio::test]
async fn calls_are_free_until_the_workspace_has_credit_and_then_each_action_counts() {
    let app = server(&[]).await;
    make_calls(&app, 3).await;
    assert_eq!(app.tick_all().await.ran, 0);
    assert!(app.ok("get_usage", json!({})).await.get("balance_usd").is_none());

    give(&app, "1").await;
    app.log(json!({})).await;
    app.ok("log_actions", json!({ "actions": vec![action(json!({})); 4] })).await;
    app.tick_all().await;

    assert_eq!(app.ok("get_usage", json!({})).await["balance_usd"], 0.95);
    assert_eq!(settled(&app).await, usd("0.94"));
}

#[tokio::test]
async fn a_call_is_charged_exactly_at_the_price_that_held_when_it_was_made() {
    let app = with_credit("1").await;
    make_calls(&app.redeployed(PRICE, "0.1"), 3).await;
    make_calls(&app.redeployed(PRICE, "0.000001"), 7).await;
    let without_price = app.redeployed(PRICE, "");
    make_calls(&without_price, 5).await;

    assert_eq!(settled(&without_price).await, usd("0.699993"));
}

#[tokio::test]
async fn a_count_that_moves_off_its_credential_after_the_months_end_is_charged_once() {
    let app = with_credit("1").await;
    app.travel_to("2027-01-31T23:58:00Z");
    make_calls(&app, 2).await;
    app.tick().await;
    make_calls(&app, 3).await;
    for _ in 0..22 {
        app.advance(TimeDelta::minutes(10));
        make_calls(&app, 1).await;
    }
    assert!(app.wire.items().iter().any(|item| item["sk"]["S"] == "U#2027-01"));

    assert_eq!(settled(&app).await, usd("0.73"));
    assert_eq!(app.app.store.ledger(&app.workspace).await.unwrap().len(), 3);
}

#[tokio::test]
async fn calls_past_the_read_limit_are_refused_and_free_and_the_console_goes_on() {
    let app = server(&[("GROWTHLOG_READS_PER_MINUTE", "2")]).await;
    give(&app, "1").await;
    make_calls(&app, 2).await;

    let refused = app.call("get_briefing", json!({})).await;

    assert_eq!((refused.status, &refused.json["code"]), (429, &json!("rate_limited")));
    assert!(!refused.header("retry-after").is_empty());
    app.log(json!({ "url": thread(1) })).await;
    let mut browser = Browser::signed_in(&app).await;
    for page in ["/console", "/console/opportunities", "/console/reports", "/console/credit"] {
        assert_eq!(browser.open(page).await.response.status, 200);
    }
    assert_eq!(settled(&app).await, usd("0.97"));
    make_calls(&app, 1).await;
}

#[tokio::test]
async fn a_suspended_workspaces_refused_calls_are_free() {
    let app = with_credit("1").await;
    app.app.store.set_suspended(&app.workspace, true).await.unwrap();
    assert_eq!(app.refused("get_briefing", json!({})).await.0, 401);
    app.app.store.set_suspended(&app.workspace, false).await.unwrap();

    assert_eq!(settled(&app).await, usd("1"));
}

#[tokio::test]
async fn a_paid_search_draws_its_upstream_cost_too() {
    let (app, _upstream) = with_sources().await;
    accounts::grant_pack(&app.app, &app.workspace, Pack::Seo, None).await.unwrap();
    app.ok("search_web", json!({ "query": "before it was priced" })).await;
    give(&app, "1").await;

    app.ok("search_web", json!({ "query": "simple crm" })).await;

    assert_eq!(settled(&app).await, usd("0.985"));
}

#[tokio::test]
async fn a_price_adds_no_request_and_no_write_unit_to_log_action() {
    let cost = async |app: TestApp| {
        app.log(json!({ "url": thread(1) })).await;
        app.wire.take_tally();
        app.log(json!({ "url": thread(2), "idempotency_key": "k" })).await;
        let tally = app.wire.take_tally();
        (tally.trips, tally.operations.len(), tally.write_units)
    };

    assert_eq!(cost(with_credit("1").await).await, cost(TestApp::new().await).await);
}

#[tokio::test]
async fn an_idle_workspace_is_settled_with_no_transaction() {
    let app = with_credit("1").await;
    settled(&app).await;
    app.advance(TimeDelta::minutes(12));
    app.wire.take_tally();

    assert_eq!(app.tick().await.ran, 1);

    let tally = app.wire.take_tally();
    assert!(tally.write_units <= 9.0 && tally.read_units <= 5.0, "{tally:?}");
    assert!(!tally.operations.contains(&"TransactWriteItems".into()), "{tally:?}");
}

#[tokio::test]
async fn a_balance_that_is_running_out_is_settled_again_in_a_minute() {
    let app = with_credit("0.05").await;
    make_calls(&app, 3).await;
    settled(&app).await;
    make_calls(&app, 2).await;

    app.advance(TimeDelta::minutes(1));
    app.tick().await;

    assert_eq!(balance(&app).await, usd("0"));
}

#[test]
fn a_wrong_setting_is_refused_by_its_name() {
    for (name, value) in [
        (PRICE, "-1"),
        (PRICE, "0.0000001"),
        ("GROWTHLOG_FREE_CREDIT_USD", "five"),
        ("GROWTHLOG_TOP_UP_URL", "javascript:alert(1)"),
        ("GROWTHLOG_STRIPE_SECRET", "sk_live_123"),
    ] {
        let error = App::new(Wire::new().store(), |asked| (asked == name).then(|| value.into())).err().unwrap();
        assert!(error.message.contains(name) && !error.message.contains(value), "{error}");
    }
}

#[tokio::test]
async fn the_consoles_calls_are_told_from_the_charged_ones_also_after_the_months_end() {
    let app = with_credit("1").await;
    let mut browser = Browser::signed_in(&app).await;
    browser.open("/console/opportunities").await;
    make_calls(&app, 3).await;

    browser.open("/console/packs").await.shows(200, "Your agents made 3 calls");
    let usage = app.ok("get_usage", json!({})).await;
    let by_console = usage["console_calls"].as_u64().unwrap();
    assert!(by_console > 0 && usage["calls"] == by_console + 4, "{usage}");
    assert_eq!(settled(&app).await, usd("0.96"));

    // Enough minutes with a call that January's counts move off the credential.
    app.travel_to("2027-02-02T08:00:00Z");
    for _ in 0..22 {
        app.advance(TimeDelta::minutes(1));
        make_calls(&app, 1).await;
    }
    assert!(!app.table_text().contains("ui:2027-01"));
    let january = app.app.store.usage(&app.workspace, "2027-01").await.unwrap();
    assert_eq!((january.calls(), january.console_calls()), (by_console + 4, by_console));
}
