//! `growthlog key`.

use std::io::IsTerminal;

use serde_json::{Value, json};

use super::output::plain;
use super::{Context, input};
use crate::accounts::{self, NewKey};
use crate::calls::views::Stamp;
use crate::domain::access::credential::{Credential, Scope};
use crate::domain::access::revocation::Revocation;
use crate::domain::access::workspace::Workspace;
use crate::domain::ids::KeyId;
use crate::error::{Error, Result};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make an API key, which is shown only once
    Create {
        /// Shown beside each action that it writes
        #[arg(long, default_value = "agent")]
        name: String,
        /// read, write or admin
        #[arg(long, default_value = "write")]
        scope: Scope,
        /// Its default project
        #[arg(long, value_name = "SLUG")]
        project: Option<String>,
        /// Confine it to that project
        #[arg(long, requires = "project")]
        only: bool,
    },
    /// List keys and connected apps
    List,
    /// Stop a key or a connected app from its very next call, with the keys and apps that it made
    Revoke(Revoke),
}

#[derive(clap::Args)]
pub struct Revoke {
    id: String,
    /// Spare this target or calendar address, or this key or app with all that it made
    #[arg(long, value_name = "ID")]
    keep: Vec<String>,
    /// Only list what would be revoked
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(context: Context, command: Command) -> Result<()> {
    let (app, output, workspace) = (&context.app, &context.output, context.workspace().await?);
    match command {
        Command::Create { name, scope, project, only } => {
            let token = accounts::create_key(app, &workspace, NewKey { name, scope, project, confined: only }).await?;
            let text = format!("Key     {}\nKey id  {}\n\nThe key is shown only this once.", token.reveal(), token.key);
            output.either(json!({ "key": token.reveal(), "key_id": token.key }), &text);
        }
        Command::List => {
            let credentials = accounts::credentials(app, &workspace.id).await?;
            output.table(credentials.iter().map(|credential| row(credential, &workspace)).collect::<Vec<_>>());
        }
        Command::Revoke(args) => revoke(&context, &workspace, args).await?,
    }
    Ok(())
}

async fn revoke(context: &Context, workspace: &Workspace, args: Revoke) -> Result<()> {
    let app = &context.app;
    let id = KeyId(args.id);
    let keep: Vec<_> = args.keep.into_iter().map(KeyId).collect();
    // A mistyped id would lose the very key that it was meant to keep.
    let everything = accounts::plan_revocation(app, &workspace.id, &id, &[]).await?;
    if let Some(stray) = keep.iter().find(|kept| !everything.ids().contains(kept)) {
        let message =
            format!("{stray} is not among the live keys, apps and notifications that {id} made. Nothing was revoked.");
        return Err(Error::invalid_request(message));
    }

    let mut revocation = accounts::plan_revocation(app, &workspace.id, &id, &keep).await?;
    announce(&revocation);
    if !args.dry_run {
        // A script can't be asked, and must not be left with a live key that it meant to stop.
        let must_ask = !revocation.ids().is_empty() && !args.yes && std::io::stdin().is_terminal();
        if must_ask && !input::agrees("Revoke them all?") {
            return Err(Error::invalid_request("Nothing was revoked."));
        }
        revocation = accounts::revoke(app, &workspace.id, &id, &keep).await?;
    }
    let mut record = row(&revocation.credential, workspace);
    record["dependents"] = json!(revocation.ids());
    context.output.table(record);
    Ok(())
}

fn announce(revocation: &Revocation) {
    if !revocation.ids().is_empty() {
        eprintln!("These end with it, since it made them. `--keep ID` spares one.");
    }
    for made in &revocation.dependents {
        eprintln!("  {}  {:<5}  {}", made.id, made.scope.name(), plain(&made.signature()));
    }
    for outlet in &revocation.outlets {
        eprintln!("  {}  {}", outlet.id, outlet.label);
    }
    if revocation.untraced_apps > 0 {
        eprintln!("It is not known who connected the apps that `key list` shows with no maker. They stay connected.");
    }
}

fn row(credential: &Credential, workspace: &Workspace) -> Value {
    let project = credential.project.as_ref().and_then(|id| workspace.project(&id.0, None).ok());
    json!({
        "id": credential.id,
        "name": credential.name,
        "kind": if credential.connection.is_some() { "app" } else { "key" },
        "scope": credential.scope,
        "project": project.map(|project| &project.slug),
        "only": credential.confined,
        "made_by": credential.made_by,
        "created_at": Stamp(credential.created_at),
        "lapses_at": credential.lapses_at().map(Stamp),
        "revoked_at": credential.revoked_at.map(Stamp),
    })
}
