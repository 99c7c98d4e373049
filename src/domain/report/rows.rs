//! A report's rows: those who first came in the span, in groups, and what has become of them by now.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::Weekday;
use schemars::JsonSchema;
use serde::Serialize;

use super::Grouping;
use super::activity::{Activity, ReportedAction, ReportedOpportunity};
use super::span::Span;
use crate::domain::amount::{self, rounded};
use crate::domain::figures::OTHER;
use crate::domain::figures::channels::{Comparison, ReplyRate};
use crate::domain::figures::money::{self, Money, Revenue};
use crate::domain::opportunity::stage::Stage;
use crate::domain::text::folded;
use crate::domain::time::{self, Time};

/// The row of those who have no channel, community, variant or agent.
pub const UNKNOWN: &str = "unknown";

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Row {
    /// A week is named by its Monday.
    pub name: String,
    pub contacted: u64,
    pub replied: u64,
    pub converted: u64,
    pub reply_rate: Option<f64>,
    /// The 95% interval of the reply rate.
    pub reply_rate_interval: Option<[f64; 2]>,
    #[schemars(with = "String")]
    pub verdict: Comparison,
    pub customers: u64,
    pub revenue: Vec<Money>,
    /// From the first contact.
    pub median_days_to_convert: Option<f64>,
}

#[derive(Default)]
struct Group<'a> {
    rate: ReplyRate,
    converted: u64,
    days_to_convert: Vec<f64>,
    customers: BTreeSet<&'a str>,
    revenue: Revenue,
}

type Groups<'a> = BTreeMap<String, Group<'a>>;

/// The largest first. Those after the first `limit` are one more row.
pub fn rows(activity: &Activity, span: Span, by: Grouping, limit: usize) -> Vec<Row> {
    let mut groups = Groups::new();
    add_opportunities(&mut groups, activity, span, by);
    add_outcomes(&mut groups, activity, span, by);
    if by == Grouping::Variant {
        groups = with_spellings_joined(groups);
    }
    let mut all = ReplyRate::default();
    for group in groups.values() {
        all.contacted += group.rate.contacted;
        all.replied += group.rate.replied;
    }

    // A channel that is really called "other" shares the last row, so that no name comes twice.
    let mut rest = groups.remove(OTHER);
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, group)| Reverse((group.rate.contacted, group.converted, group.customers.len())));
    for (_, group) in groups.split_off(limit.min(groups.len())) {
        rest.get_or_insert_default().absorb(group);
    }
    groups.extend(rest.map(|rest| (OTHER.to_owned(), rest)));
    groups.into_iter().map(|(name, group)| group.into_row(name, all)).collect()
}

/// `Short` and `short` are one variant. Its row has the spelling that sorts first.
fn with_spellings_joined(groups: Groups) -> Groups {
    let mut names = BTreeMap::new();
    let mut joined = Groups::new();
    for (name, group) in groups {
        let name = names.entry(folded(&name)).or_insert(name);
        joined.entry(name.clone()).or_default().absorb(group);
    }
    joined
}

fn add_opportunities(groups: &mut Groups, activity: &Activity, span: Span, by: Grouping) {
    let period = span.period();
    for opportunity in activity.opportunities.values().filter(|opportunity| opportunity.is_included) {
        let contacted_at = opportunity.milestones.first_contact();
        let converted_at = opportunity.milestones.date_of(Stage::Converted);
        let Some(came_at) = contacted_at.or(converted_at).filter(|time| period.holds(*time)) else { continue };
        let group = groups
            .entry(name_of(activity, span, by, Some(opportunity), opportunity.channel.as_deref(), came_at))
            .or_default();
        group.rate.contacted += u64::from(contacted_at.is_some());
        group.rate.replied += u64::from(opportunity.milestones.first_reaching(Stage::Replied).is_some());
        group.converted += u64::from(converted_at.is_some());
        if let (Some(contacted_at), Some(converted_at)) = (contacted_at, converted_at)
            && converted_at >= contacted_at
        {
            group.days_to_convert.push(time::days_between(contacted_at, converted_at));
        }
    }
}

