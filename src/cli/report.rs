//! `growthlog report`: `get_report` as a page for a terminal.

use serde_json::json;

use super::Context;
use super::columns::headed;
use crate::calls::Request;
use crate::console::words::{self, percent};
use crate::domain::report::rows::Row;
use crate::domain::report::{OutcomeSum, Totals};
use crate::error::Result;
use crate::tools;
use crate::tools::get_report::GetReport;

#[derive(clap::Args)]
pub struct Args {
    /// [default: the workspace's]
    #[arg(long, value_name = "SLUG")]
    project: Option<String>,
    /// The first day, like 2027-03-01 [default: the last 7 days, or the experiment's]
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// The last day [default: today]
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// What the rows are
    #[arg(long, default_value = "channel", value_parser = ["channel", "community", "variant", "week", "agent"])]
    by: String,
    /// Only this experiment's opportunities and links
    #[arg(long, alias = "experiment-id", value_name = "ID")]
    experiment: Option<String>,
    /// How many rows to show, up to 100. The rest are one row
    #[arg(long, default_value_t = 10)]
    limit: u32,
}

pub async fn run(context: Context, args: Args) -> Result<()> {
    let workspace = context.workspace_or_first().await?;
    let Args { project, since, until, by, experiment, limit } = args;
    let request = Request { project, ..context.request(workspace.id, "cli") };
    let arguments = json!({ "since": since, "until": until, "by": by, "experiment_id": experiment, "limit": limit });
    let reply = tools::invoke::<GetReport>(&context.app, &request, arguments).await?;
    let report = &reply.output;
    let mut lines = vec![format!("{}: {} to {} ({})", reply.project.slug, report.since, report.until, report.timezone)];
    let mut section = |title: &str, body: Vec<String>| {
        lines.push(format!("\n{title}"));
        lines.extend(body.iter().map(|line| format!("  {line}")));
    };
    section("WHAT OCCURRED", totals(&report.totals, &report.previous));
    section("FIRST CONTACTED IN THESE DAYS, AND WHERE THEY ARE NOW", rows(&by, &report.rows));
    context.output.either(&reply, &lines.join("\n"));
    Ok(())
}

fn totals(now: &Totals, before: &Totals) -> Vec<String> {
    let counts = now.counts_beside(before);
    let mut rows = Vec::from(counts.map(|(name, now, before)| vec![name.into(), now.to_string(), before.to_string()]));
    for (kind, [now, before]) in now.outcomes_beside(before) {
        rows.push(vec![kind.to_owned(), outcome(now), outcome(before)]);
    }
    headed(&["", "these days", "the days before"], rows, &[1, 2])
}

fn outcome(sum: Option<&OutcomeSum>) -> String {
    let Some(sum) = sum else { return "0".into() };
    match (&sum.value, &sum.unit) {
        (Some(value), Some(unit)) => format!("{} for {}", sum.count, words::amount(value, Some(unit))),
        _ => sum.count.to_string(),
    }
}

fn rows(by: &str, rows: &[Row]) -> Vec<String> {
    if rows.is_empty() {
        return vec!["Nobody. --since takes an earlier day.".into()];
    }
    let cells = |row: &Row| {
        let revenue: Vec<_> = row.revenue.iter().map(|money| words::amount(&money.value, Some(&money.unit))).collect();
        vec![
            row.name.clone(),
            row.contacted.to_string(),
            row.replied.to_string(),
            row.reply_rate.map_or("-".into(), percent),
            row.converted.to_string(),
            row.median_days_to_convert.map_or("-".into(), |days| format!("{days:.1}")),
            row.customers.to_string(),
            revenue.join(", "),
            row.verdict.to_string(),
        ]
    };
    let headings =
        [by, "contacted", "replied", "rate", "converted", "in days", "customers", "revenue", "reply rate is"];
    headed(&headings, rows.iter().map(cells), &[1, 2, 3, 4, 5, 6, 7])
}
