//! Where an opportunity stands.

use std::fmt;
use std::str::FromStr;

use chrono::TimeDelta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How long to wait after following up at a stage that has no [`Stage::patience`] of its own.
pub const DEFAULT_PATIENCE: TimeDelta = TimeDelta::days(3);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    // Sorts first, so that "reached this stage or a later one" is never true of a drop.
    Dropped,
    #[default]
    Discovered,
    Contacted,
    Replied,
    WillingToTalk,
    Converted,
}

impl Stage {
    /// In the order of the funnel.
    pub const ALL: [Stage; 6] =
        [Self::Discovered, Self::Contacted, Self::Replied, Self::WillingToTalk, Self::Converted, Self::Dropped];

    pub fn name(self) -> &'static str {
        match self {
            Self::Discovered => "discovered",
            Self::Contacted => "contacted",
            Self::Replied => "replied",
            Self::WillingToTalk => "willing_to_talk",
            Self::Converted => "converted",
            Self::Dropped => "dropped",
        }
    }

    /// Stands for it in index keys and counters' names, where a further stage must sort later. It never changes.
    pub fn code(self) -> char {
        match self {
            Self::Dropped => '0',
            Self::Discovered => '1',
            Self::Contacted => '2',
            Self::Replied => '3',
            Self::WillingToTalk => '4',
            Self::Converted => '5',
        }
    }

    pub fn is_open(self) -> bool {
        !matches!(self, Self::Converted | Self::Dropped)
    }

    /// How long after reaching this stage a follow-up is due, for the stages that wait on the other person.
    pub fn patience(self) -> Option<TimeDelta> {
        match self {
            Self::Contacted => Some(TimeDelta::days(3)),
            Self::Replied | Self::WillingToTalk => Some(TimeDelta::days(2)),
            _ => None,
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("is not a stage; use discovered, contacted, replied, willing_to_talk, converted or dropped")]
pub struct UnknownStage;

impl FromStr for Stage {
    type Err = UnknownStage;

    fn from_str(text: &str) -> Result<Self, UnknownStage> {
        Self::ALL.into_iter().find(|stage| crate::domain::text::same_word(stage.name(), text)).ok_or(UnknownStage)
    }
}
