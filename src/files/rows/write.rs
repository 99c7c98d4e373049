//! Commits rows, as many to a transaction as fit. A row and its digest land together, so any run can be repeated.

use futures_util::future::try_join_all;
use tokio::time::Instant;

use super::edit::{News, kept_refusal, news};
use super::plan::MAX_IN_SHEET_ORDER;
use super::queue::{Need, Queue};
use super::{BY, open, stored};
use crate::app::App;
use crate::domain::change::Change;
use crate::domain::experiment::Scoreboard;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Body;
use crate::domain::people::author::Author;
use crate::error::Result;
use crate::files::sheet::Row;
use crate::progress::Progress;
use crate::store::{Attempt, Records, Want, room_in};

/// A row takes two items, so no transaction holds more. Even with the longest texts, they stay under its 4 MB.
const MAX_ROWS: usize = 45;
/// Its event and its opportunity, two for its author, and the counters of its old and its new channel.
const ITEMS_FOR_A_ROW: usize = 6;
/// The address's own item, and one that lists the opportunity if that is full.
const ITEMS_FOR_AN_EMAIL: usize = 2;
/// How many new opportunities are written side by side at a time. A sheet that has this many does not keep its order.
const ROWS_SIDE_BY_SIDE: usize = MAX_IN_SHEET_ORDER + 1;
/// While the store commits one lane's transaction, another's is waiting, and the third is being prepared.
const LANES: usize = 3;

type Step = (Need, Row);

/// Stops at the deadline, or once the queue is empty.
pub async fn until(
    app: &App,
    records: &Records,
    queue: &mut Queue,
    deadline: Option<Instant>,
    progress: &mut impl Progress,
) -> Result<()> {
    progress.start("Importing rows", Some(queue.left() as u64));
    let mut at_once = MAX_ROWS;
    while queue.left() > 0 {
        let rows = queue.peek(ROWS_SIDE_BY_SIDE)?;
        let done = if app.store.takes_overlapping_writes() && may_go_in_any_order(rows) {
            commit_side_by_side(app, records, rows).await?;
            rows.len()
        } else {
            commit_some(app, records, rows, &mut at_once).await?
        };
        progress.advance(done as u64);
        queue.remove(done);
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            break;
        }
    }
    Ok(())
}

fn may_go_in_any_order(rows: &[Step]) -> bool {
    rows.len() == ROWS_SIDE_BY_SIDE && rows.iter().all(|(need, _)| *need == Need::Register)
}

async fn commit_side_by_side(app: &App, records: &Records, rows: &mut [Step]) -> Result<()> {
    // An author's posts stay together, since each of them writes the author's item.
    let salt = &records.project.salt;
    rows.sort_by_cached_key(|(_, row)| row.people().next().or_else(|| row.subject.author()).map(|it| it.id(salt)));
    let lanes = rows.chunks(rows.len().div_ceil(LANES));
    try_join_all(lanes.map(|rows| commit_all(app, records, rows))).await?;
    Ok(())
}

async fn commit_all(app: &App, records: &Records, mut rows: &[Step]) -> Result<()> {
    let mut at_once = MAX_ROWS;
    while !rows.is_empty() {
        let done = commit_some(app, records, rows, &mut at_once).await?;
        rows = &rows[done..];
    }
    Ok(())
}

/// One transaction. Returns how many of the first rows it took, and sets how many the next should try `at_once`.
async fn commit_some(app: &App, records: &Records, rows: &[Step], at_once: &mut usize) -> Result<usize> {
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
async fn next_change(app: &App, records: &Records, rows: &[Step], trusts_check: bool) -> Result<(Change, usize)> {
    let salt = &records.project.salt;
    let ids: Vec<_> = rows.iter().map(|(_, row)| row.subject.id(salt)).collect();
    let mut people: Vec<_> = rows.iter().flat_map(|(_, row)| row.subject.people(salt)).collect();
    people.extend(rows.iter().flat_map(|(_, row)| row.people()).map(|author| author.id(salt)));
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
        let items = ITEMS_FOR_A_ROW + ITEMS_FOR_AN_EMAIL * row.aliases.emails.len();
        if done > 0 && (is_taken || room_in(&change) < items) {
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
        needed.extend(edit.emails.iter().map(|address| Author::Email(address.clone()).id(salt)));
        needed.retain(|id| people.contains(id));
        loaded.people = batch.people(&needed)?;
        loaded.record(Body::Edit(Box::new(edit)), BY, salt, &scoreboard, now, &mut change)?;
    }
    Ok((change, rows.len()))
}
