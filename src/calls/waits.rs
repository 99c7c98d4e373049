//! A reply waits for no answer once its writer has asked us to stop.
//!
//! Nothing leads from a commenter to the threads that they replied in, so their request can't be copied there.

use std::collections::BTreeSet;

use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::error::Result;
use crate::store::{Agenda, Records};

/// Takes out the opportunities on which only such replies wait, and returns whether there were any.
/// It reads nothing unless the agenda or `unsettled` names a writer.
pub async fn drop_barred(
    records: &Records,
    agenda: &Agenda,
    unsettled: &BTreeSet<OpportunityId>,
    opportunities: &mut Vec<Opportunity>,
) -> Result<bool> {
    let writers = opportunities.iter().flat_map(|it| it.state.exchange.waiting_writers().flatten());
    let people = records.people(writers.filter(|writer| agenda.may_be_barred(writer)).cloned().collect()).await?;
    let refuses = |id: &OpportunityId| unsettled.contains(id) || people.get(id).is_some_and(|person| person.refuses);
    let count_before = opportunities.len();
    opportunities.retain(|opportunity| !opportunity.state.exchange.waits_only_for(refuses));
    Ok(opportunities.len() < count_before)
}
