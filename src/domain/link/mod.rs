//! A short link, and where its clicks and outcomes are credited.

pub mod short_url;
pub mod tag;
pub mod target;
pub mod visitor;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::domain::correction::{Amendment, Clearable, Corrections, Patch};
use crate::domain::figures::{Counter, Figures};
use crate::domain::ids::{ActionId, ExperimentId, LinkCode, OpportunityId, ProjectId, WorkspaceId};
use crate::domain::opportunity::event::{ChannelSource, Event};
use crate::domain::time::Time;

/// A link keeps up to this many [`Link::offers`], in case the actions that it took its credit from are undone.
const MAX_OFFERS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub code: LinkCode,
    pub version: u32,
    pub project: ProjectId,
    /// Empty once the link is forgotten.
    pub url: String,
    pub domain: String,
    pub title: Option<String>,
    pub created_at: Time,
    pub closed: bool,
    /// A copy of the workspace's flag, so that a redirect need not read the workspace.
    pub suspended: bool,
    /// Set if it was made before its workspace had paid. A redirect then reads that workspace, and works once it has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub awaits_payment_by: Option<WorkspaceId>,
    /// The credit that `track` gave it.
    pub own: Credit,
    /// What actions named along with its code, the oldest first. The link takes from these what it lacks.
    pub offers: Vec<(ActionId, Credit)>,
    #[serde(default)]
    pub corrections: Corrections,
    #[serde(flatten)]
    pub uses: Uses,
}

/// The opportunity, channel and experiment that a link's clicks and outcomes count for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Credit {
    pub opportunity: Option<OpportunityId>,
    pub channel: Option<String>,
    pub experiment: Option<ExperimentId>,
}

/// Counts of the actions that were logged with a link's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Uses {
    pub outcomes: u32,
    /// The outcomes that count for whichever channel the link has.
    pub channel_outcomes: u32,
    /// The outcomes that an experiment could count.
    pub shared_outcomes: u32,
    /// The actions, undone ones too, that show a channel that they took from the link. `forget` must find them all.
    pub channel_copies: u32,
}

/// Kept apart from the link, so that one plain update counts a click and no call has to wait for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Clicks {
    pub people: u64,
    pub bots: u64,
    /// The people's clicks that came while each experiment on clicks was on.
    pub during: BTreeMap<ExperimentId, u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LinkWithClicks {
    pub link: Link,
    pub clicks: Clicks,
}

/// A link's clicks with a copy of its credit: all that the figures need of it.
#[derive(Clone, Debug, PartialEq)]
pub struct LinkTally {
    pub code: LinkCode,
    pub credit: Credit,
    pub clicks: Clicks,
}

impl Credit {
    /// This credit, with its gaps filled from `other`.
    fn or(self, other: &Credit) -> Credit {
        Credit {
            opportunity: self.opportunity.or_else(|| other.opportunity.clone()),
            channel: self.channel.or_else(|| other.channel.clone()),
            experiment: self.experiment.or_else(|| other.experiment.clone()),
        }
    }
}

impl Uses {
    pub fn of(event: &Event) -> Self {
        let Some(action) = event.action() else { return Self::default() };
        let follows_link = action.channel_source == ChannelSource::Link;
        let outcome = event.counted_outcome();
        let is_one_more = outcome.is_some_and(|outcome| !outcome.takes_back());
        Self {
            outcomes: is_one_more.into(),
            channel_outcomes: (is_one_more && follows_link).into(),
            shared_outcomes: outcome.is_some_and(|outcome| !outcome.worth.is_empty()).into(),
            channel_copies: action.copies_links_channel().into(),
        }
    }

    pub fn add(&mut self, other: Self) {
        *self = self.combine(other, u32::saturating_add);
    }

    fn combine(self, other: Self, operation: fn(u32, u32) -> u32) -> Self {
        Self {
            outcomes: operation(self.outcomes, other.outcomes),
            channel_outcomes: operation(self.channel_outcomes, other.channel_outcomes),
            shared_outcomes: operation(self.shared_outcomes, other.shared_outcomes),
            channel_copies: operation(self.channel_copies, other.channel_copies),
        }
    }
}

impl Link {
    pub fn credit(&self) -> Credit {
        let mut adopted = self.offers.iter().fold(Credit::default(), |credit, (_, offer)| credit.or(offer));
        // What a correction has cleared stays empty. Otherwise an adoption could never be taken back.
        adopted.opportunity.take_if(|_| self.corrections.has_cleared(Clearable::OpportunityId));
        adopted.channel.take_if(|_| self.corrections.has_cleared(Clearable::Channel));
        adopted.experiment.take_if(|_| self.corrections.has_cleared(Clearable::ExperimentId));
        self.own.clone().or(&adopted)
    }

    /// What `track` gave it when it made the link.
    fn first_credit(&self) -> Credit {
        if self.corrections.kept.is_empty() {
            return self.own.clone();
        }
        let Patch { opportunity, channel, experiment, .. } = self.corrections.original.clone();
        Credit { opportunity, channel, experiment }
    }

    pub fn is_forgotten(&self) -> bool {
        self.url.is_empty()
    }

