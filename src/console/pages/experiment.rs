//! One experiment: how it is doing, what feeds it, and the ways to mend it.

use futures_util::future::{join, try_join};
use maud::{Markup, html};
use serde_json::json;

use crate::calls::views::{ExperimentView, LinkView};
use crate::console::choices;
use crate::console::controls::hidden;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::{corrections, experiments, links, reports};
use crate::console::records::{self, Record};
use crate::console::request::{PageRequest, ROWS};
use crate::console::view::View;
use crate::domain::access::credential::Scope;
use crate::domain::experiment::{Metric, Status};
use crate::domain::limits::Title;
use crate::domain::report::Grouping;
use crate::error::Result;
use crate::tools::get_report::{GetReport, Output as Report};
use crate::tools::list_links::{ListLinks, Output as Links};
use crate::web::explain;

/// How many of the project's latest links are searched for this experiment's.
const LINKS_SEARCHED: usize = 100;

pub struct Experiment;

impl Page for Experiment {
    const SECTION: Section = frame::EXPERIMENTS;
    /// A report can be refused, and the rest of the page does without it.
    type Data = (ExperimentView, Links, Result<Report>);

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        let links = request.call::<ListLinks>(json!({ "limit": LINKS_SEARCHED }));
        let report = request.call::<GetReport>(json!({ "experiment_id": request.id(), "by": "variant" }));
        let (own, report) = join(try_join(records::read::<ExperimentView>(request, request.id()), links), report).await;
        let (experiment, links) = own?;
        Ok((experiment, links, report))
    }

    fn render(view: &View, (experiment, latest_links, report): &Self::Data) -> Markup {
        html! {
            div.subject {
                a.small href=(view.link(frame::EXPERIMENTS.path, &[])) { "All experiments" }
                h1 { (view.text(&experiment.name)) }
                p.muted { (what_counts(experiment)) }
            }
            div.split {
                div.stack {
                    (experiments::card(view, experiment, html! { "Progress" }))
                    (its_links(view, experiment, latest_links))
                    (corrections::card(view, &experiment.corrections))
                }
                div.stack {
                    @if view.may(Scope::Write) { (changes(view, experiment)) }
                }
            }
            (variants(view, report))
        }
    }
}

fn what_counts(experiment: &ExperimentView) -> &'static str {
    match Metric::new(&experiment.progress.metric, experiment.unit.as_deref()) {
        Metric::Stage(_) => "It counts its opportunities that reach this stage. Choose it when you log an action.",
        Metric::Clicks => "It counts clicks on its links, and on the links of its opportunities.",
        Metric::Outcome { .. } => {
            "It counts outcomes that are logged with it, on its opportunities or through its links."
        }
    }
}

fn variants(view: &View, report: &Result<Report>) -> Markup {
    html! {
        section.card {
            div.top { h2 { "Its variants" } }
            @match report {
                Ok(report) if reports::has_variants(&report.rows) => {
                    p.muted.small { "The reply rate of those first contacted while it ran, with its 95% interval." }
                    (reports::rates(view, Grouping::Variant, &report.rows))
                }
                Ok(_) => p.muted { "None yet. Give each first contact a variant, and their reply rates are compared here." },
                Err(error) => p.muted { (explain::error(error)) },
            }
        }
    }
}

fn its_links(view: &View, experiment: &ExperimentView, latest: &Links) -> Markup {
    let id = &experiment.progress.id;
    let own: Vec<&LinkView> = latest.links.iter().filter(|link| link.experiment_id.as_ref() == Some(id)).collect();
    html! {
        section.card.stack {
            div.top { h2 { "Its links" } a href=(view.link(frame::LINKS.path, &[])) { "All links" } }
            @if own.is_empty() {
                p.muted { "None yet. Make one here, or choose this experiment on a link’s own page." }
            } @else {
                ul.rows { @for link in own.iter().take(ROWS) { (links::row(view, link)) } }
            }
            @if own.len() > ROWS || latest.next_cursor.is_some() {
                p.muted.small { "Only the latest links are shown here. Older ones count all the same." }
            }
            @if view.may(Scope::Write) && choices::is_open(view, experiment) {
                (links::new_link_form(view, "Make a link for it", |_| hidden("experiment_id", &id.0)))
            }
        }
    }
}

fn changes(view: &View, experiment: &ExperimentView) -> Markup {
    let seen = experiment.snapshot();
    let form = view.form_on("edit-experiment", &seen);
    html! {
        section.card.stack {
            h2 { "Change" }
            (form.around(html! {
                (form.field("Name", "name").required().text(Title::LIMIT))
                div.inline { (form.field("Target", "target").required().number()) button { "Save" } }
            }))
            @match experiment.status {
                Status::Running => (view.form_on("cancel-experiment", &seen).button("Cancel this experiment", "slim")),
                Status::Cancelled => {
                    (view.form_on("reopen-experiment", &seen).button("Reopen this experiment", "slim"))
                }
                Status::Met | Status::Missed => {}
            }
        }
    }
}
