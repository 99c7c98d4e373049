//! One action, and the way to mend its words.

use maud::{Markup, html};

use crate::calls::views::{ActionView, Named};
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::{self, actions, corrections};
use crate::console::paths;
use crate::console::records::{self, Record};
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::domain::access::credential::Scope;
use crate::domain::limits::Note;
use crate::error::Result;

pub struct Action;

impl Page for Action {
    const SECTION: Section = frame::ACTIVITY;
    /// With the opportunity that it counts in.
    type Data = (ActionView, Option<Named>);

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        let mut found = records::find(request, request.id()).await?;
        let opportunity = found.opportunity.take().map(|opportunity| opportunity.brief.named);
        Ok((ActionView::among(found)?, opportunity))
    }

    fn render(view: &View, (action, opportunity): &Self::Data) -> Markup {
        html! {
            div.subject { a.small href=(view.link(frame::ACTIVITY.path, &[])) { "All activity" } h1 { "An action" } }
            div.stack.narrow {
                section.card.stack.undone[action.undone] {
                    (actions::description(view, action, opportunity.as_ref()))
                    div.row {
                        (parts::undo_button(view, &action.id, action.undone))
                        (parts::erase_link(view, &action.id.0, "Erase…", "button slim quiet"))
                        (forget_customer(view, action))
                    }
                }
                @if view.may(Scope::Write) { (edit(view, action)) }
                (corrections::card(view, &action.corrections))
            }
        }
    }
}

fn forget_customer(view: &View, action: &ActionView) -> Markup {
    let has_customer = action.outcome.as_ref().is_some_and(|outcome| outcome.customer.is_some());
    let question = view.link(paths::FORGET_CUSTOMER, &[("action", &action.id.0)]);
    html! {
        @if has_customer && view.may(Scope::Admin) { a.button.slim.quiet href=(question) { "Forget this customer…" } }
    }
}

fn edit(view: &View, action: &ActionView) -> Markup {
    let seen = action.snapshot();
    let form = view.form_on("edit-action", &seen);
    html! {
        section.card.stack {
            h2 { "Edit" }
            (form.around(html! {
                (form.field("What happened", "summary").required().lines(Note::LIMIT))
                (form.field("Note", "note").lines(Note::LIMIT))
                p.muted.small { "To change anything else, undo the action and log it again." }
                div { button { "Save" } }
            }))
        }
    }
}
