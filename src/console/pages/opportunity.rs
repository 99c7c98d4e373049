//! One opportunity: its timeline, and the ways to mend it.

use futures_util::future::try_join;
use maud::{Markup, html};

use crate::calls::views::{ExperimentView, OpportunityView};
use crate::console::choices::{self, Choices};
use crate::console::controls::hidden;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::advice::{self, Subject};
use crate::console::parts::log_form::{author_field, log_form};
use crate::console::parts::{self, actions, corrections, experiments, links, opportunities};
use crate::console::request::PageRequest;
use crate::console::snapshot::Snapshot;
use crate::console::view::View;
use crate::console::words;
use crate::domain::access::credential::Scope;
use crate::domain::limits::{ChannelName, Note, Title};
use crate::domain::people::advice::Verdict;
use crate::error::{Error, Result};
use crate::tools::get_opportunity::{GetOpportunity, Merged, Output};

pub struct Opportunity;

impl Page for Opportunity {
    const SECTION: Section = frame::OPPORTUNITIES;
    const KEEPS: &[&str] = &["cursor", "limit"];
    type Data = (OpportunityView, Output, Choices);

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        let mut arguments = request.listing(&["cursor"]);
        arguments["opportunity_id"] = request.id().into();
        let (mut found, choices) = try_join(request.call::<GetOpportunity>(arguments), Choices::read(request)).await?;
        let opportunity = found.opportunity.take().ok_or_else(Error::opportunity_not_found)?;
        Ok((opportunity, found, choices))
    }

    fn render(view: &View, (opportunity, found, choices): &Self::Data) -> Markup {
        let brief = &opportunity.brief;
        let standing = Snapshot::of_standing(brief);
        html! {
            div.subject {
                a.small href=(view.link(frame::OPPORTUNITIES.path, &[])) { "All opportunities" }
                h1 { (opportunities::name(view, &brief.named)) }
                @if let Some(url) = &brief.named.url { p { (view.outside(url)) } }
                div.row.apart {
                    (opportunities::standing(view, brief))
                    @if brief.stage.is_open() || brief.unanswered_since.is_some() { (opportunities::buttons(view, brief)) }
                }
            }
            div.split {
                div.stack {
                    section.card.stack.tight { (advice::advice(view, &found.advice, Subject::Opportunity(&brief.named))) }
                    @if view.may(Scope::Write) {
                        section.card.stack { h2 { "Log an action" } (log_form(view, Some(&standing), choices)) }
                    }
                    (timeline(view, opportunity, found))
                    (corrections::card(view, &found.corrections))
                }
                div.stack {
                    (person(view, opportunity, found))
                    (details(view, opportunity, &choices.experiments))
                    @if view.may(Scope::Write) { (changes(view, opportunity, &choices.experiments)) }
                    @if !found.merged.is_empty() { (merged(view, view.first_of(&found.merged))) }
                    @if !found.related.is_empty() {
                        section.card {
                            div.top { h2 { "In the same thread" } }
                            (opportunities::short_list(view, view.first_of(&found.related)))
                        }
                    }
                }
            }
        }
    }
}

fn timeline(view: &View, opportunity: &OpportunityView, found: &Output) -> Markup {
    html! {
        section.card {
            div.top { h2 { "Timeline" } span.muted { (words::counted(opportunity.events.into(), "action")) } }
            @if found.actions.is_empty() { (parts::empty("No actions yet", "What is logged on it appears here.")) }
            ol.rows.timeline { @for action in &found.actions { (actions::row(view, action, None)) } }
            (parts::pager(view, found.next_cursor.as_deref(), "Older"))
        }
    }
}

fn person(view: &View, opportunity: &OpportunityView, found: &Output) -> Markup {
    let named = &opportunity.brief.named;
    html! {
        section.card.stack.tight {
            (advice::person_heading(view, found.person.as_ref()))
            @match &found.person {
                Some(person) => (advice::threads(view, person, Some(named))),
                None => p.muted.small { "Its author is not known, so their other threads can’t be found." },
            }
            (advice::do_not_contact(view, named, found.advice.verdict == Verdict::DoNotContact))
        }
    }
}

fn details(view: &View, opportunity: &OpportunityView, current: &[ExperimentView]) -> Markup {
    let brief = &opportunity.brief;
    let joined = current.iter().filter(|experiment| opportunity.experiment_ids.contains(&experiment.progress.id));
    html! {
        section.card.stack {
            h2 { "Details" }
            dl.facts {
                @if let Some(contact) = &brief.named.contact { dt { "Nickname" } dd { (view.text(contact)) } }
                @if let Some(author) = &brief.author { dt { "Author" } dd { (view.text(author)) } }
                @if let Some(variant) = &opportunity.variant { dt { "Variant" } dd { (view.text(variant)) } }
                dt { "Follow-up" }
                dd { @if let Some(due) = brief.next_followup_at { (view.time(due.0)) } @else { "None" } }
                @if !opportunity.revenue.is_empty() {
                    dt { "Earned" } dd { strong { (parts::reports::money(&opportunity.revenue)) } }
                }
                dt { "First seen" } dd { (view.time(opportunity.created_at.0)) }
                @for experiment in joined { dt { "Experiment" } dd { (experiments::name_link(view, experiment)) } }
                dt { "Id" } dd { code { (brief.named.id) } }
            }
            @if let Some(note) = &opportunity.note { p.note { (view.text(note)) } }
        }
    }
}

fn changes(view: &View, opportunity: &OpportunityView, experiments: &[ExperimentView]) -> Markup {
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
            (parts::erase_link(view, id, "Forget this opportunity…", "danger small"))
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
        (form.field("The duplicate’s URL, nickname or id", "from").required().text(2000))
        p.muted.small { "The two get one history and count once. You can part them again." }
        div { button { "Merge" } }
    };
    form.folded("Merge a duplicate into this", fields)
}

fn merged(view: &View, merged: &[Merged]) -> Markup {
    html! {
        section.card {
            div.top { h2 { "Merged into this" } }
            ul.rows {
                @for side in merged {
                    li.action {
                        div.what {
                            p.name { (opportunities::name(view, &side.named)) }
                            @if let Some(url) = &side.named.url { p.small { (view.outside(url)) } }
                            @if let Some(note) = &side.note { p.note { (view.text(note)) } }
                        }
                        @if view.may(Scope::Write) { (view.form("undo", &side.action_id.0).button("Unmerge", "slim")) }
                    }
                }
            }
        }
    }
}
