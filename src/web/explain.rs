//! Refusals and hints in a person's words. The tools write them for programs, with the API's names in backticks.

use maud::{Markup, html};

use crate::domain::text::excerpt;
use crate::error::{Code, Error};

const LONGEST_MESSAGE: usize = 500;

/// What pages call the tools' arguments and the tools themselves. A page that adds a field or a button adds it here.
const LABELS: &[(&str, &str)] = &[
    ("action.channel", "Channel"),
    ("action.direction", "Who wrote"),
    ("action.kind", "Kind"),
    ("action.occurred_at", "Date"),
    ("action.summary", "What happened"),
    ("action.url", "URL of what you published"),
    ("author", "Author"),
    ("channel", "Channel"),
    ("community", "Community"),
    ("contact", "Nickname"),
    ("cursor", "The page’s address"),
    ("customer", "Customer"),
    ("days", "Days"),
    ("deadline", "Deadline"),
    ("do_not_contact", "Do not contact"),
    ("due_before", "Follow-up"),
    ("email", "E-mail address"),
    ("experiment_id", "Experiment"),
    ("forget", "Erase"),
    ("link_code", "Link"),
    ("log_action", "Log an action"),
    ("max_per_week", "Most threads a week"),
    ("merge_opportunities", "Merge"),
    ("metric", "What counts"),
    ("name", "Name"),
    ("next_followup", "Next follow-up"),
    ("next_followup.at", "Next follow-up"),
    ("next_followup_at", "Next follow-up"),
    ("note", "Note"),
    ("off_limits", "Off limits"),
    ("opportunity_id", "Opportunity"),
    ("outcome.customer", "Customer"),
    ("outcome.evidence", "Evidence"),
    ("outcome.type", "Outcome"),
    ("outcome.unit", "Unit"),
    ("outcome.value", "Value"),
    ("query", "Search"),
    ("reason", "Why"),
    ("reopen", "Reopen"),
    ("scope", "Scope"),
    ("secret", "Signing secret"),
    ("short_url", "Short link"),
    ("since", "From"),
    ("slug", "Project name"),
    ("stage", "Stage"),
    ("summary", "What happened"),
    ("tagged_url", "Tagged address"),
    ("target", "Target"),
    ("text", "Text"),
    ("timezone", "Time zone"),
    ("title", "Title"),
    ("topic", "Topic"),
    ("track", "Edit"),
    ("undo_action", "Undo"),
    ("unit", "Unit"),
    ("until", "To"),
    ("url", "URL"),
    ("variant", "Variant"),
];

/// Advice that mentions one of these is advice that only a program can follow.
const FOR_PROGRAMS: [&str; 7] =
    ["Ask the user", "`track`", "`id`", "`idempotency_key`", "`next_cursor`", "`list_", "`get_"];

/// What pages call an argument or a tool. Any other name stays as it is.
pub fn label(name: &str) -> &str {
    known_label(name).unwrap_or(name)
}

fn known_label(name: &str) -> Option<&'static str> {
    LABELS.iter().find(|(known, _)| *known == name).map(|(_, label)| *label)
}

pub fn error(error: &Error) -> Markup {
    let text = match error.code {
        Code::Conflict => "Someone else changed it at the same moment, and nothing was recorded. Try again.".into(),
        Code::OpportunityNotFound | Code::ActionNotFound => {
            "This project has no such record. It may have been erased.".into()
        }
        Code::ExperimentNotFound => "This project has no such experiment.".into(),
        Code::LinkNotFound => "This project has no such link. It may have been erased.".into(),
        Code::Unavailable => format!("{} Try again: nothing will be recorded twice.", for_people(&error.message)),
        Code::Forbidden => for_people(&without_tool_name(&error.message)),
        _ if error.details.get("field").is_some_and(|field| field == "cursor") => {
            "This address does not lead to a page of the list. Start again from the first page.".into()
        }
        _ => for_people(&error.message),
    };
    let request_id = error.details.get("request_id").and_then(|id| id.as_str());
    html! {
        (prose(&excerpt(&text, LONGEST_MESSAGE)))
        @if let Some(id) = request_id { " " code { (id) } }
    }
}

/// "`track` needs the scope write" names a tool that the person never saw.
fn without_tool_name(message: &str) -> String {
    match message.strip_prefix('`').and_then(|rest| rest.split_once('`')) {
        Some((_, rest)) => format!("This{rest}"),
        None => message.to_owned(),
    }
}

/// A tool's message or hint, with labels for the API's names and without the advice that is for programs.
/// What is still in backticks afterwards, such as a command, is for [`prose`].
pub fn for_people(message: &str) -> String {
    let mut kept = String::new();
    for (index, sentence) in message.split_inclusive(". ").enumerate() {
        let is_for_programs = FOR_PROGRAMS.iter().any(|name| sentence.contains(name));
        // The first sentence says what happened, so it always stays.
        if index == 0 || !is_for_programs {
            kept += sentence;
        }
    }
    let mut text = String::new();
    for (index, part) in kept.trim_end().split('`').enumerate() {
        let is_name = index % 2 == 1;
        text += &match known_label(part) {
            Some(label) if is_name => format!("“{label}”"),
            None if is_name => format!("`{part}`"),
            _ => part.replace("willing_to_talk", "willing to talk"),
        };
    }
    text
}

/// A text, with what it has in backticks set as code.
pub fn prose(text: &str) -> Markup {
    html! {
        @for (index, part) in text.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_labels_and_advice_for_programs_goes() {
        for (message, expected) in [
            ("`outcome.type` is required.", "“Outcome” is required."),
            ("It keeps its `title`. To replace that, call `track` with its `id`.", "It keeps its “Title”."),
            ("It is willing_to_talk. Use `undo_action`.", "It is willing to talk. Use “Undo”."),
            ("Run `growthlog console` for another.", "Run `growthlog console` for another."),
        ] {
            assert_eq!(for_people(message), expected);
        }
    }
}
