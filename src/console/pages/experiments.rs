//! Experiments, each against the pace that it needs.

use maud::{Markup, html};

use crate::calls::views::ExperimentView;
use crate::console::charts::{self, Pace};
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::domain::access::credential::Scope;
use crate::domain::experiment::Status;
use crate::error::Result;
use crate::tools::list_experiments::{ListExperiments, Output};

pub struct Experiments;

impl Page for Experiments {
    const SECTION: Section = frame::EXPERIMENTS;
    const KEEPS: &[&str] = &["cursor"];
    type Data = Output;

    async fn read(request: &PageRequest) -> Result<Output> {
        request.call::<ListExperiments>(request.listing(Self::KEEPS)).await
    }

    fn render(view: &View, list: &Output) -> Markup {
        let legend = if list.experiments.is_empty() {
            html! {}
        } else {
            charts::pace_legend()
        };
        html! {
            (parts::heading("Experiments", "A target, a deadline, and whether the pace will get there.", legend))
            @if view.may(Scope::Write) { div.card.opener { (start(view)) } }
            @if list.experiments.is_empty() {
                div.card { (parts::empty("No experiments yet", "Try one: 10 replies from Reddit threads in 14 days.")) }
            }
            div.tiles { @for experiment in &list.experiments { (tile(view, experiment)) } }
            (parts::pager(view, list.next_cursor.as_deref(), "Older"))
        }
    }
}

fn tile(view: &View, experiment: &ExperimentView) -> Markup {
    let (progress, pace) = (&experiment.progress, Pace::of(experiment, view.now));
    let ((outlook, class), is_running) = (charts::outlook(experiment, &pace), experiment.status == Status::Running);
    let only = [("experiment_id", progress.id.0.as_str())];
    html! {
        section.card.stack {
            div {
                div.top { h2 { (view.text(&experiment.name)) } span class={ "tag " (class) } { (outlook) } }
                p.score { (parts::score(view, experiment)) }
            }
            figure {
                (pace.picture(class, is_running))
                figcaption.meta.apart {
                    span { (view.day(experiment.created_at.0)) }
                    span { "Deadline: " (view.time(progress.deadline_at.0)) }
                }
            }
            dl.figures {
                div { dt { "So far" } dd { (per_day(experiment.pace_so_far)) } }
                @if let Some(needed) = experiment.pace_needed {
                    div { dt { "Needed from now" } dd { (per_day(needed)) } }
                }
            }
            p.meta {
                a href=(view.link(frame::OPPORTUNITIES.path, &only)) { "Its opportunities" }
                a href=(view.link(frame::ACTIVITY.path, &only)) { "Its actions" }
            }
            @if is_running && view.may(Scope::Write) {
                (view.form("close", &progress.id.0).folded("Cancel early", html! {
                    div { button.slim.danger { "Cancel it for good" } }
                }))
            }
        }
    }
}

fn per_day(pace: f64) -> String {
    format!("{} a day", (pace * 100.0).round() / 100.0)
}

fn start(view: &View) -> Markup {
    let form = view.form("experiment", "");
    form.folded("Start an experiment", html! {
        (form.field("What are you trying?", "name").example("FormResult CRM threads on Reddit").required().text(200))
        div.fields {
            (form.field("What counts", "metric").example("replied, clicks, signup").list("metrics").required().text(60))
            (form.field("Target", "target").required().number())
            (form.field("Unit, to sum values", "unit").example("usd").text(20))
            (form.field("Days", "days").initial("14").number())
        }
        datalist #metrics {
            @for metric in ["contacted", "replied", "willing_to_talk", "converted", "clicks"] {
                option value=(metric) {}
            }
        }
        div { button.primary { "Start" } }
    })
}
