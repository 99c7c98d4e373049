//! The receipt of a `log_action`, and the answer to a call whose key already has one.

use serde::{Deserialize, Serialize};

use super::{Args, Credited, OpportunityAfter, Output};
use crate::calls::replays;
use crate::domain::hints;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::limits::owned;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Action, Event};
use crate::domain::place::{Place, channel};
use crate::domain::receipt::{self, Marks, Receipt};
use crate::domain::text::folded;
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::{Records, Want};

/// A call that differs in one of these is another action, which a replay would lose.
const IDENTITY: [&str; 6] =
    ["stage", "do_not_contact", "outcome.type", "outcome.value", "outcome.customer", "action.url"];

#[derive(Serialize, Deserialize)]
struct First {
    named: Option<OpportunityId>,
    output: Output,
}

pub fn receipt(args: &Args, named: Option<OpportunityId>, output: &Output, now: Time) -> Option<Receipt> {
    let mut output = output.clone();
    // A receipt must hold no text of the user's. A retry gives the same outcome type, so the replay can put it back.
    if let Some(outcome) = &mut output.outcome {
        outcome.kind.clear();
    }
    Some(Receipt::new(args.receipt_id()?, marks(args), &First { named, output }, now))
}

pub async fn answer(
    records: &Records,
    args: &Args,
    named: Option<&OpportunityId>,
    receipt: &Receipt,
    now: Time,
) -> Result<Output> {
    if let Some(action_id) = receipt.stands_in_for() {
        return Box::pin(answer_from_action(records, args, named, receipt, action_id, now)).await;
    }
    let First { named: first_named, mut output } = receipt.result()?;
    let marks = marks(args);
    let mut differences = receipt.marks.differences(&marks);
    let mut first_at = receipt.at;
    if !differences.is_empty() && replays::predates_upgrade(records, receipt) {
        // Under other rules, the same URL or channel may have had another digest. The action itself tells.
        let event = records.get(vec![Want::Event(output.action_id.clone())]).await?.event(&output.action_id)?;
        let in_both = |field: &str| receipt.marks.has(field) && marks.has(field);
        differences.retain(|field| !(in_both(field) && is_as_recorded(field, args, event.as_ref())));
        first_at = first_at.or(event.map(|event| event.at));
    }

    let recorded_on = output.opportunity.as_ref().map(|opportunity| &opportunity.id);
    let is_same_opportunity = match (named, recorded_on) {
        _ if named == first_named.as_ref() => true,
        (Some(named), Some(first)) => {
            replays::is_same_opportunity(records, receipt, named, first, differences.is_empty()).await?
        }
        _ => false,
    };
    // With no opportunity named, the link says what the call is about.
    let link_decides = named.is_none() && receipt.marks.has("link_code") && marks.has("link_code");
    let is_turned_round = receipt.marks.has("action.direction") && marks.has("action.direction");
    let is_identity = |field: &&str| match *field {
        "link_code" => link_decides,
        "action.direction" => is_turned_round,
        _ => IDENTITY.contains(field),
    };
    let clash = if is_same_opportunity { differences.iter().copied().find(is_identity) } else { Some("opportunity") };
    if let Some(field) = clash.or_else(|| receipt::late_rewording(&differences, first_at, now)) {
        return Err(Receipt::reused(field).with("action_id", output.action_id.0));
    }

    if let (Some(stored), Some(given)) = (&mut output.outcome, &args.outcome) {
        stored.kind = given.kind.to_string();
    }
    output.hints.extend(hints::for_replay(&differences));
    Ok(Output { duplicate: true, ..output })
}

