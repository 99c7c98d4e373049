//! The forms on an opportunity's page that change it.

use maud::{Markup, html};

use super::links;
use super::log_form::author_field;
use crate::calls::views::{ExperimentView, OpportunityView};
use crate::console::choices;
use crate::console::controls::hidden;
use crate::console::snapshot::Snapshot;
use crate::console::view::View;
use crate::domain::limits::{ChannelName, Note, Title};

pub fn card(view: &View, opportunity: &OpportunityView, experiments: &[ExperimentView]) -> Markup {
    let id = &opportunity.brief.named.id.0;
    html! {
        section.card.stack {
            h2 { "Change" }
            (restage(view, opportunity))
            (reschedule(view, opportunity))
            (edit(view, opportunity))
            (join_experiment(view, opportunity, experiments))
            (links::new_link_form(view, "Make a link to post here", |_| hidden("opportunity_id", id)))
            (merge(view, id))
            (super::erase_link(view, id, "Forget this opportunity…", "danger small"))
        }
    }
}

fn restage(view: &View, opportunity: &OpportunityView) -> Markup {
    let seen = Snapshot::of_standing(&opportunity.brief);
    let form = view.form_on("restage", &seen);
    form.around(html! {
        div.inline {
            (form.field("Move to", "stage").initial(opportunity.brief.stage.name()).select(choices::stages(None)))
            button { "Change stage" }
        }
    })
}

fn reschedule(view: &View, opportunity: &OpportunityView) -> Markup {
    let seen = Snapshot::of_standing(&opportunity.brief);
    let form = view.form_on("reschedule", &seen);
    let due = opportunity.brief.next_followup_at;
    let day = due.map(|due| view.calendar.iso_date(due.0)).unwrap_or_default();
    let time = due.map(|due| view.calendar.clock(due.0)).unwrap_or_default();
    html! {
        (form.around(html! {
            div.inline {
                (form.field("Follow up on", "next_followup").initial(&day).required().date())
                (form.field("At", "time").initial(&time).time())
                button { "Reschedule" }
            }
        }))
        @if due.is_some() { (view.form_on("unschedule", &seen).button("Clear the follow-up", "slim")) }
    }
}

fn edit(view: &View, opportunity: &OpportunityView) -> Markup {
    let seen = Snapshot::of_opportunity(opportunity);
    let form = view.form_on("edit", &seen);
    let fields = html! {
        (form.field("Title", "title").text(Title::LIMIT))
        (author_field(&form))
        (form.field("Its channel", "channel").text(ChannelName::LIMIT))
        (form.field("Its note", "note").lines(Note::LIMIT))
        div { button { "Save" } }
    };
    form.folded("Edit title, author, channel or note", fields)
}

/// Nothing, if there is no experiment that it could join.
fn join_experiment(view: &View, opportunity: &OpportunityView, current: &[ExperimentView]) -> Markup {
    let may_join = |experiment: &&ExperimentView| {
        choices::is_open(view, experiment) && !opportunity.experiment_ids.contains(&experiment.progress.id)
    };
    let joinable: Vec<_> = current.iter().filter(may_join).map(|it| choices::experiment(view, it)).collect();
    if joinable.is_empty() {
        return html! {};
    }
    let form = view.form("join", &opportunity.brief.named.id.0);
    let fields = html! {
        (form.field("Which one", "experiment_id").select(view.first_of(&joinable).to_vec()))
        div { button { "Add to it" } }
    };
    form.folded("Add to an experiment", fields)
}

fn merge(view: &View, id: &str) -> Markup {
    let form = view.form("merge", id);
    let fields = html! {
        (form.field("The duplicate’s name, URL or address here", "from").required().text(2000))
        p.muted.small { "The two get one history and count once. You can part them again." }
        div { button { "Merge" } }
    };
    form.folded("Merge a duplicate into this", fields)
}
