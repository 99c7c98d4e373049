//! Events from the operator's Stripe account.

use futures_util::future::join_all;
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use serde_json::{Value, json};

use super::{HOOK, balance, checkout, dispute, give, make_calls, refund, send, server, session, usd, with_credit};
use crate::support::TestApp;
use crate::support::stripe::{self, event};

#[tokio::test]
async fn a_payments_events_come_to_the_same_balance_in_any_order_and_however_often() {
    let app = with_credit("1").await;
    let mut random = StdRng::seed_from_u64(1);
    // The refunds so far in cents, a dispute's statuses, and what is left of $10 with $2 of tax on top.
    let cases: [(&[u32], &[&str], &str); 7] = [
        (&[], &[], "10"),
        (&[300, 600], &[], "5"),
        (&[], &["needs_response"], "0"),
        (&[600], &["needs_response", "lost"], "0"),
        (&[600], &["needs_response", "won"], "5"),
        (&[], &["warning_needs_response", "warning_closed"], "10"),
        (&[100], &[], "9.166667"),
    ];
    for (index, (refunds, statuses, left)) in cases.iter().cycle().take(3 * cases.len()).enumerate() {
        let payment = format!("pi_{index}");
        let mut paid = session(&app, &payment, 1200);
        paid["total_details"] = json!({ "amount_tax": 200 });
        let mut events = vec![event("checkout.session.async_payment_succeeded", paid.clone())];
        paid["payment_status"] = "unpaid".into();
        events.push(event("checkout.session.completed", paid));
        events.extend(refunds.iter().map(|cents| refund(&payment, *cents)));
        events.extend(statuses.iter().map(|status| dispute(&payment, 1200, status)));
        events.extend(events.clone());
        events.shuffle(&mut random);
        let before = balance(&app).await;

        for together in events.chunks(1 + index % 3) {
            assert!(join_all(together.iter().map(|body| send(&app, body))).await.iter().all(|status| *status == 200));
        }

        assert_eq!(balance(&app).await - before, usd(left), "{events:#?}");
    }
}

#[tokio::test]
async fn a_refund_that_empties_the_balance_stops_calls_at_once() {
    let app = with_credit("0.01").await;
    send(&app, &checkout(&app, "pi_1", 500)).await;
    make_calls(&app, 2).await;
    app.tick_all().await;

    send(&app, &refund("pi_1", 500)).await;

    assert_eq!(balance(&app).await, usd("-0.01"));
    assert_eq!(app.refused("get_briefing", json!({})).await.0, 402);
}

#[tokio::test]
async fn what_is_no_top_up_is_accepted_and_adds_nothing() {
    let app = with_credit("1").await.redeployed("GROWTHLOG_TOP_UP_LINK_ID", "plink_credit");
    let mut top_up = session(&app, "pi_1", 500);
    top_up["payment_link"] = "plink_credit".into();
    let changed = |field: &str, value| {
        let mut session = top_up.clone();
        session[field] = value;
        event("checkout.session.completed", session)
    };
    let good = event("checkout.session.completed", top_up.clone());

    for body in [
        changed("payment_status", json!("unpaid")),
        changed("currency", json!("eur")),
        changed("mode", json!("subscription")),
        changed("amount_total", json!(-500)),
        changed("payment_link", json!("plink_mugs")),
        changed("client_reference_id", json!(null)),
        changed("client_reference_id", json!("order-17")),
        good.replace(r#""livemode":true"#, r#""livemode":false"#),
        event("invoice.paid", top_up.clone()),
        refund("pi_of_a_mug", 500),
    ] {
        assert_eq!((send(&app, &body).await, balance(&app).await), (200, usd("1")), "{body}");
    }

    assert_eq!(app.app.store.accounts().await.unwrap().len(), 1);
    assert_eq!((send(&app, &good).await, balance(&app).await), (200, usd("6")));
}

#[tokio::test]
async fn an_event_needs_the_operators_signature() {
    let app = with_credit("1").await;
    let body = checkout(&app, "pi_1", 500);

    let forged = stripe::sign(&body, "whsec_another", app.app.now().timestamp());
    assert_eq!(stripe::post(&app, HOOK, &body, &forged).await, 400);
    assert_eq!(send(&app.redeployed("GROWTHLOG_STRIPE_SECRET", ""), &body).await, 404);

    assert_eq!(balance(&app).await, usd("1"));
}

#[tokio::test]
async fn a_payment_does_not_put_a_price_on_an_existing_customer() {
    let app = server(&[]).await;
    send(&app, &checkout(&app, "pi_1", 1)).await;
    make_calls(&app, 3).await;
    app.tick_all().await;
    make_calls(&app, 1).await;

    give(&app, "1").await;
    app.tick_all().await;

    assert_eq!(balance(&app).await, usd("1.01"));
}

#[tokio::test]
async fn a_payment_for_an_unknown_workspace_is_kept_for_the_operator_until_it_is_refunded() {
    let app = server(&[]).await;
    let body = checkout(&app, "pi_1", 500).replace(&app.workspace.0, "ws_nosuchone0");

    assert_eq!(send(&app, &body).await, 200);

    let account = app.app.store.accounts().await.unwrap().remove(0);
    assert_eq!((account.workspace.0.as_str(), account.is_open(), account.paid_usd), ("ws_nosuchone0", false, usd("5")));
    send(&app, &refund("pi_1", 500)).await;
    assert_eq!(app.app.store.accounts().await.unwrap()[0].paid_usd, usd("0"));
    assert!(app.wire.items().iter().all(|item| item["pk"]["S"] != "ws_nosuchone0"));
}

/// A process has one log, so no other test may listen to it, and this one looks only for its own payments.
#[tokio::test]
async fn a_payment_that_nobody_can_spend_is_logged_as_an_error() {
    let log = tempfile::NamedTempFile::new().unwrap();
    tracing_subscriber::fmt().with_max_level(tracing::Level::ERROR).with_writer(log.reopen().unwrap()).init();
    let any_link = with_credit("1").await;
    let app = any_link.redeployed("GROWTHLOG_TOP_UP_LINK_ID", "plink_credit");
    let is_logged = async |app: &TestApp, payment: &str, link: &str, reference: Value| {
        let mut paid = session(app, payment, 500);
        (paid["payment_link"], paid["client_reference_id"]) = (link.into(), reference);
        assert_eq!(send(app, &event("checkout.session.completed", paid)).await, 200);
        let lines = std::fs::read_to_string(log.path()).unwrap();
        lines.lines().any(|line| line.contains(payment) && line.contains("no workspace that can spend it"))
    };

    assert!(is_logged(&app, "pi_bare", "plink_credit", Value::Null).await);
    assert!(is_logged(&app, "pi_garbled", "plink_credit", json!("order-17")).await);
    assert!(is_logged(&app, "pi_unknown", "plink_credit", json!("ws_nosuchone0")).await);
    assert!(!is_logged(&app, "pi_mug", "plink_mugs", Value::Null).await);
    assert!(!is_logged(&any_link, "pi_maybe_a_mug", "plink_credit", Value::Null).await);
    assert!(!is_logged(&app, "pi_good", "plink_credit", json!(app.workspace)).await);
    app.app.store.set_suspended(&app.workspace, true).await.unwrap();
    assert!(is_logged(&app, "pi_suspended", "plink_credit", json!(app.workspace)).await);
    assert_eq!(balance(&app).await, usd("11"));
}
