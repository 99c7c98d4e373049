//! `growthlog console`.

use serde_json::json;

use super::Context;
use crate::accounts::sign_ins;
use crate::domain::access::sign_in::LINK_LIFE;
use crate::error::Result;
use crate::web::address;

#[derive(clap::Args)]
pub struct Args {
    /// The project to open
    #[arg(long, value_name = "SLUG")]
    project: Option<String>,
}

pub async fn run(context: Context, args: Args) -> Result<()> {
    let workspace = context.workspace_or_first().await?;
    let project = args.project.map(|name| workspace.project(&name, None)).transpose()?;
    let next = project.map(|project| format!("/console?project={}", project.slug)).unwrap_or_default();
    let code = sign_ins::one_time_code(&context.app, &workspace).await?;
    let url = context.base_url() + &address::sign_in(&code, &next);
    context.output.either(json!({ "url": url }), &url);
    let minutes = LINK_LIFE.num_minutes();
    eprintln!("It signs you in as an admin, once, within {minutes} minutes.");
    if context.app.settings.public_url.is_none() {
        eprintln!("`growthlog serve` must be running. If the server is at another address, set GROWTHLOG_PUBLIC_URL.");
    }
    Ok(())
}
