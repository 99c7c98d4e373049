//! Which noticed replies wait for us, and how the watch and an agent share the logging.

use growthlog::files::export::Format;

use super::*;
use crate::files::export;
use crate::notifications::add;
use crate::support::receiver::Receiver;

async fn is_waiting(app: &TestApp) -> bool {
    app.briefing().await["totals"]["unanswered"] == 1
}

#[tokio::test]
async fn a_reply_that_is_found_after_our_answer_to_another_waits_unless_we_have_closed_the_matter() {
    for (stage, waits) in [("replied", true), ("dropped", false)] {
        let watching = Watching::new().await;
        let Watching { app, sites } = &watching;
        watching.answered_on_hackernews(1).await;
        watching.look().await;
        sites.comment(4, 2, "bob", "");
        sites.comment(5, 3, "us", "");
        app.advance(TimeDelta::minutes(1));
        app.log(json!({ "url": item(1), "stage": stage, "action": { "direction": "out", "url": item(5) } })).await;

        assert_eq!(watching.look().await, [item(3), item(4)]);

        assert_eq!(is_waiting(app).await, waits, "{stage}");
        assert_eq!(app.differences().await, [""; 0]);
    }
}

#[tokio::test]
async fn a_reply_does_not_wait_if_the_thread_shows_our_answer() {
    for (published, parents, text, waits) in [
        (item(2), [2, 3], "", false),
        (item(2), [2, 2], "", true),
        (issue_comment(2), [1, 1], "@ann yes", false),
        (issue_comment(2), [1, 1], "Yes", false),
        (issue_comment(2), [1, 1], "@bob yes", true),
    ] {
        let watching = Watching::new().await;
        let sites = &watching.sites;
        sites.post(1, "op");
        sites.comment(2, 1, "us", "");
        sites.comment(3, parents[0], "ann", "@us");
        sites.comment(4, parents[1], "us", text);
        watching.wrote(&item(1), &published).await;

        assert_eq!(watching.look().await.len(), 1);

        assert_eq!(is_waiting(&watching.app).await, waits, "{published} {parents:?} {text}");
    }
}

#[tokio::test]
async fn a_noticed_reply_that_an_agent_logs_too_is_hinted_at_and_announced_and_listed_once() {
    let watching = Watching::with(&[("GROWTHLOG_ALLOW_LOCAL_TARGETS", "true")]).await;
    let (app, hook) = (&watching.app, Receiver::start().await);
    let heard = |url: &str| json!({ "url": item(1), "stage": "replied", "action": { "direction": "in", "url": url } });
    add(app, &hook.url, Some("webhook"), "reply").await.unwrap();
    watching.answered_on_hackernews(1).await;
    watching.look().await;
    assert_eq!(hook.take().len(), 1);
    watching.wrote(&item(1), &item(4)).await;

    let again = app.log(heard("news.ycombinator.com/item?id=1#3")).await;
    watching.look().await;

    assert!(again["hints"].to_string().contains("logged this reply already"), "{again}");
    assert_eq!((hook.take().len(), is_waiting(app).await), (0, false));
    assert_eq!(app.log(heard(&item(5))).await["hints"], json!([]));
    watching.look().await;
    assert_eq!((hook.take().len(), is_waiting(app).await), (1, true));
    assert_eq!(app.differences().await, [""; 0]);
}

/// How many actions the opportunity has by each of the ways to count or list them.
async fn action_counts(app: &TestApp, id: &Value) -> Value {
    let found = app.ok("get_opportunity", json!({ "opportunity_id": id })).await;
    let standing = |actions: &[Value]| actions.iter().filter(|action| action["undone"] == false).count();
    let paged = app.all("get_opportunity", "actions", json!({ "opportunity_id": id, "limit": 1 })).await;
    let listed = app.all("list_actions", "actions", json!({})).await;
    let csv = export(app, Format::ActionsCsv).await;
    let rows = csv.lines().filter(|line| line.contains(",false,")).count();
    let report = app.ok("get_report", json!({})).await;
    json!([found["opportunity"]["events"], standing(&paged), standing(&listed), rows, report["totals"]["actions"]])
}

