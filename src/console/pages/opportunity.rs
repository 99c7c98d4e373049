//! One opportunity: its timeline, and the ways to mend it.

use futures_util::future::try_join;
use maud::{Markup, html};

use super::log;
use crate::calls::views::{ExperimentView, OpportunityView};
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::domain::access::credential::Scope;
use crate::error::{Error, Result};
use crate::tools::get_opportunity::{GetOpportunity, Merged, Output};

pub struct Opportunity;

impl Page for Opportunity {
    const SECTION: Section = frame::OPPORTUNITIES;
    const KEEPS: &[&str] = &["cursor", "limit"];
    type Data = (OpportunityView, Output, Vec<ExperimentView>);

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        let mut arguments = request.listing(&["cursor"]);
        arguments["opportunity_id"] = request.id().into();
        let (mut found, experiments) =
            try_join(request.call::<GetOpportunity>(arguments), log::experiments(request)).await?;
        Ok((found.opportunity.take().ok_or_else(Error::opportunity_not_found)?, found, experiments))
    }

    fn render(view: &View, (opportunity, found, experiments): &Self::Data) -> Markup {
        let (brief, writes) = (&opportunity.brief, view.may(Scope::Write));
        html! {
            div.subject {
                a.small href=(view.link(frame::OPPORTUNITIES.path, &[])) { "All opportunities" }
                h1 { (parts::name(view, &brief.named)) }
                @if let Some(url) = &brief.named.url { p { (view.outside(url)) } }
                div.row.apart {
                    (parts::standing(view, brief))
                    @if brief.stage.is_open() { (parts::one_click_buttons(view, &brief.named.id)) }
                }
            }
            div.split {
                div.stack {
                    @if writes {
                        section.card.stack { h2 { "Log an action" } (log::form(view, &brief.named.id.0, experiments)) }
                    }
                    section.card {
                        div.top {
                            h2 { "Timeline" } span.muted { (parts::counted(opportunity.events.into(), "action")) }
                        }
                        @if found.actions.is_empty() {
                            (parts::empty("No actions yet", "What is logged on it appears here."))
                        }
                        ol.rows.timeline { @for action in &found.actions { (parts::action(view, action, None)) } }
                        (parts::pager(view, found.next_cursor.as_deref(), "Older"))
                    }
                }
                div.stack {
                    (facts(view, opportunity, experiments))
                    @if writes { (changes(view, opportunity)) }
                    @if !found.merged.is_empty() { (merged(view, &found.merged)) }
                    @if !found.related.is_empty() {
                        section.card { div.top { h2 { "In the same thread" } } (parts::briefs(view, &found.related)) }
                    }
                }
            }
        }
    }
}

fn facts(view: &View, opportunity: &OpportunityView, experiments: &[ExperimentView]) -> Markup {
    let brief = &opportunity.brief;
    let joined = experiments.iter().filter(|it| opportunity.experiment_ids.contains(&it.progress.id));
    html! {
        section.card.stack {
            h2 { "Details" }
            dl.facts {
                @if let Some(contact) = &brief.named.contact { dt { "Nickname" } dd { (view.text(contact)) } }
                dt { "Follow-up" }
                dd { @if let Some(due) = brief.next_followup_at { (view.time(due.0)) } @else { "None" } }
                dt { "First seen" } dd { (view.time(opportunity.created_at.0)) }
                @for experiment in joined { dt { "Experiment" } dd { (view.text(&experiment.name)) } }
                dt { "Id" } dd { code { (brief.named.id) } }
            }
            @if let Some(note) = &opportunity.note { p.note { (view.text(note)) } }
        }
    }
}

fn changes(view: &View, OpportunityView { brief, note, .. }: &OpportunityView) -> Markup {
    let id = &brief.named.id.0;
    let [restage, reschedule, edit, merge] = ["restage", "reschedule", "edit", "merge"].map(|job| view.form(job, id));
    let due = brief.next_followup_at.map(|due| view.local(due.0, "%F")).unwrap_or_default();
    let [title, channel, note] = [&brief.named.title, &brief.channel, note].map(|it| it.as_deref().unwrap_or_default());
    html! {
        section.card.stack {
            h2 { "Change" }
            (restage.around(html! {
                div.inline {
                    (restage.field("Move to", "stage").initial(brief.stage.name()).select(parts::stage_options()))
                    button { "Change stage" }
                }
            }))
            (reschedule.around(html! {
                div.inline {
                    (reschedule.field("Follow up on", "next_followup").initial(&due).required().date())
                    button { "Reschedule" }
                }
            }))
            @if !due.is_empty() { (view.form("unschedule", id).button("Clear the follow-up", "slim")) }
            (edit.folded("Edit title, channel or note", html! {
                (edit.field("Title", "title").initial(title).text(200))
                (edit.field("Its channel", "channel").initial(channel).text(100))
                (edit.field("Its note", "note").initial(note).lines(2000))
                p.muted.small { "A field that is left blank keeps its text." }
                div { button { "Save" } }
            }))
            (merge.folded("Merge a duplicate into this", html! {
                (merge.field("The duplicate’s URL, nickname or id", "from").required().text(2000))
                p.muted.small { "The two get one history and count once. You can part them again." }
                div { button { "Merge" } }
            }))
            @if view.may(Scope::Admin) {
                a.danger.small href=(view.link(&format!("/console/forget/{id}"), &[])) { "Forget this opportunity…" }
            }
        }
    }
}

fn merged(view: &View, merged: &[Merged]) -> Markup {
    html! {
        section.card {
            div.top { h2 { "Merged into this" } }
            ul.rows {
                @for Merged { named, action_id, .. } in merged {
                    li.action {
                        div.what {
                            p.name { (parts::name(view, named)) }
                            @if let Some(url) = &named.url { p.small { (view.outside(url)) } }
                        }
                        @if view.may(Scope::Write) { (view.form("undo", &action_id.0).button("Unmerge", "slim")) }
                    }
                }
            }
        }
    }
}
