//! Logging what Stripe reports, as the `log_action` calls that an agent would make.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Args, Input, LogAction, reading};
use crate::app::App;
use crate::calls::{self, Call, Command, Decision, Request};
use crate::domain::amount::Amount;
use crate::domain::change::Change;
use crate::domain::ids::LinkCode;
use crate::domain::receipt::{Marks, Receipt};
use crate::domain::stripe::event::{Movement, Notice};
use crate::error::{Error, Result};
use crate::store::{Attempt, Want};

/// What the receipt of a checkout, an invoice or a refunded charge holds. It outlasts undo and `forget`, so an event
/// that is sent again brings nothing back.
#[derive(Serialize, Deserialize)]
struct Recorded {
    total: Amount,
}

/// Records what is new in `notice`.
pub async fn record(app: &App, request: &Request, notice: &Notice) -> Result<()> {
    let call = calls::admit_hook(app, request).await?;
    let attempt = |()| async {
        let code = link_of(&call, notice).await?;
        for change in note_link_of_payment(&call, notice, code.as_ref()).await? {
            if !call.records.commit(&change).await? {
                return Ok(Attempt::again("contention"));
            }
        }
        let Some(change) = change_for(&call, notice, code).await? else { return Ok(Attempt::Done(())) };
        let is_committed = call.records.commit(&change).await?;
        Ok(Attempt::done_if(is_committed, (), "contention"))
    };
    app.store.retry((), attempt).await
}

/// The link that the event names or, for a refund, the one that its payment named.
async fn link_of(call: &Call<'_>, notice: &Notice) -> Result<Option<LinkCode>> {
    let mut candidates = notice.codes.clone();
    if let Some(refund) = notice.money.as_ref().filter(|money| money.total < Amount::ZERO) {
        let ids = payment_receipt_ids(refund);
        let batch = call.records.get(ids.iter().cloned().map(Want::Receipt).collect()).await?;
        for id in &ids {
            candidates.extend(batch.receipt(id)?.map(|receipt| receipt.result::<LinkCode>()).transpose()?);
        }
    }
    let links = call.records.links(candidates.clone()).await?;
    Ok(candidates.into_iter().find(|code| links.get(code).is_some_and(|link| !link.is_forgotten())))
}

/// A refund carries no code, and its payment may have come through another link than the customer's first.
async fn note_link_of_payment(call: &Call<'_>, notice: &Notice, code: Option<&LinkCode>) -> Result<Vec<Change>> {
    let payment = notice.money.as_ref().filter(|money| money.total > Amount::ZERO);
    let (Some(payment), Some(code)) = (payment, code) else { return Ok(Vec::new()) };
    let ids = payment_receipt_ids(payment);
    let batch = call.records.get(ids.iter().cloned().map(Want::Receipt).collect()).await?;
    let mut changes = Vec::new();
    for id in ids {
        if batch.receipt(&id)?.is_none() {
            let mut change = Change::default();
            change.receipt = Some(Receipt::new(id, Marks::default(), code, call.now));
            changes.push(change);
        }
    }
    Ok(changes)
}

fn payment_receipt_ids(money: &Movement) -> Vec<String> {
    money.payment_ids.iter().map(|id| Receipt::id_for("stripe link", id)).collect()
}

async fn change_for(call: &Call<'_>, notice: &Notice, code: Option<LinkCode>) -> Result<Option<Change>> {
    let Some(money) = &notice.money else { return introduction(call, notice, code).await };
    let receipt_id = Receipt::id_for("stripe", &money.object);
    let earlier = call.records.receipt(&receipt_id).await?;
    let recorded = match &earlier {
        Some(receipt) => receipt.result::<Recorded>()?.total,
        None => Amount::ZERO,
    };
    let Some(value) = money.beyond(recorded) else { return Ok(None) };
    let args = arguments(notice, code, value)?;
    let input = reading::read(&call.records, &args, call.now).await?;
    let is_erased = matches!(&input, Input::New(input) if input.has_erased_payment(money.created_at));
    let mut change = if value < Amount::ZERO && is_erased {
        Change::default()
    } else {
        let Decision::Commit(change, _) = LogAction::decide(call, &args, input)? else { return Ok(None) };
        *change
    };
    let mut receipt = Receipt::new(receipt_id, Marks::default(), &Recorded { total: money.total }, call.now);
    receipt.version = earlier.map_or(0, |earlier| earlier.version);
    change.receipt = Some(receipt);
    Ok(Some(change))
}

/// For an event that moves no money, and may still say which link brought its customer.
async fn introduction(call: &Call<'_>, notice: &Notice, code: Option<LinkCode>) -> Result<Option<Change>> {
    if code.is_none() {
        return Ok(None);
    }
    match reading::read(&call.records, &arguments(notice, code, Amount::ZERO)?, call.now).await? {
        Input::New(input) => input.introduce_customer(call.now).map(Some),
        Input::Replay(_) => Ok(None),
    }
}

fn arguments(notice: &Notice, code: Option<LinkCode>, value: Amount) -> Result<Args> {
    let money = notice.money.as_ref();
    let (kind, summary) =
        if value < Amount::ZERO { ("refund", "Refund through Stripe") } else { ("payment", "Payment through Stripe") };
    let arguments = json!({
        "action": { "kind": kind, "summary": summary, "occurred_at": money.map(|money| money.occurred_at) },
        "link_code": code,
        "outcome": {
            "type": "payment",
            "value": value,
            "unit": money.map(|money| &money.currency),
            "evidence": money.map(|money| &money.object),
            "customer": notice.customer,
        },
    });
    serde_json::from_value(arguments).map_err(|_| Error::invalid_request("The event's time or amount is out of range."))
}
