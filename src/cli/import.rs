//! `growthlog import`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::Context;
use super::context::machine_zone;
use super::output::{plain, print_json};
use super::progress::Bar;
use crate::error::{Error, Result};
use crate::files::import::{self, Content, LinkChange, MAX_EXPORT_BYTES, Options, Restored, Rows, Summary};
use crate::files::sheet::DateOrder;

#[derive(clap::Args)]
pub struct Args {
    /// A CSV or xlsx sheet, or a JSONL export; - for stdin
    file: PathBuf,
    /// Made if there is none yet [default: the workspace's]
    #[arg(long, value_name = "SLUG")]
    project: Option<String>,
    /// Check the file and say what would happen, but write nothing
    #[arg(long)]
    dry_run: bool,
    /// Import the good rows of a sheet that has bad ones
    #[arg(long)]
    skip_invalid: bool,
    /// Read 03/02/2027 as 3 February
    #[arg(long, conflicts_with = "month_first")]
    day_first: bool,
    /// Read 03/02/2027 as March 2
    #[arg(long)]
    month_first: bool,
}

pub async fn run(context: Context, args: Args) -> Result<()> {
    let Args { file, project, dry_run, skip_invalid, day_first, month_first } = args;
    let order = day_first.then_some(DateOrder::DayFirst).or(month_first.then_some(DateOrder::MonthFirst));
    let options = Options { project, zone: machine_zone(), dry_run, skip_invalid, order };
    let copy =
        spool(&file).map_err(|error| Error::invalid_request(format!("Can't read {}: {error}.", file.display())))?;
    let path = copy.as_ref().map_or(&*file, NamedTempFile::path);
    let workspace = context.workspace_or_first().await?;
    let result = import::run(&context.app, &workspace, path, &options, &mut Bar::new()).await;
    let summary = result.inspect_err(|error| explain(error, context.output.json))?;
    if let Content::Sheet(rows) = &summary.content {
        rows.forgotten.iter().for_each(|row| eprintln!("Skipped row {row}: it was erased with `forget`"));
        rows.problems.iter().for_each(|problem| eprintln!("Skipped {}", plain(problem)));
    }
    context.output.either(&summary, &text(&summary));
    Ok(())
}

/// An import reads its file more than once, so a pipe is copied first.
fn spool(path: &Path) -> io::Result<Option<NamedTempFile>> {
    let pipe: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ if path.metadata()?.is_file() => return Ok(None),
        _ => Box::new(File::open(path)?),
    };
    let mut copy = NamedTempFile::new()?;
    io::copy(&mut pipe.take(MAX_EXPORT_BYTES + 1), &mut copy)?;
    Ok(Some(copy))
}

/// What the error's own line leaves out.
fn explain(error: &Error, as_json: bool) {
    if as_json {
        print_json(&error.to_json());
    }
    let problems = error.details.get("problems").and_then(|problems| problems.as_array());
    problems.into_iter().flatten().filter_map(|it| it.as_str()).for_each(|problem| eprintln!("{}", plain(problem)));
    if error.cause.is_some() {
        eprintln!("The import may be half done. Run it again to finish it: nothing is added twice.");
    }
}

fn text(summary: &Summary) -> String {
    let verb = if summary.dry_run { "Would import" } else { "Imported" };
    let new = if summary.project_created { "new " } else { "" };
    let place = format!("the {new}project `{}` ({})", summary.project, summary.timezone);
    let mut lines = match &summary.content {
        Content::Sheet(rows) => sheet_lines(verb, &place, rows),
        Content::Export(Restored { already_imported: true, .. }) => {
            vec![format!("This export is in {place} already. Nothing was added.")]
        }
        Content::Export(restored) => export_lines(verb, &place, restored),
    };
    lines.extend(summary.dry_run.then(|| "This was a dry run: nothing was written.".into()));
    lines.join("\n")
}

fn sheet_lines(verb: &str, place: &str, rows: &Rows) -> Vec<String> {
    let details = [
        ("New opportunities", rows.new_opportunities),
        ("Rows added to an opportunity that was there", rows.imported - rows.new_opportunities),
        ("Rows whose stage was out of date, and not taken", rows.stages_kept),
        ("Rows left out as already imported", rows.already_imported),
        ("Rows left out because they were forgotten", rows.forgotten.len() as u64),
        ("Problems, whose rows were skipped", rows.problems.len() as u64),
    ];
    let details = details.into_iter().filter(|(_, count)| *count > 0).map(|(what, count)| format!("  {what}: {count}"));
    let plural = if rows.imported == 1 { "" } else { "s" };
    [format!("{verb} {} row{plural} into {place}.", rows.imported)].into_iter().chain(details).collect()
}

fn export_lines(verb: &str, place: &str, restored: &Restored) -> Vec<String> {
    let Restored { opportunities, actions, experiments, links, link_changes, .. } = restored;
    let counts = format!(
        "  Opportunities: {opportunities}\n  Actions: {actions}\n  Experiments: {experiments}\n  Links: {links}"
    );
    let changes = link_changes.iter().map(|LinkChange { code, change, new_code }| match new_code {
        Some(new_code) => format!("The link {code} {change}. Here it has the code {new_code}."),
        None => format!("The link {code} {change}."),
    });
    [format!("{verb} the export into {place}."), counts].into_iter().chain(changes).collect()
}
