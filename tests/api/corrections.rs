//! Corrections through `track`, and what is left when a call is taken back.

use serde_json::{Value, json};

use crate::support::{TestApp, thread};

async fn look_up(app: &TestApp) -> Value {
    app.ok("get_opportunity", json!({ "url": thread(1) })).await
}

async fn credit(app: &TestApp) -> Value {
    let link = app.ok("list_links", json!({})).await["links"][0].take();
    json!([link["opportunity_id"], link["channel"], link["experiment_id"]])
}

#[tokio::test]
async fn what_only_undone_calls_registered_is_neither_counted_nor_listed() {
    let app = TestApp::new().await;
    let empty = app.briefing().await;
    let logged = app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
    let tracked = app.ok("track", json!({ "type": "opportunity", "contact": "Pat" })).await;
    let erased = app.log(json!({ "url": thread(2) })).await;
    for result in [&logged, &tracked] {
        assert!(app.undo(result).await["hints"][0].as_str().unwrap().contains("no longer counted"));
    }
    app.ok("forget", json!({ "action_id": erased["action_id"] })).await;
    assert_eq!(app.briefing().await, empty);
    assert_eq!(app.all("list_opportunities", "opportunities", json!({})).await.len(), 0);

    app.log(json!({ "url": thread(1) })).await;
    let briefing = app.briefing().await;
    assert_eq!(briefing["funnel"]["discovered"], 1);
    assert_eq!(briefing["waiting"][0]["id"], logged["opportunity"]["id"]);
    assert_eq!(app.all("list_opportunities", "opportunities", json!({})).await.len(), 1);
}

#[tokio::test]
async fn a_title_stays_when_its_action_is_undone() {
    let app = TestApp::new().await;
    let first = app.log(json!({ "url": thread(1), "title": "A simple CRM?" })).await;
    app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
    assert_eq!(app.undo(&first).await["opportunity"]["title"], "A simple CRM?");
}

#[tokio::test]
async fn a_snooze_and_a_cleared_note_are_listed_and_can_be_undone_or_erased() {
    let app = TestApp::new().await;
    let logged = app.log(json!({ "url": thread(1), "stage": "contacted" })).await["opportunity"].take();
    let id = &logged["id"];
    let noted = app.ok("track", json!({ "id": id, "note": "Her home address" })).await;
    let snoozed = app.ok("track", json!({ "id": id, "next_followup": { "in_days": 30 } })).await;
    let cleared = app.ok("track", json!({ "id": id, "clear": ["note"] })).await;
    assert_eq!(cleared["opportunity"]["note"], Value::Null);
    let listed = look_up(&app).await["corrections"].take();
    let listed: Vec<_> = listed.as_array().unwrap().iter().map(|it| &it["action_id"]).collect();
    assert_eq!(listed, [&cleared["action_id"], &snoozed["action_id"], &noted["action_id"]]);

    assert_eq!(app.undo(&snoozed).await["opportunity"]["next_followup_at"], logged["next_followup_at"]);
    assert_eq!(app.undo(&cleared).await["opportunity"]["note"], "Her home address");
    app.ok("forget", json!({ "action_id": noted["action_id"] })).await;
    assert_eq!(look_up(&app).await["opportunity"]["note"], Value::Null);
    assert!(!app.table_text().contains("home address"));
}

#[tokio::test]
async fn clearing_the_channel_of_a_page_brings_back_that_of_its_url() {
    let app = TestApp::new().await;
    let id = app.log(json!({ "url": thread(1), "stage": "contacted" })).await["opportunity"]["id"].take();
    app.ok("track", json!({ "id": id, "channel": "meetup" })).await;
    assert_eq!(app.ok("track", json!({ "id": id, "clear": ["channel"] })).await["opportunity"]["channel"], "reddit");
    assert_eq!(app.briefing().await["channels"][0]["channel"], "reddit");
}

#[tokio::test]
async fn a_typo_in_an_action_is_mended_wherever_it_shows() {
    let app = TestApp::new().await;
    let logged = app.log(json!({ "url": thread(1), "action": { "summary": "Snet it" }, "note": "Oops" })).await;
    let mended = app.ok("track", json!({ "id": logged["action_id"], "summary": "Sent it", "clear": ["note"] })).await;
    let text = |found: Value| {
        let action = &found["actions"][0];
        json!([action["summary"], action["note"], found["opportunity"]["last_action"]["summary"]])
    };
    assert_eq!(text(look_up(&app).await), json!(["Sent it", null, "Sent it"]));
    app.undo(&mended).await;
    assert_eq!(text(look_up(&app).await), json!(["Snet it", "Oops", "Snet it"]));
}

