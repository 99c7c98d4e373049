//! The services that are searched for conversations: a search goes out, and items or a failure come back.

mod bluesky;
mod brave;
mod failure;
pub mod feed;
mod github;
mod hackernews;
mod http;
mod item;
mod replies;
mod shared;
mod stackexchange;

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use futures_util::future::join_all;
use tokio::time::{Instant, timeout_at};

use self::bluesky::Bluesky;
use self::brave::Brave;
pub use self::failure::Failure;
use self::github::Github;
use self::hackernews::Hackernews;
use self::http::Http;
pub use self::item::Item;
pub use self::replies::Permit;
pub use self::shared::SharedState;
use self::stackexchange::Stackexchange;
pub use crate::domain::watch::Signal;
use crate::domain::watch::quota::Quota;
pub use crate::domain::watch::reason::Reason;

const DEFAULT_TIMEOUT_MS: u64 = 8_000;
/// Leaves time to answer before the gateway gives up at 30 s.
const MAX_TIMEOUT_MS: u64 = 20_000;

/// What to look for. Only web and news searches read `site`, `country` and `language`, and they don't read `until`.
#[derive(Clone, Debug, Default)]
pub struct Search {
    pub query: String,
    pub since: Option<DateTime<Utc>>,
    /// The whole of this second is included.
    pub until: Option<DateTime<Utc>>,
    pub limit: usize,
    pub site: Option<String>,
    pub country: Option<String>,
    pub language: Option<String>,
}

impl Search {
    /// The limit as a parameter, for a source whose pages hold at most `most` items.
    fn page_size(&self, most: usize) -> String {
        self.limit.clamp(1, most).to_string()
    }
}

/// Every source, with what it remembers between calls. Make one for the process.
pub struct Sources {
    http: Http,
    hackernews: Hackernews,
    github: Github,
    stackexchange: Stackexchange,
    bluesky: Bluesky,
    brave: Brave,
}

impl Sources {
    /// `setting` looks up an environment variable. No client is built until the first search.
    pub fn new(setting: impl Fn(&str) -> Option<String>, state: Arc<dyn SharedState>) -> Self {
        let setting = |name: &str| setting(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let origin = |name: &str| {
            setting(&format!("GROWTHLOG_SOURCE_{name}_URL")).map(|url| url.trim_end_matches('/').to_owned())
        };
        let timeout = timeout(setting("GROWTHLOG_SOURCE_TIMEOUT_MS"));
        Self {
            http: Http::new(timeout),
            hackernews: Hackernews::new(origin("HACKERNEWS")),
            github: Github::new(origin("GITHUB"), setting("GROWTHLOG_GITHUB_TOKEN")),
            stackexchange: Stackexchange::new(
                origin("STACKEXCHANGE"),
                setting("GROWTHLOG_STACKEXCHANGE_KEY"),
                state.clone(),
            ),
            bluesky: Bluesky::new(
                origin("BLUESKY"),
                setting("GROWTHLOG_BLUESKY_HANDLE"),
                setting("GROWTHLOG_BLUESKY_APP_PASSWORD"),
                state,
            ),
            brave: Brave::new(origin("BRAVE"), setting("GROWTHLOG_BRAVE_KEY")),
        }
    }

    /// Asks the sources side by side under one deadline, and answers in the order of `which`.
    pub async fn signals(&self, which: &[Signal], search: &Search) -> Vec<(Signal, Result<Vec<Item>, Failure>)> {
        let deadline = self.deadline();
        join_all(which.iter().map(|&signal| async move { (signal, self.signal(signal, search, deadline).await) })).await
    }

    pub async fn search(&self, signal: Signal, search: &Search) -> Result<Vec<Item>, Failure> {
        self.signal(signal, search, self.deadline()).await
    }

    /// How many searches the source allows this server, as its docs say.
    pub fn search_quota(&self, signal: Signal) -> Quota {
        match signal {
            Signal::Hackernews => hackernews::QUOTA,
            Signal::Github => self.github.search_quota(),
            Signal::Stackexchange => self.stackexchange.quota(),
            Signal::Bluesky => bluesky::QUOTA,
        }
    }

    pub async fn web(&self, search: &Search) -> Result<Vec<Item>, Failure> {
        bounded("brave", search, self.deadline(), self.brave.web(&self.http, search)).await
    }

    pub async fn news(&self, search: &Search) -> Result<Vec<Item>, Failure> {
        bounded("brave", search, self.deadline(), self.brave.news(&self.http, search)).await
    }

    pub fn has_brave(&self) -> bool {
        self.brave.has_key()
    }

    async fn signal(&self, signal: Signal, search: &Search, deadline: Instant) -> Result<Vec<Item>, Failure> {
        let http = &self.http;
        match signal {
            Signal::Hackernews => bounded("hackernews", search, deadline, self.hackernews.search(http, search)).await,
            Signal::Github => bounded("github", search, deadline, self.github.search(http, search)).await,
            Signal::Stackexchange => {
                bounded("stackexchange", search, deadline, self.stackexchange.search(http, search)).await
            }
            Signal::Bluesky => bounded("bluesky", search, deadline, self.bluesky.search(http, search)).await,
        }
    }

    fn deadline(&self) -> Instant {
        Instant::now() + self.http.timeout
    }
}

/// Holds one source to the deadline and the limit.
async fn bounded(
    source: &str,
    search: &Search,
    deadline: Instant,
    asking: impl Future<Output = Result<Vec<Item>, Failure>>,
) -> Result<Vec<Item>, Failure> {
    let mut items = timeout_at(deadline, asking)
        .await
        .unwrap_or_else(|_| Err(Failure::timeout().after_sending()))
        .inspect_err(|failure| tracing::warn!(source, reason = ?failure.reason, "{}", failure.error))?;
    items.truncate(search.limit);
    Ok(items)
}

fn timeout(setting: Option<String>) -> Duration {
    Duration::from_millis(match setting.map(|text| text.parse()) {
        None => DEFAULT_TIMEOUT_MS,
        Some(Ok(ms @ 1..=MAX_TIMEOUT_MS)) => ms,
        Some(_) => {
            tracing::warn!(
                "GROWTHLOG_SOURCE_TIMEOUT_MS must be from 1 to {MAX_TIMEOUT_MS}: using {DEFAULT_TIMEOUT_MS}."
            );
            DEFAULT_TIMEOUT_MS
        }
    })
}
