//! One recorded change, with every time resolved, so that folding it again gives the same state.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::domain::amount::Amount;
use crate::domain::figures::catalog::Catalog;
use crate::domain::figures::{Attribution, Counter, Figures, Stat};
use crate::domain::ids::{ActionId, ExperimentId, LinkCode, OpportunityId};
use crate::domain::opportunity::stage::Stage;
use crate::domain::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub id: ActionId,
    pub version: u32,
    /// When it was recorded. Rises strictly within an opportunity.
    pub at: Time,
    /// The name of the credential that wrote it.
    pub by: String,
    pub undone: bool,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Action(Box<Action>),
    Edit(Edit),
    Merge { from: OpportunityId },
}

/// Something done or seen, from `log_action`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Action {
    pub kind: String,
    pub summary: String,
    pub channel: Option<String>,
    /// Its channel is the opportunity's by default, so its outcome follows a later correction of that channel.
    pub inherits_channel: bool,
    pub url: Option<String>,
    pub occurred_at: Time,
    pub title: Option<String>,
    pub stage: Option<Stage>,
    pub followup: Option<Followup>,
    pub experiment: Option<ExperimentId>,
    pub link: Option<LinkCode>,
    pub outcome: Option<Outcome>,
    pub note: Option<String>,
    /// The receipt to free when it is undone.
    pub receipt: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub kind: String,
    pub value: Option<Amount>,
    pub unit: Option<String>,
    pub evidence: Option<String>,
    /// What it added to experiments in its own right: through a link, or having no opportunity.
    pub credited: BTreeMap<ExperimentId, Amount>,
}

/// Fields set by `track` or by a row of a sheet. It is not an action, and starts no follow-up by itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub title: Option<String>,
    pub channel: Option<String>,
    pub note: Option<String>,
    pub stage: Option<Stage>,
    pub last_contact: Option<Time>,
    pub followup: Option<Followup>,
    pub experiment: Option<ExperimentId>,
    /// A digest of the sheet's row, by which a second import knows it.
    pub row: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Followup {
    At(Time),
    Clear,
}

impl Followup {
    pub fn time(self) -> Option<Time> {
        match self {
            Self::At(time) => Some(time),
            Self::Clear => None,
        }
    }
}

impl Body {
    /// The experiment that it attaches its opportunity to.
    pub fn experiment(&self) -> Option<&ExperimentId> {
        match self {
            Self::Action(action) => action.experiment.as_ref(),
            Self::Edit(edit) => edit.experiment.as_ref(),
            Self::Merge { .. } => None,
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

    pub fn attribution(&self) -> Attribution {
        let linked = self.action().is_some_and(|action| action.link.is_some());
        if linked || self.id.position().is_some() { Attribution::Direct } else { Attribution::Unknown }
    }

    /// What it adds to the figures, whatever becomes of its opportunity.
    pub fn contribution(&self, catalog: &mut Catalog) -> Figures {
        let mut figures = Figures::default();
        let Some(action) = self.action().filter(|_| !self.undone) else { return figures };
        let Some(outcome) = &action.outcome else { return figures };
        let slot = catalog.outcome_slot(&outcome.kind, outcome.unit.as_deref());
        figures.add(Counter::outcome_count(&slot, self.attribution()), 1);
        figures.add(Counter::outcome_value(&slot, self.attribution()), outcome.value.unwrap_or_default());
        if !action.inherits_channel && (action.channel.is_some() || action.link.is_some()) {
            figures.add(Counter::channel(&catalog.channel_slot(action.channel.as_deref()), Stat::Outcomes), 1);
        }
        for (experiment, amount) in &outcome.credited {
            figures.add(Counter::progress(experiment), *amount);
        }
        figures
    }
}
