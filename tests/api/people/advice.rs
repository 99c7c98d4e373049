//! The verdict on whether to write, and the reasons that come with it.

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::{advice, assert_refused, has_hint, logged_on, verdict};
use crate::files::moved;
use crate::support::upstream::Service::Hackernews;
use crate::support::upstream::Upstream;
use crate::support::{TestApp, thread};

#[tokio::test]
async fn the_first_verdict_that_holds_is_given() {
    let app = TestApp::new().await;
    let url = thread(1);
    let mut seen = vec![verdict(&app, &url).await];
    for (tool, arguments) in [
        ("remember", json!({ "community": "r/saas", "max_per_week": 1 })),
        ("log_action", json!({ "url": thread(2), "stage": "contacted" })),
        ("log_action", json!({ "url": url, "stage": "contacted" })),
        ("log_action", json!({ "url": url, "next_followup": { "in_days": 0 } })),
        ("dismiss", json!({ "urls": [url] })),
        ("remember", json!({ "community": "reddit", "off_limits": true })),
        ("log_action", json!({ "url": url, "action": { "direction": "in" } })),
        ("claim", json!({ "targets": [{ "url": url }] })),
        ("log_action", json!({ "url": thread(3), "author": "anna", "do_not_contact": true })),
        ("track", json!({ "type": "opportunity", "url": url, "author": "anna" })),
    ] {
        _ = if tool == "log_action" { app.log(arguments).await } else { app.ok(tool, arguments).await };
        seen.push(verdict(&app, &url).await);
    }
    let expected = "go go too_often answered go dismissed off_limits go claimed claimed do_not_contact";
    assert_eq!(seen.join(" "), expected);
}

#[tokio::test]
async fn an_action_of_ours_answers_the_whole_thread() {
    let app = TestApp::new().await;
    let comment = |id: &str| format!("{}{id}/", thread(1));
    app.log(json!({ "url": comment("k1aaaaa"), "action": { "summary": "Read it" } })).await;
    assert_eq!(verdict(&app, &comment("k1aaaaa")).await, "go");
    let ours = app.log(json!({ "url": comment("k1aaaaa"), "action": { "direction": "out" } })).await;
    assert_eq!([verdict(&app, &thread(1)).await, verdict(&app, &comment("k1bbbbb")).await], ["answered"; 2]);
    app.undo(&ours).await;
    assert_eq!(verdict(&app, &thread(1)).await, "go");
    app.log(json!({ "url": thread(1), "stage": "dropped" })).await;
    assert_eq!(verdict(&app, &thread(1)).await, "dismissed");
}

#[tokio::test]
async fn a_go_says_what_is_known_of_the_author() {
    let app = TestApp::new().await;
    app.log(json!({ "url": thread(1), "author": "anna" })).await;
    for (author, words) in [("", "No author was checked"), ("bob", "new to us"), ("anna", "We know the author")] {
        let reason = advice(&app, json!({ "url": thread(2), "author": author })).await["reason"].take();
        assert!(reason.as_str().unwrap().contains(words), "{reason}");
    }
}

#[tokio::test]
async fn the_pace_counts_threads_that_we_opened_in_the_last_seven_days() {
    let app = TestApp::new().await;
    app.travel_to("2027-03-01T02:00:00Z");
    app.ok("remember", json!({ "community": thread(0), "text": "No links" })).await;
    app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
    app.ok("track", json!({ "type": "opportunity", "url": thread(2) })).await;
    app.advance(TimeDelta::days(10));
    for arguments in [
        json!({ "url": thread(1), "action": { "direction": "out" } }),
        json!({ "url": thread(2), "stage": "contacted" }),
        json!({ "url": format!("{}k1aaaaa/", thread(2)), "stage": "contacted" }),
        json!({ "url": "https://redd.it/1b3", "action": { "channel": "r/SaaS", "direction": "out" } }),
        json!({ "url": thread(4), "stage": "contacted", "action": { "occurred_at": "2027-03-02" } }),
        json!({ "url": thread(5), "action": { "direction": "in" } }),
        json!({ "url": "https://www.reddit.com/r/design/comments/1b6/x/", "stage": "contacted" }),
    ] {
        app.log(arguments).await;
    }
    let community = advice(&app, json!({ "url": thread(9) })).await["community"].take();
    assert_eq!(community, json!({ "name": "r/saas", "note": "No links", "posts_last_7_days": 2 }));

    app.ok("remember", json!({ "community": "Reddit", "max_per_week": 3 })).await;
    assert_eq!(verdict(&app, "https://www.reddit.com/r/rust/comments/1b7/x/").await, "too_often");
    app.advance(TimeDelta::days(7));
    assert_eq!(verdict(&app, &thread(9)).await, "go");
}

