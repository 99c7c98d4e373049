//! Whether a call with a used idempotency key is about the same opportunity as the first.

use futures_util::future::try_join;

use crate::domain::ids::OpportunityId;
use crate::domain::receipt::Receipt;
use crate::error::Result;
use crate::store::Records;

/// `named` is what the call's id, URL or nickname comes to now, and `first` what the first call was recorded on.
/// The two can differ and still be one: after a merge, or after an upgrade gave the URL another hash.
pub async fn is_same_opportunity(
    records: &Records,
    receipt: &Receipt,
    named: &OpportunityId,
    first: &OpportunityId,
    is_otherwise_equal: bool,
) -> Result<bool> {
    if named == first {
        return Ok(true);
    }
    let (named_root, first) = try_join(records.root_of(named), records.opportunity(first)).await?;
    let Some(first) = first.filter(|first| !first.is_forgotten()) else {
        // A forgotten opportunity has no URL left to hash anew, and a late retry must not bring it back.
        return Ok(is_otherwise_equal && predates_upgrade(records, receipt));
    };
    if first.rehashed.as_ref().is_some_and(|rehashed| rehashed.to == *named) {
        return Ok(true);
    }
    Ok(named_root.is_some_and(|root| root.family().any(|id| *id == first.id)))
}

/// Whether the receipt's digests may have been made under other URL rules.
pub fn predates_upgrade(records: &Records, receipt: &Receipt) -> bool {
    receipt.at < records.project.rebuilt_at
}
