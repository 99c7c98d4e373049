//! What the search tools share: paying for a call, saying which posts are known, and the shape of a failure.

use schemars::JsonSchema;
use serde::Serialize;

use super::Call;
use super::survey::{self, Counting, Inquiry, Survey};
use super::views::{NextStep, Stamp};
use crate::domain::access::pack::Pack;
use crate::domain::amount;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::stage::Stage;
use crate::domain::opportunity::subject::{Subject, Target};
use crate::domain::people::advice::{Asker, Facts, Verdict, advise};
use crate::domain::people::author::Author;
use crate::domain::place::Place;
use crate::domain::{text, time};
use crate::error::{Code, Error, Result};
use crate::sources::{Failure, Item, Reason};
use crate::store::Charge;

pub const DEFAULT_LIMIT: usize = 10;

/// MCP clients cut a result at about 25,000 tokens. This much JSON stays under that, in Chinese too.
const MAX_ITEMS_BYTES: usize = 50_000;
const SHORT_EXCERPT_CHARS: usize = 160;

pub type SourceResult = Result<Vec<Item>, Failure>;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Findings {
    Ok {
        items: Vec<ItemView>,
        /// Set when there are fewer than were asked for.
        note: Option<String>,
    },
    /// It has no `items`, so that it can't be read as "nobody is talking about this".
    Unavailable {
        error: String,
        reason: Reason,
        action: NextStep,
        #[serde(skip_serializing_if = "Option::is_none")]
        tool: Option<&'static str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        retry_after_seconds: Option<u64>,
    },
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ItemView {
    pub url: String,
    pub title: String,
    pub excerpt: String,
    pub posted_at: Option<Stamp>,
    /// A handle or a profile's URL, as `claim` and `log_action` take it.
    pub author: Option<String>,
    /// What `claim` would say now.
    pub verdict: Verdict,
    /// Set if the project knows this post.
    pub opportunity: Option<Known>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Known {
    pub id: OpportunityId,
    pub stage: Stage,
}

/// What the caller asked of the items.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub count: usize,
    /// Leave out what is not `go`, or is an opportunity already.
    pub only_new: bool,
}

impl Findings {
    /// `fallback` is a tool to try if the source is down.
    pub async fn of(
        call: &Call<'_>,
        answer: SourceResult,
        wanted: Wanted,
        fallback: Option<&'static str>,
    ) -> Result<Self> {
        let Failure { error, reason, retry_after_seconds, .. } = match answer {
            Ok(items) => return Ok(Self::of_items(views(call, items).await?, wanted)),
            Err(failure) => failure,
        };
        let action = match reason {
            Reason::Timeout | Reason::UpstreamError if fallback.is_some() => NextStep::TryOtherTool,
            _ if reason.passes() => NextStep::RetryLater,
            _ => NextStep::GiveUpAndTellUser,
        };
        let tool = fallback.filter(|_| action == NextStep::TryOtherTool);
        Ok(Self::Unavailable { error, reason, action, tool, retry_after_seconds })
    }

    fn of_items(mut items: Vec<ItemView>, wanted: Wanted) -> Self {
        let came = items.len();
        items.retain(|item| !wanted.only_new || (item.verdict == Verdict::Go && item.opportunity.is_none()));
        let mut sentences = Vec::new();
        if came < wanted.count {
            let asked = wanted.count;
            sentences.push(format!(
                "Asked for {asked} and got {came}. The source may have no more, or may cap its results."
            ));
        }
        if items.len() < came {
            sentences.push(format!("Left out {} that are known already or not to be written to.", came - items.len()));
        }
        Self::Ok { items, note: (!sentences.is_empty()).then(|| sentences.join(" ")) }
    }
}

/// Makes the findings of one call fit in a result together. Excerpts are shortened first. If that is not enough,
/// the longest list loses its last items, and its note says so.
pub fn fit<'a>(findings: impl IntoIterator<Item = &'a mut Findings>) {
    let mut lists = Vec::new();
    for findings in findings {
        if let Findings::Ok { items, note } = findings {
            lists.push(List { came: items.len(), items, note });
        }
    }
    if lists.iter().map(List::bytes).sum::<usize>() <= MAX_ITEMS_BYTES {
        return;
    }
    for item in lists.iter_mut().flat_map(|list| list.items.iter_mut()) {
        item.excerpt = text::excerpt(&item.excerpt, SHORT_EXCERPT_CHARS);
    }
    let mut bytes: usize = lists.iter().map(List::bytes).sum();
    while bytes > MAX_ITEMS_BYTES
        && let Some(longest) = lists.iter_mut().max_by_key(|list| list.items.len())
        && let Some(last) = longest.items.pop()
    {
        bytes -= last.bytes();
        *longest.note = Some(format!(
            "The source gave {}, and only the first {} fit in one result. Narrow the search, or ask fewer sources.",
            longest.came,
            longest.items.len()
        ));
    }
}

