//! Signing in with a key or a link, and how a sign-in ends.

use chrono::TimeDelta;
use futures_util::future::join_all;
use growthlog::accounts::sign_ins;
use growthlog::domain::access::credential::Scope;
use growthlog::web::address;
use serde_json::json;

use super::PAGES;
use super::browser::Browser;
use crate::support::TestApp;

async fn link(app: &TestApp) -> String {
    let workspace = app.app.store.workspace(&app.workspace).await.unwrap();
    address::sign_in(&sign_ins::one_time_code(&app.app, &workspace).await.unwrap(), "")
}

#[tokio::test]
async fn every_page_asks_a_stranger_to_sign_in_and_then_opens() {
    let app = TestApp::new().await;
    for page in PAGES.into_iter().chain(["/console/opportunities?stage=replied&query=a%26b"]) {
        let opened = Browser::new(&app, None).sign_in(page, &format!(" {}\n", app.key)).await;
        assert_eq!((opened.address.as_str(), opened.response.status), (page, 200));
    }
}

#[tokio::test]
async fn a_wrong_key_is_refused_and_not_echoed() {
    let app = TestApp::new().await;
    let mut browser = Browser::new(&app, None);
    let wrong = format!("{}abcdefgh", &app.key[..app.key.len() - 8]);
    let page = browser.sign_in("/console", &wrong).await;
    assert!(!page.shows(401, "not a live key").response.text.contains(&wrong));
    assert!(browser.cookies.is_empty());
}

#[tokio::test]
async fn the_cookie_is_guarded_and_is_no_key() {
    for (base, name, secure) in
        [("https://go.example.com", "__Host-growthlog", true), ("http://127.0.0.1:8787", "growthlog", false)]
    {
        let app = TestApp::with([("GROWTHLOG_PUBLIC_URL", base)]).await;
        let mut browser = Browser::new(&app, None);
        let form = browser.open("/console").await.form("Sign in").with("key", &app.key);
        let response = browser.send(&form.action, &[("origin", base)], Some(&form)).await;
        let flags: Vec<_> = response.header("set-cookie").split("; ").collect();
        assert!(["HttpOnly", "SameSite=Lax", "Path=/"].iter().all(|flag| flags.contains(flag)), "{flags:?}");
        assert_eq!(flags.contains(&"Secure"), secure);

        let session = browser.cookies[name].clone();
        assert!(!session.contains(&app.key[app.key.len() - 32..]));
        assert_eq!(app.holding(&session).call("get_briefing", json!({})).await.status, 401);
        assert_eq!(browser.send(&form.action, &[], Some(&form.clone().with("key", &session))).await.status, 401);
        browser.cookies.insert(name.into(), app.key.clone());
        assert!(browser.open("/console").await.asks_to_sign_in());
    }
}

#[tokio::test]
async fn signing_in_leads_only_to_pages_of_ours() {
    let app = TestApp::new().await;
    let mut browser = Browser::new(&app, None);
    let form = browser.open("/console").await.form("Sign in").with("key", &app.key);
    let consent = "/authorize?client_id=a&redirect_uri=http%3A%2F%2Flocalhost%2Fback";
    let elsewhere = [
        "https://example.com/console",
        "//example.com/console",
        "/\\example.com",
        "/.//example.com",
        "@example.com/console",
        "/\t/example.com",
        "/l/abcdefghij",
        "/console/../l/abcdefghij",
        "/console/%2e%2e/l/abcdefghij",
    ];
    for (next, expected) in elsewhere.map(|next| (next, "/console")).into_iter().chain([(consent, consent)]) {
        let response = browser.send(&form.action, &[], Some(&form.clone().with("next", next))).await;
        assert_eq!(response.header("location"), expected, "{next}");
    }
}

#[tokio::test]
async fn a_sign_in_ends_with_revocation_suspension_signing_out_or_time() {
    let app = TestApp::new().await;
    let writer = app.with_key(Scope::Write, None).await;
    let mut browser = Browser::signed_in(&writer).await;
    let form = browser.open("/console/log").await.form("Log action").with("summary", "Too late");
    writer.revoke_credential().await;
    for page in PAGES {
        assert!(browser.open(page).await.asks_to_sign_in(), "{page}");
    }
    assert!(browser.submit(&form).await.asks_to_sign_in());
    assert_eq!(app.ok("list_actions", json!({})).await["actions"], json!([]));

    let (mut leaving, mut staying) = (Browser::signed_in(&app).await, Browser::signed_in(&app).await);
    let mut copy = leaving.cold();
    assert!(leaving.press("/console", "Sign out", &[]).await.asks_to_sign_in());
    assert!(copy.open("/console").await.asks_to_sign_in());
    app.advance(TimeDelta::days(13));
    assert!(!staying.open("/console").await.asks_to_sign_in());
    app.advance(TimeDelta::days(1));
    assert!(staying.open("/console").await.asks_to_sign_in());

    let mut browser = Browser::signed_in(&app).await;
    app.app.store.set_suspended(&app.workspace, true).await.unwrap();
    browser.sign_in("/console", &app.key).await.shows(401, "suspended");
}

