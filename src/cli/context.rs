//! What every command starts from: the store, and the workspace in it that is meant.

use std::path::PathBuf;
use std::sync::Arc;

use chrono_tz::Tz;

use super::output::Output;
use crate::accounts;
use crate::app::App;
use crate::calls::{Caller, Request};
use crate::domain::access::workspace::{self, Workspace};
use crate::domain::ids::WorkspaceId;
use crate::error::{Error, Result};
use crate::settings::variable;
use crate::store::Store;

pub const DEFAULT_LISTEN: &str = "127.0.0.1:8787";
pub const FIRST_PROJECT: &str = "default";

pub struct Context {
    pub app: Arc<App>,
    pub output: Output,
    /// The embedded store's folder. `None` on DynamoDB.
    pub folder: Option<PathBuf>,
    pub chosen: Option<WorkspaceId>,
}

impl Context {
    pub async fn open(workspace: Option<String>, json: bool) -> Result<Self> {
        let (store, folder) = match variable("GROWTHLOG_TABLE") {
            Some(table) => (Store::on_aws(&table).await?, None),
            None => {
                let folder = data_folder()?;
                (Store::embedded(&folder).await?, Some(folder))
            }
        };
        let chosen = workspace.filter(|id| !id.is_empty()).map(WorkspaceId);
        Ok(Self { app: App::new(store, variable)?, output: Output { json }, folder, chosen })
    }

    pub async fn workspace(&self) -> Result<Workspace> {
        self.app.store.workspace(&self.existing().await?.ok_or_else(no_workspace)?).await
    }

    /// An empty embedded store gets its first workspace here, and the user is told so on stderr.
    pub async fn workspace_or_first(&self) -> Result<Workspace> {
        let (id, notice) = self.id_or_first().await?;
        notice.inspect(|notice| eprintln!("{notice}"));
        self.app.store.workspace(&id).await
    }

    /// Also returns what to tell the user, if the workspace is new.
    pub async fn id_or_first(&self) -> Result<(WorkspaceId, Option<String>)> {
        if let Some(id) = self.existing().await? {
            return Ok((id, None));
        }
        let (folder, zone) = (self.folder.as_ref().ok_or_else(no_workspace)?, machine_zone());
        let notice = format!("Made the project `{FIRST_PROJECT}` in {}, with the time zone {zone}.", folder.display());
        Ok((accounts::first_workspace(&self.app, FIRST_PROJECT, zone).await?, Some(notice)))
    }

    async fn existing(&self) -> Result<Option<WorkspaceId>> {
        if let Some(id) = &self.chosen {
            return Ok(Some(self.app.store.workspace(id).await?.id));
        }
        let mut ids = self.app.store.workspace_ids().await?;
        if ids.len() > 1 {
            return Err(Error::invalid_request(format!(
                "This store has {} workspaces. Choose one with --workspace or GROWTHLOG_WORKSPACE; \
                 `growthlog workspace list` shows them.",
                ids.len()
            )));
        }
        Ok(ids.pop())
    }

    /// Where a server on this store is taken to be.
    pub fn base_url(&self) -> String {
        self.app.settings.public_url.clone().unwrap_or_else(|| format!("http://{DEFAULT_LISTEN}"))
    }

    /// For tool calls, whose actions are signed with `name`.
    pub fn request(&self, workspace: WorkspaceId, name: &str) -> Request {
        Request::new(Caller::Operator { workspace, name: name.into() }, &self.base_url())
    }
}

fn no_workspace() -> Error {
    Error::invalid_request("This store has no workspace yet. Make one with `growthlog init`.")
}

fn data_folder() -> Result<PathBuf> {
    let usual = || Some(directories::ProjectDirs::from("", "", "growthlog")?.data_local_dir().to_owned());
    let folder = variable("GROWTHLOG_DATA").map(PathBuf::from).or_else(usual);
    folder.ok_or_else(|| Error::invalid_request("There is no home folder to keep the data in. Set GROWTHLOG_DATA."))
}

pub fn machine_zone() -> Tz {
    let names = variable("TZ").into_iter().chain(iana_time_zone::get_timezone());
    names.filter_map(|name| workspace::timezone(name.trim_start_matches(':')).ok()).next().unwrap_or(Tz::UTC)
}
