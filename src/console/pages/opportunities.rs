//! All opportunities, with filters and search.

use futures_util::future::try_join;
use maud::{Markup, html};

use super::log;
use crate::calls::views::{ExperimentView, OpportunityView};
use crate::console::controls::Field;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::domain::time::days_after;
use crate::error::Result;
use crate::tools::list_opportunities::{ListOpportunities, Output};

pub struct Opportunities;

impl Page for Opportunities {
    const SECTION: Section = frame::OPPORTUNITIES;
    const KEEPS: &[&str] = &["query", "stage", "channel", "experiment_id", "due_before", "cursor"];
    type Data = (Output, Vec<ExperimentView>);

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        try_join(request.call::<ListOpportunities>(request.listing(Self::KEEPS)), log::experiments(request)).await
    }

    fn render(view: &View, (list, experiments): &Self::Data) -> Markup {
        let is_narrowed = Self::KEEPS.iter().any(|name| view.request.query.given(name).is_some());
        html! {
            (parts::heading("Opportunities", "Posts, profiles and people, the newest first.", parts::log_button(view)))
            (filters(view, experiments, is_narrowed))
            section.card {
                ul.rows { @for opportunity in &list.opportunities { (row(view, opportunity)) } }
                @if is_narrowed || !list.opportunities.is_empty() || list.next_cursor.is_some() {
                    (parts::search_pager(view, list.opportunities.len(), list.next_cursor.as_deref()))
                } @else {
                    (parts::empty("No opportunities yet", "Each URL or nickname that is logged appears here."))
                }
            }
        }
    }
}

fn filters(view: &View, experiments: &[ExperimentView], is_narrowed: bool) -> Markup {
    let query = &view.request.query;
    let end_of = |days| view.local(days_after(view.now, days), "%FT23:59:59.999");
    let (tonight, next_week) = (end_of(0.0), end_of(7.0));
    let dues = vec![("", "Any".into()), (&*tonight, "Due by today".into()), (&*next_week, "Due in 7 days".into())];
    let experiments = experiments.iter().map(|experiment| log::experiment_option(view, experiment));
    let experiments = [("", "Any".into())].into_iter().chain(experiments).collect();
    html! {
        form.filters role="search" action=(frame::OPPORTUNITIES.path) {
            @if view.request.project().is_some() { input type="hidden" name="project" value=(view.project.slug); }
            (Field::filter(view, "Search", "query").example("Title, URL or nickname").text(200))
            (Field::filter(view, "Stage", "stage").select([("", "Any")].into_iter().chain(parts::stage_options())))
            (Field::filter(view, "Channel", "channel").example("Any").text(100))
            (Field::filter(view, "Follow-up", "due_before").select(including(dues, query.get("due_before"))))
            (Field::filter(view, "Experiment", "experiment_id")
                .select(including(experiments, query.get("experiment_id"))))
            div.row {
                button { "Search" }
                @if is_narrowed { a.button.quiet href=(view.link(frame::OPPORTUNITIES.path, &[])) { "Clear" } }
            }
        }
    }
}

/// A filter from an old link is shown as what it is, and not as "Any".
fn including<'a>(mut options: Vec<(&'a str, String)>, chosen: &'a str) -> Vec<(&'a str, String)> {
    if options.iter().all(|(value, _)| *value != chosen) {
        options.push((chosen, chosen.to_owned()));
    }
    options
}

fn row(view: &View, OpportunityView { brief, events, counted, .. }: &OpportunityView) -> Markup {
    html! {
        li.opportunity {
            div {
                (parts::name_link(view, &brief.named))
                (parts::last_action(view, brief))
            }
            p.meta { (parts::stage(brief.stage)) @if *counted == Some(true) { span.tag.good { "Counted" } } }
            p.meta { span { (view.text(brief.channel.as_deref().unwrap_or_default())) } }
            p.meta { span { (parts::counted((*events).into(), "action")) } }
            p.meta { (parts::followup(view, brief)) }
        }
    }
}
