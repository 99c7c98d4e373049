//! What each agent and person wrote, with undo.

use std::collections::BTreeSet;

use futures_util::future::try_join;
use maud::{Markup, html};

use crate::calls::views::ExperimentView;
use crate::console::controls::Field;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::{self, actions};
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::console::{choices, records};
use crate::domain::access::credential::MAX_NAME;
use crate::error::Result;
use crate::tools::list_actions::{ListActions, Output, Row};

const FILTERS: [&str; 3] = ["by", "experiment_id", "since"];

pub struct Activity;

impl Page for Activity {
    const SECTION: Section = frame::ACTIVITY;
    const KEEPS: &[&str] = &["by", "experiment_id", "since", "cursor", "limit"];
    type Data = (Output, Vec<ExperimentView>);

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        try_join(request.call::<ListActions>(request.listing(Self::KEEPS)), records::current_experiments(request)).await
    }

    fn render(view: &View, (list, experiments): &Self::Data) -> Markup {
        let is_filtered = FILTERS.iter().any(|name| view.request.query.given(name).is_some());
        let next_cursor = list.next_cursor.as_deref();
        html! {
            (parts::heading("Activity", "What agents and people logged, the latest first.", parts::log_button(view)))
            (parts::filters(view, frame::ACTIVITY.path, is_filtered, filters(view, &list.actions, experiments)))
            section.card {
                ol.rows { @for row in &list.actions { (actions::row(view, &row.action, row.opportunity.as_ref())) } }
                @if is_filtered {
                    (parts::search_pager(view, list.actions.len(), next_cursor))
                } @else {
                    @if list.actions.is_empty() {
                        (parts::empty("Nothing here", "Each action that is logged appears here, and can be undone."))
                    }
                    (parts::pager(view, next_cursor, "Older"))
                }
            }
        }
    }
}

fn filters(view: &View, rows: &[Row], experiments: &[ExperimentView]) -> Markup {
    let agents: BTreeSet<_> = rows.iter().map(|row| &row.action.credential).collect();
    html! {
        (Field::filter(view, "Agent or person", "by").example("Anyone").list("agents").text(MAX_NAME))
        datalist #agents { @for agent in agents { option value=(agent) {} } }
        (Field::filter(view, "Experiment", "experiment_id").select(choices::experiments(view, "Any", experiments)))
        (Field::filter(view, "Happened since", "since").date())
    }
}
