//! `growthlog today`: the briefing as a page for a terminal.

use chrono::Datelike;
use chrono_tz::Tz;
use comfy_table::{CellAlignment, ColumnConstraint, Row, Table, Width, presets};
use serde_json::json;

use super::Context;
use super::output::plain;
use crate::calls::Request;
use crate::calls::views::{Brief, ExperimentView};
use crate::domain::experiment::Status;
use crate::domain::figures::Attribution;
use crate::domain::figures::Funnel;
use crate::domain::figures::channels::ChannelTotal;
use crate::domain::figures::outcomes::OutcomeTotal;
use crate::domain::text::excerpt;
use crate::domain::time::{Time, today};
use crate::error::Result;
use crate::tools;
use crate::tools::get_briefing::{GetBriefing, Output};

/// In columns of the terminal, of which a Chinese character takes two.
const WIDEST_CELL: u16 = 56;

const EMPTY: &str = "Nothing is tracked here yet. To begin:
  growthlog import leads.csv   bring in the sheet that you keep
  growthlog serve              connect an agent, which logs what it does
  growthlog demo               make a project to look around in";

#[derive(clap::Args)]
pub struct Args {
    /// [default: the workspace's]
    #[arg(long, value_name = "SLUG")]
    project: Option<String>,
    /// How many to show in each list, up to 100
    #[arg(long, default_value_t = 10)]
    limit: u32,
}

pub async fn run(context: Context, args: Args) -> Result<()> {
    let workspace = context.workspace_or_first().await?;
    let request = Request { project: args.project, ..context.request(workspace.id.clone(), "cli") };
    let reply = tools::invoke::<GetBriefing>(&context.app, &request, json!({ "limit": args.limit })).await?;
    let project = workspace.project(&reply.project.id.0, None)?;
    let page = Page { zone: project.timezone, now: context.app.now() };
    let mut sections = page.sections(&reply.output);
    if sections.is_empty() {
        let others: Vec<_> = workspace.projects.iter().filter(|it| it.id != project.id).map(|it| &*it.slug).collect();
        sections.push(EMPTY.into());
        sections.extend((!others.is_empty()).then(|| format!("Other projects, for --project: {}", others.join(", "))));
    }
    let date = today(page.now, page.zone).format("%A %-d %B %Y");
    context.output.either(&reply, &format!("{}: {date} ({})\n\n{}", project.slug, page.zone, sections.join("\n\n")));
    Ok(())
}

struct Page {
    zone: Tz,
    now: Time,
}

impl Page {
    /// None for a project with nothing in it.
    fn sections(&self, briefing: &Output) -> Vec<String> {
        let Output { due, upcoming, waiting, more, .. } = briefing;
        let mut sections: Vec<_> = [
            section("DUE", self.opportunities(due, true), more.due),
            section("UPCOMING", self.opportunities(upcoming, false), more.upcoming),
            section("WAITING, WITH NO FOLLOW-UP", self.opportunities(waiting, false), more.waiting),
            section("FUNNEL", funnel(&briefing.funnel), false),
            section("EXPERIMENTS", self.experiments(&briefing.experiments), more.experiments),
            section("CHANNELS", channels(&briefing.channels), false),
            section("OUTCOMES", outcomes(&briefing.outcomes), false),
        ]
        .into_iter()
        .flatten()
        .collect();
        if due.is_empty() && !sections.is_empty() {
            sections.insert(0, "Nothing is due today.".into());
        }
        sections
    }

    /// `to_act_on` adds each one's last action and its address, which is never cut short.
    fn opportunities(&self, list: &[Brief], to_act_on: bool) -> Vec<String> {
        let row = |brief: &Brief| {
            let named = &brief.named;
            let name = [&named.title, &named.contact, &named.url].into_iter().flatten().next().cloned();
            let stage = brief.stage.name().replace('_', " ");
            let channel = excerpt(brief.channel.as_deref().unwrap_or("-"), 20);
            let when = brief.next_followup_at.map(|at| self.when(at.0));
            when.into_iter().chain([stage, channel, name.unwrap_or_default()]).collect()
        };
        let mut lines = Vec::new();
        for (line, Brief { named, last_action, .. }) in columns(list.iter().map(row), &[]).into_iter().zip(list) {
            let last =
                last_action.as_ref().map(|it| format!("{}, {}: {}", self.day(it.occurred_at.0), it.kind, it.summary));
            let address = named.url.clone().or(named.contact.clone().filter(|_| named.title.is_some()));
            lines.push(line);
            lines.extend(last.into_iter().chain(address).filter(|_| to_act_on).map(|it| format!("    {}", plain(&it))));
        }
        lines
    }