/// A stand-in knows nothing of the first call or its result. So the call is compared with the action itself, and the
/// result shows the opportunity as it is now.
async fn answer_from_action(
    records: &Records,
    args: &Args,
    named: Option<&OpportunityId>,
    receipt: &Receipt,
    action_id: ActionId,
    now: Time,
) -> Result<Output> {
    let event = records.get(vec![Want::Event(action_id.clone())]).await?.event(&action_id)?;
    let differences = match event.as_ref().and_then(Event::action) {
        Some(recorded) => differences_between(recorded, &args.to_action(records.project.timezone, now)?),
        None => Vec::new(),
    };
    let owner = action_id.opportunity();
    let is_same_opportunity = match (named, &owner) {
        (Some(named), Some(owner)) => replays::is_same_opportunity(records, receipt, named, owner, false).await?,
        (Some(_), None) => false,
        // The first call may have reached its opportunity through a link or a customer.
        (None, _) => owner.is_none() || args.link_code.is_some() || args.outcome.is_some(),
    };
    let is_identity = |field: &&str| IDENTITY.contains(field);
    let clash = if is_same_opportunity { differences.iter().copied().find(is_identity) } else { Some("opportunity") };
    if let Some(field) = clash.or_else(|| receipt::late_rewording(&differences, receipt.at, now)) {
        return Err(Receipt::reused(field).with("action_id", action_id.0));
    }

    let root = match &owner {
        Some(owner) => records.root_of(owner).await?.filter(Opportunity::is_live),
        None => None,
    };
    Ok(Output {
        action_id,
        opportunity: root.as_ref().map(OpportunityAfter::of),
        experiment_progress: None,
        outcome: event.as_ref().and_then(Credited::of),
        hints: Vec::from_iter(hints::for_replay(&differences)),
        duplicate: true,
    })
}

/// Of the fields that decide whether a call is a retry, those in which two actions differ.
fn differences_between(recorded: &Action, given: &Action) -> Vec<&'static str> {
    let [recorded, given] = [recorded, given].map(|action| {
        let outcome = action.outcome.as_ref();
        let fields = [
            ("stage", action.stage.map(|stage| stage.to_string())),
            ("do_not_contact", action.do_not_contact.then(String::new)),
            ("outcome.type", outcome.map(|outcome| folded(&outcome.kind))),
            ("outcome.value", outcome.and_then(|outcome| Some(outcome.value?.normalize().to_string()))),
            ("outcome.customer", outcome.and_then(|outcome| outcome.customer.clone())),
            ("action.url", action.url.as_deref().and_then(identity)),
            ("action.summary", Some(action.summary.clone())),
        ];
        fields.into_iter()
    });
    recorded.zip(given).filter(|(recorded, given)| recorded != given).map(|((field, _), _)| field).collect()
}

/// A forgotten action can't be compared, and then the call has the benefit of the doubt.
fn is_as_recorded(field: &str, args: &Args, event: Option<&Event>) -> bool {
    let action = event.and_then(Event::action);
    match field {
        "action.url" => action.is_none_or(|action| action.url.as_deref().and_then(identity) == published(args)),
        "action.channel" => {
            action.is_none_or(|action| action.channel == args.action.channel.as_deref().map(channel::canonical))
        }
        _ => false,
    }
}

fn identity(url: &str) -> Option<String> {
    Place::parse(url).ok().map(|place| place.identity())
}

fn published(args: &Args) -> Option<String> {
    identity(args.action.url.as_ref()?.0.as_str())
}

/// Receipts hash these texts, so the text for an argument must never change.
fn marks(args: &Args) -> Marks {
    let action = &args.action;
    let outcome = args.outcome.as_ref();
    let fields = [
        ("stage", args.stage().map(|stage| stage.to_string())),
        ("outcome.type", outcome.map(|outcome| folded(&outcome.kind))),
        ("outcome.value", outcome.and_then(|outcome| Some(outcome.value?.0.to_string()))),
        ("outcome.unit", outcome.and_then(|outcome| outcome.unit.as_deref().map(folded))),
        ("outcome.evidence", outcome.and_then(|outcome| owned(&outcome.evidence))),
        ("outcome.customer", outcome.and_then(|outcome| owned(&outcome.customer))),
        ("action.url", published(args)),
        ("action.summary", Some(action.summary.to_string())),
        ("action.kind", action.kind.clone()),
        ("action.channel", action.channel.as_deref().map(channel::canonical)),
        ("action.occurred_at", action.occurred_at.map(|when| format!("{when:?}"))),
        ("title", owned(&args.title)),
        ("next_followup", args.next_followup.as_ref().map(|followup| format!("{followup:?}"))),
        ("experiment_id", args.experiment_id.as_ref().map(ToString::to_string)),
        ("link_code", args.link_code().map(|code| code.0)),
        ("note", owned(&args.note)),
        ("author", owned(&args.author)),
        ("action.direction", args.direction().map(|direction| direction.name().to_owned())),
        ("do_not_contact", args.do_not_contact.then(String::new)),
        ("variant", owned(&args.variant)),
    ];
    Marks::new(args.idempotency_key.as_deref().unwrap_or_default(), fields)
}
