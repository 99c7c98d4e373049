//! What a briefing may cost as the project and its inbox grow: round trips, requests at once and read units.

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::support::{TestApp, action, thread};

#[tokio::test]
async fn the_briefings_cost_does_not_grow_with_the_project() {
    let app = TestApp::new().await;
    let mut costs = Vec::new();
    for range in [0..330, 330..450] {
        for n in range {
            let followup = [json!({ "in_days": 0 }), json!({ "in_days": 9 }), Value::Null];
            app.log(json!({ "url": thread(n), "stage": "contacted", "next_followup": followup[n % 3] })).await;
        }
        let tally = app.cost("get_briefing", json!({})).await;
        costs.push((tally.trips, tally.at_once, tally.read_units));
    }
    println!("Trips, requests at once and read units: {costs:?}");
    assert!(costs.iter().all(|&(trips, at_once, units)| trips == 2 && at_once <= 6 && units <= 49.5), "{costs:?}");

    app.take_in((1000..1140).map(post)).await;
    assert!(briefing_units(&app, "450 opportunities and 140 posts", 100, 2).await <= 135.0);
    let largest = app.cost("get_briefing", json!({ "limit": 100 })).await;
    assert_eq!((largest.trips, largest.at_once), (3, 6));
}

#[tokio::test]
async fn a_briefing_with_every_list_and_figure_sends_six_requests_at_once_warm_or_cold() {
    let app = TestApp::new().await;
    app.ok("remember", json!({ "topic": "product", "text": "A CRM for freelancers" })).await;
    let experiment = app.experiment("clicks", 5).await;
    let stages = ["discovered", "contacted", "replied", "willing_to_talk", "converted", "dropped"];
    for n in 0..18 {
        let followup = [json!({ "in_days": 0 }), json!({ "in_days": 9 }), Value::Null];
        app.log(json!({ "url": thread(n), "stage": stages[n / 3], "next_followup": followup[n % 3] })).await;
    }
    let reply = json!({ "summary": "Asked for the price", "direction": "in" });
    app.ok("log_action", json!({ "url": thread(20), "action": reply })).await;
    app.click(&app.link(json!({ "experiment_id": experiment })).await).await;

    // A cold function first checks the API key, and learns the project's zone.
    let cold = app.cold();
    for trips in [3, 2] {
        let tally = cold.cost("get_briefing", json!({})).await;
        assert_eq!((tally.trips, tally.at_once <= 6), (trips, true), "{tally:?}");
    }
    assert_eq!(app.ok("get_briefing", json!({})).await["experiments"][0]["current"], 1);
}

#[tokio::test]
async fn a_crowded_agenda_costs_a_briefing_trips_but_no_more_requests_at_once_and_changes_no_list() {
    let app = TestApp::with([("GROWTHLOG_WRITES_PER_MINUTE", "10000")]).await;
    let mut actions = Vec::new();
    for (stage, in_days, count) in [
        ("discovered", 20, 300),
        ("contacted", 0, 2),
        ("contacted", 5, 2),
        ("replied", 0, 300),
        ("replied", 4, 2),
        ("willing_to_talk", 0, 2),
    ] {
        for _ in 0..count {
            let url = thread(actions.len());
            actions.push(action(json!({ "url": url, "stage": stage, "next_followup": { "in_days": in_days } })));
        }
    }
    actions.push(json!({ "url": thread(999), "action": { "summary": "Asked for the price", "direction": "in" } }));
    for actions in actions.chunks(25) {
        app.ok("log_actions", json!({ "actions": actions })).await;
    }

    let function = app.cold();
    let mut tallies = Vec::new();
    for _ in ["cold", "warm"] {
        app.wire.take_tally();
        let briefing = function.ok("get_briefing", json!({ "limit": 5 })).await;
        tallies.push(app.wire.take_tally());
        let stages = |list: &str| Vec::from_iter(briefing[list].as_array().unwrap().iter().map(|it| &it["stage"]));
        assert_eq!(stages("due"), ["willing_to_talk", "willing_to_talk", "replied", "replied", "replied"]);
        assert_eq!(stages("upcoming"), ["replied", "replied", "contacted", "contacted", "discovered"]);
        assert_eq!(briefing["totals"], json!({ "unanswered": 1, "due": 100, "upcoming": 100, "waiting": 0 }));
    }
    let costs: Vec<_> = tallies.iter().map(|tally| (tally.trips, tally.at_once)).collect();
    assert_eq!(costs, [(5, 6), (4, 6)]);

    app.take_in((1000..1140).map(post)).await;
    for function in [&app.cold(), &function] {
        let tally = function.cost("get_briefing", json!({ "limit": 100 })).await;
        assert!(tally.at_once <= 6 && tally.trips <= 6, "{tally:?}");
    }
}

