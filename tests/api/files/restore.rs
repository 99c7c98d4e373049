//! Importing a JSONL export.

use growthlog::accounts;

use super::*;
use crate::support::action;
use crate::support::wire::Fault;

async fn exported() -> (TestApp, String, String) {
    let app = TestApp::new().await;
    let code = fill(&app).await;
    let file = export(&app, Format::Jsonl).await;
    (app, file, code)
}

fn first<'a>(lines: &'a mut [Value], kind: &str) -> &'a mut Value {
    lines.iter_mut().find(|line| line["type"] == kind).unwrap()
}

#[tokio::test]
async fn a_project_moves_to_another_store_whole() {
    let ((old, file, code), new) = (exported().await, TestApp::new().await);
    accounts::update_project(&new.app, &new.workspace, "acme-crm", Some(chrono_tz::UTC), false).await.unwrap();
    new.briefing().await;
    let summary = import(&new, &file).await;
    assert_eq!([&summary["opportunities"], &summary["actions"], &summary["links"]], [2, 6, 1]);
    assert_eq!(export(&new, Format::Jsonl).await, file);
    assert_eq!(view(&new).await, view(&old).await);

    let second = json!({ "url": thread(2), "stage": "contacted", "idempotency_key": "second" });
    assert_eq!(new.log(second).await["duplicate"], true);
    assert_eq!(new.log(json!({ "contact": "Forget me", "idempotency_key": "gone" })).await["duplicate"], true);
    assert_eq!(new.click(&code).await.status, 302);
    let signup = json!({ "contact": "ana", "link_code": code, "outcome": { "type": "purchase" } });
    let logged = new.log(signup).await;
    assert_eq!(logged["opportunity"]["events"], 4);
    assert_eq!(new.undo(&logged).await["opportunity"]["events"], 3);

    let items = new.wire.items();
    assert_eq!(import(&new, &file).await["already_imported"], true);
    assert_eq!(new.wire.items(), items);
}

#[tokio::test]
async fn line_ends_and_a_byte_order_mark_are_no_edit() {
    let ((_, file, _), new) = (exported().await, TestApp::new().await);
    import(&new, &format!("\u{FEFF}{}\r\n", file.replace('\n', "\r\n\r\n"))).await;
    assert_eq!(export(&new, Format::Jsonl).await, file);
}

#[tokio::test]
async fn a_file_that_is_not_whole_is_refused_and_makes_no_project() {
    let ((_, file, _), new) = (exported().await, TestApp::new().await);
    let lines: Vec<_> = file.split_inclusive('\n').collect();
    for (text, cause) in [
        (lines[..lines.len() - 1].concat(), "cut off"),
        (file[..file.len() - 70].to_owned(), "cut off"),
        ([&lines[..3], &lines[4..]].concat().concat(), "does not match"),
        (file.replace("Replied in", "Answered in"), "does not match"),
        (file.repeat(2), "comes after"),
        (file.replacen("\"version\":2", "\"version\":3", 1), "newer release"),
        (lines[1..].concat(), "does not start"),
        (format!("{}{{\"a\":\"{}\"}}", lines[0], "a".repeat(400_000)), "line 2 is longer"),
    ] {
        let error = refused(&new, &text, into_project("copy")).await;
        assert!(error.message.contains(cause), "{error}");
    }
}

#[tokio::test]
async fn only_an_empty_project_takes_an_export_and_a_dry_run_writes_nothing() {
    let (app, file, _) = exported().await;
    assert!(refused(&app, &file, Options::default()).await.message.contains("empty project"));
    let items = app.wire.items();
    let summary = import_with(&app, &file, Options { dry_run: true, ..into_project("copy") }).await.unwrap();
    assert_eq!((&summary["project_created"], summary["link_changes"].as_array().unwrap().len()), (&json!(true), 1));
    assert_eq!(app.wire.items(), items);
}

#[tokio::test]
async fn a_code_that_another_project_owns_stays_there_and_the_figures_come_along() {
    let (owner, file, code) = exported().await;
    let (before, rival) = (view(&owner).await, owner.another_workspace().await);
    let summary = import(&rival, &file).await;
    assert_eq!(summary["link_changes"][0]["code"], code);
    assert_eq!(view(&owner).await, before);

    let new_code = summary["link_changes"][0]["new_code"].as_str().unwrap();
    assert_eq!(view(&rival).await.to_string(), before.to_string().replace(&code, new_code));
    assert_eq!(rival.refused("log_action", action(json!({ "link_code": code }))).await.1, "link_not_found");
}

