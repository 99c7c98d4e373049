//! The phase of a rebuild that walks the events.

use std::collections::BTreeSet;

use futures_util::future::try_join;

use super::pass::{Pass, Stop};
use super::receipts;
use crate::domain::experiment::links::Attachments;
use crate::domain::format::version1;
use crate::domain::link::Uses;
use crate::domain::opportunity::event::{Body, Event};
use crate::domain::place::channel;
use crate::store::Want;
use crate::store::rebuild::Mends;

const PAGE: usize = 500;

pub async fn recount(pass: &mut Pass<'_>) -> Result<(), Stop> {
    pass.start("Counting events");
    let records = pass.records;
    let (experiments, tallies) = try_join(records.all_experiments(), records.tallies()).await?;
    let attachments = Attachments::of_links(&tallies);
    loop {
        let page = records.events_after(&pass.after(), PAGE).await?;
        if page.is_empty() {
            return Ok(());
        }
        let owners = page.iter().filter_map(|stored| stored.record.id.opportunity()).map(Want::Opportunity);
        let codes: BTreeSet<_> = page.iter().filter_map(|stored| stored.record.link().cloned()).collect();
        let (owners, links) = try_join(records.get(owners.collect()), records.links(Vec::from_iter(codes))).await?;
        let events: Vec<_> = page.iter().map(|stored| &stored.record).collect();
        let (mut unreferenced, mut stand_ins) =
            try_join(records.missing_references(&events), receipts::stand_ins(records, &events)).await?;
        let has_stand_ins = !stand_ins.is_empty();
        for stored in &page {
            let mut event = with_current_channel(stored.record.clone());
            let mut mends = Mends::default();
            let owner = match event.id.opportunity() {
                Some(owner) => owners.opportunity(&owner)?.filter(|owner| owner.owns(&event)),
                None => None,
            };
            if owner.is_none() && event.id.opportunity().is_some() {
                mends.differences.push(format!("{}: its opportunity is forgotten or missing", event.id));
                mends.delete_event(stored);
                pass.add(&event.id.0, mends).await?;
                continue;
            }
            let link = event.link().and_then(|code| links.get(code));
            if records.project.format == 1 {
                version1::complete_event(&mut event, owner.as_ref(), link, &experiments);
            }
            mends.event(&records.project.id, stored, &event)?;
            if let Some(published) = unreferenced.remove(&event.id) {
                mends.reference(&records.project.id, &published, &event.id);
            }
            if let Some(receipt) = stand_ins.remove(&event.id) {
                mends.differences.push(format!("{}: its idempotency key is not spent", event.id));
                mends.put_receipt(&records.project.id, receipt)?;
            }
            mends.figures = event.contribution();
            // For an event on an opportunity, this has to wait until that is folded.
            if owner.is_none() {
                mends.figures += attachments.outcome_progress(&event.contribution());
                let has_opportunity_now = link.is_some_and(|link| link.credit().opportunity.is_some());
                pass.catalog.has_early_outcomes |= has_opportunity_now && Uses::of(&event).shared_outcomes > 0;
            }
            mends.link_uses.extend(link.map(|link| (link.code.clone(), Uses::of(&event))));
            pass.add(&event.id.0, mends).await?;
        }
        // The next page may have another action with one of these keys, and must see that it is spent.
        if has_stand_ins {
            pass.commit().await?;
        }
    }
}

/// A name that was free text may be a platform's by now.
fn with_current_channel(mut event: Event) -> Event {
    let (name, community) = match &mut event.body {
        Body::Action(action) => (&mut action.channel, &mut action.community),
        Body::Edit(edit) => (&mut edit.channel, &mut edit.community),
        Body::Merge { .. } | Body::Moved { .. } => return event,
    };
    if let Some(subreddit) = name.as_deref().and_then(channel::subreddit) {
        *community = Some(subreddit);
    }
    *name = name.as_deref().map(channel::canonical);
    event
}
