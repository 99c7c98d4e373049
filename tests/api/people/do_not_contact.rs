//! A request to stop holds for the whole person.

use growthlog::calls::{Caller, Request};
use growthlog::tools::invoke;
use growthlog::tools::lift_do_not_contact::LiftDoNotContact;
use serde_json::{Value, json};

use super::{advice, briefed, claim_one, has_hint, logged_on, merge, opportunity, verdict};
use crate::files::moved;
use crate::support::wire::Fault;
use crate::support::{TestApp, action, thread};

const POST: &str = "https://x.com/anna/status/1800000000000000001";
const OTHER_POST: &str = "https://x.com/Anna/status/1800000000000000002";
const NEW_POST: &str = "https://twitter.com/anna/status/1800000000000000003";
const PROFILE: &str = "https://x.com/anna";

/// Anna has two posts, and refuses on the first. Returns that call's result.
async fn refusal(app: &TestApp) -> Value {
    app.log(json!({ "url": OTHER_POST, "stage": "contacted" })).await;
    app.log(json!({ "url": POST, "do_not_contact": true, "action": { "direction": "in" } })).await
}

async fn assert_all_are(app: &TestApp, expected: &str) {
    for url in [NEW_POST, PROFILE] {
        assert_eq!(verdict(app, url).await, expected, "{url}");
    }
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn it_holds_for_the_whole_person_until_it_is_undone() {
    let app = TestApp::new().await;
    let refused = refusal(&app).await;
    assert_all_are(&app, "do_not_contact").await;
    assert_eq!(opportunity(&app, OTHER_POST).await["next_followup_at"], Value::Null);
    for url in [OTHER_POST, NEW_POST, PROFILE] {
        let later = app.log(json!({ "url": url, "stage": "contacted", "do_not_contact": false })).await;
        assert!(has_hint(&later, "asked not to be contacted") && later["opportunity"]["next_followup_at"].is_null());
    }
    assert_eq!(briefed(&app).await.len(), 0);
    assert_eq!(app.all("list_opportunities", "opportunities", json!({ "stage": "contacted" })).await.len(), 3);
    assert_eq!(app.all("list_opportunities", "opportunities", json!({ "due_before": "2999-01-01" })).await.len(), 0);

    app.undo(&refused).await;
    assert_all_are(&app, "answered").await;
    assert_eq!(briefed(&app).await.len(), 3);
}

#[tokio::test]
async fn it_outlasts_forget_with_no_text() {
    for erased in ["opportunity_id", "action_id"] {
        let app = TestApp::new().await;
        let refused = app.log(json!({ "url": thread(1), "author": "u/annazz", "do_not_contact": true })).await;
        let id = if erased == "action_id" { &refused["action_id"] } else { &refused["opportunity"]["id"] };
        app.ok("forget", json!({ erased: id })).await;
        assert!(!app.table_text().contains("annazz"));
        for app in [&app, &moved(&app).await] {
            assert_eq!(verdict(app, &thread(1)).await, "do_not_contact");
            assert_eq!(advice(app, json!({ "url": thread(2), "author": "annazz" })).await["verdict"], "do_not_contact");
            app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
            app.log(json!({ "url": thread(2), "author": "annazz", "stage": "contacted" })).await;
            assert_eq!((briefed(app).await.len(), app.differences().await.len()), (0, 0));
        }
    }
}

#[tokio::test]
async fn an_admin_lifts_it_for_the_whole_person_and_agents_are_not_offered_that() {
    let app = TestApp::new().await;
    let forgotten = refusal(&app).await["opportunity"]["id"].take();
    let id = logged_on(&app, json!({ "url": OTHER_POST, "do_not_contact": true })).await;
    app.ok("forget", json!({ "opportunity_id": forgotten })).await;
    assert_eq!(app.refused("lift_do_not_contact", json!({ "opportunity_id": id })).await.0, 404);

    let request = Request::new(Caller::Operator { workspace: app.workspace.clone(), name: "owner".into() }, "");
    invoke::<LiftDoNotContact>(&app.app, &request, json!({ "opportunity_id": id })).await.unwrap();
    assert_all_are(&app, "go").await;
    assert_eq!(briefed(&app).await, [id]);
}

#[tokio::test]
async fn it_holds_even_if_the_call_dies_right_after_its_commit() {
    let app = TestApp::new().await;
    app.log(json!({ "url": OTHER_POST, "stage": "contacted" })).await;
    let mut commits = 0;
    app.wire.inject(move |operation, _| {
        commits += usize::from(operation == "TransactWriteItems");
        (commits > 1 && operation == "TransactWriteItems").then_some(Fault::AccessDenied)
    });
    app.ok("log_action", action(json!({ "url": POST, "do_not_contact": true }))).await;
    app.wire.heal();
    assert!(!app.differences().await.is_empty(), "the other post has no copy yet");
    assert_eq!(briefed(&app).await.len(), 0);
    for url in [OTHER_POST, NEW_POST, PROFILE] {
        assert_eq!(verdict(&app, url).await, "do_not_contact");
    }

    app.log(json!({ "url": thread(1) })).await;
    assert_all_are(&app, "do_not_contact").await;
}

#[tokio::test]
async fn posts_that_are_logged_at_the_same_moment_all_learn_of_it() {
    let app = TestApp::new().await;
    let log =
        |n| app.log(json!({ "url": thread(n), "author": "anna", "stage": "contacted", "do_not_contact": n == 4 }));
    futures_util::future::join_all((0..8).map(log)).await;
    assert_eq!((briefed(&app).await.len(), app.differences().await), (0, Vec::new()));
}

#[tokio::test]
async fn a_sheet_sets_it_and_the_projects_own_sheet_carries_it() {
    let app = TestApp::new().await;
    app.log(json!({ "url": POST, "stage": "contacted" })).await;
    crate::files::import(&app, &format!("URL,Name,Status\n{PROFILE},,Unsubscribed\n,Bob,Do not contact\n")).await;
    assert_all_are(&app, "do_not_contact").await;
    assert_eq!(advice(&app, json!({ "contact": "bob" })).await["verdict"], "do_not_contact");

    let copy = TestApp::new().await;
    let sheet = crate::files::export(&app, growthlog::files::export::Format::OpportunitiesCsv).await;
    crate::files::import(&copy, &sheet).await;
    let post = opportunity(&copy, POST).await;
    assert_eq!(json!([post["stage"], post["do_not_contact"]]), json!(["contacted", true]));
}

#[tokio::test]
async fn a_key_that_returns_with_a_refusal_is_no_replay() {
    let app = TestApp::new().await;
    app.log(json!({ "url": POST, "idempotency_key": "k" })).await;
    let again = action(json!({ "url": POST, "idempotency_key": "k", "do_not_contact": true }));
    assert_eq!(app.refused("log_action", again).await.0, 400);
}

async fn claimed(app: &TestApp, target: Value) -> Value {
    claim_one(app, target).await["verdict"].take()
}

#[tokio::test]
async fn it_is_found_under_every_way_of_naming_the_person() {
    let app = TestApp::new().await;
    app.log(json!({ "url": POST, "author": "Anna King", "do_not_contact": true })).await;
    app.log(json!({ "contact": "u/carl_c", "do_not_contact": true })).await;
    app.log(json!({ "contact": "@dora", "do_not_contact": true, "action": { "channel": "x" } })).await;
    let hidden = "https://x.com/i/status/1800000000000000009";
    for target in [
        json!({ "url": NEW_POST }),
        json!({ "contact": "x.com/anna" }),
        json!({ "url": hidden, "author": "Anna K. (@Anna)" }),
        json!({ "url": hidden, "author": "＠dora" }),
        json!({ "url": thread(1), "author": "by U/carl\\_c (OP)" }),
        json!({ "author": "u/carl_c" }),
    ] {
        assert_eq!(claimed(&app, target.clone()).await, "do_not_contact", "{target}");
    }
    app.log(json!({ "url": thread(2), "author": "OP", "do_not_contact": true })).await;
    assert_eq!(claimed(&app, json!({ "url": thread(3), "author": "OP" })).await, "go");
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn it_stays_with_those_it_named_whatever_else_is_undone() {
    let app = TestApp::new().await;
    let gave_the_author = app.log(json!({ "url": thread(1), "author": "anna" })).await;
    let by_a_commenter = app.log(json!({ "url": thread(1), "author": "grump", "do_not_contact": true })).await;
    assert!(has_hint(&by_a_commenter, "holds for both"));
    app.undo(&gave_the_author).await;

    let bob = logged_on(&app, json!({ "contact": "Bob" })).await;
    let merged = merge(&app, &bob, &logged_on(&app, json!({ "contact": "Cleo" })).await).await;
    app.log(json!({ "contact": "Bob", "do_not_contact": true })).await;
    app.undo(&merged).await;
    for target in [json!({ "author": "u/anna" }), json!({ "author": "u/grump" }), json!({ "contact": "Bob" })] {
        assert_eq!(claimed(&app, target.clone()).await, "do_not_contact", "{target}");
    }
    assert_eq!((briefed(&app).await.len(), app.differences().await.len()), (0, 0));
}

#[tokio::test]
async fn a_row_that_refuses_covers_each_profile_in_it() {
    let app = TestApp::new().await;
    let sheet = format!("Name,Twitter,LinkedIn,Status\nAnna,{PROFILE},https://linkedin.com/in/anna-k,Unsubscribed\n");
    crate::files::import(&app, &sheet).await;
    assert_all_are(&app, "do_not_contact").await;
    assert_eq!(verdict(&app, "https://www.linkedin.com/in/anna-k/").await, "do_not_contact");
}

#[tokio::test]
async fn a_forgotten_refusal_leaves_no_copy_on_an_opportunity_that_was_merged_away() {
    let app = TestApp::new().await;
    let refused = app.log(json!({ "url": thread(1), "do_not_contact": true })).await;
    app.ok("forget", json!({ "action_id": refused["action_id"] })).await;
    let [middle, last] = [app.log(json!({ "url": thread(2) })).await, app.log(json!({ "url": thread(3) })).await];
    merge(&app, &refused["opportunity"]["id"], &middle["opportunity"]["id"]).await;
    merge(&app, &middle["opportunity"]["id"], &last["opportunity"]["id"]).await;

    app.undo(&last).await;
    assert_eq!(verdict(&app, &thread(3)).await, "do_not_contact");
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn it_reaches_an_author_whom_only_a_claim_named() {
    for is_claimed_first in [true, false] {
        let app = TestApp::new().await;
        if !is_claimed_first {
            app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
        }
        claimed(&app, json!({ "url": thread(1), "author": "Bob_Builder" })).await;
        assert!(!app.table_text().to_lowercase().contains("bob_builder"));
        let id = logged_on(&app, json!({ "url": thread(1), "action": { "direction": "out" } })).await;
        app.advance(chrono::TimeDelta::days(9));
        claimed(&app, json!({ "url": thread(1) })).await;

        let refused = app.log(json!({ "opportunity_id": id, "do_not_contact": true })).await;
        assert!(!has_hint(&refused, "only this post"));
        let elsewhere = json!({ "url": thread(2), "author": "bob_builder" });
        assert_eq!(claimed(&app, elsewhere.clone()).await, "do_not_contact");
        assert_eq!(app.differences().await, [""; 0]);
        app.undo(&refused).await;
        assert_eq!(claimed(&app, elsewhere).await, "go");
    }
}

#[tokio::test]
async fn without_an_author_it_says_how_to_name_one() {
    let app = TestApp::new().await;
    let refused = app.log(json!({ "url": thread(1), "do_not_contact": true })).await;
    assert!(has_hint(&refused, "covers only this post"));
    app.ok("track", json!({ "id": refused["opportunity"]["id"], "author": "bob" })).await;
    assert_eq!(claimed(&app, json!({ "url": thread(2), "author": "bob" })).await, "do_not_contact");
    assert!(!has_hint(&refusal(&app).await, "covers only this post"));
}

#[tokio::test]
async fn forgetting_a_profile_names_the_posts_that_are_left() {
    let app = TestApp::new().await;
    let post = logged_on(&app, json!({ "url": POST })).await;
    let profile = logged_on(&app, json!({ "url": PROFILE })).await;
    for _ in 0..2 {
        let forgotten = app.ok("forget", json!({ "opportunity_id": profile })).await;
        assert_eq!(forgotten["other_opportunities"], json!([post]));
        assert!(has_hint(&forgotten, "were not erased"));
    }
    let last = app.ok("forget", json!({ "opportunity_id": post })).await;
    assert!(last["other_opportunities"].is_null() && last["hints"].is_null());
}

#[tokio::test]
async fn a_commenters_platform_is_that_of_their_permalink() {
    let app = TestApp::new().await;
    let mut stop = action(json!({ "author": "grump", "do_not_contact": true, "action": { "direction": "in" } }));
    super::assert_refused(&app, "log_action", stop.clone(), "author", "`action.channel`").await;
    stop["action"]["url"] = "https://news.ycombinator.com/item?id=41000002".into();
    app.ok("log_action", stop).await;
    let post = json!({ "url": "https://news.ycombinator.com/item?id=41000009", "author": "grump" });
    assert_eq!(claimed(&app, post).await, "do_not_contact");
}
