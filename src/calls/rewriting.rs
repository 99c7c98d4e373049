//! Changing or erasing more events than one transaction holds, together with their links and figures.

use std::collections::BTreeMap;

use tokio::task::yield_now;

use super::Call;
use crate::domain::change::Change;
use crate::domain::ids::{LinkCode, OpportunityId};
use crate::domain::link::Link;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::error::Result;
use crate::store::{Attempt, Records, Want, room_in};

const EVENTS_AT_ONCE: usize = 90;
/// One more event can take its own item, a link with its tally, a share, and the counters of four names.
const ITEMS_FOR_AN_EVENT: usize = 8;

/// Changes or erases events in a way that leaves their opportunities' states as they are.
/// False if it stopped early because one of them was changed by someone else, so that they must be read again.
pub(super) async fn replace_all(
    call: &Call<'_>,
    mut events: &[Event],
    owner: Option<&OpportunityId>,
    replacement: fn(&Event) -> Option<Event>,
) -> Result<bool> {
    let records = &call.records;
    while !events.is_empty() {
        let next = &events[..events.len().min(EVENTS_AT_ONCE)];
        let attempt = |is_retry: bool| async move {
            if is_retry && !are_unchanged(records, next).await? {
                return Ok(Attempt::Done(None));
            }
            let (change, count) = replace_some(records, next, owner, replacement).await?;
            if records.commit(&change).await? {
                return Ok(Attempt::Done(Some(count)));
            }
            Ok(Attempt::Again { state: true, cause: "contention".into() })
        };
        let Some(count) = call.app.store.retry(false, attempt).await? else { return Ok(false) };
        events = &events[count..];
        yield_now().await;
    }
    Ok(true)
}

async fn are_unchanged(records: &Records, events: &[Event]) -> Result<bool> {
    let batch = records.get(events.iter().map(|event| Want::Event(event.id.clone())).collect()).await?;
    for event in events {
        if batch.event(&event.id)?.as_ref() != Some(event) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The change for as many of the first events as fit in a transaction, and their number.
async fn replace_some(
    records: &Records,
    events: &[Event],
    owner: Option<&OpportunityId>,
    replacement: fn(&Event) -> Option<Event>,
) -> Result<(Change, usize)> {
    let (mut change, links) = read_links(records, events.iter().filter_map(Event::link).cloned().collect()).await?;
    // If the owner's URL has been registered again, the new one's experiments decide where the shares count.
    if let Some(owner) = owner
        && let Some(root) = records.root_of(owner).await?.filter(Opportunity::is_live)
    {
        change.put_opportunity(Some(&root), root.clone());
    }
    let mut followed: BTreeMap<&LinkCode, Link> = BTreeMap::new();
    let mut count = 0;
    for event in events {
        if count > 0 && room_in(&change) < ITEMS_FOR_AN_EVENT + 4 * followed.len() {
            break;
        }
        let new = replacement(event);
        change.replace_event(Some(event), new.as_ref());
        if let Some(link) = event.link().and_then(|code| links.get(code)) {
            followed.entry(&link.code).or_insert_with(|| link.clone()).follow(Some(event), new.as_ref());
        }
        count += 1;
    }
    for (code, link) in followed {
        change.put_link(links.get(code), link)?;
    }
    Ok((change, count))
}

/// Reads the links among `codes` that exist, and starts an empty change for the caller to put them in.
pub(super) async fn read_links(records: &Records, codes: Vec<LinkCode>) -> Result<(Change, BTreeMap<LinkCode, Link>)> {
    let batch = records.get(codes.iter().cloned().map(Want::Link).chain([Want::Catalog]).collect()).await?;
    Ok((Change::new(batch.catalog()?), batch.links(codes)?))
}

/// Builds a change from fresh reads and commits it, again if another call gets in between.
pub(super) async fn commit<T, Build>(call: &Call<'_>, build: impl Fn() -> Build) -> Result<T>
where
    Build: Future<Output = Result<(Change, T)>>,
{
    let attempt = |()| async {
        let (change, result) = build().await?;
        let is_committed = call.records.commit(&change).await?;
        Ok(Attempt::done_if(is_committed, result, "contention"))
    };
    let result = call.app.store.retry((), attempt).await;
    // The embedded store never waits, so without this no other request would be served meanwhile.
    yield_now().await;
    result
}
