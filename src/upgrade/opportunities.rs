//! The phase of a rebuild that folds every history again.
//!
//! A restore can hold half a transaction, and an export half of what happened while it ran. So a merge stands only if
//! both of its halves do: the event, and the alias that points back to where the event is.

use std::collections::BTreeMap;

use futures_util::future::try_join;

use super::pass::{Pass, Stop};
use super::people;
use crate::domain::experiment::Experiments;
use crate::domain::experiment::links::Attachments;
use crate::domain::figures::{Counter, Figures};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::counts::Counts;
use crate::domain::opportunity::event::Event;
use crate::domain::opportunity::history::History;
use crate::domain::opportunity::state::State;
use crate::domain::opportunity::{LatestOutcome, MAX_FAMILY, Opportunity};
use crate::error::Result;
use crate::store::rebuild::Mends;
use crate::store::{Records, Stored};

const PAGE: usize = 300;

/// What the fold needs of the events on one id. Outcome-only actions are summed as they are read, and not kept.
#[derive(Default)]
struct OwnEvents {
    shaping: Vec<Event>,
    latest_outcome: Option<Event>,
    counts: Counts,
    shares: Figures,
    last_number: u32,
}

impl OwnEvents {
    fn take(&mut self, event: Event) {
        self.last_number = self.last_number.max(event.id.number().unwrap_or_default());
        self.counts.add(&Counts::of(&event));
        for (counter, amount) in
            event.contribution().iter().filter(|(counter, _)| matches!(counter, Counter::Share(..)))
        {
            self.shares.add(counter.clone(), amount);
        }
        if !event.is_outcome_only() {
            self.shaping.push(event);
        } else if LatestOutcome::of(&event) > self.latest_outcome.as_ref().and_then(LatestOutcome::of) {
            self.latest_outcome = Some(event);
        }
    }
}

struct Folder<'a> {
    records: &'a Records,
    experiments: Experiments,
    /// The experiments of every link, and of the opportunity at hand.
    attachments: Attachments,
    /// The opportunities of the page at hand, and all that is merged into them, as they should be.
    folded: Vec<Opportunity>,
}

pub async fn refold(pass: &mut Pass<'_>) -> Result<(), Stop> {
    pass.start("Folding histories");
    let records = pass.records;
    let (experiments, tallies) = try_join(records.all_experiments(), records.tallies()).await?;
    let mut folder = Folder { records, experiments, attachments: Attachments::of_links(&tallies), folded: Vec::new() };
    pass.near_refusals = pass.after().is_empty().then(Vec::new);
    loop {
        let page = records.opportunities_after(&pass.after(), PAGE).await?;
        let steps = folder.fold_page(page.opportunities).await?;
        let folded = std::mem::take(&mut folder.folded);
        // The lists go first, since the checkpoint must not pass a post that they lack.
        let has_listed = people::list_posts(pass, &folded).await?;
        if let Some(ids) = &mut pass.near_refusals {
            ids.extend(people::near_refusals(folded));
        }
        for (id, mends) in steps {
            pass.add(&id.0, mends).await?;
        }
        let Some(after) = page.next_after else { return Ok(()) };
        pass.add(&after, Mends::default()).await?;
        // The next page may have more posts by the same people.
        if has_listed {
            pass.commit().await?;
        }
    }
}

/// `owners` are in the order of their ids, so all their events are one range of keys.
async fn own_events(records: &Records, owners: &[Stored<Opportunity>]) -> Result<BTreeMap<OpportunityId, OwnEvents>> {
    let mut events: BTreeMap<OpportunityId, OwnEvents> = BTreeMap::new();
    let (Some(first), Some(last)) = (owners.first(), owners.last()) else { return Ok(events) };
    let by_id: BTreeMap<_, _> = owners.iter().map(|owner| (&owner.record.id, &owner.record)).collect();
    let take = |event: Event| {
        if let Some(owner) = event.id.opportunity().and_then(|id| by_id.get(&id)).filter(|owner| owner.owns(&event)) {
            events.entry(owner.id.clone()).or_default().take(event);
        }
    };
    records.each_event_of(&first.record.id, &last.record.id, take).await?;
    Ok(events)
}

