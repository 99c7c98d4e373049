//! What a report is made from. It keeps no text but names, so that tens of thousands of records fit in memory.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::Grouping;
use crate::domain::amount::Amount;
use crate::domain::figures::OutcomeName;
use crate::domain::ids::{ExperimentId, LinkCode, OpportunityId};
use crate::domain::link::Credit;
use crate::domain::opportunity::event::{ChannelSource, Event};
use crate::domain::opportunity::milestones::Milestones;
use crate::domain::opportunity::{Opportunity, exchange};
use crate::domain::time::Time;

/// All that was recorded since some time, with the opportunities and links that it is about.
#[derive(Debug, Default)]
pub struct Activity {
    /// Some groupings take more work or memory than the others, which is done only if they are wanted.
    groupings: Vec<Grouping>,
    experiment: Option<ExperimentId>,
    pub(super) actions: Vec<ReportedAction>,
    /// Those that are neither merged nor forgotten.
    pub(super) opportunities: HashMap<OpportunityId, ReportedOpportunity>,
    /// Every opportunity that is not forgotten, the merged ones too.
    owners: HashMap<OpportunityId, Owner>,
    /// Who wrote the events of each id, by when they were recorded. Only a report by agent fills it.
    writers: HashMap<(OpportunityId, Time), String>,
    pub links: BTreeMap<LinkCode, Credit>,
    /// The customers who had an outcome before the span began.
    pub earlier_customers: BTreeSet<String>,
}

/// What decides where the actions that were recorded on an opportunity count.
#[derive(Debug)]
struct Owner {
    merged_into: Option<OpportunityId>,
    /// Events up to this number were forgotten, and count nowhere.
    erased_through: u32,
}

/// An action that is not undone.
#[derive(Debug)]
pub(super) struct ReportedAction {
    position: Option<(OpportunityId, u32)>,
    pub occurred_at: Time,
    channel: Option<String>,
    channel_source: ChannelSource,
    link: Option<LinkCode>,
    experiment: Option<ExperimentId>,
    pub outcome: Option<ReportedOutcome>,
    /// Set for a reply that the watch has logged.
    noticed_mark: Option<String>,
}

#[derive(Debug)]
pub(super) struct ReportedOutcome {
    pub name: OutcomeName,
    pub value: Amount,
    pub is_counted: bool,
    pub customer: Option<String>,
}

/// An opportunity, with all that was merged into it.
#[derive(Debug)]
pub(super) struct ReportedOpportunity {
    family: Vec<OpportunityId>,
    pub channel: Option<String>,
    /// Only a report by community fills it, since that takes reading the URL.
    pub community: Option<String>,
    pub variant: Option<String>,
    pub milestones: Milestones,
    /// False if the report is about an experiment that it is not in.
    pub is_included: bool,
    /// The noticed replies that an agent has logged too, and that count only as the agent's actions.
    replaced_marks: Vec<String>,
}

impl Activity {
    pub fn new(groupings: &[Grouping], experiment: Option<ExperimentId>) -> Self {
        Self { groupings: groupings.to_vec(), experiment, ..Self::default() }
    }

    pub fn is_for(&self, by: Grouping) -> bool {
        self.groupings.contains(&by)
    }

    pub fn add_event(&mut self, event: &Event) {
        let position = event.id.position();
        if self.is_for(Grouping::Agent)
            && let Some((owner, _)) = &position
        {
            self.writers.insert((owner.clone(), event.at), event.by.clone());
        }
        let Some(action) = event.action().filter(|_| !event.undone) else { return };
        self.actions.push(ReportedAction {
            position,
            occurred_at: action.occurred_at,
            channel: action.channel.clone(),
            channel_source: action.channel_source,
            link: action.link.clone(),
            experiment: action.experiment.clone(),
            outcome: action.outcome.as_ref().map(|outcome| ReportedOutcome {
                name: OutcomeName::of(outcome),
                value: outcome.value.unwrap_or_default(),
                is_counted: !outcome.takes_back(),
                customer: outcome.customer.clone(),
            }),
            noticed_mark: exchange::noticed_mark(action),
        });
    }

