//! Importing a sheet.

use super::*;
use growthlog::accounts;
use growthlog::files::sheet;

async fn opportunity(app: &TestApp, url: &str) -> Value {
    app.ok("get_opportunity", json!({ "url": url })).await["opportunity"].take()
}

#[tokio::test]
async fn a_row_sets_what_it_states_and_no_follow_up_of_its_own() {
    let app = TestApp::new().await;
    let sheet = "Link;Name;Status;Channel;Last contact;Follow-up;Company\n\
                 https://example.com/1;Ana;Interested;Twitter;2025-01-13;2031-02-03;Acme\n\
                 ;王芳;已联系;邮件;;;\n";
    assert_eq!(import(&app, sheet).await["new_opportunities"], 2);
    let ana = opportunity(&app, "https://example.com/1").await;
    assert_eq!(
        ["title", "stage", "channel", "last_action_at", "next_followup_at", "note"].map(|field| &ana[field]),
        ["Ana", "willing_to_talk", "x", "2025-01-13T01:00:00.000Z", "2031-02-03T01:00:00.000Z", "Company: Acme"]
    );
    let briefing = app.briefing().await;
    assert_eq!([&briefing["waiting"][0]["contact"], &briefing["waiting"][0]["channel"]], ["王芳", "email"]);
    assert_eq!([&briefing["funnel"]["contacted"], &briefing["funnel"]["willing_to_talk"]], [1, 1]);
}

#[tokio::test]
async fn a_second_import_knows_its_rows_in_any_order_time_and_zone() {
    let app = TestApp::new().await;
    import(&app, "Name,Stage,Follow-up\nAna,replied,2031-02-03\nBo,,\n").await;
    app.log(json!({ "contact": "Ana", "next_followup": null })).await;
    app.advance(chrono::TimeDelta::days(9));
    accounts::update_project(&app.app, &app.workspace, "acme-crm", Some(chrono_tz::UTC), false).await.unwrap();
    let items = app.wire.items();
    let summary = import(&app, "Due;Who;Status\n;bo;\n\n3 Feb 2031;Ana;Responded\n").await;
    assert_eq!([&summary["imported"], &summary["already_imported"]], [0, 2]);
    assert_eq!(app.wire.items(), items);
}

#[tokio::test]
async fn rows_for_one_opportunity_lose_no_text_and_the_latest_stage_stands() {
    let (app, url) = (TestApp::new().await, thread(1));
    let kept = app.ok("track", json!({ "type": "opportunity", "url": url, "title": "Ours", "note": "Known" })).await;
    let twin = app.log(json!({ "contact": "Ana" })).await;
    let merge = json!({ "from_id": twin["opportunity"]["id"], "into_id": kept["opportunity"]["id"] });
    app.ok("merge_opportunities", merge).await;
    let sheet = format!(
        "URL,Name,Title,Stage,Date,Notes\n{url},,Ours,replied,2025-03-02,Second\n,Ana,,,,Third\n\
         https://redd.it/1a1,,Theirs,contacted,2025-03-01,First\n,Ana,,,,Third\n,Ana,,,,Known\n"
    );
    let summary = import(&app, &sheet).await;
    assert_eq!([&summary["imported"], &summary["already_imported"], &summary["new_opportunities"]], [3, 2, 0]);
    let found = opportunity(&app, &url).await;
    assert_eq!([&found["title"], &found["stage"]], ["Ours", "replied"]);
    assert_eq!(found["note"], "Known\nFirst\nTitle: Theirs\nSecond\nThird");
    assert_eq!(import(&app, &sheet).await["imported"], 0);
}

#[tokio::test]
async fn an_old_sheet_does_not_take_a_stage_back_and_stands_after_an_undo() {
    let app = TestApp::new().await;
    let mut logged = Vec::new();
    for n in 0..4 {
        logged.push(app.log(json!({ "url": thread(n), "title": "Same", "stage": "converted" })).await);
    }
    let rows = ["contacted,2025-01-13", "contacted,", "lost,2025-01-13", "lost,"];
    let rows: String = rows.iter().enumerate().map(|(n, row)| format!("{},Same,{row}\n", thread(n))).collect();
    assert_eq!(import(&app, &format!("URL,Title,Stage,Last contact\n{rows}")).await["stages_kept"], 3);
    let funnel = app.briefing().await["funnel"].take();
    assert_eq!([&funnel["converted"], &funnel["dropped"]], [3, 1]);

    let undone = app.ok("undo_action", json!({ "action_id": logged[0]["action_id"] })).await["opportunity"].take();
    assert_eq!([&undone["stage"], &undone["title"]], ["contacted", "Same"]);
}

