//! An action in a list or a timeline.

use maud::{Markup, html};

use super::opportunities;
use crate::calls::views::{ActionView, Named};
use crate::console::view::View;
use crate::console::{frame, paths, words};
use crate::domain::access::credential::Scope;
use crate::domain::opportunity::event::Direction;

/// `on` is its opportunity, where the page is not that one's own.
pub fn row(view: &View, action: &ActionView, on: Option<&Named>) -> Markup {
    html! {
        li.action.entry.undone[action.undone] id=(action.id) {
            (description(view, action, on))
            div.row {
                (super::undo_button(view, &action.id, action.undone))
                @if view.may(Scope::Write) {
                    a.button.slim.quiet href=(view.link(&paths::action(&action.id), &[])) { "Edit" }
                }
                (super::erase_link(view, &action.id.0, "Erase…", "button slim quiet"))
            }
        }
    }
}

pub fn description(view: &View, action: &ActionView, on: Option<&Named>) -> Markup {
    let customer = action.outcome.as_ref().and_then(|outcome| outcome.customer.as_ref());
    let evidence = action.outcome.as_ref().and_then(|outcome| outcome.evidence.as_ref());
    html! {
        div.what {
            p.summary { (view.text(&action.summary)) }
            (its_opportunity(view, action, on))
            @if let Some(note) = &action.note { p.note { (view.text(note)) } }
            @if let Some(evidence) = evidence { p.note { "Evidence: " (view.text(evidence)) } }
            @if let Some(url) = &action.url { p.small { (view.outside(url)) } }
            p.meta {
                @match action.direction {
                    Some(Direction::Out) => span.tag { "We wrote" },
                    Some(Direction::In) => span.tag.warn { "They wrote" },
                    None => {}
                }
                @if action.do_not_contact { span.tag.bad { "Do not contact" } }
                @if let Some(stage) = action.stage { (opportunities::stage(stage)) }
                @if let Some(outcome) = &action.outcome { span.tag.good { (view.text(&words::outcome(outcome))) } }
                span { (view.text(&words::kind(action))) }
                @if let Some(customer) = customer { span { "Customer: " (view.text(customer)) } }
                @if let Some(author) = &action.author { span { "Author: " (view.text(author)) } }
                @if let Some(variant) = &action.variant { span { "Variant: " (view.text(variant)) } }
                @if let Some(code) = &action.link_code { a href=(view.link(&paths::link(code), &[])) { "Its link" } }
                (byline(view, action))
            }
        }
    }
}

/// Who logged it and when. Lists are in the order of logging, so that is the time that is shown. The time at which
/// it happened is added where that is another.
pub fn byline(view: &View, action: &ActionView) -> Markup {
    let (recorded, occurred) = (action.recorded_at.0, action.occurred_at.0);
    let name = view.text(&action.credential);
    html! {
        span {
            "by "
            @if name == action.credential {
                a href=(view.link(frame::ACTIVITY.path, &[("by", &name)])) { strong { (name) } }
            } @else {
                strong { (name) }
            }
        }
        @if (recorded - occurred).num_minutes() == 0 {
            (view.time(recorded))
        } @else {
            span { "Logged: " (view.time(recorded)) }
            span { "Happened: " (view.calendar.moment(occurred)) }
        }
    }
}

/// The opportunity that an action was logged on, as a link to the one that it counts in now.
pub fn its_opportunity(view: &View, action: &ActionView, on: Option<&Named>) -> Markup {
    let (Some(named), Some(id)) = (on, &action.opportunity_id) else { return html! {} };
    html! { p.small { a.name href=(view.link(&paths::opportunity(id), &[])) { (opportunities::name(view, named)) } } }
}
