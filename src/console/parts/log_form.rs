//! The form that logs an action by hand.

use maud::{Markup, html};

use crate::console::choices::{self, Choices};
use crate::console::controls::Form;
use crate::console::snapshot::Snapshot;
use crate::console::view::View;
use crate::domain::limits::{AuthorName, ChannelName, CustomerId, Nickname, Note, OutcomeType, Title, Unit, Variant};

const DIRECTIONS: [(&str, &str); 3] = [("", "Neither"), ("out", "We wrote"), ("in", "They wrote")];

/// With no `opportunity`, it asks whom the action concerns.
pub fn log_form(view: &View, opportunity: Option<&Snapshot>, choices: &Choices) -> Markup {
    let form = match opportunity {
        Some(seen) => view.form_on("log", seen),
        None => view.form("log", ""),
    };
    form.around(html! {
        (form.field("What happened", "summary")
            .example("One sentence. No private messages or personal data.").required().lines(Note::LIMIT))
        @if opportunity.is_none() {
            div.fields {
                (form.field("URL of the post or profile", "url").example("https://").text(2000))
                (form.field("Or a nickname", "contact").example("For someone with no URL").text(Nickname::LIMIT))
            }
            div.fields {
                (form.field("Title, if it is new", "title").text(Title::LIMIT))
                (author_field(&form))
            }
        }
        div.fields {
            (form.field("Who wrote", "direction").select(DIRECTIONS))
            (form.field("Kind", "kind").example("comment, dm, email").text(50))
            (form.field("Stage", "stage").select(choices::stages_of_an_action()))
            (form.field("Next follow-up", "next_followup").date())
        }
        p.muted.small {
            "By who wrote: our first message makes it Contacted, and their reply to us makes it Replied. "
            "It never moves back."
        }
        (form.field("They asked not to be contacted again", "do_not_contact").checkbox())
        details.fold open[form.has_come_back()] {
            summary { "Date, experiment, link, outcome and note" }
            div.stack {
                div.fields {
                    (form.field("Date, if not today", "occurred_at").date())
                    (form.field("Channel", "channel").example("reddit").text(ChannelName::LIMIT))
                    (form.field("URL of what you published", "action.url").example("https://").text(2000))
                }
                div.fields {
                    @if opportunity.is_some() { (author_field(&form)) }
                    (form.field("Variant", "variant").example("Which opening it was").text(Variant::LIMIT))
                    (form.field("Experiment", "experiment_id")
                        .select(choices::open_experiments(view, &choices.experiments)))
                    (form.field("Link", "link_code").select(choices::links(view, &choices.links)))
                }
                div.fields {
                    (form.field("Outcome", "type").example("signup, purchase").text(OutcomeType::LIMIT))
                    (form.field("Value", "value").number())
                    (form.field("Unit", "unit").example("usd").text(Unit::LIMIT))
                    (customer_field(&form))
                }
                (form.field("Evidence", "evidence").example("How the outcome is known").text(Note::LIMIT))
                (form.field("Note", "note").lines(Note::LIMIT))
            }
        }
        div { button.primary { "Log action" } }
    })
}

pub fn author_field(form: &Form) -> Markup {
    form.field("Author of the post", "author").example("u/anna, or a URL").text(AuthorName::LIMIT)
}

/// It is stored with the outcome as it is typed, so it should be no name or address.
pub fn customer_field(form: &Form) -> Markup {
    form.field("Customer", "customer").example("An id, not a name").text(CustomerId::LIMIT)
}
