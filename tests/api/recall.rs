//! Finding things again by their words: `recall`, and `query` in the list of opportunities.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::support::table::multiply;
use crate::support::wire::Fault;
use crate::support::{TestApp, thread};
use crate::version1::opened::frozen_table;

async fn say(app: &TestApp, mut arguments: Value, summary: &str) -> Value {
    arguments["action"]["summary"] = summary.into();
    app.log(arguments).await
}

async fn recall(app: &TestApp, query: &str) -> Vec<Value> {
    app.all("recall", "matches", json!({ "query": query })).await
}

/// The opportunities that a query finds, which must be the same for both tools.
async fn found(app: &TestApp, query: &str) -> Vec<Value> {
    let recalled = recall(app, query).await.into_iter().map(|mut found| found["opportunity_id"].take());
    let recalled: Vec<_> = recalled.filter(|id| !id.is_null()).collect();
    let listed = app.all("list_opportunities", "opportunities", json!({ "query": query })).await;
    assert!(listed.len() == recalled.len() && listed.iter().all(|row| recalled.contains(&row["id"])), "{query}");
    recalled
}

#[tokio::test]
async fn every_kind_of_text_is_found_and_all_words_must_be_on_one_opportunity() {
    let app = TestApp::new().await;
    let first = json!({ "contact": "Zoë O’Neil", "title": "Invoicing", "note": "prefers \"mornings\"",
        "action": { "url": "https://example.com/posts/客户" } });
    let first = say(&app, first, "Told the designer in Berlin about VAT").await;
    let id = first["opportunity"]["id"].clone();
    app.log(json!({ "opportunity_id": id, "outcome": { "type": "signup", "evidence": "Stripe receipt" } })).await;
    app.ok("track", json!({ "id": id, "note": "柏林的设计师想要折扣" })).await;
    say(&app, json!({ "url": thread(1) }), "A designer in Paris").await;

    for query in ["zoe o'neil", "INVOICING", "mornings", "客户", "berlin designer", "receipt", "折扣", "vat stripe zoe"]
    {
        assert_eq!(found(&app, query).await, std::slice::from_ref(&id), "{query}");
    }
    assert_eq!((found(&app, "designer").await.len(), found(&app, "berlin paris").await.len()), (2, 0));

    let mut result = app.ok("recall", json!({ "query": "berlin" })).await;
    assert_eq!((&result["complete"], &result["next_cursor"]), (&json!(true), &Value::Null));
    assert!(result["matches"][0]["occurred_at"].take().is_string());
    let expected = json!([{ "opportunity_id": id, "title": "Invoicing", "url": null, "contact": "Zoë O’Neil",
        "action_id": first["action_id"], "occurred_at": null, "snippet": "Told the designer in Berlin about VAT" }]);
    assert_eq!(result["matches"], expected);
    assert_eq!(found(&app.another_workspace().await, "berlin").await.len(), 0);
}

#[tokio::test]
async fn text_from_a_terminal_is_found_beside_any_script() {
    let app = TestApp::new().await;
    let pasted = "price\u{1b}[0m";
    for (number, rest) in [(1, "asked"), (2, "价格")] {
        say(&app, json!({ "url": thread(number) }), &format!("{pasted} {rest}")).await;
    }
    assert_eq!(found(&app, pasted).await.len(), 2);
}

#[tokio::test]
async fn an_author_is_found_by_handle_or_name() {
    let app = TestApp::new().await;
    let reddit = app.log(json!({ "url": thread(1), "author": "u/anna_b" })).await["opportunity"]["id"].take();
    let blog = json!({ "url": "https://blog.example.com/post", "author": "José Ruiz" });
    let blog = app.log(blog).await["opportunity"]["id"].take();
    for (query, id) in [("anna_b", &reddit), ("u/Anna_B", &reddit), ("@anna_b", &reddit), ("jose ruiz", &blog)] {
        assert_eq!(found(&app, query).await, std::slice::from_ref(id), "{query}");
    }
}

#[tokio::test]
async fn a_pasted_url_finds_its_opportunity_in_any_spelling() {
    let app = TestApp::new().await;
    let id = app.log(json!({ "url": "https://x.com/pat/status/1" })).await["opportunity"]["id"].take();
    app.log(json!({ "url": "https://x.com/pat/status/12" })).await;
    for query in [
        "https://x.com/pat/status/1",
        "https://mobile.twitter.com/pat/status/1?s=20",
        "See https://twitter.com/pat/status/1.",
    ] {
        assert_eq!(found(&app, query).await, std::slice::from_ref(&id), "{query}");
    }
}

