//! Which stage, follow-up, channel and text two merged opportunities are left with.

use chrono::TimeDelta;
use growthlog::files::export::Format;
use serde_json::{Value, json};

use crate::files::{export, import};
use crate::support::{TestApp, thread};

const TODAY: &str = "2027-03-20T04:00:00Z";

fn on(day: u32, stage: &str) -> Value {
    json!({ "stage": stage, "action": { "occurred_at": format!("2027-03-{day:02}T00:00Z") } })
}

/// Logs the calls on a Reddit thread and on a contact by e-mail. Merges them one way, undoes that, and merges them
/// the other way. Returns each merge's result, with the briefing after it.
async fn merged_both_ways(on_reddit: &[Value], by_email: &[Value]) -> Vec<(Value, Value)> {
    let app = TestApp::new().await;
    app.travel_to(TODAY);
    let mut ids = [Value::Null, Value::Null];
    for mut call in on_reddit.iter().cloned() {
        call["url"] = thread(1).into();
        call["variant"] = "opening for reddit".into();
        ids[0] = app.log(call).await["opportunity"]["id"].take();
    }
    for mut call in by_email.iter().cloned() {
        call["contact"] = "Anna".into();
        call["variant"] = "opening for email".into();
        call["action"]["channel"] = "email".into();
        ids[1] = app.log(call).await["opportunity"]["id"].take();
    }
    let mut results = Vec::new();
    for (from, into) in [(0, 1), (1, 0)] {
        let merged = app.ok("merge_opportunities", json!({ "from_id": ids[from], "into_id": ids[into] })).await;
        let briefing = app.briefing().await;
        app.undo(&merged).await;
        results.push((merged, briefing));
    }
    results
}

#[tokio::test]
async fn between_dropped_and_another_stage_the_latest_change_wins() {
    for (one, other, stage, followup) in [
        (on(11, "contacted"), on(19, "dropped"), "dropped", None),
        (on(11, "converted"), on(19, "dropped"), "dropped", None),
        (on(19, "discovered"), on(11, "dropped"), "dropped", None),
        (on(19, "replied"), on(11, "dropped"), "replied", Some("2027-03-21T00:00:00.000Z")),
    ] {
        for (merged, briefing) in merged_both_ways(&[one], &[other]).await {
            let shown = &merged["opportunity"];
            assert_eq!(json!([shown["stage"], shown["next_followup_at"]]), json!([stage, followup]));
            assert!(merged["hints"][0].as_str().unwrap().contains("One of the two was dropped"), "{merged}");
            assert_eq!(briefing["due"], json!([]));
        }
    }
}

#[tokio::test]
async fn a_closed_result_keeps_only_a_follow_up_that_was_set_after_it_closed() {
    for (merged, briefing) in merged_both_ways(&[on(2, "contacted")], &[on(10, "converted")]).await {
        assert_eq!(json!([merged["opportunity"]["next_followup_at"], briefing["due"]]), json!([null, []]));
        assert!(merged["hints"][0].as_str().unwrap().contains("has been cleared"), "{merged}");
    }
    let check_in = json!({ "next_followup": "2027-06-01T00:00Z" });
    let closing_with_one = json!({ "stage": "dropped", "next_followup": "2027-06-01T00:00Z" });
    for (one, other) in [
        (vec![on(2, "contacted")], vec![on(10, "converted"), check_in.clone()]),
        (vec![on(2, "contacted"), check_in], vec![on(10, "converted")]),
        (vec![on(2, "contacted")], vec![closing_with_one]),
    ] {
        for (merged, _) in merged_both_ways(&one, &other).await {
            assert_eq!(merged["opportunity"]["next_followup_at"], "2027-06-01T00:00:00.000Z");
        }
    }
}

#[tokio::test]
async fn channel_community_and_variant_are_those_of_the_side_that_was_contacted_first() {
    for (on_reddit, by_email, channel) in [
        (vec![on(2, "contacted")], vec![on(5, "contacted"), on(9, "converted")], "reddit"),
        (vec![on(5, "replied")], vec![on(2, "contacted"), on(9, "converted")], "email"),
        (vec![on(5, "contacted")], vec![on(9, "converted")], "reddit"),
        // The first contact is logged last, and moves no stage.
        (vec![on(7, "replied"), on(2, "contacted")], vec![on(5, "contacted"), on(9, "converted")], "reddit"),
    ] {
        for (merged, briefing) in merged_both_ways(&on_reddit, &by_email).await {
            let rows = briefing["channels"].as_array().unwrap();
            let shown = &merged["opportunity"];
            let community = if channel == "reddit" { "r/saas" } else { "email" };
            assert_eq!(shown["channel"], channel);
            assert_eq!(shown["community"].as_str().unwrap().to_lowercase(), community);
            assert_eq!(shown["variant"], format!("opening for {channel}"));
            assert_eq!(json!([rows.len(), rows[0]["channel"], rows[0]["converted"]]), json!([1, channel, 1]));
        }
    }
}

#[tokio::test]
async fn each_side_keeps_its_own_text() {
    let app = TestApp::new().await;
    let notes = ["a".repeat(2000), "b".repeat(2000)];
    let mut ids = Vec::new();
    for (name, note) in ["Anna", "Bea"].into_iter().zip(&notes) {
        let call = json!({ "type": "opportunity", "contact": name, "title": format!("About {name}"), "note": note });
        ids.push(app.ok("track", call).await["opportunity"]["id"].take());
    }
    let merged = app.ok("merge_opportunities", json!({ "from_id": ids[1], "into_id": ids[0] })).await;
    let found = app.ok("get_opportunity", json!({ "contact": "Bea" })).await;
    let text = |side: &Value| json!([side["contact"], side["title"], side["note"]]);
    assert_eq!(text(&found["opportunity"]), json!(["Anna", "About Anna", notes[0]]));
    assert_eq!(text(&found["merged"][0]), json!(["Bea", "About Bea", notes[1]]));

    let other = TestApp::new().await;
    import(&other, &export(&app, Format::OpportunitiesCsv).await).await;
    assert_eq!(other.ok("get_opportunity", json!({ "contact": "Anna" })).await["opportunity"]["note"], notes[0]);

    app.advance(TimeDelta::hours(1));
    app.ok("track", json!({ "id": ids[1], "note": "Written since" })).await;
    app.undo(&merged).await;
    for (name, note) in [("Anna", "Written since"), ("Bea", &notes[1])] {
        assert_eq!(app.ok("get_opportunity", json!({ "contact": name })).await["opportunity"]["note"], note);
    }
}
