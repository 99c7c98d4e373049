//! What an opportunity keeps of its latest action, so that lists and hints need not read the action itself.

use serde::{Deserialize, Serialize};

use super::event::Action;
use super::exchange::permalink_mark;
use crate::domain::digest::digest;
use crate::domain::ids::ActionId;
use crate::domain::text::{excerpt, folded};
use crate::domain::time::Time;

const SUMMARY_EXCERPT: usize = 100;
const EVIDENCE_WIDTH: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastAction {
    pub id: ActionId,
    pub kind: String,
    pub summary: String,
    pub occurred_at: Time,
    /// A digest of its outcome, or else of its permalink. It tells apart two actions that have the same summary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    evidence: Option<String>,
}

impl LastAction {
    pub fn of(id: &ActionId, action: &Action) -> Self {
        Self {
            id: id.clone(),
            kind: action.kind.clone(),
            summary: excerpt(&action.summary, SUMMARY_EXCERPT),
            occurred_at: action.occurred_at,
            evidence: evidence_of(action),
        }
    }

    pub fn has_summary_of(&self, action: &Action) -> bool {
        self.summary == excerpt(&action.summary, SUMMARY_EXCERPT)
    }

    /// Also true if neither has an outcome or a permalink.
    pub fn has_evidence_of(&self, action: &Action) -> bool {
        self.evidence == evidence_of(action)
    }

    /// Whether it is a message with no outcome, at the permalink of `action`.
    pub fn has_permalink_of(&self, action: &Action) -> bool {
        self.evidence.is_some() && self.evidence == action.url.as_deref().and_then(permalink_mark)
    }
}

fn evidence_of(action: &Action) -> Option<String> {
    let Some(outcome) = &action.outcome else { return permalink_mark(action.url.as_deref()?) };
    let kind = folded(&outcome.kind);
    let value = outcome.value.map(|value| value.normalize().to_string()).unwrap_or_default();
    let evidence = outcome.evidence.as_deref().unwrap_or_default();
    let customer = outcome.customer.as_deref().unwrap_or_default();
    Some(digest(&[&kind, &value, evidence, customer], EVIDENCE_WIDTH))
}
