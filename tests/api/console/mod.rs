//! The console, as a person with a browser and no JavaScript meets it.

mod access;
mod admin;
pub mod browser;
mod budgets;
mod forms;
mod gateway;
mod members;
mod merging;
mod notices;
mod notifications;
mod outcomes;
mod pages;
mod people;
mod playbook;
mod records;
mod reports;
mod sign_in;
mod stages;
mod stale;
mod upload;
mod warnings;

use growthlog::accounts;
use growthlog::domain::access::credential::Scope;
use serde_json::{Value, json};

use crate::support::{TestApp, thread};

const SETTINGS: &str = "/console/settings";
const PAGES: [&str; 13] = [
    "/console",
    "/console/opportunities",
    "/console/experiments",
    "/console/reports",
    "/console/links",
    "/console/activity",
    "/console/packs",
    "/console/settings",
    "/console/import",
    "/console/log",
    "/console/playbook",
    "/console/search",
    "/console/forget-customer",
];

/// Logs on the `n`th thread so that it is due now, and returns its id.
async fn due(app: &TestApp, n: u32, stage: &str) -> String {
    let logged = app.log(json!({ "url": thread(n), "stage": stage, "next_followup": { "in_days": 0 } })).await;
    logged["opportunity"]["id"].as_str().unwrap().to_owned()
}

/// Makes a link, an experiment and an action that has been corrected, and returns the addresses of their pages.
async fn pages_of_records(app: &TestApp, text: &str) -> Vec<String> {
    let experiment = app.experiment("replied", 3).await;
    let link = json!(app.link(json!({ "experiment_id": experiment })).await);
    let action = app.log(json!({})).await["action_id"].take();
    let mut pages = vec![format!("/console/link-outcomes/{}", link.as_str().unwrap())];
    for (list, id, field) in
        [("links", link, "title"), ("experiments", experiment, "name"), ("activity", action, "note")]
    {
        let correction = app.ok("track", json!({ "id": id, field: text })).await["action_id"].take();
        pages.push(format!("/console/{list}/{}", id.as_str().unwrap()));
        pages.push(format!("/console/forget/{}", correction.as_str().unwrap()));
    }
    pages
}

fn page_of(id: &str) -> String {
    format!("/console/opportunities/{id}")
}

async fn opportunity(app: &TestApp, id: &str) -> Value {
    app.ok("get_opportunity", json!({ "opportunity_id": id })).await["opportunity"].take()
}

/// Adds the project `other`, and returns a key that is confined to it.
async fn confined(app: &TestApp, scope: Scope) -> TestApp {
    accounts::create_project(&app.app, &app.workspace, "other", chrono_tz::UTC).await.unwrap();
    app.with_key(scope, Some("other")).await
}
