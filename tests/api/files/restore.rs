//! Importing a JSONL export.

use growthlog::accounts;
use growthlog::files::jsonl::{Line, Seal};

use super::*;
use crate::support::action;

async fn exported() -> (TestApp, String, String) {
    let app = TestApp::new().await;
    let code = fill(&app).await;
    let file = export(&app, Format::Jsonl).await;
    (app, file, code)
}

/// The file with other records, and a last line that fits them.
fn forged(file: &str, edit: impl FnOnce(&mut Vec<Value>)) -> String {
    let mut lines: Vec<Value> = file.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines.pop();
    edit(&mut lines);
    let (lines, mut seal) = (lines.iter().map(Value::to_string).collect::<Vec<_>>(), Seal::default());
    lines.iter().for_each(|line| seal.add(line));
    lines.join("\n") + "\n" + &Line::End(seal).write()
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
    assert_eq!(new.ok("undo_action", json!({ "action_id": logged["action_id"] })).await["opportunity"]["events"], 3);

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
        (file.replacen("\"version\":1", "\"version\":2", 1), "format version 2"),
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
    assert!(!json!(new.wire.items()).to_string().contains("prj_another"));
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
        ("link", "route", json!(["pk"])),
        ("link", "rerouted", json!({ "s.conv": "99" })),
        ("link", "rerouted", json!({ "reddit.k": "79228162514264337593543950335" })),
        ("experiment", "id", json!("exp_a#0")),
        ("catalog", "channels", json!({ "a.b": "x" })),
    ] {
        let file = forged(&file, |lines| first(lines, kind)[field] = value);
        assert_eq!(refused(&new, &file, Options::default()).await.status, 400, "{kind} {field}");
    }
    for (kind, cause) in [("opportunity", "lacks the opportunity"), ("experiment", "unknown place")] {
        let file = forged(&file, |lines| lines.retain(|line| line["type"] != kind));
        assert!(refused(&new, &file, Options::default()).await.message.contains(cause));
    }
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

/// An export that was read while the project changed has the first lines of one moment, and the rest of a later one.
#[tokio::test]
async fn an_export_made_while_calls_came_in_gives_a_consistent_project() {
    let (old, earlier, _) = exported().await;
    let before = old.briefing().await;
    let merge = earlier.lines().find(|line| line.contains("\"merge\"")).unwrap();
    let merge: Value = serde_json::from_str(merge).unwrap();
    old.ok("undo_action", json!({ "action_id": merge["id"] })).await;
    let second = old.log(json!({ "url": thread(2), "stage": "converted", "outcome": { "type": "signup" } })).await;
    let again = json!({ "from_id": merge["body"]["merge"]["from"], "into_id": second["opportunity"]["id"] });
    old.ok("merge_opportunities", again).await;
    let (later, after) = (export(&old, Format::Jsonl).await, old.briefing().await);

    let (new, is_event) = (TestApp::new().await, |line: &Value| line["type"] == "event");
    let earlier_events = earlier.lines().map(|line| serde_json::from_str(line).unwrap()).filter(is_event);
    let torn = forged(&later, |lines| {
        let events = lines.iter().position(is_event).unwrap()..=lines.iter().rposition(is_event).unwrap();
        lines.splice(events, earlier_events);
    });
    import(&new, &torn).await;
    for figures in ["funnel", "channels", "outcomes", "upcoming"] {
        assert_eq!(new.briefing().await[figures], before[figures]);
    }
    assert_eq!(new.log(json!({ "url": thread(2) })).await["opportunity"]["events"], 2);

    // The first merge was read before it was undone, and the second after it was made.
    let new = TestApp::new().await;
    let both = forged(&later, |lines| {
        lines.iter_mut().find(|line| line["id"] == merge["id"]).unwrap()["undone"] = false.into()
    });
    import(&new, &both).await;
    assert_eq!(export(&new, Format::Jsonl).await, later);
    assert_eq!(new.briefing().await["channels"], after["channels"]);
}
