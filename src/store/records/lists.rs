//! Reading the indexes. They lag, so they give only candidates: callers read the items and judge those.

use futures_util::future::try_join_all;

use super::{Records, Want};
use crate::domain::ids::{ActionId, LinkCode, OpportunityId};
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::item::{self, Item};
use crate::store::keys::{self, Key, Lane, Range};
use crate::store::schema::TIMELINE;

#[derive(Clone, Copy, Debug)]
pub enum Timeline {
    Opportunities,
    Actions,
    Links,
}

/// An entry of an index.
#[derive(Debug)]
pub struct Listed {
    position: String,
    item: Item,
}

impl Timeline {
    fn lanes(self) -> &'static [Lane] {
        match self {
            Self::Opportunities => &[Lane::Opportunities, Lane::Both],
            Self::Actions => &[Lane::Actions, Lane::OurActions, Lane::Both],
            Self::Links => &[Lane::Links],
        }
    }
}

impl Listed {
    pub(super) fn at(position: String, item: Item) -> Self {
        Self { position, item }
    }

    fn in_timeline(item: Item) -> Self {
        Self::at(item::text(&item, TIMELINE.sort).unwrap_or_default().to_owned(), item)
    }

    /// Where it stands in its list, for the next page to start from.
    pub fn position(&self) -> &str {
        &self.position
    }

    /// When its record was recorded, for an entry of the timeline.
    pub fn time(&self) -> Time {
        keys::time_at(self.position())
    }

    /// False for the lingering entry of something that was forgotten, and then made again at `time`.
    pub fn is_at(&self, time: Time) -> bool {
        self.position().contains(&keys::timeline_start(time))
    }

    /// The id that the opportunity is stored under, which finds it in one read.
    pub fn opportunity(&self) -> OpportunityId {
        OpportunityId(self.id())
    }

    /// An opportunity's entry also stands for the action that opened it.
    pub fn action(&self) -> ActionId {
        let id = keys::id_at(self.position()).to_owned();
        if id.starts_with("opp_") { OpportunityId(id).action(1) } else { ActionId(id) }
    }

    pub fn want_action(&self) -> Want {
        Want::KnownEvent { id: self.action(), is_outcome_only: keys::is_outcome_only(&Key::of(&self.item)) }
    }

    pub fn link(&self) -> LinkCode {
        LinkCode(self.id())
    }

    pub fn url(&self) -> Option<&str> {
        item::text(&self.item, "url")
    }

    pub fn channel(&self) -> Option<&str> {
        item::text(&self.item, "channel")
    }

    /// Only the timeline's entries show a channel, so an entry of the agenda may be of any channel.
    pub fn may_have_channel(&self, channel: &str) -> bool {
        !self.item.contains_key(TIMELINE.sort) || self.channel() == Some(channel)
    }

    fn id(&self) -> String {
        keys::id_in(&Key::of(&self.item))
    }
}

impl Records {
    /// The newest first, from `before` back to `since`.
    pub async fn timeline(
        &self,
        of: Timeline,
        before: Option<&str>,
        since: Option<Time>,
        limit: usize,
    ) -> Result<Vec<Listed>> {
        let bounded = |lane: &Lane| {
            let range = keys::timeline(&self.project.id, *lane).descending().before(before.unwrap_or_default());
            range.after(&since.map(keys::timeline_start).unwrap_or_default())
        };
        let items = self.query_each(of.lanes().iter().map(bounded).collect(), limit).await?;
        let mut listed: Vec<_> = items.into_iter().map(Listed::in_timeline).collect();
        listed.sort_by(|a, b| b.position().cmp(a.position()));
        listed.truncate(limit);
        Ok(listed)
    }

    /// The oldest first, from `since` on.
    pub async fn timeline_from(&self, of: Timeline, since: Time, limit: usize) -> Result<Vec<Listed>> {
        let start = keys::timeline_start(since);
        let ranges = of.lanes().iter().map(|lane| keys::timeline(&self.project.id, *lane).after(&start));
        let items = self.query_each(ranges.collect(), limit).await?;
        let mut listed: Vec<_> = items.into_iter().map(Listed::in_timeline).collect();
        listed.sort_by(|a, b| a.position().cmp(b.position()));
        listed.truncate(limit);
        Ok(listed)
    }

    /// The newest first: the actions of ours since then, and those that opened an opportunity, which may be ours.
    /// `limit` holds for each of the two kinds.
    pub async fn written_to_since(&self, since: Time, limit: usize) -> Result<Vec<Listed>> {
        let start = keys::timeline_start(since);
        let ranges = [Lane::Both, Lane::OurActions].map(|lane| keys::timeline(&self.project.id, lane).after(&start));
        let items = self.query_each(ranges.map(Range::descending).into(), limit).await?;
        let mut listed: Vec<_> = items.into_iter().map(Listed::in_timeline).collect();
        listed.sort_by(|a, b| b.position().cmp(a.position()));
        Ok(listed)
    }

    pub(super) async fn query_each(&self, ranges: Vec<Range>, limit: usize) -> Result<Vec<Item>> {
        let pages = try_join_all(ranges.into_iter().map(|range| self.store.table.query(range, limit))).await?;
        Ok(pages.into_iter().flatten().collect())
    }
}
