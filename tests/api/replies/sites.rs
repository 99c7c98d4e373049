//! A loopback stand-in for the four sites. It holds comments, and tells of them as each site's API does.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::task::JoinHandle;

use super::answers;
use crate::support::upstream::sources_at;

/// Part of every comment's text.
pub const THEIR_WORDS: &str = "quellmann";

/// A post or a comment. Ids are unique across the sites, so any site tells of any of them.
#[derive(Clone, Debug)]
pub struct Comment {
    pub id: u64,
    pub parent: Option<u64>,
    /// Empty once it is deleted.
    pub by: String,
    pub text: String,
    pub at: DateTime<Utc>,
    /// Fields to set in whatever a site says of it.
    pub extra: Value,
}

#[derive(Default)]
pub struct World {
    pub comments: BTreeMap<u64, Comment>,
    /// What to answer instead, for the paths that start with the key. The longest key wins. A string is sent as it is.
    pub overrides: BTreeMap<String, (u16, HeaderMap, Value)>,
    /// Paths with their queries.
    pub requests: Vec<String>,
}

/// The server stops when this is dropped.
pub struct Sites {
    pub origin: String,
    start: DateTime<Utc>,
    world: Arc<Mutex<World>>,
    server: JoinHandle<()>,
}

impl Sites {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let world = Arc::<Mutex<World>>::default();
        let router = Router::new().fallback(answer).with_state(world.clone());
        let start = Utc::now().trunc_subsecs(0) - TimeDelta::hours(1);
        Self { origin, start, world, server: tokio::spawn(async { axum::serve(listener, router).await.unwrap() }) }
    }

    pub fn settings(&self) -> BTreeMap<String, String> {
        sources_at(&self.origin)
    }

    /// Comments are a second apart, in the order of their ids, from an hour ago.
    pub fn time_of(&self, id: u64) -> DateTime<Utc> {
        self.start + TimeDelta::seconds(id.cast_signed())
    }

    pub fn post(&self, id: u64, by: &str) {
        self.put(id, None, by, "", json!({}));
    }

    pub fn comment(&self, id: u64, parent: u64, by: &str, text: &str) {
        self.put(id, Some(parent), by, text, json!({}));
    }

    pub fn put(&self, id: u64, parent: Option<u64>, by: &str, text: &str, extra: Value) {
        let text = format!("{text}\n\n{THEIR_WORDS}");
        let comment = Comment { id, parent, by: by.into(), text, at: self.time_of(id), extra };
        self.world.lock().unwrap().comments.insert(id, comment);
    }

    pub fn delete(&self, id: u64) {
        self.world.lock().unwrap().comments.get_mut(&id).unwrap().by.clear();
    }

    pub fn answer_with(&self, path: &str, status: u16, headers: &[(&'static str, &str)], body: Value) {
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        self.world.lock().unwrap().overrides.insert(path.into(), (status, headers, body));
    }

    pub fn recover(&self) {
        self.world.lock().unwrap().overrides.clear();
    }

    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.world.lock().unwrap().requests)
    }
}

impl Drop for Sites {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn answer(
    State(world): State<Arc<Mutex<World>>>,
    Query(query): Query<HashMap<String, String>>,
    uri: Uri,
) -> Response {
    let mut world = world.lock().unwrap();
    world.requests.push(uri.to_string());
    if let Some((_, (status, headers, body))) = world.overrides.iter().rfind(|(path, _)| uri.path().starts_with(*path))
    {
        let text = body.as_str().map_or_else(|| body.to_string(), str::to_owned);
        return (StatusCode::from_u16(*status).unwrap(), headers.clone(), text).into_response();
    }
    let segments: Vec<_> = uri.path().split('/').skip(1).collect();
    answers::to(&world, &segments, &query).unwrap_or_else(|| StatusCode::NOT_FOUND.into_response())
}
