//! Who can't do what: other origins, narrow scopes, confined keys and other workspaces.

use growthlog::accounts;
use growthlog::domain::access::credential::Scope;
use growthlog::domain::access::pack::Pack;
use growthlog::domain::people::playbook::About;
use serde_json::{Value, json};

use super::browser::{Browser, Form};
use super::{PAGES, confined, due, page_of, pages_of_records};
use crate::support::{BASE_URL, TestApp, thread};

/// The table, without the meters that every call moves.
fn stored(app: &TestApp) -> Vec<Value> {
    let mut items = app.wire.items();
    items.retain(|item| !item["sk"]["S"].as_str().unwrap().ends_with("#heavy"));
    for item in &mut items {
        item.as_object_mut().unwrap().retain(|name, _| !["calls:", "ui:", "m:"].iter().any(|it| name.starts_with(it)));
        item.sort_all_objects();
    }
    items
}

/// A form of every kind on the project `acme-crm`: those that need `write`, and those that need `admin`.
async fn every_form(app: &TestApp) -> [Vec<Form>; 2] {
    let (id, key) = (due(app, 1, "contacted").await, app.key_id().0);
    let action = app.log(json!({ "url": thread(2) })).await["action_id"].as_str().unwrap().to_owned();
    let link = app.link(json!({})).await;
    let experiment = app.experiment("replied", 3).await;
    let experiment = experiment.as_str().unwrap();
    accounts::grant_pack(&app.app, &app.workspace, Pack::Seo, None).await.unwrap();
    app.ok("remember", json!({ "topic": "Tone", "text": "Plain" })).await;
    let note = About::Topic("Tone".into()).key();
    let common = Form::made_up(&[
        ("id", &id),
        ("summary", "Hi"),
        ("stage", "replied"),
        ("next_followup", "2040-01-01"),
        ("title", "T"),
        ("name", "N"),
        ("timezone", "UTC"),
    ]);
    let form = |job: &str| Form { action: "/console?project=acme-crm".into(), ..common.clone() }.with("do", job);
    let on_it = ["log", "followed-up", "replied", "snooze", "drop", "restage", "reschedule", "unschedule", "edit"];
    let others = [
        form("merge").with("from", &thread(2)),
        form("edit-action").with("id", &action),
        form("edit-link").with("id", &link),
        form("end-link").with("id", &link),
        form("reopen-link").with("id", &link),
        form("outcome").with("id", "").with("link_code", &link).with("type", "signup"),
        form("opportunity").with("id", "").with("contact", "Ann"),
        form("join").with("experiment_id", experiment),
        form("edit-experiment").with("id", experiment),
        form("cancel-experiment").with("id", experiment),
        form("reopen-experiment").with("id", experiment),
        form("link").with("id", "").with("url", "https://acme.example.com/"),
        form("experiment").with("id", "").with("metric", "replied").with("target", "3"),
        form("undo").with("id", &action),
        form("answered"),
        form("claim").with("id", "").with("url", &thread(3)),
        form("dismiss"),
        form("restore"),
        form("stop"),
        form("add-topic").with("id", "").with("topic", "Product").with("text", "A CRM"),
        form("edit-note").with("id", &note).with("text", "Warm"),
        form("remove-note").with("id", &note),
    ];
    let admin = vec![
        form("forget"),
        form("forget-note").with("id", &note),
        form("allow-contact"),
        form("allow-contact").with("id", "").with("url", &thread(1)),
        form("forget-customer").with("id", "").with("customer", "cus_1"),
        form("forget").with("id", &action),
        form("key").with("scope", "read"),
        form("key").with("scope", "read").with("key_project", "acme-crm").with("only", "true"),
        form("revoke").with("id", &key),
        form("project").with("slug", "new"),
        form("zone"),
        form("default"),
        form("pack-off").with("id", "seo"),
    ];
    [on_it.map(form).into_iter().chain(others).collect(), admin]
}

#[tokio::test]
async fn a_form_from_another_origin_changes_nothing() {
    let app = TestApp::new().await;
    let (mut forms, mut browser) = (every_form(&app).await.concat(), Browser::signed_in(&app).await);
    forms.push(browser.open("/console").await.form("Sign out"));
    forms.push(browser.open("/console/sign-in").await.form("Sign in").with("key", &app.key));
    let (before, lookalike, other_port) = (stored(&app), format!("{BASE_URL}.example.net"), format!("{BASE_URL}:8443"));
    let origins =
        ["https://example.net", "null", "http://growthlog.example.com", "http://localhost", &lookalike, &other_port];
    let tells =
        [("sec-fetch-site", "cross-site"), ("sec-fetch-site", "same-site"), ("referer", "https://example.net/a")];
    for header in origins.map(|origin| ("origin", origin)).into_iter().chain(tells) {
        for form in &forms {
            assert_eq!(browser.send(&form.action, &[header], Some(form)).await.status, 403, "{header:?} {form:?}");
        }
    }
    assert_eq!(stored(&app), before);
}