#[tokio::test]
async fn logging_where_it_is_off_limits_is_recorded_with_a_hint() {
    let app = TestApp::new().await;
    app.ok("remember", json!({ "community": "/r/SAAS/", "off_limits": true })).await;
    for app in [&app, &moved(&app).await] {
        let result = app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
        assert!(has_hint(&result, "off limits") && result["opportunity"]["stage"] == "contacted");
        assert!(!has_hint(&app.log(json!({ "contact": "Anna" })).await, "off limits"));
    }
}

#[tokio::test]
async fn a_dismissal_registers_nothing_and_goes_with_restore_and_forget() {
    let app = TestApp::new().await;
    let before = app.briefing().await;
    let urls = [thread(1), "https://redd.it/1a1".into(), thread(2)];
    assert_eq!(app.ok("dismiss", json!({ "urls": urls, "reason": "A rival's ad" })).await["dismissed"], 2);
    assert_eq!(app.briefing().await, before);
    let told = advice(&moved(&app).await, json!({ "url": thread(1) })).await;
    assert_eq!([&told["verdict"], &told["reason"]], ["dismissed", "admin dismissed it: A rival's ad"]);

    app.ok("dismiss", json!({ "urls": [thread(1)], "restore": true })).await;
    assert_eq!(verdict(&app, &thread(1)).await, "go");
    app.ok("forget", json!({ "opportunity_id": logged_on(&app, json!({ "url": thread(2) })).await })).await;
    assert!(!app.table_text().contains("rival"));

    let too_many: Vec<_> = (0..26).map(thread).collect();
    assert_refused(&app, "dismiss", json!({ "urls": too_many }), "urls", "25").await;
    assert_refused(&app, "dismiss", json!({ "urls": [thread(1), "not a url"] }), "urls[1]", "URL").await;
}

#[tokio::test]
async fn search_items_have_a_verdict_and_only_new_leaves_out_the_rest() {
    let upstream = Upstream::start().await;
    let app = TestApp::with(upstream.settings()).await;
    app.log(json!({ "url": Hackernews.url(0) })).await;
    app.ok("dismiss", json!({ "urls": [Hackernews.url(1)] })).await;
    let search = async |only_new: bool| {
        let arguments = json!({ "query": "crm", "sources": ["hackernews"], "limit": 3, "only_new": only_new });
        app.ok("search_signals", arguments).await["sources"][0].take()
    };
    let column = |source: &Value, name: &str| -> Value {
        source["items"].as_array().unwrap().iter().map(|item| item[name].clone()).collect()
    };
    assert_eq!(column(&search(false).await, "verdict"), json!(["go", "dismissed", "go"]));
    let new = search(true).await;
    assert_eq!(column(&new, "url"), json!([Hackernews.url(2)]));
    assert!(new["note"].as_str().unwrap().contains("Left out 2"));

    let author = &new["items"][0]["author"];
    app.log(json!({ "url": "https://news.ycombinator.com/item?id=7", "author": author, "do_not_contact": true })).await;
    assert_eq!(search(false).await["items"][2]["verdict"], "do_not_contact");
}

#[tokio::test]
async fn a_claim_says_how_far_we_got_with_the_author_and_that_a_nickname_checks_none() {
    let app = TestApp::new().await;
    app.log(json!({ "url": thread(1), "author": "anna", "stage": "dropped" })).await;
    app.log(json!({ "author": "u/bob", "stage": "converted" })).await;
    for (target, words) in [
        (json!({ "url": thread(2), "author": "anna" }), "There they are: dropped."),
        (json!({ "url": thread(3), "author": "bob" }), "There they are: converted."),
        (json!({ "contact": "anna" }), "No author was checked"),
        (json!({ "contact": "阿May🌸" }), "No author was checked"),
    ] {
        let reason = super::claim_one(&app, target).await["reason"].take();
        assert!(reason.as_str().unwrap().contains(words), "{reason}");
    }
}

#[tokio::test]
async fn a_follow_up_on_an_imported_lead_opens_no_thread() {
    let app = TestApp::new().await;
    app.travel_to("2027-01-04T02:00:00Z");
    let rows = ["Contacted,2026-12-28", "Contacted,", "Contacted,2027-01-03", ","];
    let rows: Vec<_> = rows.iter().enumerate().map(|(n, row)| format!("{},{row}\n", thread(n))).collect();
    crate::files::import(&app, &format!("URL,Status,Last contact\n{}", rows.concat())).await;
    app.travel_to("2027-01-07T02:00:00Z");
    for (n, opened) in [0, 0, 1, 2].into_iter().enumerate() {
        app.log(json!({ "url": thread(n), "action": { "direction": "out" } })).await;
        assert_eq!(advice(&app, json!({ "url": thread(9) })).await["community"]["posts_last_7_days"], opened);
    }
}
