//! An action as results show it.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Number;

use super::correction::CorrectionView;
use super::stamp::Stamp;
use crate::domain::amount;
use crate::domain::figures::Attribution;
use crate::domain::ids::{ActionId, ExperimentId, LinkCode, OpportunityId, RecordId};
use crate::domain::opportunity::event::{Direction, Event};
use crate::domain::opportunity::stage::Stage;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ActionView {
    pub id: ActionId,
    pub opportunity_id: Option<OpportunityId>,
    pub kind: String,
    pub summary: String,
    pub channel: Option<String>,
    pub url: Option<String>,
    pub occurred_at: Stamp,
    pub recorded_at: Stamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// Set if it recorded their request to stop.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub do_not_contact: bool,
    /// The stage that the call gave.
    pub stage: Option<Stage>,
    pub experiment_id: Option<ExperimentId>,
    pub link_code: Option<LinkCode>,
    pub outcome: Option<OutcomeView>,
    pub note: Option<String>,
    /// The name of the credential that wrote it.
    pub credential: String,
    pub undone: bool,
    /// The latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<CorrectionView>,
    /// As it was read. The console makes its changes conditional on it.
    #[serde(skip)]
    pub version: u32,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OutcomeView {
    #[serde(rename = "type")]
    pub kind: String,
    pub value: Option<Number>,
    pub unit: Option<String>,
    pub evidence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer: Option<String>,
    pub attribution: Attribution,
}

impl ActionView {
    /// `None` for an edit or a merge.
    pub fn of(event: &Event) -> Option<Self> {
        let action = event.action()?.clone();
        Some(Self {
            id: action.first_id.unwrap_or_else(|| event.id.clone()),
            opportunity_id: event.id.opportunity(),
            kind: action.kind,
            summary: action.summary,
            channel: action.channel,
            url: action.url,
            occurred_at: Stamp(action.occurred_at),
            recorded_at: Stamp(event.at),
            direction: action.direction,
            author: action.author.map(|author| author.name()),
            variant: action.variant,
            do_not_contact: action.do_not_contact,
            stage: action.stage,
            experiment_id: action.experiment,
            link_code: action.link,
            outcome: action.outcome.map(|outcome| OutcomeView {
                kind: outcome.kind,
                value: outcome.value.map(amount::to_json),
                unit: outcome.unit,
                evidence: outcome.evidence,
                customer: outcome.customer,
                attribution: event.attribution(),
            }),
            note: action.note,
            credential: event.by.clone(),
            undone: event.undone,
            corrections: CorrectionView::list(&RecordId::Action(event.id.clone()), &action.corrections),
            version: event.version,
        })
    }
}
