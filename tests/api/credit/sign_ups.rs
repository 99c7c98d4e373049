//! Workspaces that signed themselves up: free credit, links, the warning mail, and what stays after deletion.

use std::time::Duration;

use chrono::TimeDelta;
use futures_util::future::join_all;
use growthlog::accounts::entering::{self, Choice, LinkRequest};
use growthlog::accounts::{credit, deletion};
use growthlog::domain::access::credential::Scope;
use serde_json::json;

use super::{balance, checkout, make_calls, refund, send, server, settled, usd};
use crate::console::browser::Browser;
use crate::support::smtp::MailServer;
use crate::support::{BASE_URL, TestApp};

struct Host {
    app: TestApp,
    mail: MailServer,
}

impl Host {
    /// It gives ten calls' worth to each of three sign-ups a day.
    async fn start() -> Self {
        let mail = MailServer::start().await;
        let settings = [
            ("GROWTHLOG_SMTP_URL", mail.url.as_str()),
            ("GROWTHLOG_MAIL_FROM", "hello@example.com"),
            ("GROWTHLOG_SIGNUP", "open"),
            ("GROWTHLOG_FREE_CREDIT_USD", "0.1"),
            ("GROWTHLOG_FREE_CREDITS_PER_DAY", "3"),
        ];
        Self { app: server(&settings).await, mail }
    }

    async fn mailed_code(&self, address: &str) -> String {
        let request =
            LinkRequest { address: address.parse().unwrap(), caller: None, base_url: BASE_URL, next: "".into() };
        entering::ask_to_sign_up(&self.app.app, request).await.unwrap();
        let text = self.mail.take().remove(0).text;
        text.split("code=").nth(1).unwrap().split_whitespace().next().unwrap().into()
    }

    async fn enter(&self, code: &str) -> TestApp {
        let choice = Choice::SignUp { name: "Acme".into(), project: "acme-crm".into(), zone: chrono_tz::UTC };
        let mut customer = self.app.clone();
        customer.workspace = entering::enter(&self.app.app, code, &choice, None).await.unwrap().session.workspace;
        customer.with_key(Scope::Admin, None).await
    }

    async fn sign_up(&self, address: &str) -> TestApp {
        self.enter(&self.mailed_code(address).await).await
    }
}

/// As the console does it.
async fn leave(customer: &TestApp) {
    let marked = deletion::mark_workspace(&customer.app, &customer.workspace).await.unwrap();
    deletion::erase(&customer.app, &marked, Duration::MAX).await.unwrap();
    customer.advance(TimeDelta::minutes(1));
    customer.tick().await;
}

#[tokio::test]
async fn a_mailbox_gets_free_credit_once_even_after_deletion() {
    let host = Host::start().await;
    let first = host.sign_up("anna.berg@gmail.com").await;
    assert_eq!(balance(&first).await, usd("0.1"));
    leave(&first).await;
    assert!(!host.app.table_text().contains("gmail"));

    for address in ["anna.berg@gmail.com", "AnnaBerg+2@googlemail.com"] {
        let again = host.sign_up(address).await;
        assert_eq!((balance(&again).await, again.refused("get_briefing", json!({})).await.0), (usd("0"), 402));
        assert!(again.call("get_briefing", json!({})).await.text.contains("only once for an e-mail address"));
        Browser::signed_in(&again).await.open("/console").await.shows(200, "It got no free credit");
    }

    for address in ["anna.berg@example.com", "annaberg@example.com"] {
        assert_eq!(balance(&host.sign_up(address).await).await, usd("0.1"));
    }
}

#[tokio::test]
async fn sign_ups_at_once_do_not_pass_the_days_cap() {
    let host = Host::start().await;
    let mut codes = Vec::new();
    for number in 0..5 {
        codes.push(host.mailed_code(&format!("founder{number}@example.com")).await);
    }

    let customers = join_all(codes.iter().map(|code| host.enter(code))).await;

    let balances = join_all(customers.iter().map(balance)).await;
    assert_eq!(balances.iter().filter(|balance| **balance == usd("0.1")).count(), 3);
    host.app.advance(TimeDelta::days(1));
    assert_eq!(balance(&host.sign_up("tomorrow@example.com").await).await, usd("0.1"));
}

