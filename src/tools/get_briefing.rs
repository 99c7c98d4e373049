//! `get_briefing`: today's work and the figures, in two round trips whatever the project's size.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use chrono::TimeDelta;
use futures_util::future::{try_join, try_join5};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::inbox::{GLANCED, Glance};
use crate::calls::views::{Brief, ExperimentView, NoteView, WatchView};
use crate::calls::{AsQuery, Effect, Query, Reading, Spec, Tool, waits};
use crate::domain::access::pack::Pack;
use crate::domain::experiment::{Scoreboard, Status};
use crate::domain::figures::Funnel;
use crate::domain::figures::channels::{self, ChannelTotal};
use crate::domain::figures::outcomes::{self, OutcomeTotal};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::time::{self, Time};
use crate::error::Result;
use crate::store::{Background, Want};

const DEFAULT_LIMIT: usize = 10;
/// Each list is counted up to this many.
pub const MAX_TOTAL: usize = 100;
/// On a cold function each request that is under way at once costs a TLS handshake.
const REQUESTS_AT_ONCE: usize = 6;
pub(super) const LATELY: TimeDelta = TimeDelta::days(7);

pub struct GetBriefing;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// For each list. Default 10.
    #[schemars(range(min = 1, max = 100))]
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    /// What the user and earlier agents noted about the product and the outreach.
    pub playbook: Vec<NoteView>,
    /// The communities in which not to start conversations.
    pub off_limits: Vec<String>,
    /// The date in the project's zone.
    pub today: String,
    pub timezone: String,
    /// They wrote, and wait for our answer: the longest wait first.
    pub unanswered: Vec<Brief>,
    /// Follow-ups due by the end of today: the warmest stage first, then the oldest.
    pub due: Vec<Brief>,
    /// Later follow-ups, the soonest first.
    pub upcoming: Vec<Brief>,
    /// Open, with no follow-up: the warmest stage first, then the newest.
    pub waiting: Vec<Brief>,
    /// How many new posts `list_inbox` has, counted up to 100.
    pub inbox: usize,
    /// Those that are failing, late or cut, so that a quiet inbox is not taken for no news.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub troubled_watches: Vec<WatchView>,
    pub totals: Totals,
    pub more: More,
    /// Where opportunities stand now.
    pub funnel: Funnel,
    /// Running, or ended in the last 7 days.
    pub experiments: Vec<ExperimentView>,
    pub outcomes: Vec<OutcomeTotal>,
    pub channels: Vec<ChannelTotal>,
}

/// How many each list has in all, counted up to 100.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Totals {
    pub unanswered: usize,
    pub due: usize,
    pub upcoming: usize,
    pub waiting: usize,
}

/// Whether each list has more than is shown.
#[derive(Debug, Serialize, JsonSchema)]
pub struct More {
    pub unanswered: bool,
    pub due: bool,
    pub upcoming: bool,
    pub waiting: bool,
    pub experiments: bool,
}

impl Tool for GetBriefing {
    const SPEC: Spec = Spec {
        name: "get_briefing",
        title: "Get today's briefing",
        description: "Start here: the playbook (what we sell, to whom, how), replies that wait for us, due \
            follow-ups, the inbox count, funnel, experiments, outcomes and channels.",
        effect: Effect::Reads,
        pack: Pack::Core,
    };

    type Kind = AsQuery;
    type Args = Args;
    type Output = Output;
}

impl Query for GetBriefing {
    const READS_BY_ZONE: bool = true;

