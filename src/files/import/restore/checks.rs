//! What must hold of each record. Anyone can write a file with a good digest, so nothing is taken on trust.

use chrono::Datelike;

use crate::domain::amount::Amount;
use crate::domain::digest;
use crate::domain::ids::{OpportunityId, RANDOM_WIDTH};
use crate::domain::opportunity::event::{Action, Event};
use crate::domain::time::Time;
use crate::files::jsonl::Line;

const MAX_ID: usize = 100;
const MAX_AMOUNT: i64 = 1_000_000_000_000;

/// The error names the field.
pub fn check(line: &Line) -> Result<(), &'static str> {
    let rules = match line {
        Line::Header(header) => vec![("salt", header.salt.len() <= MAX_ID)],
        Line::Receipt(receipt) => vec![("id", is_id(&receipt.id, "") && receipt.id.len() == digest::FULL)],
        Line::Event(event) => event_rules(event),
        Line::Opportunity(opportunity) => vec![
            ("id", is_opportunity_id(&opportunity.id)),
            ("version", opportunity.version > 0 && can_number(&opportunity.id, opportunity.version)),
            ("url", opportunity.url.as_deref().is_none_or(is_web_url)),
            ("time", is_time(opportunity.created_at) && is_time(opportunity.updated_at)),
        ],
        Line::Link { link, clicks } => vec![
            ("code", is_id(&link.code.0, "") && link.code.0.len() == RANDOM_WIDTH),
            ("url", is_web_url(&link.url)),
            ("count", clicks.booked.iter().chain(link.rerouted.iter()).all(|(_, amount)| is_amount(amount))),
            ("count", is_amount(clicks.people.max(clicks.bots).into())),
        ],
        Line::Experiment(experiment) => vec![
            ("id", is_id(&experiment.id.0, "exp_")),
            ("target", is_amount(experiment.target)),
            ("time", is_time(experiment.created_at) && is_time(experiment.deadline)),
        ],
        Line::Catalog(catalog) => vec![
            ("number of names", catalog.is_within_limits()),
            ("slot", catalog.channels.keys().chain(catalog.outcomes.keys()).all(|slot| is_id(slot, ""))),
        ],
        Line::End(_) => Vec::new(),
    };
    rules.into_iter().find(|(_, holds)| !holds).map_or(Ok(()), |(field, _)| Err(field))
}

fn event_rules(event: &Event) -> Vec<(&'static str, bool)> {
    let is_placed = match event.id.position() {
        Some((owner, number)) if event.action().is_some() => event.id == owner.action(number),
        Some((owner, number)) => event.id == owner.edit(number),
        // A longer id could pass for one of an opportunity's in a query.
        None => event.action().is_some() && event.id.0.len() < OpportunityId::new("", "", "").0.len(),
    };
    let mut rules = vec![("id", is_id(&event.id.0, "act_") && is_placed), ("time", is_time(event.at))];
    let credited = event.action().and_then(|action| action.outcome.as_ref()).map(|outcome| outcome.credited.keys());
    let mut experiments = credited.into_iter().flatten().chain(event.body.experiment());
    rules.push(("experiment", experiments.all(|id| is_id(&id.0, "exp_"))));
    if let Some(Action { url, occurred_at, outcome, .. }) = event.action() {
        let mut amounts = outcome.iter().flat_map(|outcome| outcome.value.iter().chain(outcome.credited.values()));
        rules.extend([
            ("url", url.as_deref().is_none_or(is_web_url)),
            ("time", is_time(*occurred_at)),
            ("value", amounts.all(|amount| is_amount(*amount))),
        ]);
    }
    rules
}

fn is_id(id: &str, prefix: &str) -> bool {
    let is_plain = |rest: &str| !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_alphanumeric());
    id.len() <= MAX_ID && id.strip_prefix(prefix).is_some_and(is_plain)
}

fn is_opportunity_id(id: &OpportunityId) -> bool {
    is_id(&id.0, "opp_") && can_number(id, 1)
}

/// Whether the id of such an event would lead back to its opportunity and its number.
fn can_number(id: &OpportunityId, number: u32) -> bool {
    id.action(number).position() == Some((id.clone(), number))
}

/// The console shows these as links.
fn is_web_url(url: &str) -> bool {
    url.starts_with("https://") || url.starts_with("http://")
}

fn is_time(time: Time) -> bool {
    (1900..=9999).contains(&time.year())
}

fn is_amount(amount: Amount) -> bool {
    amount.abs() <= MAX_AMOUNT.into() && amount.scale() <= 6
}