#[tokio::test]
async fn an_agents_action_for_a_noticed_reply_takes_the_place_of_the_watchs_until_it_is_undone() {
    let watching = Watching::new().await;
    let app = &watching.app;
    let id = watching.answered_on_hackernews(1).await;
    watching.look().await;
    let before = action_counts(app, &id).await;
    assert_eq!(before, json!([2, 2, 2, 2, 2]));

    let action = json!({ "direction": "in", "url": item(3), "summary": "Asked for a demo" });
    let logged = app.log(json!({ "url": item(1), "stage": "willing_to_talk", "action": action })).await;

    assert_eq!(json!([logged["opportunity"]["stage"], logged["opportunity"]["events"]]), json!(["willing_to_talk", 2]));
    assert_eq!(action_counts(app, &id).await, before);
    assert_eq!(watching.look().await, [""; 0]);
    assert!(is_waiting(app).await);
    assert_eq!(app.differences().await, [""; 0]);

    app.undo(&logged).await;

    assert_eq!(action_counts(app, &id).await, before);
    assert_eq!(watching.look().await, [item(3)]);
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_message_that_was_logged_with_no_url_stands_for_one_reply_that_was_there_by_then() {
    let watching = Watching::new().await;
    let Watching { app, sites } = &watching;
    let long_ago = app.app.now() - TimeDelta::days(3);
    for (story, occurred_at) in [(1, None), (10, None), (20, Some(long_ago)), (30, None)] {
        watching.answered_on_hackernews(story).await;
        app.log(json!({ "url": item(story), "action": { "direction": "in", "occurred_at": occurred_at } })).await;
    }
    sites.comment(13, 11, "bob", "");
    sites.comment(33, 30, "us", "");
    sites.comment(34, 33, "bob", "");
    watching.wrote(&item(30), &item(33)).await;

    let found = watching.look().await;

    assert_eq!((&found[..3], found.len()), (&[12, 13, 22].map(item)[..], 4));
    sites.comment(4, 2, "bob", "");
    assert_eq!(watching.look().await[0], item(4));
}

#[tokio::test]
async fn a_noticed_reply_that_an_agent_has_replaced_is_neither_recalled_nor_the_last_action() {
    for is_merged in [false, true] {
        let watching = Watching::new().await;
        let Watching { app, sites } = &watching;
        sites.post(1, "op");
        sites.comment(2, 1, "us", "");
        sites.comment(9, 2, "ann", "");
        let ours = json!({ "direction": "out", "url": item(2), "occurred_at": sites.time_of(2) });
        let contacted = app.log(json!({ "url": item(1), "stage": "contacted", "action": ours })).await;
        assert_eq!(watching.look().await, [item(9)]);
        if is_merged {
            let into = app.ok("track", json!({ "type": "opportunity", "contact": "Lee" })).await["opportunity"].take();
            let merge = json!({ "from_id": contacted["opportunity"]["id"], "into_id": into["id"] });
            app.ok("merge_opportunities", merge).await;
        }
        let recalled = async || app.all("recall", "matches", json!({ "query": "ann hacker" })).await.len();
        assert_eq!(recalled().await, 1);

        let theirs = json!({ "direction": "in", "url": item(9), "occurred_at": sites.time_of(5) });
        let logged = app.log(json!({ "url": item(1), "action": theirs })).await;

        assert_eq!(logged["hints"].as_array().unwrap().len(), 1, "{logged}");
        assert_eq!(recalled().await, 0);
        let found = app.ok("get_opportunity", json!({ "url": item(1) })).await;
        assert_eq!(found["opportunity"]["last_action"]["id"], logged["action_id"]);
        assert_eq!(app.differences().await, [""; 0]);
    }
}
