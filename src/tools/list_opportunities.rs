//! `list_opportunities`.

use futures_util::future::{try_join, try_join_all};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::arguments::types::mark_stage;
use crate::calls::finding::{self, Ranking};
use crate::calls::paging::{self, Filtering, Listing, MAX_READ, Page, Paging};
use crate::calls::views::OpportunityView;
use crate::calls::{AsQuery, Effect, Query, Reading, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::ids::ExperimentId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::stage::Stage;
use crate::domain::people::community;
use crate::domain::place::channel;
use crate::domain::time::{self, Time, When};
use crate::error::Result;
use crate::store::{Batch, Hit, Listed, Records, StagePart, Timeline, Want};

pub struct ListOpportunities;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// At this stage now.
    #[schemars(transform = mark_stage)]
    stage: Option<Stage>,
    /// Like x or r/freelance.
    #[schemars(length(max = 100))]
    channel: Option<String>,
    /// In this experiment. Each says whether it counted.
    experiment_id: Option<ExperimentId>,
    /// With a follow-up by then. ISO 8601.
    due_before: Option<When>,
    /// Words, as for `recall`.
    #[schemars(length(max = 2000))]
    query: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    pub opportunities: Vec<OpportunityView>,
    pub next_cursor: Option<String>,
}

struct Filter<'a> {
    stage: Option<Stage>,
    channel: Option<String>,
    community: Option<String>,
    experiment: Option<&'a ExperimentId>,
    due_before: Option<Time>,
}

impl Tool for ListOpportunities {
    const SPEC: Spec = Spec {
        name: "list_opportunities",
        title: "List opportunities",
        description: "List or search opportunities, newest first, or most pressing with `due_before`. Follow \
            `next_cursor` until null, even from an empty page.",
        effect: Effect::Reads,
        pack: Pack::Core,
    };

    type Kind = AsQuery;
    type Args = Args;
    type Output = Output;
}

impl Query for ListOpportunities {
    const READS_BY_ZONE: bool = true;

    fn is_heavy(args: &Args) -> bool {
        args.query.is_some()
    }

    async fn answer(reading: &Reading<'_>, args: &Args) -> Result<Output> {
        let records = reading.records;
        let filter = Filter {
            stage: args.stage,
            channel: args.channel.as_deref().map(channel::canonical),
            community: args.channel.as_deref().and_then(community_within_channel),
            experiment: args.experiment_id.as_ref(),
            due_before: args.due_before.map(|when| when.resolve(records.project.timezone)),
        };
        let exists = try_join_all(filter.experiment.map(|id| records.named_experiment(id)));
        let (page, _) = try_join(page(records, &filter, args), exists).await?;
        Ok(Output { opportunities: page.rows, next_cursor: page.next_cursor })
    }
}

/// For `r/freelance` or `github.com/owner/repo`. A bare host is only another name of its channel.
fn community_within_channel(given: &str) -> Option<String> {
    community::read(given).filter(|name| name.contains('/') && *name != channel::canonical(given))
}

async fn page(records: &Records, filter: &Filter<'_>, args: &Args) -> Result<Page<OpportunityView>> {
    let paging = &args.paging;
    if let Some(query) = &args.query {
        let words = finding::words(query)?;
        let found = finding::find(records, &words, None, filter, &paging.positions()?, paging.limit()).await?;
        return Ok(Page { rows: found.rows, next_cursor: found.next_cursor });
    }
    match (filter.due_before, filter.stage) {
        (Some(time), _) => due_page(records, filter, time, paging).await,
        (None, Some(stage)) => stage_page(records, filter, stage, paging).await,
        (None, None) => paging::walk(records, filter, paging, None).await,
    }
}

