//! Finding what we have published lately, for the watch on replies.

use std::collections::BTreeSet;

use super::{Records, Want, codec};
use crate::domain::replies::post::{OurPost, Published};
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::item::Item;
use crate::store::keys;

impl Records {
    /// What we published since then. The index only names the actions, and the latest `limit` of them are read and judged.
    pub async fn our_posts_since(&self, since: Time, limit: usize) -> Result<Published> {
        let mut listed = self.written_to_since(since, limit + 1).await?;
        let is_cut = listed.len() > limit;
        listed.truncate(limit);
        let wanted: BTreeSet<_> =
            listed.iter().map(|it| keys::event_in(&self.project.id, &it.action(), false)).collect();
        let mut published = Published { is_cut, ..Published::default() };
        let take = |item: &Item| {
            published.add(&codec::event(item)?, since, &self.project.salt);
            Ok(())
        };
        self.each_item(wanted.into_iter().collect(), take).await?;
        self.add_authors(&mut published.posts).await?;
        Ok(published)
    }

    /// Where our `action.url` is the opportunity's own post, this fills in the author that the opportunity was given.
    async fn add_authors(&self, posts: &mut [OurPost]) -> Result<()> {
        let own_posts = posts.iter().filter(|post| post.own_post.is_some());
        let ids: BTreeSet<_> = own_posts.filter_map(|post| post.opportunity.clone()).collect();
        let batch = self.get(ids.into_iter().map(Want::OpportunityWithoutNote).collect()).await?;
        for post in posts {
            if let (Some(own_post), Some(id)) = (&mut post.own_post, &post.opportunity) {
                own_post.author = batch.opportunity(id)?.and_then(|it| it.state.author).map(|author| author.name());
            }
        }
        Ok(())
    }
}
