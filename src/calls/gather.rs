//! Reads that several tools share, for the steps after their first round trip.

use std::collections::BTreeSet;

use futures_util::future::try_join;

use crate::domain::experiment::Experiments;
use crate::domain::figures::Figures;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::{ActionId, ExperimentId};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::opportunity::loaded::LoadedOpportunity;
use crate::domain::opportunity::revision::Past;
use crate::domain::time::Time;
use crate::error::{Error, Result};
use crate::store::{Records, Want};

/// Reads the experiment that a call names, which must exist.
pub async fn named_experiment(records: &Records, known: &mut Experiments, id: Option<&ExperimentId>) -> Result<()> {
    records.load_experiments(known, id.into_iter().cloned().collect()).await?;
    if id.is_none_or(|id| known.contains_key(id)) { Ok(()) } else { Err(Error::experiment_not_found()) }
}

/// Reads what an event needs that may move the opportunity's experiments: those still open at `since`, and the
/// history if `joining` one calls for it.
pub async fn for_scoring(
    records: &Records,
    dossier: &mut LoadedOpportunity,
    known: &mut Experiments,
    joining: Option<&ExperimentId>,
    since: Time,
) -> Result<()> {
    let needed = if joining.is_some_and(|joining| dossier.needs_history(joining, known)) {
        dossier.history.insert(records.history(&[&dossier.opportunity]).await?).experiments()
    } else {
        dossier.opportunity.state.experiments.keys().filter(|id| id.is_open_at(since)).cloned().collect()
    };
    records.load_experiments(known, needed).await
}

/// The whole past of `roots`, and the link of `event` if it has one.
pub async fn past(records: &Records, catalog: Catalog, roots: &[&Opportunity], event: Option<&Event>) -> Result<Past> {
    let link = event.and_then(|event| event.action()?.link.clone());
    let (history, links) = try_join(records.history(roots), records.links(link.into_iter().collect())).await?;
    let mut experiments = Experiments::new();
    let attached: BTreeSet<_> = roots.iter().flat_map(|root| root.state.experiments.keys().cloned()).collect();
    records.load_experiments(&mut experiments, attached).await?;
    Ok(Past { catalog, history, experiments, links })
}

/// An event that is to be taken back.
pub struct UndoTarget {
    pub event: Event,
    /// The opportunity in which it counts.
    pub root: Option<Opportunity>,
    pub past: Past,
    /// Empty unless [`Want::Totals`] was asked for.
    pub totals: Figures,
}

pub async fn mistake(records: &Records, id: &ActionId, mut wants: Vec<Want>) -> Result<UndoTarget> {
    let position = id.position();
    wants.extend([Want::Catalog, Want::Event(id.clone())]);
    wants.extend(position.iter().map(|(owner, _)| Want::Opportunity(owner.clone())));
    let batch = records.get(wants).await?;
    let event = batch.event(id)?.ok_or_else(Error::action_not_found)?;
    let mut root = None;
    if let Some((owner, number)) = position {
        // Read again if the batch saw the event and not yet the opportunity that came with it.
        let owner = match batch.opportunity(&owner)?.filter(|owner| owner.version >= number) {
            None => records.opportunity(&owner).await?,
            found => found,
        };
        let found = records.root(owner.filter(|owner| number > owner.erased_through())).await?;
        root = Some(found.filter(|root| !root.is_forgotten()).ok_or_else(Error::action_not_found)?);
    }
    let roots: Vec<_> = root.iter().filter(|_| !event.undone).collect();
    let past = past(records, batch.catalog()?, &roots, Some(&event)).await?;
    Ok(UndoTarget { event, root, past, totals: batch.totals() })
}
