//! The briefing, one opportunity's history, and the lists.

use serde_json::{Value, json};

use crate::support::{TestApp, thread};

fn column(rows: &Value, name: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[name].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn the_briefing_puts_the_warmest_first_and_ends_today_in_the_projects_zone() {
    let app = TestApp::new().await;
    app.travel_to("2027-02-10T01:00:00Z");
    for (title, stage, followup) in [
        ("stale", "contacted", json!("2027-01-01")),
        ("staler", "contacted", json!("2026-12-01")),
        ("tonight", "replied", json!("2027-02-10 23:59")),
        ("hot", "willing_to_talk", json!("2027-02-09")),
        ("next week", "willing_to_talk", json!("2027-02-17")),
        ("midnight", "contacted", json!("2027-02-11 00:00")),
        ("unscheduled", "replied", Value::Null),
        ("found", "discovered", Value::Null),
        ("won", "converted", Value::Null),
    ] {
        app.log(json!({ "contact": title, "title": title, "stage": stage, "next_followup": followup })).await;
    }
    let briefing = app.cold().briefing().await;
    assert_eq!(column(&briefing["due"], "title"), ["hot", "tonight", "staler", "stale"]);
    assert_eq!(column(&briefing["upcoming"], "title"), ["midnight", "next week"]);
    assert_eq!(column(&briefing["waiting"], "title"), ["unscheduled", "found"]);
    let funnel =
        json!({ "discovered": 1, "contacted": 3, "replied": 2, "willing_to_talk": 2, "converted": 1, "dropped": 0 });
    assert_eq!(briefing["funnel"], funnel);

    let short = app.ok("get_briefing", json!({ "limit": 2 })).await;
    assert_eq!(column(&short["due"], "title"), ["hot", "tonight"]);
    assert_eq!(
        short["more"],
        json!({ "unanswered": false, "due": true, "upcoming": false, "waiting": false, "experiments": false })
    );
}

#[tokio::test]
async fn a_lagging_index_does_not_bring_back_what_was_dealt_with() {
    let app = TestApp::new().await;
    app.log(json!({ "url": thread(1), "stage": "contacted", "next_followup": { "in_days": 0 } })).await;
    app.wire.freeze_indexes();
    app.log(json!({ "url": thread(1), "stage": "replied" })).await;
    let briefing = app.briefing().await;
    assert_eq!((&briefing["due"], &briefing["upcoming"][0]["stage"]), (&json!([]), &json!("replied")));
    assert_eq!(app.all("list_opportunities", "opportunities", json!({ "stage": "contacted" })).await.len(), 0);
}

#[tokio::test]
async fn outcomes_are_summed_exactly_and_never_across_units() {
    let app = TestApp::new().await;
    for (kind, value, unit) in [("Purchase", 0.1, "USD"), ("purchase", 0.2, "usd"), ("purchase", 5.0, "eur")] {
        app.log(json!({ "url": thread(1), "outcome": { "type": kind, "value": value, "unit": unit } })).await;
    }
    let expected = json!([
        { "type": "purchase", "unit": "usd", "attribution": "direct", "count": 2, "value": 0.3 },
        { "type": "purchase", "unit": "eur", "attribution": "direct", "count": 1, "value": 5 },
    ]);
    assert_eq!(app.briefing().await["outcomes"], expected);
}

#[tokio::test]
async fn names_past_the_limits_are_counted_as_other() {
    let app = TestApp::new().await;
    let mut last = Value::Null;
    for n in 0..33 {
        let (url, outcome) = (format!("https://site{n}.example.com"), json!({ "type": format!("type{n}") }));
        last = app.log(json!({ "url": url, "stage": "contacted", "outcome": outcome })).await;
    }
    app.undo(&last).await;
    app.log(json!({ "contact": "Pat", "action": { "channel": "Twitter" }, "stage": "contacted" })).await;
    let briefing = app.briefing().await;
    let (channels, outcomes) = (&briefing["channels"], &briefing["outcomes"]);
    assert_eq!(
        (column(channels, "channel").len(), &channels[0]["channel"], &channels[0]["contacted"]),
        (32, &json!("other"), &json!(2))
    );
    assert!(column(channels, "channel").contains(&"x".into()));
    assert_eq!(
        (column(outcomes, "type").len(), &outcomes[0]["type"], &outcomes[0]["count"]),
        (32, &json!("type0"), &json!(1))
    );
}

#[tokio::test]
async fn a_channel_is_judged_only_when_its_interval_allows() {
    let app = TestApp::new().await;
    for (channel, contacted, replied) in [("email", 3, 2), ("reddit", 30, 18), ("x", 30, 1)] {
        for n in 0..contacted {
            let stage = if n < replied { "willing_to_talk" } else { "contacted" };
            app.log(json!({ "contact": format!("{channel}{n}"), "action": { "channel": channel }, "stage": stage }))
                .await;
        }
    }
    let channels = app.briefing().await["channels"].take();
    assert_eq!(column(&channels, "verdict"), ["better than the rest", "worse than the rest", "too early to say"]);
    assert_eq!(
        (&channels[2]["reply_rate"], &channels[2]["reply_rate_interval"]),
        (&json!(0.667), &json!([0.208, 0.939]))
    );
}

#[tokio::test]
async fn looking_up_a_comment_finds_its_thread_and_registers_nothing() {
    let app = TestApp::new().await;
    let (post, comment) = (thread(1), |id| format!("{}{id}/", thread(1)));
    for url in [&post, &comment("abc1"), &thread(2)] {
        app.log(json!({ "url": url })).await;
    }
    let unknown = app.ok("get_opportunity", json!({ "url": comment("abc2") })).await;
    assert_eq!(
        (&unknown["opportunity"], column(&unknown["related"], "url")),
        (&Value::Null, vec![comment("abc1"), post.clone()])
    );
    assert_eq!(column(&app.ok("get_opportunity", json!({ "url": post })).await["related"], "url"), [comment("abc1")]);
    assert_eq!(app.briefing().await["funnel"]["discovered"], 3);
}

#[tokio::test]
async fn paging_neither_skips_nor_repeats_while_writes_go_on_and_the_index_lags() {
    let app = TestApp::new().await;
    for n in 0..12 {
        let call = json!({ "url": thread(n), "title": format!("{n:02}"), "action": { "summary": format!("{n:02}") } });
        if n % 3 == 0 {
            app.ok("track", json!({ "type": "opportunity", "url": thread(n) })).await;
        }
        app.log(call).await;
    }
    let expected: Vec<_> = (0..12).rev().map(|n| format!("{n:02}")).collect();
    app.wire.freeze_indexes();
    let lists = [("list_opportunities", "opportunities", "title"), ("list_actions", "actions", "summary")];
    let mut pages = Vec::new();
    for (tool, ..) in lists {
        pages.push(app.ok(tool, json!({ "limit": 4 })).await);
    }
    for ((tool, list, name), mut page) in lists.into_iter().zip(pages) {
        let mut seen = column(&page[list], name);
        for _ in 0..2 {
            app.log(json!({ "url": thread(format!("{list}{}", seen.len())) })).await;
            app.wire.freeze_indexes();
            page = app.ok(tool, json!({ "limit": 4, "cursor": page["next_cursor"] })).await;
            seen.extend(column(&page[list], name));
        }
        assert_eq!((&seen, &page["next_cursor"]), (&expected, &Value::Null));
    }
}

#[tokio::test]
async fn filters_find_what_they_say_across_short_pages() {
    let app = TestApp::new().await;
    app.travel_to("2027-02-10T01:00:00Z");
    let old = json!({ "occurred_at": "2027-02-01" });
    app.log(json!({ "url": "https://x.com/pat/status/1", "title": "Needs a CRM", "stage": "replied", "action": old }))
        .await;
    app.log(json!({ "url": "https://example.com/客户", "title": "Chinese" })).await;
    for n in 0..320 {
        app.ok("track", json!({ "type": "opportunity", "url": thread(n) })).await;
    }
    let first = app.ok("list_opportunities", json!({ "stage": "discovered", "channel": "example.com" })).await;
    assert!(first["opportunities"] == json!([]) && first["next_cursor"].is_string());
    for (filter, title) in [
        (json!({ "stage": "Replied" }), "Needs a CRM"),
        (json!({ "channel": "twitter" }), "Needs a CRM"),
        (json!({ "due_before": "2027-02-04" }), "Needs a CRM"),
        (json!({ "query": "needs a crm" }), "Needs a CRM"),
        (json!({ "stage": "discovered", "channel": "example.com" }), "Chinese"),
        (json!({ "query": "客户" }), "Chinese"),
    ] {
        assert_eq!(column(&app.all("list_opportunities", "opportunities", filter).await.into(), "title"), [title]);
    }
    let recent = app.all("list_actions", "actions", json!({ "since": "2027-02-05" })).await;
    assert_eq!((recent.len(), &recent[0]["opportunity"]["title"]), (1, &json!("Chinese")));
}
