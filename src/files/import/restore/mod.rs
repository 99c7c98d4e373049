//! A JSONL export, into an empty project: read it through, recount it, and only then write.

mod checks;
mod outline;
mod recount;
mod refold;
mod source;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use self::outline::Outline;
pub use self::recount::LinkChange;
use self::recount::Recount;
use self::refold::Refolder;
use self::source::{Source, changed};
use super::{Job, Progress, refusal};
use crate::domain::access::workspace::Restore;
use crate::domain::digest::digest;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::{LinkCode, RANDOM_WIDTH};
use crate::domain::opportunity::event::{Body, Event};
use crate::error::Result;
use crate::files::jsonl::Line;
use crate::store::restore::Restorer;

pub const MAX_EXPORT_BYTES: u64 = 2 << 30;

#[derive(Debug, Serialize)]
pub struct Restored {
    /// This very export went into the project before, so nothing was written.
    pub already_imported: bool,
    pub opportunities: u64,
    pub actions: u64,
    pub experiments: usize,
    pub links: usize,
    pub link_changes: Vec<LinkChange>,
}

/// The codes that other projects own, each with the one that its link gets instead.
type NewCodes = BTreeMap<LinkCode, LinkCode>;

pub(super) async fn run(job: &mut Job<'_>, path: &Path, progress: &mut impl Progress) -> Result<Restored> {
    let (store, mut source) = (&job.app.store, Source::open(path)?);
    let (header, outline) = outline::read(&mut source, progress)?;
    let mut refolder = Refolder::new(&outline, Source::open(path)?, Source::open(path)?)?;
    let mut recount = Recount::of(&outline, &mut refolder, progress)?;
    let mut restored = Restored {
        already_imported: job.project.restore == Some(Restore { digest: outline.seal.digest.clone(), finished: true }),
        opportunities: recount.opportunities,
        actions: recount.actions,
        experiments: recount.experiments.len(),
        links: recount.links.len(),
        link_changes: Vec::new(),
    };
    if restored.already_imported {
        return Ok(restored);
    }
    let in_use = refusal(format_args!(
        "an export goes only into an empty project, and {} is not one. Name a new one with --project",
        job.project.slug
    ));
    if !job.project.is_half_restored() && !store.records(job.project.clone()).is_empty().await? {
        return Err(in_use);
    }
    job.project.timezone = header.timezone;
    if !job.options.dry_run {
        job.make_project().await?;
    }
    let new_codes = new_codes(job, &recount).await?;
    restored.link_changes.append(&mut recount.link_changes);
    restored.link_changes.extend(new_codes.iter().map(|(code, new_code)| LinkChange {
        code: code.clone(),
        change: "belongs to another project, which keeps it".into(),
        new_code: (!job.options.dry_run).then(|| new_code.clone()),
    }));
    if job.options.dry_run {
        return Ok(restored);
    }

    let mut restorer = store.restorer(&job.workspace.id, &job.project, &outline.seal.digest).await?.ok_or(in_use)?;
    progress.start("Importing records", Some(outline.seal.lines));
    write_receipts(&mut restorer, &outline, &mut source, progress).await?;
    write_histories(&mut restorer, &outline, &mut refolder, &new_codes, progress).await?;
    for experiment in recount.experiments.values() {
        restorer.experiment(experiment).await?;
        progress.advance(1);
    }
    // An export of nothing leaves the project empty.
    if recount.catalog != (Catalog { version: recount.catalog.version, ..Catalog::default() }) {
        restorer.catalog(&recount.catalog).await?;
    }
    for mut tracked in recount.links {
        recode(&mut tracked.link.code, &new_codes);
        restorer.link(tracked).await?;
        progress.advance(1);
    }
    restorer.finish(&header.salt, header.timezone, &recount.totals).await?;
    Ok(restored)
}

/// Made from the old code and the project, so that a repeated run comes to the same.
async fn new_codes(job: &Job<'_>, recount: &Recount) -> Result<NewCodes> {
    let (mut codes, project) = (NewCodes::new(), &job.project.id);
    for code in recount.links.iter().map(|tracked| &tracked.link.code) {
        if job.app.store.link(code).await?.is_some_and(|link| link.project != *project) {
            codes.insert(code.clone(), LinkCode(digest(&[&project.0, &code.0], RANDOM_WIDTH)));
        }
    }
    Ok(codes)
}

async fn write_receipts(
    restorer: &mut Restorer,
    outline: &Outline,
    source: &mut Source,
    progress: &mut impl Progress,
) -> Result<()> {
    let mut rest = outline.receipts.clone();
    while !rest.is_empty() {
        let Line::Receipt(receipt) = source.record_at(rest.start)? else { return Err(changed()) };
        restorer.receipt(&receipt).await?;
        rest.start = source.position;
        progress.advance(1);
    }
    Ok(())
}

async fn write_histories(
    restorer: &mut Restorer,
    outline: &Outline,
    refolder: &mut Refolder<'_>,
    new_codes: &NewCodes,
    progress: &mut impl Progress,
) -> Result<()> {
    for id in outline.opportunities.keys() {
        let (opportunity, events) = refolder.opportunity(id)?;
        restorer.opportunity(&opportunity).await?;
        progress.advance(1 + events.len() as u64);
        for event in events {
            restorer.event(&recoded(event, new_codes)).await?;
        }
    }
    for position in &outline.loose {
        restorer.event(&recoded(refolder.event_at(*position)?, new_codes)).await?;
        progress.advance(1);
    }
    Ok(())
}

fn recoded(mut event: Event, new_codes: &NewCodes) -> Event {
    if let Body::Action(action) = &mut event.body {
        action.link.iter_mut().for_each(|code| recode(code, new_codes));
    }
    event
}

fn recode(code: &mut LinkCode, new_codes: &NewCodes) {
    if let Some(new_code) = new_codes.get(code) {
        code.clone_from(new_code);
    }
}
