//! Reading experiments, each together with its counters.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;

use super::item::{self, Item};
use super::keys::{self, Key, Range, SHARDS};
use super::records::Records;
use crate::domain::experiment::{Experiment, Experiments};
use crate::domain::figures::Figures;
use crate::domain::ids::ExperimentId;
use crate::domain::time::Time;
use crate::error::Result;

/// Itself, its shards and its clicks.
const ITEMS_EACH: usize = SHARDS as usize + 2;
const READ_AHEAD: usize = 8;

impl Records {
    /// Whether [`Records::likely_experiments`] would ask the store.
    pub fn is_experimenting(&self) -> bool {
        self.store.experimenting.lock().is_ok_and(|projects| projects.contains(&self.project.id))
    }

    /// Adds to `known` those of `ids` that it lacks and that exist.
    pub async fn load_experiments(&self, known: &mut Experiments, ids: BTreeSet<ExperimentId>) -> Result<()> {
        let missing = ids.iter().filter(|id| !known.contains_key(id));
        let reads: Vec<_> =
            missing.map(|id| self.experiments_in(keys::experiments(&self.project.id, &id.0), 1)).collect();
        for experiment in try_join_all(reads).await?.into_iter().flatten().filter(|it| ids.contains(&it.id)) {
            self.set_experimenting(true);
            known.insert(experiment.id.clone(), experiment);
        }
        Ok(())
    }

    /// Which experiments an opportunity is in is known only once it is read. Where calls have needed one before,
    /// reading the open ones alongside saves a round trip.
    pub async fn likely_experiments(&self, now: Time) -> Result<Experiments> {
        if !self.is_experimenting() {
            return Ok(Experiments::new());
        }
        let open = self.experiments_ending_after(now, READ_AHEAD).await?;
        self.set_experimenting(!open.is_empty());
        Ok(open.into_iter().map(|experiment| (experiment.id.clone(), experiment)).collect())
    }

    /// The latest deadline first.
    pub async fn experiments_ending_after(&self, time: Time, limit: usize) -> Result<Vec<Experiment>> {
        let earliest = keys::experiment(&self.project.id, &ExperimentId::new(time, ""));
        self.experiments_in(keys::experiments(&self.project.id, "").after(&earliest.sk), limit).await
    }

    /// The latest deadline first.
    pub async fn experiments_before(&self, id: Option<&ExperimentId>, limit: usize) -> Result<Vec<Experiment>> {
        let mut range = keys::experiments(&self.project.id, "");
        if let Some(id) = id {
            range = range.before(&keys::experiment(&self.project.id, id).sk);
        }
        self.experiments_in(range, limit).await
    }

    async fn experiments_in(&self, range: Range, limit: usize) -> Result<Vec<Experiment>> {
        let items = self.store.table.query(range.descending(), limit.saturating_mul(ITEMS_EACH)).await?;
        let mut experiments = self.assemble(items)?;
        experiments.truncate(limit);
        Ok(experiments)
    }

    /// In descending order an experiment comes after its counters, so none is ever cut off from some of them.
    fn assemble(&self, items: Vec<Item>) -> Result<Vec<Experiment>> {
        let (mut experiments, mut figures) = (Vec::new(), Figures::default());
        for item in items {
            let key = Key::of(&item);
            if key == keys::experiment(&self.project.id, &ExperimentId(keys::id_in(&key))) {
                experiments.push(Experiment { figures: std::mem::take(&mut figures), ..item::decode(item)? });
            } else {
                figures += item::figures(&item);
            }
        }
        Ok(experiments)
    }

    fn set_experimenting(&self, is_experimenting: bool) {
        if let Ok(mut projects) = self.store.experimenting.lock() {
            let id = &self.project.id;
            _ = if is_experimenting { projects.insert(id.clone()) } else { projects.remove(id) };
        }
    }
}
