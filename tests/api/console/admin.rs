//! What an admin does with no operator.

use axum::http::Request;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use chrono::TimeDelta;
use futures_util::future::join_all;
use growthlog::accounts;
use growthlog::domain::access::pack::Pack;
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Url;

use super::browser::{Browser, Form};
use super::{SETTINGS, due, opportunity, page_of};
use crate::support::TestApp;

#[tokio::test]
async fn a_key_is_made_once_shown_briefly_and_revoked() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let form = browser.open(SETTINGS).await.form("Create key").with("name", "Laptop");
    let keys = join_all(
        (0..3).map(|_| async { browser.cold().submit(&form).await.shows(200, "Your new key").new_key().unwrap() }),
    )
    .await;
    assert!(keys.iter().all(|key| *key == keys[0]));
    let laptop = app.holding(&keys[0]);
    laptop.log(json!({})).await;
    assert_eq!(laptop.refused("forget", json!({ "action_id": "act_a" })).await.0, 403);
    assert!(!app.table_text().contains(&keys[0][keys[0].len() - 16..]));
    assert_eq!(Browser::signed_in(&app).await.submit(&form).await.new_key(), None);
    app.advance(TimeDelta::minutes(1));
    assert_eq!(browser.submit(&form).await.shows(200, "done already").new_key(), None);

    browser.press(&revoking(&laptop), "Revoke", &[]).await.shows(200, "Revoked: Laptop");
    browser.submit(&form).await.shows(200, "done already");
    assert_eq!(laptop.refused("get_briefing", json!({})).await.0, 401);
    assert_eq!(app.app.store.credentials(&app.workspace).await.unwrap().len(), 2);
    assert!(browser.press(&revoking(&app), "Revoke and sign out", &[]).await.asks_to_sign_in());
}

/// The page that asks before the holder's key is revoked.
fn revoking(holder: &TestApp) -> String {
    format!("/console/revoke/{}", holder.key_id())
}

/// The holder of a new admin key that `maker` makes in the console.
async fn key_made_by(maker: &TestApp, name: &str) -> TestApp {
    let mut browser = Browser::signed_in(maker).await;
    let page = browser.press(SETTINGS, "Create key", &[("name", name), ("scope", "admin")]).await;
    maker.holding(&page.new_key().unwrap())
}

#[tokio::test]
async fn revoking_lists_what_a_key_made_and_ends_all_that_is_not_kept_or_in_use() {
    let owner = TestApp::new().await;
    let colleague = key_made_by(&owner, "Colleague").await;
    let site = key_made_by(&colleague, "Site").await;
    let made_by_site = key_made_by(&site, "Widget").await;
    let successor = key_made_by(&colleague, "Successor").await;
    let go_between = key_made_by(&colleague, "Go-between").await;
    let hidden = key_made_by(&go_between, "Hidden").await;
    let mut browser = Browser::signed_in(&successor).await;
    browser.press(&revoking(&go_between), "Revoke", &[(&hidden.key_id().0, "true")]).await;

    let question = browser.open(&revoking(&colleague)).await;
    question
        .shows(200, "Revoke this key?Colleague")
        .shows(200, "Keep Site")
        .shows(200, "Keep Widget")
        .shows(200, "Keep Hidden");
    assert!(!question.text.contains("Keep Successor") && !question.text.contains("Keep Go-between"));
    hidden.briefing().await;

    browser.submit(&question.form("Revoke").with(&site.key_id().0, "true")).await.shows(200, "Revoked");
    for kept in [owner, site, made_by_site, successor] {
        kept.briefing().await;
    }
    for ended in [colleague, hidden] {
        assert_eq!(ended.refused("get_briefing", json!({})).await.0, 401);
    }
}

