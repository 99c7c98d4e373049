//! The question before an opportunity, an action, a correction or a link is erased.

use maud::{Markup, html};

use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::{self, corrections};
use crate::console::request::PageRequest;
use crate::console::snapshot::Snapshot;
use crate::console::view::View;
use crate::console::{records, words};
use crate::error::{Code, Error, Result};
use crate::tools::get_record::FoundRecord;

pub struct Forget;

impl Page for Forget {
    const SECTION: Section = frame::OPPORTUNITIES;
    type Data = (FoundRecord, Snapshot);

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        let found = records::find(request, request.id()).await?;
        let is_merge = request.id().starts_with("act_") && found.action.is_none();
        if found.correction.is_none() && (found.experiment.is_some() || is_merge) {
            return Err(Error::new(404, Code::InvalidRequest, "That is nothing that can be erased."));
        }
        let snapshot = records::snapshot(&found)?;
        Ok((found, snapshot))
    }

    fn render(view: &View, (found, record): &Self::Data) -> Markup {
        let (title, button, what_goes) = wording(view, found);
        let consequences = html! { (what_goes) p { "Backups and earlier downloads keep their copies." } };
        let answers = parts::answers(button, &view.link(&record.path, &[]));
        let form = parts::for_admin(view, view.form("forget", view.request.id()).around(answers));
        parts::question(title, &record.name, consequences, form)
    }
}

/// The question, the label of its button, and what will be erased.
fn wording(view: &View, found: &FoundRecord) -> (&'static str, &'static str, Markup) {
    if let Some(correction) = &found.correction {
        let what_goes = html! {
            div.what { (corrections::changes(view, correction)) }
            p { "This takes the change back, and erases its text." }
        };
        return ("Erase this change?", "Erase for good", what_goes);
    }
    if found.action.is_some() {
        let what_goes = html! { p { "This erases the action and all of its text, and the figures change to match." } };
        return ("Erase this action?", "Erase for good", what_goes);
    }
    if let Some(opportunity) = &found.opportunity {
        let what_goes = html! {
            p {
                "This erases it, its " (words::counted(opportunity.events.into(), "action"))
                ", all that was merged into it and the links that were made for it. The figures change to match."
            }
        };
        return ("Forget this opportunity?", "Forget for good", what_goes);
    }
    let what_goes = html! { p { "The short link stops working, and its title, target and clicks are erased." } };
    ("Erase this link?", "Erase for good", what_goes)
}
