//! What was corrected on a record, with undo.

use maud::{Markup, html};
use serde_json::Value;

use crate::calls::views::CorrectionView;
use crate::console::view::View;
use crate::console::words;
use crate::web::explain;

/// Nothing, if there are none.
pub fn card(view: &View, corrections: &[CorrectionView]) -> Markup {
    html! {
        @if !corrections.is_empty() {
            section.card {
                div.top { h2 { "Latest changes" } }
                ol.rows { @for correction in view.first_of(corrections) { (row(view, correction)) } }
            }
        }
    }
}

fn row(view: &View, correction: &CorrectionView) -> Markup {
    let id = &correction.action_id.0;
    html! {
        li.action.entry.undone[correction.undone] {
            div.what {
                (changes(view, correction))
                p.meta {
                    span { "by " strong { (view.text(&correction.credential)) } }
                    (view.time(correction.recorded_at.0))
                }
            }
            div.row {
                (super::undo_button(view, &correction.action_id, correction.undone))
                (super::erase_link(view, id, "Erase…", "button slim quiet"))
            }
        }
    }
}

/// A line for each field that it set.
pub fn changes(view: &View, correction: &CorrectionView) -> Markup {
    html! {
        @if correction.changes.is_empty() { p.summary { "Added to come back to" } }
        @for (field, value) in &correction.changes { p.summary { (change(view, field, value)) } }
    }
}

fn change(view: &View, field: &str, value: &Value) -> String {
    let written = match (field, value) {
        ("closed", Value::Bool(true)) => return "Ended".into(),
        ("closed", _) => return "Reopened".into(),
        ("do_not_contact", Value::Bool(true)) => return "Do not contact".into(),
        ("do_not_contact", _) => return "Contact allowed again".into(),
        (_, Value::Null) => "cleared".into(),
        ("opportunity_id", _) => return "Credited to an opportunity".into(),
        ("experiment_id", _) => return "Added to an experiment".into(),
        ("next_followup_at", Value::String(time)) => time.parse().map_or(time.clone(), |at| view.calendar.moment(at)),
        ("stage", Value::String(stage)) => stage.parse().map_or(stage.as_str(), |it| words::stage(it)).to_owned(),
        (_, Value::Number(number)) => words::amount(number, None),
        (_, Value::String(text)) => view.text(text),
        (_, other) => other.to_string(),
    };
    format!("{}: {written}", explain::label(field))
}