    pub fn add_opportunity(&mut self, opportunity: Opportunity) {
        if opportunity.is_forgotten() {
            return;
        }
        let erased_through = opportunity.erased.as_ref().map_or(0, |erased| erased.through);
        let owner = Owner { merged_into: opportunity.merged_into.clone(), erased_through };
        self.owners.insert(opportunity.id.clone(), owner);
        if !opportunity.is_counted() {
            return;
        }
        let community = if self.is_for(Grouping::Community) { opportunity.community() } else { None };
        let family = opportunity.family().cloned().collect();
        let Opportunity { id, state, .. } = opportunity;
        let replaced_marks = state.exchange.replaced_marks().cloned().collect();
        let is_included = self.experiment.as_ref().is_none_or(|experiment| state.experiments.contains_key(experiment));
        // An experiment counts a sheet's rows from their import, and its report agrees with it.
        let milestones =
            if self.experiment.is_some() { state.milestones } else { state.milestones.with_undated_long_ago() };
        self.opportunities.insert(
            id,
            ReportedOpportunity {
                family,
                channel: state.channel,
                community,
                variant: state.variant,
                milestones,
                is_included,
                replaced_marks,
            },
        );
    }

    /// The links whose credit it needs.
    pub fn link_codes(&self) -> BTreeSet<LinkCode> {
        self.actions.iter().filter_map(|action| action.link.clone()).collect()
    }

    /// The opportunities that its links and its aliases point to, and that it lacks.
    pub fn missing_opportunities(&self) -> BTreeSet<OpportunityId> {
        let of_links = self.links.values().filter_map(|credit| credit.opportunity.as_ref());
        let of_aliases = self.owners.values().filter_map(|owner| owner.merged_into.as_ref());
        of_links.chain(of_aliases).filter(|id| !self.owners.contains_key(id)).cloned().collect()
    }

    /// The customers who have an outcome at or after `start`.
    pub fn customers_since(&self, start: Time) -> BTreeSet<String> {
        let recent = self.actions.iter().filter(|action| action.occurred_at >= start);
        recent.filter_map(|action| action.outcome.as_ref()?.customer.clone()).collect()
    }

    /// The actions that the report is about, each with the opportunity that it counts for.
    pub(super) fn included_actions(&self) -> impl Iterator<Item = (&ReportedAction, Option<&ReportedOpportunity>)> {
        self.actions.iter().filter_map(|action| {
            let credit = self.credit_of(action);
            let opportunity = match &action.position {
                Some((owner, number)) => {
                    let erased_through = self.owners.get(owner)?.erased_through;
                    Some(self.root_of(owner).filter(|_| *number > erased_through)?)
                }
                // A link that adopts an opportunity brings its earlier outcomes along.
                None => credit.and_then(|credit| self.root_of(credit.opportunity.as_ref()?)),
            };
            if let (Some(opportunity), Some(mark)) = (opportunity, &action.noticed_mark)
                && opportunity.replaced_marks.contains(mark)
            {
                return None;
            }
            let is_included = self.experiment.is_none()
                || opportunity.is_some_and(|opportunity| opportunity.is_included)
                || action.experiment == self.experiment
                || credit.is_some_and(|credit| credit.experiment == self.experiment);
            is_included.then_some((action, opportunity))
        })
    }

    /// The channel that the action's outcome counts for now.
    pub(super) fn channel_of<'a>(
        &'a self,
        action: &'a ReportedAction,
        opportunity: Option<&'a ReportedOpportunity>,
    ) -> Option<&'a str> {
        let of_opportunity = opportunity.and_then(|opportunity| opportunity.channel.as_deref());
        let own = match action.channel_source {
            ChannelSource::Own | ChannelSource::Adopted => action.channel.as_deref(),
            ChannelSource::Link => self.credit_of(action).and_then(|credit| credit.channel.as_deref()),
            ChannelSource::Opportunity => None,
        };
        own.or(of_opportunity)
    }

    /// Who wrote the event of `opportunity` that was recorded at `at`.
    pub(super) fn writer(&self, opportunity: &ReportedOpportunity, at: Time) -> Option<&str> {
        opportunity.family.iter().find_map(|id| self.writers.get(&(id.clone(), at))).map(String::as_str)
    }

    fn credit_of(&self, action: &ReportedAction) -> Option<&Credit> {
        self.links.get(action.link.as_ref()?)
    }

    /// The opportunity that `id`'s merges end in.
    fn root_of<'a>(&'a self, mut id: &'a OpportunityId) -> Option<&'a ReportedOpportunity> {
        // The bound only matters for a damaged store, whose merges could form a circle.
        for _ in 0..self.owners.len() {
            match &self.owners.get(id)?.merged_into {
                Some(parent) => id = parent,
                None => break,
            }
        }
        self.opportunities.get(id)
    }
}
