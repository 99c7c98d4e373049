//! Making, ending, exporting and forgetting a watch.

use futures_util::future::join_all;
use growthlog::files::export::Format;
use serde_json::json;

use super::site::Site;
use super::{app_on, health, next_run, threads, urls, watch, watching};
use crate::files::{export, import};
use crate::support::{TestApp, thread};

#[tokio::test]
async fn the_same_watch_is_made_once_and_its_end_can_be_undone() {
    let (app, site) = watching(threads(0..1)).await;
    let feed = json!({ "type": "watch", "url": site.url("/feed#top"), "replies": false, "sources": [], "query": "" });
    let again = app.ok("track", feed.clone()).await;
    assert_eq!((&again["created"], &again["watch"]["status"]), (&json!(false), &json!("pending")));

    let ended = app.ok("track", json!({ "id": again["watch"]["id"], "closed": true })).await;
    next_run(&app).await;
    assert!(site.requests("/feed").is_empty() && health(&app).await.is_null());

    app.undo(&ended).await;
    app.tick().await;
    assert_eq!(urls(&app).await, [thread(0)]);

    app.ok("track", json!({ "id": again["watch"]["id"], "closed": true })).await;
    assert_eq!(app.ok("track", feed).await["watch"]["closed"], false);
}

#[tokio::test]
async fn a_watch_is_of_exactly_one_kind_and_a_feed_is_public() {
    let app = app_on(&Site::start().await).await;
    for mut arguments in [
        json!({}),
        json!({ "query": "crm", "replies": true }),
        json!({ "query": "crm", "url": "https://forum.example/feed" }),
        json!({ "query": "crm", "sources": ["brave"] }),
        json!({ "replies": true, "sources": ["github"] }),
        json!({ "replies": true, "exclude": ["job"] }),
        json!({ "url": "not an address" }),
        json!({ "url": "file:///feed.xml" }),
    ] {
        arguments["type"] = "watch".into();
        assert_eq!(app.refused("track", arguments).await.0, 400);
    }
    assert_eq!(app.refused("track", json!({ "id": "wat_none", "closed": true })).await.1, "watch_not_found");

    let guarded = TestApp::new().await;
    for url in ["http://127.0.0.1/feed", "https://127.0.0.1/feed", "https://localhost/feed"] {
        assert_eq!(guarded.refused("track", json!({ "type": "watch", "url": url })).await.1, "invalid_input");
    }
}

#[tokio::test]
async fn a_project_has_twenty_watches_at_most_even_in_a_race() {
    let app = app_on(&Site::start().await).await;
    let first = watch(&app, json!({ "query": "first" })).await;
    app.ok("track", json!({ "id": first, "closed": true })).await;
    for n in 0..17 {
        watch(&app, json!({ "query": format!("crm {n}") })).await;
    }

    let racing = (0..6).map(|n| app.call("track", json!({ "type": "watch", "query": format!("rival {n}") })));
    let made = join_all(racing).await.iter().filter(|response| response.status == 200).count();

    assert_eq!(made, 3);
    assert_eq!(app.refused("track", json!({ "id": first, "reopen": true })).await.0, 400);
    watch(&app, json!({ "query": "CRM  0" })).await;
    assert_eq!(app.ok("list_inbox", json!({})).await["watches"].as_array().unwrap().len(), 20);
}

#[tokio::test]
async fn watches_and_the_inbox_survive_an_export_but_a_feeds_secret_does_not() {
    let (app, site) = watching(threads(0..3)).await;
    site.serve("/private", threads(3..4));
    let private = json!({ "url": site.url("/private?api_key=s3cret") });
    watch(&app, private.clone()).await;
    app.tick().await;
    app.ok("dismiss", json!({ "urls": [thread(1)] })).await;
    let file = export(&app, Format::Jsonl).await;
    assert!(!file.contains("s3cret") && !app.call("list_inbox", json!({})).await.text.contains("s3cret"));

    let copy = app_on(&site).await;
    import(&copy, &file).await;
    assert_eq!(export(&copy, Format::Jsonl).await, file);
    site.serve("/feed", threads(0..5));
    copy.tick().await;

    assert_eq!(urls(&copy).await, [0, 2, 3, 4].map(thread));
    assert_eq!(copy.ok("list_inbox", json!({})).await["watches"][1]["reason"], "not_configured");
    watch(&copy, private).await;
    copy.tick().await;
    assert_eq!(copy.ok("list_inbox", json!({})).await["watches"][1]["status"], "ok");
    assert_eq!(copy.differences().await, [""; 0]);
}

#[tokio::test]
async fn forgetting_a_watch_erases_its_address_and_what_it_found() {
    let (app, _site) = watching(threads(0..2)).await;
    app.tick().await;
    let forget = json!({ "watch_id": health(&app).await["id"] });

    app.ok("forget", forget.clone()).await;

    let table = app.table_text();
    assert!(!table.contains("/feed") && !table.contains("reddit"), "{table}");
    assert_eq!(app.refused("forget", forget).await.1, "watch_not_found");
    next_run(&app).await;
    assert_eq!(app.tick_all().await.ran, 0);
}
