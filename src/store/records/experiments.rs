//! Reading experiments, and how far each has come.

use std::collections::BTreeSet;

use futures_util::future::try_join;

use super::{Records, Want, counter_names};
use crate::domain::experiment::{Experiment, Experiments, Scoreboard};
use crate::domain::figures::Figures;
use crate::domain::ids::ExperimentId;
use crate::domain::time::Time;
use crate::error::{Error, Result};
use crate::store::item;
use crate::store::keys::{self, IdRange, Key, Range};

/// Ids sort by deadline, so the experiments that end after a time are one range.
fn ending_after(time: Time) -> IdRange {
    IdRange { first: ExperimentId::new(time, "").0, last: None }
}

/// One query for the whole range costs less than a read for each, even if it brings some others along.
fn spanning(ids: &BTreeSet<ExperimentId>) -> Option<IdRange> {
    Some(IdRange { first: ids.first()?.0.clone(), last: Some(ids.last()?.0.clone()) })
}

impl Records {
    /// The experiments among `ids` that exist.
    pub async fn experiments(&self, ids: &BTreeSet<ExperimentId>) -> Result<Experiments> {
        let Some(range) = spanning(ids) else { return Ok(Experiments::new()) };
        let mut experiments = self.experiments_in(&range).await?;
        experiments.retain(|id, _| ids.contains(id));
        Ok(experiments)
    }

    pub async fn all_experiments(&self) -> Result<Experiments> {
        self.experiments_in(&IdRange::default()).await
    }

    pub async fn experiments_ending_after(&self, time: Time) -> Result<Experiments> {
        self.experiments_in(&ending_after(time)).await
    }

    /// The latest deadline first.
    pub async fn experiments_before(&self, id: Option<&ExperimentId>, limit: usize) -> Result<Vec<Experiment>> {
        let mut range = keys::experiments(&self.project.id, &IdRange::default()).descending();
        if let Some(id) = id {
            range = range.before(&keys::experiment(&self.project.id, id).sk);
        }
        self.query_experiments(range, limit).await
    }

    /// Those of `ids` that exist, with their progress but for clicks. See [`Records::add_clicks`].
    pub async fn scoreboard(&self, ids: &BTreeSet<ExperimentId>) -> Result<Scoreboard> {
        let Some(range) = spanning(ids) else { return Ok(Scoreboard::default()) };
        let mut scoreboard = self.scoreboard_in(&range).await?;
        scoreboard.experiments.retain(|id, _| ids.contains(id));
        self.store.experimenting.insert(self.project.id.clone(), ());
        Ok(scoreboard)
    }

    /// The progress of experiments that have been read already.
    pub async fn scoreboard_of(&self, experiments: &[Experiment]) -> Result<Scoreboard> {
        let experiments: Experiments = experiments.iter().map(|it| (it.id.clone(), it.clone())).collect();
        let Some(range) = spanning(&experiments.keys().cloned().collect()) else { return Ok(Scoreboard::default()) };
        Ok(Scoreboard { experiments, progress: self.progress_in(&range).await? })
    }

    /// Reads the experiment that a call names, and fails if there is none.
    pub async fn named_experiment(&self, id: &ExperimentId) -> Result<Experiment> {
        self.get(vec![Want::Experiment(id.clone())]).await?.experiment(id)?.ok_or_else(Error::experiment_not_found)
    }

    pub async fn scoreboard_ending_after(&self, time: Time) -> Result<Scoreboard> {
        self.scoreboard_in(&ending_after(time)).await
    }

    /// Whether this process has lately found experiments in this project.
    pub fn is_experimenting(&self) -> bool {
        self.store.experimenting.get(&self.project.id).is_some()
    }

    /// The experiments to read for an action before its opportunity is known: the one that it names, and all that
    /// end after `since`. It reads nothing unless one is named, an outcome needs them, or this project has had some.
    pub async fn likely_scoreboard(
        &self,
        named: Option<&ExperimentId>,
        since: Time,
        has_outcome: bool,
    ) -> Result<Scoreboard> {
        let project = &self.project.id;
        let mut range = ending_after(since);
        if let Some(named) = named {
            range.first = range.first.min(named.0.clone());
        }
        let is_likely = named.is_some() || self.is_experimenting();
        if !is_likely && (!has_outcome || self.experiments_in(&range).await?.is_empty()) {
            return Ok(Scoreboard::default());
        }
        let scoreboard = self.scoreboard_in(&range).await?;
        if scoreboard.experiments.is_empty() {
            self.store.experimenting.remove(project);
        } else {
            self.store.experimenting.insert(project.clone(), ());
        }
        Ok(scoreboard)
    }

    async fn scoreboard_in(&self, range: &IdRange) -> Result<Scoreboard> {
        let (experiments, progress) = try_join(self.experiments_in(range), self.progress_in(range)).await?;
        Ok(Scoreboard { experiments, progress })
    }

    async fn experiments_in(&self, range: &IdRange) -> Result<Experiments> {
        let experiments = self.query_experiments(keys::experiments(&self.project.id, range), usize::MAX).await?;
        Ok(experiments.into_iter().map(|experiment| (experiment.id.clone(), experiment)).collect())
    }

    async fn query_experiments(&self, range: Range, limit: usize) -> Result<Vec<Experiment>> {
        let items = self.store.table.query(range, limit).await?;
        // A click can come before its project is upgraded, while version 1's counters are still among the experiments.
        items.into_iter().filter(|item| !keys::is_version1_progress(&Key::of(item))).map(item::decode).collect()
    }

    async fn progress_in(&self, range: &IdRange) -> Result<Figures> {
        let table = &self.store.table;
        if range.last.is_none() {
            // The wide item sorts after all the others, so the same query brings it.
            let items = table.query_all(keys::progress_from(&self.project.id, &range.first)).await?;
            return Ok(counter_names::figures(&items));
        }
        let shards = table.query_all(keys::progress_of(&self.project.id, range));
        let (shards, wide) = try_join(shards, table.get_one(keys::wide_progress(&self.project.id))).await?;
        Ok(counter_names::figures(shards.iter().chain(&wide)))
    }
}
