//! An opportunity's name, where it stands, and its buttons.

use maud::{Markup, html};

use crate::calls::views::{Brief, Named};
use crate::console::snapshot::Snapshot;
use crate::console::view::View;
use crate::console::{paths, words};
use crate::domain::access::credential::Scope;
use crate::domain::opportunity::stage::Stage;
use crate::tools::get_due_warnings::DueWarnings;

pub fn stage(stage: Stage) -> Markup {
    html! { span class={ "stage " (stage.name()) } { (words::stage(stage)) } }
}

pub fn name(view: &View, named: &Named) -> String {
    view.text(&words::opportunity(named))
}

pub fn name_link(view: &View, named: &Named) -> Markup {
    html! { a.name href=(view.link(&paths::opportunity(&named.id), &[])) { (name(view, named)) } }
}

/// What comes next: our answer, a follow-up, or nothing because they asked us to stop.
pub fn followup(view: &View, brief: &Brief) -> Markup {
    if brief.do_not_contact {
        return html! { span.tag.bad { "Do not contact" } };
    }
    if let Some(since) = brief.unanswered_since {
        return html! { span.due { (view.calendar.waiting(since.0)) } };
    }
    let Some(due) = brief.next_followup_at else { return html! {} };
    let days = view.calendar.days_until(due.0);
    html! { span.late[days < 0].due[days == 0] { (view.calendar.due(due.0)) } }
}

/// Its stage, channel and follow-up, on one line.
pub fn standing(view: &View, brief: &Brief) -> Markup {
    let url = brief.named.url.as_deref().filter(|url| view.may_link_to(url));
    html! {
        p.meta {
            (stage(brief.stage))
            @match (&brief.channel, url) {
                (Some(channel), Some(url)) => a.away href=(url) rel="noreferrer" { (view.text(channel)) },
                (Some(channel), None) => span { (view.text(channel)) },
                (None, _) => {}
            }
            (followup(view, brief))
        }
    }
}

pub fn last_action(view: &View, brief: &Brief) -> Markup {
    let Some(last) = &brief.last_action else { return html! {} };
    // Beside "Waiting since", the text would pass for their message, though it may be a sign-up that came after it.
    let occurred_at = last.occurred_at.0;
    let came_later = brief.unanswered_since.is_some_and(|since| (occurred_at - since.0).num_milliseconds() > 0);
    let label = if came_later { "Latest action since they wrote".into() } else { view.calendar.day(occurred_at) };
    html! { p.last.clamp { (label) ": " (view.text(&last.summary)) } }
}

pub fn short_list(view: &View, briefs: &[Brief]) -> Markup {
    html! { ul.rows { @for brief in briefs { li { (name_link(view, &brief.named)) (standing(view, brief)) } } } }
}

/// A row of a list of what is due, or waits for our answer.
pub fn row_with_buttons(view: &View, brief: &Brief, warnings: &DueWarnings) -> Markup {
    html! {
        li {
            (name_link(view, &brief.named))
            (last_action(view, brief))
            @if let Some(verdict) = warnings.verdict_on(brief) {
                p.meta { span.tag.bad { (words::verdict(verdict)) } "The advice is not to write here." }
            }
            div.row.apart { (standing(view, brief)) (buttons(view, brief)) }
        }
    }
}

pub fn buttons(view: &View, brief: &Brief) -> Markup {
    let seen = Snapshot::of_standing(brief);
    let is_unanswered = brief.unanswered_since.is_some();
    html! {
        @if view.may(Scope::Write) && !brief.do_not_contact {
            div.row.clicks.one-line {
                @if is_unanswered {
                    (view.form_on("answered", &seen).button("Answered", "slim lead"))
                } @else {
                    (view.form_on("followed-up", &seen).button("Followed up", "slim lead"))
                }
                // A message that waits may not have been counted as a reply yet.
                @if !is_unanswered || matches!(brief.stage, Stage::Discovered | Stage::Contacted) {
                    (view.form_on("replied", &seen).button("They replied", "slim"))
                }
                (view.form_on("snooze", &seen).button("Snooze", "slim"))
                // A customer's question is no reason to drop them.
                @if !is_unanswered || brief.stage != Stage::Converted {
                    (view.form_on("drop", &seen).button("Drop", "slim quiet"))
                }
            }
        }
    }
}
