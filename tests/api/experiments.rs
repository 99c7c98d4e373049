//! What counts towards an experiment, and corrections through `track`.

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::files::moved;
use crate::support::{TestApp, action, thread};

async fn view(app: &TestApp, id: &Value) -> Value {
    app.all("list_experiments", "experiments", json!({ "limit": 2 }))
        .await
        .into_iter()
        .find(|it| it["id"] == *id)
        .unwrap()
}

fn experiment(mut arguments: Value) -> Value {
    for (name, value) in
        [("type", json!("experiment")), ("name", json!("Test")), ("metric", json!("replied")), ("target", json!(2))]
    {
        arguments.as_object_mut().unwrap().entry(name).or_insert(value);
    }
    arguments
}

#[tokio::test]
async fn a_signup_from_before_its_link_had_an_opportunity_counts_in_that_ones_experiment() {
    let app = TestApp::new().await;
    let id = app.experiment("signup", 9).await;
    let code = app.link(json!({})).await;
    let signup = json!({ "link_code": code, "outcome": { "type": "signup" } });
    let early = app.log(signup.clone()).await;
    app.log(json!({ "url": thread(1), "experiment_id": id })).await;
    assert_eq!(view(&app, &id).await["current"], 0);

    let adopting = app.log(json!({ "url": thread(1), "link_code": code, "stage": "contacted" })).await;
    assert_eq!(adopting["experiment_progress"]["current"], 1);
    assert_eq!(app.log(signup).await["experiment_progress"]["current"], 2);
    assert_eq!(view(&app, &id).await["current"], 2);
    let listed = app.all("list_actions", "actions", json!({ "experiment_id": id })).await;
    assert!(listed.iter().any(|action| action["id"] == early["action_id"]));
    let copy = moved(&app).await;
    for app in [&app, &copy] {
        assert_eq!(app.briefing().await["experiments"][0]["current"], 2);
        assert_eq!(app.differences().await, [""; 0]);
    }

    app.undo(&adopting).await;
    assert_eq!(view(&app, &id).await["current"], 1);
}

#[tokio::test]
async fn an_opportunity_counts_once_if_it_first_got_there_during_the_experiment() {
    let app = TestApp::new().await;
    app.log(json!({ "contact": "too early", "stage": "replied" })).await;
    let id = app.experiment("replied", 3).await;
    app.log(json!({ "contact": "too early", "stage": "converted", "experiment_id": id })).await;

    app.ok("track", json!({ "type": "opportunity", "contact": "before", "experiment_id": id })).await;
    let moved = app.cold().log(json!({ "contact": "before", "stage": "willing_to_talk" })).await;
    assert_eq!(moved["experiment_progress"]["current"], 1);
    for stage in ["contacted", "replied", "dropped"] {
        assert_eq!(app.log(json!({ "contact": "before", "stage": stage })).await["experiment_progress"], Value::Null);
    }
    app.log(json!({ "contact": "by", "stage": "replied", "experiment_id": id })).await;
    app.log(json!({ "contact": "after", "stage": "replied" })).await;
    app.ok("track", json!({ "type": "opportunity", "contact": "after", "experiment_id": id })).await;

    let view = view(&app, &id).await;
    assert_eq!((&view["current"], &view["status"]), (&json!(3), &json!("met")));
    let listed = app.all("list_opportunities", "opportunities", json!({ "experiment_id": id })).await;
    assert_eq!(listed.iter().map(|it| it["counted"] == true).collect::<Vec<_>>(), [true, true, true, false]);
}

#[tokio::test]
async fn the_deadline_goes_by_when_it_occurred() {
    let app = TestApp::new().await;
    app.travel_to("2027-02-01T00:00:00Z");
    let made = app.ok("track", experiment(json!({ "deadline": "2027-02-05", "target": 8 }))).await["experiment"].take();
    assert_eq!(made["deadline_at"], "2027-02-05T15:59:59.999Z");
    let id = &made["id"];
    app.ok("track", json!({ "type": "opportunity", "contact": "in time", "experiment_id": id })).await;
    app.travel_to("2027-02-10T00:00:00Z");
    app.log(json!({ "contact": "late", "stage": "replied", "experiment_id": id })).await;
    app.log(json!({ "contact": "in time", "stage": "replied", "action": { "occurred_at": "2027-02-05 23:00" } })).await;
    let shown = app.briefing().await["experiments"][0].take();
    assert_eq!(
        (&shown["current"], &shown["status"], &shown["pace_needed"]),
        (&json!(1), &json!("missed"), &Value::Null)
    );
    app.advance(TimeDelta::days(3));
    assert_eq!(app.briefing().await["experiments"], json!([]));
}

