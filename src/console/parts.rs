//! Pieces that several pages show.

use maud::{Markup, html};
use serde_json::Number;

use super::view::View;
use crate::calls::views::{ActionView, Brief, ExperimentView, Named, Stamp};
use crate::domain::access::credential::Scope;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::stage::Stage;
use crate::domain::text::excerpt;

pub const SNOOZE_DAYS: i64 = 3;

pub fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Discovered => "Discovered",
        Stage::Contacted => "Contacted",
        Stage::Replied => "Replied",
        Stage::WillingToTalk => "Willing to talk",
        Stage::Converted => "Converted",
        Stage::Dropped => "Dropped",
    }
}

pub fn stage_options() -> impl Iterator<Item = (&'static str, &'static str)> {
    Stage::ALL.into_iter().map(|stage| (stage.name(), stage_name(stage)))
}

pub fn stage(stage: Stage) -> Markup {
    html! { span class={ "stage " (stage.name()) } { (stage_name(stage)) } }
}

pub fn float(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// A count and its noun, which takes an s unless there is one.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn heading(title: &str, about: &str, aside: Markup) -> Markup {
    html! { div.heading { div { h1 { (title) } p.muted { (about) } } (aside) } }
}

pub fn log_button(view: &View) -> Markup {
    html! { @if view.may(Scope::Write) { a.button.primary href=(view.link("/console/log", &[])) { "Log an action" } } }
}

pub fn empty(title: &str, advice: &str) -> Markup {
    html! { div.empty { p { strong { (title) } } p.muted { (advice) } } }
}

pub fn name(view: &View, named: &Named) -> String {
    let url = || Some(excerpt(named.url.as_ref()?.trim_start_matches("https://").trim_start_matches("www."), 90));
    view.text(&named.title.clone().or_else(|| named.contact.clone()).or_else(url).unwrap_or_default())
}

pub fn name_link(view: &View, named: &Named) -> Markup {
    html! { a.name href=(view.opportunity_link(&named.id)) { (name(view, named)) } }
}

pub fn followup(view: &View, brief: &Brief) -> Markup {
    html! {
        @if let Some(Stamp(due)) = brief.next_followup_at {
            @match view.days_until(due) {
                late @ ..0 => span.late { (counted(late.unsigned_abs(), "day")) " overdue" },
                0 => span.due { "Due today, " (view.local(due, "%R")) },
                1 => span { "Due tomorrow, " (view.local(due, "%R")) },
                _ => span { "Due " (view.time(due)) },
            }
        }
    }
}

/// Its stage, channel and follow-up, on one line.
pub fn standing(view: &View, brief: &Brief) -> Markup {
    html! {
        p.meta {
            (stage(brief.stage))
            @let channel = brief.channel.as_deref().map(|channel| view.text(channel));
            @match (brief.named.url.as_deref().filter(|url| view.opens(url)), channel) {
                (Some(url), Some(channel)) => a.away href=(url) rel="noreferrer" { (channel) },
                (_, channel) => span { (channel.unwrap_or_default()) },
            }
            (followup(view, brief))
        }
    }
}

pub fn last_action(view: &View, brief: &Brief) -> Markup {
    html! {
        @if let Some(last) = &brief.last_action {
            p.last.clamp { (view.day(last.occurred_at.0)) ": " (view.text(&last.summary)) }
        }
    }
}

pub fn briefs(view: &View, briefs: &[Brief]) -> Markup {
    html! { ul.rows { @for brief in briefs { li { (name_link(view, &brief.named)) (standing(view, brief)) } } } }
}

pub fn one_click_buttons(view: &View, OpportunityId(id): &OpportunityId) -> Markup {
    html! {
        @if view.may(Scope::Write) {
            div.row.clicks {
                (view.form("followed-up", id).button("Followed up", "slim lead"))
                (view.form("replied", id).button("Replied", "slim"))
                (view.form("snooze", id).around(html! {
                    button.slim title={ "For " (SNOOZE_DAYS) " days" } { "Snooze" }
                }))
                (view.form("drop", id).button("Drop", "slim quiet"))
            }
        }
    }
}

