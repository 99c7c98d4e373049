//! Making the day's digest, from the briefing's lists, the inbox and the watches' health.

use futures_util::future::try_join4;

use super::inbox;
use crate::calls::views::Brief;
use crate::calls::{Query, Reading};
use crate::domain::notification::outbox::{Draft, Heading, List, ListName, Mention};
use crate::domain::notification::{Target, Topic};
use crate::domain::opportunity::Opportunity;
use crate::domain::watch::Watch;
use crate::error::Result;
use crate::jobs::run::Run;
use crate::store::Records;
use crate::tools::get_briefing::{self, GetBriefing, MAX_TOTAL};

pub async fn collect(run: &Run<'_>, records: &Records, target: &mut Target) -> Result<()> {
    let now = run.app.now();
    let zone = records.project.timezone;
    let is_due = target.digests.next_at(zone, now) <= now;
    if !target.wants(Topic::Digest) || !(is_due || run.is_forced) {
        return Ok(());
    }
    let day = target.digests.today(zone, now);
    let most_rows = target.destination.most_rows();
    let reading = Reading { records, now, base_url: run.base_url };
    let briefing = GetBriefing::answer(&reading, &get_briefing::Args { limit: Some(most_rows) }).await?;
    let (unanswered, due, new, watches) = try_join4(
        list(records, ListName::Unanswered, &briefing.unanswered, briefing.totals.unanswered),
        list(records, ListName::Due, &briefing.due, briefing.totals.due),
        inbox::new_since(records, day.new_since, most_rows, now),
        records.open_watches(),
    )
    .await?;

    let mut lists = vec![unanswered, due, new];
    // Every digest names the watches in trouble, but only one that has begun to fail for good is a reason to send it.
    let broken = watches.iter().filter(|watch| watch.fails_for_good()).map(|watch| watch.id.clone()).collect();
    let has_news = target.digests.note_broken_watches(broken) || lists.iter().any(|list| !list.rows.is_empty());
    lists.push(troubled_watches(&watches, most_rows));
    if has_news {
        let id = target.message_id(Topic::Digest, &day.date.to_string());
        let heading = Heading::new(id, Topic::Digest, &records.project, run.base_url, day.made_at);
        target.outbox.add(Draft { heading: Heading { date: Some(day.date), ..heading }, lists }, now);
    }
    // A forced look before 09:00 that finds nothing leaves the day's digest still to come.
    if has_news || is_due {
        target.digests.note(day);
    }
    Ok(())
}

/// The watches whose last run had a problem. One that is only overdue is left out, since this very tick runs it.
fn troubled_watches(watches: &[Watch], most_rows: usize) -> List<Mention> {
    let mut troubled: Vec<_> = watches.iter().filter(|watch| !watch.problems.is_empty()).collect();
    troubled.sort_by_key(|watch| !watch.fails_for_good());
    let mention =
        |watch: &Watch| Mention { watch: Some(watch.id.clone()), at: watch.failing_since, ..Mention::default() };
    List::cut(ListName::TroubledWatches, troubled.into_iter().map(mention).collect(), most_rows)
}

async fn list(records: &Records, name: ListName, briefs: &[Brief], total: usize) -> Result<List<Mention>> {
    let mention = |opportunity: &Opportunity| match name {
        ListName::Unanswered => {
            let last_action = opportunity.state.last_action.as_ref().map(|action| action.id.clone());
            Some(Mention::of(Some(opportunity), last_action, opportunity.unanswered_since()?))
        }
        _ => Some(Mention::of(Some(opportunity), None, opportunity.followup()?)),
    };
    let opportunities = records.opportunities(briefs.iter().map(|brief| brief.named.id.clone()).collect()).await?;
    let rows = opportunities.iter().filter_map(mention).collect();
    Ok(List { name, rows, more: total.saturating_sub(briefs.len()), is_uncounted: total >= MAX_TOTAL })
}
