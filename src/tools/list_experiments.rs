//! `list_experiments`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::calls::paging::{Page, Paging};
use crate::calls::views::ExperimentView;
use crate::calls::{Call, Decision, Effect, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::experiment::Experiment;
use crate::domain::ids::ExperimentId;
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::Records;

pub struct ListExperiments;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    pub experiments: Vec<ExperimentView>,
    pub next_cursor: Option<String>,
}

impl Tool for ListExperiments {
    const SPEC: Spec = Spec {
        name: "list_experiments",
        title: "List experiments",
        description: "List experiments, the latest deadline first, with their progress, pace and status.",
        effect: Effect::Reads,
        pack: Pack::Core,
    };

    type Args = Paging;
    type Found = Page<Experiment>;
    type Output = Output;

    async fn read(records: &Records, paging: &Paging, _: Time) -> Result<Page<Experiment>> {
        let before = paging.position()?.map(ExperimentId);
        let experiments = records.experiments_before(before.as_ref(), paging.limit() + 1).await?;
        Ok(paging.cut(experiments, |experiment| experiment.id.to_string()))
    }

    async fn decide(call: &Call<'_>, _: &Paging, page: Page<Experiment>) -> Result<Decision<Output>> {
        let experiments = page.rows.iter().map(|experiment| ExperimentView::of(experiment, call.now)).collect();
        Ok(Decision::Answer(Output { experiments, next_cursor: page.next_cursor }))
    }
}
