//! `growthlog init` and `growthlog workspace`.

use chrono_tz::Tz;
use serde_json::{Value, json};

use super::Context;
use super::context::{FIRST_PROJECT, machine_zone};
use super::input::confirm_deletion;
use crate::accounts::{self, NewKey, deletion, members};
use crate::app::App;
use crate::calls::views::{ProjectView, Stamp};
use crate::domain::access::credential::{Scope, Token};
use crate::domain::access::workspace::{self, Workspace};
use crate::domain::ids::WorkspaceId;
use crate::error::{Error, Result};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Init {
    #[arg(long, default_value = FIRST_PROJECT, value_name = "SLUG")]
    project: String,
    /// An IANA name, like Asia/Shanghai [default: this machine's]
    #[arg(long, value_parser = workspace::timezone, value_name = "ZONE")]
    timezone: Option<Tz>,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// List every workspace in the store
    List,
    /// Stop its credentials and links, and keep its data
    Suspend { id: String },
    /// End a suspension
    Resume { id: String },
    /// Erase all that it has
    Delete {
        id: String,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

pub async fn init(context: Context, args: Init) -> Result<()> {
    if context.folder.is_none() && Store::endpoint_override().is_some() {
        context.app.store.create_table().await?;
    }
    let workspace =
        accounts::create_workspace(&context.app, &args.project, args.timezone.unwrap_or_else(machine_zone)).await?;
    let token = owner_key(&context, &workspace).await?;
    let (project, key) = (ProjectView::of(&workspace.projects[0], &workspace.default_project), token.reveal());
    let text = format!(
        "Workspace  {}\nProject    {} ({})\nAdmin key  {key}\nKey id     {}\n\nThe key is shown only this once.",
        workspace.id, project.slug, project.timezone, token.key
    );
    let record = json!({
        "workspace": workspace.id,
        "project": project.slug,
        "project_id": project.id,
        "timezone": project.timezone,
        "key": key,
        "key_id": token.key,
    });
    context.output.either(record, &text);
    Ok(())
}

pub async fn owner_key(context: &Context, workspace: &Workspace) -> Result<Token> {
    let owner = NewKey { name: "owner".into(), scope: Scope::Admin, project: None, confined: false };
    accounts::create_key(&context.app, workspace, owner).await
}

pub async fn run(context: Context, command: Command) -> Result<()> {
    let (app, store, output) = (&*context.app, &context.app.store, &context.output);
    match command {
        Command::List => {
            let mut rows = Vec::new();
            for workspace in store.workspaces().await? {
                rows.push(row(app, &workspace).await?);
            }
            output.table(rows);
        }
        Command::Suspend { id } => output.table(row(app, &store.set_suspended(&WorkspaceId(id), true).await?).await?),
        Command::Resume { id } => output.table(row(app, &store.set_suspended(&WorkspaceId(id), false).await?).await?),
        Command::Delete { id, yes } => {
            let id = WorkspaceId(id);
            let workspace = store.find_even_deleted(&id).await?.ok_or_else(|| Error::no_workspace(&id))?;
            if !yes {
                confirm_deletion(&id.0, &format!("its usage and its projects ({})", slugs(&workspace).join(", ")))?;
            }
            deletion::delete_workspace(app, &id).await?;
            output.either(json!({ "id": workspace.id, "deleted": true }), &format!("Deleted {}.", workspace.id));
        }
    }
    Ok(())
}

fn slugs(workspace: &Workspace) -> Vec<&str> {
    workspace.projects.iter().map(|project| project.slug.as_str()).collect()
}

/// Its owner is its oldest admin who is a member.
async fn row(app: &App, workspace: &Workspace) -> Result<Value> {
    Ok(json!({
        "id": workspace.id,
        "projects": slugs(workspace),
        "suspended": workspace.suspended,
        "created_at": Stamp(workspace.created_at),
        "name": workspace.name,
        "owner": members::admin_addresses(app, &workspace.id).await?.first(),
    }))
}
