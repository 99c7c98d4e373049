//! A buyer, known by the user's own id, and where their outcomes are credited.
//!
//! The record only points at actions, links and opportunities. Whoever reads it skips those that have been undone or
//! forgotten since, so undo and `forget` never have to find it.

mod crediting;

use serde::{Deserialize, Serialize};

use crate::domain::digest::{self, digest};
use crate::domain::experiment::Experiments;
use crate::domain::ids::{ActionId, LinkCode};
use crate::domain::opportunity::event::Event;
use crate::domain::time::Time;

/// How many earlier outcomes are credited when a customer's source becomes known.
pub const MAX_WAITING: usize = 10;
/// Only a customer's first source and first outcome count. This many of each are kept, in case the first is undone.
pub const MAX_IN_RESERVE: usize = 4;

/// The record holds no text. The user's id for the buyer is only on the buyer's actions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Customer {
    /// From [`Customer::id_for`].
    pub id: String,
    pub version: u32,
    /// Where the customer came from, the oldest first. Their outcomes are credited to the first that still stands.
    pub sources: Vec<Source>,
    /// Their latest outcomes that are credited to nothing yet, the oldest first.
    pub waiting: Vec<ActionId>,
    /// Their outcomes that occurred first. A report tells by these whether the customer is new.
    pub earliest: Vec<(Time, ActionId)>,
    /// When `forget` last erased their outcomes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forgotten_at: Option<Time>,
}

/// A link, an opportunity or both, as they were named together with a customer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// The action that named them. A checkout that has paid nothing yet names a link without one.
    pub action: Option<ActionId>,
    /// Whether the action named the opportunity that it is on, and did not just take its link's.
    #[serde(default)]
    pub names_opportunity: bool,
    pub link: Option<LinkCode>,
}

/// A customer as a call found them, without the sources and the waiting outcomes that no longer stand.
#[derive(Clone, Debug, Default)]
pub struct LoadedCustomer {
    pub customer: Customer,
    pub waiting: Vec<Event>,
    /// Those that the waiting outcomes name.
    pub experiments: Experiments,
}

impl Customer {
    pub fn id_for(salt: &str, users_id: &str) -> String {
        digest(&["customer", salt, users_id], digest::FULL)
    }

    /// What is left after `forget`. It lets that call be repeated, and credits nothing.
    pub fn tombstone(&self, now: Time) -> Self {
        Self { id: self.id.clone(), version: self.version, forgotten_at: Some(now), ..Self::default() }
    }

    /// Whether `forget` has taken a payment out of the figures already, so that its refund must not do so again.
    /// With no time of payment, that is certain only while they have had no outcome since.
    pub fn has_erased_payment(&self, paid_at: Option<Time>) -> bool {
        let Some(forgotten_at) = self.forgotten_at else { return false };
        self.earliest.is_empty() || paid_at.is_some_and(|paid_at| paid_at < forgotten_at)
    }

    fn note_source(&mut self, source: Source) {
        // A source with no action can't be undone, so nothing needs to stand in for it.
        let is_known = self.sources.iter().any(|known| known.action.is_none() && known.link == source.link);
        if self.sources.len() < MAX_IN_RESERVE && (!is_known || source.names_opportunity) {
            self.sources.push(source);
        }
    }

    fn note_waiting(&mut self, action: &ActionId) {
        self.waiting.push(action.clone());
        if self.waiting.len() > MAX_WAITING {
            self.waiting.remove(0);
        }
    }

    fn note_outcome(&mut self, occurred_at: Time, action: &ActionId) {
        self.earliest.push((occurred_at, action.clone()));
        self.earliest.sort();
        self.earliest.truncate(MAX_IN_RESERVE);
    }

    fn note_move(&mut self, from: &ActionId, to: &ActionId) {
        for (_, action) in self.earliest.iter_mut().filter(|(_, action)| action == from) {
            action.clone_from(to);
        }
        self.earliest.sort();
    }
}
