//! The real router on the real store, in this process.

pub mod chinese;
pub mod function;
mod inbox;
pub mod laptop;
pub mod receiver;
pub mod smtp;
pub mod stripe;
pub mod table;
pub mod upstream;
pub mod wire;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::Body;
use axum::http::{HeaderMap, Request};
use axum::{Extension, Router};
use chrono::{DateTime, TimeDelta, Utc};
use growthlog::accounts::{self, NewKey};
use growthlog::app::App;
use growthlog::domain::access::credential::{Scope, Token};
use growthlog::domain::access::workspace::{Project, Workspace};
use growthlog::domain::ids::{KeyId, WorkspaceId};
use growthlog::jobs::{self, Tick, Ticked};
use growthlog::progress::Silent;
use growthlog::server::router;
use growthlog::store::Store;
use growthlog::upgrade;
use growthlog::web::Arrival;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tokio::sync::Notify;
use tower::ServiceExt;

use self::wire::{Fault, Tally, Wire};

pub const BASE_URL: &str = "https://growthlog.example.com";
pub const BROWSER: &str = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36";

/// A workspace with the project `acme-crm` in Asia/Shanghai, and an admin key. Clones share everything.
#[derive(Clone)]
pub struct TestApp {
    pub app: Arc<App>,
    pub wire: Arc<Wire>,
    pub workspace: WorkspaceId,
    pub key: String,
    pub router: Router,
    settings: Arc<HashMap<String, String>>,
    clock_offset: Arc<Mutex<TimeDelta>>,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    /// Null if the body is not JSON.
    pub json: Value,
}

impl TestApp {
    pub async fn new() -> Self {
        Self::with([("GROWTHLOG_READS_PER_MINUTE", "1000000"), ("GROWTHLOG_WRITES_PER_MINUTE", "1000000")]).await
    }

    pub async fn with(settings: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        let settings = Arc::new(settings.into_iter().map(|(name, value)| (name.into(), value.into())).collect());
        let (wire, clock_offset) = (Wire::new(), Arc::default());
        let (app, router) = instance(&wire, &settings, &clock_offset, None);
        app.store.create_table().await.unwrap();
        let (workspace, key) = (WorkspaceId(String::new()), String::new());
        Self { app, wire, workspace, key, router, settings, clock_offset }.another_workspace().await
    }

    /// A table that holds these items and nothing else, reached with a key that is among them.
    pub async fn on_items(items: &[Value], workspace: &str, key: &str) -> Self {
        let (wire, settings, clock_offset) = (Wire::new(), Arc::default(), Arc::default());
        let (app, router) = instance(&wire, &settings, &clock_offset, None);
        app.store.create_table().await.unwrap();
        items.iter().for_each(|item| wire.put(item));
        Self { app, wire, workspace: WorkspaceId(workspace.into()), key: key.into(), router, settings, clock_offset }
    }

    /// A second customer on the same server.
    pub async fn another_workspace(&self) -> Self {
        let workspace = accounts::create_workspace(&self.app, "acme-crm", chrono_tz::Asia::Shanghai).await.unwrap().id;
        Self { workspace, ..self.clone() }.with_key(Scope::Admin, None).await
    }

    /// The same workspace through a new key, named after its scope, and confined to a project if one is given.
    pub async fn with_key(&self, scope: Scope, only: Option<&str>) -> Self {
        let workspace = self.app.store.workspace(&self.workspace).await.unwrap();
        let new = NewKey { name: scope.name().into(), scope, project: only.map(Into::into), confined: only.is_some() };
        Self { key: accounts::create_key(&self.app, &workspace, new).await.unwrap().reveal(), ..self.clone() }
    }

    /// The same server, as the holder of this API key or access token calls it.
    pub fn holding(&self, key: &str) -> Self {
        Self { key: key.into(), ..self.clone() }
    }

    pub fn key_id(&self) -> KeyId {
        Token::parse(&self.key, None).unwrap().key
    }

    /// Revokes this app's API key in the store, and nothing that the key has made.
    pub async fn revoke_credential(&self) {
        self.app.store.revoke_credential(&self.workspace, &self.key_id(), self.app.now()).await.unwrap();
    }

    /// Another function on the same table, which remembers nothing.
    pub fn cold(&self) -> Self {
        let (app, router) = instance(&self.wire, &self.settings, &self.clock_offset, None);
        Self { app, router, ..self.clone() }
    }

    /// A cold function on the same table with one setting changed. An empty value unsets it.
    pub fn redeployed(&self, name: &str, value: &str) -> Self {
        let mut settings = HashMap::clone(&self.settings);
        settings.insert(name.into(), value.into());
        settings.retain(|_, value| !value.is_empty());
        Self { settings: Arc::new(settings), ..self.clone() }.cold()
    }

