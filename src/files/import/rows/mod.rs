//! A sheet's rows, each as one edit of its opportunity.

mod edit;
mod plan;
mod project;
mod write;

use std::path::Path;

use serde::Serialize;
use serde_json::json;

use super::{Job, Progress, refusal};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::loaded::LoadedOpportunity;
use crate::domain::opportunity::subject::Target;
use crate::domain::time::Time;
use crate::error::Result;
use crate::files::sheet::{self, Problem, Report, Row};
use crate::store::{Batch, Records};
use crate::upgrade;

/// What the edits are signed with.
const BY: &str = "import";

#[derive(Debug, Default, Serialize)]
pub struct Rows {
    pub imported: u64,
    /// Of the opportunities that the imported rows name, those that the project did not have.
    pub new_opportunities: u64,
    /// Rows that came in before, or that repeat another.
    pub already_imported: u64,
    /// Imported rows whose stage was older news than their opportunity's, which stands.
    pub stages_kept: u64,
    /// The rows that were skipped because one of their URLs or names has been forgotten.
    pub forgotten: Vec<String>,
    /// Why each skipped row was.
    pub problems: Vec<String>,
    /// How the columns, the stages and the people were read.
    pub reading: Report,
}

pub(super) async fn run(job: &mut Job<'_>, path: &Path, progress: &mut impl Progress) -> Result<Rows> {
    job.project.require_whole()?;
    job.project = upgrade::advance(job.app, &job.workspace.id, &job.project, None, progress).await?;
    let app = job.app;
    let options = job.options;
    let reading = sheet::Options { zone: job.project.timezone, now: app.now(), choices: options.choices.clone() };
    let draft = sheet::read(path, &reading).map_err(refusal)?;
    let records = app.store.records(job.project.clone());
    let project::Contents { stored, forgotten } = project::read(&records, progress).await?;
    let sheet = draft.into_sheet(&stored);
    drop(stored);
    let plan::Plan { order, mut counts } = plan::make(&records, &sheet.rows, &forgotten, reading.now, progress).await?;
    counts.reading = sheet.report;
    counts.problems.splice(..0, sheet.problems.iter().map(Problem::to_string));
    if !counts.problems.is_empty() && !options.skip_invalid {
        let cause = "the sheet has bad rows; mend them, or pass --skip-invalid to import the others";
        return Err(refusal(cause).with("problems", counts.problems).with("reading", json!(counts.reading)));
    }
    if !options.dry_run {
        job.make_project().await?;
        write::all(app, &app.store.paced().records(job.project.clone()), &order, progress).await?;
    }
    Ok(counts)
}

/// What `id` leads to, which `batch` was asked for.
async fn stored(records: &Records, batch: &Batch, id: &OpportunityId) -> Result<Option<Opportunity>> {
    records.root(batch.opportunity(id)?).await
}

fn open(records: &Records, row: &Row, stored: Option<Opportunity>, now: Time) -> Result<LoadedOpportunity> {
    LoadedOpportunity::open(&Target::Subject(row.subject.clone()), &records.project.salt, stored, now)
}
