//! What leads from an author to their posts. It holds only hashes, and a rebuild can work all of it out again.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::domain::ids::OpportunityId;

/// This many ids keep the item under 1 KB, the size of a write unit.
const POSTS_IN_ITEM: usize = 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Person {
    /// See [`super::author::Author::id`].
    pub id: OpportunityId,
    pub version: u32,
    /// Whether they asked us to stop, anywhere. A new post of theirs learns that from here in one read.
    pub refuses: bool,
    /// The opportunities that have ever had this author. Nothing is taken out, so readers check each one.
    pub posts: BTreeSet<OpportunityId>,
    /// Further posts are listed in items of their own.
    pub has_more_posts: bool,
    /// Those of the further posts that are still to be written.
    #[serde(skip)]
    pub new_further_posts: BTreeSet<OpportunityId>,
}

pub type People = BTreeMap<OpportunityId, Person>;

impl Person {
    /// Someone of whom nothing is stored.
    pub fn unknown(id: OpportunityId) -> Self {
        Self {
            id,
            version: 0,
            refuses: false,
            posts: BTreeSet::new(),
            has_more_posts: false,
            new_further_posts: BTreeSet::new(),
        }
    }

    pub fn add_post(&mut self, post: OpportunityId) {
        if self.posts.len() < POSTS_IN_ITEM || self.posts.contains(&post) {
            self.posts.insert(post);
        } else {
            self.has_more_posts = true;
            self.new_further_posts.insert(post);
        }
    }
}