    /// Notes what an action named along with this link's code.
    pub fn take_offer(&mut self, action: &ActionId, offer: Credit) {
        // Corrections can be undone, so an offer is weighed against the link as it would be without them.
        let first = self.first_credit();
        let adopted = self.offers.iter().fold(first.clone(), |credit, (_, offer)| credit.or(offer));
        let fills_a_gap = adopted.clone().or(&offer) != adopted;
        let could_fill_a_gap = first.clone().or(&offer) != first;
        if fills_a_gap || (could_fill_a_gap && self.offers.len() < MAX_OFFERS) {
            self.offers.push((action.clone(), offer));
        }
    }

    /// Follows an action with this link's code as it is logged (no `old`), changed, or erased (no `new`).
    pub fn follow(&mut self, old: Option<&Event>, new: Option<&Event>) {
        if let Some(new) = new {
            self.uses.add(Uses::of(new));
        }
        if let Some(old) = old {
            self.uses = self.uses.combine(Uses::of(old), u32::saturating_sub);
            if new.is_none_or(|new| new.undone) {
                self.offers.retain(|(action, _)| *action != old.id);
            }
        }
    }

    /// The link after a correction is made, undone or erased.
    pub fn amended(&self, amendment: &Amendment) -> Self {
        let mut new = self.clone();
        let Credit { opportunity, channel, experiment } = self.own.clone();
        let title = self.title.clone();
        let values = Patch { title, channel, opportunity, experiment, closed: Some(self.closed), ..Patch::default() };
        let Patch { title, channel, opportunity, experiment, closed, .. } = new.corrections.amend(amendment, values);
        Self { title, own: Credit { opportunity, channel, experiment }, closed: closed == Some(true), ..new }
    }

    /// Whether `track` made it for one of these, and no correction has given it to another opportunity since.
    pub fn was_made_for(&self, opportunities: &[OpportunityId]) -> bool {
        let is_theirs = |id: &OpportunityId| opportunities.contains(id);
        self.first_credit().opportunity.is_some_and(|id| is_theirs(&id)) && self.own.opportunity.iter().all(is_theirs)
    }

    /// Whether it is credited to one of these, or would be if corrections were undone.
    pub fn names_any_of(&self, opportunities: &[OpportunityId]) -> bool {
        let corrected = self.corrections.kept.iter().map(|correction| correction.patch.opportunity.clone());
        let named = corrected.chain([self.first_credit().opportunity, self.credit().opportunity]);
        named.flatten().any(|id| opportunities.contains(&id))
    }

    /// Drops every mention of some opportunities, and all that it took from their actions.
    pub fn detach_from(&mut self, opportunities: &[OpportunityId]) {
        let is_theirs = |id: &OpportunityId| opportunities.contains(id);
        self.offers.retain(|(action, _)| !action.opportunity().is_some_and(|owner| is_theirs(&owner)));
        self.own.opportunity.take_if(|id| is_theirs(id));
        for patch in self.corrections.patches_mut() {
            if patch.opportunity.take_if(|id| is_theirs(id)).is_some() {
                patch.clear.push(Clearable::OpportunityId);
            }
        }
    }

    /// The link without the channel `name`, wherever it got that together with one of these opportunities. If it got
    /// the name first in that way, it loses it everywhere, since later offers may only be handing it back.
    pub fn without_channel_from(&self, opportunities: &[OpportunityId], name: &str) -> Self {
        let mut link = self.clone();
        let patches = link.corrections.patches_mut().map(|patch| (&patch.opportunity, &mut patch.channel));
        let credits = std::iter::once(&mut link.own).chain(link.offers.iter_mut().map(|(_, offer)| offer));
        let credits = credits.map(|credit| (&credit.opportunity, &mut credit.channel));
        let mut is_first_a_copy = None;
        for (opportunity, channel) in patches.chain(credits).filter(|(_, channel)| channel.as_deref() == Some(name)) {
            let is_copy = opportunity.as_ref().is_some_and(|id| opportunities.contains(id));
            if *is_first_a_copy.get_or_insert(is_copy) || is_copy {
                *channel = None;
            }
        }
        link
    }

    /// The channel that it was offered first, if that came from an action on one of these and is not its own too.
    pub fn channel_offered_by(&self, opportunities: &[OpportunityId]) -> Option<&str> {
        let (action, offer) = self.offers.iter().find(|(_, offer)| offer.channel.is_some())?;
        let is_theirs = action.opportunity().is_some_and(|owner| opportunities.contains(&owner));
        offer.channel.as_deref().filter(|_| is_theirs && self.own.channel != offer.channel)
    }

    /// What is left after `forget`: a code that stays taken, and the counts of the actions that still name it.
    pub fn tombstone(&self) -> Self {
        Self {
            url: String::new(),
            domain: String::new(),
            title: None,
            closed: true,
            own: Credit::default(),
            offers: Vec::new(),
            corrections: Corrections::default(),
            ..self.clone()
        }
    }

    pub fn contribution(&self) -> Figures {
        let mut figures = Figures::default();
        figures.add(Counter::channel_outcomes(self.credit().channel.as_deref()), self.uses.channel_outcomes);
        figures
    }
}
