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
use crate::domain::stripe::event::Notice;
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
        let Some(change) = change_for(&call, notice).await? else { return Ok(Attempt::Done(())) };
        let is_committed = call.records.commit(&change).await?;
        Ok(if is_committed { Attempt::Done(()) } else { Attempt::again("contention") })
    };
    app.store.retry((), attempt).await
}

async fn change_for(call: &Call<'_>, notice: &Notice) -> Result<Option<Change>> {
    let receipt_id = notice.money.as_ref().map(|money| Receipt::id_for("stripe", &money.object));
    let wants = notice.codes.iter().cloned().map(Want::Link).chain(receipt_id.clone().map(Want::Receipt));
    let batch = call.records.get(wants.collect()).await?;
    let mut code = None;
    for candidate in &notice.codes {
        code = code.or(batch.link(candidate)?.map(|link| link.code));
    }
    let (Some(money), Some(receipt_id)) = (&notice.money, receipt_id) else {
        return introduction(call, notice, code).await;
    };

    let earlier = batch.receipt(&receipt_id)?;
    let recorded = match &earlier {
        Some(receipt) => receipt.result::<Recorded>()?.total,
        None => Amount::ZERO,
    };
    let Some(value) = money.beyond(recorded) else { return Ok(None) };
    let args = arguments(notice, code, value)?;
    let input = reading::read(&call.records, &args, call.now).await?;
    let Decision::Commit(mut change, _) = LogAction::decide(call, &args, input)? else { return Ok(None) };
    let mut receipt = Receipt::new(receipt_id, Marks::default(), &Recorded { total: money.total }, call.now);
    receipt.version = earlier.map_or(0, |earlier| earlier.version);
    change.receipt = Some(receipt);
    Ok(Some(*change))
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
