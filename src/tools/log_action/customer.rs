//! What a `log_action` reads when its outcome has a customer.

use crate::domain::customer::Customer;
use crate::domain::link::Link;
use crate::domain::opportunity::loaded::LoadedOpportunity;
use crate::domain::opportunity::subject::Target;
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::{Origin, Records};

use super::Args;

pub fn id(records: &Records, args: &Args) -> Option<String> {
    let users_id = args.outcome.as_ref()?.customer.as_ref()?;
    Some(Customer::id_for(&records.project.salt, users_id))
}

/// What the call would have read if it had named the customer's source itself.
pub async fn as_if_named(
    records: &Records,
    origin: Origin,
    now: Time,
) -> Result<(Option<Link>, Option<LoadedOpportunity>)> {
    let of_link = origin.link.as_ref().and_then(|link| link.credit().opportunity);
    let root = match (origin.opportunity, of_link) {
        (None, Some(id)) => records.root_of(&id).await?,
        (named, _) => records.root(named).await?,
    };
    let Some(root) = root else { return Ok((origin.link, None)) };
    let target = Target::Id(root.id.clone());
    // It can't be opened if it has been forgotten.
    Ok((origin.link, LoadedOpportunity::open(&target, &records.project.salt, Some(root), now).ok()))
}
