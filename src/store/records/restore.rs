//! Filling a project from an export. It is marked meanwhile, so that no call uses it, and every write can be repeated.

use chrono_tz::Tz;
use tokio::task::JoinHandle;

use super::{codec, inbox, playbook, watches};
use crate::domain::access::workspace::{Project, Restore, Workspace};
use crate::domain::customer::Customer;
use crate::domain::experiment::Experiment;
use crate::domain::ids::OpportunityId;
use crate::domain::ids::{ProjectId, WorkspaceId};
use crate::domain::job::{Job, Task};
use crate::domain::link::{Link, LinkWithClicks};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::people::marks::{Dismissal, Mark};
use crate::domain::people::playbook::NoteHistory;
use crate::domain::receipt::Receipt;
use crate::domain::time::Time;
use crate::domain::watch::Watch;
use crate::domain::watch::inbox::{InboxItem, Seen};
use crate::error::{Error, Result};
use crate::store::Store;
use crate::store::item::{self, Item};
use crate::store::write::{BULK_TRANSACTION_BYTES, MAX_TRANSACTION_ITEMS, Write};

/// Every key comes from its own project, but for those of links, which it never overwrites.
pub struct Restorer {
    store: Store,
    workspace: WorkspaceId,
    project: ProjectId,
    mark: Restore,
    batch: Vec<Write>,
    batch_bytes: usize,
    /// The batch before, which is written while this one fills.
    writing: Option<JoinHandle<Result<bool>>>,
    has_inbox: bool,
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
        Ok(ours.map(|mark| Restorer {
            store,
            workspace,
            project,
            mark,
            batch: Vec::new(),
            batch_bytes: 0,
            writing: None,
            has_inbox: false,
        }))
    }
}

impl Restorer {
    pub async fn receipt(&mut self, receipt: &Receipt) -> Result<()> {
        self.put(codec::receipt_item(&self.project, receipt)?).await
    }

    pub async fn customer(&mut self, customer: &Customer) -> Result<()> {
        self.put(codec::customer_item(&self.project, customer)?).await
    }

    pub async fn event(&mut self, event: &Event) -> Result<()> {
        self.put(codec::event_item(&self.project, event)?).await
    }

    pub async fn opportunity(&mut self, opportunity: &Opportunity) -> Result<()> {
        if let Some(pointer) = codec::pointer_item(&self.project, opportunity) {
            self.put(pointer).await?;
        }
        self.put(codec::opportunity_item(&self.project, opportunity)?).await
    }

    pub async fn experiment(&mut self, experiment: &Experiment) -> Result<()> {
        self.put(codec::experiment_item(&self.project, experiment)?).await
    }

    pub async fn note(&mut self, history: &NoteHistory) -> Result<()> {
        if let Some(note) = history.current() {
            self.put(playbook::note_item(&self.project, note)?).await?;
        }
        self.put(playbook::history_item(&self.project, history)?).await
    }

    pub async fn dismissal(&mut self, id: OpportunityId, dismissal: Dismissal) -> Result<()> {
        let mark = Mark { version: 1, dismissal: Some(dismissal), ..Mark::blank(id) };
        self.put(playbook::mark_item(&self.project, &mark)?).await
    }

    /// An open one runs as soon as the import has ended.
    pub async fn watch(&mut self, watch: &Watch) -> Result<()> {
        self.put(watches::watch_item(&self.project, watch)?).await?;
        if watch.closed {
            return Ok(());
        }
        self.schedule(Task::Watch { project: self.project.clone(), watch: watch.id.clone() }).await
    }

    pub async fn seen(&mut self, id: OpportunityId, item: Option<&InboxItem>) -> Result<()> {
        self.put(inbox::seen_item(&self.project, &Seen { id, position: item.map(InboxItem::position) })?).await?;
        let Some(item) = item else { return Ok(()) };
        if !self.has_inbox {
            self.has_inbox = true;
            self.schedule(Task::TidyInbox { project: self.project.clone() }).await?;
        }
        self.put(inbox::inbox_item(&self.project, item)?).await
    }

    /// It is due at once, and waits by itself while the project is half restored.
    async fn schedule(&self, task: Task) -> Result<()> {
        self.store.schedule(&Job { workspace: self.workspace.clone(), task }, Time::UNIX_EPOCH).await
    }

    /// A link works from here on, so one that an interrupted run wrote is left alone, with the clicks it got since.
    pub async fn link(&mut self, LinkWithClicks { link, clicks }: LinkWithClicks) -> Result<()> {
        self.flush().await?;
        let workspace = self.workspace_if_ours().await?;
        let link = Link {
            version: 0,
            project: self.project.clone(),
            suspended: workspace.suspended,
            awaits_payment_by: workspace.links_await_payment_by(),
            ..link
        };
        let writes = vec![Write::Put(codec::link_item(&link)?), Write::Replace(codec::tally_item(&link, &clicks))];
        if self.store.transact_patiently(writes).await?
            || self.store.link(&link.code).await?.is_some_and(|stored| stored.project == self.project)
        {
            return Ok(());
        }
        Err(Error::invalid_request(format!("Another project has just taken the code {}. Import again.", link.code)))
    }

    /// Ends the import, and returns the project, which is marked for the rebuild that must follow.
    /// `format` is that of the export.
    pub async fn finish(mut self, salt: &str, zone: Tz, format: u32) -> Result<Project> {
        self.flush().await?;
        let finish = |workspace: &mut Workspace| {
            let project = workspace.project_mut(&self.project.0)?;
            if project.restore.as_ref() != Some(&self.mark) {
                return Err(overtaken());
            }
            project.salt = salt.into();
            project.timezone = zone;
            project.format = format;
            project.is_rebuilding = true;
            project.restore = Some(Restore { finished: true, ..self.mark.clone() });
            Ok(())
        };
        let workspace = self.store.update_workspace(&self.workspace, finish).await?;
        workspace.project(&self.project.0, None).cloned()
    }

    /// In transactions. Batch writes would cost half, but the embedded engine syncs each of their items to disk.
    async fn put(&mut self, item: Item) -> Result<()> {
        self.batch_bytes += item::size(&item);
        self.batch.push(Write::Replace(item));
        let is_full = self.batch.len() >= MAX_TRANSACTION_ITEMS || self.batch_bytes >= BULK_TRANSACTION_BYTES;
        if is_full { self.start_writing().await } else { Ok(()) }
    }

    async fn flush(&mut self) -> Result<()> {
        self.start_writing().await?;
        self.wait_for_writing().await
    }

    async fn start_writing(&mut self) -> Result<()> {
        if self.batch.is_empty() {
            return Ok(());
        }
        self.wait_for_writing().await?;
        self.workspace_if_ours().await?;
        let (store, batch) = (self.store.clone(), std::mem::take(&mut self.batch));
        self.batch_bytes = 0;
        self.writing = Some(tokio::spawn(async move { store.transact_patiently(batch).await }));
        // There is one thread, so the request leaves only if this task makes way.
        tokio::task::yield_now().await;
        Ok(())
    }

    async fn wait_for_writing(&mut self) -> Result<()> {
        if let Some(writing) = self.writing.take() {
            writing.await.map_err(|_| Error::internal("a write panicked"))??;
        }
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
