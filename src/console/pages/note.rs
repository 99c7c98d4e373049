//! One note of the playbook with its earlier versions, and the question before it is erased.

use maud::{Markup, html};

use crate::calls::views::NoteView;
use crate::console::frame::{self, Section};
use crate::console::notes::{self, PlaybookNote};
use crate::console::page::Page;
use crate::console::parts::notes::{LONGEST_TEXT, off_limits_field, weekly_limit_field};
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::console::{parts, paths, words};
use crate::domain::access::credential::Scope;
use crate::error::Result;

pub struct Note;

impl Page for Note {
    const SECTION: Section = frame::PLAYBOOK;
    type Data = PlaybookNote;

    async fn read(request: &PageRequest) -> Result<PlaybookNote> {
        notes::read(request, request.id()).await
    }

    fn render(view: &View, note: &PlaybookNote) -> Markup {
        let earlier = &note.versions[1..];
        html! {
            div.subject {
                a.small href=(view.link(paths::PLAYBOOK, &[])) { "The whole playbook" }
                h1 { (view.text(note.about.name())) }
            }
            div.stack.narrow {
                section.card.what { (parts::notes::version(view, note.latest())) }
                @if view.may(Scope::Write) { (edit(view, note)) }
                @if !earlier.is_empty() {
                    section.card {
                        div.top { h2 { "Earlier versions" } span.muted { "The latest first" } }
                        ol.rows { @for version in earlier { (earlier_version(view, note, version)) } }
                    }
                }
            }
        }
    }
}

/// Whether it is off limits, and this person may not change that.
fn is_locked(view: &View, note: &PlaybookNote) -> bool {
    note.content().off_limits && !view.may(Scope::Admin)
}

fn edit(view: &View, note: &PlaybookNote) -> Markup {
    let seen = note.snapshot();
    let form = view.form_on("edit-note", &seen);
    let is_locked = is_locked(view, note);
    html! {
        section.card.stack {
            h2 { @if note.is_removed { "Write it anew" } @else { "Edit" } }
            (form.around(html! {
                (form.field("Text", "text").lines(LONGEST_TEXT))
                @if note.about.community().is_some() {
                    div.fields { @if !is_locked { (off_limits_field(&form)) } (weekly_limit_field(&form)) }
                }
                @if is_locked { p.muted.small { "It is off limits. Only an admin can lift that, or remove the note." } }
                div { button.primary { "Save" } }
            }))
            div.row {
                @if !note.is_removed && !is_locked { (view.form_on("remove-note", &seen).button("Remove", "slim")) }
                @if view.may(Scope::Admin) {
                    a.button.slim.quiet href=(view.link(&paths::forget_note(&note.about), &[])) { "Erase…" }
                }
            }
        }
    }
}

fn earlier_version(view: &View, note: &PlaybookNote, version: &NoteView) -> Markup {
    let content = notes::content_of(version);
    let is_allowed = view.may(Scope::Write) && (content.off_limits || !is_locked(view, note));
    let is_a_change = !content.is_empty() && content != note.content();
    let mut seen = note.snapshot();
    seen.id = notes::version_id(&note.about, &content);
    html! {
        li.action {
            div.what { (parts::notes::version(view, version)) }
            @if is_allowed && is_a_change { (view.form_on("put-back", &seen).button("Put back", "slim")) }
        }
    }
}

pub struct ForgetNote;

impl Page for ForgetNote {
    const SECTION: Section = frame::PLAYBOOK;
    type Data = PlaybookNote;

    async fn read(request: &PageRequest) -> Result<PlaybookNote> {
        notes::read(request, request.id()).await
    }

    fn render(view: &View, note: &PlaybookNote) -> Markup {
        let consequences = html! {
            p {
                "This erases the note and its history: " (words::counted(note.versions.len() as u64, "version")) "."
                @if note.content().off_limits { " The community is then no longer off limits." }
            }
            p { "Backups and earlier downloads keep their copies." }
        };
        let answers = parts::answers("Erase for good", &view.link(&note.path(), &[]));
        let form = parts::for_admin(view, view.form("forget-note", view.request.id()).around(answers));
        parts::question("Erase this note?", note.about.name(), consequences, form)
    }
}
