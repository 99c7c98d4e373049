//! One recorded change. Every time in it is resolved, so folding it again always gives the same state.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use super::action::{Action, ChannelSource, Direction, Followup, Outcome};
use super::stage::Stage;
use crate::domain::correction::Clearable;
use crate::domain::figures::{Attribution, Counter, Figures, OutcomeName, Share};
use crate::domain::ids::{ActionId, ExperimentId, LinkCode, OpportunityId};
use crate::domain::people::author::Author;
use crate::domain::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: ActionId,
    pub version: u32,
    /// When it was recorded. Within an opportunity, each event is later than the one before.
    pub at: Time,
    /// The name of the credential that wrote it.
    pub by: String,
    #[serde(default)]
    pub undone: bool,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Action(Box<Action>),
    Edit(Box<Edit>),
    Merge {
        from: OpportunityId,
    },
    /// Left by an action on no opportunity that was credited to one through its customer. It keeps the old id working.
    Moved {
        to: ActionId,
    },
}

/// Fields set by `track` or by a row of a sheet. It is not an action, and starts no follow-up by itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edit {
    pub title: Option<String>,
    pub channel: Option<String>,
    pub note: Option<String>,
    pub author: Option<Author>,
    /// The addresses in a sheet's row.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub emails: BTreeSet<String>,
    /// From a channel that was given as `r/freelance`, or from a spelling of the URL that shows it.
    pub community: Option<String>,
    pub do_not_contact: bool,
    /// See [`super::state::State::refusers`].
    pub refusers: BTreeSet<OpportunityId>,
    /// The author whom this edit replaces, if a request to stop had named them. That request was not theirs after all.
    pub mistaken_author: Option<OpportunityId>,
    /// An admin says that they may be contacted again.
    pub lifts_refusal: bool,
    pub clear: Vec<Clearable>,
    pub stage: Option<Stage>,
    pub last_contact: Option<Time>,
    pub followup: Option<Followup>,
    pub experiment: Option<ExperimentId>,
    /// A digest of the sheet's row, by which a second import knows it.
    pub row: Option<String>,
    /// The receipt to free when it is undone.
    pub receipt: Option<String>,
}

impl Body {
    /// The experiment that it attaches its opportunity to.
    pub fn experiment(&self) -> Option<&ExperimentId> {
        match self {
            Self::Action(action) => action.experiment.as_ref(),
            Self::Edit(edit) => edit.experiment.as_ref(),
            Self::Merge { .. } | Self::Moved { .. } => None,
        }
    }

    /// Gives it a community and an author, where it has none.
    pub fn fill_in(&mut self, community: &Option<String>, author: &Option<Author>) {
        let (own_community, own_author) = match self {
            Self::Action(action) => (&mut action.community, &mut action.author),
            Self::Edit(edit) => (&mut edit.community, &mut edit.author),
            Self::Merge { .. } | Self::Moved { .. } => return,
        };
        *own_community = own_community.take().or(community.clone());
        *own_author = own_author.take().or(author.clone());
    }

    /// Adds `others`, and the author that it gives, to those whom its request to stop is about.
    pub fn name_refusers(&mut self, others: Vec<OpportunityId>, salt: &str) {
        let (refusers, author) = match self {
            Self::Action(action) => (&mut action.refusers, &action.author),
            Self::Edit(edit) => (&mut edit.refusers, &edit.author),
            Self::Merge { .. } | Self::Moved { .. } => return,
        };
        refusers.extend(others.into_iter().chain(author.as_ref().map(|author| author.id(salt))));
    }

    pub fn sets_do_not_contact(&self) -> bool {
        match self {
            Self::Action(action) => action.do_not_contact,
            Self::Edit(edit) => edit.do_not_contact,
            Self::Merge { .. } | Self::Moved { .. } => false,
        }
    }

    pub fn receipt(&self) -> Option<&String> {
        match self {
            Self::Action(action) => action.receipt.as_ref(),
            Self::Edit(edit) => edit.receipt.as_ref(),
            Self::Merge { .. } | Self::Moved { .. } => None,
        }
    }
}

impl Event {
    pub fn new(id: ActionId, at: Time, by: &str, body: Body) -> Self {
        Self { id, version: 0, at, by: by.to_owned(), undone: false, body }
    }

    pub fn action(&self) -> Option<&Action> {
        match &self.body {
            Body::Action(action) => Some(action),
            _ => None,
        }
    }

    pub fn link(&self) -> Option<&LinkCode> {
        self.action()?.link.as_ref()
    }

    pub fn without_channel(&self) -> Self {
        let mut event = self.clone();
        if let Body::Action(action) = &mut event.body {
            action.channel = None;
        }
        event
    }

    pub fn is_outcome_only(&self) -> bool {
        self.action().is_some_and(|action| action.outcome_only)
    }

    /// Its outcome, unless it is undone.
    pub fn counted_outcome(&self) -> Option<&Outcome> {
        self.action().filter(|_| !self.undone)?.outcome.as_ref()
    }

    /// The opportunity that it merges in, unless it is undone.
    pub fn standing_merge(&self) -> Option<&OpportunityId> {
        match &self.body {
            Body::Merge { from } if !self.undone => Some(from),
            _ => None,
        }
    }

    pub fn attribution(&self) -> Attribution {
        if self.link().is_some() || self.id.position().is_some() { Attribution::Direct } else { Attribution::Unknown }
    }

    /// What it adds to [`super::state::State::checksum`]: a number that every write of the event changes.
    pub fn checksum(&self) -> u32 {
        if self.is_outcome_only() {
            return 0;
        }
        1 + u32::from(self.undone) + self.action().map_or(0, |action| action.corrections.checksum())
    }

    /// What it adds to the figures by itself. Its opportunity and its link add the rest.
    pub fn contribution(&self) -> Figures {
        let mut figures = Figures::default();
        let (Some(action), Some(outcome)) = (self.action(), self.counted_outcome()) else { return figures };
        let name = OutcomeName::of(outcome);
        let count = u8::from(!outcome.takes_back());
        figures.add(Counter::OutcomeCount(name.clone(), self.attribution()), count);
        figures.add(Counter::OutcomeValue(name, self.attribution()), outcome.value.unwrap_or_default());
        if action.channel_source.is_own() && (action.channel.is_some() || action.link.is_some()) {
            figures.add(Counter::channel_outcomes(action.channel.as_deref()), count);
        }
        let opportunity = self.id.opportunity();
        for (experiment, worth) in &outcome.worth {
            if opportunity.is_none() && action.experiment.as_ref() == Some(experiment) {
                figures.add(Counter::Progress(experiment.clone()), *worth);
            } else if let Some(link) = &action.link {
                let share = Share { opportunity: opportunity.clone(), link: link.clone() };
                figures.add(Counter::Share(share, experiment.clone()), *worth);
            }
        }
        figures
    }
}
