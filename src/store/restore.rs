//! Filling a project from an export. It is marked meanwhile, so that no call uses it, and every write can be repeated.

use chrono_tz::Tz;

use super::commit::{counter_updates, event_item, link_item, opportunity_item};
use super::item::{self, Item};
use super::keys::{self, Key, Shard};
use super::write::Write;
use super::{Store, workspaces};
use crate::domain::access::workspace::{Project, Restore, Workspace};
use crate::domain::experiment::Experiment;
use crate::domain::figures::Figures;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::{ProjectId, WorkspaceId};
use crate::domain::link::{Link, Tracked};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::receipt::Receipt;
use crate::error::{Error, Result};

/// A transaction holds 100 items and 4 MB. Bulk writes would cost half, but the embedded engine syncs each of theirs.
const BATCH_ITEMS: usize = 100;
/// Well under that, so that one batch does not take a partition's whole second from live calls.
const BATCH_BYTES: usize = 200 << 10;
/// An update's expression is at most 4 KB.
const COUNTERS_AT_ONCE: usize = 100;

/// Every key comes from its own project, but for those of links, which it never overwrites.
pub struct Restorer {
    store: Store,
    workspace: WorkspaceId,
    project: ProjectId,
    mark: Restore,
    batch: Vec<Write>,
    batch_bytes: usize,
}

impl Store {
    /// Goes on from an interrupted import of the same export, and clears away that of another.
    /// `None` if the project holds anything else.
    pub async fn restorer(&self, workspace: &WorkspaceId, project: &Project, digest: &str) -> Result<Option<Restorer>> {
        let unfinished = |digest: &str| Some(Restore { digest: digest.into(), finished: false });
        let remark = async |from: &Option<Restore>, to: Option<Restore>| {
            let edit = |workspace: &mut Workspace| {
                let project = workspace.project_mut(&project.id.0)?;
                let was = std::mem::replace(&mut project.restore, to.clone());
                if was == *from { Ok(()) } else { Err(overtaken()) }
            };
            self.update_workspace(workspace, edit).await.map(drop)
        };
        let (before, ours) = (&project.restore, unfinished(digest));
        if !project.is_half_restored() {
            remark(before, ours.clone()).await?;
            // Only now is the answer sure to hold.
            if !self.records(project.clone()).is_empty().await? {
                return remark(&ours, before.clone()).await.map(|()| None);
            }
        } else if *before != ours {
            // While it is being cleared, it is no export's to go on with.
            remark(before, unfinished("")).await?;
            self.empty_project(&project.id).await?;
            remark(&unfinished(""), ours.clone()).await?;
        }
        let (store, workspace, project) = (self.paced(), workspace.clone(), project.id.clone());
        Ok(ours.map(|mark| Restorer { store, workspace, project, mark, batch: Vec::new(), batch_bytes: 0 }))
    }
}

impl Restorer {
    pub async fn receipt(&mut self, receipt: &Receipt) -> Result<()> {
        self.put(item::encode(&keys::receipt(&self.project, &receipt.id), receipt, Vec::new())?).await
    }

    pub async fn event(&mut self, event: &Event) -> Result<()> {
        self.put(event_item(&self.project, event)?).await
    }

    pub async fn opportunity(&mut self, opportunity: &Opportunity) -> Result<()> {
        self.put(opportunity_item(&self.project, opportunity)?).await
    }

    /// With its counters.
    pub async fn experiment(&mut self, experiment: &Experiment) -> Result<()> {
        self.put(item::encode(&keys::experiment(&self.project, &experiment.id), experiment, Vec::new())?).await?;
        let key = keys::counters(&self.project, Some(&experiment.id), Shard::Number(0));
        self.put(counters(&key, &experiment.figures)).await
    }

    pub async fn catalog(&mut self, catalog: &Catalog) -> Result<()> {
        self.put(item::encode(&keys::catalog(&self.project), catalog, Vec::new())?).await
    }

    /// A link works from here on, so one that an interrupted run wrote is left alone, with the clicks it got since.
    pub async fn link(&mut self, Tracked { link, clicks }: Tracked) -> Result<()> {
        let suspended = self.workspace_if_ours().await?.suspended;
        let link = Link { version: 0, project: self.project.clone(), suspended, ..link };
        let mut tally = counters(&keys::clicks(&self.project, &link.code), &clicks.booked);
        tally.extend(
            [(item::PEOPLE, clicks.people), (item::BOTS, clicks.bots)].map(|(k, n)| (k.into(), item::number(n))),
        );
        if self.store.transact_patiently(vec![Write::Put(link_item(&link)?), Write::Replace(tally)]).await?
            || self.store.link(&link.code).await?.is_some_and(|stored| stored.project == self.project)
        {
            return Ok(());
        }
        Err(Error::invalid_request(format!("Another project has just taken the code {}. Import again.", link.code)))
    }

    /// The counters, the salt, the zone and the end of the mark are one transaction, so it happens once.
    pub async fn finish(mut self, salt: &str, zone: Tz, totals: &Figures) -> Result<()> {
        self.flush().await?;
        let own: Vec<_> = totals.iter().collect();
        let mut updates = Vec::new();
        for (some, shard) in own.chunks(COUNTERS_AT_ONCE).zip(0..) {
            let mut figures = Figures::default();
            some.iter().for_each(|&(counter, amount)| figures.add(counter.clone(), amount));
            updates.extend(counter_updates(&self.project, &figures, Shard::Number(shard)).map(Write::Update));
        }
        let mut backoff = self.store.backoff();
        loop {
            let mut workspace = self.workspace_if_ours().await?;
            let project = workspace.project_mut(&self.project.0)?;
            (project.salt, project.timezone) = (salt.into(), zone);
            project.restore = Some(Restore { finished: true, ..self.mark.clone() });
            if self.store.transact_patiently([vec![workspaces::put(&workspace)?], updates.clone()].concat()).await? {
                return Ok(());
            }
            backoff.pause("a busy workspace").await?;
        }
    }

    async fn put(&mut self, item: Item) -> Result<()> {
        self.batch_bytes += super::pace::item_bytes(&item);
        self.batch.push(Write::Replace(item));
        if self.batch.len() < BATCH_ITEMS && self.batch_bytes < BATCH_BYTES { Ok(()) } else { self.flush().await }
    }

    async fn flush(&mut self) -> Result<()> {
        if !self.batch.is_empty() {
            self.workspace_if_ours().await?;
            self.store.transact_patiently(std::mem::take(&mut self.batch)).await?;
        }
        self.batch_bytes = 0;
        Ok(())
    }

    async fn workspace_if_ours(&self) -> Result<Workspace> {
        let workspace = self.store.workspace(&self.workspace).await?;
        let is_ours = workspace.project(&self.project.0, None)?.restore.as_ref() == Some(&self.mark);
        if is_ours { Ok(workspace) } else { Err(overtaken()) }
    }
}

fn overtaken() -> Error {
    Error::invalid_request("Another import into this project got there first, so this one has stopped.")
}

fn counters(key: &Key, figures: &Figures) -> Item {
    let mut item = item::bare(key);
    item.extend(figures.iter().map(|(counter, amount)| (counter.0.clone(), item::number(amount))));
    item
}