async fn is_standing_alias(records: &Records, alias: &Opportunity) -> Result<bool> {
    let Some(parent) = alias.merged_into.as_ref().filter(|parent| **parent != alias.id) else { return Ok(false) };
    let (found, edits) = try_join(records.opportunity(parent), records.edits(parent, usize::MAX)).await?;
    let Some(parent) = found else { return Ok(false) };
    Ok(edits.iter().any(|event| parent.owns(event) && event.standing_merge() == Some(&alias.id)))
}

impl Folder<'_> {
    /// The writes for each opportunity of the page, in its order.
    async fn fold_page(&mut self, page: Vec<Stored<Opportunity>>) -> Result<Vec<(OpportunityId, Mends)>> {
        let mut events = own_events(self.records, &page).await?;
        let mut steps = Vec::new();
        for stored in page {
            let id = stored.record.id.clone();
            let mends = if stored.record.is_forgotten() {
                self.tombstone(&stored)?
            } else if is_standing_alias(self.records, &stored.record).await? {
                // It is written together with the opportunity that it was merged into.
                Mends::default()
            } else {
                self.fold_family(stored, events.remove(&id).unwrap_or_default()).await?
            };
            steps.push((id, mends));
        }
        Ok(steps)
    }

    /// An interrupted `forget` stays noted in it. A rebuild deletes the events that were left, but only a repeated
    /// `forget` erases the dismissal and the inbox items.
    fn tombstone(&mut self, stored: &Stored<Opportunity>) -> Result<Mends> {
        let bare =
            Opportunity { merged_into: None, latest_outcome: None, state: State::default(), ..stored.record.clone() };
        let mut mends = Mends::default();
        mends.opportunity(&self.records.project.id, stored, &bare)?;
        self.folded.push(bare);
        Ok(mends)
    }

    async fn fold_family(&mut self, root: Stored<Opportunity>, events: OwnEvents) -> Result<Mends> {
        let project = &self.records.project.id;
        let mut mends = Mends::default();
        let mut history = History::default();
        let mut shares = Figures::default();
        let mut family = BTreeMap::from([(root.record.id.clone(), root.clone())]);
        let mut unvisited = vec![(root.record, events)];
        while let Some((mut member, mut events)) = unvisited.pop() {
            for event in &mut events.shaping {
                let Some(from) = event.standing_merge().cloned() else { continue };
                let has_room = family.len() < MAX_FAMILY && !family.contains_key(&from);
                match self.alias_of(&member, &from).await?.filter(|_| has_room) {
                    Some(alias) => {
                        let events = own_events(self.records, std::slice::from_ref(&alias)).await?.remove(&from);
                        unvisited.push((alias.record.clone(), events.unwrap_or_default()));
                        family.insert(from, alias);
                    }
                    None => {
                        mends.differences.push(format!("{}: only half of this merge is there", event.id));
                        event.undone = true;
                        mends.put_event(project, event)?;
                    }
                }
            }
            // An event can be there without the write that raised its opportunity's version.
            member.version = member.version.max(events.last_number);
            shares += events.shares;
            let all = events.shaping.into_iter().chain(events.latest_outcome);
            history.add_member(member, events.counts, all);
        }

        self.attachments.opportunities.clear();
        for folded in history.fold(&self.experiments) {
            mends.opportunity(project, &family[&folded.id], &folded)?;
            mends.figures += folded.contribution();
            self.attachments.add_opportunity(&folded);
            self.folded.push(folded);
        }
        mends.figures += self.attachments.outcome_progress(&shares);
        Ok(mends)
    }

    /// The opportunity `id`, if it points back to `parent`.
    async fn alias_of(&self, parent: &Opportunity, id: &OpportunityId) -> Result<Option<Stored<Opportunity>>> {
        let points_back = |alias: &Opportunity| {
            alias.id == *id && !alias.is_forgotten() && alias.merged_into.as_ref() == Some(&parent.id)
        };
        Ok(self.records.stored_opportunity(id).await?.filter(|alias| points_back(&alias.record)))
    }
}
