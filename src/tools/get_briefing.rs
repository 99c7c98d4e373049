//! `get_briefing`: today's work and the figures, in two round trips whatever the project's size.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use chrono::TimeDelta;
use futures_util::future::try_join3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::views::{Brief, ExperimentView};
use crate::calls::{Call, Decision, Effect, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::experiment::{Experiment, Status};
use crate::domain::figures::report::{self, ChannelTotal, Funnel, OutcomeTotal};
use crate::domain::opportunity::Opportunity;
use crate::domain::time::{self, Time};
use crate::error::Result;
use crate::store::{Records, Want};

const DEFAULT_LIMIT: usize = 10;
const LATELY: TimeDelta = TimeDelta::days(7);
/// More than are shown, since some may be cancelled.
const SPARE_EXPERIMENTS: usize = 20;

pub struct GetBriefing;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// For each list. Default 10.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    /// The date in the project's zone.
    pub today: String,
    pub timezone: String,
    /// Follow-ups due by the end of today: the warmest stage first, then the oldest.
    pub due: Vec<Brief>,
    /// Later follow-ups, the soonest first.
    pub upcoming: Vec<Brief>,
    /// Open, with no follow-up: the warmest stage first, then the newest.
    pub waiting: Vec<Brief>,
    pub more: More,
    /// Where opportunities stand now.
    pub funnel: Funnel,
    /// Running, or ended in the last 7 days.
    pub experiments: Vec<ExperimentView>,
    pub outcomes: Vec<OutcomeTotal>,
    pub channels: Vec<ChannelTotal>,
}

/// Whether each list has more than is shown.
#[derive(Debug, Serialize, JsonSchema)]
pub struct More {
    pub due: bool,
    pub upcoming: bool,
    pub waiting: bool,
    pub experiments: bool,
}

impl Tool for GetBriefing {
    const SPEC: Spec = Spec {
        name: "get_briefing",
        title: "Get today's briefing",
        description: "Start here. Today's work in one call: the follow-ups that are due, what is coming and what is \
            waiting, the funnel, the pace of experiments, outcomes, and which channels get replies.",
        effect: Effect::Reads,
        pack: Pack::Core,
    };
    const READS_BY_ZONE: bool = true;

    type Args = Args;
    type Found = Output;
    type Output = Output;

    async fn read(records: &Records, args: &Args, now: Time) -> Result<Output> {
        let (limit, zone) = (args.limit.unwrap_or(DEFAULT_LIMIT), records.project.timezone);
        let today = time::today(now, zone);
        let tonight = time::end_of_day(today, zone);
        let (agenda, figures, experiments) = try_join3(
            records.agenda(tonight, limit + 1),
            records.get(vec![Want::Catalog, Want::Totals]),
            records.experiments_ending_after(now - LATELY, limit + SPARE_EXPERIMENTS),
        )
        .await?;
        let candidates: BTreeSet<_> =
            [&agenda.due, &agenda.upcoming, &agenda.waiting].into_iter().flatten().cloned().collect();
        let [due, upcoming, waiting] =
            sort_out(records.opportunities(candidates.into_iter().collect()).await?, tonight);
        let experiments = recent(experiments, now);

        let (totals, catalog) = (figures.totals(), figures.catalog()?);
        let show = |list: &[Opportunity]| list.iter().take(limit).map(Brief::of).collect();
        Ok(Output {
            today: today.to_string(),
            timezone: zone.name().to_owned(),
            due: show(&due),
            upcoming: show(&upcoming),
            waiting: show(&waiting),
            more: More {
                due: agenda.due.len().max(due.len()) > limit,
                upcoming: agenda.upcoming.len().max(upcoming.len()) > limit,
                waiting: agenda.waiting.len().max(waiting.len()) > limit,
                experiments: experiments.len() > limit,
            },
            funnel: report::funnel(&totals),
            experiments: experiments.iter().take(limit).map(|experiment| ExperimentView::of(experiment, now)).collect(),
            outcomes: report::outcomes(&totals, &catalog),
            channels: report::channels(&totals, &catalog),
        })
    }

    async fn decide(_: &Call<'_>, _: &Args, found: Output) -> Result<Decision<Output>> {
        Ok(Decision::Answer(found))
    }
}

/// Into due, upcoming and waiting, by what each is now: the index that named it may be behind.
fn sort_out(candidates: Vec<Opportunity>, tonight: Time) -> [Vec<Opportunity>; 3] {
    let [mut due, mut upcoming, mut waiting] = [const { Vec::new() }; 3];
    for opportunity in candidates.into_iter().filter(Opportunity::is_live) {
        match opportunity.state.followup {
            Some(time) if time <= tonight => due.push(opportunity),
            Some(_) => upcoming.push(opportunity),
            None if opportunity.state.stage.is_open() => waiting.push(opportunity),
            None => {}
        }
    }
    due.sort_by_key(|it| (Reverse(it.state.stage), it.state.followup));
    upcoming.sort_by_key(|it| it.state.followup);
    waiting.sort_by_key(|it| Reverse((it.state.stage, it.created_at)));
    [due, upcoming, waiting]
}

/// The running ones first, the nearest deadline first.
fn recent(mut experiments: Vec<Experiment>, now: Time) -> Vec<Experiment> {
    experiments.retain(|experiment| experiment.ends_at() >= now - LATELY);
    experiments.sort_by_key(|experiment| (experiment.status(now) != Status::Running, experiment.deadline));
    experiments
}