#[tokio::test]
async fn pace_is_per_day() {
    let app = TestApp::new().await;
    let id = app.experiment("contacted", 22).await;
    for n in 0..2 {
        app.log(json!({ "url": thread(n), "stage": "contacted", "experiment_id": id })).await;
    }
    app.advance(TimeDelta::days(4));
    let shown = app.briefing().await["experiments"][0].take();
    assert_eq!((&shown["pace_so_far"], &shown["pace_needed"]), (&json!(0.5), &json!(2.0)));
}

#[tokio::test]
async fn outcomes_add_one_their_count_or_their_value() {
    let app = TestApp::new().await;
    let signups = app.experiment("SignUp", 100).await;
    let revenue =
        app.ok("track", experiment(json!({ "metric": "purchase", "unit": "USD", "target": 99.5 }))).await["experiment"]
            ["id"]
            .take();
    let outcome = |kind, value, unit| json!({ "type": kind, "value": value, "unit": unit });
    app.log(json!({ "url": thread(1), "outcome": outcome("signup", 49.0, "usd") })).await;
    app.log(json!({ "url": thread(1), "outcome": outcome("purchase", 49.9, "usd"), "experiment_id": signups })).await;
    app.log(json!({ "outcome": outcome("SIGNUP", 5.0, "count"), "experiment_id": signups })).await;
    app.log(json!({ "url": thread(1), "outcome": outcome("purchase", 10.0, "eur"), "experiment_id": revenue })).await;
    app.log(json!({ "url": thread(1), "outcome": outcome("purchase", -9.8, "usd") })).await;
    assert_eq!(
        [view(&app, &signups).await["current"].take(), view(&app, &revenue).await["current"].take()],
        [json!(6), json!(40.1)]
    );
}

#[tokio::test]
async fn an_opportunity_is_in_at_most_five_running_experiments() {
    let app = TestApp::new().await;
    let mut ids = Vec::new();
    for n in 0..6 {
        ids.push(app.experiment("replied", 5).await);
        let status = app.call("log_action", action(json!({ "url": thread(1), "experiment_id": ids[n] }))).await.status;
        assert_eq!(status, if n < 5 { 200 } else { 400 });
    }
    let cancelled = app.ok("track", json!({ "id": ids[0], "closed": true })).await;
    assert_eq!(cancelled["experiment"]["status"], "cancelled");
    app.log(json!({ "url": thread(1), "experiment_id": ids[5], "stage": "replied" })).await;
    assert_eq!([view(&app, &ids[0]).await["current"].take(), view(&app, &ids[1]).await["current"].take()], [0, 1]);
}

#[tokio::test]
async fn track_refuses_what_it_would_ignore_or_cannot_do() {
    let app = TestApp::new().await;
    let id = app.experiment("replied", 5).await;
    for (arguments, code) in [
        (experiment(json!({ "days": 3, "deadline": "2999-01-01" })), "invalid_request"),
        (experiment(json!({ "unit": "usd" })), "invalid_request"),
        (experiment(json!({ "url": thread(1) })), "invalid_request"),
        (experiment(json!({ "deadline": "2020-01-01" })), "invalid_input"),
        (experiment(json!({ "target": 0 })), "invalid_input"),
        (experiment(json!({ "metric": "" })), "invalid_input"),
        (json!({ "id": id, "metric": "clicks" }), "invalid_request"),
        (json!({ "id": id, "days": 30 }), "invalid_request"),
        (json!({ "type": "opportunity" }), "invalid_input"),
        (json!({ "type": "opportunity", "url": thread(1), "contact": "Pat" }), "invalid_request"),
    ] {
        assert_eq!(app.refused("track", arguments.clone()).await, (400, code.into()), "{arguments}");
    }
    let filled_in = app
        .ok("track", experiment(json!({ "metric": "replyed", "next_followup": null, "closed": false, "url": "" })))
        .await;
    assert!(filled_in["hints"][0].as_str().unwrap().contains("looks like a stage"));
}

#[tokio::test]
async fn a_correction_changes_what_it_names_and_is_no_action() {
    let app = TestApp::new().await;
    let id = app.log(json!({ "url": thread(1), "title": "Old", "stage": "replied", "outcome": { "type": "a" } })).await
        ["opportunity"]["id"]
        .take();
    let result =
        app.ok("track", json!({ "id": id, "title": "New", "channel": "Twitter", "next_followup": null })).await;
    let shown =
        ["title", "channel", "stage", "next_followup_at", "events"].map(|name| result["opportunity"][name].clone());
    assert_eq!((json!(shown), &result["created"]), (json!(["New", "x", "replied", null, 1]), &json!(false)));
    let channels = app.briefing().await["channels"].take();
    assert_eq!(
        (channels.as_array().unwrap().len(), &channels[0]["channel"], &channels[0]["outcomes"]),
        (1, &json!("x"), &json!(1))
    );

    let renamed =
        app.ok("track", json!({ "id": app.experiment("replied", 5).await, "name": "Better", "target": "7" })).await;
    assert_eq!((&renamed["experiment"]["name"], &renamed["experiment"]["target"]), (&json!("Better"), &json!(7)));
}

