//! Keeping actions and the receipts of their idempotency keys together.
//!
//! A restore can hold one without the other. So can an export, if the action was undone while it ran. A retry would
//! then record the action twice, or be told that it is recorded when it is not.

use std::collections::BTreeMap;

use super::pass::{Pass, Stop};
use crate::domain::ids::ActionId;
use crate::domain::opportunity::event::Event;
use crate::domain::receipt::Receipt;
use crate::error::Result;
use crate::store::rebuild::Mends;
use crate::store::{Records, Want};

const PAGE: usize = 500;

/// A stand-in for each of these actions that is not undone and has lost its receipt.
pub async fn stand_ins(records: &Records, events: &[&Event]) -> Result<BTreeMap<ActionId, Receipt>> {
    let mut keyed = Vec::new();
    for event in events.iter().filter(|event| !event.undone) {
        keyed.extend(event.action().and_then(|action| action.receipt.as_ref()).map(|id| (*event, id)));
    }
    let batch = records.get(keyed.iter().map(|(_, id)| Want::Receipt((*id).clone())).collect()).await?;
    // One transaction can't write an item twice, so of two actions with one key, one gets the stand-in.
    let mut owners = BTreeMap::new();
    for (event, id) in keyed {
        if batch.receipt(id)?.is_none() {
            owners.insert(id, event);
        }
    }
    let stand_in =
        |(id, event): (&String, &Event)| (event.id.clone(), Receipt::stand_in(id.clone(), &event.id, event.at));
    Ok(owners.into_iter().map(stand_in).collect())
}

/// The phase that frees the keys of events that are undone or were never written.
pub async fn free_unused(pass: &mut Pass<'_>) -> Result<(), Stop> {
    let records = pass.records;
    // A receipt of version 1 does not say whether its action was forgotten, so it always stays.
    if records.project.format == 1 {
        return Ok(());
    }
    pass.start("Checking idempotency keys");
    loop {
        let page = records.receipts_after(&pass.after(), PAGE).await?;
        if page.is_empty() {
            return Ok(());
        }
        let batch = records.get(page.iter().filter_map(event_of).map(Want::Event).collect()).await?;
        let mut missing = Vec::new();
        for id in page.iter().filter_map(event_of) {
            if !batch.has_event(&id) {
                missing.extend(id.opportunity().map(Want::OpportunityWithoutNote));
            }
        }
        let owners = records.get(missing).await?;

        for receipt in &page {
            let mut mends = Mends::default();
            if let Some(id) = event_of(receipt) {
                let is_unused = match (batch.event(&id)?, id.position()) {
                    (Some(event), _) => event.undone,
                    (None, None) => true,
                    // The events of a forgotten opportunity are gone too, but their keys stay spent.
                    (None, Some((owner, number))) => {
                        owners.opportunity(&owner)?.is_none_or(|found| found.id == owner && found.holds(number))
                    }
                };
                if is_unused {
                    mends.differences.push(format!("{id}: it is undone or missing, but its idempotency key is spent"));
                    mends.delete_receipt(&records.project.id, receipt);
                }
            }
            pass.add(&receipt.id, mends).await?;
        }
    }
}

/// The event that must stand for the receipt to be of use. `None` if the receipt stays in any case.
fn event_of(receipt: &Receipt) -> Option<ActionId> {
    let is_of_version1 = receipt.at.is_none();
    if is_of_version1 || receipt.outlives_action { None } else { receipt.made_event() }
}