#[tokio::test]
async fn links_give_their_tagged_address_until_the_first_payment_and_then_all_redirect() {
    let customer = Host::start().await.sign_up("anna@example.com").await;
    let made = customer.ok("track", json!({ "type": "link", "url": "https://acme.example.com/" })).await;
    let early = made["link"]["code"].as_str().unwrap();
    let listed = async || customer.ok("list_links", json!({})).await["links"][0]["short_url"].take();

    assert_eq!(
        (&made["link"]["short_url"], &listed().await),
        (&made["link"]["tagged_url"], &made["link"]["tagged_url"])
    );
    assert!(made["hints"][0].as_str().unwrap().contains("first payment at https://buy.stripe.com/"));
    assert_eq!(customer.click(early).await.status, 404);

    send(&customer, &checkout(&customer, "pi_1", 500)).await;

    assert_eq!((listed().await, customer.click(early).await.status), (json!(format!("{BASE_URL}/l/{early}")), 302));
    let published = customer.link(json!({})).await;
    send(&customer, &refund("pi_1", 500)).await;
    let late = customer.link(json!({})).await;
    assert_eq!((customer.click(&published).await.status, customer.click(&late).await.status), (302, 404));
}

#[tokio::test]
async fn admins_are_warned_once_when_credit_gets_low_and_once_when_it_runs_out() {
    let host = Host::start().await;
    let customer = host.sign_up("anna@example.com").await;
    let mail_after = async |calls| {
        make_calls(&customer, calls).await;
        settled(&customer).await;
        host.mail.take()
    };
    assert!(mail_after(7).await.is_empty());
    host.mail.set_down(true);
    assert!(mail_after(1).await.is_empty());
    host.mail.set_down(false);

    let warning = mail_after(0).await.remove(0);

    assert_eq!(warning.to, ["anna@example.com"]);
    assert!(warning.text.contains("Acme is $0.02") && warning.text.contains(&customer.workspace.0), "{warning:?}");
    assert!(mail_after(1).await.is_empty());
    assert!(mail_after(1).await.remove(0).text.contains("Until you add credit"));
    assert!(mail_after(0).await.is_empty());
    send(&customer, &checkout(&customer, "pi_1", 5)).await;
    assert!(mail_after(1).await.is_empty());
    assert_eq!(mail_after(4).await.len(), 1);
    assert!(mail_after(0).await.is_empty());
}

#[tokio::test]
async fn deletion_settles_and_keeps_what_was_paid_and_owed() {
    let customer = Host::start().await.sign_up("anna@example.com").await;
    send(&customer, &checkout(&customer, "pi_1", 2)).await;
    make_calls(&customer, 15).await;

    leave(&customer).await;

    let account = async || customer.app.store.account(&customer.workspace).await.unwrap().unwrap();
    let closed = account().await;
    assert_eq!((closed.paid_usd, closed.balance_usd()), (usd("0.02"), usd("-0.03")));
    assert_eq!(closed.past_usage["2027-01"].calls, 15);
    send(&customer, &checkout(&customer, "pi_2", 500)).await;
    assert_eq!(account().await.paid_usd, usd("5.02"));
    assert!(customer.wire.items().iter().all(|item| item["pk"]["S"] != customer.workspace.0));
}

#[tokio::test]
async fn a_customer_who_is_billed_by_hand_leaves_their_usage_too() {
    let customer = server(&[]).await;
    make_calls(&customer, 2).await;

    leave(&customer).await;

    let account = customer.app.store.account(&customer.workspace).await.unwrap().unwrap();
    assert_eq!((account.past_usage["2027-01"].calls, account.balance_usd()), (2, usd("0")));
}

#[tokio::test]
async fn the_question_before_a_deletion_shows_what_is_left_or_owed_with_unsettled_calls() {
    let customer = Host::start().await.sign_up("anna@example.com").await;
    let mut browser = Browser::signed_in(&customer).await;

    make_calls(&customer, 3).await;
    browser.open("/console/delete-workspace").await.shows(200, "still holds $0.07").shows(200, "hello@example.com");
    make_calls(&customer, 9).await;
    browser.open("/console/delete-workspace").await.shows(200, "It owes $0.02");
}

#[tokio::test]
async fn a_customer_is_told_who_the_operator_is_and_not_their_commands() {
    let customer = Host::start().await.sign_up("anna@example.com").await;
    let mut browser = Browser::signed_in(&customer).await;

    for page in ["/", "/console/settings", "/console/packs"] {
        assert!(!browser.open(page).await.shows(200, "hello@example.com").text.contains("growthlog pack"));
    }
    browser.open("/console/settings").await.shows(200, "To pay for growthlog, go to Credit");
    let unread = customer.redeployed("GROWTHLOG_MAIL_FROM", "No-Reply@example.com");
    assert!(!unread.get("/", &[]).await.text.contains("operator"));
}

#[tokio::test]
async fn a_watch_is_shown_as_paused_as_soon_as_the_credit_is_spent() {
    let customer = Host::start().await.sign_up("anna@example.com").await;
    customer.ok("track", json!({ "type": "watch", "replies": true })).await;
    make_calls(&customer, 9).await;
    credit::settle(&customer.app, &customer.workspace).await.unwrap();

    let page = Browser::signed_in(&customer).await.open("/console/inbox").await;

    assert!(!page.shows(200, "Paused").text.contains("no free credit"));
}
