//! `growthlog upgrade` and `growthlog check`.

use serde_json::json;

use super::Context;
use super::output::plain;
use super::progress::Bar;
use crate::domain::access::workspace::{Project, Workspace};
use crate::domain::format::FORMAT;
use crate::error::{Code, Error, Result};
use crate::upgrade;
use crate::upgrade::merges::{self, Merge};

#[derive(clap::Args)]
pub struct Check {
    /// [default: every project]
    #[arg(long, value_name = "SLUG")]
    project: Option<String>,
    /// Mend the differences. The project takes no calls meanwhile
    #[arg(long)]
    repair: bool,
}

pub async fn run(context: Context) -> Result<()> {
    let upgraded = all(&context).await?;
    let text = match upgraded.len() {
        0 => format!("Every project has format version {FORMAT} already."),
        1 => format!("Upgraded 1 project to format version {FORMAT}."),
        count => format!("Upgraded {count} projects to format version {FORMAT}."),
    };
    let mut rows = Vec::new();
    let mut lines = Vec::new();
    for workspace in workspaces(&context).await? {
        for project in workspace.projects.iter().filter(|it| it.rebuilt_at.is_some() && !it.is_half_restored()) {
            for merge in merges::standing(&context.app, project).await? {
                lines.push(format!("  {}: {}", project.slug, plain(&describe(&merge))));
                let mut row = json!(merge);
                row["workspace"] = json!(workspace.id);
                row["project"] = json!(project.slug);
                rows.push(row);
            }
        }
    }
    if !lines.is_empty() {
        let title = "The upgrade merged these, since their URLs are one post. To part two, give `undo_action` the id:";
        lines.insert(0, title.to_owned());
    }
    lines.insert(0, text);
    context.output.either(json!({ "format": FORMAT, "upgraded": upgraded, "merges": rows }), &lines.join("\n"));
    Ok(())
}

fn describe(merge: &Merge) -> String {
    let Merge { from_id, from_name, into_id, into_name, action_id, joins_contacts } = merge;
    let warning = if *joins_contacts { ". Check this one: it joins two contacts" } else { "" };
    format!("{from_name} ({from_id}) into {into_name} ({into_id}), action_id {action_id}{warning}")
}

/// Upgrades every project that needs it, and returns their slugs. One that is half imported is left to its import.
pub async fn all(context: &Context) -> Result<Vec<String>> {
    let mut upgraded = Vec::new();
    for workspace in workspaces(context).await? {
        for project in workspace.projects.iter().filter(|it| it.needs_rebuild() && !it.is_half_restored()) {
            upgrade::advance(&context.app, &workspace.id, project, None, &mut Bar::new()).await?;
            upgraded.push(project.slug.clone());
        }
    }
    // Version 1's `forget` left text in the unused parts of the file, and the upgrade has just erased some more.
    if !upgraded.is_empty() {
        context.app.store.scrub().await?;
    }
    Ok(upgraded)
}

/// The one that was chosen, or else all.
async fn workspaces(context: &Context) -> Result<Vec<Workspace>> {
    match &context.chosen {
        Some(id) => Ok(vec![context.app.store.workspace(id).await?]),
        None => context.app.store.workspaces().await,
    }
}

pub async fn check(context: Context, args: Check) -> Result<()> {
    let workspaces = match args.project {
        Some(_) => vec![context.workspace().await?],
        None => workspaces(&context).await?,
    };
    let mut rows = Vec::new();
    let mut lines = Vec::new();
    let mut is_sound = true;
    for workspace in &workspaces {
        let projects = match &args.project {
            Some(name) => vec![workspace.project(name, None)?],
            None => workspace.projects.iter().filter(|project| !project.is_half_restored()).collect(),
        };
        for project in projects {
            let Report { differences, is_repaired } = check_project(&context, workspace, project, args.repair).await?;
            is_sound &= differences.is_empty() || is_repaired;
            let name = if workspaces.len() > 1 {
                format!("{} in {}", project.slug, workspace.id)
            } else {
                project.slug.clone()
            };
            lines.extend(differences.iter().map(|difference| format!("{name}: {}", plain(difference))));
            lines.push(match (differences.len(), is_repaired) {
                (0, false) => format!("{name}: no differences."),
                (count, true) => format!("{name}: repaired. Differences found: {count}."),
                (count, false) => format!("{name}: differences found: {count}."),
            });
            rows.push(json!({
                "workspace": workspace.id, "project": project.slug, "differences": differences, "repaired": is_repaired,
            }));
        }
    }
    context.output.either(json!({ "projects": rows }), &lines.join("\n"));
    if is_sound { Ok(()) } else { Err(Error::invalid_request("Mend the differences with `growthlog check --repair`.")) }
}

struct Report {
    differences: Vec<String>,
    is_repaired: bool,
}

async fn check_project(context: &Context, workspace: &Workspace, project: &Project, repairs: bool) -> Result<Report> {
    let app = &context.app;
    project.require_whole()?;
    let project = upgrade::advance(app, &workspace.id, project, None, &mut Bar::new()).await?;
    let differences = match upgrade::check(app, &project, &mut Bar::new()).await {
        Ok(differences) if differences.is_empty() || !repairs => return Ok(Report { differences, is_repaired: false }),
        Ok(differences) => differences,
        // A project that is too busy to check can still be repaired, since that holds its calls back.
        Err(error) if repairs && error.code == Code::Conflict => Vec::new(),
        Err(error) => return Err(error),
    };
    upgrade::repair(app, &workspace.id, &project, &mut Bar::new()).await?;
    Ok(Report { differences, is_repaired: true })
}
