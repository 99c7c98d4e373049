//! What a row changes in its opportunity. It adds to what is known, and overwrites no text.

use chrono_tz::Tz;

use crate::domain::digest::digest;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Edit, Followup};
use crate::domain::opportunity::stage::Stage;
use crate::domain::opportunity::state::State;
use crate::domain::place::channel;
use crate::domain::time::Time;
use crate::files::sheet::Row;

const DIGEST_WIDTH: usize = 12;

/// Stands for what the row says, wherever in the sheet it is. Its times go in as the sheet shows them, so that it
/// is still the same row after the project's zone has changed.
pub fn row_digest(row: &Row, zone: Tz) -> String {
    let shown = |time: Option<Time>| time.map(|time| time.with_timezone(&zone).format("%F %T").to_string());
    let fields = [
        Some(row.subject.id("").0),
        row.title.clone(),
        row.stage.map(|stage| stage.to_string()),
        row.channel.as_deref().map(channel::canonical),
        shown(row.last_contact),
        shown(row.followup),
        row.note.clone(),
    ];
    digest(&fields.each_ref().map(|field| field.as_deref().unwrap_or_default()), DIGEST_WIDTH)
}

pub fn edit(row: &Row, digest: String, opportunity: &Opportunity) -> Edit {
    let state = &opportunity.state;
    let mut additions: Vec<_> = row.note.iter().cloned().collect();
    let mut take = |label: &str, given: Option<String>, known: Option<&String>| match (given, known) {
        (Some(given), Some(known)) if given != *known => {
            additions.push(format!("{label}: {given}"));
            None
        }
        (given, _) => given,
    };
    let title = take("Title", row.title.clone(), state.title.as_ref());
    // The channel that a URL suggests is a default, which the sheet may correct.
    let chosen = state.channel.as_ref().filter(|_| state.channel != opportunity.initial_state().channel);
    let channel = row.channel.as_deref().and_then(|name| take("Channel", Some(channel::canonical(name)), chosen));
    // The fold holds a dated stage back by itself, and lets it through if the later news is undone.
    let is_left_to_fold = row.last_contact.is_some() && row.stage != Some(Stage::Dropped);
    Edit {
        title,
        channel,
        note: longer_note(state.note.as_deref(), &additions),
        stage: row.stage.filter(|_| is_left_to_fold || !is_behind(row, state)),
        last_contact: row.last_contact,
        followup: row.followup.map(Followup::At),
        experiment: None,
        row: Some(digest),
    }
}

/// Whether the row's stage is old news. A sheet is often older than the project, so it takes a later date to move a
/// stage backward or to reopen a dropped opportunity.
pub fn is_behind(row: &Row, state: &State) -> bool {
    match (row.stage, row.last_contact) {
        (None, _) | (Some(Stage::Dropped), None) => false,
        (Some(Stage::Dropped), dated) => state.stage != Stage::Dropped && dated < state.staged_at,
        (Some(stage), dated) => state.has_outgrown(stage, dated.unwrap_or(Time::MIN_UTC)),
    }
}

/// The note with the lines that it lacks, if there are any.
fn longer_note(note: Option<&str>, additions: &[String]) -> Option<String> {
    let known: Vec<_> = note.into_iter().flat_map(str::lines).map(str::trim).collect();
    let news: Vec<_> =
        additions.iter().flat_map(|text| text.lines()).filter(|it| !known.contains(&it.trim())).collect();
    let has_news = news.iter().any(|line| !line.is_empty());
    has_news.then(|| note.into_iter().chain(news).collect::<Vec<_>>().join("\n"))
}
