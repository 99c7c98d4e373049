//! The receipt of a `log_action`, and the answer to a call whose key already has one.

use serde::{Deserialize, Serialize};

use super::{Args, Output};
use crate::domain::hints;
use crate::domain::ids::OpportunityId;
use crate::domain::place::Place;
use crate::domain::place::channel;
use crate::domain::receipt::{Marks, Receipt};
use crate::domain::text::folded;
use crate::error::{Error, Result};
use crate::store::Records;

/// A call that differs in one of these is another action, which a replay would lose.
const IDENTITY: [&str; 4] = ["stage", "outcome.type", "outcome.value", "action.url"];

#[derive(Serialize, Deserialize)]
struct First {
    named: Option<OpportunityId>,
    output: Output,
}

pub fn receipt(args: &Args, named: Option<OpportunityId>, output: &Output) -> Option<Receipt> {
    let mut output = output.clone();
    // The type is the user's text. A replay has the same one at hand.
    output.outcome.iter_mut().for_each(|outcome| outcome.kind.clear());
    Some(Receipt::new(args.receipt_id()?, marks(args), &First { named, output }))
}

pub async fn answer(
    records: &Records,
    args: &Args,
    named: Option<&OpportunityId>,
    receipt: &Receipt,
) -> Result<Output> {
    let first: First = receipt.result()?;
    let marks = marks(args);
    let differences = receipt.marks.differences(&marks);
    let both_link = receipt.marks.has("link_code") && marks.has("link_code");
    let mut clash = differences.iter().copied().find(|field| {
        // With no opportunity named, the link says what the call concerns.
        IDENTITY.contains(field) || (*field == "link_code" && both_link && named.is_none())
    });
    if !is_same_opportunity(records, &first, named).await? {
        clash = Some("opportunity");
    }
    let mut output = first.output;
    if let Some(field) = clash {
        return Err(Receipt::reused(field).with("action_id", output.action_id.0));
    }
    if let Some((stored, given)) = output.outcome.as_mut().zip(args.outcome.as_ref()) {
        stored.kind.clone_from(&given.kind);
    }
    output.hints.extend(hints::for_replay(&differences));
    Ok(Output { duplicate: true, ..output })
}

async fn is_same_opportunity(records: &Records, first: &First, named: Option<&OpportunityId>) -> Result<bool, Error> {
    let recorded_on = first.output.opportunity.as_ref().map(|opportunity| &opportunity.id);
    match (named, recorded_on) {
        _ if named == first.named.as_ref() => Ok(true),
        (Some(named), Some(recorded_on)) if named == recorded_on => Ok(true),
        (Some(named), Some(recorded_on)) => {
            Ok(records.root_of(recorded_on).await?.is_some_and(|root| root.family().any(|id| id == named)))
        }
        _ => Ok(false),
    }
}

fn marks(args: &Args) -> Marks {
    let (action, outcome) = (&args.action, args.outcome.as_ref());
    let published = action.url.as_ref().and_then(|url| Place::parse(url.0.as_str()).ok());
    let fields = [
        ("stage", args.stage().map(|stage| stage.to_string())),
        ("outcome.type", outcome.map(|outcome| folded(&outcome.kind))),
        ("outcome.value", outcome.and_then(|outcome| Some(outcome.value?.0.to_string()))),
        ("outcome.unit", outcome.and_then(|outcome| outcome.unit.as_deref().map(folded))),
        ("outcome.evidence", outcome.and_then(|outcome| outcome.evidence.clone())),
        ("action.url", published.map(|place| place.identity())),
        ("action.summary", Some(action.summary.clone())),
        ("action.kind", action.kind.clone()),
        ("action.channel", action.channel.as_deref().map(channel::canonical)),
        ("action.occurred_at", action.occurred_at.map(|when| format!("{when:?}"))),
        ("title", args.title.clone()),
        ("next_followup", args.next_followup.as_ref().map(|followup| format!("{followup:?}"))),
        ("experiment_id", args.experiment_id.as_ref().map(ToString::to_string)),
        ("link_code", args.link_code.as_ref().map(ToString::to_string)),
        ("note", args.note.clone()),
    ];
    Marks::new(args.idempotency_key.as_deref().unwrap_or_default(), fields)
}
