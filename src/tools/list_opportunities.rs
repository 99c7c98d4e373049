//! `list_opportunities`.

use futures_util::future::{try_join, try_join_all};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::paging::{self, Filtering, Listing, Paging};
use crate::calls::views::OpportunityView;
use crate::calls::{AsQuery, Effect, Query, Reading, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::ids::ExperimentId;
use crate::domain::opportunity::stage::Stage;
use crate::domain::place::channel;
use crate::domain::time::{Time, When};
use crate::error::Result;
use crate::store::{Batch, Listed, Timeline, Want};

pub struct ListOpportunities;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// Only those at this stage now.
    stage: Option<Stage>,
    /// Only those of this channel.
    #[schemars(length(max = 100))]
    channel: Option<String>,
    /// Only those in this experiment. Each then says whether it counted.
    experiment_id: Option<ExperimentId>,
    /// Only those with a follow-up at or before this time, in ISO 8601.
    due_before: Option<When>,
    /// Only those with this text in their title, URL or nickname, in any case.
    #[schemars(length(max = 200))]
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
    experiment: Option<&'a ExperimentId>,
    due_before: Option<Time>,
    query: Option<String>,
}

impl Tool for ListOpportunities {
    const SPEC: Spec = Spec {
        name: "list_opportunities",
        title: "List opportunities",
        description: "List or search opportunities, newest first. A filtered page may be short, even empty, and \
            still have a `next_cursor`: follow it until it is null.",
        effect: Effect::Reads,
        pack: Pack::Core,
    };

    type Kind = AsQuery;
    type Args = Args;
    type Output = Output;
}

impl Query for ListOpportunities {
    const READS_BY_ZONE: bool = true;

    async fn answer(reading: &Reading<'_>, args: &Args) -> Result<Output> {
        let records = reading.records;
        let filter = Filter {
            stage: args.stage,
            channel: args.channel.as_deref().map(channel::canonical),
            experiment: args.experiment_id.as_ref(),
            due_before: args.due_before.map(|when| when.resolve(records.project.timezone)),
            query: args.query.as_deref().map(str::to_lowercase),
        };
        let exists = try_join_all(filter.experiment.map(|id| records.named_experiment(id)));
        let (page, _) = try_join(paging::walk(records, &filter, &args.paging, None), exists).await?;
        Ok(Output { opportunities: page.rows, next_cursor: page.next_cursor })
    }
}

impl Filter<'_> {
    fn matches_text<'a>(&self, channel: Option<&str>, mut texts: impl Iterator<Item = &'a str>) -> bool {
        // URLs are stored with their other letters percent-encoded.
        let readable = |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy().to_lowercase();
        let holds = |text: &str, query: &str| text.to_lowercase().contains(query) || readable(text).contains(query);
        self.channel.as_deref().is_none_or(|wanted| channel == Some(wanted))
            && self.query.as_deref().is_none_or(|query| texts.any(|text| holds(text, query)))
    }
}

impl Listing for Filter<'_> {
    const TIMELINE: Timeline = Timeline::Opportunities;
    type Row = OpportunityView;

    fn filtering(&self) -> Filtering {
        match self {
            Self { channel: Some(_), .. } | Self { query: Some(_), .. } => Filtering::ByEntry,
            Self { stage: None, experiment: None, due_before: None, .. } => Filtering::None,
            _ => Filtering::ByItem,
        }
    }

    fn wants(&self, entry: &Listed) -> Vec<Want> {
        let matches = self.matches_text(entry.channel(), entry.texts());
        matches.then(|| Want::Opportunity(entry.opportunity())).into_iter().collect()
    }

    fn row(&self, entry: &Listed, batch: &Batch) -> Result<Option<OpportunityView>> {
        let Some(opportunity) = batch.opportunity(&entry.opportunity())? else { return Ok(None) };
        let state = &opportunity.state;
        let progress = self.experiment.and_then(|id| state.progress_in(id));
        let texts = [&state.title, &opportunity.url, &opportunity.contact].into_iter().flatten().map(String::as_str);
        let matches = opportunity.is_counted()
            && entry.is_at(opportunity.created_at)
            && self.stage.is_none_or(|stage| stage == state.stage)
            && self.experiment.is_some() == progress.is_some()
            && self.due_before.is_none_or(|before| state.followup.is_some_and(|due| due <= before))
            && self.matches_text(state.channel.as_deref(), texts);
        let counted = progress.map(|progress| !progress.is_zero());
        Ok(matches.then(|| OpportunityView { counted, ..OpportunityView::of(&opportunity) }))
    }
}
