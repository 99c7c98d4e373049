//! Exports, and the demo.

use growthlog::files::export::PART_BYTES;
use growthlog::files::{demo, formula};
use proptest::prelude::*;

use super::*;
use crate::support::seeded;

fn table(csv: &str) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes());
    reader.records().map(|row| row.unwrap().iter().map(Into::into).collect()).collect()
}

fn column(csv: &str, heading: &str) -> Vec<String> {
    let rows = table(csv);
    let at = rows[0].iter().position(|name| name == heading).unwrap();
    let mut cells: Vec<_> = rows[1..].iter().map(|row| row[at].clone()).filter(|cell| !cell.is_empty()).collect();
    cells.sort();
    cells
}

#[tokio::test]
async fn csv_shows_live_opportunities_and_every_action() {
    let app = TestApp::new().await;
    fill(&app).await;
    let opportunities = export(&app, Format::OpportunitiesCsv).await;
    let headings = "id,url,contact,title,channel,stage,next_followup_at,last_action_at,events,note,created_at,merged,\
        author,community,variant,do_not_contact,also_known_as";
    assert!(opportunities.starts_with(&format!("\u{FEFF}{headings}\r\n")));
    assert_eq!(column(&opportunities, "url"), [thread(1), thread(2)]);
    assert_eq!(column(&opportunities, "events"), ["1", "3"]);

    let actions = export(&app, Format::ActionsCsv).await;
    assert_eq!(column(&actions, "undone"), ["false", "false", "false", "false", "false", "true"]);
    assert_eq!(column(&actions, "opportunity_title"), ["求推荐 CRM"; 3]);
    assert!(actions.contains(",-12.5,"));
}

#[tokio::test]
async fn csv_names_an_outcomes_customer() {
    let app = TestApp::new().await;
    app.log(json!({ "outcome": { "type": "payment", "customer": "cus_1" } })).await;
    assert_eq!(column(&export(&app, Format::ActionsCsv).await, "outcome_customer"), ["cus_1"]);
}

#[tokio::test]
async fn csv_is_in_the_projects_zone_runs_no_formula_and_reads_back() {
    let (app, other) = (TestApp::new().await, TestApp::new().await);
    let given = [
        json!({ "contact": "@ana", "title": "=1+1", "note": "-a;=b\n\"c\", 中文", "next_followup": "2031-03-04T01:30:00Z" }),
        json!({ "contact": "bo", "title": "'+1", "note": "＝2", "next_followup": "2031-03-04T16:00:00Z" }),
    ];
    for mut arguments in given {
        arguments["type"] = "opportunity".into();
        app.ok("track", arguments).await;
    }
    let csv = export(&app, Format::OpportunitiesCsv).await;
    assert_eq!(column(&csv, "title"), ["''+1", "'=1+1"]);
    assert_eq!(column(&csv, "note"), ["'-a;=b\n\"c\", 中文", "'＝2"]);
    assert_eq!(column(&csv, "next_followup_at"), ["2031-03-04 09:30:00", "2031-03-05 00:00:01"]);

    import(&other, &csv).await;
    let again = export(&other, Format::OpportunitiesCsv).await;
    for heading in ["contact", "title", "note", "stage", "next_followup_at"] {
        assert_eq!(column(&again, heading), column(&csv, heading));
    }
}

#[test]
fn any_text_comes_back_from_its_guard() {
    let check = |text: String| {
        let guarded = formula::guarded(&text);
        prop_assert!(!guarded.trim_start().starts_with(['=', '+', '-', '@']));
        prop_assert_eq!(formula::unguarded(&guarded), text);
        Ok(())
    };
    seeded(500).run(&"['=+@a \t\r-]{0,5}", check).unwrap();
}

