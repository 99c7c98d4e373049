//! The totals of outcomes, with the spellings of one type counted together.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Number;

use super::{Attribution, Counter, Figures, OTHER, OutcomeName, spelling};
use crate::domain::amount::{self, Amount};

/// The pairs of type and unit that are shown, the most frequent first. The rest are `other`.
const MAX_NAMES: usize = 40;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OutcomeTotal {
    #[serde(rename = "type")]
    pub kind: String,
    pub unit: Option<String>,
    pub attribution: Attribution,
    pub count: u64,
    /// Null for `other`, whose units differ.
    pub value: Option<Number>,
}

/// The most frequent first.
pub fn totals(figures: &Figures) -> Vec<OutcomeTotal> {
    largest(figures, MAX_NAMES)
}

/// Like [`totals`], for at most `max_names` pairs of type and unit.
pub fn largest(figures: &Figures, max_names: usize) -> Vec<OutcomeTotal> {
    let shown = shown_names(figures, max_names);
    let mut sums: BTreeMap<(Attribution, Option<&OutcomeName>), (Amount, Amount)> = BTreeMap::new();
    for (counter, amount) in figures.iter() {
        match counter {
            Counter::OutcomeCount(name, by) => sums.entry((*by, shown.get(name))).or_default().0 += amount,
            Counter::OutcomeValue(name, by) => sums.entry((*by, shown.get(name))).or_default().1 += amount,
            _ => {}
        }
    }
    let mut rows = Vec::new();
    for ((attribution, name), (count, value)) in sums {
        if count.is_zero() && (value.is_zero() || name.is_none()) {
            continue;
        }
        rows.push(OutcomeTotal {
            kind: name.map_or(OTHER, |name| &name.kind).to_owned(),
            unit: name.and_then(|name| name.unit.clone()),
            attribution,
            count: amount::to_count(count),
            value: name.map(|_| amount::to_json(value)),
        });
    }
    rows.sort_by_key(|row| Reverse(row.count));
    rows
}

/// For each name as it was written, the name of the row that it is counted in, unless that is `other`.
fn shown_names(figures: &Figures, max_names: usize) -> BTreeMap<&OutcomeName, OutcomeName> {
    let mut uses: BTreeMap<&OutcomeName, u64> = BTreeMap::new();
    for (counter, amount) in figures.iter() {
        match counter {
            Counter::OutcomeCount(name, _) => *uses.entry(name).or_default() += amount::to_count(amount),
            Counter::OutcomeValue(name, _) => _ = uses.entry(name).or_default(),
            _ => {}
        }
    }
    uses.remove(&OutcomeName::unnamed());
    let kinds = spelling::most_used(uses.iter().map(|(name, count)| (name.kind.as_str(), *count)), spelling::type_key);
    let units = uses.iter().filter_map(|(name, count)| Some((name.unit.as_deref()?, *count)));
    let units = spelling::most_used(units, spelling::unit_key);

    let mut shown = BTreeMap::new();
    let mut row_counts: BTreeMap<OutcomeName, u64> = BTreeMap::new();
    for (name, count) in uses {
        let unit = name.unit.as_deref().map(|unit| spelling::currency(unit).unwrap_or(units[unit]).to_owned());
        let row = OutcomeName { kind: kinds[name.kind.as_str()].to_owned(), unit };
        *row_counts.entry(row.clone()).or_default() += count;
        shown.insert(name, row);
    }
    let mut rows: Vec<_> = row_counts.into_iter().collect();
    rows.sort_by_key(|(_, count)| Reverse(*count));
    rows.truncate(max_names);
    shown.retain(|_, row| rows.iter().any(|(kept, _)| kept == row));
    shown
}
