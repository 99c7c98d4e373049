//! What must hold of each record. Anyone can write a file with a good digest, so nothing is taken on trust.

use chrono::Datelike;

use crate::domain::amount::Amount;
use crate::domain::correction::Corrections;
use crate::domain::customer::{Customer, MAX_IN_RESERVE, MAX_WAITING};
use crate::domain::digest;
use crate::domain::ids::{OpportunityId, RANDOM_WIDTH};
use crate::domain::link::Credit;
use crate::domain::opportunity::event::{Action, Body, Event};
use crate::domain::time::Time;
use crate::files::jsonl::Line;

const MAX_ID: usize = 100;
const MAX_CORRECTIONS: u32 = 1_000_000;
const MAX_AMOUNT: i64 = 1_000_000_000_000;

/// The error names the field.
pub fn check(line: &Line) -> Result<(), &'static str> {
    let rules = match line {
        Line::Header(header) => vec![("salt", header.salt.len() <= MAX_ID)],
        Line::Receipt(receipt) => vec![("id", is_id(&receipt.id, "") && receipt.id.len() == digest::FULL)],
        Line::Customer(customer) => customer_rules(customer),
        Line::Watch(watch) => vec![
            ("id", is_id(&watch.id.0, "wat_")),
            ("time", watch.last_run_at.into_iter().chain([watch.created_at, watch.opened_at()]).all(is_time)),
            ("correction", are_corrections(&watch.corrections)),
        ],
        Line::Seen { id, item } => vec![
            ("id", is_opportunity_id(id) && item.iter().all(|item| item.id == *id)),
            ("url", item.iter().all(|item| is_web_url(&item.url))),
            ("time", item.iter().all(|item| is_time(item.came_at))),
        ],
        Line::Event(event) => event_rules(event),
        Line::Opportunity(opportunity) => vec![
            ("id", is_opportunity_id(&opportunity.id)),
            ("version", opportunity.version > 0 && can_number(&opportunity.id, opportunity.version)),
            ("id", opportunity.rehashed.iter().map(|it| &it.to).chain(&opportunity.merged_into).all(is_opportunity_id)),
            ("id", opportunity.forgotten_refusal.iter().all(is_opportunity_id)),
            ("url", opportunity.url.as_deref().is_none_or(is_web_url)),
            ("time", is_time(opportunity.created_at) && is_time(opportunity.updated_at)),
        ],
        Line::Link { link, clicks } => vec![
            ("code", is_id(&link.code.0, "") && link.code.0.len() == RANDOM_WIDTH),
            ("url", is_web_url(&link.url) || (link.is_forgotten() && link.closed)),
            ("count", clicks.during.values().chain([&clicks.people, &clicks.bots]).all(|n| is_amount((*n).into()))),
            ("experiment", clicks.during.keys().all(|id| is_id(&id.0, "exp_"))),
            ("credit", link.offers.iter().map(|(_, offer)| offer).chain([&link.own]).all(is_credit)),
            ("credit", link.offers.iter().all(|(action, _)| is_id(&action.0, "act_"))),
            ("correction", are_corrections(&link.corrections)),
        ],
        Line::Experiment(experiment) => vec![
            ("id", is_id(&experiment.id.0, "exp_")),
            ("target", is_amount(experiment.target)),
            ("correction", are_corrections(&experiment.corrections)),
            ("time", is_time(experiment.created_at) && is_time(experiment.deadline)),
        ],
        Line::Note(history) => vec![("note", history.versions.iter().all(|note| note.about == history.about))],
        Line::Dismissal { id, dismissal } => vec![("id", is_opportunity_id(id)), ("url", is_web_url(&dismissal.url))],
        Line::Catalog {} | Line::End(_) => Vec::new(),
    };
    rules.into_iter().find(|(_, holds)| !holds).map_or(Ok(()), |(field, _)| Err(field))
}

fn customer_rules(customer: &Customer) -> Vec<(&'static str, bool)> {
    let Customer { id, sources, waiting, earliest, .. } = customer;
    let of_sources = sources.iter().flat_map(|source| &source.action);
    let mut actions = of_sources.chain(waiting).chain(earliest.iter().map(|(_, action)| action));
    vec![
        ("id", is_id(id, "") && id.len() == digest::FULL),
        ("action", actions.all(|action| is_id(&action.0, "act_"))),
        ("link", sources.iter().flat_map(|source| &source.link).all(|code| is_id(&code.0, ""))),
        ("count", sources.len().max(earliest.len()) <= MAX_IN_RESERVE && waiting.len() <= MAX_WAITING),
    ]
}

fn event_rules(event: &Event) -> Vec<(&'static str, bool)> {
    let is_pointer = matches!(event.body, Body::Moved { .. });
    let is_placed = match event.id.position() {
        Some((owner, number)) if event.action().is_some() => event.id == owner.action(number),
        Some((owner, number)) => event.id == owner.edit(number),
        // A longer id could pass for one of an opportunity's in a query.
        None => (event.action().is_some() || is_pointer) && event.id.0.len() < OpportunityId::new("", "", "").0.len(),
    };
    let mut rules = vec![("id", is_id(&event.id.0, "act_") && is_placed), ("time", is_time(event.at))];
    if let Body::Merge { from } = &event.body {
        rules.push(("merge", is_opportunity_id(from)));
    }
    if let Body::Moved { to } = &event.body {
        // A pointer leads from no opportunity onto one, so pointers can't form a circle.
        rules.push(("id", is_id(&to.0, "act_") && to.position().is_some() && event.id.position().is_none()));
    }
    let with_worth = event.action().and_then(|action| action.outcome.as_ref()).map(|outcome| outcome.worth.keys());
    let mut experiments = with_worth.into_iter().flatten().chain(event.body.experiment());
    rules.push(("experiment", experiments.all(|id| is_id(&id.0, "exp_"))));
    if let Some(Action { url, occurred_at, outcome, link, corrections, .. }) = event.action() {
        let mut amounts = outcome.iter().flat_map(|outcome| outcome.value.iter().chain(outcome.worth.values()));
        rules.extend([
            ("id", event.action().iter().flat_map(|action| &action.refusers).all(is_opportunity_id)),
            ("id", event.action().iter().flat_map(|action| &action.writer).all(is_opportunity_id)),
            ("url", url.as_deref().is_none_or(is_web_url)),
            ("time", is_time(*occurred_at)),
            ("link", link.as_ref().is_none_or(|code| is_id(&code.0, ""))),
            ("correction", are_corrections(corrections)),
            ("value", amounts.all(|amount| is_amount(*amount))),
        ]);
    }
    rules
}

fn is_credit(credit: &Credit) -> bool {
    credit.opportunity.as_ref().is_none_or(is_opportunity_id)
        && credit.experiment.as_ref().is_none_or(|id| is_id(&id.0, "exp_"))
}

/// Undoing a correction makes its values, or the original ones, the record's own.
fn are_corrections(corrections: &Corrections) -> bool {
    let mut patches = corrections.kept.iter().map(|correction| &correction.patch).chain([&corrections.original]);
    corrections.last_number <= MAX_CORRECTIONS
        && patches.all(|patch| {
            let credit =
                Credit { opportunity: patch.opportunity.clone(), experiment: patch.experiment.clone(), channel: None };
            is_credit(&credit) && patch.target.is_none_or(is_amount)
        })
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
