//! Stripe's hook. `e2e/test_stripe.py` sends every kind of sale in every order, signed by Stripe's own library.

use growthlog::accounts::stripe::{self, StripeEdit};
use growthlog::domain::stripe::SigningSecret;
use serde_json::{Value, json};

use super::{app, rows, usd};
use crate::support::stripe::{event, post, sign};
use crate::support::{BASE_URL, TestApp, thread};

const SECRET: &str = "whsec_0nlyForThisTest";

struct Shop {
    app: TestApp,
    path: String,
}

impl Shop {
    async fn new(app: TestApp) -> Self {
        let project = app.app.store.workspace(&app.workspace).await.unwrap().default_project;
        let edit = StripeEdit { secret: Some(SigningSecret::parse(SECRET).unwrap()), test_mode: None };
        stripe::connect(&app.app, &app.workspace, &project, edit).await.unwrap();
        let url = stripe::status(&app.app, &app.workspace, &project, BASE_URL).await.unwrap().url;
        Self { path: url.strip_prefix(BASE_URL).unwrap().into(), app }
    }

    async fn post(&self, body: &str, signature: &str) -> u16 {
        post(&self.app, &self.path, body, signature).await
    }

    async fn send(&self, kind: &str, object: Value) -> u16 {
        let body = event(kind, object);
        self.post(&body, &sign(&body, SECRET, self.app.app.now().timestamp())).await
    }

    async fn sums(&self) -> Value {
        self.app.ok("get_report", json!({})).await["totals"]["outcomes"].take()
    }
}

fn invoice(id: &str) -> Value {
    json!({ "id": id, "customer": "cus_1", "amount_paid": 1900, "currency": "usd" })
}

#[tokio::test]
async fn a_wrong_or_old_signature_records_nothing() {
    let shop = Shop::new(app().await).await;
    let body = event("invoice.paid", invoice("in_1"));
    let now = shop.app.app.now().timestamp();
    let good = sign(&body, SECRET, now);
    for signature in [
        String::new(),
        format!("t={now}"),
        format!("t={now},v1="),
        format!("t={now},v1=zz1"),
        good.replace("v1", "v0"),
        good[..good.len() - 2].to_owned(),
        sign(&body, "whsec_another", now),
        sign(&body.replace("1900", "1"), SECRET, now),
        sign(&body, SECRET, now - 310),
    ] {
        assert_eq!(shop.post(&body, &signature).await, 400, "{signature}");
    }
    assert_eq!(shop.sums().await, json!([]));
    assert_eq!(shop.post(&body, &good.replace("v1=", "v1=00ff,v1=")).await, 200);
    assert_eq!(shop.sums().await[0]["value"], 19);
}

#[tokio::test]
async fn events_that_come_at_once_count_once_and_go_to_the_checkouts_link() {
    let shop = Shop::new(app().await).await;
    let id = shop.app.log(json!({ "url": thread(1), "stage": "contacted" })).await["opportunity"]["id"].take();
    let code = shop.app.link(json!({ "opportunity_id": id })).await;
    let checkout = json!({ "id": "cs_1", "mode": "subscription", "customer": "cus_1", "client_reference_id": code });
    let refund = |total| json!({ "id": "ch_1", "customer": "cus_1", "amount_refunded": total, "currency": "usd" });
    let events = [
        ("invoice.paid", invoice("in_1")),
        ("charge.refunded", refund(100)),
        ("charge.refunded", refund(350)),
        ("checkout.session.completed", checkout),
        ("invoice.paid", invoice("in_2")),
    ];
    let sends = events.iter().chain(&events).map(|(kind, object)| shop.send(kind, object.clone()));
    assert_eq!(futures_util::future::join_all(sends).await, [200; 10]);
    let fields = ["replied", "customers", "revenue"];
    assert_eq!(rows(&shop.app, json!({}), &fields).await, json!([["reddit", 0, 1, usd(34.5)]]));
    assert_eq!(shop.app.differences().await, [""; 0]);

    shop.app.ok("forget", json!({ "customer": "cus_1" })).await;
    assert_eq!(shop.send("invoice.paid", invoice("in_1")).await, 200);
    assert_eq!(shop.sums().await, json!([]));
}

#[tokio::test]
async fn a_refund_is_taken_from_the_link_that_its_payment_came_through() {
    let shop = Shop::new(app().await).await;
    for (channel, cents) in [("reddit", 1900), ("x", 10000)] {
        let code = shop.app.link(json!({ "channel": channel })).await;
        let checkout = json!({
            "id": format!("cs_{channel}"), "payment_intent": format!("pi_{channel}"), "customer": "cus_1",
            "payment_status": "paid", "amount_total": cents, "currency": "usd", "client_reference_id": code,
        });
        assert_eq!(shop.send("checkout.session.completed", checkout).await, 200);
    }
    let refund = json!({ "id": "ch_1", "payment_intent": "pi_x", "customer": "cus_1", "amount_refunded": 9000, "currency": "usd" });
    assert_eq!(shop.send("charge.refunded", refund).await, 200);
    assert_eq!(rows(&shop.app, json!({}), &["revenue"]).await, json!([["reddit", usd(19)], ["x", usd(10)]]));
}

#[tokio::test]
async fn the_refund_of_a_payment_that_was_forgotten_takes_nothing_back() {
    let shop = Shop::new(app().await).await;
    let now = shop.app.app.now().timestamp();
    let refund = |id: &str, created: i64| json!({ "id": id, "customer": "cus_1", "amount_refunded": 900, "currency": "usd", "created": created });
    for id in ["in_1", "in_2"] {
        shop.send("invoice.paid", invoice(id)).await;
    }
    shop.app.ok("forget", json!({ "customer": "cus_1" })).await;
    assert_eq!(shop.send("charge.refunded", refund("ch_1", now - 60)).await, 200);
    assert_eq!(shop.app.all("list_actions", "actions", json!({})).await, [Value::Null; 0]);

    shop.send("invoice.paid", invoice("in_3")).await;
    shop.send("charge.refunded", refund("ch_2", now - 60)).await;
    assert_eq!(shop.sums().await[0]["value"], 19);
    shop.send("charge.refunded", refund("ch_3", now + 3600)).await;
    assert_eq!(shop.sums().await[0]["value"], 10);
}

#[tokio::test]
async fn a_large_event_is_taken_and_another_projects_code_is_ignored() {
    let shop = Shop::new(app().await).await;
    let stranger = shop.app.another_workspace().await;
    let mut large = invoice("in_1");
    large["metadata"] = json!({ "growthlog_code": stranger.link(json!({ "channel": "x" })).await });
    large["description"] = "long ".repeat(40_000).into();
    assert_eq!(shop.send("invoice.paid", large).await, 200);
    assert_eq!(rows(&shop.app, json!({}), &["revenue"]).await, json!([["unknown", usd(19)]]));
    assert_eq!(stranger.briefing().await["outcomes"], json!([]));
}

#[tokio::test]
async fn a_suspended_workspace_takes_no_event_and_a_deleted_one_keeps_no_secret() {
    let shop = Shop::new(app().await).await;
    let store = &shop.app.app.store;
    store.set_suspended(&shop.app.workspace, true).await.unwrap();
    assert_eq!(shop.send("invoice.paid", invoice("in_1")).await, 401);
    growthlog::accounts::deletion::delete_workspace(&shop.app.app, &shop.app.workspace).await.unwrap();
    assert_eq!(shop.send("invoice.paid", invoice("in_1")).await, 400);
    assert!(!shop.app.table_text().contains(SECRET));
}
