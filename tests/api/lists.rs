//! Opportunities by stage and by due date, which come from the agenda index.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::table::multiply;
use crate::support::{TestApp, thread};

async fn names(app: &TestApp, mut filter: Value) -> Vec<String> {
    filter["limit"] = 2.into();
    let rows = app.all("list_opportunities", "opportunities", filter).await;
    rows.iter().map(|row| row["contact"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn a_stage_has_all_its_opportunities_newest_first_whatever_is_next_for_them() {
    let app = TestApp::new().await;
    let kinds = [
        ("late", json!({ "next_followup": { "in_days": 30 } })),
        ("waiting", json!({ "next_followup": null })),
        ("unanswered", json!({ "action": { "direction": "in" } })),
        ("soon", json!({ "next_followup": { "in_days": 1 } })),
        ("refused", json!({ "do_not_contact": true })),
        ("silent", json!({ "action": { "direction": "in" }, "next_followup": null })),
    ];
    let stages = ["discovered", "replied", "converted", "dropped"];
    for (kind, arguments) in &kinds {
        for stage in stages {
            let mut arguments = arguments.clone();
            arguments["contact"] = format!("{kind} {stage}").into();
            arguments["stage"] = stage.into();
            app.log(arguments).await;
        }
    }
    for stage in stages {
        let newest_first: Vec<_> = kinds.iter().rev().map(|(kind, _)| format!("{kind} {stage}")).collect();
        assert_eq!(names(&app, json!({ "stage": stage })).await, newest_first);
    }
    assert_eq!(names(&app, json!({ "stage": "contacted" })).await.len(), 0);
}

#[tokio::test]
async fn what_is_due_comes_in_the_briefings_order() {
    let app = TestApp::new().await;
    app.travel_to("2027-02-10T01:00:00Z");
    for (name, stage, due, direction) in [
        ("stale", "contacted", "2027-01-01", "out"),
        ("hot", "willing_to_talk", "2027-02-09", "out"),
        ("later", "willing_to_talk", "2027-02-10 09:00:01", "out"),
        ("staler", "contacted", "2026-12-01", "out"),
        ("unanswered", "contacted", "2026-12-15", "in"),
        ("on the dot", "replied", "2027-02-10", "out"),
        ("as stale", "contacted", "2027-01-01", "out"),
        ("refused", "replied", "2027-01-01", "out"),
    ] {
        let action = json!({ "direction": direction });
        app.log(json!({ "contact": name, "stage": stage, "next_followup": due, "action": action })).await;
    }
    app.log(json!({ "contact": "refused", "do_not_contact": true })).await;
    let due = ["hot", "on the dot", "staler", "unanswered", "stale", "as stale"];
    assert_eq!(names(&app, json!({ "due_before": "2027-02-10" })).await, due);
    assert_eq!(names(&app, json!({ "due_before": "2027-02-10", "stage": "contacted" })).await, due[2..]);
    assert_eq!(names(&app, json!({ "due_before": "2027-02-10", "query": "thread" })).await[..4], due[..4]);
}

#[tokio::test]
async fn a_first_page_is_full_behind_hundreds_of_newer_ones() {
    fills_the_first_page_behind(400).await;
}

#[tokio::test]
#[ignore = "takes minutes"]
async fn a_first_page_is_full_behind_100_000_newer_ones() {
    fills_the_first_page_behind(100_000).await;
}

async fn fills_the_first_page_behind(newer: usize) {
    let app = TestApp::new().await;
    app.ok("track", json!({ "type": "opportunity", "url": thread("new") })).await;
    multiply(&app, newer);
    app.advance(-chrono::TimeDelta::days(30));
    for (n, stage) in ["contacted", "converted"].iter().cycle().take(8).enumerate() {
        app.log(json!({ "url": thread(n), "stage": stage })).await;
    }
    let stage = |name| json!({ "stage": name });
    for mut filter in
        [stage("contacted"), stage("converted"), stage("discovered"), json!({ "due_before": "2999-01-01" })]
    {
        filter["limit"] = 3.into();
        app.wire.take_tally();
        let page = app.ok("list_opportunities", filter.clone()).await;
        let tally = app.wire.take_tally();
        assert_eq!((page["opportunities"].as_array().unwrap().len(), tally.trips), (3, 2), "{filter}");
        assert!(tally.read_units < 20.0, "{filter}: {tally:?}");
    }
}

#[tokio::test]
#[ignore = "takes a minute"]
async fn a_stage_with_thousands_of_followups_is_listed_whole_in_parts() {
    let app = TestApp::new().await;
    app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
    multiply(&app, 2200);
    app.log(json!({ "url": thread(2), "stage": "contacted", "next_followup": null })).await;
    let rows = app.all("list_opportunities", "opportunities", json!({ "stage": "contacted", "limit": 100 })).await;
    let ids: BTreeSet<_> = rows.iter().map(|row| row["id"].to_string()).collect();
    assert_eq!((rows.len(), ids.len(), &rows[0]["next_followup_at"]), (2202, 2202, &Value::Null));
}

#[tokio::test]
async fn a_subreddit_or_a_repository_as_the_channel_lists_only_that_community() {
    let app = TestApp::new().await;
    let freelance = "https://www.reddit.com/r/freelance/comments/1zq4k7m/which_crm/";
    for url in [&thread(1), freelance, "https://github.com/acme/crm/issues/1", "https://github.com/acme/docs/issues/1"]
    {
        app.log(json!({ "url": url })).await;
    }
    app.log(json!({ "contact": "Anna", "action": { "channel": "r/freelance" } })).await;
    app.log(json!({ "contact": "Bo", "action": { "channel": "fair/berlin" } })).await;
    for (channel, count) in [
        ("reddit", 3),
        ("reddit.com", 3),
        ("/r/Freelance", 2),
        ("https://www.reddit.com/r/freelance/", 2),
        ("r/design", 0),
        ("github.com", 2),
        ("github.com/Acme/crm", 1),
        ("fair/berlin", 1),
    ] {
        let rows = app.all("list_opportunities", "opportunities", json!({ "channel": channel })).await;
        assert_eq!(rows.len(), count, "{channel}");
    }
}
