//! Records of format version 1. Its items and its export lines have the same fields, so both are read here as JSON.

use serde_json::{Map, Value, json};

use crate::domain::experiment::{self, Experiments};
use crate::domain::link::Link;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Body, ChannelSource, Edit, Event};
use crate::domain::people::email;
use crate::domain::sheet::choices::Field;
use crate::domain::sheet::headings;

/// The rest of an opportunity is its state, which the upgrade folds again. Until then it needs only the members.
const OPPORTUNITY_FIELDS: [&str; 11] = [
    "type",
    "id",
    "version",
    "url",
    "contact",
    "created_at",
    "updated_at",
    "opened_by_action",
    "merged_into",
    "erased",
    "members",
];

pub fn reshape_opportunity(record: &mut Value) {
    if let Some(fields) = record.as_object_mut() {
        fields.retain(|name, _| OPPORTUNITY_FIELDS.contains(&name.as_str()));
    }
}

pub fn reshape_event(record: &mut Value) {
    if let Some(Value::Object(action)) = record.pointer_mut("/body/action")
        && action.remove("inherits_channel") == Some(true.into())
    {
        action.insert("channel_source".into(), json!(ChannelSource::Opportunity));
    }
}

/// Version 1 held a link's clicks in an experiment as two sums, both named `EXPERIMENT.k`: those that were counted as
/// they came, and those that were moved there later. Returns their totals by experiment.
pub fn clicks_in_experiments(booked: &Value, rerouted: &Value) -> Map<String, Value> {
    let mut totals = Map::new();
    for (counter, amount) in [booked, rerouted].into_iter().filter_map(Value::as_object).flatten() {
        let Some(experiment) = counter.strip_suffix(".k").filter(|name| name.starts_with("exp_")) else { continue };
        let amount: i64 = amount.as_str().and_then(|text| text.parse().ok()).unwrap_or_default();
        let so_far = totals.get(experiment).and_then(Value::as_i64).unwrap_or_default();
        totals.insert(experiment.to_owned(), so_far.saturating_add(amount).into());
    }
    totals.retain(|_, total| total.as_i64() > Some(0));
    totals
}

/// Version 1 named a channel after its host where today's rules know the software that the host runs, such as Mastodon.
pub fn rename_channel(channel: &mut Option<String>, opportunity: Option<&Opportunity>) {
    if let Some(place) = opportunity.and_then(Opportunity::place)
        && channel.as_ref() == Some(&place.host)
    {
        *channel = Some(place.channel.clone());
    }
}

/// Version 1 kept the addresses of an imported lead only in its note.
fn tie_to_addresses(edit: &mut Edit, owner: Option<&Opportunity>) {
    let Some(note) = edit.note.as_deref().filter(|_| edit.row.is_some()) else { return };
    let in_nickname = owner.map(Opportunity::addresses_in_nickname).unwrap_or_default();
    let addresses = email::of_a_lead(headings::noted(note, Field::Email));
    edit.emails = addresses.into_iter().filter(|address| !in_nickname.contains(address)).collect();
}

/// Fills in what version 1 did not record on an event, from the records around it.
pub fn complete_event(event: &mut Event, owner: Option<&Opportunity>, link: Option<&Link>, experiments: &Experiments) {
    let is_first = event.id.number() == Some(1);
    if let Body::Edit(edit) = &mut event.body {
        tie_to_addresses(edit, owner);
    }
    let Body::Action(action) = &mut event.body else { return };
    rename_channel(&mut action.channel, owner);
    // A contact may have got its channel from this very action, so there the channel stays the action's own.
    let has_channel = owner.is_some_and(|owner| owner.url.is_some());
    let has_links_channel = link.is_some_and(|link| link.credit().channel == action.channel);
    if has_links_channel && action.channel_source == ChannelSource::Own && (has_channel || owner.is_none()) {
        action.channel_source = ChannelSource::Link;
    }
    if let Some(outcome) = &mut action.outcome {
        outcome.worth = experiment::worth_in(experiments, outcome, action.occurred_at, event.at);
    }
    action.outcome_only = owner.is_some() && !is_first && action.adds_only_an_outcome(has_channel, event.at);
}