#[tokio::test]
async fn merged_opportunities_match_as_one_until_they_are_parted() {
    let app = TestApp::new().await;
    let anna = json!({ "type": "opportunity", "contact": "Anna Schmidt", "note": "met at the fair" });
    let anna = app.ok("track", anna).await["opportunity"]["id"].take();
    say(&app, json!({ "opportunity_id": anna }), "Sent the brochure").await;
    let post =
        say(&app, json!({ "url": thread(1), "title": "Needs a CRM" }), "Answered").await["opportunity"]["id"].take();
    let merge = app.ok("merge_opportunities", json!({ "from_id": anna, "into_id": post })).await;
    for query in ["schmidt", "fair", "brochure answered"] {
        assert_eq!(found(&app, query).await, std::slice::from_ref(&post), "{query}");
    }
    app.undo(&merge).await;
    assert_eq!((found(&app, "fair").await, found(&app, "brochure answered").await), (vec![anna], vec![]));
}

#[tokio::test]
async fn what_is_undone_corrected_or_forgotten_is_not_found() {
    let app = TestApp::new().await;
    let typo = say(&app, json!({ "url": thread(1), "title": "oldtitle" }), "tpyo").await;
    let id = &typo["opportunity"]["id"];
    let correction = app.ok("track", json!({ "id": typo["action_id"], "summary": "mended" })).await;
    app.ok("track", json!({ "id": id, "title": "newtitle", "note": "oldnote" })).await;
    app.ok("track", json!({ "id": id, "note": "newnote" })).await;
    for arguments in [json!({ "url": thread(1) }), json!({ "url": thread(2), "title": "mistake" }), json!({})] {
        app.ok("undo_action", json!({ "action_id": say(&app, arguments, "mistake").await["action_id"] })).await;
    }
    for query in ["tpyo", "oldtitle", "oldnote", "mistake", &thread(2)] {
        assert_eq!(recall(&app, query).await, [Value::Null; 0], "{query}");
    }
    assert_eq!(found(&app, "mended newtitle newnote").await.len(), 1);
    app.undo(&correction).await;
    assert_eq!(found(&app, "tpyo").await.len(), 1);

    // The events are still stored when `forget` is cut short, and when the URL is then registered again.
    app.wire.fail_deletions();
    assert_eq!(app.impatient().refused("forget", json!({ "opportunity_id": id })).await.0, 503);
    app.wire.heal();
    assert_eq!(recall(&app, "tpyo").await.len() + recall(&app, &thread(1)).await.len(), 0);
    app.log(json!({ "url": thread(1) })).await;
    assert_eq!((recall(&app, "tpyo").await.len(), recall(&app, &thread(1)).await.len()), (0, 1));
}

#[tokio::test]
async fn an_upgrade_that_gave_urls_new_hashes_leaves_each_opportunity_found_once_with_its_actions() {
    let app = frozen_table().await;
    let opportunities = app.all("list_opportunities", "opportunities", json!({})).await;
    let is_rehashed = |it: &&Value| ["threads", "tiktok", "mastodon"].iter().any(|name| it["channel"] == *name);
    let rehashed: Vec<_> = opportunities.iter().filter(is_rehashed).collect();
    assert!(rehashed.len() >= 3);
    for opportunity in rehashed {
        let host = opportunity["url"].as_str().unwrap().split('/').nth(2).unwrap();
        let summary = opportunity["last_action"]["summary"].as_str().unwrap_or_default();
        let ids = found(&app, &format!("{host} {summary}")).await;
        assert_eq!(ids.iter().filter(|id| **id == opportunity["id"]).count(), 1, "{opportunity}");
    }
}

