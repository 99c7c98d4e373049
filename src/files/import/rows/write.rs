//! Commits rows, as many to a transaction as fit. A row and its digest land together, so any run can be repeated.

use super::edit::{edit, row_digest};
use super::{BY, open, stored};
use crate::app::App;
use crate::domain::change::Change;
use crate::domain::experiment::Experiments;
use crate::domain::opportunity::event::Body;
use crate::error::Result;
use crate::files::import::Progress;
use crate::files::sheet::Row;
use crate::store::{Records, Want};

/// A transaction holds 100 items, of which the catalog and the counters may take two. A row takes two, and one
/// for each experiment that it may move.
const ROOM: usize = 98;
/// It also holds 4 MB. Only notes that merges have joined could fill that: all else stays under 60 KB a row.
const NOTE_BYTES: usize = 512 << 10;

pub async fn all(app: &App, records: &Records, mut rows: &[&Row], progress: &mut impl Progress) -> Result<()> {
    progress.start("Importing rows", Some(rows.len() as u64));
    let (mut at_once, mut backoff) = (ROOM / 2, None);
    while !rows.is_empty() {
        let (change, done) = next_change(app, records, &rows[..rows.len().min(at_once)]).await?;
        if records.commit(&change).await? {
            progress.advance(done as u64);
            (rows, at_once, backoff) = (&rows[done..], (2 * done).min(ROOM / 2), None);
        } else {
            // Fewer rows are less likely to meet another call.
            at_once = at_once.div_ceil(2);
            backoff.get_or_insert_with(|| app.store.backoff()).pause("contention").await?;
        }
    }
    Ok(())
}

/// The change for as many of the first rows as can go together, and their number.
async fn next_change(app: &App, records: &Records, rows: &[&Row]) -> Result<(Change, usize)> {
    let ids: Vec<_> = rows.iter().map(|row| row.subject.id(&records.project.salt)).collect();
    let batch = records.get(ids.iter().cloned().map(Want::Opportunity).chain([Want::Catalog]).collect()).await?;
    let (mut change, mut items, mut note_bytes) = (Change::new(batch.catalog()?), 0, 0);
    let mut experiments = Experiments::new();
    for (done, (row, id)) in rows.iter().zip(&ids).enumerate() {
        let now = app.now();
        let dossier = open(records, row, stored(records, &batch, id).await?, now)?;
        let (opportunity, digest) = (&dossier.opportunity, row_digest(row, records.project.timezone));
        if opportunity.state.rows.contains(&digest) {
            continue;
        }
        items += 2 + opportunity.state.experiments.len();
        note_bytes += opportunity.state.note.as_ref().map_or(0, String::len);
        let is_taken = change.opportunities.iter().any(|taken| taken.id == opportunity.id);
        if done > 0 && (is_taken || items > ROOM || note_bytes > NOTE_BYTES) {
            return Ok((change, done));
        }
        records.load_experiments(&mut experiments, opportunity.state.experiments.keys().cloned().collect()).await?;
        dossier.record(Body::Edit(edit(row, digest, opportunity)), BY, &experiments, now, &mut change)?;
    }
    Ok((change, rows.len()))
}