#[tokio::test]
async fn tracking_a_known_opportunity_again_overwrites_no_text() {
    let app = TestApp::new().await;
    app.ok("track", json!({ "type": "opportunity", "url": thread(1), "title": "First" })).await;
    let again =
        app.ok("track", json!({ "type": "opportunity", "url": thread(1), "title": "Second", "note": "New" })).await;
    assert_eq!(
        json!([again["created"], again["opportunity"]["title"], again["opportunity"]["note"]]),
        json!([false, "First", "New"])
    );
    assert!(again["hints"][0].as_str().unwrap().contains("keeps its `title`."), "{again}");
}

#[tokio::test]
async fn clicks_and_outcomes_count_from_the_start_however_late_their_link_joins() {
    let app = TestApp::new().await;
    let id = app.log(json!({ "url": thread(1) })).await["opportunity"]["id"].take();
    let alone = app.link(json!({})).await;
    let of_thread = app.link(json!({ "opportunity_id": id })).await;
    let visit_both = async || {
        for code in [&alone, &of_thread] {
            app.click(code).await;
            app.log(json!({ "link_code": code, "outcome": { "type": "signup" } })).await;
        }
    };
    visit_both().await;
    let experiments = [app.experiment("clicks", 99).await, app.experiment("signup", 99).await];
    visit_both().await;
    for experiment in &experiments {
        app.ok("track", json!({ "id": id, "experiment_id": experiment })).await;
        assert_eq!(view(&app, experiment).await["current"], 1);
        // A link that is in it twice over, itself and by its opportunity, counts once.
        app.ok("track", json!({ "id": of_thread, "experiment_id": experiment })).await;
        assert_eq!(view(&app, experiment).await["current"], 1);
        // Cancelling stops the clock, and leaves the rule as it is.
        app.ok("track", json!({ "id": experiment, "closed": true })).await;
        app.ok("track", json!({ "id": alone, "experiment_id": experiment })).await;
        assert_eq!(view(&app, experiment).await["current"], 2);
    }
}

#[tokio::test]
async fn the_briefing_puts_the_running_one_that_ends_soonest_on_top() {
    let app = TestApp::new().await;
    let start = async |days| app.ok("track", experiment(json!({ "days": days }))).await["experiment"]["id"].take();
    let cancelled_sooner = start(0.5).await;
    app.ok("track", json!({ "id": cancelled_sooner, "closed": true })).await;
    let tomorrow = start(1.0).await;
    for n in 0..31 {
        let later = start(20.0).await;
        if n % 2 == 0 {
            app.ok("track", json!({ "id": later, "closed": true })).await;
        }
    }
    let briefing = app.briefing().await;
    assert_eq!(json!([briefing["experiments"][0]["id"], briefing["more"]["experiments"]]), json!([tomorrow, true]));
    assert!(briefing["experiments"].as_array().unwrap().iter().all(|it| it["status"] == "running"));
}

#[tokio::test]
async fn a_met_experiment_cannot_be_cancelled() {
    let app = TestApp::new().await;
    let code = app.link(json!({})).await;
    for metric in ["replied", "signup", "clicks"] {
        let id = app.experiment(metric, 1).await;
        let outcome = json!({ "type": "signup" });
        let call = json!({ "contact": metric, "stage": "replied", "outcome": outcome, "experiment_id": id });
        app.log(call).await;
        app.ok("track", json!({ "id": code, "experiment_id": id })).await;
        app.click(&code).await;
        assert_eq!(app.refused("track", json!({ "id": id, "closed": true })).await.0, 400);
        assert_eq!(view(&app, &id).await["status"], "met");
    }
}

#[tokio::test]
async fn pace_and_outlook_make_sense_from_the_first_minute_to_the_last() {
    let app = TestApp::new().await;
    let id =
        app.ok("track", experiment(json!({ "metric": "signup", "target": 10, "days": 10 }))).await["experiment"]["id"]
            .take();
    for (hours_later, signups, expected) in [
        (0, 0, json!(["just_started", 0.0, 1.0])),
        (0, 1, json!(["on_pace", 1.0, 0.9])),
        (120, 3, json!(["behind", 0.8, 1.2])),
        (0, 2, json!(["on_pace", 1.2, 0.8])),
        (119, 0, json!(["behind", 0.603, 4.0])),
        (2, 0, json!([null, 0.6, null])),
    ] {
        app.advance(TimeDelta::hours(hours_later));
        let outcome = json!({ "type": "signup", "value": signups, "unit": "count" });
        app.log(json!({ "experiment_id": id, "outcome": outcome })).await;
        let shown = view(&app, &id).await;
        assert_eq!(json!([shown["outlook"], shown["pace_so_far"], shown["pace_needed"]]), expected);
    }
}