#[tokio::test]
async fn matches_come_latest_first_in_pages_and_since_leaves_out_the_older() {
    let app = TestApp::new().await;
    app.travel_to("2027-02-20T01:00:00Z");
    for day in [3, 7, 1, 5, 2, 6, 4] {
        let mut arguments = json!({ "action": { "occurred_at": format!("2027-02-0{day} 06:00") } });
        if day % 2 == 0 {
            arguments["url"] = thread(day).into();
        }
        say(&app, arguments, &format!("discount {day}")).await;
    }
    say(&app, json!({ "url": thread(2) }), "Something else").await;
    app.wire.inject(|_, _| Some(Fault::Partial));
    for (since, oldest) in [(Value::Null, 1), (json!("2027-02-04"), 4)] {
        let matches = app.all("recall", "matches", json!({ "query": "discount", "limit": 2, "since": since })).await;
        let snippets: Vec<_> = matches.iter().map(|found| found["snippet"].as_str().unwrap()).collect();
        assert_eq!(snippets, (oldest..=7).rev().map(|day| format!("discount {day}")).collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn bad_input_names_its_field() {
    let app = TestApp::new().await;
    for (arguments, field) in [
        (json!({ "query": " " }), "query"),
        (json!({ "query": "\"?\"" }), "query"),
        (json!({ "query": "crm", "cursor": "made-up" }), "cursor"),
        (json!({ "query": "crm", "since": "last week" }), "since"),
    ] {
        let refusal = app.call("recall", arguments).await;
        assert_eq!((refusal.status, &refusal.json["details"]["field"]), (400, &json!(field)));
    }
}

#[tokio::test]
async fn searches_share_a_limit_that_holds_up_no_other_call() {
    let app = TestApp::new().await;
    app.travel_to("2027-02-20T01:00:00Z");
    let query = json!({ "query": "crm" });
    app.ok("recall", query.clone()).await;
    // As if a call had read 16 MB.
    let project = app.app.store.workspace(&app.workspace).await.unwrap().projects[0].id.clone();
    app.app.store.note_largest_read(&app.workspace, &project, 16 << 20).await.unwrap();
    let mut admitted = 1;
    while app.call("recall", query.clone()).await.status == 200 {
        admitted += 1;
        assert!(admitted <= 23);
    }
    let refusal = app.cold().call("list_opportunities", query.clone()).await;
    assert!(refusal.status == 429 && !refusal.header("retry-after").is_empty(), "{refusal:?}");
    app.log(json!({ "url": thread(1) })).await;
    app.ok("list_opportunities", json!({})).await;
    app.another_workspace().await.ok("recall", query.clone()).await;
    app.advance(TimeDelta::minutes(1));
    app.ok("recall", query).await;
}

#[tokio::test]
#[ignore = "takes a minute"]
async fn past_16_mb_the_cursor_leads_to_every_match_once() {
    let app = TestApp::new().await;
    let long = "filler ".repeat(280);
    let from = say(&app, json!({ "url": thread(1), "note": long }), &format!("{long} alpha")).await;
    let into = say(&app, json!({ "url": thread(2), "note": long }), &format!("{long} beta")).await;
    let merge = json!({ "from_id": from["opportunity"]["id"], "into_id": into["opportunity"]["id"] });
    app.ok("merge_opportunities", merge).await;
    multiply(&app, 1899);

    let nothing = app.ok("recall", json!({ "query": "gamma" })).await;
    assert!(nothing["matches"] == json!([]) && nothing["complete"] == false, "{nothing}");
    let rest = app.ok("recall", json!({ "query": "gamma", "cursor": nothing["next_cursor"] })).await;
    assert_eq!((&rest["complete"], &rest["next_cursor"]), (&json!(true), &Value::Null));

    let mut ids = Vec::new();
    let mut arguments = json!({ "query": "alpha beta", "limit": 100 });
    loop {
        app.advance(TimeDelta::minutes(1));
        let mut page = app.ok("recall", arguments.clone()).await;
        ids.extend(page["matches"].as_array().unwrap().iter().map(|found| found["opportunity_id"].to_string()));
        arguments["cursor"] = page["next_cursor"].take();
        if arguments["cursor"].is_null() {
            break;
        }
    }
    assert_eq!((ids.len(), ids.iter().collect::<BTreeSet<_>>().len()), (1900, 1900));
}

#[tokio::test]
#[ignore = "it fills a store with 40,000 records"]
async fn one_call_finds_a_remark_among_20_000_opportunities_and_their_actions() {
    let app = TestApp::new().await;
    let call = json!({ "url": thread(1), "title": "Looking for a simple CRM for my studio", "stage": "contacted" });
    say(&app, call, "Replied with a comparison of three tools, and offered a call").await;
    multiply(&app, 19_998);
    say(&app, json!({ "url": thread(2) }), "Told the designer in Berlin about VAT").await;
    for (query, count) in [("berlin designer", 1), ("crm", 10)] {
        let result = app.ok("recall", json!({ "query": query })).await;
        assert_eq!((result["matches"].as_array().unwrap().len(), &result["complete"]), (count, &json!(true)));
    }
}
