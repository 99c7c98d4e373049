//! `growthlog call`.

use std::fs::File;
use std::io::{Read, stdin};

use serde_json::Value;

use super::{Context, output};
use crate::calls::{Request, arguments};
use crate::error::{Error, Result};
use crate::tools;

#[derive(clap::Args)]
pub struct Args {
    /// Such as log_action or get_briefing
    tool: String,
    /// JSON, or @FILE, or - for stdin
    #[arg(default_value = "{}")]
    args: String,
    /// For arguments that name none
    #[arg(long)]
    project: Option<String>,
}

pub async fn run(context: Context, args: Args) -> Result<()> {
    let (workspace, notice) = context.id_or_first().await?;
    let request = Request { project: args.project, ..context.request(workspace, "cli") };
    let result = tools::call(&context.app, &request, &args.tool, read(&args.args)).await?;
    // Only now: after a refusal, stderr holds its JSON and nothing else.
    notice.inspect(|notice| eprintln!("{notice}"));
    output::print_json(&result);
    Ok(())
}

fn read(given: &str) -> Result<Value> {
    let cannot_read = |error| Error::invalid_request(format!("Can't read {given}: {error}."));
    let source: Box<dyn Read> = match given.strip_prefix('@') {
        Some(path) => Box::new(File::open(path).map_err(cannot_read)?),
        None if given == "-" => Box::new(stdin()),
        None => Box::new(given.as_bytes()),
    };
    let mut body = Vec::new();
    source.take(arguments::MAX_BODY as u64 + 1).read_to_end(&mut body).map_err(cannot_read)?;
    arguments::from_bytes(&body)
}
