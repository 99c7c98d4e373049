//! `recall`: finds what was said or noted, by its words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::finding::{self, Ranking};
use crate::calls::views::Stamp;
use crate::calls::{AsQuery, Effect, Query, Reading, Spec, Tool, paging};
use crate::domain::access::pack::Pack;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::opportunity::Opportunity;
use crate::domain::recall::Words;
use crate::domain::time::{self, When};
use crate::error::Result;
use crate::store::Hit;

const DEFAULT_LIMIT: usize = 10;

pub struct Recall;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// Words that must all occur, or a URL.
    #[schemars(length(max = 2000))]
    query: String,
    /// ISO 8601.
    since: Option<When>,
    /// Default 10.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
    /// A `next_cursor`.
    #[schemars(length(max = 1200))]
    cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    /// One for each opportunity or loose action, the latest first.
    pub matches: Vec<Match>,
    /// False if part of the project has not been searched yet.
    pub complete: bool,
    /// Leads to more matches, or to the part that has not been searched.
    pub next_cursor: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Match {
    /// Null for an action on no opportunity.
    pub opportunity_id: Option<OpportunityId>,
    pub title: Option<String>,
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contact: Option<String>,
    /// The action that the snippet is from. Null if it is from the opportunity's own text.
    pub action_id: Option<ActionId>,
    /// Of that action, or else of the latest thing on the opportunity.
    pub occurred_at: Stamp,
    pub snippet: String,
}

impl Tool for Recall {
    const SPEC: Spec = Spec {
        name: "recall",
        title: "Recall what was said",
        description: "Find words in opportunities and actions, not in the playbook. If `complete` is false, \
            follow `next_cursor`.",
        effect: Effect::Reads,
        pack: Pack::Core,
    };

    type Kind = AsQuery;
    type Args = Args;
    type Output = Output;
}

impl Query for Recall {
    fn is_heavy(_: &Args) -> bool {
        true
    }

    async fn answer(reading: &Reading<'_>, args: &Args) -> Result<Output> {
        let records = reading.records;
        let words = finding::words(&args.query)?;
        let since = args.since.map(|when| when.as_start(records.project.timezone));
        let cursor = paging::positions(args.cursor.as_deref())?;
        let limit = args.limit.unwrap_or(DEFAULT_LIMIT);
        let found = finding::find(records, &words, since, &LatestFirst(&words), &cursor, limit).await?;
        Ok(Output { matches: found.rows, complete: found.complete, next_cursor: found.next_cursor })
    }
}

struct LatestFirst<'a>(&'a Words);

impl Ranking for LatestFirst<'_> {
    type Row = Match;

    fn position(&self, hit: &Hit) -> Result<Option<String>> {
        Ok(hit.findings.occurred_at().map(|occurred_at| time::sortable(occurred_at) + &hit.id))
    }

    fn row(&self, hit: &Hit) -> Result<Option<Match>> {
        let Some(occurred_at) = hit.findings.occurred_at() else { return Ok(None) };
        let opportunity = hit.opportunity()?;
        let text = |field: fn(&Opportunity) -> &Option<String>| field(opportunity.as_ref()?).clone();
        let url = opportunity.as_ref().and_then(|opportunity| opportunity.url.as_deref()).map(str::to_owned);
        // A URL in another spelling finds its opportunity though no text has it.
        let passage = hit.findings.best.as_ref().map(|best| &best.text).or(url.as_ref());
        Ok(Some(Match {
            opportunity_id: opportunity.as_ref().map(|opportunity| opportunity.id.clone()),
            title: text(|opportunity| &opportunity.state.title),
            contact: text(|opportunity| &opportunity.contact),
            action_id: hit.findings.source().map(|source| source.action.clone()),
            occurred_at: Stamp(occurred_at),
            snippet: passage.map(|text| self.0.snippet(text)).unwrap_or_default(),
            url,
        }))
    }
}
