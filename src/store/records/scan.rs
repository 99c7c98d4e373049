//! Going through a project's opportunities and events together, in the order of their ids.
//!
//! An event's id begins with its opportunity's hash, so the three ranges that hold them are in the same order. They
//! are read side by side, and no more than two pages of each are held at a time.

use std::collections::{HashMap, VecDeque};

use futures_util::future::try_join3;

use super::{Records, codec, texts};
use crate::domain::ids::owner_hash;
use crate::error::Result;
use crate::store::item::{self, Item};
use crate::store::keys::{self, Key, Range};

/// In items. Ordinary ones come to half a megabyte.
const PAGE: usize = 1000;
/// In items, until it is known how large they are. Long notes can make one ten times the ordinary size.
const FIRST_PAGE: usize = 400;
const PAGE_BYTES: usize = 600 << 10;

pub struct Scan<'a> {
    records: &'a Records,
    /// Opportunities, then the events that shape them, then outcome-only actions.
    lanes: [Lane; 3],
    /// The size of the records that have been taken, without their keys.
    pub bytes: usize,
}

pub struct Scanned {
    /// The id that it was found under.
    pub id: String,
    pub item: Item,
}

struct Lane {
    /// What is still to be read. `None` at the end.
    unread: Option<Range>,
    page_size: usize,
    ahead: VecDeque<Scanned>,
}

impl<'a> Scan<'a> {
    /// From the hash `first` up to `end`, which is left out.
    pub fn new(records: &'a Records, first: &str, end: Option<&str>) -> Self {
        let ranges = keys::hashed_ranges(&records.project.id, first, end);
        let lanes = ranges.map(|range| Lane { unread: Some(range), page_size: FIRST_PAGE, ahead: VecDeque::new() });
        Self { records, lanes, bytes: 0 }
    }

    /// The hash of the next opportunity or loose action.
    pub async fn next_hash(&mut self) -> Result<Option<String>> {
        self.fill().await?;
        let heads = self.lanes.iter().filter_map(|lane| lane.ahead.front());
        Ok(heads.map(|head| owner_hash(&head.id)).min().map(str::to_owned))
    }

    /// To be called once after [`Scan::next_hash`], before the events are taken.
    pub fn take_opportunity(&mut self, hash: &str) -> Option<Scanned> {
        self.take(0, hash)
    }

    pub async fn take_event(&mut self, hash: &str) -> Result<Option<Scanned>> {
        self.fill().await?;
        Ok(self.take(1, hash).or_else(|| self.take(2, hash)))
    }

    fn take(&mut self, lane: usize, hash: &str) -> Option<Scanned> {
        let taken = self.lanes[lane].ahead.pop_front_if(|head| owner_hash(&head.id) == hash)?;
        self.bytes += texts::record_size(&taken.item);
        Some(taken)
    }

    /// When one lane has run dry, the others that are low are read in the same round trip.
    async fn fill(&mut self) -> Result<()> {
        while self.lanes.iter().any(|lane| lane.ahead.is_empty() && lane.unread.is_some()) {
            let records = self.records;
            let [opportunities, events, outcomes] = &mut self.lanes;
            Box::pin(try_join3(opportunities.top_up(records), events.top_up(records), outcomes.top_up(records)))
                .await?;
            // The embedded store answers without ever waiting, which would keep other calls out until the end.
            tokio::task::yield_now().await;
        }
        Ok(())
    }
}

impl Lane {
    async fn top_up(&mut self, records: &Records) -> Result<()> {
        if self.ahead.len() > self.page_size / 2 {
            return Ok(());
        }
        let Some(range) = self.unread.take() else { return Ok(()) };
        let items = records.store.table.query(range.clone(), self.page_size).await?;
        if let Some(last) = items.get(self.page_size - 1) {
            self.unread = Some(range.after(&Key::of(last).sk));
            let average_size = items.iter().map(item::stored_size).sum::<usize>() / items.len();
            self.page_size = (PAGE_BYTES / average_size).clamp(1, PAGE);
        }

        let pointers = items.iter().filter(|item| codec::moved_to(item).is_some());
        let mut moved: HashMap<Key, Item> = pointers.map(|pointer| (Key::of(pointer), pointer.clone())).collect();
        records.follow_pointers(&mut moved).await?;
        for item in items {
            let key = Key::of(&item);
            let item = if codec::moved_to(&item).is_some() { moved.remove(&key) } else { Some(item) };
            self.ahead.extend(item.map(|item| Scanned { id: keys::id_in(&key), item }));
        }
        Ok(())
    }
}
