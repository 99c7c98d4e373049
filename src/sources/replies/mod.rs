//! Reading the threads that our posts are in. Each source's file turns what its API says into a [`Thread`].

mod bluesky;
mod github;
mod hackernews;
mod stackexchange;

use std::time::Duration;

use futures_util::future::BoxFuture;
use reqwest::RequestBuilder;
use tokio::time::{Instant, sleep, timeout};

use super::http::{Answer, Http};
use super::{Failure, Signal, Sources};
use crate::domain::replies::post::{PostBatch, Venue};
use crate::domain::replies::thread::{Thread, Writer};
use crate::domain::text::one_line;
use crate::domain::watch::quota::Quota;

const PAGE_SIZE: usize = 100;
/// One look reads at most this many pages of a list.
const MAX_PAGES: usize = 5;
const MAX_NAME_CHARS: usize = 100;

/// What keeps a look within its source's quota.
pub trait Permit: Sync {
    /// Takes one request from the quota, and says whether there was room for it.
    fn allows_request(&self) -> BoxFuture<'_, bool>;
}

impl Sources {
    /// The threads of the batch's posts. A post that is deleted or private is in none of them, which is no failure.
    /// It waits out a pause that the source asks for only if that ends before `deadline`.
    pub async fn threads(
        &self,
        batch: &PostBatch,
        permit: &dyn Permit,
        deadline: Instant,
    ) -> Result<Vec<Thread>, Failure> {
        let look = &Look { http: &self.http, permit, deadline };
        let thread = match &batch.venue {
            Venue::HackernewsItem(id) => hackernews::thread(&self.hackernews, look, *id).await?,
            Venue::BlueskyPost { account, key } => bluesky::thread(&self.bluesky, look, account, key).await?,
            Venue::GithubIssue { repository, number } => {
                github::thread(&self.github, look, batch, repository, *number).await?
            }
            Venue::StackexchangeSite(host) => {
                return stackexchange::threads(&self.stackexchange, look, batch, host).await;
            }
        };
        Ok(vec![thread])
    }

    /// Only GitHub counts these requests apart from searches.
    pub fn thread_quota(&self, signal: Signal) -> Quota {
        if signal == Signal::Github { self.github.core_quota() } else { self.search_quota(signal) }
    }
}

/// The requests for one batch.
struct Look<'a> {
    http: &'a Http,
    permit: &'a dyn Permit,
    deadline: Instant,
}

impl Look<'_> {
    fn get(&self, url: String) -> RequestBuilder {
        self.http.client().get(url)
    }

    async fn ask(&self, request: RequestBuilder) -> Result<Answer, Failure> {
        if !self.permit.allows_request().await {
            return Err(Failure::rate_limited(None));
        }
        self.ask_outside_quota(request).await
    }

    async fn ask_outside_quota(&self, request: RequestBuilder) -> Result<Answer, Failure> {
        timeout(self.http.timeout, Answer::to(request)).await.unwrap_or_else(|_| Err(Failure::timeout()))
    }

    /// Waits for that long. If the deadline would pass meanwhile, it returns false at once.
    async fn wait(&self, seconds: u64) -> bool {
        let pause = Duration::from_secs(seconds);
        let has_time = pause < self.deadline.saturating_duration_since(Instant::now());
        if has_time {
            sleep(pause).await;
        }
        has_time
    }
}

/// The name is a stranger's text, and goes into an action's summary.
fn writer(id: &str, name: &str, is_bot: bool) -> Writer {
    Writer { id: id.into(), name: one_line(name, MAX_NAME_CHARS), is_bot }
}
