//! `growthlog today`: the briefing as a page for a terminal.

use serde_json::json;

use super::Context;
use super::columns::{columns, headed};
use super::output::plain;
use crate::calls::Request;
use crate::calls::views::{Brief, ExperimentView, NoteView, WatchView};
use crate::console::words::{self, Calendar};
use crate::domain::figures::Attribution;
use crate::domain::figures::Funnel;
use crate::domain::figures::channels::ChannelTotal;
use crate::domain::figures::outcomes::OutcomeTotal;
use crate::domain::text::excerpt;
use crate::error::Result;
use crate::tools;
use crate::tools::get_briefing::{GetBriefing, Output};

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
    let page = Printout { calendar: Calendar { zone: project.timezone, now: context.app.now() } };
    let mut sections = page.sections(&reply.output);
    if sections.is_empty() {
        let others: Vec<_> = workspace.projects.iter().filter(|it| it.id != project.id).map(|it| &*it.slug).collect();
        sections.push(EMPTY.into());
        sections.extend((!others.is_empty()).then(|| format!("Other projects, for --project: {}", others.join(", "))));
    }
    let date = page.calendar.today_in_full();
    context
        .output
        .either(&reply, &format!("{}: {date} ({})\n\n{}", project.slug, project.timezone, sections.join("\n\n")));
    Ok(())
}

fn inbox(total: usize) -> String {
    format!("INBOX: {} new. To see them: growthlog call list_inbox", words::total(total))
}

fn troubled_watches(watches: &[WatchView]) -> Vec<String> {
    let lines = |watch: &WatchView| {
        [
            plain(&format!("{} ({})", watch.watched.name(), watch.id)),
            indented(watch.note.as_deref().unwrap_or_default()),
        ]
    };
    watches.iter().flat_map(lines).collect()
}

struct Printout {
    calendar: Calendar,
}

impl Printout {
    /// None for a project with nothing in it.
    fn sections(&self, briefing: &Output) -> Vec<String> {
        let Output { unanswered, due, upcoming, waiting, totals, more, .. } = briefing;
        let list = |title: &str, briefs: &[Brief], total: usize, to_act_on: bool| {
            let has_more = total > briefs.len();
            let title =
                if has_more { format!("{title} ({} of {})", briefs.len(), words::total(total)) } else { title.into() };
            section(&title, self.opportunities(briefs, to_act_on), has_more)
        };
        let mut sections: Vec<_> = [
            list("DUE", due, totals.due, true),
            (briefing.inbox > 0).then(|| inbox(briefing.inbox)),
            section("WATCHES IN TROUBLE", troubled_watches(&briefing.troubled_watches), false),
            list("UPCOMING", upcoming, totals.upcoming, false),
            list("OPEN, WITH NO FOLLOW-UP", waiting, totals.waiting, false),
            section("FUNNEL", funnel(&briefing.funnel), false),
            section("EXPERIMENTS", self.experiments(&briefing.experiments), more.experiments),
            section("CHANNELS", channels(&briefing.channels), false),
            section("OUTCOMES", outcomes(&briefing.outcomes), false),
            section("PLAYBOOK", playbook(&briefing.playbook, &briefing.off_limits), false),
        ]
        .into_iter()
        .flatten()
        .collect();
        if due.is_empty() && !sections.is_empty() {
            sections.insert(0, "Nothing is due today.".into());
        }
        if let Some(first) = list("WAITING FOR OUR ANSWER", unanswered, totals.unanswered, true) {
            sections.insert(0, first);
        }
        sections
    }

    /// `to_act_on` adds each one's last action and its address, which is never cut short.
    fn opportunities(&self, list: &[Brief], to_act_on: bool) -> Vec<String> {
        let rows = columns(list.iter().map(|brief| self.cells(brief)), &[]);
        let mut lines = Vec::new();
        for (row, brief) in rows.into_iter().zip(list) {
            lines.push(row);
            if !to_act_on {
                continue;
            }
            if let Some(last) = &brief.last_action {
                let day = self.calendar.day(last.occurred_at.0);
                lines.push(indented(&format!("{day}, {}: {}", last.kind, last.summary)));
            }
            lines.extend(brief.named.url.as_deref().map(indented));
        }
        lines
    }

