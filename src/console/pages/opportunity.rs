//! One opportunity: the advice on it, its timeline, its person and its details.

use futures_util::future::try_join;
use maud::{Markup, html};

use crate::calls::views::{ExperimentView, LinkView, OpportunityView};
use crate::console::choices::{Choices, LATEST_LINKS};
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::advice::{self, AdviceOn};
use crate::console::parts::log_form::log_form;
use crate::console::parts::{self, actions, corrections, experiments, links, opportunities, opportunity_forms};
use crate::console::request::PageRequest;
use crate::console::snapshot::Snapshot;
use crate::console::view::View;
use crate::console::words;
use crate::domain::access::credential::Scope;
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
                    section.card.stack.tight { (advice::advice(view, &found.advice, AdviceOn::Opportunity(&brief.named))) }
                    @if view.may(Scope::Write) {
                        section.card.stack { h2 { "Log an action" } (log_form(view, Some(&standing), choices)) }
                    }
                    (timeline(view, opportunity, found))
                    (its_links(view, opportunity, found, &choices.links))
                    (corrections::card(view, &found.corrections))
                }
                div.stack {
                    (person(view, opportunity, found))
                    (details(view, opportunity, &choices.experiments))
                    @if view.may(Scope::Write) { (opportunity_forms::card(view, opportunity, &choices.experiments)) }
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

/// Those of the project's `latest` links that are credited to it. Nothing, if there are none.
fn its_links(view: &View, opportunity: &OpportunityView, found: &Output, latest: &[LinkView]) -> Markup {
    let mut family = vec![&opportunity.brief.named.id];
    family.extend(found.merged.iter().map(|side| &side.named.id));
    let is_own = |link: &&LinkView| link.opportunity_id.as_ref().is_some_and(|id| family.contains(&id));
    let own: Vec<_> = latest.iter().filter(is_own).collect();
    html! {
        @if !own.is_empty() {
            section.card {
                div.top { h2 { "Its links" } a href=(view.link(frame::LINKS.path, &[])) { "All links" } }
                ul.rows { @for link in view.first_of(&own) { (links::row(view, link)) } }
                @if latest.len() == LATEST_LINKS {
                    p.muted.small.more { "Only the latest links are shown here. Older ones count all the same." }
                }
            }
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
                    dt { "Earned" } dd { strong { (parts::reports::money(view, &opportunity.revenue)) } }
                }
                dt { "First seen" } dd { (view.time(opportunity.created_at.0)) }
                @for experiment in joined { dt { "Experiment" } dd { (experiments::name_link(view, experiment)) } }
                dt { "Id" } dd { code { (brief.named.id) } }
            }
            @if let Some(note) = &opportunity.note { p.note { (view.text(note)) } }
        }
    }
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
