//! Every kind of item in a project and every kind of export line, as one fixed history leaves them.
//!
//! Stores and exports that users hold have these very fields and keys. So if a line of a snapshot changes, and does
//! not only gain a field, the change needs a new format version and an upgrade.
//!
//! To cover a new field or kind of record, add a call to `history`. Then rewrite the files, and read the diff:
//! `GROWTHLOG_UPDATE_SNAPSHOTS=1 cargo test --test api snapshot`

use std::collections::BTreeSet;
use std::fs;

use growthlog::domain::access::workspace::Workspace;
use growthlog::files::export::Format;
use serde_json::{Value, json};

use crate::files::{export, import};
use crate::replies::{self, Watching};
use crate::support::table::plain_table;
use crate::support::{TestApp, action, thread};
use crate::version1::SEEN;
use crate::version1::opened::frozen_table;

const NOW: &str = "2031-03-04T05:06:07Z";

struct History {
    app: TestApp,
    /// Each random id, and the name that stands for it in the snapshots.
    names: Vec<(String, String)>,
}

impl History {
    async fn new() -> Self {
        let app = TestApp::on_items(&[], "", "").await.stopped_at(NOW).another_workspace().await;
        fix_salt(&app).await;
        let names =
            vec![(app.workspace.0.clone(), "<workspace>".into()), (app.project().await.id.0, "<project>".into())];
        Self { app, names }
    }

    /// Makes a call whose result has a random id at `pointer`, and returns that id.
    async fn make(&mut self, name: &str, tool: &str, arguments: Value, pointer: &str) -> Value {
        let id = self.app.ok(tool, arguments).await.pointer(pointer).unwrap().clone();
        self.names.push((id.as_str().unwrap().into(), format!("<{name}>")));
        id
    }

    async fn experiment(&mut self, name: &str, mut arguments: Value) -> Value {
        arguments["type"] = "experiment".into();
        arguments["name"] = name.into();
        arguments["target"] = 9.into();
        self.make(name, "track", arguments, "/experiment/id").await
    }

    async fn link(&mut self, name: &str, mut arguments: Value) -> Value {
        arguments["type"] = "link".into();
        arguments["url"] = "https://acme.example.com/pricing".into();
        self.make(name, "track", arguments, "/link/code").await
    }

    /// With names for the random ids, and its fields in order.
    fn line(&self, record: &Value) -> String {
        let text = self.names.iter().fold(record.to_string(), |text, (id, name)| text.replace(id, name));
        tidy(serde_json::from_str(&text).unwrap()).to_string()
    }
}

/// With a fixed salt, the opportunities' ids are the same in every run.
async fn fix_salt(app: &TestApp) {
    let edit = |workspace: &mut Workspace| {
        workspace.projects[0].salt = "salt".into();
        Ok(())
    };
    app.app.store.update_workspace(&app.workspace, edit).await.unwrap();
}