#[tokio::test]
async fn a_project_is_made_once_and_given_a_zone_and_the_default() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let form = browser.open(SETTINGS).await.form("Create project").with("slug", "Beta");
    browser.submit(&form).await.shows(200, "Nothing is logged in beta");
    browser.submit(&form).await.shows(200, "Project made: beta");
    let mut later = Browser::signed_in(&app).await;
    later.press(SETTINGS, "Create project", &[("slug", "beta")]).await.shows(200, "You have this project already");
    browser.submit(&form.with("timezone", "UTC")).await.shows(400, "already");

    let settings = format!("{SETTINGS}?project=beta");
    browser.press(&settings, "Save time zone", &[("timezone", "Mars")]).await.shows(400, "IANA");
    browser
        .press(&settings, "Save time zone", &[("timezone", "europe/paris")])
        .await
        .shows(200, "Times in Europe/Paris");
    browser.press(&settings, "Make this the default", &[]).await;
    let briefing = app.briefing().await;
    assert_eq!(json!([briefing["project"]["slug"], briefing["timezone"]]), json!(["beta", "Europe/Paris"]));
    assert_eq!(app.ok("list_projects", json!({})).await["projects"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn only_a_granted_pack_can_be_switched_and_its_cap_stays() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    browser.open("/console/packs").await.shows(200, "Ask the operator");
    let on = Form::made_up(&[("do", "pack-on"), ("id", "seo"), ("monthly_cap_usd", "999")]);
    browser.submit(&on).await.shows(403, "not granted");

    accounts::grant_pack(&app.app, &app.workspace, Pack::Seo, None).await.unwrap();
    browser.press("/console/packs", "Switch off", &[]).await.shows(200, "Switch on");
    assert_eq!(app.refused("search_web", json!({ "query": "crm" })).await.1, "pack_required");
    browser.submit(&on).await;
    let seo = &app.ok("get_usage", json!({})).await["packs"][1];
    assert_eq!(json!([seo["enabled"], seo["monthly_cap_usd"]]), json!([true, 10]));
}

#[tokio::test]
async fn forgetting_asks_first_and_then_erases() {
    let app = TestApp::new().await;
    let (id, mut browser) = (due(&app, 1, "contacted").await, Browser::signed_in(&app).await);
    app.log(json!({ "opportunity_id": id, "action": { "summary": "Her number" } })).await;
    let page = browser.open(&page_of(&id)).await;
    assert!(page.forms.iter().all(|form| form.fields.get("do").is_none_or(|job| job != "forget")));

    let after = browser.press(&page.link("Erase…").unwrap(), "Erase for good", &[]).await;
    assert!(!after.shows(200, "Erased for good").text.contains("Her number"));
    let question = browser.open(&page.link("Forget this opportunity…").unwrap()).await;
    assert_eq!(opportunity(&app, &id).await["events"], 1);
    for _ in 0..2 {
        browser.submit(&question.form("Forget for good")).await.shows(200, "Erased");
    }
    assert!(!app.table_text().contains("looking_for_a_crm"));
}

#[tokio::test]
async fn a_connected_app_is_listed_by_the_name_it_gave_and_revoked() {
    let app = TestApp::new().await;
    let (name, callback, verifier) = ("<b>Agent</b>", "https://agent.example.com/back", "v".repeat(43));
    let client = json!({ "client_name": name, "redirect_uris": [callback] }).to_string();
    let client = app.post("/register", &[("content-type", "application/json")], client).await.json;
    let client = [("client_id", client["client_id"].as_str().unwrap()), ("redirect_uri", callback)];
    let encode = |more: [(&str, &str); 3]| serde_urlencoded::to_string([&client[..], &more].concat()).unwrap();
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier));
    let query = encode([("response_type", "code"), ("code_challenge", &challenge), ("code_challenge_method", "S256")]);

    let mut browser = Browser::new(&app, None);
    let consent = browser.sign_in(&format!("/authorize?{query}"), &app.key).await.forms.remove(0);
    let allow = consent.with("decision", "allow").with("project", "acme-crm").with("scope", "write");
    let back = Url::parse(browser.send(&allow.action, &[], Some(&allow)).await.header("location")).unwrap();
    let (_, code) = back.query_pairs().find(|(name, _)| name == "code").unwrap();
    let exchange = encode([("grant_type", "authorization_code"), ("code", &code), ("code_verifier", &verifier)]);
    let tokens = app.send(Request::post("/token").body(exchange.into()).unwrap()).await.json;
    let agent = app.holding(tokens["access_token"].as_str().unwrap());
    agent.log(json!({})).await;
    Browser::new(&app, None).sign_in("/console", &agent.key).await.shows(401, "not a live key");

    let question = browser.open(SETTINGS).await.shows(200, &format!("{name} (app ")).link("Revoke…").unwrap();
    browser.press(&question, "Revoke", &[]).await.shows(200, "Revoked");
    assert_eq!(agent.refused("get_briefing", json!({})).await.0, 401);
}

#[tokio::test]
async fn a_cap_that_is_reached_says_so() {
    let app = TestApp::new().await;
    accounts::grant_pack(&app.app, &app.workspace, Pack::Seo, Some(0.into())).await.unwrap();
    let page = Browser::signed_in(&app).await.open("/console/packs").await;
    page.shows(200, "$0.00 of a monthly cap of $0.00").shows(200, "The cap is reached");
    assert!(page.response.text.contains("class=\"bar bad\""));
}