    fn experiments(&self, experiments: &[ExperimentView]) -> Vec<String> {
        let mut lines = Vec::new();
        for ExperimentView { progress, name, unit, status, pace_needed, pace_so_far, .. } in experiments {
            let (needed, ends) = (pace_needed.unwrap_or_default(), self.day(progress.deadline_at.0));
            let pace = if *pace_so_far >= needed { "on pace" } else { "behind" };
            let standing = match status {
                Status::Running => format!("{pace}: {pace_so_far:.1} a day so far, {needed:.1} needed until {ends}"),
                Status::Met => "met".into(),
                Status::Missed => format!("missed on {ends}"),
                Status::Cancelled => "cancelled".into(),
            };
            let unit = unit.as_ref().map(|unit| format!(" ({unit})")).unwrap_or_default();
            let count = format!("{}{unit}: {} of {}", progress.metric, progress.current, progress.target);
            lines.extend([plain(name), format!("    {}, {standing}", plain(&count))]);
        }
        lines
    }

    fn when(&self, time: Time) -> String {
        let local = time.with_timezone(&self.zone);
        match (local.date_naive() - today(self.now, self.zone)).num_days() {
            -1 => "1 day late".into(),
            days @ ..0 => format!("{} days late", -days),
            0 => local.format("today %R").to_string(),
            1 => local.format("tomorrow %R").to_string(),
            _ => format!("{} {}", local.format("%a"), self.day(time)),
        }
    }

    fn day(&self, time: Time) -> String {
        let day = today(time, self.zone);
        day.format(if day.year() == today(self.now, self.zone).year() { "%-d %b" } else { "%-d %b %Y" }).to_string()
    }
}

fn funnel(funnel: &Funnel) -> Vec<String> {
    let Funnel { discovered, contacted, replied, willing_to_talk, converted, dropped } = funnel;
    let counts = [discovered, contacted, replied, willing_to_talk, converted, dropped];
    let row = counts.iter().any(|&&count| count > 0).then(|| counts.map(u64::to_string).into());
    headed(&["discovered", "contacted", "replied", "willing to talk", "converted", "dropped"], row, &[0, 1, 2, 3, 4, 5])
}

fn channels(channels: &[ChannelTotal]) -> Vec<String> {
    let row = |it: &ChannelTotal| {
        let rate = it.reply_rate.map_or("-".into(), |rate| format!("{:.0}%", rate * 100.0));
        let [contacted, replied, converted, clicks] =
            [it.contacted, it.replied, it.converted, it.clicks].map(|count| count.to_string());
        vec![it.channel.clone(), contacted, replied, rate, converted, clicks, it.verdict.to_string()]
    };
    let headings = ["", "contacted", "replied", "rate", "converted", "clicks", "reply rate is"];
    headed(&headings, channels.iter().map(row), &[1, 2, 3, 4, 5])
}

fn outcomes(outcomes: &[OutcomeTotal]) -> Vec<String> {
    let row = |it: &OutcomeTotal| {
        let value = it.value.as_ref().filter(|value| value.as_f64() != Some(0.0));
        let value = value.map(|value| format!("{value} {}", it.unit.as_deref().unwrap_or_default()));
        let source = if it.attribution == Attribution::Direct { "traced to a source" } else { "source unknown" };
        vec![it.count.to_string(), it.kind.clone(), source.into(), value.unwrap_or_default()]
    };
    columns(outcomes.iter().map(row), &[0])
}

fn section(title: &str, mut lines: Vec<String>, has_more: bool) -> Option<String> {
    lines.extend(has_more.then(|| "and more; --limit shows up to 100".into()));
    (!lines.is_empty()).then(|| format!("{title}\n  {}", lines.join("\n  ")))
}

/// No lines if there are no rows.
fn headed(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>, numeric: &[usize]) -> Vec<String> {
    let rows: Vec<_> = [headings.iter().map(|&it| it.to_owned()).collect()].into_iter().chain(rows).collect();
    if rows.len() > 1 { columns(rows, numeric) } else { Vec::new() }
}

/// One line for each row.
fn columns(rows: impl IntoIterator<Item = Vec<String>>, numeric: &[usize]) -> Vec<String> {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_truncation_indicator("…");
    for cells in rows {
        let mut row = Row::from(cells.iter().map(|cell| plain(cell)));
        row.max_height(1);
        table.add_row(row);
    }
    for (number, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2)).set_constraint(ColumnConstraint::UpperBoundary(Width::Fixed(WIDEST_CELL)));
        // A cell is then cut where it is full, and not at the space before.
        column.set_delimiter('\n');
        column.set_cell_alignment(if numeric.contains(&number) { CellAlignment::Right } else { CellAlignment::Left });
    }
    table.trim_fmt().lines().map(str::to_owned).collect()
}
