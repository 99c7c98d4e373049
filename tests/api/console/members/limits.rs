//! How much mail anyone can have sent.

use chrono::TimeDelta;
use futures_util::future::join_all;
use growthlog::domain::access::mail_quota;

use super::*;
use crate::support::function::{Event, Function};

fn numbered(n: usize) -> String {
    format!("person{n}@example.com")
}

#[tokio::test]
async fn a_thousand_sign_ups_send_a_handful_of_mails_and_keep_no_member_out() {
    let host = Host::new().await;
    host.sign_up(ANNA, "Acme").await;
    host.app.advance(TimeDelta::hours(1));
    for n in 0..1000 {
        host.ask_from(&format!("2001:db8:{n}::1"), "/signup", &numbered(n)).await;
    }
    assert_eq!(host.mail.take().len(), 20);
    assert!(!host.app.table_text().contains("2001:db8"));

    let refused = host.ask("/signup", BEN).await;
    assert!(refused.status == 429 && refused.text.contains("Try again in"), "{}", refused.text);
    host.link(SIGN_IN, ANNA).await;
    host.app.advance(TimeDelta::minutes(10));
    host.link("/signup", BEN).await;
}

#[tokio::test]
async fn one_network_and_one_address_are_limited_also_when_they_ask_at_once() {
    let host = Host::new().await;
    for path in ["/signup", SIGN_IN] {
        let ask = async |n| host.ask_from(&format!("2001:db8::{n}"), path, &numbered(n)).await.status;
        let statuses = join_all((0..15).map(ask)).await;
        assert_eq!(statuses.iter().filter(|status| **status == 429).count(), 5);
        assert_eq!(host.mail.take().len(), 10);
    }
    for n in 0..8 {
        let (path, spelling) = if n % 2 == 0 { ("/signup", ANNA) } else { (SIGN_IN, " ANNA@example.com") };
        host.ask_from(&format!("::ffff:192.0.2.{n}"), path, spelling).await;
    }
    assert_eq!(host.mail.take().len(), 5);
}

#[tokio::test]
async fn past_the_servers_limit_an_unknown_address_gets_the_usual_answer_and_no_mail() {
    let host = Host::new().await;
    for n in 0..25 {
        assert_eq!(host.ask_from(&format!("192.0.2.{n}"), SIGN_IN, &numbered(n)).await.status, 200);
    }
    assert_eq!(host.mail.take().len(), 20);
    host.mail.set_down(true);
    assert_eq!(host.ask(SIGN_IN, BEN).await.status, 503);
}

#[tokio::test]
async fn invitations_have_a_daily_limit() {
    let host = Host::new().await;
    let mut admin = Browser::signed_in(&host.app).await;
    for n in 0..20 {
        host.invite(&mut admin, &numbered(n), "read").await;
    }
    admin.press(SETTINGS, "Invite", &[("email", BEN)]).await.shows(429, "daily limit");
    host.app.advance(TimeDelta::days(1));
    host.invite(&mut admin, BEN, "read").await;
}

#[tokio::test]
async fn the_function_knows_its_caller_from_the_gateway() {
    let host = Host::new().await;
    let function = Function::start_with(&host.app, |command, _| {
        command.env("GROWTHLOG_SMTP_URL", &host.mail.url).env("GROWTHLOG_MAIL_FROM", "hello@example.com");
    })
    .await;
    function.send(Event::new("POST", SIGN_IN).header("x-forwarded-for", "192.0.2.9").body("email=a@example.com")).await;

    // The test's events come from this address.
    let quotas = mail_quota::for_sign_in(&ANNA.parse().unwrap(), "192.0.2.1".parse().ok(), host.app.app.now());
    assert!(host.app.table_text().contains(&quotas[0].name));
}
