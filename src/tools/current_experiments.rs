//! `current_experiments`: the briefing's experiments, without the cost of its other lists. Only the console calls it.

use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::get_briefing::{LATELY, recent};
use crate::calls::views::ExperimentView;
use crate::calls::{AsQuery, Query, Reading, Spec, Tool};
use crate::error::Result;

pub struct CurrentExperiments;

#[derive(Deserialize, JsonSchema)]
pub struct Limit {
    #[schemars(range(min = 1, max = 100))]
    limit: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Experiments {
    pub experiments: Vec<ExperimentView>,
}

impl Tool for CurrentExperiments {
    const SPEC: Spec = Spec::of_console_query("current_experiments");
    type Kind = AsQuery;
    type Args = Limit;
    type Output = Experiments;
}

impl Query for CurrentExperiments {
    async fn answer(reading: &Reading<'_>, args: &Limit) -> Result<Experiments> {
        let records = reading.records;
        let scoreboard = records.scoreboard_ending_after(reading.now - LATELY);
        let (mut scoreboard, tallies) = try_join(scoreboard, records.tallies()).await?;
        records.add_clicks(&mut scoreboard, Some(&tallies)).await?;
        if tallies.iter().any(|tally| tally.credit.opportunity.is_some()) {
            records.add_early_outcomes(&mut scoreboard).await?;
        }
        let mut experiments = recent(&scoreboard, reading.now);
        experiments.truncate(args.limit);
        Ok(Experiments { experiments })
    }
}
