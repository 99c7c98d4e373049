//! What each call may cost, counted at the store: round trips in sequence, and capacity units.
//! The briefing has `briefing_budgets.rs`.

use chrono::TimeDelta;
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::chinese::Chinese;
use crate::support::{TestApp, action, thread};

/// With a key, and as much text as a call usually has.
fn typical(key: &str, mut arguments: Value) -> Value {
    arguments["title"] = "有没有适合独立开发者的轻量级客户跟进工具推荐？".into();
    arguments["action"] =
        json!({ "kind": "comment", "summary": "Replied with a comparison of three tools, and offered a call" });
    arguments["idempotency_key"] = key.into();
    arguments
}

#[tokio::test]
async fn log_action_keeps_to_its_trips_and_write_units() {
    let app = TestApp::new().await;
    let experiment = app.experiment("replied", 5).await;
    app.log(json!({ "outcome": { "type": "signup" } })).await;
    let (url, signup) = (thread(1), json!({ "type": "signup" }));
    for (what, arguments, units) in [
        ("new, with a stage", json!({ "url": url, "stage": "contacted" }), 11.0),
        ("known, no change", json!({ "url": url, "stage": "contacted" }), 8.0),
        ("known, an outcome", json!({ "url": url, "outcome": signup }), 10.0),
        ("joining an experiment", json!({ "url": url, "experiment_id": experiment }), 8.0),
        ("moving it unnamed", json!({ "url": url, "stage": "replied" }), 14.0),
        ("a change of stage", json!({ "url": url, "stage": "willing_to_talk" }), 12.0),
        ("new, moving it", json!({ "url": thread(2), "stage": "replied", "experiment_id": experiment }), 13.0),
    ] {
        let tally = app.cost("log_action", typical(what, arguments)).await;
        assert_eq!((tally.trips, tally.write_units), (2, units), "{what}");
    }
    assert_eq!(
        app.cost("log_action", action(json!({ "url": thread(3), "stage": "contacted" }))).await.write_units,
        9.0
    );
}

/// A title of 30 to 60 characters and a summary of 100 to 200.
fn in_chinese(chinese: &mut Chinese, url: &str, stage: &str) -> Value {
    json!({
        "url": url, "stage": stage, "title": chinese.text(30, 60), "idempotency_key": chinese.token(36),
        "action": { "kind": "comment", "summary": chinese.text(100, 200), "direction": "out" },
    })
}

#[tokio::test]
async fn chinese_text_costs_no_more_write_units() {
    let (app, mut chinese) = (TestApp::new().await, Chinese::seeded(1));
    app.log(json!({ "outcome": { "type": "signup" } })).await;
    let mut units = Vec::new();
    for _ in 0..12 {
        let url = chinese.url();
        let mut conversation = Vec::new();
        for stage in ["contacted", "contacted", "replied", "willing_to_talk", "converted"] {
            let mut call = in_chinese(&mut chinese, &url, stage);
            if conversation.is_empty() || stage == "converted" {
                call["outcome"] = json!({ "type": "signup", "evidence": chinese.text(20, 50) });
            }
            conversation.push(app.cost("log_action", call).await.write_units);
        }
        units.push(conversation);
    }
    assert_eq!(units, [[11.0, 8.0, 12.0, 12.0, 12.0]; 12]);
}

