//! Files in and out, and what their tests share.

mod commands;
mod export;
mod restore;
mod rows;

use std::io::Write;

use growthlog::error::Result;
use growthlog::files::export::{Format, part};
use growthlog::files::import::{self, Options};
use growthlog::files::jsonl::{Line, Seal};
use growthlog::progress::Silent;
use growthlog::store::Records;
use serde_json::{Value, json};

use crate::support::{TestApp, thread};

async fn records(app: &TestApp, slug: &str) -> Records {
    let workspace = app.app.store.workspace(&app.workspace).await.unwrap();
    app.app.store.records(workspace.project(slug, None).unwrap().clone())
}

async fn parts(app: &TestApp, format: Format, mut cursor: Option<String>) -> Vec<String> {
    let (records, mut parts) = (records(app, "acme-crm").await, Vec::new());
    loop {
        let part = part(&records, format, cursor.as_deref()).await.unwrap();
        parts.push(part.text);
        cursor = part.next;
        if cursor.is_none() {
            return parts;
        }
    }
}

pub async fn export(app: &TestApp, format: Format) -> String {
    parts(app, format, None).await.concat()
}

/// The summary, as `--json` prints it.
pub async fn import_with(app: &TestApp, text: &str, options: Options) -> Result<Value> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    let workspace = app.app.store.workspace(&app.workspace).await?;
    Ok(json!(import::run(&app.app, &workspace, file.path(), &options, &mut Silent).await?))
}

pub async fn import(app: &TestApp, text: &str) -> Value {
    import_with(app, text, Options::default()).await.unwrap()
}

/// A new server with the project's export imported, which runs the same rebuild as an upgrade.
pub async fn moved(app: &TestApp) -> TestApp {
    let copy = TestApp::new().await;
    import(&copy, &export(app, Format::Jsonl).await).await;
    copy
}

/// Checks that nothing was written.
async fn refused(app: &TestApp, text: &str, options: Options) -> growthlog::error::Error {
    let before = app.wire.items();
    let error = import_with(app, text, options).await.unwrap_err();
    assert_eq!(app.wire.items(), before, "{error}");
    error
}

fn into_project(slug: &str) -> Options {
    Options { project: Some(slug.into()), ..Options::default() }
}

/// Kills an import once it has made this many transactions, before it hears of the last. False if it needs fewer.
async fn import_killed_after(app: &TestApp, text: &str, transactions: usize) -> bool {
    app.kill_at(transactions, import(app, text)).await
}

/// A project with one of everything. Returns the code of its link.
async fn fill(app: &TestApp) -> String {
    let id = |logged: &Value| logged["opportunity"]["id"].clone();
    let [replies, signups, clicks] =
        [app.experiment("replied", 2).await, app.experiment("signup", 9).await, app.experiment("clicks", 9).await];
    let first = json!({ "url": thread(1), "title": "求推荐 CRM", "stage": "replied", "experiment_id": replies });
    let first = app.log(first).await;
    app.log(json!({ "url": thread(2), "stage": "contacted", "idempotency_key": "second" })).await;
    let code = app.link(json!({ "opportunity_id": id(&first), "experiment_id": clicks })).await;
    app.click(&code).await;
    app.click(&code).await;
    app.get(&format!("/l/{code}"), &[]).await;
    app.log(json!({ "link_code": code, "experiment_id": signups, "outcome": { "type": "signup" } })).await;
    app.log(json!({ "outcome": { "type": "refund", "value": -12.5, "unit": "usd" } })).await;

    let mistake = app.log(json!({ "url": thread(2), "stage": "converted" })).await;
    app.undo(&mistake).await;
    let twin = json!({ "contact": "Ana", "stage": "contacted", "action": { "channel": "Meetup" } });
    let twin = app.log(twin).await;
    app.ok("merge_opportunities", json!({ "from_id": id(&twin), "into_id": id(&first) })).await;
    let gone = app.log(json!({ "contact": "Forget me", "idempotency_key": "gone" })).await;
    app.ok("forget", json!({ "opportunity_id": id(&gone) })).await;
    code
}

/// What the read tools say, without the project's own id and name.
pub async fn view(app: &TestApp) -> Value {
    let mut all = json!({});
    for tool in ["get_briefing", "list_opportunities", "list_actions", "list_experiments", "list_links"] {
        all[tool] = app.ok(tool, json!({ "limit": 100 })).await;
        all[tool]["project"].take();
    }
    all
}

fn sheet_of(rows: usize) -> String {
    let row = |n| format!("{},Lead {n},{},Note {n}\n", thread(n), ["contacted", "replied"][n % 2]);
    "URL,Title,Stage,Notes\n".to_owned() + &(0..rows).map(row).collect::<String>()
}

/// The file with other records, and a last line that fits them.
pub fn forged(file: &str, edit: impl FnOnce(&mut Vec<Value>)) -> String {
    let mut lines: Vec<Value> = file.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    lines.pop();
    edit(&mut lines);
    let (lines, mut seal) = (lines.iter().map(Value::to_string).collect::<Vec<_>>(), Seal::default());
    lines.iter().for_each(|line| seal.add(line));
    lines.join("\n") + "\n" + &Line::End(seal).write()
}