    fn cells(&self, brief: &Brief) -> Vec<String> {
        let mut cells = Vec::new();
        match brief.unanswered_since {
            Some(since) => cells.push(self.calendar.waiting(since.0)),
            None => cells.extend(brief.next_followup_at.map(|due| self.calendar.due(due.0))),
        }
        cells.push(words::stage(brief.stage).to_lowercase());
        cells.push(excerpt(brief.channel.as_deref().unwrap_or("-"), 20));
        cells.push(words::opportunity(&brief.named));
        cells
    }

    fn experiments(&self, experiments: &[ExperimentView]) -> Vec<String> {
        let mut lines = Vec::new();
        for experiment in experiments {
            let mut standing = words::outlook(experiment).to_owned();
            if let Some(needed) = experiment.pace_needed {
                let so_far = words::per_day(experiment.pace_so_far);
                standing += &format!(": {so_far} so far, {} needed", words::per_day(needed));
            }
            let deadline = self.calendar.day(experiment.progress.deadline_at.0);
            lines.push(plain(&experiment.name));
            lines.push(indented(&format!("{} {}", words::progress(experiment), words::goal(experiment))));
            lines.push(indented(&format!("{standing}. Deadline: {deadline}")));
        }
        lines
    }
}

fn indented(text: &str) -> String {
    format!("    {}", plain(text))
}

/// The start of each topic. The console has all of it.
fn playbook(topics: &[NoteView], off_limits: &[String]) -> Vec<String> {
    let row = |note: &NoteView| vec![note.topic.clone().unwrap_or_default(), note.text.clone().unwrap_or_default()];
    let mut lines = columns(topics.iter().map(row), &[]);
    if !off_limits.is_empty() {
        lines.push(plain(&format!("Off limits: {}", off_limits.join(", "))));
    }
    lines
}

fn funnel(funnel: &Funnel) -> Vec<String> {
    let Funnel { discovered, contacted, replied, willing_to_talk, converted, dropped } = funnel;
    let counts = [discovered, contacted, replied, willing_to_talk, converted, dropped];
    let row = counts.iter().any(|&&count| count > 0).then(|| counts.map(|count| words::whole(*count)).into());
    headed(&["discovered", "contacted", "replied", "willing to talk", "converted", "dropped"], row, &[0, 1, 2, 3, 4, 5])
}

fn channels(channels: &[ChannelTotal]) -> Vec<String> {
    let row = |it: &ChannelTotal| {
        let rate = it.reply_rate.map_or("-".into(), words::percent);
        let [contacted, replied, converted, clicks] =
            [it.contacted, it.replied, it.converted, it.clicks].map(words::whole);
        vec![it.channel.clone(), contacted, replied, rate, converted, clicks, it.verdict.to_string()]
    };
    let headings = ["", "contacted", "replied", "rate", "converted", "clicks", "reply rate is"];
    headed(&headings, channels.iter().map(row), &[1, 2, 3, 4, 5])
}

fn outcomes(outcomes: &[OutcomeTotal]) -> Vec<String> {
    let row = |it: &OutcomeTotal| {
        let value = it.value.as_ref().filter(|value| value.as_f64() != Some(0.0));
        let value = value.map(|value| words::amount(value, it.unit.as_deref()));
        let source = if it.attribution == Attribution::Direct { "traced to a source" } else { "source unknown" };
        vec![words::whole(it.count), it.kind.clone(), source.into(), value.unwrap_or_default()]
    };
    columns(outcomes.iter().map(row), &[0])
}

fn section(title: &str, mut lines: Vec<String>, has_more: bool) -> Option<String> {
    lines.extend(has_more.then(|| "and more; --limit shows up to 100".into()));
    (!lines.is_empty()).then(|| format!("{title}\n  {}", lines.join("\n  ")))
}
