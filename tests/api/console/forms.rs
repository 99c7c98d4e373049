//! What a person with `write` does, and what becomes of a form that is sent twice or refused.

use chrono::TimeDelta;
use futures_util::future::join_all;
use growthlog::accounts;
use growthlog::domain::access::credential::Scope;
use growthlog::domain::time::Time;
use serde_json::{Value, json};

use super::browser::Browser;
use super::{confined, due, opportunity, page_of};
use crate::support::wire::Fault;
use crate::support::{TestApp, thread};

fn days_to_followup(app: &TestApp, opportunity: &Value) -> Option<i64> {
    let due: Time = opportunity["next_followup_at"].as_str()?.parse().unwrap();
    Some((due + TimeDelta::hours(1) - app.app.now()).num_days())
}

#[tokio::test]
async fn each_one_click_button_takes_it_off_the_due_list_and_records_once() {
    for (stage, button, expected) in [
        ("contacted", "Followed up", ("contacted", Some(3), 2)),
        ("discovered", "Followed up", ("contacted", Some(3), 2)),
        ("converted", "Followed up", ("converted", None, 2)),
        ("contacted", "They replied", ("replied", Some(2), 2)),
        ("replied", "They replied", ("replied", Some(2), 2)),
        ("willing_to_talk", "They replied", ("willing_to_talk", Some(2), 2)),
        ("replied", "Snooze", ("replied", Some(3), 1)),
        ("contacted", "Drop", ("dropped", None, 2)),
        ("dropped", "Drop", ("dropped", None, 2)),
    ] {
        let app = TestApp::new().await;
        let (id, mut browser) = (due(&app, 1, stage).await, Browser::signed_in(&app).await);
        let form = browser.open("/console").await.form(button);
        browser.submit(&form).await.shows(200, "Nothing is due");
        browser.submit(&form).await.shows(200, "Nothing is due");
        let now = opportunity(&app, &id).await;
        let found = (now["stage"].as_str().unwrap(), days_to_followup(&app, &now), now["events"].as_u64().unwrap());
        assert_eq!(found, expected, "{button} on {stage}");
    }
}

#[tokio::test]
async fn the_notice_undoes_a_click_and_the_form_then_works_again() {
    let app = TestApp::new().await;
    let (id, mut browser) = (due(&app, 1, "contacted").await, Browser::signed_in(&app).await);
    let (before, drop) = (opportunity(&app, &id).await, browser.open("/console").await.form("Drop"));
    let undo = browser.submit(&drop).await.form("Undo");
    browser.submit(&undo).await.shows(200, "Undone");
    let after = opportunity(&app, &id).await;
    assert!(["stage", "next_followup_at", "events"].iter().all(|field| after[field] == before[field]), "{after}");
    browser.submit(&drop).await;
    assert_eq!(opportunity(&app, &id).await["stage"], "dropped");
}

#[tokio::test]
async fn a_person_logs_with_every_field() {
    let app = TestApp::new().await;
    app.travel_to("2027-03-10T04:00:00Z");
    let (experiment, mut browser) = (app.experiment("purchase", 2).await, Browser::signed_in(&app).await);
    // A browser sends each line break as two characters, which must not take a note past its limit.
    let note = ["ab"; 667].join("\r\n");
    let values = [
        ("summary", "打了电话"),
        ("contact", "Li Wei"),
        ("title", "Agency"),
        ("kind", "call"),
        ("channel", "Phone"),
        ("stage", "converted"),
        ("next_followup", "2027-03-20"),
        ("occurred_at", "2027-03-09"),
        ("note", &note),
        ("experiment_id", experiment.as_str().unwrap()),
        ("type", "purchase"),
        ("value", "49.5"),
        ("unit", "usd"),
    ];
    browser.press("/console/log", "Log action", &values).await.shows(200, "Timeline").shows(200, "purchase 49.50 USD");
    let found = app.ok("get_opportunity", json!({ "contact": "li wei" })).await;
    let (it, action) = (&found["opportunity"], &found["actions"][0]);
    assert_eq!(
        json!([it["title"], it["stage"], it["next_followup_at"]]),
        json!(["Agency", "converted", "2027-03-20T01:00:00.000Z"])
    );
    assert_eq!(
        json!([action["summary"], action["kind"], action["channel"], action["occurred_at"], action["experiment_id"]]),
        json!(["打了电话", "call", "phone", "2027-03-09T01:00:00.000Z", experiment])
    );
    assert_eq!(action["note"], note.replace('\r', ""));
}

#[tokio::test]
async fn one_form_records_once_for_each_set_of_values() {
    let app = TestApp::new().await;
    let (id, mut browser) = (due(&app, 1, "contacted").await, Browser::signed_in(&app).await);
    let form = browser.open(&page_of(&id)).await.form("Log action").with("summary", "First");
    join_all((0..3).map(|_| async { _ = browser.cold().submit(&form).await.shows(200, "Logged") })).await;
    assert_eq!(opportunity(&app, &id).await["events"], 2);
    browser.submit(&form.with("summary", "Second")).await.shows(200, "Second");
    browser.press(&page_of(&id), "Log action", &[("summary", "First")]).await;
    assert_eq!(opportunity(&app, &id).await["events"], 4);
}

#[tokio::test]
async fn a_refused_form_comes_back_as_it_was_typed() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let values = [("summary", "Long \"story\" </textarea>"), ("url", "ftp://example.com/a"), ("stage", "replied")];
    let refused = browser.press("/console/log", "Log action", &values).await;
    let form = refused.shows(400, "http").form("Log action");
    assert!(values.iter().all(|(name, value)| form.fields[*name] == *value), "{form:?}");
    browser.submit(&form.with("url", &thread(1))).await.shows(200, values[0].1);
    assert_eq!(app.briefing().await["funnel"]["replied"], 1);
}

