//! Commits rows, as many to a transaction as fit. A row and its digest land together, so any run can be repeated.

use futures_util::future::try_join;
use tokio::time::Instant;

use super::edit::{News, kept_refusal, news};
use super::plan::{MAX_IN_SHEET_ORDER, Need};
use super::{BY, open, stored};
use crate::app::App;
use crate::domain::change::Change;
use crate::domain::experiment::Scoreboard;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Body;
use crate::error::Result;
use crate::files::sheet::Row;
use crate::progress::Progress;
use crate::store::{Attempt, Records, Want, room_in};

/// A row takes two items, so no transaction holds more. Even with the longest texts, they stay under its 4 MB.
const MAX_ROWS: usize = 45;
/// Its event and its opportunity, two for its author, and the counters of its old and its new channel.
const ITEMS_FOR_A_ROW: usize = 6;
/// How many new opportunities are written in two lanes at a time. A sheet that has this many does not keep its order.
const ROWS_IN_TWO_LANES: usize = MAX_IN_SHEET_ORDER + 1;

type Step<'a> = (Need, &'a Row);

/// Stops at the deadline, or at the end. Returns how many of the first rows are done.
pub async fn until(
    app: &App,
    records: &Records,
    rows: &[Step<'_>],
    deadline: Option<Instant>,
    progress: &mut impl Progress,
) -> Result<usize> {
    progress.start("Importing rows", Some(rows.len() as u64));
    let mut left = rows;
    let mut at_once = MAX_ROWS;
    while !left.is_empty() {
        let done = match left.get(..ROWS_IN_TWO_LANES) {
            Some(next) if app.store.takes_overlapping_writes() && are_all_new(next) => {
                commit_in_two_lanes(app, records, next).await?;
                next.len()
            }
            _ => commit_some(app, records, left, &mut at_once).await?,
        };
        progress.advance(done as u64);
        left = &left[done..];
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            break;
        }
    }
    Ok(rows.len() - left.len())
}

/// Each of such rows is the first of its opportunity, so they may be written in any order.
fn are_all_new(rows: &[Step<'_>]) -> bool {
    rows.iter().all(|(need, _)| *need == Need::Register)
}

/// One lane prepares its next transaction while the store commits the other's.
async fn commit_in_two_lanes(app: &App, records: &Records, rows: &[Step<'_>]) -> Result<()> {
    // An author's posts stay together, since each of them writes the author's item.
    let mut rows = rows.to_vec();
    let salt = &records.project.salt;
    rows.sort_by_cached_key(|(_, row)| row.author.clone().or_else(|| row.subject.author()).map(|it| it.id(salt)));
    let (first, second) = rows.split_at(rows.len() / 2);
    try_join(commit_all(app, records, first), commit_all(app, records, second)).await?;
    Ok(())
}

async fn commit_all(app: &App, records: &Records, mut rows: &[Step<'_>]) -> Result<()> {
    let mut at_once = MAX_ROWS;
    while !rows.is_empty() {
        let done = commit_some(app, records, rows, &mut at_once).await?;
        rows = &rows[done..];
    }
    Ok(())
}

/// One transaction. Returns how many of the first rows it took, and sets how many the next should try `at_once`.
async fn commit_some(app: &App, records: &Records, rows: &[Step<'_>], at_once: &mut usize) -> Result<usize> {
    let attempt = |(count, trusts_check): (usize, bool)| async move {
        let (change, done) = next_change(app, records, &rows[..count], trusts_check).await?;
        if records.commit(&change).await? {
            return Ok(Attempt::Done(done));
        }
        // Fewer rows are less likely to meet another call.
        Ok(Attempt::Again { state: (count.div_ceil(2), false), cause: "contention".into() })
    };
    let done = app.store.retry((rows.len().min(*at_once), true), attempt).await?;
    *at_once = MAX_ROWS.min(2 * done);
    // The embedded store may answer without ever waiting, which would keep other calls out until the end.
    tokio::task::yield_now().await;
    Ok(done)
}

/// The change for as many of the first rows as can go together, and their number.
///
/// If it `trusts_check`, it doesn't read an opportunity that the check found absent. Its commit then fails if a call
/// has made that one since.
async fn next_change(app: &App, records: &Records, rows: &[Step<'_>], trusts_check: bool) -> Result<(Change, usize)> {
    let salt = &records.project.salt;
    let ids: Vec<_> = rows.iter().map(|(_, row)| row.subject.id(salt)).collect();
    let mut people: Vec<_> = rows.iter().flat_map(|(_, row)| row.subject.people(salt)).collect();
    people.extend(rows.iter().flat_map(|(_, row)| &row.author).map(|author| author.id(salt)));
    let mut wants = vec![Want::Catalog];
    let to_read = rows.iter().zip(&ids).filter(|((need, _), _)| !trusts_check || *need != Need::Register);
    wants.extend(to_read.map(|(_, id)| Want::Opportunity(id.clone())));
    wants.extend(people.iter().cloned().map(Want::Person));
    let batch = records.get(wants).await?;
    let mut change = Change::new(batch.catalog()?);
    for (done, ((need, row), id)) in rows.iter().zip(&ids).enumerate() {
        let now = app.now();
        let stored = stored(records, &batch, id).await?;
        let own_id = stored.as_ref().map_or(id, |stored| &stored.id);
        let is_taken = change.opportunities.iter().any(|taken| taken.id == *own_id);
        if done > 0 && (is_taken || room_in(&change) < ITEMS_FOR_A_ROW) {
            return Ok((change, done));
        }
        // It may also have been forgotten, or registered again, since the rows were checked.
        if stored.as_ref().map_or(*need == Need::KeepRefusal, Opportunity::is_forgotten) {
            if let Some(tombstone) = kept_refusal(row, stored.as_ref(), salt, now) {
                change.put_opportunity(stored.as_ref(), tombstone);
            }
            continue;
        }
        let mut loaded = open(records, row, stored, now)?;
        let opportunity = &loaded.opportunity;
        let Some(News { edit, .. }) = news(row, opportunity, &records.project) else { continue };
        let experiments = records.experiments(&opportunity.state.experiments.keys().cloned().collect()).await?;
        let scoreboard = Scoreboard { experiments, ..Scoreboard::default() };
        let mut needed = loaded.people_needed(edit.author.as_ref(), salt);
        needed.retain(|id| people.contains(id));
        loaded.people = batch.people(&needed)?;
        loaded.record(Body::Edit(Box::new(edit)), BY, salt, &scoreboard, now, &mut change)?;
    }
    Ok((change, rows.len()))
}