/// One source's items while they are made to fit.
struct List<'a> {
    came: usize,
    items: &'a mut Vec<ItemView>,
    note: &'a mut Option<String>,
}

impl List<'_> {
    fn bytes(&self) -> usize {
        self.items.iter().map(ItemView::bytes).sum()
    }
}

impl ItemView {
    fn bytes(&self) -> usize {
        serde_json::json!(self).to_string().len()
    }
}

async fn views(call: &Call<'_>, items: Vec<Item>) -> Result<Vec<ItemView>> {
    let records = &call.records;
    let with_target = |item: Item| Some((Target::Subject(Subject::Place(Place::parse(&item.url).ok()?)), item));
    let (targets, items): (Vec<_>, Vec<_>) = items.into_iter().filter_map(with_target).unzip();
    let (found, catalog) = survey::find(records, &targets).await?;
    let mut inquiries = Vec::new();
    for ((target, found), item) in targets.iter().zip(&found).zip(&items) {
        let author = item.author.as_deref().and_then(|text| Author::read(text, Some(&item.url)).ok().flatten());
        inquiries.push(Inquiry { target, found, author });
    }
    let Survey { facts, rules, .. } =
        survey::survey(records, &inquiries, &catalog, Counting::Limited, call.now).await?;
    let asker = Asker { claim_id: None, tonight: time::tonight(call.now, records.project.timezone) };
    let view = |(item, facts): (Item, Facts)| ItemView {
        author: item.author.or_else(|| Place::parse(&item.url).ok()?.author_url),
        url: item.url,
        title: item.title,
        excerpt: item.excerpt,
        posted_at: item.posted_at.map(Stamp),
        verdict: advise(&facts, &rules, asker).verdict,
        opportunity: facts
            .opportunity
            .filter(Opportunity::is_counted)
            .map(|it| Known { id: it.id, stage: it.state.stage }),
    };
    Ok(items.into_iter().zip(facts).map(view).collect())
}

/// Reserves the cost before asking, so that calls made at once can't pass the cap, and gives it back on a failure.
/// A request that was cut off stays charged, since the source may have billed it.
pub async fn paid(call: &Call<'_>, wanted: Wanted, ask: impl Future<Output = SourceResult>) -> Result<Findings> {
    let charge = Charge {
        workspace: call.workspace.id.clone(),
        credential: call.credential.as_ref().map(|credential| credential.id.clone()),
        pack: Pack::Seo,
        month: time::month(call.now),
        cost: call.app.settings.brave_cost_usd,
        is_billed: call.app.terms.call_price_usd.is_some(),
    };
    let cap = call.workspace.packs.get(&charge.pack).map(|grant| grant.monthly_cap_usd).unwrap_or_default();
    let is_paid = call.app.sources.has_brave();
    if is_paid && !call.app.store.reserve(&charge, cap).await? {
        let message =
            format!("This month's cap of ${cap} for the {} pack is reached. Tell the user.", charge.pack.title());
        return Err(Error::new(429, Code::SoftLimit, message)
            .with("pack", charge.pack.name())
            .with("monthly_cap_usd", amount::to_json(cap))
            .with("action", "give_up_and_tell_user"));
    }
    let answer = ask.await;
    if is_paid && answer.as_ref().is_err_and(|failure| !failure.cut_off) {
        call.app.store.refund(&charge).await?;
    }
    let mut findings = Findings::of(call, answer, wanted, Some("search_signals")).await?;
    fit([&mut findings]);
    Ok(findings)
}
