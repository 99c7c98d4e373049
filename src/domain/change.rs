//! Everything that one transaction writes.
//!
//! One rule keeps the figures exact. Whoever replaces a record adds `contribution(new) - contribution(old)` to the
//! counters, and the record is written on condition that its `version` is still the one that was read.

use std::collections::{BTreeMap, BTreeSet};

use crate::domain::customer::Customer;
use crate::domain::experiment::Experiment;
use crate::domain::experiment::links::{Attachments, LinkResults};
use crate::domain::figures::Figures;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::{LinkCode, OpportunityId, WatchId};
use crate::domain::job::Job;
use crate::domain::link::Link;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::people::marks::{CommunityClaims, Mark};
use crate::domain::people::person::{People, Person};
use crate::domain::people::playbook::{self, NoteHistory};
use crate::domain::receipt::Receipt;
use crate::domain::time::Time;
use crate::domain::watch::Watch;
use crate::error::Result;

#[derive(Clone, Debug, Default)]
pub struct Change {
    pub opportunities: Vec<Opportunity>,
    pub events: Vec<Event>,
    pub erased_events: Vec<Event>,
    pub links: Vec<Link>,
    pub experiments: Vec<Experiment>,
    pub people: People,
    /// The people who were read to see whether they refuse, besides those in [`Change::people`].
    pub people_read: BTreeSet<OpportunityId>,
    /// A note to write. A history with no versions erases the note.
    pub note: Option<NoteHistory>,
    pub marks: Vec<Mark>,
    pub community_claims: Vec<CommunityClaims>,
    pub customers: Vec<Customer>,
    pub watch: Option<Watch>,
    pub erased_watch: Option<WatchId>,
    /// A job to schedule, and when it is due.
    pub job: Option<(Job, Time)>,
    pub receipt: Option<Receipt>,
    pub freed_receipt: Option<String>,
    /// The difference that it makes to the counters, but for [`Change::progress_through_links`].
    pub figures: Figures,
    pub catalog: Catalog,
    catalog_as_read: Catalog,
    /// For the opportunities that get several events, how many beyond the first.
    further_events: BTreeMap<OpportunityId, u32>,
    attached_before: Attachments,
    attached_after: Attachments,
    /// Those of its opportunities and links that have outcomes in a [`crate::domain::figures::Share`].
    opportunities_with_shares: BTreeSet<OpportunityId>,
    links_with_shares: BTreeSet<LinkCode>,
    newly_forgotten_links: BTreeSet<LinkCode>,
    /// The opportunities whose author, merges or refusal change, each as it was and as it will be.
    retied: Vec<(Option<Opportunity>, Opportunity)>,
}

/// Whose earlier outcomes may move into or out of an experiment.
#[derive(Debug, Default)]
pub struct Reattached {
    pub opportunities: Vec<OpportunityId>,
    pub links: Vec<LinkCode>,
}

impl Reattached {
    pub fn is_empty(&self) -> bool {
        self.opportunities.is_empty() && self.links.is_empty()
    }
}

impl Change {
    pub fn new(catalog: Catalog) -> Self {
        Self { catalog_as_read: catalog.clone(), catalog, ..Self::default() }
    }

    /// Whether the catalog must be written. Every change of a note or a watch writes it, so that two such changes at
    /// once can't pass the project's limits together.
    pub fn changes_catalog(&self) -> bool {
        self.catalog != self.catalog_as_read || self.note.is_some() || self.watch.is_some()
    }

    pub fn put_note(&mut self, history: NoteHistory) {
        let content = history.current().map(|note| note.content.clone()).unwrap_or_default();
        playbook::copy_rules(&history.about, &content, &mut self.catalog);
        self.note = Some(history);
    }

    pub fn put_opportunity(&mut self, old: Option<&Opportunity>, new: Opportunity) {
        if let Some(old) = old {
            self.figures -= old.contribution();
            self.attached_before.add_opportunity(old);
        }
        if old.unwrap_or(&new).may_have_shares() {
            self.opportunities_with_shares.extend(old.unwrap_or(&new).family().cloned());
        }
        self.figures += new.contribution();
        self.attached_after.add_opportunity(&new);
        if old.is_none_or(|old| !old.has_ties_of(&new)) {
            self.retied.push((old.cloned(), new.clone()));
        }
        self.opportunities.push(new);
    }

    /// Lists a post under its author, who is given as they were read. Writing the author's item also makes this change
    /// take turns with one that spreads their refusal.
    pub fn list_post(&mut self, author: &Person, post: &OpportunityId) {
        self.people.entry(author.id.clone()).or_insert_with(|| author.clone()).add_post(post.clone());
    }

