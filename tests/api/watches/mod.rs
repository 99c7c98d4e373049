//! Watches and the inbox, against loopback feeds and sources.

mod count;
mod feeds;
mod feeds_in_the_wild;
mod inbox;
mod searches;
mod site;
mod tracking;
mod trouble;

use chrono::TimeDelta;
use growthlog::domain::time::Time;
use serde_json::{Value, json};

use self::site::{Reply, Site};
use crate::support::upstream::sources_at;
use crate::support::{TestApp, thread};

/// A server whose every source and feed is `site`.
async fn app_on(site: &Site) -> TestApp {
    let origins = sources_at(&site.url(""));
    let others = [("GROWTHLOG_ALLOW_LOCAL_TARGETS", "true"), ("GROWTHLOG_WRITES_PER_MINUTE", "1000000")];
    TestApp::with(origins.into_iter().chain(others.map(|(name, value)| (name.into(), value.into())))).await
}

/// Starts a watch and returns its id.
async fn watch(app: &TestApp, mut arguments: Value) -> Value {
    arguments["type"] = "watch".into();
    app.ok("track", arguments).await["watch"]["id"].take()
}

/// A server that watches one feed, which has not been read yet.
async fn watching(reply: Reply) -> (TestApp, Site) {
    let site = Site::start().await;
    site.serve("/feed", reply);
    let app = app_on(&site).await;
    watch(&app, json!({ "url": site.url("/feed") })).await;
    (app, site)
}

/// Moves past every watch's next slot, and ticks.
async fn next_run(app: &TestApp) {
    app.advance(TimeDelta::minutes(91));
    assert_eq!(app.tick().await.failed, 0);
}

/// The URLs in the inbox, which the briefing must count alike.
async fn urls(app: &TestApp) -> Vec<String> {
    let items = app.all("list_inbox", "items", json!({ "limit": 100 })).await;
    assert_eq!(app.briefing().await["inbox"], items.len().min(100));
    items.iter().map(|item| item["url"].as_str().unwrap().to_owned()).collect()
}

/// The first watch as `list_inbox` shows it.
async fn health(app: &TestApp) -> Value {
    app.ok("list_inbox", json!({ "limit": 1 })).await["watches"][0].clone()
}

fn rss(items: &str) -> Reply {
    let namespace = r#"xmlns:dc="http://purl.org/dc/elements/1.1/""#;
    Reply::text(format!(r#"<rss version="2.0" {namespace}><channel><title>T</title>{items}</channel></rss>"#))
}

fn rss_item(url: &str, author: &str, posted_at: Time) -> String {
    let date = posted_at.to_rfc2822();
    format!(
        "<item><title>Words of {author}</title><link>{url}</link><pubDate>{date}</pubDate>\
         <dc:creator>{author}</dc:creator></item>"
    )
}

/// Reddit threads by `u/user0`, `u/user1` and so on. The first is the newest.
fn threads(numbers: std::ops::Range<i64>) -> Reply {
    let now = chrono::Utc::now();
    let item = |n| rss_item(&thread(n), &format!("u/user{n}"), now - TimeDelta::minutes(n));
    rss(&numbers.map(item).collect::<String>())
}
