//! `growthlog key`.

use serde_json::{Value, json};

use super::Context;
use crate::accounts::{self, NewKey};
use crate::calls::views::Stamp;
use crate::domain::access::credential::{Credential, Scope};
use crate::domain::access::workspace::Workspace;
use crate::domain::ids::KeyId;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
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
    /// Stop a key or a connected app, from its very next call
    Revoke { id: String },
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
        Command::Revoke { id } => {
            output.table(row(&accounts::revoke(app, &workspace.id, &KeyId(id)).await?, &workspace));
        }
    }
    Ok(())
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
        "created_at": Stamp(credential.created_at),
        "lapses_at": credential.lapses_at().map(Stamp),
        "revoked_at": credential.revoked_at.map(Stamp),
    })
}