#[tokio::test]
async fn a_corrected_link_takes_its_clicks_and_outcomes_along() {
    let app = TestApp::new().await;
    let experiment = app.experiment("signup", 5).await;
    let code = app.link(json!({ "channel": "x" })).await;
    app.click(&code).await;
    app.log(json!({ "link_code": code, "outcome": { "type": "signup" } })).await;
    let figures = |briefing: Value| {
        let row = &briefing["channels"][0];
        json!([row["channel"], row["clicks"], row["outcomes"], briefing["experiments"][0]["current"]])
    };
    let correction = json!({ "id": code, "title": "Pricing", "channel": "email", "experiment_id": experiment });
    let corrected = app.ok("track", correction).await;
    assert_eq!(corrected["link"]["title"], "Pricing");
    assert_eq!(figures(app.briefing().await), json!(["email", 1, 1, 1]));
    assert_eq!(app.undo(&corrected).await["link"]["title"], Value::Null);
    assert_eq!(figures(app.briefing().await), json!(["x", 1, 1, 0]));
}

#[tokio::test]
async fn what_a_link_adopted_can_be_cleared_and_then_stays_empty() {
    let app = TestApp::new().await;
    let experiment = app.experiment("clicks", 5).await;
    let code = app.link(json!({})).await;
    let posted = app.log(json!({ "url": thread(1), "link_code": code, "experiment_id": experiment })).await;
    let cleared = app.ok("track", json!({ "id": code, "clear": ["opportunity_id", "channel", "experiment_id"] })).await;
    app.log(json!({ "url": thread(2), "link_code": code })).await;
    assert_eq!(credit(&app).await, json!([null, null, null]));
    app.undo(&cleared).await;
    assert_eq!(credit(&app).await, json!([posted["opportunity"]["id"], "reddit", experiment]));
}

#[tokio::test]
async fn a_link_adopts_an_action_once_the_correction_in_its_way_is_undone() {
    let app = TestApp::new().await;
    let code = app.link(json!({})).await;
    let wrong = app.log(json!({ "url": "https://x.com/a/status/1" })).await["opportunity"]["id"].take();
    let mistake = app.ok("track", json!({ "id": code, "opportunity_id": wrong })).await;
    let posted = app.log(json!({ "url": thread(1), "link_code": code })).await;
    app.undo(&mistake).await;
    assert_eq!(credit(&app).await, json!([posted["opportunity"]["id"], "reddit", null]));
}

#[tokio::test]
async fn forgetting_finds_the_links_that_were_corrected_away() {
    let app = TestApp::new().await;
    let anna = app.log(json!({ "contact": "Anna" })).await["opportunity"]["id"].take();
    let bea = app.log(json!({ "contact": "Bea" })).await["opportunity"]["id"].take();
    let cleared = app.link(json!({ "opportunity_id": anna, "title": "For Anna" })).await;
    app.ok("track", json!({ "id": cleared, "clear": ["opportunity_id"] })).await;
    let moved = app.link(json!({ "opportunity_id": anna })).await;
    let moving = app.ok("track", json!({ "id": moved, "opportunity_id": bea })).await;

    let forgotten = app.ok("forget", json!({ "opportunity_id": anna })).await;
    assert_eq!(json!([forgotten["erased_links"], forgotten["detached_links"]]), json!([[cleared], [moved]]));
    assert_eq!(credit(&app).await[0], bea);
    assert_eq!(app.undo(&moving).await["link"]["opportunity_id"], Value::Null);
}

#[tokio::test]
async fn what_was_closed_can_be_reopened() {
    let app = TestApp::new().await;
    let experiment = app.experiment("clicks", 5).await;
    let code = app.link(json!({})).await;
    for id in [experiment.clone(), code.clone().into()] {
        app.ok("track", json!({ "id": id, "closed": true })).await;
    }
    assert_eq!(app.click(&code).await.status, 404);
    app.ok("track", json!({ "id": code, "reopen": true, "experiment_id": experiment })).await;
    assert_eq!(app.click(&code).await.status, 302);
    app.ok("track", json!({ "id": experiment, "reopen": true })).await;
    app.click(&code).await;
    let shown = app.briefing().await["experiments"][0].take();
    assert_eq!(json!([shown["status"], shown["current"]]), json!(["running", 1]));
}

#[tokio::test]
async fn a_detached_link_loses_the_channel_that_track_copied_from_the_forgotten() {
    let app = TestApp::new().await;
    let anna = app.log(json!({ "contact": "Anna", "action": { "channel": "quell's party" } })).await;
    let anna = &anna["opportunity"]["id"];
    let bea = app.log(json!({ "contact": "Bea" })).await["opportunity"]["id"].take();
    let moved = app.link(json!({ "opportunity_id": anna })).await;
    app.ok("track", json!({ "id": moved, "opportunity_id": bea })).await;
    let corrected = app.link(json!({})).await;
    let with_its_own = app.link(json!({ "channel": "our newsletter" })).await;
    for code in [&corrected, &with_its_own] {
        app.ok("track", json!({ "id": code, "opportunity_id": anna })).await;
    }
    app.log(json!({ "link_code": moved, "outcome": { "type": "signup" } })).await;

    let forgotten = app.ok("forget", json!({ "opportunity_id": anna })).await;
    assert_eq!(forgotten["detached_links"].as_array().unwrap().len(), 3);
    assert!(!app.table_text().contains("quell"));
    assert_eq!(app.ok("track", json!({ "id": with_its_own, "title": "T" })).await["link"]["channel"], "our newsletter");
    assert_eq!(app.differences().await, [""; 0]);
}
