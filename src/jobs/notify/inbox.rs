//! Finding the threads that have come into the inbox, and are still worth a look.

use std::cmp::Reverse;

use crate::calls::inbox::shown;
use crate::domain::notification::outbox::{List, ListName, Mention};
use crate::domain::notification::{Target, Topic};
use crate::domain::time::{Time, sortable};
use crate::domain::watch::inbox::InboxItem;
use crate::error::Result;
use crate::jobs::run::Run;
use crate::store::Records;

/// Judging a thread takes a query, so a run judges this many at most.
const MAX_JUDGED: usize = 200;
/// If more threads than this are new, a digest looks only at those that came in first.
const MAX_LISTED: usize = 1000;

pub async fn collect(run: &Run<'_>, records: &Records, target: &mut Target) -> Result<()> {
    if !target.wants(Topic::Match) || !target.outbox.has_room() {
        return Ok(());
    }
    let now = run.app.now();
    let position = &mut target.in_inbox;
    let mut arrivals = records.inbox_arrivals(&sortable(position.from), position.to_list(MAX_JUDGED)).await?;
    arrivals.retain(|item| position.pass(item.came_at, &item.id.0));
    // The list may have been cut after the last of these. Only a run that finds none knows that it is at the end.
    position.advance(arrivals.last().map_or(now, |last| last.came_at), now);
    arrivals.sort_by_cached_key(|item| Reverse(item.position()));
    let matches = mentions(records, arrivals, now).await?;
    target.announce(Topic::Match, matches, &records.project, run.base_url, now);
    Ok(())
}

/// For a digest: the newest posts of those that came in since then.
pub async fn new_since(records: &Records, since: Option<Time>, most_rows: usize, now: Time) -> Result<List<Mention>> {
    let mut arrivals = records.inbox_arrivals(&sortable(since.unwrap_or_default()), MAX_LISTED).await?;
    let is_uncounted = arrivals.len() > MAX_JUDGED;
    arrivals.sort_by_cached_key(|item| Reverse(item.position()));
    arrivals.truncate(MAX_JUDGED);
    Ok(List { is_uncounted, ..List::cut(ListName::New, mentions(records, arrivals, now).await?, most_rows) })
}

async fn mentions(records: &Records, items: Vec<InboxItem>, now: Time) -> Result<Vec<Mention>> {
    let mention = |item: &InboxItem| Mention { inbox_item: Some(item.seen()), ..Mention::default() };
    Ok(shown(records, items, now).await?.iter().map(mention).collect())
}