    /// A server with another address, on the same table.
    pub fn at(&self, base_url: &str) -> Self {
        let arrival = Arrival { base_url: base_url.into(), request_id: None };
        Self { router: router(self.app.clone()).layer(Extension(arrival)), ..self.clone() }
    }

    /// A cold function that soon gives up on the store.
    pub fn impatient(&self) -> Self {
        let (app, router) = instance(&self.wire, &self.settings, &self.clock_offset, Some(Duration::from_millis(600)));
        Self { app, router, ..self.clone() }
    }

    /// A cold function whose clock stands still, so that it writes the same items in every run.
    pub fn stopped_at(&self, time: &str) -> Self {
        let time: DateTime<Utc> = time.parse().unwrap();
        let app = App::with_clock(self.app.store.clone(), |name| setting(&self.settings, name), move || time);
        Self { app: app.unwrap(), ..self.clone() }.at(BASE_URL)
    }

    /// A new workspace in another store, of which the wire sees nothing.
    pub async fn on_store(&self, store: Store) -> Self {
        let app = App::new(store, |name| setting(&self.settings, name)).unwrap();
        Self { app, ..self.clone() }.at(BASE_URL).another_workspace().await
    }

    /// The project `acme-crm`, as it is stored now.
    pub async fn project(&self) -> Project {
        self.app.store.workspace(&self.workspace).await.unwrap().project("acme-crm", None).unwrap().clone()
    }

    /// Every item as JSON text, to search for words. Text that is stored compressed does not show in it.
    pub fn table_text(&self) -> String {
        json!(self.wire.items()).to_string()
    }

    /// Marks the project as one whose rebuild has begun.
    pub async fn mark_as_rebuilding(&self) {
        let mark = |workspace: &mut Workspace| {
            workspace.projects[0].is_rebuilding = true;
            Ok(())
        };
        self.app.store.update_workspace(&self.workspace, mark).await.unwrap();
    }

    /// What `growthlog check` would name.
    pub async fn differences(&self) -> Vec<String> {
        upgrade::check(&self.app, &self.project().await, &mut Silent).await.unwrap()
    }

    /// Kills `work` once its `n`th transaction is applied, before it hears of that. False if it ends with fewer.
    pub async fn kill_at(&self, n: usize, work: impl Future) -> bool {
        let is_due = Arc::new(Notify::new());
        let signal = is_due.clone();
        let mut transactions = 0;
        self.wire.inject(move |operation, _| {
            transactions += usize::from(operation == "TransactWriteItems");
            if transactions != n || operation != "TransactWriteItems" {
                return None;
            }
            signal.notify_one();
            Some(Fault::ApplyAndHang)
        });
        let kill = async {
            is_due.notified().await;
            // The wire yields a few times before it applies a request.
            for _ in 0..10 {
                tokio::task::yield_now().await;
            }
        };
        let was_killed = tokio::select! {
            _ = work => false,
            () = kill => true,
        };
        self.wire.heal();
        was_killed
    }

    /// Runs the jobs that are due.
    pub async fn tick(&self) -> Ticked {
        jobs::tick(&self.app, &Tick { base_url: BASE_URL.into(), is_forced: false, has_deadline: false }).await.unwrap()
    }

    /// As `growthlog tick --all`.
    pub async fn tick_all(&self) -> Ticked {
        jobs::tick(&self.app, &Tick { base_url: BASE_URL.into(), is_forced: true, has_deadline: false }).await.unwrap()
    }

    pub fn advance(&self, time: TimeDelta) {
        *self.clock_offset.lock().unwrap() += time;
    }

    pub fn travel_to(&self, time: &str) {
        self.advance(time.parse::<DateTime<Utc>>().unwrap() - self.app.now());
    }

