//! `list_experiments`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::calls::paging::Paging;
use crate::calls::views::ExperimentView;
use crate::calls::{AsQuery, Effect, Query, Reading, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::ids::ExperimentId;
use crate::error::Result;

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
        description: "List experiments with their progress.",
        effect: Effect::Reads,
        pack: Pack::Core,
    };

    type Kind = AsQuery;
    type Args = Paging;
    type Output = Output;
}

impl Query for ListExperiments {
    async fn answer(reading: &Reading<'_>, paging: &Paging) -> Result<Output> {
        let records = reading.records;
        let before = paging.position()?.map(ExperimentId);
        let experiments = records.experiments_before(before.as_ref(), paging.limit() + 1).await?;
        let page = paging.cut(experiments, |experiment| experiment.id.to_string());
        let mut scoreboard = records.scoreboard_of(&page.rows).await?;
        records.complete_progress(&mut scoreboard).await?;
        let experiments = page.rows.iter().map(|it| ExperimentView::of(it, &scoreboard, reading.now)).collect();
        Ok(Output { experiments, next_cursor: page.next_cursor })
    }
}