/// A post for the inbox, with an author of its own.
fn post(n: usize) -> (String, String) {
    (thread(n), format!("u/user{n}"))
}

/// Briefs on a new function and then on a warm one, which may take `trips`. Returns the warm one's read units.
async fn briefing_units(app: &TestApp, what: &str, inbox: usize, trips: usize) -> f64 {
    let function = app.cold();
    let cold = function.cost("get_briefing", json!({})).await;
    assert_eq!(function.briefing().await["inbox"], inbox, "{what}");
    let warm = app.wire.take_tally();
    println!("{what}: {} trips, {} requests at once, {} read units", warm.trips, warm.at_once, warm.read_units);
    assert!(cold.at_once <= 6 && warm.at_once <= 6, "{what}: {cold:?} {warm:?}");
    assert!(cold.trips <= trips + 1 && warm.trips <= trips, "{what}: {cold:?} {warm:?}");
    warm.read_units
}

#[tokio::test]
async fn a_briefing_keeps_to_six_requests_at_once_and_two_trips_as_the_inbox_fills() {
    let app = TestApp::new().await;
    assert!(briefing_units(&app, "an empty inbox", 0, 2).await <= 10.0);
    app.take_in((0..12).map(post)).await;
    assert!(briefing_units(&app, "12 posts", 12, 2).await <= 20.0);
    app.advance(TimeDelta::minutes(1));
    app.take_in((12..140).map(post)).await;
    assert!(briefing_units(&app, "140 posts", 100, 2).await < 100.0);

    app.ok("claim", json!({ "targets": [{ "url": thread(20) }, { "url": thread(21) }] })).await;
    app.ok("dismiss", json!({ "urls": [thread(22)] })).await;
    app.log(json!({ "url": thread(23), "stage": "contacted" })).await;
    app.log(json!({ "url": "https://www.reddit.com/user/user24", "do_not_contact": true })).await;
    app.ok("remember", json!({ "community": "r/startups", "off_limits": true })).await;
    assert!(briefing_units(&app, "140 posts, some just dealt with", 100, 2).await < 100.0);

    app.ok("remember", json!({ "community": "r/SaaS", "max_per_week": 50 })).await;
    briefing_units(&app, "140 posts under a max_per_week", 100, 6).await;
}

#[tokio::test]
async fn comments_in_the_inbox_cost_a_briefing_the_tops_of_their_threads_too() {
    let comment = |n| (thread(n) + "c0mment/", format!("u/user{n}"));
    let app = TestApp::new().await;
    app.take_in((0..60).map(post).chain((60..140).map(comment))).await;
    assert!(briefing_units(&app, "60 posts and 80 comments", 100, 2).await <= 135.0);
    app.advance(TimeDelta::minutes(1));
    app.take_in((140..260).map(comment)).await;
    assert!(briefing_units(&app, "comments in 120 threads", 100, 3).await <= 160.0);
}

#[tokio::test]
async fn counters_that_crowd_the_inbox_out_of_its_query_change_no_figure() {
    let app = TestApp::with([("GROWTHLOG_WRITES_PER_MINUTE", "10000")]).await;
    for n in 0..175 {
        app.log(json!({ "url": format!("https://site{n}.example/post"), "stage": "contacted" })).await;
    }
    briefing_units(&app, "175 websites", 0, 2).await;
    app.take_in((0..30).map(post)).await;
    briefing_units(&app, "175 websites and 30 posts", 30, 3).await;
    assert_eq!(app.briefing().await["funnel"]["contacted"], 175);
}

#[tokio::test]
async fn more_claims_and_links_than_a_briefing_reads_together_change_no_figure() {
    let app = TestApp::new().await;
    app.take_in((0..5).map(post)).await;
    app.log(json!({ "url": "https://www.reddit.com/user/user0", "do_not_contact": true })).await;
    let project = json!({ "S": app.project().await.id });
    for n in 0..1010 {
        // Claims sort before refusals, so these keep the refusal above out of the agenda's query.
        app.wire.put(&json!({ "pk": project, "sk": { "S": format!("M#opp_{n}") }, "ask": { "S": "Dz" } }));
        let tally = json!({ "S": format!("T#code{n}") });
        app.wire.put(&json!({ "pk": project, "sk": tally, "channel": { "S": "x" }, "people": { "N": "1" } }));
    }

    briefing_units(&app, "1,010 claims and links", 4, 4).await;
    let briefing = app.briefing().await;
    let channel = briefing["channels"].as_array().unwrap().iter().find(|channel| channel["channel"] == "x");
    assert_eq!(channel.unwrap()["clicks"], 1010);
}
