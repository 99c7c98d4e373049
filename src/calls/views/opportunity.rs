//! An opportunity as results show it, in three lengths.

use schemars::JsonSchema;
use serde::Serialize;

use super::stamp::Stamp;
use crate::domain::figures::money::Money;
use crate::domain::ids::{ActionId, ExperimentId, OpportunityId};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::stage::Stage;

/// Enough to know an opportunity by.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Named {
    pub id: OpportunityId,
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contact: Option<String>,
    pub title: Option<String>,
}

impl Named {
    pub fn of(opportunity: &Opportunity) -> Self {
        let Opportunity { id, url, contact, state, .. } = opportunity;
        Self {
            id: id.clone(),
            url: url.as_deref().map(str::to_owned),
            contact: contact.clone(),
            title: state.title.clone(),
        }
    }
}

/// Enough to act on an opportunity.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Brief {
    #[serde(flatten)]
    pub named: Named,
    /// A handle or a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    pub channel: Option<String>,
    pub community: Option<String>,
    pub stage: Stage,
    pub next_followup_at: Option<Stamp>,
    /// Set while a message of theirs waits for our answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unanswered_since: Option<Stamp>,
    /// Set if its person asked us to stop.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub do_not_contact: bool,
    pub last_action: Option<LastAction>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LastAction {
    pub id: ActionId,
    pub kind: String,
    /// Its first 100 characters.
    pub summary: String,
    pub occurred_at: Stamp,
}

impl Brief {
    pub fn of(opportunity: &Opportunity) -> Self {
        let state = &opportunity.state;
        Self {
            named: Named::of(opportunity),
            author: opportunity.author().map(|author| author.name()),
            channel: state.channel.clone(),
            community: opportunity.community(),
            stage: state.stage,
            next_followup_at: opportunity.followup().map(Stamp),
            unanswered_since: opportunity.unanswered_since().map(Stamp),
            do_not_contact: opportunity.is_do_not_contact(),
            last_action: state.last_action.clone().map(|last| LastAction {
                id: last.id,
                kind: last.kind,
                summary: last.summary,
                occurred_at: Stamp(last.occurred_at),
            }),
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OpportunityView {
    #[serde(flatten)]
    pub brief: Brief,
    /// The number of actions on it.
    pub events: u32,
    /// Of its last action, or the last contact that a sheet gave.
    pub last_action_at: Option<Stamp>,
    pub note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    pub experiment_ids: Vec<ExperimentId>,
    /// The sum of its outcomes in each currency.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub revenue: Vec<Money>,
    pub created_at: Stamp,
    /// Whether it counted in the experiment that was asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counted: Option<bool>,
    /// As it was read. The console makes its changes conditional on it.
    #[serde(skip)]
    pub version: u32,
}

impl OpportunityView {
    pub fn of(opportunity: &Opportunity) -> Self {
        let state = &opportunity.state;
        Self {
            brief: Brief::of(opportunity),
            events: state.action_count(),
            last_action_at: state.last_action.as_ref().map(|last| last.occurred_at).max(state.last_contact).map(Stamp),
            note: state.note.clone(),
            variant: state.variant.clone(),
            experiment_ids: state.experiments.keys().cloned().collect(),
            revenue: Money::list(&state.counts.revenue),
            created_at: Stamp(opportunity.created_at),
            counted: None,
            version: opportunity.version,
        }
    }
}
