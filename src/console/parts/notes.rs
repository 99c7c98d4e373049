//! One version of a note of the playbook.

use maud::{Markup, html};

use crate::calls::views::NoteView;
use crate::console::controls::Form;
use crate::console::view::View;
use crate::console::{notes, words};

pub const LONGEST_TEXT: usize = 1000;

/// Its text and rules, and who wrote it when.
pub fn version(view: &View, version: &NoteView) -> Markup {
    let content = notes::content_of(version);
    html! {
        @if let Some(text) = &content.text { p.summary { (view.text(text)) } }
        p.meta {
            @if content.is_empty() { span.tag { "Removed" } }
            @if content.off_limits { span.tag.bad { "Off limits" } }
            @if let Some(most) = content.max_per_week { span.tag.warn { (words::weekly_limit(most)) } }
            span { "by " strong { (view.text(&version.by)) } }
            (view.time(version.written_at.0))
        }
    }
}

/// A browser sends nothing for a box that is not ticked, so this is a choice of two.
pub fn off_limits_field(form: &Form) -> Markup {
    form.field("New conversations", "off_limits").select([("", "Allowed"), ("true", "Off limits")])
}

pub fn weekly_limit_field(form: &Form) -> Markup {
    form.field("Most threads a week", "max_per_week").number()
}
