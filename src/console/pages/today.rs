//! Today: who waits for our answer, what is due, where things stand, and what was done last.

use futures_util::future::try_join3;
use maud::{Markup, html};
use serde_json::json;

use super::opportunities::due_within;
use super::welcome;
use crate::calls::views::{Brief, ExperimentView};
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::{self, actions, opportunities, watches};
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::console::{charts, words};
use crate::domain::figures::Funnel;
use crate::domain::opportunity::stage::Stage;
use crate::error::Result;
use crate::tools::get_briefing::{GetBriefing, Output as Briefing};
use crate::tools::get_due_warnings::{DueWarnings, GetDueWarnings};
use crate::tools::list_actions::{ListActions, Row};

/// How many of a list that is not today's work are shown.
const GLANCE: usize = 5;

pub struct Today;

impl Page for Today {
    const SECTION: Section = frame::TODAY;
    type Data = (Briefing, Vec<Row>, DueWarnings);

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        let latest = request.call::<ListActions>(json!({ "limit": GLANCE }));
        let warnings = request.call::<GetDueWarnings>(json!({}));
        let (briefing, latest, warnings) = try_join3(request.call::<GetBriefing>(json!({})), latest, warnings).await?;
        Ok((briefing, latest.actions, warnings))
    }

    fn render(view: &View, (briefing, latest, warnings): &Self::Data) -> Markup {
        let counts = counts(&briefing.funnel);
        let has_no_news = latest.is_empty() && briefing.inbox == 0 && briefing.troubled_watches.is_empty();
        if has_no_news && briefing.experiments.is_empty() && counts.iter().all(|(_, count)| *count == 0) {
            return welcome::first_steps(view);
        }
        html! {
            (parts::heading("Today", &view.calendar.today_in_full(), parts::log_button(view)))
            div.split.today {
                div.stack {
                    @if !briefing.unanswered.is_empty() { (unanswered(view, briefing, warnings)) }
                    (due(view, briefing, warnings))
                    @if briefing.inbox > 0 { (inbox(view, briefing.inbox)) }
                    @if !briefing.troubled_watches.is_empty() {
                        (watches::troubled_card(view, &briefing.troubled_watches))
                    }
                }
                div.stack {
                    (funnel(view, counts))
                    @if !briefing.experiments.is_empty() { (experiments(view, &briefing.experiments)) }
                    @if !latest.is_empty() { (activity(view, latest)) }
                }
                div.stack {
                    (glance(view, "Coming up", &briefing.upcoming, briefing.totals.upcoming))
                    (glance(view, "Open, with no follow-up", &briefing.waiting, briefing.totals.waiting))
                }
            }
        }
    }
}

fn count(total: usize) -> Markup {
    html! { span.count { (words::total(total)) } }
}

fn unanswered(view: &View, briefing: &Briefing, warnings: &DueWarnings) -> Markup {
    html! {
        section.card {
            div.top {
                h2 { "Waiting for our answer " (count(briefing.totals.unanswered)) }
                @if briefing.unanswered.len() > 1 { span.muted { "Longest first" } }
            }
            ul.rows {
                @for brief in &briefing.unanswered { (opportunities::row_with_buttons(view, brief, warnings)) }
            }
            @if briefing.more.unanswered { p.muted.small.more { "The others move up as you deal with these." } }
        }
    }
}

fn due(view: &View, briefing: &Briefing, warnings: &DueWarnings) -> Markup {
    let tonight = due_within(view, 0.0);
    html! {
        section.card {
            div.top {
                h2 { "Due " (count(briefing.totals.due)) }
                @if briefing.more.due {
                    a href=(view.link(frame::OPPORTUNITIES.path, &[("due_before", &tonight)])) { "All that are due" }
                } @else if briefing.due.len() > 1 {
                    span.muted { "Warmest first" }
                }
            }
            @if briefing.due.is_empty() { (parts::empty("Nothing is due", "Follow-ups appear here on their day.")) }
            ul.rows {
                @for brief in &briefing.due { (opportunities::row_with_buttons(view, brief, warnings)) }
            }
        }
    }
}

fn inbox(view: &View, total: usize) -> Markup {
    html! {
        section.card {
            div.top {
                h2 { "New threads " (count(total)) }
                a href=(view.link(frame::INBOX.path, &[])) { "Open the inbox" }
            }
        }
    }
}

fn glance(view: &View, title: &str, briefs: &[Brief], total: usize) -> Markup {
    html! {
        @if !briefs.is_empty() {
            section.card {
                div.top {
                    h2 { (title) " " (count(total)) }
                    a href=(view.link(frame::OPPORTUNITIES.path, &[])) { "All opportunities" }
                }
                (opportunities::short_list(view, &briefs[..briefs.len().min(GLANCE)]))
            }
        }
    }
}

fn counts(funnel: &Funnel) -> [(Stage, u64); 6] {
    [
        (Stage::Discovered, funnel.discovered),
        (Stage::Contacted, funnel.contacted),
        (Stage::Replied, funnel.replied),
        (Stage::WillingToTalk, funnel.willing_to_talk),
        (Stage::Converted, funnel.converted),
        (Stage::Dropped, funnel.dropped),
    ]
}

fn funnel(view: &View, counts: [(Stage, u64); 6]) -> Markup {
    // The dropped stand outside the funnel, and in time would dwarf it.
    let inside = counts.iter().filter(|(stage, _)| *stage != Stage::Dropped);
    let most = inside.fold(1, |most, (_, count)| most.max(*count));
    html! {
        section.card {
            div.top { h2 { "Funnel" } span.muted { "Where each stands now" } }
            ul.funnel {
                @for (stage, count) in counts {
                    li {
                        a href=(view.link(frame::OPPORTUNITIES.path, &[("stage", stage.name())])) {
                            (words::stage(stage))
                        }
                        @if stage != Stage::Dropped { (charts::bar(stage.name(), count as f64 / most as f64, None)) }
                        strong { (words::whole(count)) }
                    }
                }
            }
        }
    }
}

fn experiments(view: &View, experiments: &[ExperimentView]) -> Markup {
    html! {
        section.card {
            div.top { h2 { "Experiments" } a href=(view.link(frame::EXPERIMENTS.path, &[])) { "All experiments" } }
            ul.rows {
                @for experiment in experiments.iter().take(GLANCE) { (parts::experiments::row(view, experiment)) }
            }
        }
    }
}

fn activity(view: &View, latest: &[Row]) -> Markup {
    html! {
        section.card {
            div.top { h2 { "Latest activity" } a href=(view.link(frame::ACTIVITY.path, &[])) { "All activity" } }
            ul.rows {
                @for Row { action, opportunity } in latest {
                    li.undone[action.undone] {
                        p.summary.clamp { (view.text(&action.summary)) }
                        (actions::its_opportunity(view, action, opportunity.as_ref()))
                        p.meta {
                            @if action.undone { span.tag { "Undone" } }
                            (actions::byline(view, action))
                        }
                    }
                }
            }
        }
    }
}
