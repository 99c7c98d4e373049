//! `log_action`: stages, follow-ups, attribution and hints.

use chrono::{DateTime, TimeDelta, Utc};
use serde_json::{Value, json};

use crate::support::{TestApp, action, thread};

fn hours_ahead(app: &TestApp, time: &Value) -> i64 {
    (time.as_str().unwrap().parse::<DateTime<Utc>>().unwrap() - app.app.now() + TimeDelta::minutes(30)).num_hours()
}

fn dated(time: &str, stage: &str) -> Value {
    json!({ "url": thread(1), "action": { "occurred_at": time }, "stage": stage })
}

#[tokio::test]
async fn a_full_call_gives_the_full_result_and_its_repeat_the_same() {
    let app = TestApp::new().await;
    app.travel_to("2026-10-17T09:00:00Z");
    let experiment = json!({
        "type": "experiment", "name": "Calls", "metric": "willing_to_talk", "target": 3, "deadline": "2026-10-30T09:00:00Z",
    });
    let experiment = app.ok("track", experiment).await["experiment"]["id"].take();
    app.log(json!({ "url": thread(2), "stage": "willing_to_talk", "experiment_id": experiment })).await;
    app.log(json!({ "url": thread(1) })).await;
    let known = app.log(json!({ "url": thread(1) })).await;

    let call = json!({
        "project": "acme-crm", "url": thread(1), "stage": "contacted", "experiment_id": experiment, "idempotency_key": "k",
        "action": { "kind": "comment", "summary": "Replied", "channel": "reddit", "occurred_at": "2026-10-16T09:30:00Z" },
    });
    let result = app.ok("log_action", call.clone()).await;
    let mut expected = json!({
        "project": { "id": known["project"]["id"], "slug": "acme-crm" },
        "action_id": result["action_id"],
        "opportunity": { "id": known["opportunity"]["id"], "stage": "contacted", "next_followup_at": "2026-10-19T09:30:00.000Z", "events": 3 },
        "experiment_progress": { "id": experiment, "metric": "willing_to_talk", "current": 1, "target": 3, "deadline_at": "2026-10-30T09:00:00.000Z" },
        "hints": [],
    });
    assert_eq!(result, expected);
    expected["duplicate"] = true.into();
    assert_eq!(app.ok("log_action", call).await, expected);
}

#[tokio::test]
async fn only_a_real_change_of_stage_sets_the_follow_up() {
    let app = TestApp::new().await;
    let followup = async |arguments: Value| {
        let due = app.log(arguments).await["opportunity"]["next_followup_at"].take();
        due.is_string().then(|| hours_ahead(&app, &due))
    };
    let url = thread(1);
    assert_eq!(followup(json!({ "url": url, "stage": "contacted" })).await, Some(72));
    assert_eq!(followup(json!({ "url": url, "next_followup": { "in_days": 0.5 } })).await, Some(12));
    assert_eq!(followup(json!({ "url": url, "stage": "contacted" })).await, Some(12));
    assert_eq!(followup(json!({ "url": url, "stage": "discovered" })).await, Some(12));
    assert_eq!(followup(json!({ "url": url, "stage": "replied" })).await, Some(48));
    assert_eq!(followup(json!({ "url": url, "stage": "converted" })).await, None);
    assert_eq!(
        followup(json!({ "url": url, "stage": "dropped", "next_followup": { "in_days": 30 } })).await,
        Some(720)
    );
    assert_eq!(followup(json!({ "url": url, "next_followup": { "clear": true } })).await, None);
}

#[tokio::test]
async fn catching_up_neither_moves_back_nor_reopens() {
    let app = TestApp::new().await;
    app.travel_to("2027-01-20T04:00:00Z");
    for (time, given, stage, hint) in [
        ("2027-01-19", "replied", "replied", ""),
        ("2027-01-12", "contacted", "replied", "stays replied"),
        ("2027-01-13", "willing_to_talk", "willing_to_talk", "overdue"),
        ("2027-01-18", "replied", "willing_to_talk", "stays willing_to_talk"),
        ("2027-01-18", "dropped", "willing_to_talk", "stays willing_to_talk"),
        ("2027-01-20", "dropped", "dropped", ""),
        ("2027-01-19", "converted", "dropped", "stays dropped"),
        ("2027-01-20", "replied", "replied", "had been dropped"),
        ("2027-01-20", "contacted", "contacted", "undo_action"),
    ] {
        let result = app.log(dated(time, given)).await;
        assert_eq!(result["opportunity"]["stage"], stage, "{time} {given}");
        let first_hint = result["hints"][0].as_str().unwrap_or_default();
        assert!(first_hint.contains(hint) && first_hint.is_empty() == hint.is_empty(), "{time} {given}: {first_hint}");
    }
}