/// A call with an idempotency key must name no random id, since its receipt holds a digest of each argument.
async fn history() -> History {
    let mut history = History::new().await;
    let app = history.app.clone();
    let id = |result: &Value| result["opportunity"]["id"].clone();
    let replies = history.experiment("replies", json!({ "metric": "replied" })).await;
    let revenue = history.experiment("revenue", json!({ "metric": "revenue", "unit": "usd", "days": 30 })).await;
    let clicks = history.experiment("clicks", json!({ "metric": "clicks", "days": 40 })).await;

    // An action with every field, and its receipt.
    let post = app
        .log(json!({
            "url": thread(1), "title": "Which CRM?", "stage": "contacted", "note": "Polite", "idempotency_key": "first",
            "action": { "kind": "comment", "channel": "meetup", "url": thread(1) + "c1/", "occurred_at": "2031-03-01" },
            "next_followup": { "in_days": 2 },
        }))
        .await;
    app.log(json!({ "url": thread(1), "stage": "replied", "experiment_id": replies, "next_followup": null })).await;

    // Edits, a row of a sheet, and a merge.
    let contact = json!({ "type": "opportunity", "contact": "Ana", "title": "Founder", "idempotency_key": "ana" });
    let contact = app.ok("track", contact).await;
    let edit =
        json!({ "id": id(&contact), "channel": "email", "note": "Met", "clear": ["title"], "experiment_id": replies });
    app.ok("track", edit).await;
    import(&app, "Name,Stage,Last contact,Next follow-up\nBo,contacted,2031-02-01,2031-04-01\n").await;
    app.ok("merge_opportunities", json!({ "from_id": id(&contact), "into_id": id(&post) })).await;

    // An author, what they wrote back, and their request to stop.
    let sent = json!({ "direction": "out", "channel": "r/SaaS" });
    app.log(json!({ "url": thread(5), "author": "u/dee", "stage": "contacted", "variant": "short", "action": sent }))
        .await;
    app.log(json!({ "url": thread(5), "do_not_contact": true, "action": { "direction": "in" } })).await;

    // Notes with an earlier version, a claim and a dismissal.
    for text in ["Short and plain", "Short, plain and kind"] {
        app.ok("remember", json!({ "topic": "tone", "text": text })).await;
    }
    app.ok("remember", json!({ "community": "r/freelance", "off_limits": true, "max_per_week": 2 })).await;
    app.ok("claim", json!({ "targets": [{ "url": thread(6) }], "idempotency_key": "claim" })).await;
    let claimed = plain_table(&app.wire).into_values().find(|item| item["claim"].is_object()).unwrap();
    history.names.push((claimed["claim"]["id"].as_str().unwrap().into(), "<claim>".into()));
    app.ok("dismiss", json!({ "urls": [thread(7)], "reason": "Off topic" })).await;

    // Links, their clicks, and the outcomes that came through them.
    let own = json!({ "title": "Pricing", "opportunity_id": id(&post), "channel": "meetup", "experiment_id": revenue });
    let own = history.link("own link", own).await;
    let adopting = history.link("adopting link", json!({ "experiment_id": clicks })).await;
    app.log(json!({ "url": thread(2), "link_code": adopting })).await;
    app.click(adopting.as_str().unwrap()).await;
    app.get(&format!("/l/{}", adopting.as_str().unwrap()), &[]).await;
    let sale = json!({ "type": "revenue", "value": 4.5, "unit": "usd", "evidence": "Invoice 7" });
    app.log(json!({ "link_code": own, "outcome": sale })).await;
    let loose = action(json!({ "outcome": { "type": "a name too long for the counters that all calls share" } }));
    history.make("loose action", "log_action", loose, "/action_id").await;

    // A customer whose payment moves to the opportunity that is named later, and one who still waits for a source.
    let paid = |customer| json!({ "type": "payment", "value": 9, "unit": "eur", "customer": customer });
    history.make("early payment", "log_action", action(json!({ "outcome": paid("c1") })), "/action_id").await;
    app.log(json!({ "url": thread(8), "outcome": paid("c1") })).await;
    history.make("waiting payment", "log_action", action(json!({ "outcome": paid("c2") })), "/action_id").await;

    // Corrections and an undo.
    app.ok("track", json!({ "id": post["action_id"], "summary": "Compared three tools", "clear": ["note"] })).await;
    app.ok("track", json!({ "id": own, "title": "Prices", "closed": true })).await;
    app.ok("track", json!({ "id": revenue, "name": "Sales", "target": 20, "closed": true })).await;
    let mistake = app.log(json!({ "url": thread(2), "stage": "converted" })).await;
    app.undo(&mistake).await;

    // What `forget` leaves.
    let gone = app.log(json!({ "contact": "Cy" })).await;
    history.link("forgotten link", json!({ "opportunity_id": id(&gone) })).await;
    app.ok("forget", json!({ "opportunity_id": id(&gone) })).await;
    let slip = history.make("slip", "log_action", action(json!({ "idempotency_key": "slip" })), "/action_id").await;
    app.ok("forget", json!({ "action_id": slip })).await;

    // One change that moves more experiments than get an item each.
    for n in 0..7 {
        let experiment = history.experiment(&format!("wide {n}"), json!({ "metric": "contacted" })).await;
        app.log(json!({ "url": thread(3 + n / 4), "experiment_id": experiment })).await;
    }
    let [from, into] = [app.log(json!({ "url": thread(3) })).await, app.log(json!({ "url": thread(4) })).await];
    app.ok("merge_opportunities", json!({ "from_id": id(&from), "into_id": id(&into) })).await;
    app.log(json!({ "url": thread(4), "stage": "contacted" })).await;
    history
}

/// Sorts the fields, opens the packed ones, and leaves out the empty ones. So a new optional field changes no snapshot
/// until the history gives it a value.
fn tidy(value: Value) -> Value {
    match value {
        Value::Object(fields) => {
            let is_empty = |value: &Value| [Value::Null, json!(false), json!(0), json!([]), json!({})].contains(value);
            let mut fields: Vec<_> = fields.into_iter().map(|(name, value)| (name, tidy(value))).collect();
            fields.retain(|(_, value)| !is_empty(value));
            fields.sort_by(|a, b| a.0.cmp(&b.0));
            fields.into_iter().collect()
        }
        Value::Array(values) => values.into_iter().map(tidy).collect(),
        Value::String(text) if text.starts_with('{') => {
            json!({ "as JSON text": tidy(serde_json::from_str(&text).unwrap()) })
        }
        other => other,
    }
}

