//! Corrections of an action, a link or an experiment, which can be undone in any order.
//!
//! The record's own fields always hold the current values. Beside them it keeps the values that it started with and
//! each correction, so that the current values can be worked out again without one of them. An opportunity's
//! corrections are events in its history instead.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::amount::Amount;
use crate::domain::ids::{ExperimentId, OpportunityId};
use crate::domain::time::Time;

/// Corrections are stored in the record's item. Past this many, the oldest becomes part of the original values.
const MAX_KEPT: usize = 20;

// A field that `clear` can empty. A doc comment here would go into every agent's context.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Clearable {
    Title,
    Note,
    Channel,
    Author,
    OpportunityId,
    ExperimentId,
}

impl Clearable {
    pub fn name(self) -> &'static str {
        match self {
            Self::Title => "title",
            Self::Note => "note",
            Self::Channel => "channel",
            Self::Author => "author",
            Self::OpportunityId => "opportunity_id",
            Self::ExperimentId => "experiment_id",
        }
    }
}

/// The fields that a correction sets or clears. Each kind of record uses those that it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Patch {
    pub title: Option<String>,
    pub channel: Option<String>,
    pub note: Option<String>,
    pub summary: Option<String>,
    pub name: Option<String>,
    pub target: Option<Amount>,
    pub opportunity: Option<OpportunityId>,
    pub experiment: Option<ExperimentId>,
    pub closed: Option<bool>,
    pub clear: Vec<Clearable>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Correction {
    pub number: u32,
    pub at: Time,
    /// The name of the credential that made it.
    pub by: String,
    pub undone: bool,
    /// The receipt to free when it is undone.
    pub receipt: Option<String>,
    pub patch: Patch,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Corrections {
    /// The record's values before its first correction.
    pub original: Patch,
    /// The oldest first.
    pub kept: Vec<Correction>,
    /// Numbers are never used twice, so that an old id can't undo a new correction.
    pub last_number: u32,
}

/// What a call does to a record's corrections.
#[derive(Clone, Debug)]
pub enum Amendment {
    Add(Box<Correction>),
    Undo(u32),
    Erase(u32),
}

/// The value after a correction that may give a new one, or clear it.
pub fn corrected<T: Clone>(old: Option<T>, given: &Option<T>, is_cleared: bool) -> Option<T> {
    if is_cleared { None } else { given.clone().or(old) }
}

impl Patch {
    /// These values after a later correction.
    fn then(self, later: &Patch) -> Patch {
        let clears = |field| later.clear.contains(&field);
        let mut ever_cleared = self.clear;
        ever_cleared.retain(|field| !clears(*field));
        ever_cleared.extend(&later.clear);
        Patch {
            title: corrected(self.title, &later.title, clears(Clearable::Title)),
            channel: corrected(self.channel, &later.channel, clears(Clearable::Channel)),
            note: corrected(self.note, &later.note, clears(Clearable::Note)),
            opportunity: corrected(self.opportunity, &later.opportunity, clears(Clearable::OpportunityId)),
            experiment: corrected(self.experiment, &later.experiment, clears(Clearable::ExperimentId)),
            summary: later.summary.clone().or(self.summary),
            name: later.name.clone().or(self.name),
            target: later.target.or(self.target),
            closed: later.closed.or(self.closed),
            clear: ever_cleared,
        }
    }
}

impl Corrections {
    pub fn get(&self, number: u32) -> Option<&Correction> {
        self.kept.iter().find(|correction| correction.number == number)
    }

    /// Returns the values that the record has afterwards. `current` are those that it has now.
    pub fn amend(&mut self, amendment: &Amendment, current: Patch) -> Patch {
        if self.kept.is_empty() {
            self.original = Patch { clear: self.original.clear.clone(), ..current };
        }
        match amendment {
            Amendment::Add(correction) => self.add(correction),
            Amendment::Undo(number) => {
                self.kept.iter_mut().filter(|kept| kept.number == *number).for_each(|kept| kept.undone = true);
            }
            Amendment::Erase(number) => self.kept.retain(|kept| kept.number != *number),
        }
        self.values()
    }

    fn add(&mut self, correction: &Correction) {
        self.last_number += 1;
        self.kept.push(Correction { number: self.last_number, ..correction.clone() });
        if self.kept.len() > MAX_KEPT {
            let oldest = self.kept.remove(0);
            if !oldest.undone {
                self.original = self.original.clone().then(&oldest.patch);
            }
        }
    }

    fn values(&self) -> Patch {
        let standing = self.kept.iter().filter(|correction| !correction.undone);
        standing.fold(self.original.clone(), |values, correction| values.then(&correction.patch))
    }

    /// Whether a correction that stands has cleared this field, even if a later one has set it again.
    pub fn has_cleared(&self, field: Clearable) -> bool {
        let standing = self.kept.iter().filter(|correction| !correction.undone).map(|correction| &correction.patch);
        standing.chain([&self.original]).any(|patch| patch.clear.contains(&field))
    }

    /// The original values and every correction, for a caller that must change a value wherever it is kept.
    pub fn patches_mut(&mut self) -> impl Iterator<Item = &mut Patch> {
        std::iter::once(&mut self.original).chain(self.kept.iter_mut().map(|correction| &mut correction.patch))
    }

    /// A number that every amendment changes.
    pub fn checksum(&self) -> u32 {
        let erased = self.last_number.saturating_sub(self.kept.len() as u32);
        let undone = self.kept.iter().filter(|correction| correction.undone).count() as u32;
        self.last_number + undone + 2 * erased
    }
}
