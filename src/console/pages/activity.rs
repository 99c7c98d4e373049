//! What each credential wrote, with undo.

use maud::{Markup, html};

use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::error::Result;
use crate::tools::list_actions::{ListActions, Output};

pub struct Activity;

impl Page for Activity {
    const SECTION: Section = frame::ACTIVITY;
    const KEEPS: &[&str] = &["experiment_id", "cursor", "limit"];
    type Data = Output;

    async fn read(request: &PageRequest) -> Result<Output> {
        request.call::<ListActions>(request.listing(Self::KEEPS)).await
    }

    fn render(view: &View, Output { actions, next_cursor }: &Output) -> Markup {
        let is_filtered = view.request.query.given("experiment_id").is_some();
        html! {
            (parts::heading("Activity", "What each agent and person wrote, the latest first.", parts::log_button(view)))
            @if is_filtered {
                p.notice.small {
                    "Only one experiment’s actions. " a href=(view.link(frame::ACTIVITY.path, &[])) { "Show all" }
                }
            }
            section.card {
                ol.rows { @for row in actions { (parts::action(view, &row.action, row.opportunity.as_ref())) } }
                @if is_filtered {
                    (parts::search_pager(view, actions.len(), next_cursor.as_deref()))
                } @else {
                    @if actions.is_empty() {
                        (parts::empty("Nothing here", "Each action that is logged appears here, and can be undone."))
                    }
                    (parts::pager(view, next_cursor.as_deref(), "Older"))
                }
            }
        }
    }
}
