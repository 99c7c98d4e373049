//! `get_report`, customers and Stripe's hook.

mod customers;
mod sizes;
mod stripe;

use chrono::TimeDelta;
use growthlog::domain::access::credential::Scope;
use serde_json::{Value, json};

use crate::support::laptop::Laptop;
use crate::support::{TestApp, thread};

/// Noon on Wednesday 10 March in Shanghai.
const NOW: &str = "2027-03-10T04:00:00Z";

async fn app() -> TestApp {
    let app = TestApp::new().await;
    app.travel_to(NOW);
    app
}

async fn stage(app: &TestApp, url: &str, stage: &str, when: &str) -> Value {
    app.log(json!({ "url": url, "stage": stage, "action": { "occurred_at": when } })).await
}

fn payment(value: impl Into<Value>) -> Value {
    json!({ "type": "payment", "value": value.into(), "unit": "usd" })
}

/// Some fields of each row, with its name first.
async fn rows(app: &TestApp, arguments: Value, fields: &[&str]) -> Value {
    let report = app.ok("get_report", arguments).await;
    let cells = |row: &Value| ["name"].iter().chain(fields).map(|field| row[field].clone()).collect::<Value>();
    report["rows"].as_array().unwrap().iter().map(cells).collect()
}

fn usd(value: impl Into<Value>) -> Value {
    json!([{ "unit": "usd", "value": value.into() }])
}

#[tokio::test]
async fn totals_are_what_occurred_and_rows_are_what_became_of_those_contacted() {
    let app = app().await;
    stage(&app, &thread(1), "contacted", "2027-03-03T23:59:59").await;
    stage(&app, &thread(1), "replied", "2027-03-04T00:00:00").await;
    stage(&app, &thread(2), "contacted", "2027-03-04T00:00:00").await;
    stage(&app, &thread(2), "converted", "2027-03-06T12:00:00").await;
    stage(&app, &thread(3), "contacted", "2027-03-11T00:00:00").await;
    app.log(json!({ "url": thread(2), "outcome": { "type": "Payments", "value": 0.1, "unit": "$" } })).await;
    app.log(json!({ "url": thread(2), "outcome": payment(0.2) })).await;
    app.log(json!({ "url": thread(2), "outcome": { "type": "seat", "value": 3, "unit": "count" } })).await;

    let report = app.ok("get_report", json!({})).await;
    assert_eq!([&report["since"], &report["until"]], ["2027-03-04", "2027-03-10"]);
    let outcomes = json!([
        { "type": "payment", "unit": "usd", "count": 2, "value": 0.3 },
        { "type": "seat", "unit": "count", "count": 1, "value": 3 },
    ]);
    assert_eq!(
        report["totals"],
        json!({ "actions": 6, "contacted": 1, "replied": 2, "willing_to_talk": 1, "converted": 1, "outcomes": outcomes })
    );
    assert_eq!([&report["previous"]["actions"], &report["previous"]["contacted"]], [1, 1]);
    let fields = ["contacted", "replied", "converted", "revenue", "median_days_to_convert"];
    assert_eq!(rows(&app, json!({}), &fields).await, json!([["reddit", 1, 1, 1, usd(0.3), 2.5]]));
    assert_eq!(rows(&app, json!({ "until": "2027-03-03" }), &fields).await, json!([["reddit", 1, 1, 0, [], null]]));
    let opportunity = app.ok("get_opportunity", json!({ "url": thread(2) })).await;
    assert_eq!(opportunity["opportunity"]["revenue"], usd(0.3));

    // The action that was dated a day ahead was recorded before this span and the one before it began.
    app.advance(TimeDelta::days(2));
    let report = app.ok("get_report", json!({ "since": "2027-03-12" })).await;
    assert_eq!(report["previous"]["contacted"], 1);
}

