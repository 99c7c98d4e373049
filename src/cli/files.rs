//! `growthlog export` and `demo`.

use std::io::{ErrorKind, Write};

use clap::ValueEnum;
use serde_json::json;

use super::Context;
use super::context::machine_zone;
use super::progress::Bar;
use crate::error::{Error, Result};
use crate::files::demo;
use crate::files::export::{self, Format};
use crate::progress::Progress;
use crate::upgrade;

#[derive(clap::Args)]
pub struct Export {
    /// [default: the workspace's]
    #[arg(long, value_name = "SLUG")]
    project: Option<String>,
    /// [default: jsonl, or csv with --of]
    #[arg(long, ignore_case = true)]
    format: Option<FileType>,
    /// What the rows of a CSV file are [default: opportunities]
    #[arg(long, ignore_case = true)]
    of: Option<Rows>,
}

#[derive(Clone, Copy, ValueEnum)]
enum FileType {
    Jsonl,
    Csv,
}

#[derive(Clone, Copy, ValueEnum)]
enum Rows {
    Opportunities,
    Actions,
}

pub async fn export(context: Context, args: Export) -> Result<()> {
    let format = match (args.format, args.of) {
        (Some(FileType::Jsonl), Some(_)) => {
            return Err(Error::invalid_request("JSONL is always the whole project. Use --of with --format csv."));
        }
        (None | Some(FileType::Jsonl), None) => Format::Jsonl,
        (_, Some(Rows::Actions)) => Format::ActionsCsv,
        _ => Format::OpportunitiesCsv,
    };
    let workspace = context.workspace().await?;
    let project = workspace.project_for(None, args.project.as_deref())?;
    let mut progress = Bar::new();
    let project = upgrade::advance(&context.app, &workspace.id, project, None, &mut progress).await?;
    let records = context.app.store.records(project);
    let mut cursor = None;
    progress.start("Exporting records", None);
    loop {
        let part = export::part(&records, format, cursor.as_deref()).await?;
        progress.advance(part.records);
        match progress.suspend(|| std::io::stdout().write_all(part.text.as_bytes())) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => return Ok(()),
            Err(error) => return Err(Error::invalid_request(format!("The export could not be written: {error}."))),
            Ok(()) if part.next.is_none() => return Ok(()),
            Ok(()) => cursor = part.next,
        }
    }
}

pub async fn demo(context: Context) -> Result<()> {
    let workspace = context.workspace_or_first().await?;
    let created = demo::make(&context.app, &workspace.id, machine_zone()).await?;
    let news = match created {
        true => "Made the project `demo`, with a month of invented activity.",
        false => "There is a project `demo` already, and it was left as it is.",
    };
    let text = format!("{news}\nLook around with `growthlog today --project demo`, or in the console.");
    context.output.either(json!({ "project": demo::SLUG, "created": created }), &text);
    Ok(())
}
