//! Counting the inbox for the briefing, which can't afford the two queries for each post that the list takes.
//!
//! It applies the list's rule to what one batch reads: each post's own record, the top of its thread, and what the
//! agenda names in that thread. Only the claims and refusals that the agenda names are read. If that leaves a post in
//! doubt, the post is judged as the list judges it.

use std::collections::{BTreeMap, BTreeSet};

use super::{MAX_EXAMINED, is_shown, shown, survey_of};
use crate::calls::survey::Inquiry;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::subject::Target;
use crate::domain::people::advice::{Facts, Rules};
use crate::domain::people::playbook::{About, Note};
use crate::domain::time::Time;
use crate::domain::watch::inbox::InboxItem;
use crate::error::Result;
use crate::store::{Agenda, Background, Batch, PostRecords, Records, Want};

/// How many items are read at a time: a full count, with some to spare for those that are hidden.
pub const GLANCED: usize = 120;

/// Some of the inbox's items, with the records that could hide them.
pub struct Glance<'a> {
    records: &'a Records,
    agenda: &'a Agenda,
    now: Time,
    posts: Vec<(InboxItem, Target)>,
    /// The opportunities that were looked for in the posts' threads.
    in_threads: BTreeSet<OpportunityId>,
    batch: Batch,
    /// Where the items after these begin.
    next_before: Option<String>,
}

struct Post {
    item: InboxItem,
    facts: Facts,
    /// Whether something was logged in its thread that the batch does not show in full.
    is_in_doubt: bool,
}

impl<'a> Glance<'a> {
    /// One round trip. `items` are the inbox's next [`GLANCED`].
    pub async fn read(records: &'a Records, agenda: &'a Agenda, items: Vec<InboxItem>, now: Time) -> Result<Self> {
        let salt = &records.project.salt;
        let next_before = items.get(GLANCED - 1).map(InboxItem::position);
        let mut posts = Vec::new();
        let mut in_threads = BTreeSet::new();
        let mut wants = Vec::new();
        for item in items.into_iter().filter(|item| item.expires_at() > now) {
            let target = item.target();
            let id = target.id(salt);
            if agenda.may_be_barred(&id) {
                wants.push(Want::Mark(id.clone()));
            }
            let mut people = item.owners(salt);
            if let Target::Subject(subject) = &target {
                people.extend(subject.ids(salt));
            }
            wants.extend(people.into_iter().filter(|person| agenda.may_be_barred(person)).map(Want::Person));
            in_threads.extend(agenda.listed().filter(|other| other.thread_prefix() == id.thread_prefix()).cloned());
            in_threads.extend(target.place().map(|place| OpportunityId::new(salt, &place.thread, "")));
            in_threads.insert(id);
            posts.push((item, target));
        }
        wants.extend(in_threads.iter().cloned().map(Want::OpportunityWithoutNote));
        let batch = records.eventually_consistent().get(wants).await?;
        Ok(Self { records, agenda, now, posts, in_threads, batch, next_before })
    }

    /// Counts up to `most`, and goes on to older items if too many of these are hidden. `refusing` is from
    /// [`Records::unsettled_refusals`].
    pub async fn count(
        mut self,
        background: &Background,
        refusing: &BTreeSet<OpportunityId>,
        most: usize,
    ) -> Result<usize> {
        let mut count = self.count_these(background, refusing).await?;
        let mut examined = GLANCED;
        while count < most && examined < MAX_EXAMINED && self.next_before.is_some() {
            let older = self.records.inbox(self.next_before.as_deref(), GLANCED).await?;
            self = Self::read(self.records, self.agenda, older, self.now).await?;
            count += self.count_these(background, refusing).await?;
            examined += GLANCED;
        }
        Ok(count.min(most))
    }

    async fn count_these(&self, background: &Background, refusing: &BTreeSet<OpportunityId>) -> Result<usize> {
        let mut posts = Vec::new();
        for (item, target) in &self.posts {
            posts.push(self.post(item, target, background, refusing)?);
        }
        let rules = self.rules(&posts, &background.notes).await?;
        posts.retain(|post| is_shown(self.records, &post.facts, &rules, self.now));
        let (doubtful, certain): (Vec<_>, Vec<_>) = posts.into_iter().partition(|post| post.is_in_doubt);
        let doubtful = doubtful.into_iter().map(|post| post.item).collect();
        Ok(certain.len() + shown(self.records, doubtful, self.now).await?.len())
    }

    fn post(
        &self,
        item: &InboxItem,
        target: &Target,
        background: &Background,
        refusing: &BTreeSet<OpportunityId>,
    ) -> Result<Post> {
        let salt = &self.records.project.salt;
        let id = target.id(salt);
        let in_thread = self.in_threads.iter().filter(|other| other.thread_prefix() == id.thread_prefix());
        let thread = self.batch.opportunities(&Vec::from_iter(in_thread.cloned()))?;
        let is_in_doubt = background.referenced_threads.contains(id.thread_prefix())
            || thread.iter().any(|other| other.merged_into.is_some() || other.state.counts.actions > 0);

        let record = self.batch.opportunity(&id)?;
        let root = record.clone().filter(Opportunity::is_live);
        let found = PostRecords { record, root, thread, ..PostRecords::default() };
        let inquiry = Inquiry { target, found: &found, author: item.given_author() };
        let facts = inquiry.facts(&self.batch, refusing, salt, self.now)?;
        Ok(Post { item: item.clone(), facts, is_in_doubt })
    }

    /// It reads only if one of the posts is in a community with a `max_per_week`, whose pace must then be counted.
    async fn rules(&self, posts: &[Post], notes: &[Note]) -> Result<Rules> {
        let notes: BTreeMap<_, _> = notes.iter().map(|note| (note.about.key(), &note.content)).collect();
        let mut one_post_of_each = BTreeMap::new();
        for post in posts {
            one_post_of_each.extend(post.facts.ruled_by().into_iter().map(|name| (name, &post.item)));
        }
        let mut rules = Rules::default();
        let mut paced = Vec::new();
        for (name, item) in one_post_of_each {
            let Some(&note) = notes.get(&About::Community(name.clone()).key()) else { continue };
            if note.max_per_week.is_some() {
                paced.push(item.clone());
            }
            rules.notes.insert(name.clone(), note.clone());
        }
        rules.paces = survey_of(self.records, &paced, self.now).await?.rules.paces;
        Ok(rules)
    }
}
