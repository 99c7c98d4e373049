//! `get_playbook`: every note with its earlier versions. Only the console calls it.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::views::NoteView;
use crate::calls::{AsQuery, Query, Reading, Spec, Tool};
use crate::error::Result;

/// Removed notes keep their versions too, so there can be more of these than a project has notes.
const MAX_NOTES: usize = 1000;

pub struct GetPlaybook;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    /// The one that was changed last comes first.
    pub notes: Vec<Versions>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Versions {
    /// The latest first. One with nothing in it says that the note was removed.
    pub versions: Vec<NoteView>,
    pub is_removed: bool,
    /// As it was read. The console sends it back with a form.
    pub version: u32,
}

impl Tool for GetPlaybook {
    const SPEC: Spec = Spec::of_console_query("get_playbook");
    type Kind = AsQuery;
    type Args = Args;
    type Output = Output;
}

impl Query for GetPlaybook {
    async fn answer(reading: &Reading<'_>, _: &Args) -> Result<Output> {
        let mut histories = reading.records.note_histories_after("", MAX_NOTES).await?;
        histories.sort_by_key(|history| Reverse(history.versions.last().map(|note| note.at)));
        let notes = histories.iter().map(|history| Versions {
            versions: history.versions.iter().rev().map(NoteView::of).collect(),
            is_removed: history.current().is_none(),
            version: history.version,
        });
        Ok(Output { notes: notes.collect() })
    }
}