#[tokio::test]
async fn every_row_is_checked_before_any_is_written() {
    let app = TestApp::new().await;
    let [a, b] = ["a", "b"].map(|letter| letter.repeat(1500));
    let sheet = format!("Name,Stage,Notes\nAna,replied,{a}\nBo,perhaps,\nAna,,{b}\n");
    let problems = refused(&app, &sheet, into_project("new")).await.details["problems"].clone();
    assert!(problems[0].as_str().unwrap().starts_with("row 3, column B (Stage): \"perhaps\""));
    assert!(problems[1].as_str().unwrap().starts_with("row 4: with what its opportunity has already, its note"));

    let (items, skipping) = (app.wire.items(), Options { skip_invalid: true, ..into_project("new") });
    let mut rehearsed = import_with(&app, &sheet, Options { dry_run: true, ..skipping.clone() }).await.unwrap();
    assert_eq!(app.wire.items(), items);
    rehearsed["dry_run"] = false.into();
    assert_eq!(import_with(&app, &sheet, skipping).await.unwrap(), rehearsed);
    assert_eq!((&rehearsed["imported"], &rehearsed["problems"]), (&json!(1), &problems));
    assert_eq!(app.ok("get_briefing", json!({ "project": "new" })).await["funnel"]["replied"], 1);
}

#[tokio::test]
async fn one_opportunity_takes_a_bounded_number_of_rows() {
    let rows: String = (0..501).map(|n| format!("Ana,2025-01-13 {}:{:02}\n", 1 + n / 60, n % 60)).collect();
    let error = refused(&TestApp::new().await, &format!("Name,Date\n{rows}"), Options::default()).await;
    assert!(error.details["problems"][0].as_str().unwrap().starts_with("row 502: its opportunity has 500 rows"));
}

#[tokio::test]
async fn rows_count_in_experiments_and_fill_a_transaction_no_further_than_it_holds() {
    let app = TestApp::new().await;
    for n in 0..6 {
        let experiment = app.experiment("replied", 9).await;
        app.log(json!({ "url": thread(n), "experiment_id": experiment })).await;
    }
    app.wire.take_tally();
    import(&app, &sheet_of(120)).await;
    assert_eq!(app.wire.take_tally().operations.iter().filter(|it| *it == "TransactWriteItems").count(), 3);
    let experiments = app.briefing().await["experiments"].take();
    assert_eq!(experiments.as_array().unwrap().iter().filter(|it| it["current"] == 1).count(), 3);
}

#[tokio::test]
async fn an_import_that_is_killed_and_run_again_keeps_the_calls_made_in_between() {
    let sheet = sheet_of(110) + &format!("{},,,More\n", thread(0));
    for transactions in 1..=3 {
        let app = TestApp::new().await;
        assert!(import_killed_after(&app, &sheet, transactions).await);
        for n in [1, 109] {
            app.log(json!({ "url": thread(n), "stage": "converted" })).await;
        }
        let summary = import(&app, &sheet).await;
        assert_eq!(summary["already_imported"], (43 * transactions).min(111));
        let funnel = app.briefing().await["funnel"].take();
        assert_eq!([&funnel["contacted"], &funnel["replied"], &funnel["converted"]], [55, 53, 2]);
        assert_eq!(opportunity(&app, &thread(0)).await["note"], "Note 0\nMore");
    }
}

#[tokio::test]
async fn imports_and_calls_that_race_lose_nothing() {
    let (app, sheet) = (TestApp::new().await, sheet_of(60));
    let logging = async {
        for n in 0..12 {
            app.log(json!({ "url": thread(n * 5) })).await;
        }
    };
    tokio::join!(import(&app, &sheet), import(&app, &sheet), logging);
    let funnel = app.briefing().await["funnel"].take();
    assert_eq!([&funnel["discovered"], &funnel["contacted"], &funnel["replied"]], [0, 30, 30]);
    assert_eq!(export(&app, Format::Jsonl).await.matches("\"type\":\"event\"").count(), 60 + 12);
}

#[tokio::test]
async fn a_project_that_is_too_large_to_compare_with_is_refused_unread() {
    let app = TestApp::new().await;
    import(&app, &sheet_of(5)).await;
    let options = sheet::Options {
        zone: chrono_tz::UTC,
        now: app.app.now(),
        choices: sheet::Choices::default(),
        interface: sheet::Interface::Console,
        is_lenient: false,
    };
    let draft = sheet::read_bytes(sheet_of(1).into(), &options).unwrap();
    let records = records(&app, "acme-crm").await;
    app.wire.take_tally();
    let room_for_four = 4 << 10;
    let checked = growthlog::files::rows::check(&records, draft, room_for_four, options.now, &mut Silent).await;
    assert!(checked.err().unwrap().message.contains("too large to compare"));
    let tally = app.wire.take_tally();
    assert_eq!((tally.operations, tally.read_units), (vec!["Query".to_owned()], 1.0));
}
