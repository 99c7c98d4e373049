//! Experiments, each against the pace that it needs.

use futures_util::future::try_join;
use maud::{Markup, html};
use serde_json::json;

use crate::calls::views::ExperimentView;
use crate::console::controls::Choice;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::{self, experiments};
use crate::console::request::{PageRequest, ROWS};
use crate::console::view::View;
use crate::console::{charts, records};
use crate::domain::access::credential::Scope;
use crate::domain::figures::OTHER;
use crate::domain::limits::{OutcomeType, Title, Unit};
use crate::error::Result;
use crate::tools::get_briefing::GetBriefing;
use crate::tools::list_experiments::ListExperiments;

/// What any project can count. The outcome types that it has logged are offered after these.
const METRICS: [(&str, &str); 7] = [
    ("replied", "People who reply"),
    ("contacted", "People contacted"),
    ("willing_to_talk", "People willing to talk"),
    ("converted", "People who convert"),
    ("clicks", "Clicks on its links"),
    ("signup", "Sign-ups"),
    ("purchase", "Purchases"),
];

pub struct Experiments;

pub struct Data {
    experiments: Vec<ExperimentView>,
    next_cursor: Option<String>,
    outcome_types: Vec<String>,
}

impl Page for Experiments {
    const SECTION: Section = frame::EXPERIMENTS;
    const KEEPS: &[&str] = &["all", "cursor"];
    type Data = Data;

    async fn read(request: &PageRequest) -> Result<Data> {
        let briefing = request.call::<GetBriefing>(json!({ "limit": 1 }));
        let ((experiments, next_cursor), briefing) = try_join(one_page(request), briefing).await?;
        let outcome_types = briefing.outcomes.into_iter().map(|outcome| outcome.kind).collect();
        Ok(Data { experiments, next_cursor, outcome_types })
    }

    fn render(view: &View, data: &Data) -> Markup {
        let shows_all = view.request.query.given("all").is_some();
        let legend = html! { @if !data.experiments.is_empty() { (charts::pace_legend()) } };
        html! {
            (parts::heading("Experiments", "A target, a deadline, and whether the pace will get there.", legend))
            @if view.may(Scope::Write) { div.card.opener { (start(view, &data.outcome_types)) } }
            p.meta {
                @if shows_all {
                    "All of them, the latest deadline first."
                    a href=(view.link(frame::EXPERIMENTS.path, &[])) { "Only current ones" }
                } @else {
                    "Running, or ended in the last 7 days. The nearest deadline is first."
                    a href=(view.link(frame::EXPERIMENTS.path, &[("all", "true")])) { "Older ones too" }
                }
            }
            @if data.experiments.is_empty() {
                div.card { (parts::empty("None here", "Try one: 10 replies from Reddit threads in 14 days.")) }
            }
            div.tiles {
                @for experiment in &data.experiments {
                    (experiments::card(view, experiment, experiments::name_link(view, experiment)))
                }
            }
            (parts::pager(view, data.next_cursor.as_deref(), "More"))
        }
    }
}

/// The experiments to show, and the cursor of the next page.
async fn one_page(request: &PageRequest) -> Result<(Vec<ExperimentView>, Option<String>)> {
    if request.query.given("all").is_some() {
        let list = request.call::<ListExperiments>(request.listing(&["cursor"])).await?;
        return Ok((list.experiments, list.next_cursor));
    }
    let current = records::current_experiments(request).await?;
    let (shown, next_cursor) = request.page_of(&current, ROWS);
    Ok((shown.to_vec(), next_cursor))
}

fn metrics(view: &View, outcome_types: &[String]) -> Vec<Choice> {
    let mut choices: Vec<_> = METRICS.iter().map(|(metric, label)| (metric.to_string(), label.to_string())).collect();
    for kind in outcome_types {
        if kind != OTHER && choices.iter().all(|(metric, _)| metric != kind) {
            choices.push((kind.clone(), format!("Outcome: {}", view.text(kind))));
        }
    }
    choices
}

fn start(view: &View, outcome_types: &[String]) -> Markup {
    let form = view.form("experiment", "");
    let fields = html! {
        (form.field("What are you trying?", "name").example("Answer CRM threads on Reddit")
            .required().text(Title::LIMIT))
        div.fields {
            (form.field("What counts", "metric").select(metrics(view, outcome_types)))
            (form.field("Or another outcome", "other_metric").example("demo_booked").text(OutcomeType::LIMIT))
            (form.field("Unit, to sum an outcome’s values", "unit").example("usd").text(Unit::LIMIT))
        }
        div.fields {
            (form.field("Target", "target").required().number())
            (form.field("Days", "days").initial("14").number())
            (form.field("Or a deadline", "deadline").date())
        }
        div { button.primary { "Start" } }
    };
    form.folded("Start an experiment", fields)
}
