//! `merge_opportunities`: two opportunities become one.

use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::views::OpportunityView;
use crate::calls::{AsCommand, Call, Command, Decision, Effect, Reading, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::change::Change;
use crate::domain::figures::catalog::Catalog;
use crate::domain::hints;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::revision::LoadedHistory;
use crate::error::{Error, Result};
use crate::store::Want;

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
    pub hints: Vec<String>,
}

pub struct Input {
    catalog: Catalog,
    from: Opportunity,
    into: Opportunity,
    history: LoadedHistory,
}

impl Tool for MergeOpportunities {
    const SPEC: Spec = Spec {
        name: "merge_opportunities",
        title: "Merge two opportunities",
        description: "Join two opportunities that are one: a share link and its post, or a person met in several \
            places. `undo_action` parts them again.",
        effect: Effect::Alters,
        pack: Pack::Core,
    };

    type Kind = AsCommand;
    type Args = Args;
    type Output = Output;
}

impl Command for MergeOpportunities {
    type Input = Input;

    async fn read(reading: &Reading<'_>, Args { from_id, into_id }: &Args) -> Result<Input> {
        let records = reading.records;
        if from_id == into_id {
            return Err(Error::invalid_request("`from_id` and `into_id` are the same. Give two opportunities."));
        }
        let wants = vec![Want::Catalog, Want::Opportunity(from_id.clone()), Want::Opportunity(into_id.clone())];
        let batch = records.get(wants).await?;
        let roots = try_join(records.root(batch.opportunity(from_id)?), records.root(batch.opportunity(into_id)?));
        let (from, into) = roots.await?;
        let from = from.filter(Opportunity::is_live).ok_or_else(Error::opportunity_not_found)?;
        let into = into.filter(Opportunity::is_live).ok_or_else(Error::opportunity_not_found)?;
        let history =
            if from.id == into.id { LoadedHistory::default() } else { records.history(&[&from, &into]).await? };
        Ok(Input { catalog: batch.catalog()?, from, into, history })
    }

    fn decide(call: &Call<'_>, args: &Args, Input { catalog, from, into, history }: Input) -> Result<Decision<Output>> {
        if from.id == into.id {
            let earlier = [&args.from_id, &args.into_id].into_iter().find_map(|id| into.state.members.get(id));
            let action_id = earlier.cloned().ok_or_else(Error::conflict)?;
            return Ok(Decision::Answer(Output {
                opportunity: OpportunityView::of(&into),
                action_id,
                hints: Vec::new(),
            }));
        }
        let mut change = Change::new(catalog);
        let (action_id, joined) = history.merge(&from, &into, call.by(), call.now, &mut change)?;
        let hints = hints::for_merge([&from.state, &into.state], &joined.state);
        Decision::commit(change, Output { opportunity: OpportunityView::of(&joined), action_id, hints })
    }
}
