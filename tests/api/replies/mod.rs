//! The watch on replies, against a stand-in for the four sites.

mod answers;
mod coverage;
mod once;
mod pace;
mod rule;
mod sites;
mod stopping;
mod waiting;

use chrono::TimeDelta;
use serde_json::{Value, json};

use self::sites::Sites;
use crate::support::TestApp;

const ISSUE: &str = "https://github.com/acme/app/issues/1";

/// A project that watches for replies, and the sites.
pub struct Watching {
    pub app: TestApp,
    sites: Sites,
}

impl Watching {
    pub async fn new() -> Self {
        Self::with(&[]).await
    }

    async fn with(settings: &[(&str, &str)]) -> Self {
        let sites = Sites::start().await;
        let mut all = sites.settings();
        all.extend(settings.iter().map(|(name, value)| (name.to_string(), value.to_string())));
        let app = TestApp::with(all).await;
        app.ok("track", json!({ "type": "watch", "replies": true })).await;
        Self { app, sites }
    }

    /// Logs that we wrote `published` in the thread at `url`, and returns the opportunity's id.
    async fn wrote(&self, url: &str, published: &str) -> Value {
        let action = json!({ "direction": "out", "url": published });
        self.app.log(json!({ "url": url, "action": action, "stage": "contacted" })).await["opportunity"]["id"].take()
    }

    /// A story by `op`, a comment of ours on it that is logged, and a reply by `ann`. Returns the opportunity's id.
    pub async fn answered_on_hackernews(&self, story: u64) -> Value {
        self.sites.post(story, "op");
        self.sites.comment(story + 1, story, "us", "");
        self.sites.comment(story + 2, story + 1, "ann", "");
        self.wrote(&item(story), &item(story + 1)).await
    }

    /// The run that comes by itself, at most an hour and a half later.
    async fn next_run(&self) {
        self.app.advance(TimeDelta::minutes(91));
        assert_eq!(self.app.tick().await.failed, 0);
    }

    /// The permalinks of all that has been noticed, after one more run.
    pub async fn look(&self) -> Vec<String> {
        assert_eq!(self.app.tick_all().await.failed, 0);
        permalinks(&self.app).await
    }

    async fn health(&self) -> Value {
        self.app.ok("list_inbox", json!({})).await["watches"][0].take()
    }
}

/// The actions that the watch has logged and that are not undone, in the order that the replies were written.
async fn noticed(app: &TestApp) -> Vec<Value> {
    let mut actions = app.all("list_actions", "actions", json!({ "limit": 100 })).await;
    actions.retain(|action| action["credential"] == "growthlog" && action["undone"] == false);
    actions.sort_by_key(|action| action["occurred_at"].to_string());
    actions
}

async fn permalinks(app: &TestApp) -> Vec<String> {
    noticed(app).await.iter().map(|action| action["url"].as_str().unwrap().to_owned()).collect()
}

pub fn item(id: u64) -> String {
    format!("https://news.ycombinator.com/item?id={id}")
}

fn issue_comment(id: u64) -> String {
    format!("{ISSUE}#issuecomment-{id}")
}

fn bluesky_post(account: &str, id: u64) -> String {
    format!("https://bsky.app/profile/{account}/post/3k{id}")
}
