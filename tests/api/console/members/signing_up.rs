//! From `/` to a workspace of one's own.

use chrono::TimeDelta;
use futures_util::future::join_all;
use growthlog::domain::access::email::Email;
use growthlog::settings::Settings;
use serde_json::json;

use super::*;

#[tokio::test]
async fn a_stranger_gets_from_the_front_page_to_an_agents_first_action() {
    let host = Host::new().await;
    let mut anna = host.browser();
    anna.press("/", "Sign up", &[("email", " Anna@Example.COM ")]).await.shows(200, "Check your inbox");
    let link = host.mailed_link(ANNA);
    assert!(host.signed_up().await.is_empty());

    let choices = [("name", "Acme <b>"), ("slug", "Acme CRM"), ("timezone", "Europe/Berlin")];
    anna.press(&link, "Create workspace", &choices).await.shows(200, "Acme <b>").shows(200, "Times in Europe/Berlin");
    let key = anna.press("/console", "Create key", &[]).await.new_key().unwrap();
    let logged = host.app.holding(&key).log(json!({ "contact": "Pat" })).await;

    assert_eq!(logged["project"]["slug"], "acme-crm");
    anna.open("/console/opportunities").await.shows(200, "Pat");
    anna.press(SETTINGS, "Create project", &[("slug", "Second Product")]).await.shows(200, "made: second-product");
    assert!(host.app.all("list_actions", "actions", json!({})).await.is_empty());
}

#[tokio::test]
async fn a_link_survives_a_scanner_and_a_slip_works_once_and_expires() {
    let host = Host::new().await;
    let (link, mut anna) = (host.link("/signup", ANNA).await, host.browser());
    let scanned = host.app.get(&link, &[("sec-fetch-site", "none"), ("sec-fetch-user", "?1")]).await;
    assert_eq!((scanned.status, scanned.header("set-cookie")), (200, ""));
    assert_eq!(host.app.send(Request::head(&link).body(Body::empty()).unwrap()).await.status, 200);
    assert!(!host.app.table_text().contains(&link[link.len() - 20..]));

    let form = anna.open(&link).await.form("Create workspace");
    anna.submit(&form.clone().with("slug", "我的产品")).await.shows(400, "“Project name” must be 1 to 50 Latin");
    anna.submit(&form).await.shows(200, "Welcome");
    host.browser().submit(&form).await.shows(401, "has been used or has expired");

    let late = host.link("/signup", BEN).await;
    host.app.advance(TimeDelta::minutes(61));
    host.browser().open(&late).await.shows(401, "has been used or has expired");
    host.link("/signup", ANNA).await;
    assert!(!host.app.table_text().contains(BEN), "an expired link is swept away");
}

#[tokio::test]
async fn two_links_and_two_clicks_at_once_make_one_workspace() {
    let host = Host::new().await;
    let mut forms = Vec::new();
    for _ in 0..2 {
        let form = host.browser().open(&host.link("/signup", ANNA).await).await.form("Create workspace");
        forms.extend([form.clone(), form]);
    }
    let pages = join_all(forms.iter().map(async |form| host.browser().submit(form).await)).await;

    assert_eq!(pages.iter().filter(|page| page.address == "/console").count(), 2);
    assert_eq!(host.signed_up().await.len(), 1);
    let again = host.link("/signup", ANNA).await;
    host.browser().press(&again, "Sign in", &[]).await.shows(200, "My workspace");
}

#[tokio::test]
async fn a_mail_server_that_is_down_is_named_and_leaves_nothing_behind() {
    let host = Host::new().await;
    let mut admin = Browser::signed_in(&host.app).await;
    host.mail.set_down(true);
    for _ in 0..6 {
        host.browser().press("/", "Sign up", &[("email", ANNA)]).await.shows(503, "mail server could not be reached");
    }
    admin.press(SETTINGS, "Invite", &[("email", ANNA)]).await.shows(503, "mail server could not be reached");
    assert!(!host.app.table_text().contains(ANNA) && host.signed_up().await.is_empty());

    host.mail.set_down(false);
    host.sign_up(ANNA, "Acme").await;
}

#[tokio::test]
async fn without_its_settings_there_is_no_way_in_by_mail() {
    let mail = MailServer::start().await;
    let (url, from) = (("GROWTHLOG_SMTP_URL", mail.url.as_str()), ("GROWTHLOG_MAIL_FROM", "hello@example.com"));
    for (settings, has_members) in [(vec![], false), (vec![url], false), (vec![url, from], true)] {
        let app = TestApp::with(settings).await;
        assert_eq!(app.get("/", &[]).await.status, 404);
        assert_eq!(app.post("/signup", &[], "email=anna@example.com").await.status, 404);
        assert_eq!(app.get(SIGN_IN, &[]).await.text.contains("E-mail"), has_members);
        let mut browser = Browser::signed_in(&app).await;
        let settings = browser.open(SETTINGS).await.text;
        assert_eq!(["Invite", "member", "e-mail"].map(|word| settings.contains(word)), [has_members; 3]);
        assert_eq!(browser.open("/console/delete-workspace").await.text.contains("member"), has_members);
    }
    let refusal = Settings::read(|name| (name == "GROWTHLOG_SIGNUP").then(|| "open".into())).unwrap_err();
    assert!(refusal.message.contains("GROWTHLOG_SMTP_URL and GROWTHLOG_MAIL_FROM"), "{refusal}");
}

#[test]
fn an_address_has_one_spelling() {
    assert_eq!("\tAnna+x@Bücher.Example ".parse::<Email>().unwrap().as_str(), "anna+x@xn--bcher-kva.example");
    let long = format!("{}@example.com", "a".repeat(300));
    let headed = "a@example.com\r\nBcc: b@example.com";
    for bad in ["", "anna", "@example.com", "a@b", "a b@example.com", "\"a\"@example.com", "a@[::1]", headed, &long] {
        assert!(bad.parse::<Email>().is_err(), "{bad}");
    }
}
