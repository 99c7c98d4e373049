//! Reading the counters: the funnel, the outcomes, and how sure one can be of a channel.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Number;

use crate::domain::amount::{self, Amount};
use crate::domain::figures::catalog::{Catalog, OTHER, OutcomeName};
use crate::domain::figures::{Attribution, Counter, Figures, Stat};
use crate::domain::opportunity::stage::Stage;

/// A rate from fewer contacts than this, or with a wider interval, is not judged.
const MIN_CONTACTED: u64 = 10;
const MAX_INTERVAL: f64 = 0.4;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Funnel {
    pub discovered: u64,
    pub contacted: u64,
    pub replied: u64,
    pub willing_to_talk: u64,
    pub converted: u64,
    pub dropped: u64,
}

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

/// Each stage counts the opportunities that ever reached it or a later one.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ChannelTotal {
    pub channel: String,
    pub contacted: u64,
    pub replied: u64,
    pub willing_to_talk: u64,
    pub converted: u64,
    pub clicks: u64,
    pub outcomes: u64,
    pub reply_rate: Option<f64>,
    /// The 95% interval of the reply rate.
    pub reply_rate_interval: Option<[f64; 2]>,
    pub verdict: &'static str,
}

pub fn funnel(totals: &Figures) -> Funnel {
    let [discovered, contacted, replied, willing_to_talk, converted, dropped] =
        Stage::ALL.map(|stage| amount::to_count(totals.get(&Counter::stage(stage))));
    Funnel { discovered, contacted, replied, willing_to_talk, converted, dropped }
}

pub fn outcomes(totals: &Figures, catalog: &Catalog) -> Vec<OutcomeTotal> {
    let mut rows = Vec::new();
    for attribution in [Attribution::Direct, Attribution::Unknown] {
        let mut sums: BTreeMap<Option<&OutcomeName>, (Amount, Amount)> = BTreeMap::new();
        for slot in slots(totals) {
            let (count, value) = sums.entry(catalog.outcome_name(slot)).or_default();
            *count += totals.get(&Counter::outcome_count(slot, attribution));
            *value += totals.get(&Counter::outcome_value(slot, attribution));
        }
        rows.extend(sums.into_iter().map(|(name, (count, value))| OutcomeTotal {
            kind: name.map_or(OTHER, |name| &name.kind).to_owned(),
            unit: name.and_then(|name| name.unit.clone()),
            attribution,
            count: amount::to_count(count),
            value: name.map(|_| amount::to_json(value)),
        }));
    }
    rows.retain(|row| row.count > 0);
    rows.sort_by_key(|row| Reverse(row.count));
    rows
}

/// The busiest first.
pub fn channels(totals: &Figures, catalog: &Catalog) -> Vec<ChannelTotal> {
    const STATS: [Stat; 6] =
        [Stat::Contacted, Stat::Replied, Stat::WillingToTalk, Stat::Converted, Stat::Clicks, Stat::Outcomes];
    let mut sums: BTreeMap<&str, [u64; 6]> = BTreeMap::new();
    for slot in slots(totals) {
        for (sum, stat) in sums.entry(catalog.channel_name(slot)).or_default().iter_mut().zip(STATS) {
            *sum += amount::to_count(totals.get(&Counter::channel(slot, stat)));
        }
    }
    sums.retain(|_, counts| *counts != [0; 6]);
    let (all_contacted, all_replied) = sums.values().fold((0, 0), |(n, k), counts| (n + counts[0], k + counts[1]));
    let row = |(channel, counts): (&str, [u64; 6])| {
        let [contacted, replied, willing_to_talk, converted, clicks, outcomes] = counts;
        let interval = wilson(replied, contacted);
        let rest = wilson(all_replied - replied, all_contacted - contacted);
        ChannelTotal {
            channel: channel.to_owned(),
            contacted,
            replied,
            willing_to_talk,
            converted,
            clicks,
            outcomes,
            reply_rate: interval.map(|_| rounded(replied as f64 / contacted as f64)),
            reply_rate_interval: interval.map(|interval| interval.map(rounded)),
            verdict: verdict(interval.filter(|_| contacted >= MIN_CONTACTED), rest),
        }
    };
    let mut rows: Vec<_> = sums.into_iter().map(row).collect();
    rows.sort_by_key(|row| Reverse((row.contacted, row.outcomes, row.clicks)));
    rows
}

fn slots(totals: &Figures) -> BTreeSet<&str> {
    totals.iter().map(|(counter, _)| counter.slot()).collect()
}

/// A channel differs from the rest only if their intervals don't overlap.
fn verdict(own: Option<[f64; 2]>, rest: Option<[f64; 2]>) -> &'static str {
    match (own, rest) {
        (Some([low, _]), Some([_, rest_high])) if low > rest_high => "better than the rest",
        (Some([_, high]), Some([rest_low, _])) if high < rest_low => "worse than the rest",
        (Some([low, high]), Some(_)) if high - low <= MAX_INTERVAL => "no clear difference from the rest",
        (Some([low, high]), None) if high - low <= MAX_INTERVAL => "no other channel to compare with",
        _ => "too early to say",
    }
}

/// Wilson's 95% score interval, which stays honest for small samples and for rates near 0 and 1.
fn wilson(successes: u64, trials: u64) -> Option<[f64; 2]> {
    const Z: f64 = 1.959_964;
    let (k, n) = (successes.min(trials) as f64, trials as f64);
    let centre = (k + Z * Z / 2.0) / (n + Z * Z);
    let reach = Z * (k * (n - k) / n + Z * Z / 4.0).sqrt() / (n + Z * Z);
    (trials > 0).then(|| [(centre - reach).max(0.0), (centre + reach).min(1.0)])
}

/// To three decimals.
pub fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0
}
