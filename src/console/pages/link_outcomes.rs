//! The outcomes that came through one link.

use futures_util::future::try_join;
use maud::{Markup, html};

use crate::calls::views::LinkView;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::{self, actions};
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::console::{paths, records, words};
use crate::error::Result;
use crate::tools::list_actions::Output;
use crate::tools::list_link_outcomes::ListLinkOutcomes;

pub struct LinkOutcomes;

impl Page for LinkOutcomes {
    const SECTION: Section = frame::LINKS;
    const KEEPS: &[&str] = &["cursor", "limit"];
    type Data = (LinkView, Output);

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        let mut arguments = request.listing(&["cursor"]);
        arguments["link_code"] = request.id().into();
        try_join(records::read::<LinkView>(request, request.id()), request.call::<ListLinkOutcomes>(arguments)).await
    }

    fn render(view: &View, (link, list): &Self::Data) -> Markup {
        html! {
            div.subject {
                a.small href=(view.link(&paths::link(&link.code), &[])) { "Back to the link" }
                h1 { (words::counted(link.outcomes.into(), "outcome")) " through " (view.text(&words::link(link))) }
            }
            section.card {
                ol.rows { @for row in &list.actions { (actions::row(view, &row.action, row.opportunity.as_ref())) } }
                (parts::search_pager(view, list.actions.len(), list.next_cursor.as_deref()))
            }
        }
    }
}