    /// Where to start looking for copies of "do not contact", and lists of posts, that this change leaves wrong.
    pub fn unsettled(&self, salt: &str) -> BTreeSet<OpportunityId> {
        let mut unsettled = BTreeSet::new();
        for (old, new) in &self.retied {
            let people_before: Vec<_> = old.iter().flat_map(|old| old.person_ids(salt)).collect();
            let is_listed = |id: &OpportunityId| people_before.contains(id) || self.people.contains_key(id);
            let is_missing_from_a_list = !new.person_ids(salt).iter().all(is_listed);
            // A new profile may be that of someone who has refused on one of their posts.
            let may_have_refused =
                old.is_none() && new.may_be_an_author() && !self.people_read.contains(new.stored_under());
            let sides = || old.iter().chain([new]);
            let may_spread_a_refusal =
                sides().any(Opportunity::is_do_not_contact) && !sides().all(Opportunity::stands_alone);
            if is_missing_from_a_list || may_have_refused || may_spread_a_refusal {
                unsettled.extend(sides().flat_map(Opportunity::family).cloned());
                unsettled.extend(people_before);
            }
        }
        unsettled
    }

    /// Like [`Change::put_opportunity`], but the change may hold the opportunity already, as `old`.
    pub fn put_opportunity_with_one_more_event(&mut self, old: &Opportunity, new: Opportunity) {
        let Some(held) = self.opportunities.iter_mut().find(|held| held.id == new.id) else {
            return self.put_opportunity(Some(old), new);
        };
        self.figures -= held.contribution();
        self.figures += new.contribution();
        self.attached_after.add_opportunity(&new);
        *self.further_events.entry(new.id.clone()).or_default() += 1;
        *held = new;
    }

    /// How many events this change adds to the opportunity beyond the first. Its version numbers its events, so the
    /// version must rise by one more for each.
    pub fn further_events(&self, id: &OpportunityId) -> u32 {
        self.further_events.get(id).copied().unwrap_or_default()
    }

    pub fn next_event_number(&self, opportunity: &Opportunity) -> u32 {
        let is_held = self.opportunities.iter().any(|held| held.id == opportunity.id);
        opportunity.version + 1 + u32::from(is_held) + self.further_events(&opportunity.id)
    }

    /// Logs an event (no `old`), changes it, or erases it (no `new`).
    pub fn replace_event(&mut self, old: Option<&Event>, new: Option<&Event>) {
        if let Some(old) = old {
            self.figures -= old.contribution();
        }
        match new {
            Some(new) => {
                self.figures += new.contribution();
                self.events.push(new.clone());
            }
            None => self.erased_events.extend(old.cloned()),
        }
    }

    /// Refuses to open a link if its domain would be one too many.
    pub fn put_link(&mut self, old: Option<&Link>, new: Link) -> Result<()> {
        if old == Some(&new) {
            return Ok(());
        }
        let open_before = old.filter(|old| !old.closed);
        match open_before {
            Some(old) if new.closed => self.catalog.close_link(&old.domain),
            None if !new.closed => self.catalog.open_link(&new.domain)?,
            _ => {}
        }
        if let Some(old) = old {
            self.figures -= old.contribution();
            self.attached_before.links.insert(old.code.clone(), old.credit());
            if new.is_forgotten() && !old.is_forgotten() {
                self.newly_forgotten_links.insert(old.code.clone());
            }
            if old.uses.shared_outcomes > 0 {
                self.links_with_shares.insert(old.code.clone());
                let opportunity = new.credit().opportunity;
                self.catalog.has_early_outcomes |= opportunity.is_some() && opportunity != old.credit().opportunity;
            }
        }
        self.figures += new.contribution();
        self.attached_after.links.insert(new.code.clone(), new.credit());
        self.links.push(new);
        Ok(())
    }

    /// Whether one of its links is new, or is credited otherwise than before.
    pub fn changes_credit_of(&self, code: &LinkCode) -> bool {
        self.attached_before.links.get(code) != self.attached_after.links.get(code)
    }

    pub fn forgets_link(&self, code: &LinkCode) -> bool {
        self.newly_forgotten_links.contains(code)
    }

    pub fn reattached(&self) -> Reattached {
        let before = &self.attached_before;
        let after = &self.attached_after;
        let experiments_of = |attached: &Attachments, id| attached.opportunities.get(id).cloned().unwrap_or_default();
        let experiment_of = |attached: &Attachments, code| attached.links.get(code)?.experiment.clone();
        let opportunities = self.opportunities_with_shares.iter();
        let opportunities = opportunities.filter(|id| experiments_of(before, *id) != experiments_of(after, *id));
        let links = self.links_with_shares.iter();
        let links = links.filter(|code| experiment_of(before, *code) != experiment_of(after, *code));
        Reattached { opportunities: opportunities.cloned().collect(), links: links.cloned().collect() }
    }

    /// How it moves experiments through links: by its own outcomes, and by the `earlier` results that it attaches
    /// or detaches.
    pub fn progress_through_links(&self, earlier: &LinkResults) -> Figures {
        let before = earlier.attachments.overlaid_with(&self.attached_before);
        let after = earlier.attachments.overlaid_with(&self.attached_after);
        let mut progress = after.outcome_progress(&self.figures);
        progress += after.outcome_progress(&earlier.shares);
        progress -= before.outcome_progress(&earlier.shares);
        progress += after.click_progress(&earlier.tallies);
        progress -= before.click_progress(&earlier.tallies);
        progress += after.early_progress(&earlier.early_shares);
        progress -= before.early_progress(&earlier.early_shares);
        progress
    }
}
