//! The banner at the top of a page, which says what came of the last form.

use maud::{Markup, html};

use super::controls::{RETURNED, hidden};
use super::notice::{Notice, Undo};
use super::sent::{Sent, Setback};
use super::view::View;
use crate::domain::access::credential::Scope;
use crate::web::explain;

/// `page` is what stands under it. The class `answer` also makes the stylesheet ignore the pointer for a moment: see
/// `frame.css`.
pub fn banner(view: &View, page: &Markup) -> Markup {
    // On a phone the form can be several screens down. After a change it may also be gone.
    let has_form = page.0.contains(&format!("id=\"{RETURNED}\""));
    let to_form = html! { @if has_form { " " a href={ "#" (RETURNED) } { "Go to the form" } } };
    html! {
        @match &view.sent {
            Sent::Nothing => @if let Some(notice) = view.request.notice() { (done(view, notice)) },
            Sent::Returned(Setback::Refused(error), _) => p.answer.notice.bad role="alert" {
                (explain::error(error)) (to_form)
            },
            Sent::Returned(Setback::Stale(notice), _) => div.answer.notice.warn role="alert" {
                (what_changed(view, notice))
                @if has_form { p { "If you still mean it, send it again." (to_form) } }
            },
            Sent::Returned(Setback::Repeated, _) => p.answer.notice.warn role="alert" {
                strong { "That was done already. " }
                "You sent the same form a moment ago, so nothing was recorded this time. "
                "If you do mean it twice, send it again." (to_form)
            },
            Sent::Returned(Setback::SignedInAgain, _) => p.answer.notice.warn role="status" {
                strong { "You are signed in again. " }
                "Nothing has been recorded yet: check it, and send it again." (to_form)
            },
            Sent::NewKey(_) | Sent::NewWebhookSecret(_) => {}
        }
    }
}

fn done(view: &View, notice: &Notice) -> Markup {
    html! {
        div.answer role="status" {
            div.notice.good {
                p {
                    strong { (notice.headline) }
                    @if !notice.name.is_empty() { ": " (subject(view, notice)) }
                    @if !notice.name.ends_with(['.', '?', '!', '…', '。', '？', '！']) { "." }
                    " " (notice.detail)
                }
                @if view.may(Scope::Write) { (undo(view, notice)) }
            }
            @for hint in &notice.hints { p.notice.warn { (explain::prose(hint)) } }
        }
    }
}

fn undo(view: &View, notice: &Notice) -> Markup {
    match &notice.undo {
        None => html! {},
        Some(Undo::Action(id)) => view.form("undo", &id.0).button("Undo", "slim"),
        Some(Undo::Dismissal { id, url }) => view.form("restore", id).around(html! {
            (hidden("url", url))
            (hidden("title", &notice.name))
            button.slim { "Undo" }
        }),
    }
}

fn what_changed(view: &View, notice: &Notice) -> Markup {
    html! {
        p { strong { (notice.headline) ": " } (subject(view, notice)) " has changed since this page was loaded." }
        ul { @for change in &notice.hints { li { (view.text(change)) } } }
    }
}

fn subject(view: &View, notice: &Notice) -> Markup {
    html! {
        @if notice.path.is_empty() { (notice.name) } @else { a href=(view.link(&notice.path, &[])) { (notice.name) } }
    }
}
