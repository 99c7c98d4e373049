//! The receipt of a `track`, and the answer to a call whose idempotency key already has one.

use serde::{Deserialize, Serialize};

use super::args::Intent;
use super::{Args, Output};
use crate::calls::correcting::Correctable;
use crate::calls::views::OpportunityView;
use crate::calls::{Call, replays};
use crate::domain::hints;
use crate::domain::ids::{ActionId, RecordId};
use crate::domain::opportunity::Opportunity;
use crate::domain::receipt::{self, Receipt};
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::Records;

/// A call that differs in one of these is about another record.
const IDENTITY: [&str; 8] = ["type", "id", "url", "contact", "metric", "opportunity_id", "query", "replies"];

/// A receipt holds no text, so a replay reads the record again.
#[derive(Serialize, Deserialize)]
struct First {
    #[serde(rename = "thing")]
    record: RecordId,
    created: bool,
    hints: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    action_id: Option<ActionId>,
}

/// It has neither an opportunity nor another record if that has been forgotten.
pub struct Replay {
    first: First,
    opportunity: Option<Opportunity>,
    record: Option<Correctable>,
}

pub fn receipt(args: &Args, record: RecordId, output: &Output, now: Time) -> Result<Option<Receipt>> {
    let Some(id) = args.receipt_id() else { return Ok(None) };
    let first =
        First { record, created: output.created, hints: output.hints.clone(), action_id: output.action_id.clone() };
    Ok(Some(Receipt::new(id, args.marks(&args.intent()?), &first, now)))
}

pub async fn read(records: &Records, args: &Args, intent: &Intent, receipt: &Receipt, now: Time) -> Result<Replay> {
    let mut first: First = receipt.result()?;
    let marks = args.marks(intent);
    let mut differences = receipt.marks.differences(&marks);
    if let (Intent::NewOpportunity, RecordId::Opportunity(first)) = (intent, &first.record)
        && differences.contains(&"url")
        && !differences.contains(&"contact")
    {
        let named = args.new_opportunity()?.id(&records.project.salt);
        if replays::is_same_opportunity(records, receipt, &named, first, differences.len() == 1).await? {
            differences.retain(|field| *field != "url");
        }
    }
    let clash = differences.iter().copied().find(|field| IDENTITY.contains(field));
    if let Some(field) = clash.or_else(|| receipt::late_rewording(&differences, receipt.at, now)) {
        return Err(Receipt::reused(field).with("id", first.record.as_str()));
    }
    first.hints.extend(hints::for_replay(&differences));

    if let RecordId::Opportunity(id) = &first.record {
        let opportunity = records.root_of(id).await?.filter(Opportunity::is_live);
        return Ok(Replay { first, opportunity, record: None });
    }
    let record = match Correctable::read(records, &first.record).await {
        Err(error) if error.status == 404 => None,
        record => Some(record?),
    };
    Ok(Replay { first, opportunity: None, record })
}

impl Replay {
    pub fn output(self, call: &Call) -> Output {
        let mut shown = self.record.map(|record| record.shown(call)).unwrap_or_default();
        shown.opportunity = shown.opportunity.or(self.opportunity.as_ref().map(OpportunityView::of));
        let First { created, hints, action_id, .. } = self.first;
        Output { action_id, created, hints, duplicate: true, ..Output::showing(shown) }
    }
}
