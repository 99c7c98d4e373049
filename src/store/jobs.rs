//! Scheduling jobs, finding those that are due, and leasing them.

use super::keys::{self, Key};
use super::schema::TIMELINE;
use super::update::Update;
use super::write::{MAX_TRANSACTION_ITEMS, Write};
use super::{Store, item};
use crate::domain::ids::WorkspaceId;
use crate::domain::job::{Job, NextRun, Task, TaskName};
use crate::domain::time::{Time, sortable};
use crate::error::Result;

/// More than a tick can run. The rest stay due for the next.
const MAX_FOUND: usize = 10_000;
const LEASED_UNTIL: &str = "leased_until";

/// A job as the index shows it. The index lags, so another tick may have taken it since.
#[derive(Debug)]
pub struct FoundJob {
    key: Key,
    position: String,
}

#[derive(Debug, Default)]
pub struct FoundJobs {
    /// The longest overdue first.
    pub jobs: Vec<FoundJob>,
    pub last_tick: Option<Time>,
}

/// The right to run a job. It ends by itself, so the job of a tick that was killed is soon due again.
#[derive(Debug)]
pub struct Lease {
    pub job: Job,
    /// Stored as the item's version. A later lease or a new schedule replaces it, and this one can then change nothing.
    number: u32,
}

impl FoundJob {
    pub fn task_name(&self) -> TaskName<'_> {
        TaskName(self.key.sk.split_once('#').map_or("", |(_, name)| name))
    }

    pub fn workspace(&self) -> WorkspaceId {
        WorkspaceId(self.key.pk.clone())
    }
}

impl Store {
    /// Makes the job, or moves it. A run that is under way goes on, but no longer decides when the next is.
    pub async fn schedule(&self, job: &Job, due: Time) -> Result<()> {
        self.transact_patiently(vec![schedule(job, due)?]).await.map(drop)
    }

    /// Makes the jobs of all of a workspace's watches due.
    pub async fn wake_watches(&self, workspace: &WorkspaceId, now: Time) -> Result<()> {
        let mut writes = Vec::new();
        for stored in self.table.query_all(keys::jobs_of(workspace)).await? {
            let job: Job = item::decode(stored)?;
            if matches!(job.task, Task::Watch { .. }) {
                writes.push(schedule(&job, now)?);
            }
        }
        for some in writes.chunks(MAX_TRANSACTION_ITEMS) {
            self.transact_patiently(some.to_vec()).await?;
        }
        Ok(())
    }

    /// One query. With no time, it finds every job.
    pub async fn find_jobs(&self, due_by: Option<Time>) -> Result<FoundJobs> {
        let range = due_by.map_or_else(keys::all_jobs, keys::jobs_due_by);
        let mut found = FoundJobs::default();
        for entry in self.table.query(range, MAX_FOUND).await? {
            let key = Key::of(&entry);
            let position = item::text(&entry, TIMELINE.sort).unwrap_or_default().to_owned();
            if key == keys::last_tick() {
                found.last_tick = Some(keys::time_at(&position));
            } else {
                found.jobs.push(FoundJob { key, position });
            }
        }
        Ok(found)
    }

    /// `None` if another tick has the job, or has run it since it was found.
    pub async fn lease(&self, found: FoundJob, now: Time, until: Time) -> Result<Option<Lease>> {
        let number = rand::random_range(1..=u32::MAX);
        let take = Update::existing(found.key)
            .if_equal(TIMELINE.sort, item::string(found.position))
            .if_at_most(LEASED_UNTIL, now.timestamp().into())
            .set(&[TIMELINE.sort], item::string(sortable(until)))
            .set(&[LEASED_UNTIL], item::number(until.timestamp()))
            .set(&["version"], item::number(number));
        let Some(stored) = self.table.update_surely(take).await? else { return Ok(None) };
        Ok(Some(Lease { job: item::decode(stored)?, number }))
    }

    pub async fn end_lease(&self, lease: &Lease, next: NextRun) -> Result<()> {
        let key = keys::job(&lease.job);
        match next {
            NextRun::At(due) => {
                let release = Update::existing(key)
                    .if_equal("version", item::number(lease.number))
                    .set(&[TIMELINE.sort], item::string(sortable(due)))
                    .remove(&[LEASED_UNTIL]);
                self.table.update_surely(release).await.map(drop)
            }
            NextRun::Never => self.transact_patiently(vec![Write::Delete(key, Some(lease.number))]).await.map(drop),
        }
    }

    pub async fn note_tick(&self, now: Time) -> Result<()> {
        let entries = keys::job_entries(now).into_iter();
        let note = entries
            .fold(Update::upsert(keys::last_tick()), |note, (name, value)| note.set(&[name], item::string(value)));
        self.table.update_surely(note).await.map(drop)
    }

    pub async fn last_tick(&self) -> Result<Option<Time>> {
        let stored = self.table.get_one(keys::last_tick()).await?;
        Ok(stored.and_then(|stored| item::text(&stored, TIMELINE.sort).map(keys::time_at)))
    }
}

/// The write that schedules a job. It goes in the transaction that makes the job's subject, so both or neither exist.
pub(super) fn schedule(job: &Job, due: Time) -> Result<Write> {
    Ok(Write::Replace(item::encode(&keys::job(job), job, keys::job_entries(due))?))
}

/// The project that a stored job is about. Every task that has one calls it `project`.
pub(super) fn project_of(job: &item::Item) -> Option<&String> {
    job.get("task")?.as_m().ok()?.get("project")?.as_s().ok()
}