    pub async fn send(&self, request: Request<Body>) -> Response {
        let (parts, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
        let text = String::from_utf8(axum::body::to_bytes(body, usize::MAX).await.unwrap().into()).unwrap();
        let json = serde_json::from_str(&text).unwrap_or_default();
        Response { status: parts.status.as_u16(), headers: parts.headers, text, json }
    }

    pub async fn get(&self, path: &str, headers: &[(&str, &str)]) -> Response {
        let request = headers.iter().fold(Request::get(path), |request, (name, value)| request.header(*name, *value));
        self.send(request.body(Body::empty()).unwrap()).await
    }

    /// With this app's key.
    pub async fn post(&self, path: &str, headers: &[(&str, &str)], body: impl Into<Body>) -> Response {
        let request = Request::post(path).header("authorization", format!("Bearer {}", self.key));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        self.send(request.body(body.into()).unwrap()).await
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Response {
        self.post(&format!("/v1/tools/{tool}"), &[], arguments.to_string()).await
    }

    /// One JSON-RPC request to `/mcp`.
    pub async fn mcp(&self, headers: &[(&str, &str)], method: &str, params: Value) -> Response {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let usual = [("host", "growthlog.example.com"), ("content-type", "application/json")];
        self.post("/mcp", &[&usual, headers].concat(), message.to_string()).await
    }

    /// The result of a call that must succeed.
    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        let response = self.call(tool, arguments.clone()).await;
        assert_eq!(response.status, 200, "{tool} {arguments} gave {}", response.text);
        response.json
    }

    /// The status and code of a call that must be refused.
    pub async fn refused(&self, tool: &str, arguments: Value) -> (u16, String) {
        let response = self.call(tool, arguments.clone()).await;
        let code =
            response.json["code"].as_str().unwrap_or_else(|| panic!("{tool} {arguments} gave {}", response.text));
        (response.status, code.to_owned())
    }

    /// Logs an action, with a stock summary unless the arguments have one.
    pub async fn log(&self, arguments: Value) -> Value {
        self.ok("log_action", action(arguments)).await
    }

    /// Undoes the call that gave this result.
    pub async fn undo(&self, result: &Value) -> Value {
        self.ok("undo_action", json!({ "action_id": result["action_id"] })).await
    }

    /// What a call that must succeed asks of the store. It must not scan the table.
    pub async fn cost(&self, tool: &str, arguments: Value) -> Tally {
        self.wire.take_tally();
        self.ok(tool, arguments).await;
        let tally = self.wire.take_tally();
        assert!(!tally.operations.contains(&"Scan".into()));
        tally
    }

    /// Every row of a list, page after page.
    pub async fn all(&self, tool: &str, list: &str, mut arguments: Value) -> Vec<Value> {
        let mut rows = Vec::new();
        loop {
            let mut page = self.ok(tool, arguments.clone()).await;
            rows.append(page[list].as_array_mut().unwrap());
            arguments["cursor"] = page["next_cursor"].take();
            if arguments["cursor"].is_null() {
                return rows;
            }
        }
    }

    pub async fn briefing(&self) -> Value {
        self.ok("get_briefing", json!({})).await
    }

    /// Starts an experiment and returns its id.
    pub async fn experiment(&self, metric: &str, target: u32) -> Value {
        let arguments = json!({ "type": "experiment", "name": "Test", "metric": metric, "target": target });
        self.ok("track", arguments).await["experiment"]["id"].take()
    }

    /// Makes a short link to the user's site and returns its code.
    pub async fn link(&self, mut arguments: Value) -> String {
        (arguments["type"], arguments["url"]) = ("link".into(), "https://acme.example.com/pricing".into());
        self.ok("track", arguments).await["link"]["code"].as_str().unwrap().to_owned()
    }

    pub async fn click(&self, code: &str) -> Response {
        self.get(&format!("/l/{code}"), &[("user-agent", BROWSER)]).await
    }
}

impl Response {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

/// The arguments, with a stock summary unless they have one.
pub fn action(mut arguments: Value) -> Value {
    if arguments["action"]["summary"].is_null() {
        arguments["action"]["summary"] = "Replied in the thread".into();
    }
    arguments
}

/// The URL of the `n`th Reddit thread.
pub fn thread(n: impl std::fmt::Display) -> String {
    format!("https://www.reddit.com/r/SaaS/comments/1a{n}/looking_for_a_crm/")
}

/// Runs the same cases every time. `PROPTEST_CASES` asks for more, and `GROWTHLOG_TEST_SEED` for others.
pub fn seeded(cases: u32) -> TestRunner {
    let rng_seed = RngSeed::Fixed(env_number("GROWTHLOG_TEST_SEED").unwrap_or(1));
    let cases = env_number("PROPTEST_CASES").map_or(cases, |asked| asked.try_into().unwrap());
    TestRunner::new(Config { cases, rng_seed, failure_persistence: None, max_shrink_iters: 300, ..Config::default() })
}

/// The number in an environment variable, if that is set.
pub fn env_number(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap())
}

/// Proptest's cases are not async, so they block on this.
pub fn runtime() -> Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

fn setting(settings: &HashMap<String, String>, name: &str) -> Option<String> {
    settings.get(name).cloned().or_else(|| upstream::sources_nowhere().remove(name))
}

fn instance(
    wire: &Arc<Wire>,
    settings: &Arc<HashMap<String, String>>,
    clock_offset: &Arc<Mutex<TimeDelta>>,
    patience: Option<Duration>,
) -> (Arc<App>, Router) {
    // A slow machine must not turn into a failure of the store.
    let store = wire.store().with_patience(patience.unwrap_or(Duration::from_secs(20)));
    let clock_offset = clock_offset.clone();
    let clock = move || Utc::now() + *clock_offset.lock().unwrap();
    let app = App::with_clock(store, |name| setting(settings, name), clock).unwrap();
    (app.clone(), router(app).layer(Extension(Arrival { base_url: BASE_URL.into(), request_id: None })))
}
