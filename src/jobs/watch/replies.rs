//! The watch that looks for answers to what we have posted. Each source is read by itself, so one that fails holds up
//! no other.

use std::sync::OnceLock;
use std::time::Duration;

use chrono::TimeDelta;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join_all};
use tokio::time::{Instant, timeout_at};

use super::outcome::Outcome;
use super::quota;
use crate::calls::{self, Call};
use crate::domain::replies::post::{PostBatch, WATCHED_FOR};
use crate::domain::replies::rota::Rota;
use crate::domain::replies::thread::{Finding, Thread};
use crate::domain::watch::health::{Cause, Problem};
use crate::domain::watch::quota::Quota;
use crate::domain::watch::{SavedPosition, Signal, Watch};
use crate::error::Result;
use crate::jobs::run::Run;
use crate::sources::{Permit, Reason};
use crate::store::Records;
use crate::tools::log_action::reply;

/// The end of a run is kept free for saving how far it came.
const TIME_TO_SAVE: Duration = Duration::from_secs(3);
/// One thread that can't be read does not stop the others. This many mean that the source is down.
const MAX_FAILURES: usize = 3;
/// How many of the latest actions one run looks through for our posts.
const MAX_ACTIONS: usize = 10_000;

pub async fn look(run: &Run<'_>, records: &Records, watch: &Watch) -> Result<Outcome> {
    let now = run.app.now();
    let published = records.our_posts_since(now - WATCHED_FOR, MAX_ACTIONS).await?;
    let batches = PostBatch::group(published.posts);
    let mut rota: Rota = watch.position.read();
    rota.take_stock(&batches, published.unwatchable);
    let due = rota.due(batches, now, run.is_forced);

    let request = run.request(&records.project);
    let call = &calls::admit_hook(run.app, &request).await?;
    let readers = Signal::ALL.map(|source| {
        let batches = due.iter().filter(|batch| batch.venue.source() == source).collect();
        Reader { run, call, source, deadline: run.deadline - TIME_TO_SAVE }.read_all(batches).boxed()
    });
    let mut problems = Vec::new();
    if published.is_cut {
        let message = format!("Only the latest {MAX_ACTIONS} actions were read, so replies to older posts are missed.");
        problems.push(Problem::new(Cause::TooManyResults, message));
    }
    for (batch, end) in try_join_all(readers).await?.into_iter().flatten() {
        match &end {
            BatchEnd::Read(findings) => rota.note_read(batch, findings, now),
            BatchEnd::Failed(_) => rota.note_failed(batch, now),
            BatchEnd::Postponed(_) => {}
        }
        if let BatchEnd::Failed(problem) | BatchEnd::Postponed(problem) = end
            && problems.iter().all(|known: &Problem| known.message != problem.message)
        {
            problems.push(problem);
        }
    }
    Ok(Outcome { posts: Vec::new(), problems, position: SavedPosition::of(&rota) })
}

/// How the look at one batch ended.
enum BatchEnd {
    /// With what was found of each of its posts.
    Read(Vec<Finding>),
    /// It goes to the back of the queue, so that it can't keep the others from their turn.
    Failed(Problem),
    /// The quota or the time ran out, through no fault of this batch. It keeps its place.
    Postponed(Problem),
}

impl BatchEnd {
    fn has_failed_by(&self, reason: Reason) -> bool {
        matches!(self, Self::Failed(problem) if problem.cause == Cause::Source(reason))
    }

    /// Whether the source's other batches would end the same way.
    fn holds_for_all(&self) -> bool {
        matches!(self, Self::Postponed(_))
            || self.has_failed_by(Reason::Timeout)
            || self.has_failed_by(Reason::UpstreamAccount)
    }
}

/// Reads one source in one run.
struct Reader<'a> {
    run: &'a Run<'a>,
    call: &'a Call<'a>,
    source: Signal,
    deadline: Instant,
}

