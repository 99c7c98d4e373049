//! Typed ids. They are opaque to callers, but some carry what saves the store a look-up.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::digest::{base62, digest, from_base62};
use crate::domain::time::Time;

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(transparent)]
        pub struct $name(#[schemars(length(max = 100))] pub String);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    )*};
}

ids!(WorkspaceId, ProjectId, KeyId, OpportunityId, ActionId, ExperimentId, LinkCode);

/// Random characters in an id that is nothing but random, and in a link's code.
pub const RANDOM_WIDTH: usize = 10;

const PREFIX_WIDTH: usize = 4;
const THREAD_WIDTH: usize = 11;
const PART_WIDTH: usize = 6;
const NUMBER_WIDTH: usize = 5;
const DEADLINE_WIDTH: usize = 8;

impl OpportunityId {
    /// A hash of what it names, so that a URL needs no look-up.
    pub fn new(salt: &str, thread: &str, part: &str) -> Self {
        Self(format!("opp_{}{}", digest(&[salt, thread], THREAD_WIDTH), digest(&[salt, thread, part], PART_WIDTH)))
    }

    /// How the ids of every opportunity in the same thread begin.
    pub fn thread_prefix(&self) -> &str {
        self.0.get(..PREFIX_WIDTH + THREAD_WIDTH).unwrap_or(&self.0)
    }

    /// How the ids of all its events begin.
    pub fn event_prefix(&self) -> String {
        self.0.replacen("opp_", "act_", 1)
    }

    /// How the ids of its actions begin, leaving out edits and merges.
    pub fn action_prefix(&self) -> String {
        self.event_prefix() + "A"
    }

    pub fn action(&self, number: u32) -> ActionId {
        ActionId(self.action_prefix() + &base62(number.into(), NUMBER_WIDTH))
    }

    /// The id of an edit or a merge.
    pub fn edit(&self, number: u32) -> ActionId {
        ActionId(format!("{}E{}", self.event_prefix(), base62(number.into(), NUMBER_WIDTH)))
    }
}

impl ActionId {
    /// For an action on no opportunity.
    pub fn loose(random: &str) -> Self {
        Self(format!("act_{random}"))
    }

    /// The opportunity that it was recorded on, and its number there.
    pub fn position(&self) -> Option<(OpportunityId, u32)> {
        let (owner, rest) = self.0.strip_prefix("act_")?.split_at_checked(THREAD_WIDTH + PART_WIDTH)?;
        let number = from_base62(rest.get(1..).filter(|digits| digits.len() == NUMBER_WIDTH)?)?;
        Some((OpportunityId(format!("opp_{owner}")), number.try_into().ok()?))
    }

    pub fn opportunity(&self) -> Option<OpportunityId> {
        self.position().map(|(opportunity, _)| opportunity)
    }
}

impl ExperimentId {
    /// Ids sort by deadline, which never changes, so the live experiments are one range of keys.
    pub fn new(deadline: Time, random: &str) -> Self {
        Self(format!("exp_{}{random}", base62(deadline.timestamp_millis().max(0) as u128, DEADLINE_WIDTH)))
    }

    pub fn is_open_at(&self, time: Time) -> bool {
        let deadline = self.0.get(PREFIX_WIDTH..PREFIX_WIDTH + DEADLINE_WIDTH).and_then(from_base62);
        deadline.is_some_and(|deadline| time.timestamp_millis() <= deadline as i64)
    }
}
