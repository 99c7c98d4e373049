//! What an event from the operator's own Stripe account says about a top-up. That account may sell other things too.

use serde_json::Value;

use super::event::{id, lacks, parse};
use crate::domain::amount::Amount;
use crate::domain::billing::payment::{Dispute, Fact, TopUp};
use crate::domain::ids::{WorkspaceId, is_plausible_id};
use crate::error::Result;

#[derive(Debug, PartialEq)]
pub enum TopUpEvent {
    Says {
        payment: String,
        fact: Fact,
    },
    /// A workspace's customer has paid in another currency, which the operator must settle by hand.
    NotInUsd {
        payment: String,
        workspace: WorkspaceId,
    },
    /// Someone has paid through the top-up link without the workspace that growthlog adds to it.
    NoWorkspace {
        payment: String,
    },
}

/// `None` for an event that is of no concern. With a `link_id`, only that Payment Link's checkouts are top-ups.
pub fn read(body: &[u8], link_id: Option<&str>) -> Result<Option<TopUpEvent>> {
    let event = parse(body)?;
    if event["livemode"] != true {
        return Ok(None);
    }
    let object = &event["data"]["object"];
    let fact = match event["type"].as_str().unwrap_or_default() {
        "checkout.session.completed" | "checkout.session.async_payment_succeeded" => return checkout(object, link_id),
        "charge.refunded" => Some(Fact::Refunded(dollars(&object["amount_refunded"]))),
        kind if kind.starts_with("charge.dispute.") => dispute(object)?,
        _ => None,
    };
    let (Some(payment), Some(fact)) = (id(&object["payment_intent"]), fact) else { return Ok(None) };
    Ok(Some(TopUpEvent::Says { payment: payment.into(), fact }))
}

fn checkout(session: &Value, link_id: Option<&str>) -> Result<Option<TopUpEvent>> {
    let workspace = workspace(&session["client_reference_id"]);
    // Without the link's id, only the reference tells a top-up from the account's other sales.
    if workspace.is_none() && link_id.is_none() {
        return Ok(None);
    }
    let total_usd = dollars(&session["amount_total"]);
    let is_paid = session["payment_status"] == "paid" && !total_usd.is_zero();
    let is_another_link = link_id.is_some() && id(&session["payment_link"]) != link_id;
    if !is_paid || is_another_link || session["mode"] == "subscription" {
        return Ok(None);
    }
    let payment = id(&session["payment_intent"]).or(id(session)).ok_or_else(|| lacks("id"))?.to_owned();
    let Some(workspace) = workspace else { return Ok(Some(TopUpEvent::NoWorkspace { payment })) };
    if !session["currency"].as_str().ok_or_else(|| lacks("currency"))?.eq_ignore_ascii_case("usd") {
        return Ok(Some(TopUpEvent::NotInUsd { payment, workspace }));
    }
    let credit_usd = (total_usd - dollars(&session["total_details"]["amount_tax"])).max(Amount::ZERO);
    Ok(Some(TopUpEvent::Says { payment, fact: Fact::Paid(TopUp { workspace, total_usd, credit_usd }) }))
}

/// `None` for a bank's inquiry, which takes no money.
fn dispute(object: &Value) -> Result<Option<Fact>> {
    let status = object["status"].as_str().unwrap_or_default();
    if status.starts_with("warning_") {
        return Ok(None);
    }
    let dispute = Dispute { usd: dollars(&object["amount"]), is_won: matches!(status, "won" | "prevented") };
    Ok(Some(Fact::Disputed { id: id(object).ok_or_else(|| lacks("id"))?.into(), dispute }))
}

/// Whoever opens a Payment Link can set its reference to anything.
fn workspace(reference: &Value) -> Option<WorkspaceId> {
    let text = reference.as_str()?;
    (text.starts_with("ws_") && is_plausible_id(text)).then(|| WorkspaceId(text.into()))
}

/// Stripe's largest charge has eight digits, so anything past `u32` is no amount.
fn dollars(cents: &Value) -> Amount {
    let cents = cents.as_u64().and_then(|cents| u32::try_from(cents).ok()).unwrap_or_default();
    Amount::new(cents.into(), 2).normalize()
}
