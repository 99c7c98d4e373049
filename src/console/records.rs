//! Reading one record, for its page or for a form that changes it.

use serde_json::json;

use super::request::PageRequest;
use super::snapshot::Snapshot;
use crate::calls::views::{ActionView, ExperimentView, LinkView, OpportunityView};
use crate::error::{Error, Result};
use crate::tools::current_experiments::CurrentExperiments;
use crate::tools::get_record::{FoundRecord, GetRecord};

const MAX_EXPERIMENTS: usize = 100;

/// A kind of record that has a page, and that forms can change.
pub trait Record: Sized + Send + Sync {
    /// Fails as "not found" if the id was of another kind of record.
    fn among(found: FoundRecord) -> Result<Self>;

    fn snapshot(&self) -> Snapshot;

    fn version(&self) -> u32;
}

impl Record for OpportunityView {
    fn among(found: FoundRecord) -> Result<Self> {
        found.opportunity.ok_or_else(Error::opportunity_not_found)
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot::of_opportunity(self)
    }

    fn version(&self) -> u32 {
        self.version
    }
}

impl Record for ActionView {
    fn among(found: FoundRecord) -> Result<Self> {
        found.action.ok_or_else(Error::action_not_found)
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot::of_action(self)
    }

    fn version(&self) -> u32 {
        self.version
    }
}

impl Record for ExperimentView {
    fn among(found: FoundRecord) -> Result<Self> {
        found.experiment.ok_or_else(Error::experiment_not_found)
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot::of_experiment(self)
    }

    fn version(&self) -> u32 {
        self.version
    }
}

impl Record for LinkView {
    fn among(found: FoundRecord) -> Result<Self> {
        found.link.ok_or_else(Error::link_not_found)
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot::of_link(self)
    }

    fn version(&self) -> u32 {
        self.version
    }
}

pub async fn read<R: Record>(request: &PageRequest, id: &str) -> Result<R> {
    R::among(find(request, id).await?)
}

/// Whatever has this id.
pub async fn find(request: &PageRequest, id: &str) -> Result<FoundRecord> {
    request.call::<GetRecord>(json!({ "id": id })).await
}

/// For a correction or a merge, it is of the record that was changed.
pub fn snapshot(found: &FoundRecord) -> Result<Snapshot> {
    match found {
        FoundRecord { action: Some(action), .. } => Ok(action.snapshot()),
        FoundRecord { link: Some(link), .. } => Ok(link.snapshot()),
        FoundRecord { experiment: Some(experiment), .. } => Ok(experiment.snapshot()),
        FoundRecord { opportunity: Some(opportunity), .. } => Ok(opportunity.snapshot()),
        _ => Err(Error::action_not_found()),
    }
}

/// The running experiments, the nearest deadline first, and then those that ended lately.
pub async fn current_experiments(request: &PageRequest) -> Result<Vec<ExperimentView>> {
    Ok(request.call::<CurrentExperiments>(json!({ "limit": MAX_EXPERIMENTS })).await?.experiments)
}