#[tokio::test]
async fn a_local_server_takes_forms_under_either_name_and_from_no_other_port() {
    let app = TestApp::with([("GROWTHLOG_PUBLIC_URL", "http://127.0.0.1:8787")]).await;
    let mut browser = Browser::new(&app, None);
    let form = browser.open("/console").await.form("Sign in").with("key", &app.key);
    for (host, origin, status) in [
        ("127.0.0.1:8787", "http://127.0.0.1:8787", 303),
        ("localhost:8787", "http://localhost:8787", 303),
        ("localhost:8787", "http://localhost:3000", 403),
        ("127.0.0.1:8787", "http://127.0.0.1:3000", 403),
        ("127.0.0.1:8787", "http://127.0.0.2:8787", 403),
        ("localhost:8787", "https://localhost:8787", 403),
        ("example.net:8787", "http://example.net:8787", 403),
    ] {
        let response = browser.send(&form.action, &[("host", host), ("origin", origin)], Some(&form)).await;
        assert_eq!(response.status, status, "{origin} to {host}");
    }
}

#[tokio::test]
async fn a_form_over_the_limit_is_refused() {
    let app = TestApp::new().await;
    let long = "a".repeat(64 * 1024);
    Browser::signed_in(&app)
        .await
        .press("/console/log", "Log action", &[("summary", &long)])
        .await
        .shows(413, "64 KiB");
}

#[tokio::test]
async fn a_read_key_is_offered_nothing_and_can_change_nothing() {
    let app = TestApp::new().await;
    let forms = every_form(&app).await.concat();
    let mut pages = pages_of_records(&app, "Text").await;
    pages.extend([page_of(&forms[0].fields["id"])]);
    let mut browser = Browser::signed_in(&app.with_key(Scope::Read, None).await).await;
    let before = stored(&app);
    for form in &forms {
        browser.submit(form).await.shows(403, "This needs the scope");
    }
    for address in PAGES.into_iter().chain(pages.iter().map(String::as_str)) {
        let page = browser.open(address).await;
        assert!(
            page.forms.iter().all(|form| ["Sign out", "Search", "Show", "Find"].contains(&&*form.button)),
            "{address}"
        );
        assert_eq!(page.response.status, 200);
    }
    assert_eq!(stored(&app), before);
}

#[tokio::test]
async fn a_write_key_does_all_but_an_admins_work() {
    let app = TestApp::new().await;
    let [writes, admins] = every_form(&app).await;
    let mut browser = Browser::signed_in(&app.with_key(Scope::Write, None).await).await;
    let before = stored(&app);
    for form in &admins {
        browser.submit(form).await.shows(403, "needs the scope admin");
    }
    browser.open("/console/download?of=everything").await.shows(403, "needs the scope admin");
    assert!(!browser.open("/console/settings").await.text.contains(&app.key_id().0));
    assert_eq!(stored(&app), before);
    for form in &writes {
        let page = browser.submit(form).await;
        assert!(page.address.contains("done="), "{form:?} gave {}", page.text);
    }
}

#[tokio::test]
async fn a_confined_admin_sees_and_changes_nothing_outside_its_project() {
    let app = TestApp::new().await;
    let forms = every_form(&app).await.concat();
    let mut browser = Browser::signed_in(&confined(&app, Scope::Admin).await).await;
    let before = stored(&app);
    for form in &forms {
        browser.submit(form).await.shows(403, "confined");
    }
    let own = |job| Form::made_up(&[("do", job), ("name", "Wider"), ("scope", "read"), ("key_project", "other")]);
    browser.submit(&own("key")).await.shows(403, "confined");
    for form in
        [own("default"), own("pack-off").with("id", "seo"), own("project").with("slug", "a").with("timezone", "UTC")]
    {
        browser.submit(&form).await.shows(403, "whole workspace");
    }
    browser.submit(&own("key").with("key_project", "acme-crm").with("only", "true")).await.shows(403, "confined");
    browser.submit(&own("revoke").with("id", &app.key_id().0)).await.shows(400, "no credential");
    assert_eq!(stored(&app), before);

    for address in PAGES {
        let html = browser.open(address).await.response.text;
        assert!(["acme-crm", "reddit.com", &app.key_id().0, "Calls"].iter().all(|it| !html.contains(it)), "{address}");
        browser.open(&format!("{address}?project=acme-crm")).await.shows(403, "confined");
    }
    browser.open("/console/download?of=actions&project=acme-crm").await.shows(403, "confined");
    browser.open(&page_of(&forms[0].fields["id"])).await.shows(404, "Not found");

    let made = browser.press("/console/settings", "Create key", &[("name", "Narrow")]).await;
    let narrow = app.holding(&made.new_key().unwrap());
    assert_eq!(narrow.briefing().await["project"]["slug"], "other");
    assert_eq!(narrow.refused("get_briefing", json!({ "project": "acme-crm" })).await.0, 403);
}

#[tokio::test]
async fn another_workspace_is_out_of_reach() {
    let app = TestApp::new().await;
    let (id, stranger) = (due(&app, 1, "contacted").await, app.another_workspace().await);
    let mut browser = Browser::signed_in(&stranger).await;
    let before = stored(&app);
    browser.open(&page_of(&id)).await.shows(404, "Not found");
    browser.submit(&Form::made_up(&[("do", "forget"), ("id", &id)])).await.shows(404, "no such record");
    browser.submit(&Form::made_up(&[("do", "revoke"), ("id", &app.key_id().0)])).await.shows(400, "no credential");
    assert_eq!(stored(&app), before);
}