async fn due_page(
    records: &Records,
    filter: &Filter<'_>,
    time: Time,
    paging: &Paging,
) -> Result<Page<OpportunityView>> {
    let after = paging.position()?.unwrap_or_default();
    let entries = records.due_by(time, filter.stage, &after, MAX_READ + 1).await?;
    let (rows, stopped_at) = paging::read_rows(records, filter, &entries, MAX_READ, paging.limit()).await?;
    Ok(Page { rows, next_cursor: stopped_at.map(|position| paging::cursor(&[position])) })
}

async fn stage_page(
    records: &Records,
    filter: &Filter<'_>,
    stage: Stage,
    paging: &Paging,
) -> Result<Page<OpportunityView>> {
    let (mut part, before) = match paging.positions()?.as_slice() {
        [] => (StagePart::default(), String::new()),
        [start, end, before] => (StagePart { start: start.clone(), end: end.clone() }, before.clone()),
        _ => return Err(paging::bad_cursor()),
    };
    let entries = records.at_stage(stage, &mut part, &before, MAX_READ + 1).await?;
    let (rows, stopped_at) = paging::read_rows(records, filter, &entries, MAX_READ, paging.limit()).await?;
    let next = match stopped_at {
        Some(position) => Some([part.start, part.end, position]),
        None if part.end.is_empty() => None,
        None => Some([part.end, String::new(), String::new()]),
    };
    Ok(Page { rows, next_cursor: next.map(|positions| paging::cursor(&positions)) })
}

impl Filter<'_> {
    /// `None` if the opportunity does not pass.
    fn view(&self, opportunity: &Opportunity) -> Option<OpportunityView> {
        let state = &opportunity.state;
        let progress = self.experiment.and_then(|id| state.progress_in(id));
        let passes = opportunity.is_counted()
            && self.stage.is_none_or(|stage| stage == state.stage)
            && self.experiment.is_some() == progress.is_some()
            && self.due_before.is_none_or(|before| opportunity.followup().is_some_and(|due| due <= before))
            && (self.channel.is_none() || self.channel == state.channel)
            && (self.community.is_none() || self.community == opportunity.community());
        let counted = progress.map(|progress| !progress.is_zero());
        passes.then(|| OpportunityView { counted, ..OpportunityView::of(opportunity) })
    }
}

impl Ranking for Filter<'_> {
    type Row = OpportunityView;

    fn position(&self, hit: &Hit) -> Result<Option<String>> {
        if self.due_before.is_none() {
            return Ok(hit.created_at.map(|created_at| time::sortable(created_at) + &hit.id));
        }
        let Some(opportunity) = hit.opportunity()? else { return Ok(None) };
        let Some(due) = opportunity.followup() else { return Ok(None) };
        // The warmest stage stands highest, and within it the oldest follow-up.
        let earliness = i64::MAX - due.timestamp_micros().max(0);
        Ok(Some(format!("{}{earliness}{}", opportunity.state.stage.code(), hit.id)))
    }

    fn row(&self, hit: &Hit) -> Result<Option<OpportunityView>> {
        Ok(hit.opportunity()?.and_then(|opportunity| self.view(&opportunity)))
    }
}

impl Listing for Filter<'_> {
    const TIMELINE: Timeline = Timeline::Opportunities;
    type Row = OpportunityView;

    fn filtering(&self) -> Filtering {
        match self {
            Self { channel: Some(_), .. } => Filtering::ByEntry,
            Self { stage: None, experiment: None, due_before: None, .. } => Filtering::None,
            _ => Filtering::ByItem,
        }
    }

    fn wants(&self, entry: &Listed) -> Vec<Want> {
        let may_pass = self.channel.as_deref().is_none_or(|channel| entry.may_have_channel(channel));
        if may_pass { vec![Want::Opportunity(entry.opportunity())] } else { Vec::new() }
    }

    fn row(&self, entry: &Listed, batch: &Batch) -> Result<Option<OpportunityView>> {
        let opportunity = batch.opportunity(&entry.opportunity())?;
        Ok(opportunity.filter(|it| entry.is_at(it.created_at)).and_then(|it| self.view(&it)))
    }
}
