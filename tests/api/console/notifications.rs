//! Notifications and the calendar in the settings.

use growthlog::accounts;
use growthlog::domain::access::credential::Scope;

use super::SETTINGS;
use super::browser::{Browser, Form, Page};
use crate::notifications::{morning, reply, targets};
use crate::support::BASE_URL;
use crate::support::receiver::Receiver;

fn copied(page: &Page, id: &str) -> Option<String> {
    Some(page.response.text.split_once(&format!("id=\"{id}\">"))?.1.split_once('<')?.0.replace(BASE_URL, ""))
}

#[tokio::test]
async fn an_admin_adds_tests_and_removes_a_target_and_sees_its_secrets_once() {
    let app = morning().await;
    let hook = Receiver::start().await;
    let mut browser = Browser::signed_in(&app).await;
    let form = browser.open(SETTINGS).await.form("Add target").with("secret", &hook.url);
    let mut second_click = browser.cold();

    let secret = copied(&browser.submit(&form).await, "new-secret").unwrap();
    assert_eq!(copied(&second_click.submit(&form).await, "new-secret").as_ref(), Some(&secret));
    assert_eq!((targets(&app).await.len(), targets(&app).await[0].topics.len()), (1, 4));
    let page = browser.open(SETTINGS).await;
    page.shows(200, "Nothing sent yet").shows(200, "by admin");
    assert!(!page.response.text.contains(&secret) && !page.response.text.contains("T0pS3cretPath"));

    hook.answer(404);
    browser.press(SETTINGS, "Send a test", &[]).await.shows(400, "answered HTTP 404").shows(400, "Failing");
    hook.answer(200);
    browser.press(SETTINGS, "Send a test", &[]).await.shows(200, "The test was delivered").shows(200, "Working");
    assert_eq!(hook.take()[1].json["type"], "test");

    reply(&app, 1).await;
    app.tick().await;
    let link = hook.one().json["data"]["replies"][0]["console_url"].as_str().unwrap().replace(BASE_URL, "");
    browser.open(&link).await.shows(200, "Reply 1");
    browser.press(SETTINGS, "Remove target", &[]).await.shows(200, "Removed");
    assert_eq!(targets(&app).await.len(), 0);
}

#[tokio::test]
async fn the_test_button_works_twenty_times_an_hour() {
    let app = morning().await;
    let hook = Receiver::start().await;
    let mut browser = Browser::signed_in(&app).await;
    browser.press(SETTINGS, "Add target", &[("secret", &hook.url), ("kind", "slack")]).await.shows(200, "Added");
    let form = browser.open(SETTINGS).await.form("Send a test");
    for _ in 0..20 {
        browser.cold().send(&form.action, &[("origin", BASE_URL)], Some(&form)).await;
    }

    assert_eq!(browser.submit(&form).await.response.status, 429);
    assert_eq!(hook.take().len(), 20);
}

#[tokio::test]
async fn only_an_admin_of_the_project_manages_them() {
    let app = morning().await;
    accounts::create_project(&app.app, &app.workspace, "other", chrono_tz::UTC).await.unwrap();
    let id = crate::notifications::add(&app, "http://127.0.0.1:9/", None, "digest").await.unwrap().id.0;
    let mut writer = Browser::signed_in(&app.with_key(Scope::Write, None).await).await;
    let mut outsider = Browser::signed_in(&app.with_key(Scope::Admin, Some("other")).await).await;

    for job in ["notify", "notify-test", "notify-remove", "calendar", "calendar-off"] {
        let form = Form::made_up(&[("do", job), ("id", &id), ("secret", "http://127.0.0.1:9/"), ("reply", "true")]);
        assert_eq!(writer.submit(&form).await.response.status, 403, "{job}");
        let form = Form { action: format!("{SETTINGS}?project=acme-crm"), ..form };
        assert_eq!(outsider.submit(&form).await.response.status, 403, "{job}");
    }

    let form = Form::made_up(&[("do", "notify-remove"), ("id", &id)]);
    assert_eq!(outsider.submit(&form).await.response.status, 404);
    assert_eq!(targets(&app).await.len(), 1);
}

#[tokio::test]
async fn what_a_key_set_up_ends_with_it_unless_it_is_kept() {
    let app = morning().await;
    let leaver = app.with_key(Scope::Admin, None).await;
    let mut theirs = Browser::signed_in(&leaver).await;
    for url in ["http://127.0.0.1:9/kept", "http://127.0.0.1:9/ends"] {
        theirs.press(SETTINGS, "Add target", &[("secret", url)]).await;
    }
    let their_calendar =
        copied(&theirs.press(SETTINGS, "Make my calendar address", &[]).await, "calendar-address").unwrap();
    let mut browser = Browser::signed_in(&app).await;
    let page = browser.press(SETTINGS, "Make my calendar address", &[]).await;
    let own_calendar = copied(&page, "calendar-address").unwrap();
    assert!(!page.response.text.contains(&their_calendar));
    let kept = targets(&app).await.remove(0).id;

    let question = browser.open(&format!("/console/revoke/{}", leaver.key_id())).await;
    question.shows(200, "notifications to 127.0.0.1:9").shows(200, "a calendar address");
    browser.submit(&question.form("Revoke").with(&kept.0, "true")).await.shows(200, "Revoked");

    assert_eq!(Vec::from_iter(targets(&app).await.into_iter().map(|target| target.id)), [kept]);
    assert_eq!([app.get(&their_calendar, &[]).await.status, app.get(&own_calendar, &[]).await.status], [404, 200]);
    browser.press(SETTINGS, "Revoke address", &[]).await;
    assert_eq!(app.get(&own_calendar, &[]).await.status, 404);
}