#[tokio::test]
async fn rows_go_by_week_or_agent_and_the_rest_are_other() {
    let app = app().await;
    let writer = app.with_key(Scope::Write, None).await;
    stage(&writer, &thread(1), "contacted", "2027-03-07T23:30").await;
    stage(&app, &thread(1), "replied", "2027-03-09").await;
    for n in 2..4 {
        stage(&app, &thread(n), "contacted", "2027-03-08T00:30").await;
    }
    let fields = ["contacted", "replied"];
    assert_eq!(rows(&app, json!({ "by": "week" }), &fields).await, json!([["2027-03-08", 2, 0], ["2027-03-01", 1, 1]]));
    assert_eq!(rows(&app, json!({ "by": "agent" }), &fields).await, json!([["admin", 2, 0], ["write", 1, 1]]));

    for n in 0..45 {
        let action = json!({ "channel": format!("fair {n}") });
        app.log(json!({ "contact": format!("c{n}"), "stage": "replied", "action": action })).await;
    }
    assert_eq!(rows(&app, json!({ "limit": 1 }), &fields).await, json!([["reddit", 3, 1], ["other", 45, 45]]));
    assert_eq!(rows(&app, json!({ "limit": 100 }), &[]).await.as_array().unwrap().len(), 46);
    assert!(app.call("get_report", json!({})).await.text.len() < 8000);
}

#[tokio::test]
async fn a_community_or_a_variant_that_works_stands_out_of_its_channel() {
    let app = app().await;
    for (community, variant, replies) in [("Freelance", "question", 14), ("SaaS", "pitch", 2)] {
        for n in 0..20 {
            let url = format!("https://www.reddit.com/r/{community}/comments/{}{n}/", &variant[..3]);
            let stage = if n < replies { "replied" } else { "contacted" };
            let variant = if n == 0 { variant.to_uppercase() } else { variant.to_owned() };
            app.log(json!({ "url": url, "stage": stage, "variant": variant })).await;
        }
    }
    let [better, worse] = ["better than the rest", "worse than the rest"];
    let found = rows(&app, json!({ "by": "community" }), &["reply_rate", "verdict"]).await;
    assert_eq!(found, json!([["r/freelance", 0.7, better], ["r/saas", 0.1, worse]]));
    let found = rows(&app, json!({ "by": "variant" }), &["verdict"]).await;
    assert_eq!(found, json!([["PITCH", worse], ["QUESTION", better]]));
}

#[tokio::test]
async fn an_experiments_report_has_its_days_and_only_its_opportunities() {
    let app = app().await;
    let experiment = app.experiment("replied", 5).await;
    app.log(json!({ "url": thread(1), "stage": "contacted", "experiment_id": experiment })).await;
    app.log(json!({ "url": thread(2), "stage": "contacted" })).await;
    app.advance(TimeDelta::days(30));
    app.log(json!({ "url": thread(1), "stage": "replied" })).await;
    let report = app.ok("get_report", json!({ "experiment_id": experiment })).await;
    assert_eq!([&report["since"], &report["until"]], ["2027-03-10", "2027-03-24"]);
    assert_eq!([&report["totals"]["actions"], &report["totals"]["replied"], &report["rows"][0]["replied"]], [1, 0, 1]);
}

#[tokio::test]
async fn a_span_that_is_backward_or_unreadable_is_refused_with_one_that_works() {
    let app = app().await;
    for (arguments, since, until) in [
        (json!({ "since": "2027-03-09", "until": "2027-03-01" }), "2027-03-01", "2027-03-09"),
        (json!({ "since": "2027-04-01" }), "2027-03-04", "2027-03-10"),
        (json!({ "since": "last week" }), "2027-03-04", "2027-03-10"),
        (json!({ "until": "2027-02-30" }), "2027-03-04", "2027-03-10"),
    ] {
        let refusal = app.call("get_report", arguments).await;
        assert_eq!(refusal.status, 400);
        assert!(refusal.text.contains(&format!("since {since}, until {until}")), "{}", refusal.text);
        let details = &refusal.json["details"];
        app.ok("get_report", json!({ "since": details["since"], "until": details["until"] })).await;
    }
    app.ok("get_report", json!({ "since": "1970-01-01", "until": "2999-12-31" })).await;
}