#[tokio::test]
async fn a_key_keeps_its_latest_five_sign_ins_within_one_write_unit() {
    let app = TestApp::new().await;
    let mut browsers = Vec::new();
    for _ in 0..8 {
        browsers.push(Browser::signed_in(&app).await);
    }
    for (index, browser) in browsers.iter_mut().enumerate() {
        assert_eq!(browser.open("/console/packs").await.asks_to_sign_in(), index < 3, "{index}");
    }
    // The meter's own counts pile up on the same item.
    for _ in 0..24 {
        app.advance(TimeDelta::minutes(1));
        app.log(json!({})).await;
    }
    app.wire.take_tally();
    app.ok("list_projects", json!({})).await;
    assert_eq!(app.wire.take_tally().write_units, 1.0);

    app.advance(TimeDelta::days(15));
    Browser::signed_in(&app).await;
    assert_eq!(app.app.store.credentials(&app.workspace).await.unwrap()[0].secrets.len(), 2);
}

#[tokio::test]
async fn signing_in_again_ends_the_browsers_earlier_sign_in() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let mut earlier = browser.cold();
    browser.sign_in("/console/sign-in", "gl_wrong").await.shows(401, "not a live key");
    assert!(!earlier.open("/console").await.asks_to_sign_in());
    browser.sign_in("/console/sign-in", &app.with_key(Scope::Read, None).await.key).await;
    assert!(earlier.open("/console").await.asks_to_sign_in());
    assert!(!browser.open("/console").await.asks_to_sign_in());
}

#[tokio::test]
async fn links_for_the_laptop_never_sign_the_phone_out() {
    let app = TestApp::new().await;
    let mut devices = Vec::new();
    for _ in 0..5 {
        let mut device = Browser::new(&app, None);
        device.press(&link(&app).await, "Sign in", &[]).await;
        devices.push(device);
        app.advance(TimeDelta::seconds(1));
    }
    for _ in 0..6 {
        link(&app).await;
        app.advance(TimeDelta::seconds(1));
        assert_eq!(devices[4].press(&link(&app).await, "Sign in", &[]).await.address, "/console");
    }
    for device in &mut devices {
        assert!(!device.open("/console").await.asks_to_sign_in());
    }
}

#[tokio::test]
async fn a_link_survives_previews_and_works_once() {
    let app = TestApp::new().await;
    let link = link(&app).await;
    let (typed, by_hand) = (("sec-fetch-site", "none"), ("sec-fetch-user", "?1"));
    let mut preview = Browser::new(&app, None);
    for headers in
        [&[][..], &[typed, by_hand, ("sec-purpose", "prefetch")], &[("sec-fetch-site", "cross-site"), by_hand]]
    {
        assert_eq!(preview.send(&link, headers, None).await.status, 200);
    }
    assert!(preview.cookies.is_empty());

    let form = preview.open(&link).await.form("Sign in");
    let pages = join_all((0..4).map(|_| async { Browser::new(&app, None).submit(&form).await })).await;
    assert_eq!(pages.iter().filter(|page| page.address == "/console").count(), 1);
    preview.submit(&form).await.shows(401, "used or has expired");

    let mut person = Browser::new(&app, None);
    person.send(&self::link(&app).await, &[typed, by_hand], None).await;
    person.open("/console/settings").await.shows(200, "Create key");
}

#[tokio::test]
async fn links_expire_and_share_one_credential_until_it_is_revoked() {
    let app = TestApp::new().await;
    let (old, store) = (link(&app).await, &app.app.store);
    app.advance(TimeDelta::minutes(10));
    let mut browser = Browser::new(&app, None);
    browser.press(&old, "Sign in", &[]).await.shows(401, "expired");
    browser.press(&link(&app).await, "Sign in", &[]).await;
    for _ in 0..8 {
        link(&app).await;
    }
    assert!(!browser.open("/console").await.asks_to_sign_in());
    let credentials = store.credentials(&app.workspace).await.unwrap();
    assert_eq!((credentials.len(), credentials[1].secrets.len()), (2, 4));

    store.revoke_credential(&app.workspace, &credentials[1].id, app.app.now()).await.unwrap();
    assert!(browser.open("/console").await.asks_to_sign_in());
    assert_eq!(browser.press(&link(&app).await, "Sign in", &[]).await.address, "/console");
}