#[tokio::test]
async fn parts_are_bounded_and_leave_nothing_out() {
    let app = TestApp::new().await;
    let long = |n: usize| format!("Lead {n},{}\n", "长".repeat(if n < 200 { 2000 } else { 1 }));
    import(&app, &("Name,Notes\n".to_owned() + &(0..520).map(long).collect::<String>())).await;
    for format in [Format::Jsonl, Format::OpportunitiesCsv] {
        let parts = parts(&app, format, None).await;
        assert!(parts.len() > 1 && parts.iter().all(|part| part.len() < PART_BYTES + 8000));
        assert_eq!(parts.concat().lines().count(), if format == Format::Jsonl { 2 * 520 + 2 } else { 521 });
    }
    let whole = export(&app, Format::Jsonl).await;
    let dry_run = Options { dry_run: true, ..into_project("copy") };
    assert_eq!(import_with(&app, &whole, dry_run).await.unwrap()["opportunities"], 520);
    assert_eq!(part(&records(&app, "acme-crm").await, Format::Jsonl, Some("x")).await.unwrap_err().status, 400);
}

#[tokio::test]
async fn an_export_holds_no_secret_and_nothing_forgotten() {
    let app = TestApp::new().await;
    fill(&app).await;
    let logged = app.log(json!({ "contact": "Private", "action": { "summary": "Private matter" } })).await;
    // It gets as far as the tombstone, and the event stays in the table.
    app.wire.fail_deletions();
    app.impatient().refused("forget", json!({ "opportunity_id": logged["opportunity"]["id"] })).await;
    assert!(app.table_text().contains("Private matter"));

    for format in [Format::Jsonl, Format::OpportunitiesCsv, Format::ActionsCsv] {
        let text = export(&app, format).await;
        for word in ["Private", "Forget me", "second", "key_", &app.workspace.0, &app.key[app.key.len() - 20..]] {
            assert!(!text.contains(word), "{word} in {format:?}");
        }
    }
}

#[tokio::test]
async fn the_demo_has_a_month_to_look_at_and_is_made_once() {
    let app = TestApp::new().await;
    assert!(demo::make(&app.app, &app.workspace, chrono_tz::America::Los_Angeles).await.unwrap());
    let items = app.wire.items();
    assert!(!demo::make(&app.app, &app.workspace, chrono_tz::UTC).await.unwrap());
    assert_eq!(app.wire.items(), items);

    let briefing = app.ok("get_briefing", json!({ "project": "demo" })).await;
    let each = |list: &str, field: &str| {
        json!(briefing[list].as_array().unwrap().iter().map(|it| &it[field]).collect::<Vec<_>>())
    };
    assert!(["due", "upcoming", "waiting"].iter().all(|list| briefing[list].as_array().unwrap().len() > 3));
    assert_eq!(each("unanswered", "author"), json!(["maple_and_ink", "harbor_agency"]));
    assert_eq!(each("playbook", "topic"), json!(["Tone", "What we sell", "Whom we want"]));
    assert_eq!(briefing["off_limits"], json!(["designers.example"]));
    let stopped = app.ok("get_opportunity", json!({ "project": "demo", "url": "https://x.example/posts/4655" })).await;
    assert_eq!(stopped["advice"]["verdict"], "do_not_contact");
    assert_eq!(stopped["person"]["opportunities"].as_array().unwrap().len(), 2);
    assert_eq!(each("experiments", "status"), json!(["running", "running", "met"]));
    assert_eq!(
        [&each("channels", "verdict")[0], &each("channels", "verdict")[1]],
        ["worse than the rest", "better than the rest"]
    );

    let actions = part(&records(&app, "demo").await, Format::ActionsCsv, None).await.unwrap().text;
    assert!(column(&actions, "opportunity_url").iter().all(|url| url.contains(".example/")));
    let times = column(&actions, "recorded_at");
    let days_ago =
        |time: &str| (app.app.now().date_naive() - time[..10].parse::<chrono::NaiveDate>().unwrap()).num_days();
    assert!(days_ago(&times[0]) >= 30 && (1..=2).contains(&days_ago(times.last().unwrap())));
}
