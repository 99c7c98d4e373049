//! Replies by commenters who asked us to stop.

use super::*;

async fn advice(app: &TestApp, url: &str) -> Value {
    app.ok("get_opportunity", json!({ "url": url })).await["advice"].take()
}

async fn stop(app: &TestApp, name: &str, comment: Option<String>) -> Value {
    let author = format!("https://news.ycombinator.com/user?id={name}");
    app.log(json!({ "author": author, "do_not_contact": true, "action": { "direction": "in", "url": comment } })).await
}

#[tokio::test]
async fn a_reply_by_someone_who_has_asked_us_to_stop_is_logged_and_does_not_wait() {
    let watching = Watching::new().await;
    let app = &watching.app;
    watching.answered_on_hackernews(1).await;
    stop(app, "ann", None).await;

    assert_eq!(watching.look().await, [item(3)]);

    assert_eq!(app.briefing().await["totals"]["unanswered"], 0);
    assert_eq!(advice(app, &item(3)).await["verdict"], "do_not_contact");
    assert_eq!(advice(app, &item(1)).await["verdict"], "answered");
}

#[tokio::test]
async fn a_stop_after_the_reply_was_noticed_bars_that_reply_and_no_other() {
    let watching = Watching::new().await;
    let Watching { app, sites } = &watching;
    watching.answered_on_hackernews(1).await;
    sites.comment(4, 2, "bob", "");
    assert_eq!(watching.look().await, [item(3), item(4)]);

    stop(app, "bob", Some(item(4))).await;
    assert_eq!(advice(app, &item(4)).await["verdict"], "do_not_contact");
    assert_eq!(advice(app, &item(3)).await["verdict"], "go");
    let in_thread = advice(app, &item(1)).await;
    assert_eq!(in_thread["verdict"], "go");
    assert!(in_thread["reason"].as_str().unwrap().contains("asked not to be contacted"));

    let anns = stop(app, "ann", None).await;
    let copy = crate::files::moved(app).await;
    for app in [app, &copy] {
        assert_eq!(advice(app, &item(1)).await["verdict"], "answered");
        assert_eq!(app.briefing().await["totals"]["unanswered"], 0);
        assert_eq!(app.differences().await, [""; 0]);
    }
    app.undo(&anns).await;
    assert_eq!(app.briefing().await["totals"]["unanswered"], 1);
    assert_eq!(advice(app, &item(3)).await["verdict"], "go");
}

#[tokio::test]
async fn a_comment_that_was_logged_as_a_request_to_stop_is_barred_with_no_watch() {
    let app = TestApp::new().await;
    app.log(json!({ "url": item(1), "action": { "direction": "in", "url": item(3) } })).await;
    stop(&app, "ann", Some(item(3))).await;
    assert_eq!(advice(&app, &item(3)).await["verdict"], "do_not_contact");
}

#[tokio::test]
async fn a_reply_that_an_agent_has_logged_is_not_to_be_answered_once_it_is_logged_as_a_request_to_stop() {
    let app = TestApp::new().await;
    app.log(json!({ "url": item(1), "stage": "replied", "action": { "direction": "in", "url": item(3) } })).await;
    let request = stop(&app, "ann", Some(item(3))).await;
    assert_eq!(advice(&app, &item(1)).await["verdict"], "answered");
    assert_eq!(app.differences().await, [""; 0]);
    app.undo(&request).await;
    assert_eq!(advice(&app, &item(1)).await["verdict"], "go");
}

#[tokio::test]
async fn a_stop_that_names_only_a_noticed_reply_reaches_its_writer() {
    for (url, permalink) in [(item(3), None), (item(1), Some(item(3)))] {
        let watching = Watching::new().await;
        let app = &watching.app;
        let thread = watching.answered_on_hackernews(1).await;
        app.ok("track", json!({ "id": thread, "author": "maker" })).await;
        watching.look().await;

        let action = json!({ "direction": "in", "url": permalink });
        let logged = app.log(json!({ "url": url, "do_not_contact": true, "action": action })).await;

        assert_eq!(advice(app, "https://news.ycombinator.com/user?id=ann").await["verdict"], "do_not_contact");
        assert_eq!(logged["hints"].to_string().contains("If only a commenter asked"), permalink.is_some());
        assert_ne!(advice(app, &item(1)).await["verdict"], "go");
        assert_eq!(app.differences().await, [""; 0]);
    }
}

#[tokio::test]
async fn a_stop_on_a_reply_whose_writer_nobody_has_named_says_that_it_covers_no_person() {
    let app = TestApp::new().await;
    app.log(json!({ "url": item(1), "stage": "replied", "action": { "direction": "in", "url": item(3) } })).await;
    let logged = app.log(json!({ "url": item(3), "do_not_contact": true })).await;
    assert!(logged["hints"].to_string().contains("No author is known"));
    assert_eq!(advice(&app, &item(1)).await["verdict"], "answered");
}

#[tokio::test]
async fn replies_by_people_who_asked_us_to_stop_leave_their_places_in_the_briefing_to_others() {
    let app = TestApp::new().await;
    for story in [10, 20, 30, 40, 50] {
        app.advance(TimeDelta::minutes(1));
        let reply = json!({ "direction": "in", "url": item(story + 1) });
        app.log(json!({ "url": item(story), "stage": "replied", "action": reply })).await;
    }
    for (name, comment) in [("ann", 11), ("bob", 21), ("cat", 31), ("dan", 51)] {
        stop(&app, name, Some(item(comment))).await;
    }

    let briefing = app.ok("get_briefing", json!({ "limit": 1 })).await;

    assert_eq!(briefing["unanswered"][0]["url"], item(40));
    assert_eq!(briefing["totals"], json!({ "unanswered": 1, "due": 0, "upcoming": 0, "waiting": 0 }));
    assert_eq!(briefing["more"]["unanswered"], false);
}

#[tokio::test]
async fn a_reply_whose_url_shows_its_writer_waits_only_until_they_ask_us_to_stop() {
    let thread = "https://x.com/ann/status/200";
    let request = json!({ "direction": "in", "url": "https://x.com/bob/status/203" });
    for mut stop in [json!({ "author": "@bob" }), json!({ "url": "https://blog.example/a" })] {
        let app = TestApp::new().await;
        app.log(json!({ "url": thread, "action": { "direction": "in", "url": "https://x.com/bob/status/202" } })).await;
        (stop["do_not_contact"], stop["action"]) = (true.into(), request.clone());
        app.log(stop).await;

        assert_eq!(advice(&app, thread).await["verdict"], "answered");
        assert_eq!(app.briefing().await["totals"]["unanswered"], 0);
        assert_eq!(app.differences().await, [""; 0]);
    }
}

#[tokio::test]
async fn the_advice_on_a_reply_by_an_unknown_writer_asks_who_that_is() {
    let app = TestApp::new().await;
    app.log(json!({ "url": item(1), "action": { "direction": "in", "url": item(3) } })).await;
    stop(&app, "ann", Some(item(4))).await;

    assert!(advice(&app, &item(3)).await["reason"].as_str().unwrap().contains("Give the reply's writer"));
    let found = app.ok("get_opportunity", json!({ "url": item(3), "author": "ann" })).await;
    assert_eq!(found["advice"]["verdict"], "do_not_contact");
}