#[tokio::test]
async fn prose_in_other_scripts_and_with_every_argument_costs_no_more_write_units() {
    let (app, mut chinese) = (TestApp::new().await, Chinese::seeded(4));
    let mut units = Vec::new();
    for (title, summary) in [
        (
            "一个人做 SaaS 半年了，客户线索散在微信、邮件和表格里，有没有不用销售团队也能上手的轻量 CRM 推荐？🙏",
            "在评论区回复了楼主：先肯定了她用飞书多维表格的做法，再说明线索超过两百条之后提醒容易漏掉。介绍了我们按帖子自动去重、\
             三天未回提醒跟进的功能，没有放链接，只说可以私信要试用名额。她提到预算每月不超过 99 元，并且担心数据导出的问题，\
             我答复支持随时导出 CSV。楼里另有两位做跨境电商的用户表示感兴趣，下周二之前需要分别跟进，注意这个社区不允许硬广。",
        ),
        (
            "個人開発者向けの軽い顧客管理ツールを探しています。おすすめはありますか？",
            "コメント欄で三つのツールを比較して回答した。スプレッドシートでは百件を超えると連絡漏れが起きやすい点を説明し、\
             リンクは貼らずに、希望があれば試用版を案内すると伝えた。予算は月千円程度で、データの書き出しを気にしている。",
        ),
        (
            "Посоветуйте простую CRM для одного разработчика без отдела продаж",
            "Ответил в комментариях: сравнил три сервиса, объяснил, почему в таблице теряются напоминания, и предложил \
             созвониться на следующей неделе. Ссылку не давал, правила сообщества это запрещают. Бюджет небольшой.",
        ),
    ] {
        let url = format!("https://www.xiaohongshu.com/explore/{:024x}?xsec_token={}", title.len(), chinese.token(46));
        let author = format!("https://www.xiaohongshu.com/user/profile/{:024x}", summary.len());
        let mut conversation = Vec::new();
        for (stage, direction) in [("contacted", "out"), ("contacted", "out"), ("replied", "in")] {
            let call = json!({
                "url": url, "stage": stage, "title": title, "author": author, "variant": "先提问",
                "action": { "kind": "comment", "summary": summary, "direction": direction },
                "idempotency_key": chinese.token(36),
            });
            conversation.push(app.cost("log_action", call).await.write_units);
        }
        units.push(conversation);
    }
    // The first call takes two more for its new author.
    assert_eq!(units, [[13.0, 8.0, 12.0]; 3]);
}

#[tokio::test]
async fn an_opportunitys_note_adds_nothing_to_an_action() {
    let (app, mut chinese) = (TestApp::new().await, Chinese::seeded(2));
    let mut notes: Vec<_> = [5, 20, 40, 80, 160, 500, 2000].map(|length| chinese.text(length, length)).into();
    notes.extend([chinese.token(300), chinese.token(2000), "🙂".repeat(2000)]);
    let mut costs = Vec::new();
    for note in &notes {
        let url = chinese.url();
        app.ok("track", json!({ "type": "opportunity", "url": url, "note": note })).await;
        app.ok("log_action", in_chinese(&mut chinese, &url, "contacted")).await;
        let tally = app.cost("log_action", in_chinese(&mut chinese, &url, "contacted")).await;
        costs.push((tally.trips, tally.write_units));
        assert_eq!(app.cost("get_opportunity", json!({ "url": url })).await.trips, 2);
    }
    assert_eq!(costs, [(2, 8.0); 10]);
    assert_eq!(app.cost("get_briefing", json!({})).await.trips, 2);
}

/// Dollars for a million requests, at the prices in `docs/performance.md`.
fn dollars(write_units: f64, read_units: f64) -> f64 {
    write_units * 0.625 + read_units * 0.125 + 1.0 + 0.2
}

#[tokio::test]
async fn an_action_in_a_batch_of_25_costs_half_of_what_the_peer_pays() {
    // The peer is the function on Powertools in `docs/performance.md`. Leaving out its reads only makes it cheaper.
    let peer = dollars(12.0, 0.0);
    let (app, mut chinese) = (TestApp::new().await, Chinese::seeded(3));
    let mut costs = Vec::new();
    for language in ["English", "Chinese"] {
        let mut actions = Vec::new();
        for n in 0..25 {
            let url = chinese.url();
            let mut action = match language {
                "Chinese" => in_chinese(&mut chinese, &url, "contacted"),
                _ => json!({
                    "url": thread(n), "stage": "contacted", "title": chinese.token(70),
                    "action": { "kind": "comment", "summary": chinese.token(200), "direction": "out" },
                }),
            };
            action.as_object_mut().unwrap().remove("idempotency_key");
            actions.push(action);
        }
        let tally = app.cost("log_actions", json!({ "actions": actions, "idempotency_key": language })).await;
        let each = dollars(tally.write_units, tally.read_units) / 25.0;
        println!("{language}: {} write units, {} read units, ${each:.2}", tally.write_units, tally.read_units);
        costs.push((tally.trips, tally.write_units <= 7.0 * 25.0, tally.read_units <= 30.0, each <= peer / 2.0));
    }
    assert_eq!(costs, [(3, true, true, true); 2]);
}

