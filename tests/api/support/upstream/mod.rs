//! A loopback stand-in for every source, which answers as its docs say and records what it was asked.

mod replies;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::Barrier;
use tokio::task::JoinHandle;

pub use self::replies::{Behaviour, EXCERPT, POSTED_AT, TITLE, UPSTREAM_WORDS, WAIT_SECONDS};

/// Part of every key, password and token that the mock hands out.
pub const SECRET: &str = "s3cret";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Service {
    Hackernews,
    Github,
    Stackexchange,
    Bluesky,
    BlueskySignIn,
    BlueskyRefresh,
    BraveWeb,
    BraveNews,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub service: Service,
    pub parameters: Vec<(String, String)>,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Request {
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }
}

#[derive(Default)]
struct Script {
    behaviours: HashMap<Service, Behaviour>,
    delays: HashMap<Service, Duration>,
    barrier: Option<Arc<Barrier>>,
    requests: Vec<Request>,
    /// Only tokens of this generation are live.
    sessions: u32,
}

/// Every service gives three results until it is told otherwise. The server stops when this is dropped.
pub struct Upstream {
    origin: String,
    script: Arc<Mutex<Script>>,
    server: JoinHandle<()>,
}

impl Upstream {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let script = Arc::<Mutex<Script>>::default();
        let router = Router::new().fallback(answer).with_state(script.clone());
        Self { origin, script, server: tokio::spawn(async { axum::serve(listener, router).await.unwrap() }) }
    }

    /// The environment that points every source here, each with a credential.
    pub fn settings(&self) -> BTreeMap<String, String> {
        let urls = sources_at(&self.origin);
        let secrets = ["BRAVE_KEY", "GITHUB_TOKEN", "STACKEXCHANGE_KEY", "BLUESKY_APP_PASSWORD"]
            .map(|name| (format!("GROWTHLOG_{name}"), format!("{SECRET}-{name}")));
        let handle = ("GROWTHLOG_BLUESKY_HANDLE".into(), "@operator.example".into());
        urls.into_iter().chain(secrets).chain([handle]).collect()
    }

    pub fn set(&self, service: Service, behaviour: Behaviour) {
        self.script.lock().unwrap().behaviours.insert(service, behaviour);
    }

    pub fn delay(&self, service: Service, delay: Duration) {
        self.script.lock().unwrap().delays.insert(service, delay);
    }

    /// Answers no search until `count` of them are waiting.
    pub fn hold_until(&self, count: usize) {
        self.script.lock().unwrap().barrier = Some(Arc::new(Barrier::new(count)));
    }

    pub fn expire_bluesky_sessions(&self) {
        self.script.lock().unwrap().sessions += 1;
    }

    pub fn requests(&self, service: Service) -> Vec<Request> {
        self.script.lock().unwrap().requests.iter().filter(|request| request.service == service).cloned().collect()
    }
}

impl Drop for Upstream {
    fn drop(&mut self) {
        self.server.abort();
    }
}

/// The settings that point every source at `origin`.
pub fn sources_at(origin: &str) -> BTreeMap<String, String> {
    let names = ["HACKERNEWS", "GITHUB", "STACKEXCHANGE", "BLUESKY", "BRAVE"];
    names.map(|name| (format!("GROWTHLOG_SOURCE_{name}_URL"), origin.to_owned())).into()
}

async fn answer(
    State(script): State<Arc<Mutex<Script>>>,
    Query(parameters): Query<Vec<(String, String)>>,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Response {
    let service = match uri.path() {
        "/api/v1/search_by_date" => Service::Hackernews,
        "/search/issues" => Service::Github,
        "/2.3/search/advanced" => Service::Stackexchange,
        "/xrpc/app.bsky.feed.searchPosts" => Service::Bluesky,
        "/xrpc/com.atproto.server.createSession" => Service::BlueskySignIn,
        "/xrpc/com.atproto.server.refreshSession" => Service::BlueskyRefresh,
        "/res/v1/web/search" => Service::BraveWeb,
        "/res/v1/news/search" => Service::BraveNews,
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    let request = Request { service, parameters, headers, body: serde_json::from_str(&body).unwrap_or_default() };
    let (behaviour, delay, barrier) = {
        let mut script = script.lock().unwrap();
        script.requests.push(request.clone());
        let barrier =
            script.barrier.clone().filter(|_| !matches!(service, Service::BlueskySignIn | Service::BlueskyRefresh));
        (script.behaviour(&request), script.delays.get(&service).copied(), barrier)
    };
    if let Some(barrier) = barrier {
        barrier.wait().await;
    }
    if let Some(delay) = delay {
        tokio::time::sleep(delay).await;
    }
    replies::reply(service, behaviour).await
}

impl Script {
    fn behaviour(&self, request: &Request) -> Behaviour {
        let token = format!("{SECRET}-session-{}", self.sessions);
        let expired = request.header("authorization").is_some_and(|sent| sent != format!("Bearer {token}"));
        match (request.service, self.behaviours.get(&request.service)) {
            (Service::Bluesky, _) if expired => Behaviour::json(400, json!({ "error": "ExpiredToken" })),
            (_, Some(behaviour)) => behaviour.clone(),
            (Service::BlueskySignIn | Service::BlueskyRefresh, None) => {
                Behaviour::json(200, json!({ "accessJwt": token, "refreshJwt": format!("{token}-refresh") }))
            }
            (_, None) => Behaviour::Results(3),
        }
    }
}

/// So that no test can reach a real source by mistake. Nothing can listen on port 0.
pub fn sources_nowhere() -> BTreeMap<String, String> {
    sources_at("http://127.0.0.1:0")
}
