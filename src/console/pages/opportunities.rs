//! All opportunities, with filters and search.

use futures_util::future::try_join3;
use maud::{Markup, html};

use crate::calls::views::{ExperimentView, OpportunityView};
use crate::console::controls::Field;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::log_form::author_field;
use crate::console::parts::{self, opportunities};
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::console::{choices, records, words};
use crate::domain::access::credential::Scope;
use crate::domain::limits::{ChannelName, Nickname, Note, Title};
use crate::domain::time::days_after;
use crate::error::Result;
use crate::tools::get_due_warnings::{DueWarnings, GetDueWarnings};
use crate::tools::list_opportunities::{ListOpportunities, Output};

pub struct Opportunities;

impl Page for Opportunities {
    const SECTION: Section = frame::OPPORTUNITIES;
    const KEEPS: &[&str] = &["query", "stage", "channel", "experiment_id", "due_before", "cursor"];
    type Data = (Output, Vec<ExperimentView>, DueWarnings);

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        let list = request.call::<ListOpportunities>(request.listing(Self::KEEPS));
        try_join3(list, records::current_experiments(request), due_warnings(request)).await
    }

    fn render(view: &View, (list, experiments, warnings): &Self::Data) -> Markup {
        let is_narrowed = Self::KEEPS.iter().any(|name| view.request.query.given(name).is_some());
        let is_work_list = view.request.query.given("due_before").is_some();
        html! {
            (parts::heading("Opportunities", "Posts, profiles and people, the newest first.", parts::log_button(view)))
            @if view.may(Scope::Write) { div.card.opener { (add(view, experiments)) } }
            (parts::filters(view, frame::OPPORTUNITIES.path, is_narrowed, filters(view, experiments)))
            section.card {
                ul.rows {
                    @for opportunity in &list.opportunities {
                        @if is_work_list {
                            (opportunities::row_with_buttons(view, &opportunity.brief, warnings))
                        } @else {
                            (row(view, opportunity))
                        }
                    }
                }
                @if is_narrowed || !list.opportunities.is_empty() || list.next_cursor.is_some() {
                    (parts::search_pager(view, list.opportunities.len(), list.next_cursor.as_deref()))
                } @else {
                    (parts::empty("No opportunities yet", "Each URL or nickname that is logged appears here."))
                }
            }
        }
    }
}

async fn due_warnings(request: &PageRequest) -> Result<DueWarnings> {
    if request.query.given("due_before").is_none() {
        return Ok(DueWarnings::default());
    }
    request.call::<GetDueWarnings>(request.query.arguments(&["due_before"])).await
}

/// The value of `due_before` for all that is due within this many days after today.
pub fn due_within(view: &View, days: f64) -> String {
    format!("{}T23:59:59.999", view.calendar.iso_date(days_after(view.calendar.now, days)))
}

fn filters(view: &View, experiments: &[ExperimentView]) -> Markup {
    let dues = [(String::new(), "Any"), (due_within(view, 0.0), "By today"), (due_within(view, 7.0), "In 7 days")];
    html! {
        (Field::filter(view, "Search", "query").example("Title, URL or nickname").text(200))
        (Field::filter(view, "Stage", "stage").select(choices::stages(Some("Any"))))
        (Field::filter(view, "Channel", "channel").example("Any").text(ChannelName::LIMIT))
        (Field::filter(view, "Follow-up", "due_before").select(dues))
        (Field::filter(view, "Experiment", "experiment_id").select(choices::experiments(view, "Any", experiments)))
    }
}

fn row(view: &View, opportunity: &OpportunityView) -> Markup {
    let brief = &opportunity.brief;
    html! {
        li.opportunity {
            div { (opportunities::name_link(view, &brief.named)) (opportunities::last_action(view, brief)) }
            p.meta {
                (opportunities::stage(brief.stage))
                @if opportunity.counted == Some(true) { span.tag.good { "Counted" } }
            }
            p.meta { span { (view.text(brief.channel.as_deref().unwrap_or_default())) } }
            p.meta { span { (words::counted(opportunity.events.into(), "action")) } }
            p.meta { (opportunities::followup(view, brief)) }
        }
    }
}

fn add(view: &View, experiments: &[ExperimentView]) -> Markup {
    let form = view.form("opportunity", "");
    let fields = html! {
        div.fields {
            (form.field("URL of the post or profile", "url").example("https://").text(2000))
            (form.field("Or a nickname", "contact").example("For someone with no URL").text(Nickname::LIMIT))
        }
        div.fields { (form.field("Title", "title").text(Title::LIMIT)) (author_field(&form)) }
        div.fields {
            (form.field("Its channel", "channel").example("reddit").text(ChannelName::LIMIT))
            (form.field("Next follow-up", "next_followup").date())
            (form.field("Its experiment", "experiment_id").select(choices::open_experiments(view, experiments)))
        }
        (form.field("Note", "note").lines(Note::LIMIT))
        div { button.primary { "Add" } }
    };
    form.folded("Add one to come back to", fields)
}
