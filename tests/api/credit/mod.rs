//! The prepaid balance: what is charged, what stops without credit, and what Stripe adds and takes back.

mod charges;
mod commands;
mod recount;
mod refusals;
mod sign_ups;
mod top_ups;

use chrono::TimeDelta;
use growthlog::accounts::credit;
use growthlog::domain::amount::Amount;
use serde_json::{Value, json};

use crate::support::TestApp;
use crate::support::stripe::{self, event};
use crate::support::upstream::Upstream;

const SECRET: &str = "whsec_0nlyForThisTest";
const HOOK: &str = "/hooks/stripe/credit";
const PRICE: &str = "GROWTHLOG_CALL_PRICE_USD";

/// A call costs a cent. The price does not apply to the workspace yet.
async fn server(more: &[(&str, &str)]) -> TestApp {
    let usual = [
        (PRICE, "0.01"),
        ("GROWTHLOG_TOP_UP_URL", "https://buy.stripe.com/abc?locale=en"),
        ("GROWTHLOG_STRIPE_SECRET", SECRET),
    ];
    let app = TestApp::with(usual.iter().chain(more).copied()).await;
    app.travel_to("2027-01-10T08:00:00Z");
    app
}

/// The same, with every source on loopback.
async fn with_sources() -> (TestApp, Upstream) {
    let upstream = Upstream::start().await;
    let settings = upstream.settings();
    let settings: Vec<_> = settings.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    (server(&settings).await, upstream)
}

async fn with_credit(amount: &str) -> TestApp {
    let app = server(&[]).await;
    give(&app, amount).await;
    app
}

fn usd(amount: &str) -> Amount {
    amount.parse().unwrap()
}

async fn give(app: &TestApp, amount: &str) {
    credit::add(&app.app, &app.workspace, usd(amount), &growthlog::random::text(8)).await.unwrap();
}

/// Read with no call, which would be charged. It also checks that the ledger adds up to it.
async fn balance(app: &TestApp) -> Amount {
    let statement = credit::statement(&app.app, &app.workspace).await.unwrap().unwrap();
    assert_eq!(statement.lines.iter().map(|line| line.usd).sum::<Amount>(), statement.account.balance_usd());
    statement.account.balance_usd()
}

/// The balance after the quarter of an hour within which every call is settled.
async fn settled(app: &TestApp) -> Amount {
    app.advance(TimeDelta::minutes(14));
    assert_eq!(app.tick().await.failed, 0);
    balance(app).await
}

async fn make_calls(app: &TestApp, count: usize) {
    for _ in 0..count {
        app.ok("list_projects", json!({})).await;
    }
}

async fn send(app: &TestApp, body: &str) -> u16 {
    stripe::post(app, HOOK, body, &stripe::sign(body, SECRET, app.app.now().timestamp())).await
}

fn session(app: &TestApp, payment: &str, cents: u32) -> Value {
    json!({
        "id": format!("cs_{payment}"),
        "mode": "payment",
        "payment_status": "paid",
        "payment_intent": payment,
        "client_reference_id": app.workspace,
        "amount_total": cents,
        "currency": "usd",
    })
}

fn checkout(app: &TestApp, payment: &str, cents: u32) -> String {
    event("checkout.session.completed", session(app, payment, cents))
}

fn refund(payment: &str, cents_so_far: u32) -> String {
    event("charge.refunded", json!({ "id": "ch_1", "payment_intent": payment, "amount_refunded": cents_so_far }))
}

fn dispute(payment: &str, cents: u32, status: &str) -> String {
    let kind = if status.ends_with("needs_response") { "charge.dispute.created" } else { "charge.dispute.closed" };
    event(kind, json!({ "id": format!("dp_{payment}"), "payment_intent": payment, "amount": cents, "status": status }))
}