#[tokio::test]
async fn a_negative_value_lowers_the_sums_and_is_not_one_more() {
    let app = app().await;
    let counting = app.experiment("payment", 5).await;
    let summing = json!({ "type": "experiment", "name": "Sum", "metric": "payment", "unit": "usd", "target": 500 });
    let summing = app.ok("track", summing).await["experiment"]["id"].take();
    let code = app.link(json!({ "channel": "reddit", "experiment_id": counting })).await;
    for value in [49, -20] {
        app.log(json!({ "link_code": code, "outcome": payment(value) })).await;
        app.log(json!({ "url": thread(1), "outcome": payment(value), "experiment_id": summing })).await;
        app.log(json!({ "action": { "channel": "reddit" }, "outcome": payment(value) })).await;
    }
    let briefing = app.briefing().await;
    let current = |id: &Value| briefing["experiments"].as_array().unwrap().iter().find(|it| it["id"] == *id).unwrap();
    assert_eq!([&current(&counting)["current"], &current(&summing)["current"]], [1, 29]);
    assert_eq!([&briefing["outcomes"][0]["count"], &briefing["outcomes"][0]["value"]], [2, 58]);
    assert_eq!(briefing["channels"][0]["outcomes"], 3);
    assert_eq!(app.ok("list_links", json!({})).await["links"][0]["outcomes"], 1);
    let report = app.ok("get_report", json!({})).await;
    assert_eq!(report["totals"]["outcomes"], json!([{ "type": "payment", "unit": "usd", "count": 3, "value": 87 }]));
    assert_eq!(report["rows"][0]["revenue"], usd(87));
    assert_eq!(app.differences().await, [""; 0]);
}

#[test]
fn the_command_prints_the_report_and_it_counts_a_sheets_rows() {
    let laptop = Laptop::new();
    let sheet = "url,stage,last contact\nhttps://x.com/anna/status/1,replied,2024-05-02\n";
    std::fs::write(laptop.path("leads.csv"), sheet).unwrap();
    laptop.json(&["import", "leads.csv"]);
    let span = ["report", "--since", "2024-05-01", "--until", "2024-05-07"];
    assert_eq!(laptop.json(&span)["totals"]["replied"], 1);
    let printed = laptop.run(&span).out;
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(printed.lines().any(|line| words(line) == "x 1 1 100% 0 - 0 too early to say"), "{printed}");
    assert_ne!(laptop.json(&[&span[..], &["--by", "agent"]].concat())["rows"][0]["name"], "unknown");
}

#[test]
fn an_old_sheets_undated_stages_are_not_this_weeks_outreach() {
    let laptop = Laptop::new();
    let (anna, bob) = ("https://x.com/anna/status/1", "https://x.com/bob/status/2");
    let stages = || {
        let report = laptop.json(&["report"]);
        json!([report["totals"]["contacted"], report["totals"]["replied"], report["rows"][0]["contacted"]])
    };
    let import = |bobs_stage| {
        std::fs::write(laptop.path("leads.csv"), format!("url,stage\n{anna},contacted\n{bob},{bobs_stage}\n")).unwrap();
        laptop.json(&["import", "leads.csv"]);
    };

    import("discovered");
    assert_eq!(stages(), json!([0, 0, null]));

    // Her reply is this week's. So is his contact, since the sheet has changed since it was first read.
    let reply = json!({ "url": anna, "stage": "replied", "action": { "summary": "She answered" } });
    laptop.json(&["call", "log_action", &reply.to_string()]);
    import("contacted");
    assert_eq!(stages(), json!([1, 1, 1]));
}
