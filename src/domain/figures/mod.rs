//! A project's counters. Each is the sum of what every opportunity, action and link contributes to it.

pub mod catalog;
pub mod report;

use std::collections::BTreeMap;
use std::ops::{AddAssign, SubAssign};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::amount::Amount;
use crate::domain::ids::ExperimentId;
use crate::domain::opportunity::stage::Stage;

/// The stored name of a counter. Names are short because a write is charged by the size of its item.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Counter(pub String);

/// What is counted for each channel.
#[derive(Clone, Copy, Debug)]
pub enum Stat {
    Contacted,
    Replied,
    WillingToTalk,
    Converted,
    Outcomes,
    Links,
    Clicks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Attribution {
    Direct,
    Unknown,
}

impl Counter {
    pub fn stage(stage: Stage) -> Self {
        Self(format!("s.{}", &stage.name()[..4]))
    }

    pub fn channel(slot: &str, stat: Stat) -> Self {
        let letter = match stat {
            Stat::Contacted => 'c',
            Stat::Replied => 'r',
            Stat::WillingToTalk => 'w',
            Stat::Converted => 'v',
            Stat::Outcomes => 'o',
            Stat::Links => 'l',
            Stat::Clicks => 'k',
        };
        Self(format!("{slot}.{letter}"))
    }

    pub fn outcome_count(slot: &str, attribution: Attribution) -> Self {
        Self(format!("{slot}.{}", if attribution == Attribution::Direct { "dn" } else { "un" }))
    }

    pub fn outcome_value(slot: &str, attribution: Attribution) -> Self {
        Self(format!("{slot}.{}", if attribution == Attribution::Direct { "dv" } else { "uv" }))
    }

    pub fn progress(experiment: &ExperimentId) -> Self {
        Self(format!("{experiment}.n"))
    }

    pub fn experiment_clicks(experiment: &ExperimentId) -> Self {
        Self(format!("{experiment}.k"))
    }

    /// The channel, kind of outcome or experiment that it counts for.
    pub fn slot(&self) -> &str {
        self.0.split('.').next().unwrap_or_default()
    }

    pub fn experiment(&self) -> Option<ExperimentId> {
        self.0.starts_with("exp_").then(|| ExperimentId(self.slot().to_owned()))
    }
}

/// Totals, or a difference between totals. A counter at zero is absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Figures(BTreeMap<Counter, Amount>);

impl Figures {
    pub fn add(&mut self, counter: Counter, amount: impl Into<Amount>) {
        let sum = self.0.remove(&counter).unwrap_or_default() + amount.into();
        if !sum.is_zero() {
            self.0.insert(counter, sum.normalize());
        }
    }

    pub fn get(&self, counter: &Counter) -> Amount {
        self.0.get(counter).copied().unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Counter, Amount)> {
        self.0.iter().map(|(counter, amount)| (counter, *amount))
    }

    pub fn only(&self, keep: impl Fn(&Counter) -> bool) -> Self {
        Self(self.iter().filter(|(counter, _)| keep(counter)).map(|(counter, n)| (counter.clone(), n)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl AddAssign for Figures {
    fn add_assign(&mut self, other: Self) {
        other.0.into_iter().for_each(|(counter, amount)| self.add(counter, amount));
    }
}

impl SubAssign for Figures {
    fn sub_assign(&mut self, other: Self) {
        other.0.into_iter().for_each(|(counter, amount)| self.add(counter, -amount));
    }
}
