//! `growthlog notify` and `growthlog calendar`.

use serde_json::{Value, json};

use super::{Context, input};
use crate::accounts::notifications::{AddedTarget, NewTarget, Notifications};
use crate::calls::views::Stamp;
use crate::domain::access::workspace::{Project, Workspace};
use crate::domain::notification::destination::UrlKind;
use crate::domain::notification::{Target, Topic};
use crate::domain::place::host::names_loopback;
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// [default: the workspace's]
    #[arg(long, global = true, value_name = "SLUG")]
    project: Option<String>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Send a project's notifications to a URL or an e-mail address
    Add {
        /// A URL or an e-mail address, or - to read it from stdin
        target: String,
        /// webhook, slack, discord or feishu [default: what the URL's host shows, else webhook]
        #[arg(long)]
        kind: Option<UrlKind>,
        /// What to tell it of
        #[arg(long, value_delimiter = ',', default_value = "digest,reply,outcome,match")]
        on: Vec<Topic>,
    },
    /// List the project's targets, with their health
    List,
    /// Send a target a test message now
    Test { id: String },
    /// Remove a target, with all that is waiting for it
    Remove { id: String },
}

#[derive(clap::Args)]
pub struct CalendarArgs {
    /// [default: the workspace's]
    #[arg(long, value_name = "SLUG")]
    project: Option<String>,
    /// End all of the project's calendar addresses, those made in the console too
    #[arg(long)]
    revoke: bool,
}

pub async fn run(context: Context, Args { command, project }: Args) -> Result<()> {
    let output = &context.output;
    let workspace = context.workspace_or_first().await?;
    let project = match (&command, project) {
        (Command::Test { id } | Command::Remove { id }, None) => project_with(&context, &workspace, id).await?,
        (_, named) => named,
    };
    let notifications = of_project(&context, &workspace, project)?;
    match command {
        Command::Add { target, kind, on } => {
            let address = input::argument_or_line(&target, "the target")?;
            let new = NewTarget { address: &address, kind, topics: on.into_iter().collect(), idempotency_key: None };
            let AddedTarget { target, secret } = notifications.add(new).await?;
            let mut record = row(&target, notifications.project);
            record["secret"] = json!(secret);
            output.either(record, &explain(&target, secret.as_deref()));
        }
        Command::List => {
            let targets = notifications.list().await?.targets;
            output.table(targets.iter().map(|target| row(target, notifications.project)).collect::<Vec<_>>());
        }
        Command::Test { id } => {
            let (target, result) = notifications.test(&id, &context.base_url()).await?;
            result.map_err(|failure| Error::invalid_request(format!("The test failed. {}", failure.reason)))?;
            let text = format!("Delivered to {}", target.destination.shown());
            output.either(json!({ "id": id, "delivered": true }), &text);
        }
        Command::Remove { id } => {
            notifications.remove(&id).await?;
            output.either(json!({ "id": id, "removed": true }), &format!("Removed {id}."));
        }
    }
    Ok(())
}

pub async fn calendar(context: Context, args: CalendarArgs) -> Result<()> {
    let workspace = context.workspace_or_first().await?;
    let notifications = of_project(&context, &workspace, args.project)?;
    if args.revoke {
        let revoked = notifications.revoke_calendars(None).await?;
        context.output.either(json!({ "revoked": revoked }), &format!("Addresses revoked: {revoked}."));
        return Ok(());
    }
    let url = notifications.calendar().await?.url(&workspace.id, &context.base_url());
    context.output.either(json!({ "url": url }), &url);
    if !context.output.json {
        eprintln!("Subscribe to it in your calendar app. Anyone who has it can read the follow-ups; --revoke ends it.");
        if names_loopback(&url) {
            eprintln!("Only an app on this machine can reach it, and only while `growthlog serve` runs.");
        }
    }
    Ok(())
}

fn of_project<'a>(context: &'a Context, workspace: &'a Workspace, name: Option<String>) -> Result<Notifications<'a>> {
    let project = workspace.project_for(None, name.as_deref())?;
    Ok(Notifications { app: &context.app, workspace: &workspace.id, project, admin: None })
}

/// An id is enough to name a target, in whichever project it is.
async fn project_with(context: &Context, workspace: &Workspace, id: &str) -> Result<Option<String>> {
    let outlets = context.app.store.outlets(&workspace.id).await?;
    Ok(outlets.into_iter().find(|outlet| outlet.id == id).map(|outlet| outlet.project.0))
}

fn explain(target: &Target, secret: Option<&str>) -> String {
    let Target { id, destination, .. } = target;
    let mut text = format!("Id      {id}\nTarget  {} ({})\n", destination.shown(), destination.kind());
    if let Some(secret) = secret {
        text += &format!("Secret  {secret}\n\nThe secret is shown only this once.");
    }
    text + &format!("\nTry it with `growthlog notify test {id}`.")
}

fn row(target: &Target, project: &Project) -> Value {
    let health = &target.health;
    json!({
        "id": target.id,
        "project": project.slug,
        "kind": target.destination.kind(),
        "target": target.destination.shown(),
        "on": target.topics,
        "by": target.maker.name,
        "status": health.status(),
        "waiting": target.outbox.count(),
        "given_up": health.given_up,
        "last_delivered_at": health.last_delivered_at.map(Stamp),
        "reason": health.reason,
    })
}
