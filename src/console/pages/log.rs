//! Logging an action by hand.

use maud::{Markup, html};

use crate::console::choices::Choices;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts;
use crate::console::parts::log_form::log_form;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::domain::access::credential::Scope;
use crate::error::Result;

pub struct Log;

impl Page for Log {
    const SECTION: Section = frame::ACTIVITY;
    type Data = Choices;

    async fn read(request: &PageRequest) -> Result<Choices> {
        Choices::read(request).await
    }

    fn render(view: &View, choices: &Choices) -> Markup {
        html! {
            (parts::heading("Log an action", "Something that you did or saw. growthlog posts nothing.", html! {}))
            section.card.narrow {
                @if view.may(Scope::Write) {
                    (log_form(view, None, choices))
                } @else {
                    (parts::empty("This key only reads", "Sign in with a write key to log an action."))
                }
            }
        }
    }
}
