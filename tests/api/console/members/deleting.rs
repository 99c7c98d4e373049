//! A customer deletes a project, or leaves.

use std::time::Duration;

use chrono::TimeDelta;
use growthlog::accounts::deletion;
use growthlog::domain::access::credential::Scope;
use growthlog::domain::access::email::Email;
use growthlog::domain::job::{Job, Task};
use serde_json::{Value, json};

use super::*;
use crate::console::confined;
use crate::support::laptop::Laptop;
use crate::support::table::key_of;
use crate::support::wire::Fault;
use crate::support::{action, thread};

const DELETE_PROJECT: &str = "/console/delete-project";
const DELETE_WORKSPACE: &str = "/console/delete-workspace";

/// Gives the caller's default project some of everything, and returns the code of its link.
async fn fill(app: &TestApp) -> String {
    let code = app.link(json!({ "experiment_id": app.experiment("clicks", 5).await })).await;
    let actions: Vec<_> = (0..20).map(|n| action(json!({ "url": thread(n), "author": "u/pat" }))).collect();
    app.ok("log_actions", json!({ "actions": actions })).await;
    app.ok("recall", json!({ "query": "thread" })).await;
    code
}

/// Every item but the accounts of what was used and paid, which the operator keeps.
fn items_left(app: &TestApp) -> Vec<Value> {
    app.wire.items().into_iter().filter(|item| item["pk"]["S"] != "accounts").collect()
}

async fn run_the_job(app: &TestApp) {
    app.advance(TimeDelta::minutes(1));
    assert_eq!(app.tick().await.failed, 0);
}

#[tokio::test]
async fn a_deleted_workspace_stops_at_once_and_leaves_nothing() {
    let host = Host::new().await;
    let mut anna = host.sign_up(ANNA, "Acme Inc").await;
    host.sign_up(BEN, "Bolt").await;
    let mut ben = host.add_member(&mut anna, BEN, "write").await;
    host.invite(&mut anna, "cleo@example.com", "read").await;
    host.link(SIGN_IN, ANNA).await;
    let agent = host.new_key(&mut anna, "write").await;
    let code = fill(&agent).await;
    let acme = host.signed_up().await.remove(0);

    anna.press(DELETE_WORKSPACE, "Delete workspace", &[("confirm", "Acme")]).await.shows(400, "nothing was deleted");
    anna.press(DELETE_WORKSPACE, "Delete workspace", &[("confirm", "acme inc")]).await.shows(200, "is deleted");

    assert_eq!(agent.call("log_action", action(json!({}))).await.status, 401);
    assert_eq!(agent.click(&code).await.status, 404);
    assert!(home(&mut ben).await.asks_to_sign_in());
    assert_eq!(host.signed_up().await.len(), 1);
    run_the_job(&host.app).await;
    let left = json!(items_left(&host.app)).to_string();
    let annas_entry = ANNA.parse::<Email>().unwrap().digest();
    for trace in [&acme.id.0, &acme.default_project.0, &code, &annas_entry, ANNA, "cleo", "Acme Inc"] {
        assert!(!left.contains(trace), "{trace} in {left}");
    }
    host.browser().press(&host.link(SIGN_IN, BEN).await, "Sign in", &[]).await.shows(200, "Bolt");
    host.sign_up(ANNA, "Acme again").await;
}

#[tokio::test]
async fn a_name_may_be_confirmed_with_straight_quotes() {
    let host = Host::new().await;
    let mut anna = host.sign_up(ANNA, "Anna’s “Café”").await;

    let typed = [("confirm", "Anna's \"Café\"")];
    anna.press(DELETE_WORKSPACE, "Delete workspace", &typed).await.shows(200, "is deleted");
}

