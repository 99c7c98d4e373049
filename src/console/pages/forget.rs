//! The question before an opportunity is erased.

use maud::{Markup, html};
use serde_json::json;

use crate::calls::views::OpportunityView;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::domain::access::credential::Scope;
use crate::error::{Error, Result};
use crate::tools::get_opportunity::GetOpportunity;

pub struct Forget;

impl Page for Forget {
    const SECTION: Section = frame::OPPORTUNITIES;
    type Data = OpportunityView;

    async fn read(request: &PageRequest) -> Result<OpportunityView> {
        let found = request.call::<GetOpportunity>(json!({ "opportunity_id": request.id(), "limit": 1 })).await?;
        found.opportunity.ok_or_else(Error::opportunity_not_found)
    }

    fn render(view: &View, OpportunityView { brief, events, .. }: &OpportunityView) -> Markup {
        html! {
            section.card.stack.narrow {
                h1 { "Forget this opportunity?" }
                p.note { (parts::name(view, &brief.named)) }
                p {
                    "This erases it, its " (parts::counted((*events).into(), "action"))
                    " and all that was merged into it, and the figures change to match. "
                    strong { "It can’t be undone." } " Backups and earlier downloads keep their copies."
                }
                div.row {
                    @if view.may(Scope::Admin) {
                        (view.form("forget", &brief.named.id.0).button("Forget for good", "danger"))
                    } @else {
                        p.muted { "Only an admin can do this." }
                    }
                    a.button.quiet href=(view.opportunity_link(&brief.named.id)) { "Keep it" }
                }
            }
        }
    }
}
