//! `growthlog project`.

use std::time::Duration;

use chrono_tz::Tz;
use serde_json::json;

use super::Context;
use super::context::machine_zone;
use super::input::confirm_deletion;
use crate::accounts::{self, deletion};
use crate::calls::views::ProjectView;
use crate::domain::access::workspace;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a project to the workspace
    Create {
        slug: String,
        /// An IANA name, like Asia/Shanghai [default: this machine's]
        #[arg(long, value_parser = workspace::timezone, value_name = "ZONE")]
        timezone: Option<Tz>,
    },
    /// List the workspace's projects
    List,
    /// Change its time zone, or make it the default
    Update {
        slug: String,
        #[arg(long, value_parser = workspace::timezone, value_name = "ZONE")]
        timezone: Option<Tz>,
        /// Send calls that name no project to this one
        #[arg(long)]
        default: bool,
    },
    /// Erase all that it has. It must not be the default project
    Delete {
        slug: String,
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
}

pub async fn run(context: Context, command: Command) -> Result<()> {
    let (app, output, workspace) = (&context.app, &context.output, context.workspace().await?);
    let view = |project| ProjectView::of(project, &workspace.default_project);
    match command {
        Command::Create { slug, timezone } => {
            output.table(view(
                &accounts::create_project(app, &workspace.id, &slug, timezone.unwrap_or_else(machine_zone)).await?,
            ));
        }
        Command::List => output.table(workspace.projects.iter().map(view).collect::<Vec<_>>()),
        Command::Update { slug, timezone, default } => {
            let updated = accounts::update_project(app, &workspace.id, &slug, timezone, default).await?;
            output.table(ProjectView::of(updated.project(&slug, None)?, &updated.default_project));
        }
        Command::Delete { slug, yes } => {
            let project = workspace.project(&slug, None)?;
            if !yes {
                confirm_deletion(&project.slug, "its records, its links and the keys that are confined to it")?;
            }
            let marked = deletion::mark_project(app, &workspace.id, &project.id.0, None).await?;
            deletion::finish(app, &marked, Duration::MAX).await?;
            output.either(json!({ "id": project.id, "deleted": true }), &format!("Deleted {}.", project.slug));
        }
    }
    Ok(())
}