#[tokio::test]
async fn links_are_checked_again() {
    let ((_, file, _), new) = (exported().await, TestApp::new().await);
    let targets = ["a.example", "bit.ly/x", "b.example", "192.0.2.1", "c.example", "d.example"];
    let file = forged(&file, |lines| {
        let at = lines.iter().position(|line| line["type"] == "link").unwrap();
        let link = lines.remove(at);
        for (n, target) in targets.iter().enumerate() {
            lines.insert(at + n, link.clone());
            let link = &mut lines[at + n];
            (link["code"], link["url"]) = (format!("code00000{n}").into(), format!("https://{target}").into());
            link["project"] = "prj_another".into();
        }
    });
    assert_eq!(import(&new, &file).await["link_changes"].as_array().unwrap().len(), 3);
    for (n, status) in [302, 404, 302, 404, 302, 404].into_iter().enumerate() {
        assert_eq!(new.click(&format!("code00000{n}")).await.status, status);
    }
    assert!(!new.table_text().contains("prj_another"));
    let fourth = json!({ "type": "link", "url": "https://e.example" });
    assert_eq!(new.refused("track", fourth).await.1, "link_host_not_allowed");
}

#[tokio::test]
async fn a_forged_record_is_refused_and_a_forged_state_is_not_believed() {
    let ((old, file, _), new) = (exported().await, TestApp::new().await);
    for (kind, field, value) in [
        ("receipt", "id", json!("../workspace")),
        ("event", "id", json!("act_#")),
        ("opportunity", "id", json!("opp_short")),
        ("opportunity", "version", json!(u32::MAX)),
        ("opportunity", "url", json!("javascript:alert(1)")),
        ("link", "code", json!("a#b")),
        ("link", "clicks", json!({ "during": { "pk": 1 } })),
        ("link", "clicks", json!({ "people": u64::MAX })),
        ("link", "own", json!({ "opportunity": "opp_#" })),
        ("opportunity", "rehashed", json!({ "to": "../workspace", "is_moved": true })),
        ("experiment", "id", json!("exp_a#0")),
    ] {
        let file = forged(&file, |lines| first(lines, kind)[field] = value);
        assert_eq!(refused(&new, &file, Options::default()).await.status, 400, "{kind} {field}");
    }
    let repeated = forged(&file, |lines| lines.push(lines[1].clone()));
    assert!(refused(&new, &repeated, Options::default()).await.message.contains("repeats a record"));
    let boastful = forged(&file, |lines| {
        first(lines, "link")["outcomes"] = 50.into();
        lines.iter_mut().filter(|line| line["type"] == "opportunity").for_each(|it| it["stage"] = "converted".into());
    });
    import(&new, &boastful).await;
    assert_eq!(view(&new).await, view(&old).await);
}

#[tokio::test]
async fn an_import_killed_anywhere_and_run_again_ends_the_same() {
    let (old, _, _) = exported().await;
    import(&old, &sheet_of(55)).await;
    let (file, figures) = (export(&old, Format::Jsonl).await, old.briefing().await["channels"].take());
    for transactions in 1.. {
        let new = TestApp::new().await;
        if !import_killed_after(&new, &file, transactions).await {
            return assert!(transactions > 5);
        }
        let meanwhile = new.call("log_action", action(json!({ "url": thread(2), "idempotency_key": "second" }))).await;
        if import(&new, &file).await["already_imported"] == false {
            assert_eq!((meanwhile.status, meanwhile.text.contains("being imported")), (409, true));
        }
        assert_eq!(export(&new, Format::Jsonl).await, file);
        assert_eq!(new.briefing().await["channels"], figures);
    }
}

#[tokio::test]
async fn another_export_replaces_one_that_was_interrupted() {
    let ((_, abandoned, code), (old, file, _), new) = (exported().await, exported().await, TestApp::new().await);
    assert!(import_killed_after(&new, &abandoned, 3).await);
    assert_eq!(new.click(&code).await.status, 302);
    assert_eq!(refused(&new, &sheet_of(1), Options::default()).await.status, 409);
    assert_eq!(part(&records(&new, "acme-crm").await, Format::Jsonl, None).await.unwrap_err().status, 409);
    import(&new, &file).await;
    assert_eq!(view(&new).await, view(&old).await);
    assert_eq!(new.click(&code).await.status, 404);
}

#[tokio::test]
async fn lost_replies_and_throttling_count_nothing_twice() {
    let ((old, file, _), new) = (exported().await, TestApp::new().await);
    let mut faults =
        [Some(Fault::LoseReply), Some(Fault::Throttle), None, Some(Fault::Conflict(0))].into_iter().cycle();
    new.wire.inject(move |operation, _| faults.next().filter(|_| operation == "TransactWriteItems").flatten());
    import(&new, &file).await;
    new.wire.heal();
    assert_eq!(view(&new).await, view(&old).await);
}

