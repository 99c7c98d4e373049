//! What the inbox shows and keeps.

use chrono::{TimeDelta, Utc};
use serde_json::json;

use super::{health, next_run, rss, rss_item, threads, urls, watch, watching};
use crate::support::thread;

#[tokio::test]
async fn a_post_comes_in_once_however_it_is_spelled_and_also_after_it_expired() {
    let undated = format!("<item><title>Undated</title><link>{}</link></item>", thread(7));
    let (app, site) = watching(rss(&undated)).await;
    let spellings = ["https://old.reddit.com/r/SaaS/comments/1a7/?utm_source=x", "https://redd.it/1a7"];
    site.serve("/other", rss(&spellings.map(|url| rss_item(url, "u/anna", Utc::now())).concat()));
    watch(&app, json!({ "url": site.url("/other") })).await;

    tokio::join!(app.tick(), app.tick());
    assert_eq!(urls(&app).await.len(), 1);

    app.advance(TimeDelta::days(30) + TimeDelta::minutes(1));
    assert_eq!(urls(&app).await.len(), 0);
    assert_eq!(health(&app).await["reason"], "not_run");
    app.tick().await;
    next_run(&app).await;
    assert_eq!(urls(&app).await.len(), 0);
    assert!(!app.table_text().contains("/1a7"));
}

#[tokio::test]
async fn a_post_shows_only_while_it_is_go_and_no_opportunity() {
    let (app, _site) = watching(threads(0..8)).await;
    app.tick().await;
    let tracked = app.ok("track", json!({ "type": "opportunity", "url": thread(0) })).await;
    app.ok("dismiss", json!({ "urls": [thread(1)] })).await;
    app.ok("claim", json!({ "targets": [{ "url": thread(2) }] })).await;
    app.log(json!({ "url": thread(3), "stage": "contacted" })).await;
    app.log(json!({ "url": "https://www.reddit.com/user/user4", "do_not_contact": true })).await;
    assert_eq!(urls(&app).await, [5, 6, 7].map(thread));

    app.undo(&tracked).await;
    next_run(&app).await;
    app.ok("dismiss", json!({ "urls": [thread(1)], "restore": true })).await;
    assert_eq!(urls(&app).await, [0, 1, 2, 5, 6, 7].map(thread));

    app.ok("remember", json!({ "community": "r/SaaS", "max_per_week": 1 })).await;
    assert_eq!(urls(&app).await.len(), 0);
    app.ok("remember", json!({ "community": "r/SaaS", "max_per_week": 2 })).await;
    assert_eq!(urls(&app).await.len(), 6);
    app.ok("remember", json!({ "community": "reddit", "off_limits": true })).await;
    assert_eq!(urls(&app).await.len(), 0);
}

#[tokio::test]
async fn a_thread_that_we_wrote_in_under_another_url_leaves_the_inbox() {
    let (app, _site) = watching(threads(0..2)).await;
    app.tick().await;

    app.log(json!({ "contact": "Ann", "action": { "url": thread(0) + "c0mment/" } })).await;

    assert_eq!(urls(&app).await, [thread(1)]);
    next_run(&app).await;
    assert_eq!(urls(&app).await, [thread(1)]);
}

#[tokio::test]
async fn hidden_posts_hide_no_older_ones_and_the_briefing_keeps_to_two_trips() {
    let (app, _site) = watching(threads(0..140)).await;
    app.tick().await;
    assert_eq!(urls(&app).await, Vec::from_iter((0..140).map(thread)));
    let newest: Vec<_> = (0..125).map(thread).collect();

    for urls in newest.chunks(25) {
        let targets: Vec<_> = urls.iter().map(|url| json!({ "url": url })).collect();
        app.ok("claim", json!({ "targets": targets })).await;
    }
    assert_eq!(app.ok("list_inbox", json!({ "limit": 1 })).await["items"][0]["url"], thread(125));
    app.wire.take_tally();
    assert_eq!(app.briefing().await["inbox"], 15);
    let tally = app.wire.take_tally();
    assert_eq!((tally.trips, tally.at_once), (5, 6));

    for urls in newest.chunks(25) {
        app.ok("dismiss", json!({ "urls": urls })).await;
    }
    app.wire.take_tally();
    assert_eq!(app.briefing().await["inbox"], 15);
    let tally = app.wire.take_tally();
    assert_eq!((tally.trips, tally.at_once), (2, 6), "dismissed posts are stored apart");
    assert_eq!(app.all("list_inbox", "items", json!({ "limit": 5 })).await.len(), 15);
}

#[tokio::test]
async fn forget_erases_a_persons_posts_from_the_inbox_even_if_it_is_interrupted() {
    let now = Utc::now();
    let by_anna = |n| rss_item(&thread(n), "u/anna", now);
    let (app, site) =
        watching(rss(&[by_anna(1), by_anna(2), by_anna(3), rss_item(&thread(4), "u/bob", now)].concat())).await;
    app.tick().await;
    app.ok("dismiss", json!({ "urls": [thread(3)] })).await;
    let post = app.ok("track", json!({ "type": "opportunity", "url": thread(1), "author": "u/anna" })).await;
    let forget = json!({ "opportunity_id": post["opportunity"]["id"] });

    assert!(app.kill_at(1, app.call("forget", forget.clone())).await);
    app.ok("forget", forget).await;
    next_run(&app).await;

    assert!(!app.table_text().contains("anna"));
    assert_eq!(urls(&app).await, [thread(4)]);

    let profile = app.ok("track", json!({ "type": "opportunity", "url": "https://www.reddit.com/user/bob" })).await;
    app.ok("forget", json!({ "opportunity_id": profile["opportunity"]["id"] })).await;
    site.serve("/feed", rss(&rss_item(&thread(5), "u/bob", now)));
    next_run(&app).await;
    assert!(!app.table_text().contains("u/bob"));
}

#[tokio::test]
async fn a_run_that_is_killed_at_any_step_loses_nothing() {
    for step in 1.. {
        let (app, _site) = watching(threads(0..30)).await;
        if !app.kill_at(step, app.tick()).await {
            assert!(step > 3);
            break;
        }
        app.advance(TimeDelta::minutes(1));
        app.tick().await;
        assert_eq!(urls(&app).await.len(), 30, "killed at {step}");
    }
}

#[tokio::test]
async fn a_request_to_stop_reaches_the_author_that_the_inbox_showed() {
    let (app, _site) = watching(threads(0..2)).await;
    app.tick().await;
    app.log(json!({ "url": thread(0), "do_not_contact": true })).await;
    app.ok("claim", json!({ "targets": [{ "url": thread(1) }] })).await;
    app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
    next_run(&app).await;
    assert!(!app.table_text().contains("Words of u/user1"));
    app.log(json!({ "url": thread(1), "do_not_contact": true })).await;

    for author in ["u/user0", "u/user1"] {
        assert_eq!(app.ok("get_opportunity", json!({ "author": author })).await["advice"]["verdict"], "do_not_contact");
    }
}
