//! `list_actions`.

use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::paging::{self, Filtering, Listing, Paging};
use crate::calls::views::{ActionView, Named};
use crate::calls::{Call, Decision, Effect, Spec, Tool, gather};
use crate::domain::access::pack::Pack;
use crate::domain::ids::ExperimentId;
use crate::domain::opportunity::event::Action;
use crate::domain::time::{LEEWAY, Time, When};
use crate::error::Result;
use crate::store::{Batch, Listed, Records, Timeline, Want};

pub struct ListActions;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// Only those that occurred at or after this time, in ISO 8601.
    since: Option<When>,
    /// Only those logged with this experiment, or credited to it through a link.
    experiment_id: Option<ExperimentId>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    pub actions: Vec<Row>,
    pub next_cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Row {
    #[serde(flatten)]
    pub action: ActionView,
    pub opportunity: Option<Named>,
}

struct Filter<'a> {
    since: Option<Time>,
    experiment: Option<&'a ExperimentId>,
}

impl Tool for ListActions {
    const SPEC: Spec = Spec {
        name: "list_actions",
        title: "List actions",
        description: "List what was logged, the latest recorded first, each with the credential that wrote it. A \
            filtered page may be short, even empty, and still have a `next_cursor`: follow it until it is null.",
        effect: Effect::Reads,
        pack: Pack::Core,
    };
    const READS_BY_ZONE: bool = true;

    type Args = Args;
    type Found = Output;
    type Output = Output;

    async fn read(records: &Records, args: &Args, _: Time) -> Result<Output> {
        let since = args.since.map(|when| when.resolve(records.project.timezone));
        let filter = Filter { since, experiment: args.experiment_id.as_ref() };
        // Nothing is recorded more than the leeway before it occurs.
        let page = paging::walk(records, &filter, &args.paging, since.map(|since| since - LEEWAY));
        let mut known = Default::default();
        let (page, ()) = try_join(page, gather::named_experiment(records, &mut known, filter.experiment)).await?;
        Ok(Output { actions: page.rows, next_cursor: page.next_cursor })
    }

    async fn decide(_: &Call<'_>, _: &Args, found: Output) -> Result<Decision<Output>> {
        Ok(Decision::Answer(found))
    }
}

impl Filter<'_> {
    fn matches(&self, action: &Action) -> bool {
        let is_credited = |id| action.outcome.as_ref().is_some_and(|outcome| outcome.credited.contains_key(id));
        self.since.is_none_or(|since| action.occurred_at >= since)
            && self.experiment.is_none_or(|id| action.experiment.as_ref() == Some(id) || is_credited(id))
    }
}

impl Listing for Filter<'_> {
    const TIMELINE: Timeline = Timeline::Actions;
    type Row = Row;

    fn filtering(&self) -> Filtering {
        if self.since.is_some() || self.experiment.is_some() { Filtering::ByItem } else { Filtering::None }
    }

    fn wants(&self, entry: &Listed) -> Vec<Want> {
        let id = entry.action();
        id.opportunity().map(Want::Opportunity).into_iter().chain([Want::Event(id)]).collect()
    }

    fn row(&self, entry: &Listed, batch: &Batch) -> Result<Option<Row>> {
        let event = batch.event(&entry.action())?.filter(|event| event.action().is_some_and(|it| self.matches(it)));
        let Some(mut action) = event.as_ref().and_then(ActionView::of) else { return Ok(None) };
        let Some((owner, number)) = action.id.position() else { return Ok(Some(Row { action, opportunity: None })) };
        let Some(owner) = batch.opportunity(&owner)?.filter(|owner| number > owner.erased_through()) else {
            return Ok(None);
        };
        action.opportunity_id = owner.merged_into.clone().or(action.opportunity_id);
        Ok(Some(Row { action, opportunity: Some(Named::of(&owner)) }))
    }
}