#[track_caller]
fn assert_snapshot(name: &str, today: &BTreeSet<String>) {
    let path = format!("{}/tests/cases/version2/{name}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var("GROWTHLOG_UPDATE_SNAPSHOTS").is_ok_and(|value| value == "1") {
        fs::write(&path, today.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
    }
    let snapshot: BTreeSet<_> = fs::read_to_string(path).unwrap().lines().map(str::to_owned).collect();
    let mut changes: Vec<_> = snapshot.difference(today).map(|line| format!("- {line}")).collect();
    changes.extend(today.difference(&snapshot).map(|line| format!("+ {line}")));
    let advice = "If stored data still opens, run this test with GROWTHLOG_UPDATE_SNAPSHOTS=1";
    assert!(changes.is_empty(), "{name} has changed. {advice}.\n{}", changes.join("\n"));
}

#[tokio::test]
async fn items_and_export_lines_are_as_in_the_snapshots() {
    let history = history().await;
    assert_eq!(history.app.differences().await, [""; 0]);
    // A credential is all random, and the tests of version 1 show that it still opens.
    let items = plain_table(&history.app.wire).into_iter().filter(|(key, _)| !key.contains(" K#"));
    assert_snapshot("items.jsonl", &items.map(|item| history.line(&json!(item))).collect());

    let mut lines = BTreeSet::new();
    for line in export(&history.app, Format::Jsonl).await.lines() {
        let mut record: Value = serde_json::from_str(line).unwrap();
        if record["type"] == "end" {
            record["digest"] = record["digest"].as_str().map(|_| "<digest>").into();
        }
        lines.insert(history.line(&json!([record["type"], record])));
    }
    assert_snapshot("export.jsonl", &lines);
}

/// Only an upgrade makes a checkpoint, a pointer, and an opportunity that has moved.
#[tokio::test]
async fn the_items_of_an_upgrade_are_as_in_the_snapshot() {
    let app = frozen_table().await.stopped_at(SEEN["recorded_at"].as_str().unwrap());
    assert!(app.kill_at(1, app.briefing()).await);
    let mut items: Vec<_> = plain_table(&app.wire).into_iter().collect();
    items.retain(|(key, _)| key.ends_with(" rebuild") || key.ends_with(" workspace"));
    app.briefing().await;
    let has_moved =
        |item: &Value| item["moved_to"].is_string() || item["d"].as_str().is_some_and(|it| it.contains("\"rh\""));
    items.extend(
        plain_table(&app.wire).into_iter().filter(|(key, item)| has_moved(item) || key.ends_with(" workspace")),
    );
    assert_snapshot("upgrade.jsonl", &items.iter().map(|item| tidy(json!(item)).to_string()).collect());
}

/// A watch's runs depend on the clock and on chance, so this snapshot has only the fields and their types.
#[tokio::test]
async fn the_records_of_watches_and_addresses_have_the_fields_in_the_snapshot() {
    let watching = Watching::new().await;
    let app = &watching.app;
    fix_salt(app).await;
    watching.answered_on_hackernews(1).await;
    watching.look().await;
    app.log(json!({ "url": replies::item(1), "action": { "direction": "in", "url": replies::item(3) } })).await;
    app.take_in([(thread(1), "ann".to_owned())].into_iter()).await;
    import(app, "Name,Email\nBo Lind,bo@example.com\n").await;

    let partition = format!("{} ", app.project().await.id);
    let mut lines = BTreeSet::new();
    for (key, item) in plain_table(&app.wire) {
        if let Some(sort_key) = key.strip_prefix(&partition) {
            lines.insert(json!(["item", sort_key.split(['#', '$']).next(), types(tidy(item))]).to_string());
        }
    }
    for line in export(app, Format::Jsonl).await.lines() {
        let record: Value = serde_json::from_str(line).unwrap();
        lines.insert(json!(["line", record["type"], types(tidy(record.clone()))]).to_string());
    }
    assert_snapshot("watching.jsonl", &lines);
}

/// Puts the name of its type in place of each value.
fn types(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields.into_iter().map(|(name, value)| (name, types(value))).collect(),
        Value::Array(values) => values.into_iter().map(types).collect(),
        Value::String(_) => "text".into(),
        Value::Number(_) => "number".into(),
        Value::Bool(_) | Value::Null => value,
    }
}
