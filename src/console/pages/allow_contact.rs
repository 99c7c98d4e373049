//! The question before a request to stop is lifted.

use maud::{Markup, html};
use serde_json::json;

use crate::calls::views::Named;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::{self, advice, opportunities};
use crate::console::paths;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::domain::people::advice::Verdict;
use crate::error::{Error, Result};
use crate::tools::get_opportunity::{GetOpportunity, Output};

pub struct AllowContact;

impl Page for AllowContact {
    const SECTION: Section = frame::OPPORTUNITIES;
    type Data = (Named, Output);

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        let mut found = request.call::<GetOpportunity>(json!({ "opportunity_id": request.id(), "limit": 1 })).await?;
        let opportunity = found.opportunity.take().ok_or_else(Error::opportunity_not_found)?;
        Ok((opportunity.brief.named, found))
    }

    fn render(view: &View, (named, found): &Self::Data) -> Markup {
        let way_back = view.link(&paths::opportunity(&named.id), &[]);
        html! {
            section.question.card.stack.narrow {
                h1 { "Allow contact again?" }
                p.note { (opportunities::name(view, named)) }
                @if found.advice.verdict != Verdict::DoNotContact {
                    p { "No request to stop holds for them. " a href=(way_back) { "Back to the opportunity" } }
                } @else {
                    (advice::what_lifting_does())
                    @if let Some(person) = &found.person {
                        (advice::person_heading(view, Some(person)))
                        (advice::threads(view, person, Some(named)))
                    }
                    @let answers = parts::answers("Allow contact", &way_back);
                    (parts::for_admin(view, view.form("allow-contact", &named.id.0).around(answers)))
                }
            }
        }
    }
}