/// The sections of an export are read one after another, so each can show a later moment than the one before.
#[tokio::test]
async fn a_call_made_during_an_export_is_there_whole_or_not_at_all() {
    let (old, earlier, _) = exported().await;
    let before = view(&old).await;
    let calls = [
        ("log_action", action(json!({ "url": thread(2), "stage": "converted", "idempotency_key": "known" }))),
        ("log_action", action(json!({ "url": thread(3), "stage": "replied", "idempotency_key": "new" }))),
        ("log_action", action(json!({ "outcome": { "type": "sale" }, "idempotency_key": "loose" }))),
        ("track", json!({ "type": "link", "url": "https://acme.example.com/new", "idempotency_key": "link" })),
    ];
    for (tool, arguments) in &calls {
        old.ok(tool, arguments.clone()).await;
    }
    let (later, after) = (export(&old, Format::Jsonl).await, view(&old).await);

    let sections = ["opportunity", "event", "link", "experiment", "receipt"];
    for read_earlier in 1..sections.len() {
        let is_early = |line: &Value| sections[..read_earlier].iter().any(|section| line["type"] == *section);
        let early_lines = earlier.lines().map(|line| serde_json::from_str(line).unwrap()).filter(is_early);
        let torn = forged(&later, |lines| {
            lines.retain(|line| !is_early(line));
            lines.splice(1..1, early_lines);
        });
        let new = TestApp::new().await;
        import(&new, &torn).await;
        assert_eq!(new.briefing().await["funnel"], before["get_briefing"]["funnel"]);

        // Each retry is a replay if its call is there, and is recorded if it is not.
        for (tool, arguments) in &calls {
            new.ok(tool, arguments.clone()).await;
        }
        let retried = view(&new).await;
        for figures in ["funnel", "channels", "outcomes"] {
            assert_eq!(retried["get_briefing"][figures], after["get_briefing"][figures], "{read_earlier}");
        }
        assert_eq!(retried["list_links"]["links"].as_array().unwrap().len(), 2);
    }
}

#[tokio::test]
async fn an_action_that_is_undone_during_an_export_comes_in_with_its_key_spent() {
    let old = TestApp::new().await;
    let calls = [
        action(json!({ "url": thread(1), "stage": "contacted", "idempotency_key": "first" })),
        action(json!({ "outcome": { "type": "sale", "value": 9.5 }, "idempotency_key": "second" })),
    ];
    let mut results = Vec::new();
    for call in &calls {
        results.push(old.ok("log_action", call.clone()).await);
    }
    // The undos come after the events were read, and before the receipts are.
    let torn = forged(&export(&old, Format::Jsonl).await, |lines| lines.retain(|line| line["type"] != "receipt"));
    let new = TestApp::new().await;
    import(&new, &torn).await;

    for (call, first) in calls.iter().zip(&results) {
        let retried = new.ok("log_action", call.clone()).await;
        assert_eq!(retried["duplicate"], true);
        for field in ["action_id", "opportunity", "outcome"] {
            assert_eq!(retried[field], first[field]);
        }
    }
    for other in [json!({ "url": thread(2), "stage": "contacted" }), json!({ "url": thread(1), "stage": "replied" })] {
        let mut other = action(other);
        other["idempotency_key"] = "first".into();
        assert_eq!(new.call("log_action", other).await.status, 400);
    }
    assert_eq!(new.differences().await, [""; 0]);
    new.ok("undo_action", json!({ "action_id": results[0]["action_id"] })).await;
    assert_eq!(new.ok("log_action", calls[0].clone()).await["duplicate"], Value::Null);
}

#[tokio::test]
async fn an_export_that_a_forget_overtakes_is_refused() {
    let app = TestApp::new().await;
    import(&app, &sheet_of(510)).await;
    let records = records(&app, "acme-crm").await;
    let mut cursor = part(&records, Format::Jsonl, None).await.unwrap().next;
    let found = app.ok("get_opportunity", json!({ "url": thread(1) })).await;
    app.ok("forget", json!({ "opportunity_id": found["opportunity"]["id"] })).await;
    let error = loop {
        match part(&records, Format::Jsonl, Some(&cursor.expect("the export was let through"))).await {
            Ok(part) => cursor = part.next,
            Err(error) => break error,
        }
    };
    assert!(error.message.contains("was forgotten or moved while this export ran"));
}
