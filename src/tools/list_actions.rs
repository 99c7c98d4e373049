//! `list_actions`.

use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::paging::{self, Filtering, Listing, Paging};
use crate::calls::views::{ActionView, Named};
use crate::calls::{AsQuery, Effect, Query, Reading, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::experiment::links::Attachments;
use crate::domain::experiment::{Experiment, Scoreboard};
use crate::domain::ids::{ExperimentId, LinkCode};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::time::{LEEWAY, Time, When};
use crate::error::Result;
use crate::store::{Batch, Listed, Timeline, Want};

pub struct ListActions;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// By when they occurred. ISO 8601.
    since: Option<When>,
    /// The same. A bare date is the end of that day.
    until: Option<When>,
    /// The name of who wrote them.
    #[schemars(length(max = 100))]
    by: Option<String>,
    /// Logged with it, or counted in it.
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

#[derive(Default)]
pub(super) struct Filter<'a> {
    outcomes_of_link: Option<&'a LinkCode>,
    since: Option<Time>,
    until: Option<Time>,
    by: Option<&'a str>,
    experiment: Option<(Experiment, Attachments)>,
}

impl Tool for ListActions {
    const SPEC: Spec = Spec {
        name: "list_actions",
        title: "List actions",
        description: "List what was logged, latest first. Follow `next_cursor` until null, even from an empty page.",
        effect: Effect::Reads,
        pack: Pack::Core,
    };

    type Kind = AsQuery;
    type Args = Args;
    type Output = Output;
}

impl Query for ListActions {
    const READS_BY_ZONE: bool = true;

    async fn answer(reading: &Reading<'_>, args: &Args) -> Result<Output> {
        let records = reading.records;
        let zone = records.project.timezone;
        let mut filter = Filter {
            since: args.since.map(|when| when.resolve(zone)),
            until: args.until.map(|when| when.as_deadline(zone)),
            by: args.by.as_deref(),
            ..Filter::default()
        };
        if let Some(id) = &args.experiment_id {
            let (experiment, tallies) = try_join(records.named_experiment(id), records.tallies()).await?;
            let mut alone =
                Scoreboard { experiments: [(id.clone(), experiment.clone())].into(), ..Scoreboard::default() };
            let early = records.add_early_outcomes(&mut alone).await?;
            filter.experiment = Some((experiment, Attachments::of_links(&tallies).overlaid_with(&early.attachments)));
        }
        // Nothing is recorded more than the leeway before it occurs.
        let page = paging::walk(records, &filter, &args.paging, filter.since.map(|since| since - LEEWAY)).await?;
        Ok(Output { actions: page.rows, next_cursor: page.next_cursor })
    }
}

impl<'a> Filter<'a> {
    pub(super) fn outcomes_of(link: &'a LinkCode) -> Self {
        Self { outcomes_of_link: Some(link), ..Self::default() }
    }

    /// `root` is the opportunity that the action counts in.
    fn matches(&self, event: &Event, root: Option<&Opportunity>) -> bool {
        let Some(action) = event.action() else { return false };
        self.since.is_none_or(|since| action.occurred_at >= since)
            && self.until.is_none_or(|until| action.occurred_at <= until)
            && self.outcomes_of_link.is_none_or(|code| action.outcome.is_some() && event.link() == Some(code))
            && self.by.is_none_or(|by| event.by.to_lowercase() == by.to_lowercase())
            && self.experiment.as_ref().is_none_or(|(experiment, links)| links.is_part_of(experiment, event, root))
    }
}

impl Listing for Filter<'_> {
    const TIMELINE: Timeline = Timeline::Actions;
    const NEEDS_ROOTS: bool = true;
    type Row = Row;

    fn filtering(&self) -> Filtering {
        match self {
            Self { since: None, until: None, by: None, experiment: None, outcomes_of_link: None } => Filtering::None,
            _ => Filtering::ByItem,
        }
    }

    fn wants(&self, entry: &Listed) -> Vec<Want> {
        entry
            .action()
            .opportunity()
            .map(Want::OpportunityWithoutNote)
            .into_iter()
            .chain([entry.want_action()])
            .collect()
    }

    fn row(&self, entry: &Listed, batch: &Batch) -> Result<Option<Row>> {
        let Some(event) = batch.event(&entry.action())? else { return Ok(None) };
        let Some(mut action) = ActionView::of(&event) else { return Ok(None) };
        let Some(owner) = event.id.opportunity() else {
            return Ok(self.matches(&event, None).then_some(Row { action, opportunity: None }));
        };
        let Some(owner) = batch.opportunity(&owner)?.filter(|owner| owner.owns(&event)) else { return Ok(None) };
        let opportunity = Some(Named::of(&owner));
        let root = batch.root(owner)?;
        if root.state.exchange.has_replaced(&event) {
            return Ok(None);
        }
        action.opportunity_id = Some(root.id.clone());
        Ok(self.matches(&event, Some(&root)).then_some(Row { action, opportunity }))
    }
}
