//! `growthlog stripe`.

use super::{Context, input};
use crate::accounts::stripe::{self, StripeEdit, StripeStatus};
use crate::domain::place::host::names_loopback;
use crate::domain::stripe::SigningSecret;
use crate::domain::stripe::event::TYPES;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the address for Stripe's webhook, and store its signing secret
    Connect {
        /// [default: the workspace's]
        #[arg(long, value_name = "SLUG")]
        project: Option<String>,
        /// The endpoint's signing secret, whsec_…, or - to read it from stdin
        #[arg(long)]
        secret: Option<String>,
        /// Record the events of Stripe's test mode too, or with `false` stop doing so
        #[arg(long, num_args = 0..=1, default_missing_value = "true", value_name = "true|false")]
        test_mode: Option<bool>,
    },
    /// Delete the signing secret, so that no more events are taken
    Disconnect {
        /// [default: the workspace's]
        #[arg(long, value_name = "SLUG")]
        project: Option<String>,
    },
}

pub async fn run(context: Context, command: Command) -> Result<()> {
    let app = &context.app;
    let workspace = context.workspace_or_first().await?;
    let (Command::Connect { project, .. } | Command::Disconnect { project }) = &command;
    let project = &workspace.project_for(None, project.as_deref())?.id;
    match command {
        Command::Connect { secret, test_mode, .. } => {
            let secret = secret.as_deref().map(read_secret).transpose()?;
            stripe::connect(app, &workspace.id, project, StripeEdit { secret, test_mode }).await?;
        }
        Command::Disconnect { .. } => stripe::disconnect(app, &workspace.id, project).await?,
    }
    let status = stripe::status(app, &workspace.id, project, &context.base_url()).await?;
    context.output.either(&status, &explain(&status));
    Ok(())
}

fn read_secret(given: &str) -> Result<SigningSecret> {
    SigningSecret::parse(&input::argument_or_line(given, "the secret")?)
}

fn explain(status: &StripeStatus) -> String {
    let state = match (status.connected, status.test_mode) {
        (false, _) => "Not connected. Add an endpoint in Stripe, and run `growthlog stripe connect --secret whsec_…`.",
        (true, false) => "Connected. Events of Stripe's test mode are ignored; --test-mode records them.",
        (true, true) => "Connected. Events of Stripe's test mode are recorded too; --test-mode false ends that.",
    };
    let mut text = format!("{state}\n\nEndpoint URL: {}\nEvents:       {}", status.url, TYPES.join("\n              "));
    if names_loopback(&status.url) {
        text += "\n\nStripe can't reach this address. Set GROWTHLOG_PUBLIC_URL to your server's, or pass events on with \
                 `stripe listen --forward-to`.";
    }
    text
}
