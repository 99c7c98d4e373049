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
        assert_eq!(app.differences().await, [""; 0]);
    }
    app.undo(&anns).await;
    assert_eq!(advice(app, &item(3)).await["verdict"], "go");
}

#[tokio::test]
async fn a_comment_that_was_logged_as_a_request_to_stop_is_barred_with_no_watch() {
    let app = TestApp::new().await;
    app.log(json!({ "url": item(1), "action": { "direction": "in", "url": item(3) } })).await;
    stop(&app, "ann", Some(item(3))).await;
    assert_eq!(advice(&app, &item(3)).await["verdict"], "do_not_contact");
}
