//! A sheet's rows, each as one edit of its opportunity. The command line and the console both import with this.

mod edit;
mod plan;
mod project;
mod queue;
mod write;

use serde::Serialize;
use tokio::time::Instant;

use self::queue::{Need, Queue};
use crate::app::App;
use crate::domain::access::workspace::Project;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::loaded::LoadedOpportunity;
use crate::domain::opportunity::subject::Target;
use crate::domain::time::Time;
use crate::domain::upload::Counts;
use crate::error::Result;
use crate::files::sheet::{Draft, Problem, Report, Row};
use crate::progress::Progress;
use crate::store::{Batch, Records};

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

impl Rows {
    /// Only the numbers, as they are before any row is written.
    pub fn totals(&self) -> Counts {
        Counts {
            to_import: self.imported,
            new_opportunities: self.new_opportunities,
            already_imported: self.already_imported,
            forgotten: self.forgotten.len() as u64,
            problems: self.problems.len() as u64,
            left: self.imported,
        }
    }
}

/// A sheet whose rows have been tried on a project, in memory. Nothing has been written.
pub struct Checked {
    rows: Vec<Row>,
    /// The places in `rows` of those to write, in the order in which to write them.
    order: Vec<(Need, usize)>,
    pub counts: Rows,
}

/// `max_project_bytes` bounds the memory that the project's own opportunities take meanwhile.
pub async fn check(
    records: &Records,
    draft: Draft,
    max_project_bytes: usize,
    now: Time,
    progress: &mut impl Progress,
) -> Result<Checked> {
    let project::Contents { stored, forgotten, ids } = project::read(records, max_project_bytes, progress).await?;
    let sheet = draft.into_sheet(&stored);
    drop(stored);
    let plan::Plan { order, mut counts } = plan::make(records, &sheet.rows, &ids, &forgotten, now, progress).await?;
    counts.reading = sheet.report;
    counts.problems.splice(..0, sheet.problems.iter().map(Problem::to_string));
    Ok(Checked { rows: sheet.rows, order, counts })
}

impl Checked {
    /// Returns the counts, and how many rows were left at the deadline. It writes some even if that has passed.
    pub async fn write(
        self,
        app: &App,
        project: &Project,
        deadline: Option<Instant>,
        progress: &mut impl Progress,
    ) -> Result<(Rows, usize)> {
        let Self { rows, order, counts } = self;
        let mut queue = Queue::new(&Vec::from_iter(order.into_iter().map(|(need, place)| (need, &rows[place]))))?;
        drop(rows);
        write::until(app, &app.store.paced().records(project.clone()), &mut queue, deadline, progress).await?;
        Ok((counts, queue.left()))
    }
}

/// What `id` leads to, which `batch` was asked for.
async fn stored(records: &Records, batch: &Batch, id: &OpportunityId) -> Result<Option<Opportunity>> {
    records.root(batch.opportunity(id)?).await
}

fn open(records: &Records, row: &Row, stored: Option<Opportunity>, now: Time) -> Result<LoadedOpportunity> {
    LoadedOpportunity::open(&Target::Subject(row.subject.clone()), &records.project.salt, stored, now)
}