    async fn answer(reading: &Reading<'_>, args: &Args) -> Result<Output> {
        let records = &reading.records.with_requests_at_once(REQUESTS_AT_ONCE);
        let now = reading.now;
        let limit = args.limit.unwrap_or(DEFAULT_LIMIT);
        let zone = records.project.timezone;
        let tonight = time::tonight(now, zone);
        // These are five requests, which leaves one for the check of the API key.
        let (agenda, totals_and_inbox) =
            try_join(records.agenda(now, tonight, MAX_TOTAL + 1), records.totals_and_inbox(GLANCED)).await?;

        let (totals, newest) = totals_and_inbox.unzip();
        let may_have_inbox = newest.as_ref().is_none_or(|items| !items.is_empty());
        let totals = async {
            match totals {
                Some(totals) => Ok(totals),
                None => records.totals().await,
            }
        };
        let glance = async {
            let newest = match newest {
                Some(items) => items,
                None => records.inbox(None, GLANCED).await?,
            };
            Glance::read(records, &agenda, newest, now).await
        };
        let ids: BTreeSet<_> = agenda.lists().into_iter().flat_map(|list| list.iter().take(limit + 1)).collect();
        let mut ids: Vec<_> = ids.into_iter().cloned().collect();
        let wants = ids.iter().cloned().map(Want::OpportunityWithoutNote).chain([Want::Catalog]);
        let (batch, background, mut scoreboard, totals, glance) = try_join5(
            records.get(wants.collect()),
            records.background(may_have_inbox),
            records.scoreboard_ending_after(now - LATELY),
            totals,
            glance,
        )
        .await?;

        records.add_clicks(&mut scoreboard, Some(&background.tallies)).await?;
        let catalog = batch.catalog()?;
        if catalog.has_early_outcomes {
            records.add_early_outcomes(&mut scoreboard).await?;
        }
        let refusing = records.unsettled_refusals(&catalog).await?;
        let inbox = glance.count(&background, &refusing, MAX_TOTAL).await?;
        let Background { mut notes, watches, tallies, .. } = background;
        let mut candidates = batch.opportunities(&ids)?;
        if waits::drop_barred(records, &agenda, &refusing, &mut candidates).await? {
            // Such waits are the longest, so they may have taken every place in the list.
            let unread: Vec<_> = agenda.unanswered.iter().filter(|id| !ids.contains(id)).cloned().collect();
            let mut others = records.opportunities(unread.clone()).await?;
            waits::drop_barred(records, &agenda, &refusing, &mut others).await?;
            candidates.extend(others);
            ids.extend(unread);
        }
        candidates.retain(|candidate| !refusing.contains(&candidate.id));
        let [unanswered, due, upcoming, waiting] = sort_out(candidates, tonight);
        let experiments = recent(&scoreboard, now);

        let show = |list: &[Opportunity]| list.iter().take(limit).map(Brief::of).collect();
        // Only for those that were not read does the index say which list they are in.
        let count = |indexed: &[OpportunityId], found: &[Opportunity]| {
            found.len() + indexed.iter().filter(|id| !ids.contains(id)).count()
        };
        let total = |indexed, found| count(indexed, found).min(MAX_TOTAL);
        let has_more = |indexed, found: &[Opportunity]| count(indexed, found) > found.len().min(limit);
        notes.sort_by(|a, b| a.about.name().cmp(b.about.name()));
        let off_limits = notes.iter().filter(|note| note.content.off_limits).filter_map(|note| note.about.community());
        let watches = watches.iter().map(|watch| WatchView::of(watch, now));
        Ok(Output {
            playbook: notes.iter().filter(|note| note.about.topic().is_some()).map(NoteView::of).collect(),
            off_limits: off_limits.map(str::to_owned).collect(),
            today: time::today(now, zone).to_string(),
            timezone: zone.name().to_owned(),
            unanswered: show(&unanswered),
            due: show(&due),
            upcoming: show(&upcoming),
            waiting: show(&waiting),
            inbox,
            troubled_watches: watches.filter(|watch| watch.reason.is_some()).collect(),
            totals: Totals {
                unanswered: total(&agenda.unanswered, &unanswered),
                due: total(&agenda.due, &due),
                upcoming: total(&agenda.upcoming, &upcoming),
                waiting: total(&agenda.waiting, &waiting),
            },
            more: More {
                unanswered: has_more(&agenda.unanswered, &unanswered),
                due: has_more(&agenda.due, &due),
                upcoming: has_more(&agenda.upcoming, &upcoming),
                waiting: has_more(&agenda.waiting, &waiting),
                experiments: experiments.len() > limit,
            },
            funnel: totals.funnel(),
            experiments: experiments.into_iter().take(limit).collect(),
            outcomes: outcomes::totals(&totals),
            channels: channels::totals(&totals, &tallies),
        })
    }
}

/// Into unanswered, due, upcoming and waiting, by what each is now: the index that named it may be behind.
fn sort_out(candidates: Vec<Opportunity>, tonight: Time) -> [Vec<Opportunity>; 4] {
    let [mut unanswered, mut due, mut upcoming, mut waiting] = [const { Vec::new() }; 4];
    for opportunity in candidates.into_iter().filter(|it| it.is_counted() && !it.is_do_not_contact()) {
        match opportunity.state.followup {
            _ if opportunity.unanswered_since().is_some() => unanswered.push(opportunity),
            Some(time) if time <= tonight => due.push(opportunity),
            Some(_) => upcoming.push(opportunity),
            None if opportunity.state.stage.is_open() => waiting.push(opportunity),
            None => {}
        }
    }
    unanswered.sort_by_key(Opportunity::unanswered_since);
    due.sort_by_key(|it| (Reverse(it.state.stage), it.state.followup));
    upcoming.sort_by_key(|it| it.state.followup);
    waiting.sort_by_key(|it| Reverse((it.state.stage, it.created_at)));
    [unanswered, due, upcoming, waiting]
}

/// The running ones first, and among them the nearest deadline.
pub(super) fn recent(scoreboard: &Scoreboard, now: Time) -> Vec<ExperimentView> {
    let recent = scoreboard.experiments.values().filter(|experiment| experiment.ends_at() >= now - LATELY);
    let mut views: Vec<_> = recent.map(|experiment| ExperimentView::of(experiment, scoreboard, now)).collect();
    views.sort_by_key(|view| (view.status != Status::Running, view.progress.deadline_at));
    views
}
