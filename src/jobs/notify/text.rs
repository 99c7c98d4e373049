//! Giving a waiting message its text, from the records as they are at this try.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::try_join;

use crate::calls::inbox;
use crate::calls::views::WatchView;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::notification::Topic;
use crate::domain::notification::message::{Message, Row};
use crate::domain::notification::outbox::{Draft, Heading, List, Mention};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::time::Time;
use crate::domain::watch::inbox::InboxItem;
use crate::error::Result;
use crate::store::{Records, Want};

/// The records that a message mentions, as far as they still exist.
#[derive(Default)]
struct Mentioned {
    actions: BTreeMap<ActionId, (Event, Option<Opportunity>)>,
    opportunities: BTreeMap<OpportunityId, Opportunity>,
    /// Those of the opportunities whose person asked us to stop.
    refusing: BTreeSet<OpportunityId>,
    inbox_items: Vec<InboxItem>,
    troubled_watches: Vec<WatchView>,
}

/// The message with its text. Rows whose record has been undone, forgotten or dealt with in the inbox are left out. A
/// digest also leaves out people who have asked us to stop.
pub async fn fill_in(records: &Records, draft: &Draft, now: Time) -> Result<Message> {
    let mentions: Vec<_> = draft.lists.iter().flat_map(|list| &list.rows).collect();
    let mentioned = Mentioned::read(records, &mentions, now).await?;
    let with_text = |list: &List<Mention>| List {
        name: list.name,
        rows: list.rows.iter().filter_map(|mention| mentioned.row(mention, &draft.heading)).collect(),
        more: list.more,
        is_uncounted: list.is_uncounted,
    };
    Ok(Message { heading: draft.heading.clone(), lists: draft.lists.iter().map(with_text).collect() })
}

impl Mentioned {
    async fn read(records: &Records, mentions: &[&Mention], now: Time) -> Result<Self> {
        let action_ids = mentions.iter().filter_map(|mention| mention.action.clone()).collect();
        let ids: Vec<_> = mentions.iter().filter_map(|mention| mention.opportunity.clone()).collect();
        let watch_ids: Vec<_> = mentions.iter().filter_map(|mention| mention.watch.clone()).collect();
        let mut wants: Vec<_> = ids.iter().cloned().map(Want::Opportunity).chain([Want::Catalog]).collect();
        wants.extend(watch_ids.iter().cloned().map(Want::Watch));
        let (actions, mut batch) = try_join(records.actions_with_owners(action_ids), records.get(wants)).await?;
        records.add_roots(&mut batch).await?;
        let unsettled = records.unsettled_refusals(&batch.catalog()?).await?;
        let seen: Vec<_> = mentions.iter().filter_map(|mention| mention.inbox_item.clone()).collect();
        let inbox_items = inbox::shown(records, records.inbox_items_of(&seen).await?, now).await?;

        let mut mentioned = Self { actions, inbox_items, ..Self::default() };
        for id in &watch_ids {
            let watch = batch.watch(id)?.map(|watch| WatchView::of(&watch, now));
            mentioned.troubled_watches.extend(watch.filter(|watch| watch.reason.is_some()));
        }
        for id in ids {
            let Some(opportunity) = batch.opportunity(&id)?.filter(|found| !found.is_forgotten()) else { continue };
            let root = batch.root(opportunity.clone())?;
            if root.is_do_not_contact() || unsettled.contains(&root.id) {
                mentioned.refusing.insert(id.clone());
            }
            mentioned.opportunities.insert(id, opportunity);
        }
        Ok(mentioned)
    }

    fn row(&self, mention: &Mention, heading: &Heading) -> Option<Row> {
        if let Some(seen) = &mention.inbox_item {
            let item = self.inbox_items.iter().find(|item| item.id == seen.id)?;
            return Some(Row::of_inbox_item(item, heading));
        }
        if let Some(id) = &mention.watch {
            let watch = self.troubled_watches.iter().find(|watch| watch.id == *id)?;
            return Some(Row {
                watch_id: Some(id.clone()),
                title: Some(watch.watched.name().to_owned()),
                summary: watch.note.clone(),
                at: mention.at,
                console_url: heading.console_url("/inbox"),
                ..Row::default()
            });
        }
        let opportunity = match &mention.opportunity {
            Some(id) => Some(self.opportunities.get(id)?),
            None => None,
        };
        let action = mention.action.as_ref().and_then(|id| self.actions.get(id)?.0.action());
        let do_not_contact = mention.opportunity.as_ref().is_some_and(|id| self.refusing.contains(id));
        let still_stands = if heading.topic == Topic::Digest { !do_not_contact } else { action.is_some() };
        still_stands.then(|| Row { do_not_contact, ..Row::of(mention, opportunity, action, heading) })
    }
}