fn add_outcomes<'a>(groups: &mut Groups<'a>, activity: &'a Activity, span: Span, by: Grouping) {
    let period = span.period();
    let recent = activity.included_actions().filter(|(action, _)| action.occurred_at >= period.start);
    let recent: Vec<_> = recent.filter(|(action, _)| action.outcome.is_some()).collect();
    let arrivals = customer_arrivals(activity, period.start);
    // Telling a currency by its spelling is slow, and there are few units.
    let mut currencies: HashMap<&str, Option<String>> = HashMap::new();
    for (action, opportunity) in recent {
        let Some(outcome) = &action.outcome else { continue };
        let unit = outcome.name.unit.as_deref();
        let currency = unit.and_then(|unit| currencies.entry(unit).or_insert_with(|| money::currency(unit)).clone());
        let currency = currency.filter(|_| !outcome.value.is_zero());
        if currency.is_none() && outcome.customer.is_none() {
            continue;
        }
        let contacted_at = opportunity.and_then(|opportunity| opportunity.milestones.first_contact());
        let came_at = contacted_at.or_else(|| came_by_itself(action, opportunity, &arrivals));
        let Some(came_at) = came_at.filter(|time| period.holds(*time)) else { continue };
        let channel = match opportunity {
            Some(opportunity) if contacted_at.is_some() => opportunity.channel.as_deref(),
            _ => activity.channel_of(action, opportunity),
        };
        let group = groups.entry(name_of(activity, span, by, opportunity, channel, came_at)).or_default();
        group.customers.extend(outcome.customer.as_deref());
        if let Some(currency) = currency {
            amount::add_to(&mut group.revenue, currency, outcome.value);
        }
    }
}

/// When each customer first came, unless that was before `start`.
fn customer_arrivals(activity: &Activity, start: Time) -> HashMap<&str, Time> {
    let mut arrivals: HashMap<&str, Time> = HashMap::new();
    for action in &activity.actions {
        if let Some(customer) = action.outcome.as_ref().and_then(|outcome| outcome.customer.as_deref()) {
            let first = arrivals.entry(customer).or_insert(action.occurred_at);
            *first = action.occurred_at.min(*first);
        }
    }
    arrivals.retain(|customer, first| *first >= start && !activity.earlier_customers.contains(*customer));
    arrivals
}

/// When whoever is behind an outcome first came, if we never contacted them. `None` if that was before the span.
fn came_by_itself(
    action: &ReportedAction,
    opportunity: Option<&ReportedOpportunity>,
    arrivals: &HashMap<&str, Time>,
) -> Option<Time> {
    if let Some(customer) = &action.outcome.as_ref()?.customer {
        return arrivals.get(customer.as_str()).copied();
    }
    let converted_at = opportunity.and_then(|opportunity| opportunity.milestones.date_of(Stage::Converted));
    Some(converted_at.map_or(action.occurred_at, |converted_at| converted_at.min(action.occurred_at)))
}

fn name_of(
    activity: &Activity,
    span: Span,
    by: Grouping,
    opportunity: Option<&ReportedOpportunity>,
    channel: Option<&str>,
    came_at: Time,
) -> String {
    let name = match by {
        Grouping::Channel => channel,
        Grouping::Community => opportunity.and_then(|opportunity| opportunity.community.as_deref()).or(channel),
        Grouping::Variant => opportunity.and_then(|opportunity| opportunity.variant.as_deref()),
        Grouping::Agent => {
            opportunity.and_then(|opportunity| activity.writer(opportunity, opportunity.milestones.opening()?.at))
        }
        Grouping::Week => return time::today(came_at, span.zone).week(Weekday::Mon).first_day().to_string(),
    };
    name.unwrap_or(UNKNOWN).to_owned()
}

impl<'a> Group<'a> {
    fn absorb(&mut self, other: Group<'a>) {
        self.rate.contacted += other.rate.contacted;
        self.rate.replied += other.rate.replied;
        self.converted += other.converted;
        self.days_to_convert.extend(other.days_to_convert);
        self.customers.extend(other.customers);
        for (currency, value) in other.revenue {
            amount::add_to(&mut self.revenue, currency, value);
        }
    }

    fn into_row(self, name: String, all: ReplyRate) -> Row {
        Row {
            name,
            contacted: self.rate.contacted,
            replied: self.rate.replied,
            converted: self.converted,
            reply_rate: self.rate.share(),
            reply_rate_interval: self.rate.interval().map(|interval| interval.map(rounded)),
            verdict: self.rate.verdict_among(all),
            customers: self.customers.len() as u64,
            revenue: Money::list(&self.revenue),
            median_days_to_convert: median(self.days_to_convert).map(rounded),
        }
    }
}

fn median(mut numbers: Vec<f64>) -> Option<f64> {
    numbers.sort_by(f64::total_cmp);
    let upper = numbers.get(numbers.len() / 2)?;
    let lower = numbers[(numbers.len() - 1) / 2];
    Some((lower + upper) / 2.0)
}
