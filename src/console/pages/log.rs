//! Logging an action by hand.

use maud::{Markup, html};
use serde_json::json;

use crate::calls::views::ExperimentView;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts;
use crate::console::request::{PageRequest, ROWS};
use crate::console::view::View;
use crate::domain::access::credential::Scope;
use crate::domain::experiment::Status;
use crate::domain::text::excerpt;
use crate::error::Result;
use crate::tools::list_experiments::ListExperiments;

pub struct Log;

impl Page for Log {
    const SECTION: Section = frame::ACTIVITY;
    type Data = Vec<ExperimentView>;

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        experiments(request).await
    }

    fn render(view: &View, experiments: &Self::Data) -> Markup {
        html! {
            (parts::heading("Log an action", "Something that you did or saw. growthlog posts nothing.", html! {}))
            section.card.narrow {
                @if view.may(Scope::Write) {
                    (form(view, "", experiments))
                } @else {
                    (parts::empty("This key only reads", "Sign in with a write key to log an action."))
                }
            }
        }
    }
}

/// The latest ones, to choose from.
pub async fn experiments(request: &PageRequest) -> Result<Vec<ExperimentView>> {
    Ok(request.call::<ListExperiments>(json!({ "limit": ROWS })).await?.experiments)
}

pub fn experiment_option<'a>(view: &View, experiment: &'a ExperimentView) -> (&'a str, String) {
    (&experiment.progress.id.0, excerpt(&experiment.name, view.room.min(60)))
}

/// With no `opportunity`, it asks whom the action concerns.
pub fn form(view: &View, opportunity: &str, experiments: &[ExperimentView]) -> Markup {
    let form = view.form("log", opportunity);
    let open = experiments.iter().filter(|it| it.status != Status::Cancelled && it.progress.deadline_at.0 > view.now);
    let experiments = [("", "None".to_owned())].into_iter().chain(open.map(|it| experiment_option(view, it)));
    form.around(html! {
        (form.field("What happened", "summary")
            .example("One sentence. No private messages or personal data.").required().lines(2000))
        @if opportunity.is_empty() {
            div.fields {
                (form.field("URL of the post or profile", "url").example("https://").text(2000))
                (form.field("Or a nickname", "contact").example("For someone with no URL").text(100))
            }
            (form.field("Title, if it is new", "title").text(200))
        }
        div.fields {
            (form.field("Kind", "kind").example("comment, dm, email").text(50))
            (form.field("Stage", "stage").select([("", "Unchanged")].into_iter().chain(parts::stage_options())))
            (form.field("Next follow-up", "next_followup").date())
        }
        details.fold open[form.is_refused()] {
            summary { "Date, experiment, outcome and note" }
            div.stack {
                div.fields {
                    (form.field("Date, if not today", "occurred_at").date())
                    (form.field("Channel", "channel").example("reddit").text(100))
                    (form.field("Experiment", "experiment_id").select(experiments))
                }
                div.fields {
                    (form.field("Outcome", "type").example("signup, purchase").text(60))
                    (form.field("Value", "value").number())
                    (form.field("Unit", "unit").example("usd").text(20))
                }
                (form.field("Note", "note").lines(2000))
            }
        }
        div { button.primary { "Log action" } }
    })
}
