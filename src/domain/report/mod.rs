//! A report: what occurred in a span of days, and what has become of those who were first contacted in it.

pub mod activity;
pub mod rows;
pub mod span;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Number;

use self::activity::Activity;
use self::span::Span;
use crate::domain::figures::spelling::{type_key, unit_key};
use crate::domain::figures::{Attribution, Counter, Figures, outcomes};
use crate::domain::opportunity::stage::Stage;

/// How many actions and opportunities a report reads. One that an action registered is one record with that action.
pub const MAX_RECORDS: usize = 30_000;
/// The pairs of type and unit that a span's totals list. It only keeps a result within what a client takes.
const MAX_OUTCOME_NAMES: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    #[default]
    Channel,
    Community,
    Variant,
    Week,
    Agent,
}

/// What occurred in a span. Each stage counts the opportunities that first reached it then.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Totals {
    pub actions: u64,
    pub contacted: u64,
    pub replied: u64,
    pub willing_to_talk: u64,
    pub converted: u64,
    pub outcomes: Vec<OutcomeSum>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OutcomeSum {
    #[serde(rename = "type")]
    pub kind: String,
    pub unit: Option<String>,
    pub count: u64,
    /// Null for `other`, whose units differ.
    pub value: Option<Number>,
}

pub fn totals(activity: &Activity, span: Span) -> Totals {
    let period = span.period();
    let mut actions = 0;
    let mut figures = Figures::default();
    for (action, _) in activity.included_actions().filter(|(action, _)| period.holds(action.occurred_at)) {
        actions += 1;
        if let Some(outcome) = &action.outcome {
            // These totals don't tell the attributions apart, so all go under one.
            figures.add(Counter::OutcomeCount(outcome.name.clone(), Attribution::Direct), u8::from(outcome.is_counted));
            figures.add(Counter::OutcomeValue(outcome.name.clone(), Attribution::Direct), outcome.value);
        }
    }
    let outcomes = outcomes::largest(&figures, MAX_OUTCOME_NAMES).into_iter();
    let outcomes = outcomes.map(|it| OutcomeSum { kind: it.kind, unit: it.unit, count: it.count, value: it.value });

    let reached = |stage| {
        let opportunities = activity.opportunities.values().filter(|opportunity| opportunity.is_included);
        let times = opportunities.filter_map(|opportunity| opportunity.milestones.date_of(stage));
        times.filter(|time| period.holds(*time)).count() as u64
    };
    Totals {
        actions,
        contacted: reached(Stage::Contacted),
        replied: reached(Stage::Replied),
        willing_to_talk: reached(Stage::WillingToTalk),
        converted: reached(Stage::Converted),
        outcomes: outcomes.collect(),
    }
}

impl Totals {
    /// Each count's name, its figure in this span, and that in the `other`.
    pub fn counts_beside(&self, other: &Totals) -> [(&'static str, u64, u64); 5] {
        [
            ("Actions", self.actions, other.actions),
            ("Contacted", self.contacted, other.contacted),
            ("Replied", self.replied, other.replied),
            ("Willing to talk", self.willing_to_talk, other.willing_to_talk),
            ("Converted", self.converted, other.converted),
        ]
    }

    /// Each pair of type and unit in either span, with its sum in this span and in the `other`.
    pub fn outcomes_beside<'a>(&'a self, other: &'a Totals) -> Vec<(&'a str, [Option<&'a OutcomeSum>; 2])> {
        let key = |sum: &OutcomeSum| (type_key(&sum.kind), sum.unit.as_deref().map(unit_key));
        let mut unmatched: BTreeMap<_, _> = other.outcomes.iter().map(|sum| (key(sum), sum)).collect();
        let mut pairs = Vec::new();
        for sum in &self.outcomes {
            pairs.push((sum.kind.as_str(), [Some(sum), unmatched.remove(&key(sum))]));
        }
        pairs.extend(unmatched.into_values().map(|sum| (sum.kind.as_str(), [None, Some(sum)])));
        pairs
    }
}