/// The opportunity that an action was logged on, as a link to the one that it counts in now.
pub fn concerning(view: &View, action: &ActionView, on: Option<&Named>) -> Markup {
    html! {
        @if let Some((named, id)) = on.zip(action.opportunity_id.as_ref()) {
            p.small { a.name href=(view.opportunity_link(id)) { (name(view, named)) } }
        }
    }
}

/// `on` is its opportunity, where the page is not that one's own.
pub fn action(view: &View, action: &ActionView, on: Option<&Named>) -> Markup {
    let (id, channel) = (&action.id.0, action.channel.as_ref().filter(|channel| **channel != action.kind));
    html! {
        li.action.entry.undone[action.undone] id=(id) {
            div.what {
                p.summary { (view.text(&action.summary)) }
                (concerning(view, action, on))
                @if let Some(note) = &action.note { p.note { (view.text(note)) } }
                @if let Some(evidence) = action.outcome.as_ref().and_then(|outcome| outcome.evidence.as_ref()) {
                    p.note { "Evidence: " (view.text(evidence)) }
                }
                @if let Some(url) = &action.url { p.small { (view.outside(url)) } }
                p.meta {
                    @if let Some(given) = action.stage { (stage(given)) }
                    @if let Some(outcome) = &action.outcome {
                        span.tag.good {
                            (view.text(&outcome.kind))
                            @if let Some(value) = &outcome.value { " " (value) }
                            @if let Some(unit) = &outcome.unit { " " (view.text(unit)) }
                        }
                    }
                    span { (view.text(&action.kind)) @if let Some(channel) = channel { " on " (view.text(channel)) } }
                    span { "by " strong { (view.text(&action.credential)) } }
                    (view.time(action.occurred_at.0))
                }
            }
            div.row {
                @if action.undone {
                    span.tag { "Undone" }
                } @else if view.may(Scope::Write) {
                    (view.form("undo", id).button("Undo", "slim"))
                }
                @if view.may(Scope::Admin) {
                    a.button.slim.quiet href={ (view.here_with("erase", id)) "#" (id) } { "Erase…" }
                }
            }
            @if view.may(Scope::Admin) && view.request.query.get("erase") == id {
                div.notice.bad.question {
                    p { "Erase this action and all of its text? It can’t be undone." }
                    (view.form("forget", id).button("Erase for good", "slim danger"))
                    a.button.slim href=(view.here_with("erase", "")) { "Keep it" }
                }
            }
        }
    }
}

/// "3 of 10 replied".
pub fn score(view: &View, ExperimentView { progress, unit, .. }: &ExperimentView) -> Markup {
    html! {
        strong { (progress.current) } " of " (progress.target)
        @if let Some(unit) = unit { " " (view.text(unit)) }
        " · " (view.text(&progress.metric.replace('_', " ")))
    }
}

/// The way to a list's next page, and back to its first.
pub fn pager(view: &View, next_cursor: Option<&str>, onward: &str) -> Markup {
    let is_later = view.request.query.given("cursor").is_some();
    html! {
        @if is_later || next_cursor.is_some() {
            nav.row.pager aria-label="Pages" {
                @if is_later { a.button.quiet href=(view.here_with("cursor", "")) { "Back to the newest" } }
                @if let Some(cursor) = next_cursor {
                    a.button rel="next" href=(view.here_with("cursor", cursor)) { (onward) }
                }
            }
        }
    }
}

/// Under a filtered list, whose page can end before it is full because only so much is searched at once.
pub fn search_pager(view: &View, found: usize, next_cursor: Option<&str>) -> Markup {
    let is_short = next_cursor.is_some() && found < view.request.rows();
    let is_later = view.request.query.given("cursor").is_some();
    html! {
        @match (found, is_short) {
            (0, true) => (empty("No match so far", "There are older ones that have not been searched yet.")),
            (0, false) if is_later => (empty("No more matches", "The search has reached the oldest.")),
            (0, false) => (empty("Nothing matches", "Try other words, or fewer filters.")),
            (_, true) => p.muted.small.more { "These are the matches so far. Older ones have not been searched yet." },
            (_, false) => {}
        }
        (pager(view, next_cursor, if is_short { "Search older ones" } else { "Older" }))
    }
}
