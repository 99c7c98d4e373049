//! An experiment's score and pace.

use maud::{Markup, html};

use crate::calls::views::ExperimentView;
use crate::console::charts::{self, Course};
use crate::console::view::View;
use crate::console::{frame, paths, words};
use crate::domain::experiment::Status;
use crate::domain::experiment::pace::Outlook;

pub fn name_link(view: &View, experiment: &ExperimentView) -> Markup {
    let address = view.link(&paths::experiment(&experiment.progress.id), &[]);
    html! { a.name href=(address) { (view.text(&experiment.name)) } }
}

/// "3 of 10 · replied".
fn score(view: &View, experiment: &ExperimentView) -> Markup {
    html! { strong { (words::progress(experiment)) } " " (view.text(&words::goal(experiment))) }
}

/// The class of its colour.
fn colour(experiment: &ExperimentView) -> &'static str {
    match (experiment.status, experiment.outlook) {
        (Status::Met, _) | (_, Some(Outlook::OnPace)) => "good",
        (_, Some(Outlook::Behind)) => "warn",
        (Status::Missed, _) => "bad",
        _ => "plain",
    }
}

fn outlook(experiment: &ExperimentView) -> Markup {
    html! { span class={ "tag " (colour(experiment)) } { (words::outlook(experiment)) } }
}

pub fn row(view: &View, experiment: &ExperimentView) -> Markup {
    let pace = Course::of(experiment, view.calendar.now);
    let mark = (experiment.status == Status::Running).then_some(pace.elapsed);
    html! {
        li {
            div.top { h3 { (name_link(view, experiment)) } (outlook(experiment)) }
            (charts::bar(colour(experiment), pace.done, mark))
            p.meta.apart {
                span { (score(view, experiment)) }
                span { "Deadline: " (view.calendar.day(experiment.progress.deadline_at.0)) }
            }
        }
    }
}

pub fn card(view: &View, experiment: &ExperimentView, title: Markup) -> Markup {
    let pace = Course::of(experiment, view.calendar.now);
    let only_this = [("experiment_id", experiment.progress.id.0.as_str())];
    html! {
        section.card.stack {
            div {
                div.top { h2 { (title) } (outlook(experiment)) }
                p.score { (score(view, experiment)) }
            }
            figure {
                (pace.picture(colour(experiment), experiment.status == Status::Running))
                figcaption.meta.apart {
                    span { (view.calendar.day(experiment.created_at.0)) }
                    span { "Deadline: " (view.time(experiment.progress.deadline_at.0)) }
                }
            }
            dl.figures {
                div { dt { "So far" } dd { (words::per_day(experiment.pace_so_far)) } }
                @if let Some(needed) = experiment.pace_needed {
                    div { dt { "Needed from now" } dd { (words::per_day(needed)) } }
                }
            }
            p.meta {
                a href=(view.link(frame::OPPORTUNITIES.path, &only_this)) { "Its opportunities" }
                a href=(view.link(frame::ACTIVITY.path, &only_this)) { "Its actions" }
            }
        }
    }
}
