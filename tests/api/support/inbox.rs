//! Filling an inbox without a watch.

use std::time::Duration;

use growthlog::calls::inbox;
use growthlog::domain::ids::WatchId;
use growthlog::sources::Item;
use tokio::time::Instant;

use super::TestApp;

impl TestApp {
    /// Each post is a URL and its author. They get as much text as a source usually gives.
    pub async fn take_in(&self, posts: impl Iterator<Item = (String, String)>) {
        let item = |(url, author)| Item {
            url,
            title: "Is there a light CRM for a freelancer with about fifty clients?".into(),
            excerpt: "My spreadsheet keeps losing follow-ups. ".repeat(7),
            posted_at: None,
            author: Some(author),
            own_id: None,
        };
        let records = self.app.store.records(self.project().await);
        let watch = WatchId("wat_1".into());
        let deadline = Instant::now() + Duration::from_secs(600);
        let posts = posts.map(item).collect();
        assert!(inbox::take_in(&self.app, &self.workspace, &records, &watch, posts, deadline).await.unwrap());
    }
}
