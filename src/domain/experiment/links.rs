//! What short links add to experiments.
//!
//! Clicks and outcomes are noted, as they come, for every experiment that could count them. Whether they do count
//! depends only on what is attached to the experiment now. So a link or an opportunity that joins late brings along
//! all that came since the experiment began, and nobody has to read those clicks or outcomes again.

use std::collections::{BTreeMap, BTreeSet};

use super::{Experiment, Metric};
use crate::domain::figures::{Counter, Figures};
use crate::domain::ids::{ExperimentId, LinkCode, OpportunityId};
use crate::domain::link::{Credit, LinkTally};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;

/// Which experiments some opportunities and links are in.
#[derive(Clone, Debug, Default)]
pub struct Attachments {
    /// Merged opportunities are in the experiments of the one that they were merged into.
    pub opportunities: BTreeMap<OpportunityId, BTreeSet<ExperimentId>>,
    pub links: BTreeMap<LinkCode, Credit>,
}

/// Clicks and outcomes that came through links, with the attachments that decide where they count.
#[derive(Clone, Debug, Default)]
pub struct LinkResults {
    /// Counters of the kind [`Counter::Share`]. Others are ignored.
    pub shares: Figures,
    /// The shares that are on no opportunity, for [`Attachments::early_progress`].
    pub early_shares: Figures,
    pub tallies: Vec<LinkTally>,
    pub attachments: Attachments,
}

impl Attachments {
    pub fn of_links(tallies: &[LinkTally]) -> Self {
        let links = tallies.iter().map(|tally| (tally.code.clone(), tally.credit.clone())).collect();
        Self { links, ..Self::default() }
    }

    /// An alias adds nothing: the opportunity that it was merged into speaks for it.
    pub fn add_opportunity(&mut self, opportunity: &Opportunity) {
        if opportunity.merged_into.is_none() {
            let experiments: BTreeSet<_> = opportunity.state.experiments.keys().cloned().collect();
            self.opportunities.extend(opportunity.family().map(|id| (id.clone(), experiments.clone())));
        }
    }

    /// Where both know of something, `newer` is right.
    pub fn overlaid_with(&self, newer: &Attachments) -> Attachments {
        let mut both = self.clone();
        both.opportunities.extend(newer.opportunities.clone());
        both.links.extend(newer.links.clone());
        both
    }

    fn has_opportunity(&self, experiment: &ExperimentId, opportunity: Option<&OpportunityId>) -> bool {
        let joined = opportunity.and_then(|id| self.opportunities.get(id));
        joined.is_some_and(|joined| joined.contains(experiment))
    }

    fn has_link(&self, experiment: &ExperimentId, code: &LinkCode) -> bool {
        self.links.get(code).is_some_and(|credit| credit.experiment.as_ref() == Some(experiment))
    }

    fn has_links_opportunity(&self, experiment: &ExperimentId, code: &LinkCode) -> bool {
        self.has_opportunity(experiment, self.links.get(code).and_then(|credit| credit.opportunity.as_ref()))
    }

    /// Whether an action named the experiment, or counted in it by its stage or its outcome.
    /// `root` is the opportunity that the action counts in.
    pub fn is_part_of(&self, experiment: &Experiment, event: &Event, root: Option<&Opportunity>) -> bool {
        let id = &experiment.id;
        if event.body.experiment() == Some(id) {
            return true;
        }
        let state = root.map(|root| &root.state).filter(|state| state.experiments.contains_key(id));
        if let (Metric::Stage(goal), Some(state)) = (&experiment.metric, state) {
            let reached_at = state.milestones.first_reaching(*goal).map(|milestone| milestone.at);
            return state.experiments[id] && reached_at == Some(event.at);
        }
        let has_worth = event.counted_outcome().is_some_and(|outcome| outcome.worth.contains_key(id));
        let counts_by_link = |code| self.has_link(id, code) || (root.is_none() && self.has_links_opportunity(id, code));
        has_worth && (state.is_some() || event.link().is_some_and(counts_by_link))
    }

    /// What outcomes add through their link alone. One whose opportunity is in the experiment counts there instead.
    pub fn outcome_progress(&self, shares: &Figures) -> Figures {
        let mut progress = Figures::default();
        for (counter, amount) in shares.iter() {
            let Counter::Share(share, experiment) = counter else { continue };
            if self.has_link(experiment, &share.link) && !self.has_opportunity(experiment, share.opportunity.as_ref()) {
                progress.add(Counter::Progress(experiment.clone()), amount);
            }
        }
        progress
    }

    /// An outcome that came before its link had an opportunity is on none. Like the link's clicks, it counts in that
    /// opportunity's experiments all the same, and no counter holds this.
    pub fn early_progress(&self, early_shares: &Figures) -> Figures {
        let mut progress = Figures::default();
        for (counter, amount) in early_shares.iter() {
            let Counter::Share(share, experiment) = counter else { continue };
            if self.has_links_opportunity(experiment, &share.link) && !self.has_link(experiment, &share.link) {
                progress.add(Counter::Progress(experiment.clone()), amount);
            }
        }
        progress
    }

    /// Clicks count in an experiment if their link is in it, or the link's opportunity is.
    pub fn click_progress(&self, tallies: &[LinkTally]) -> Figures {
        let mut progress = Figures::default();
        for LinkTally { code, clicks, .. } in tallies {
            for (experiment, count) in &clicks.during {
                if self.has_link(experiment, code) || self.has_links_opportunity(experiment, code) {
                    progress.add(Counter::Progress(experiment.clone()), *count);
                }
            }
        }
        progress
    }
}