#[tokio::test]
async fn hints_point_at_what_may_be_a_mistake() {
    let app = TestApp::new().await;
    let experiment = app.experiment("replied", 1).await;
    app.advance(TimeDelta::days(15));
    for (arguments, hint) in [
        (json!({ "url": thread(1), "stage": "replied", "next_followup": null }), "No follow-up"),
        (json!({ "next_followup": { "in_days": 1 } }), "needs an opportunity"),
        (json!({ "url": thread(2), "note": "Call +1 415 555 0142" }), "phone number"),
        (json!({ "url": thread(3), "experiment_id": experiment }), "past its deadline"),
        (json!({ "url": "https://t.co/Ab3dEf" }), "share link"),
        (json!({ "url": thread(4), "outcome": { "type": "Converted" } }), "never moves the stage"),
    ] {
        let hints = app.log(arguments).await["hints"].take();
        assert!(hints.as_array().unwrap().len() == 1 && hints[0].as_str().unwrap().contains(hint), "{hints}");
    }
}

#[tokio::test]
async fn a_contact_is_one_in_any_case_and_keeps_its_first_channel() {
    let app = TestApp::new().await;
    app.log(json!({ "contact": "Zoë  Lee", "action": { "channel": "E-mail" }, "title": "First" })).await;
    let second =
        app.log(json!({ "contact": "ZOE\u{308} LEE", "action": { "channel": "call" }, "title": "Second" })).await;
    assert_eq!(second["opportunity"]["events"], 2);
    let found = app.ok("get_opportunity", json!({ "contact": "zoë lee" })).await["opportunity"].take();
    assert_eq!([&found["contact"], &found["channel"], &found["title"]], ["Zoë  Lee", "email", "First"]);
}

#[tokio::test]
async fn a_note_on_xiaohongshu_keeps_its_latest_token() {
    let app = TestApp::new().await;
    let note = "https://www.xiaohongshu.com/explore/7a3f91c2000000001d02b7e4";
    for url in [format!("{note}?xsec_token=old"), format!("{note}?xsec_token=new"), note.to_owned()] {
        app.log(json!({ "url": url })).await;
    }
    assert_eq!(
        app.ok("get_opportunity", json!({ "url": note })).await["opportunity"]["url"],
        format!("{note}?xsec_token=new")
    );
}

#[tokio::test]
async fn what_is_not_in_the_project_is_not_found() {
    let app = TestApp::new().await;
    for (arguments, code) in [
        (json!({ "opportunity_id": "opp_Qm4x9TnB1" }), "opportunity_not_found"),
        (json!({ "url": thread(1), "experiment_id": "exp_" }), "experiment_not_found"),
        (json!({ "url": thread(1), "link_code": "nope" }), "link_not_found"),
        (json!({ "url": thread(1), "project": "nope" }), "project_not_found"),
    ] {
        app.experiment("replied", 1).await;
        assert_eq!(app.refused("log_action", action(arguments)).await, (404, code.into()));
    }
    assert_eq!(app.briefing().await["funnel"]["discovered"], 0);
    assert_eq!(app.refused("log", json!({})).await, (404, "tool_not_found".into()));
}

#[tokio::test]
async fn a_follow_up_in_the_past_gets_a_hint_from_both_tools() {
    let app = TestApp::new().await;
    let logged = app.log(json!({ "url": thread(1), "stage": "dropped", "next_followup": "2020-01-01" })).await;
    let tracked = app.ok("track", json!({ "id": logged["opportunity"]["id"], "next_followup": "2020-01-02" })).await;
    for result in [logged, tracked] {
        assert!(result["hints"][0].as_str().unwrap().contains("in the past"), "{result}");
    }
}

#[tokio::test]
async fn a_sheet_and_an_action_treat_an_older_stage_alike() {
    for (latest, older, expected) in [
        ("replied", "dropped", "replied"),
        ("dropped", "replied", "dropped"),
        ("replied", "contacted", "replied"),
        ("replied", "converted", "converted"),
    ] {
        let app = TestApp::new().await;
        for n in [1, 2] {
            app.log(json!({ "url": thread(n), "stage": latest })).await;
        }
        app.log(dated("2020-01-13", older)).await;
        crate::files::import(&app, &format!("URL,Stage,Last contact\n{},{older},2020-01-13\n", thread(2))).await;
        assert_eq!(app.briefing().await["funnel"][expected], 2, "{older} before {latest}");
    }
}
