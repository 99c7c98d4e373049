//! The console, as a person with a browser and no JavaScript meets it.

mod access;
mod admin;
mod browser;
mod budgets;
mod forms;
mod gateway;
mod pages;
mod sign_in;

use growthlog::accounts;
use growthlog::domain::access::credential::Scope;
use serde_json::{Value, json};

use crate::support::{TestApp, thread};

const PAGES: [&str; 9] = [
    "/console",
    "/console/opportunities",
    "/console/experiments",
    "/console/channels",
    "/console/links",
    "/console/activity",
    "/console/packs",
    "/console/settings",
    "/console/log",
];

/// Logs on the `n`th thread so that it is due now, and returns its id.
async fn due(app: &TestApp, n: u32, stage: &str) -> String {
    let logged = app.log(json!({ "url": thread(n), "stage": stage, "next_followup": { "in_days": 0 } })).await;
    logged["opportunity"]["id"].as_str().unwrap().to_owned()
}

fn holding(app: &TestApp, key: &str) -> TestApp {
    let mut app = app.clone();
    app.key = key.into();
    app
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