#[tokio::test]
async fn a_deleted_project_stops_at_once_and_leaves_nothing() {
    let app = TestApp::new().await;
    let (agent, mut admin) = (confined(&app, Scope::Write).await, Browser::signed_in(&app).await);
    let (code, kept_code) = (fill(&agent).await, fill(&app).await);
    app.log(json!({ "project": "other" })).await;
    let id = app.app.store.workspace(&app.workspace).await.unwrap().project("other", None).unwrap().id.clone();
    let job = Job { workspace: app.workspace.clone(), task: Task::Upgrade { project: id.clone() } };
    app.app.store.schedule(&job, app.app.now() + TimeDelta::days(1)).await.unwrap();

    let page = format!("{DELETE_PROJECT}?project=other");
    admin.press(&page, "Delete project", &[("confirm", "acme-crm")]).await.shows(400, "nothing was deleted");
    admin.press(&page, "Delete project", &[("confirm", "other")]).await.shows(200, "Project deleted");

    assert_eq!(app.refused("log_action", action(json!({ "project": "other" }))).await.1, "project_not_found");
    assert_eq!(agent.call("log_action", action(json!({}))).await.status, 401);
    assert_eq!((app.click(&code).await.status, app.click(&kept_code).await.status), (404, 302));
    // This process still guesses the old project for that name.
    accounts::create_project(&app.app, &app.workspace, "other", chrono_tz::UTC).await.unwrap();
    assert_ne!(app.log(json!({ "project": "other" })).await["project"]["id"], id.0);
    // A call that was let in before the deletion commits after it.
    app.wire.put(&json!({ "pk": { "S": id }, "sk": { "S": "A#late" } }));
    run_the_job(&app).await;
    let left = app.table_text();
    assert!(!left.contains(&id.0) && !left.contains("job#erase"), "{left}");
    assert_eq!(app.all("list_actions", "actions", json!({})).await.len(), 20);
}

#[tokio::test]
async fn the_last_project_stays_and_the_default_one_needs_a_successor() {
    let host = Host::new().await;
    let mut admin = Browser::signed_in(&host.app).await;
    let with_own_default = host.new_key(&mut admin, "admin").await;
    admin.open(DELETE_PROJECT).await.shows(200, "only project");
    assert!(deletion::mark_project(&host.app.app, &host.app.workspace, "acme-crm", None).await.is_err());

    confined(&host.app, Scope::Read).await;
    let form = admin.open(DELETE_PROJECT).await.form("Delete project").with("confirm", "acme-crm");
    admin.submit(&form.clone().with("successor", "")).await.shows(400, "default project");
    admin.submit(&form).await.shows(200, "Project deleted");

    assert_eq!(host.app.log(json!({})).await["project"]["slug"], "other");
    // A key that was made for the deleted project writes to no other unasked, and still opens the console.
    assert_eq!(with_own_default.refused("log_action", action(json!({}))).await.1, "project_not_found");
    assert!(with_own_default.call("get_briefing", json!({})).await.text.contains("default project was deleted"));
    assert_eq!(host.browser().sign_in("/console", &with_own_default.key).await.address, "/console?project=other");
}

#[tokio::test]
async fn the_job_finishes_a_deletion_wherever_it_was_cut_off() {
    let kept = TestApp::new().await;
    kept.tick().await;
    let keys = || Vec::from_iter(items_left(&kept).iter().map(key_of));
    let before = keys();
    for cut_at in 1.. {
        let app = kept.another_workspace().await;
        fill(&app).await;
        let marked = deletion::mark_workspace(&app.app, &app.workspace).await.unwrap();
        assert_eq!(app.call("get_briefing", json!({})).await.status, 401);
        let mut writes = 0;
        app.wire.inject(move |operation, _| {
            writes += usize::from(operation == "BatchWriteItem");
            (writes == cut_at).then_some(Fault::AccessDenied)
        });
        let was_finished = deletion::erase(&app.app, &marked, Duration::MAX).await.is_ok();
        app.wire.heal();
        run_the_job(&app).await;
        assert_eq!(keys(), before, "cut off at write {cut_at}");
        if was_finished {
            assert!(cut_at > 3);
            break;
        }
    }
}

#[test]
fn the_operator_deletes_a_project_and_its_text_leaves_the_data_folder() {
    let laptop = Laptop::new();
    laptop.json(&["init"]);
    laptop.json(&["project", "create", "second"]);
    laptop.json(&["call", "log_action", &action(json!({ "project": "second", "contact": "Zebulon" })).to_string()]);
    for (answer, is_there) in [("no\n", true), ("second\n", false)] {
        laptop.run_with(&["project", "delete", "second"], answer);
        assert_eq!(laptop.holds("Zebulon"), is_there);
    }
    assert_eq!(laptop.json(&["project", "list"]).as_array().unwrap().len(), 1);
}