#[tokio::test]
async fn an_author_or_a_url_outside_the_thread_takes_two_more_units_and_nothing_else_does() {
    let app = TestApp::new().await;
    app.ok("remember", json!({ "community": "r/saas", "text": "No links", "max_per_week": 5 })).await;
    let comment = format!("{}k1a2b3c/", thread(3));
    for (what, mut arguments, published, units) in [
        ("a new author", json!({ "url": thread(1), "author": "u/anna" }), None, 13.0),
        ("their next post", json!({ "url": thread(2), "author": "anna" }), None, 13.0),
        ("that author again", json!({ "url": thread(2), "author": "anna" }), None, 8.0),
        ("our comment in the thread", json!({ "url": thread(3), "variant": "question" }), Some(&*comment), 11.0),
        ("our post elsewhere", json!({ "url": thread(4) }), Some("https://blog.example.com/crm"), 13.0),
        ("a profile", json!({ "url": "https://x.com/anna" }), None, 11.0),
    ] {
        arguments["stage"] = "contacted".into();
        let mut arguments = typical(what, arguments);
        arguments["action"]["direction"] = "out".into();
        arguments["action"]["url"] = published.into();
        let tally = app.cost("log_action", arguments).await;
        assert_eq!((tally.trips, tally.write_units), (2, units), "{what}");
    }
    for asked in [json!({ "url": thread(1) }), json!({ "url": thread(9), "author": "anna" })] {
        assert!(app.cost("get_opportunity", asked).await.trips <= 3);
    }
    let targets: Vec<_> = (0..25).map(|n| json!({ "url": thread(n), "author": "anna" })).collect();
    assert_eq!(app.cost("claim", json!({ "targets": targets })).await.trips, 4);
}

#[tokio::test]
async fn a_cold_function_needs_a_third_trip_only_for_a_project_named_in_the_call() {
    let app = TestApp::new().await;
    assert_eq!(app.cold().cost("log_action", action(json!({ "url": thread(1) }))).await.trips, 2);
    let (cold, named) = (app.cold(), action(json!({ "url": thread(1), "project": "acme-crm" })));
    assert_eq!(cold.cost("log_action", named.clone()).await.trips, 3);
    assert_eq!(cold.cost("log_action", named).await.trips, 2);
}

#[tokio::test]
async fn a_replay_is_one_trip_and_no_transaction() {
    let app = TestApp::new().await;
    let call = typical("k", json!({ "url": thread(1), "stage": "contacted" }));
    app.ok("log_action", call.clone()).await;
    let tally = app.cost("log_action", call).await;
    assert_eq!((tally.trips, tally.write_units, tally.operations.len()), (1, 1.0, 2));
}

#[tokio::test]
async fn a_redirect_is_three_trips_and_a_burst_of_them_fails_no_call() {
    let app = TestApp::with([("GROWTHLOG_CONFLICT_RETRIES", "0")]).await;
    let experiment = app.experiment("clicks", 500).await;
    let code = app.link(json!({ "channel": "reddit", "experiment_id": experiment })).await;
    app.wire.take_tally();
    app.click(&code).await;
    let tally = app.wire.take_tally();
    assert_eq!((tally.trips, tally.write_units), (3, 1.0));

    let signup = |n| app.log(json!({ "url": thread(n), "link_code": code, "outcome": { "type": "signup" } }));
    let (clicks, _) = tokio::join!(join_all((0..200).map(|_| app.click(&code))), join_all((0..8).map(signup)));
    assert!(clicks.iter().all(|response| response.status == 302));
    assert_eq!(app.ok("list_links", json!({})).await["links"][0]["outcomes"], 8);
}

#[tokio::test]
async fn a_credentials_item_does_not_grow_and_its_months_are_kept() {
    let app = TestApp::new().await;
    app.travel_to("2027-01-15T00:00:00Z");
    for _ in 0..90 {
        app.refused("log_action", json!({})).await;
        app.advance(TimeDelta::days(10));
    }
    let credential = app.wire.items().into_iter().find(|item| item["secrets"].is_object()).unwrap();
    assert!(credential.as_object().unwrap().len() < 40, "{credential}");
    assert_eq!(app.app.store.usage(&app.workspace, "2027-02").await.unwrap().lines[0].calls, 3);
}

#[tokio::test]
async fn the_list_of_tools_stays_under_26_kb() {
    let app = TestApp::new().await;
    let headers = [("host", "growthlog.example.com"), ("content-type", "application/json")];
    let list =
        app.post("/mcp", &headers, json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" }).to_string()).await;
    assert_eq!(list.json["result"]["tools"].as_array().map(Vec::len), Some(growthlog::tools::TOOLS.len()));
    assert!(list.text.len() < 26_000, "{}", list.text.len());
}
