//! Making, undoing and erasing a correction of an action, a link, an experiment or a watch. `track`, `undo_action` and
//! `forget` all come here.

use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::Serialize;

use super::Call;
use super::views::{ActionView, ExperimentView, LinkView, OpportunityView, WatchView};
use super::watching::WatchCount;
use crate::domain::change::Change;
use crate::domain::correction::{Amendment, Correction, Corrections};
use crate::domain::experiment::{Experiment, Scoreboard};
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::{ExperimentId, RecordId};
use crate::domain::link::{Link, LinkWithClicks, target};
use crate::domain::opportunity::revision::LoadedEvent;
use crate::domain::watch::Watch;
use crate::error::{Code, Error, Result};
use crate::store::{Records, Want};

pub enum Correctable {
    Action(Box<LoadedEvent>),
    Link(Box<LinkWithClicks>, Catalog),
    Experiment(Box<Experiment>, Scoreboard),
    Watch(Box<Watch>, WatchCount),
}

/// The record that a call was about, as it now is.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Shown {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<ActionView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub experiment: Option<ExperimentView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<LinkView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watch: Option<WatchView>,
    /// The opportunity of a corrected action. Each tool shows this in its own way.
    #[serde(skip)]
    pub opportunity: Option<OpportunityView>,
}

/// Reads an experiment with its progress, and fails if there is none with this id.
pub async fn measured(records: &Records, id: &ExperimentId) -> Result<(Experiment, Scoreboard)> {
    let mut scoreboard = records.scoreboard(&[id.clone()].into()).await?;
    records.complete_progress(&mut scoreboard).await?;
    let experiment = scoreboard.experiments.get(id).cloned().ok_or_else(Error::experiment_not_found)?;
    Ok((experiment, scoreboard))
}

impl Correctable {
    pub async fn read(records: &Records, id: &RecordId) -> Result<Self> {
        match id {
            RecordId::Action(id) => {
                let loaded = records.loaded_event(id).await?;
                loaded.event.action().ok_or_else(Error::action_not_found)?;
                Ok(Self::Action(Box::new(loaded)))
            }
            RecordId::Link(code) => {
                let batch =
                    records.get(vec![Want::Catalog, Want::Link(code.clone()), Want::Clicks(code.clone())]).await?;
                let link = batch.link_with_clicks(code)?.ok_or_else(Error::link_not_found)?;
                Ok(Self::Link(Box::new(link), batch.catalog()?))
            }
            RecordId::Experiment(id) => {
                let (experiment, scoreboard) = measured(records, id).await?;
                Ok(Self::Experiment(Box::new(experiment), scoreboard))
            }
            RecordId::Watch(id) => {
                let (watch, count) = try_join(records.watch(id), WatchCount::read(records)).await?;
                Ok(Self::Watch(Box::new(watch.ok_or_else(Error::watch_not_found)?), count))
            }
            RecordId::Opportunity(_) => Err(Error::action_not_found()),
        }
    }

    /// The record that has a correction with this number, and that correction.
    pub async fn read_correction(records: &Records, id: &RecordId, number: u32) -> Result<(Self, Correction)> {
        let record = Self::read(records, id).await.map_err(|error| match error.code {
            Code::LinkNotFound | Code::ExperimentNotFound | Code::WatchNotFound => Error::action_not_found(),
            _ => error,
        })?;
        let correction = record.corrections().and_then(|corrections| corrections.get(number)).cloned();
        Ok((record, correction.ok_or_else(Error::action_not_found)?))
    }

    pub fn corrections(&self) -> Option<&Corrections> {
        match self {
            Self::Action(loaded) => loaded.event.action().map(|action| &action.corrections),
            Self::Link(found, _) => Some(&found.link.corrections),
            Self::Experiment(experiment, _) => Some(&experiment.corrections),
            Self::Watch(watch, _) => Some(&watch.corrections),
        }
    }

    pub fn version(&self) -> u32 {
        match self {
            Self::Action(loaded) => loaded.event.version,
            Self::Link(found, _) => found.link.version,
            Self::Experiment(experiment, _) => experiment.version,
            Self::Watch(watch, _) => watch.version,
        }
    }

    pub fn shown(&self, call: &Call) -> Shown {
        let mut shown = Shown::default();
        match self {
            Self::Action(loaded) => {
                shown.action = ActionView::of(&loaded.event);
                shown.opportunity = loaded.root.as_ref().map(OpportunityView::of);
            }
            Self::Link(found, _) => {
                shown.link = Some(LinkView::of(found, &call.request.base_url, call.workspace.has_redirects()))
            }
            Self::Watch(watch, _) => shown.watch = Some(WatchView::of(watch, call.now)),
            Self::Experiment(experiment, scoreboard) => {
                shown.experiment = Some(ExperimentView::of(experiment, scoreboard, call.now));
            }
        }
        shown
    }

    pub fn amend(self, call: &Call, amendment: &Amendment) -> Result<(Change, Shown)> {
        match self {
            Self::Action(loaded) => {
                let (change, root) = loaded.amend(amendment, call.now)?;
                let action = change.events.first().and_then(ActionView::of);
                Ok((change, Shown { action, opportunity: root.as_ref().map(OpportunityView::of), ..Shown::default() }))
            }
            Self::Link(found, catalog) => {
                let link = found.link.amended(amendment);
                if found.link.closed && !link.closed {
                    require_allowed_target(&link)?;
                }
                let mut change = Change::new(catalog.clone());
                change.put_link(Some(&found.link), link.clone())?;
                Ok((change, Self::Link(Box::new(LinkWithClicks { link, ..*found }), catalog).shown(call)))
            }
            Self::Watch(old, count) => {
                let watch = old.amended(amendment);
                let shown = Shown { watch: Some(WatchView::of(&watch, call.now)), ..Shown::default() };
                Ok((count.put(call, &watch, !old.closed)?, shown))
            }
            Self::Experiment(old, scoreboard) => {
                let experiment = old.amended(amendment, scoreboard.current(&old), call.now)?;
                let mut change = Change::default();
                change.experiments.push(experiment.clone());
                Ok((change, Self::Experiment(Box::new(experiment), scoreboard).shown(call)))
            }
        }
    }
}

/// An import brings a link in closed if its target is not allowed, and reopening must not get round that.
fn require_allowed_target(link: &Link) -> Result<()> {
    let url = url::Url::parse(&link.url).map_err(|_| Error::invalid_input("url", "is not a URL"))?;
    target::check(&url).map(drop).map_err(Error::from)
}