#[tokio::test]
async fn a_form_whose_answer_was_lost_can_be_sent_again() {
    let app = TestApp::new().await.impatient();
    let (id, mut browser) = (due(&app, 1, "contacted").await, Browser::signed_in(&app).await);
    app.wire.inject(|operation, _| (operation == "TransactWriteItems").then_some(Fault::LoseReply));
    let unsure = browser.press(&page_of(&id), "Log action", &[("summary", "Once")]).await;
    app.wire.heal();
    browser.submit(&unsure.shows(503, "Try again").form("Log action")).await.shows(200, "Logged");
    assert_eq!(opportunity(&app, &id).await["events"], 2);
}

#[tokio::test]
async fn a_form_stays_with_its_project_when_the_default_changes() {
    let app = TestApp::new().await;
    let other = confined(&app, Scope::Read).await;
    let mut browser = Browser::signed_in(&app).await;
    let form = browser.open("/console/log").await.form("Log action").with("summary", "Here").with("url", &thread(1));
    accounts::update_project(&app.app, &app.workspace, "other", None, true).await.unwrap();
    browser.submit(&form).await.shows(200, "Here");
    assert_eq!(other.ok("list_actions", json!({})).await["actions"], json!([]));
}

#[tokio::test]
async fn a_person_restages_reschedules_and_edits() {
    let app = TestApp::new().await;
    let (id, mut browser) = (due(&app, 1, "contacted").await, Browser::signed_in(&app).await);
    let page = page_of(&id);
    browser.press(&page, "Change stage", &[("stage", "willing_to_talk")]).await.shows(200, "Marked as willing to talk");
    browser
        .press(&page, "Reschedule", &[("next_followup", "2040-05-01"), ("time", "")])
        .await
        .shows(200, "1 May 2040, 09:00");
    browser.press(&page, "Save", &[("title", "New title"), ("note", "A note")]).await;
    let it = opportunity(&app, &id).await;
    assert_eq!(
        json!([it["stage"], it["next_followup_at"], it["title"], it["note"], it["channel"]]),
        json!(["willing_to_talk", "2040-05-01T01:00:00.000Z", "New title", "A note", "reddit"])
    );
    browser.press(&page, "Clear the follow-up", &[]).await;
    assert_eq!(opportunity(&app, &id).await["next_followup_at"], Value::Null);
}

#[tokio::test]
async fn a_form_that_is_sent_again_after_back_records_once_unless_the_person_insists() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    let mut browser = Browser::signed_in(&app).await;
    let values = [("summary", "Called")];
    browser.press(&page_of(&id), "Log action", &values).await;
    // Back loads the page anew, and the browser fills in what was typed.
    let refused = browser.press(&page_of(&id), "Log action", &values).await;
    assert_eq!(opportunity(&app, &id).await["events"], 2);
    let logged = browser.submit(&refused.shows(409, "a moment ago").form("Log action")).await;
    // On the page that said "Logged", the same words again are no slip.
    browser.submit(&logged.form("Log action").with("summary", "Called")).await.shows(200, "Logged");
    assert_eq!(opportunity(&app, &id).await["events"], 4);
}

#[tokio::test]
async fn snooze_never_brings_a_follow_up_forward_and_reschedule_keeps_its_time() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    app.ok("track", json!({ "id": id, "next_followup": "2040-05-01T15:30" })).await;
    let mut browser = Browser::signed_in(&app).await;
    let snooze = browser.open(&page_of(&id)).await.form("Snooze");
    for _ in 0..2 {
        let page = browser.submit(&snooze).await;
        assert!(!page.shows(200, "Due 4 May 2040, 15:30.").text.contains("repeats"));
    }
    let values = [("next_followup", "2040-06-01")];
    browser.press(&page_of(&id), "Reschedule", &values).await.shows(200, "Due 1 Jun 2040, 15:30.");
}

#[tokio::test]
async fn a_form_survives_signing_in_again() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    for has_expired in [false, true] {
        let mut browser = Browser::signed_in(&app).await;
        let form = browser.open(&page_of(&id)).await.form("Log action").with("summary", "A long\nstory");
        let before = opportunity(&app, &id).await["events"].as_u64().unwrap();
        if has_expired {
            app.advance(TimeDelta::days(15));
        } else {
            browser.cookies.clear();
        }
        let asked = browser.submit(&form).await.shows(401, "What you typed is kept").form("Sign in");
        let asked = browser.submit(&asked).await.shows(401, "Sign in again").form("Sign in");
        let asked = browser.submit(&asked.with("key", "gl_wrong")).await.shows(401, "not a live key").form("Sign in");
        assert_eq!(asked.fields["key"], "");
        let back = browser.submit(&asked.with("key", &app.key)).await;
        assert!(!back.shows(200, "signed in again").response.text.contains(&app.key));
        assert_eq!(opportunity(&app, &id).await["events"], before);
        browser.submit(&back.form("Log action")).await.shows(200, "A long\nstory");
        assert_eq!(opportunity(&app, &id).await["events"], before + 1);
    }
}

#[tokio::test]
async fn a_form_is_kept_while_the_store_is_down() {
    let app = TestApp::new().await.impatient();
    let mut browser = Browser::signed_in(&app).await;
    let form = browser.open("/console/log").await.form("Log action").with("summary", "Worth keeping");
    app.wire.inject(|_, _| Some(Fault::LoseReply));
    let held = browser.submit(&form).await;
    app.wire.heal();
    browser.submit(&held.shows(503, "What you typed is kept").form("Try again")).await.shows(200, "Worth keeping");
}
