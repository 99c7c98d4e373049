//! One short link: its figures, what came through it, and the ways to mend it.

use futures_util::future::try_join;
use maud::{Markup, html};

use crate::calls::views::{ExperimentView, LinkView};
use crate::console::controls::hidden;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::log_form::customer_field;
use crate::console::parts::{self, corrections, links};
use crate::console::records::{self, Record};
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::console::words;
use crate::domain::access::credential::Scope;
use crate::domain::experiment::Metric;
use crate::domain::limits::{ChannelName, Note, OutcomeType, Title, Unit};
use crate::error::Result;

pub struct Link;

impl Page for Link {
    const SECTION: Section = frame::LINKS;
    type Data = (LinkView, Vec<ExperimentView>);

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        try_join(records::read::<LinkView>(request, request.id()), records::current_experiments(request)).await
    }

    fn render(view: &View, (link, experiments): &Self::Data) -> Markup {
        let its_experiment = experiments.iter().find(|it| Some(&it.progress.id) == link.experiment_id.as_ref());
        html! {
            div.subject {
                a.small href=(view.link(frame::LINKS.path, &[])) { "All links" }
                h1 { (view.text(&words::link(link))) }
                (links::meta(view, link))
            }
            // The notice of a new link has just said so.
            @if view.request.notice().is_none() { (links::redirect_warning(view)) }
            div.split {
                div.stack {
                    section.card.stack { (links::figures(view, link)) div.what { (links::addresses(view, link)) } }
                    @if let Some(experiment) = its_experiment {
                        section.card {
                            div.top { h2 { "Its experiment" } }
                            ul.rows { (parts::experiments::row(view, experiment)) }
                        }
                    }
                    @if view.may(Scope::Write) { (log_outcome(view, link, its_experiment)) }
                    (corrections::card(view, &link.corrections))
                }
                div.stack {
                    @if view.may(Scope::Write) { (changes(view, link, experiments)) }
                }
            }
        }
    }
}

/// It starts with the outcome that the link's experiment counts.
fn log_outcome(view: &View, link: &LinkView, experiment: Option<&ExperimentView>) -> Markup {
    let metric = experiment.map(|it| Metric::new(&it.progress.metric, it.unit.as_deref()));
    let counted = metric.filter(|metric| matches!(metric, Metric::Outcome { .. }));
    let kind = counted.as_ref().map_or("signup", Metric::name);
    let unit = counted.as_ref().and_then(Metric::unit).unwrap_or_default();
    let form = view.form("outcome", "");
    html! {
        section.card.stack {
            h2 { "Log an outcome that came through it" }
            (form.around(html! {
                (hidden("link_code", &link.code.0))
                div.fields {
                    (form.field("Outcome", "type").initial(kind).required().text(OutcomeType::LIMIT))
                    (form.field("Value", "value").number())
                    (form.field("Unit", "unit").initial(unit).example("usd").text(Unit::LIMIT))
                }
                div.fields { (customer_field(&form)) (form.field("Date, if not today", "occurred_at").date()) }
                p.muted.small {
                    "The customer is your own id for the buyer, and is stored as you type it. "
                    "Their later outcomes that name no link are credited to this one, if it was their first."
                }
                (form.field("What happened", "summary").example("Optional. No personal data.").text(Note::LIMIT))
                div { button.primary { "Log outcome" } }
            }))
        }
    }
}

fn changes(view: &View, link: &LinkView, experiments: &[ExperimentView]) -> Markup {
    let seen = link.snapshot();
    let form = view.form_on("edit-link", &seen);
    html! {
        section.card.stack {
            h2 { "Change" }
            (form.around(html! {
                (form.field("Title", "title").text(Title::LIMIT))
                (form.field("Channel", "channel").text(ChannelName::LIMIT))
                (links::credit_fields(view, &form, experiments))
                div { button { "Save" } }
            }))
            @if link.closed {
                (view.form_on("reopen-link", &seen).button("Reopen this link", "slim"))
            } @else {
                (view.form_on("end-link", &seen).button("End this link", "slim"))
            }
            (parts::erase_link(view, &link.code.0, "Erase this link…", "danger small"))
        }
    }
}
