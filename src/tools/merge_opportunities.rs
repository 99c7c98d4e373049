//! `merge_opportunities`: two opportunities become one.

use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::views::OpportunityView;
use crate::calls::{Call, Decision, Effect, Spec, Tool, gather};
use crate::domain::access::pack::Pack;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::revision::Past;
use crate::domain::time::Time;
use crate::error::{Error, Result};
use crate::store::{Records, Want};

pub struct MergeOpportunities;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// The duplicate.
    from_id: OpportunityId,
    /// The one to keep.
    into_id: OpportunityId,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    pub opportunity: OpportunityView,
    /// Give it to `undo_action` to part them.
    pub action_id: ActionId,
}

pub struct Found {
    from: Opportunity,
    into: Opportunity,
    past: Past,
}

impl Tool for MergeOpportunities {
    const SPEC: Spec = Spec {
        name: "merge_opportunities",
        title: "Merge two opportunities",
        description: "Join two opportunities that are one: a share link and its post, or a person met in several \
            places. Both ids and URLs then lead to `into_id`, with one history, the further stage and the earlier \
            follow-up. `undo_action` parts them again. Safe to repeat.",
        effect: Effect::Alters,
        pack: Pack::Core,
    };

    type Args = Args;
    type Found = Found;
    type Output = Output;

    async fn read(records: &Records, Args { from_id, into_id }: &Args, _: Time) -> Result<Found> {
        if from_id == into_id {
            return Err(Error::invalid_request("`from_id` and `into_id` are the same. Give two opportunities."));
        }
        let wants = vec![Want::Catalog, Want::Opportunity(from_id.clone()), Want::Opportunity(into_id.clone())];
        let batch = records.get(wants).await?;
        let roots = try_join(records.root(batch.opportunity(from_id)?), records.root(batch.opportunity(into_id)?));
        let (from, into) = roots.await?;
        let live =
            |root: Option<Opportunity>| root.filter(Opportunity::is_live).ok_or_else(Error::opportunity_not_found);
        let (from, into) = (live(from)?, live(into)?);
        let past = gather::past(records, batch.catalog()?, &[&from, &into], None).await?;
        Ok(Found { from, into, past })
    }

    async fn decide(call: &Call<'_>, args: &Args, Found { from, into, past }: Found) -> Result<Decision<Output>> {
        if from.id == into.id {
            let earlier = [&args.from_id, &args.into_id].into_iter().find_map(|id| into.state.members.get(id));
            let action_id = earlier.cloned().ok_or_else(Error::conflict)?;
            return Ok(Decision::Answer(Output { opportunity: OpportunityView::of(&into), action_id }));
        }
        let (change, action_id, joined) = past.merge(&from, &into, call.by(), call.now)?;
        Ok(Decision::Commit(change, Output { opportunity: OpportunityView::of(&joined), action_id }))
    }
}
