//! Pieces that several pages show. Those of one kind of record are in a file of its name.

pub mod actions;
pub mod advice;
pub mod corrections;
pub mod experiments;
pub mod links;
pub mod log_form;
pub mod members;
pub mod notes;
pub mod notifications;
mod operator;
pub mod opportunities;
pub mod opportunity_forms;
pub mod reports;
pub mod sheet_choices;
pub mod sheet_findings;
pub mod stripe;
pub mod watches;

use maud::{Markup, html};

pub use self::operator::{operator, operator_line};
use super::controls::project_field;
use super::paths;
use super::view::View;
use crate::domain::access::credential::Scope;
use crate::domain::ids::ActionId;

pub fn heading(title: &str, about: &str, aside: Markup) -> Markup {
    html! { div.heading { div { h1 { (title) } p.muted { (about) } } (aside) } }
}

pub fn log_button(view: &View) -> Markup {
    // An address of its own each time, so that the same action logged again from here is not taken for Back.
    let address = view.link(paths::LOG, &[("new", view.nonce.get(..4).unwrap_or_default())]);
    html! { @if view.may(Scope::Write) { a.button.primary href=(address) { "Log an action" } } }
}

pub fn import_button(view: &View) -> Markup {
    html! { @if view.may(Scope::Write) { a.button href=(view.link(paths::IMPORT, &[])) { "Import a sheet" } } }
}

pub fn empty(title: &str, advice: &str) -> Markup {
    html! { div.empty { p { strong { (title) } } p.muted { (advice) } } }
}

/// The whole content of a page that asks before something that can't be undone. Every button for such a thing is a
/// link to one of these, with a label that ends in an ellipsis.
pub fn question(title: &str, name: &str, consequences: Markup, form: Markup) -> Markup {
    html! {
        section.question.card.stack.narrow {
            h1 { (title) }
            p.note { (name) }
            (consequences)
            p { strong { "It can’t be undone." } }
            (form)
        }
    }
}

/// The two answers to a [`question`], to go inside its form.
pub fn answers(go_ahead: &str, way_back: &str) -> Markup {
    html! { div.row { button.danger { (go_ahead) } a.button.quiet href=(way_back) { "Keep it" } } }
}

/// The form of a [`question`] that only an admin may answer.
pub fn for_admin(view: &View, form: Markup) -> Markup {
    html! { @if view.may(Scope::Admin) { (form) } @else { p.muted { "Only an admin can do this." } } }
}

/// Undo for an action or a correction, or the mark that it is undone.
pub fn undo_button(view: &View, id: &ActionId, is_undone: bool) -> Markup {
    html! {
        @if is_undone {
            span.tag { "Undone" }
        } @else if view.may(Scope::Write) {
            (view.form("undo", &id.0).button("Undo", "slim"))
        }
    }
}

/// A link to the question before `id` is erased, for those who may erase.
pub fn erase_link(view: &View, id: &str, label: &str, class: &str) -> Markup {
    html! { @if view.may(Scope::Admin) { a class=(class) href=(view.link(&paths::forget(id), &[])) { (label) } } }
}

/// A form that narrows the list at `path`.
pub fn filters(view: &View, path: &str, is_narrowed: bool, fields: Markup) -> Markup {
    html! {
        form.filters role="search" action=(path) {
            (project_field(view))
            (fields)
            div.row {
                button { "Search" }
                @if is_narrowed { a.button.quiet href=(view.link(path, &[])) { "Clear" } }
            }
        }
    }
}

/// The way to a list's next page, and back to its first.
pub fn pager(view: &View, next_cursor: Option<&str>, onward: &str) -> Markup {
    let is_later = view.request.query.given("cursor").is_some();
    html! {
        @if is_later || next_cursor.is_some() {
            nav.row.pager aria-label="Pages" {
                @if is_later { a.button.quiet href=(view.here_with("cursor", "")) { "Back to the first page" } }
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