impl<'a> Reader<'a> {
    /// Stops early when going on is of no use. The batches that it does not come to stay due.
    async fn read_all(self, batches: Vec<&'a PostBatch>) -> Result<Vec<(&'a PostBatch, BatchEnd)>> {
        // GitHub and Stack Exchange ask that requests come one after another.
        let at_once = if matches!(self.source, Signal::Github | Signal::Stackexchange) { 1 } else { 4 };
        let mut ends: Vec<(&PostBatch, BatchEnd)> = Vec::new();
        for some in batches.chunks(at_once) {
            let reads: Vec<_> = some.iter().map(|batch| self.read(batch).boxed()).collect();
            let their_ends = try_join_all(reads).await?;
            ends.extend(some.iter().copied().zip(their_ends));
            let failures = ends.iter().filter(|(_, end)| end.has_failed_by(Reason::UpstreamError)).count();
            if failures >= MAX_FAILURES || ends.iter().any(|(_, end)| end.holds_for_all()) {
                break;
            }
        }
        Ok(ends)
    }

    async fn read(&self, batch: &PostBatch) -> Result<BatchEnd> {
        if Instant::now() >= self.deadline {
            return Ok(BatchEnd::Postponed(self.out_of_time()));
        }
        let threads = match timeout_at(self.deadline, self.threads(batch)).await {
            Ok(answer) => answer?,
            Err(_) => return Ok(BatchEnd::Failed(self.out_of_time())),
        };
        let threads = match threads {
            Ok(threads) => threads,
            Err(problem) if matches!(problem.cause, Cause::QuotaSpent | Cause::Source(Reason::RateLimited)) => {
                return Ok(BatchEnd::Postponed(problem));
            }
            Err(problem) => return Ok(BatchEnd::Failed(problem)),
        };
        let replies = threads.iter().flat_map(|thread| thread.replies_to(&batch.posts)).collect();
        for unseen in reply::unseen(self.call, replies).await? {
            if Instant::now() >= self.deadline {
                return Ok(BatchEnd::Postponed(self.out_of_time()));
            }
            reply::record(self.call, &unseen).boxed().await?;
        }
        if threads.iter().any(|thread| thread.is_cut) {
            return Ok(BatchEnd::Failed(
                self.cut("A thread has more comments than are read, so replies may be missing."),
            ));
        }
        Ok(BatchEnd::Read(batch.posts.iter().map(|post| Finding::of(post, &threads)).collect()))
    }

    /// The outer error is a failure of our store. The inner one is a problem at the source, or with its quota.
    async fn threads(&self, batch: &PostBatch) -> Result<Result<Vec<Thread>, Problem>> {
        let sources = &self.run.app.sources;
        let quota = sources.thread_quota(self.source);
        let permit = QuotaPermit { run: self.run, source: self.source, quota, refusal: OnceLock::new() };
        let answer = sources.threads(batch, &permit, self.deadline).boxed().await;
        if let Some(refusal) = permit.refusal.into_inner() {
            return refusal.map(Err);
        }
        match answer {
            Ok(threads) => Ok(Ok(threads)),
            Err(failure) => quota::heed(self.run, self.source, quota, failure).await.map(Err),
        }
    }

    fn out_of_time(&self) -> Problem {
        let problem = self.cut("One run was too short for all our posts. The next goes on with the rest.");
        problem.until(self.run.app.now() + TimeDelta::minutes(1))
    }

    fn cut(&self, message: &str) -> Problem {
        quota::at_source(self.source, Problem::new(Cause::TooManyResults, message))
    }
}

struct QuotaPermit<'a> {
    run: &'a Run<'a>,
    source: Signal,
    quota: Quota,
    /// The source's reader only learns that it may not go on. This is why: the quota's answer, or the store's failure.
    refusal: OnceLock<Result<Problem>>,
}

impl Permit for QuotaPermit<'_> {
    fn allows_request(&self) -> BoxFuture<'_, bool> {
        Box::pin(async move {
            let Some(refusal) = quota::take(self.run, self.source, self.quota).await.transpose() else { return true };
            self.refusal.get_or_init(|| refusal);
            false
        })
    }
}
