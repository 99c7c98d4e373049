//! A note of the playbook as results show it.

use schemars::JsonSchema;
use serde::Serialize;

use super::stamp::Stamp;
use crate::domain::people::playbook::Note;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct NoteView {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub community: Option<String>,
    pub text: Option<String>,
    /// Only for a community.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub off_limits: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_per_week: Option<u32>,
    /// The name of the credential that wrote it.
    pub by: String,
    pub written_at: Stamp,
}

impl NoteView {
    pub fn of(note: &Note) -> Self {
        Self {
            topic: note.about.topic().map(str::to_owned),
            community: note.about.community().map(str::to_owned),
            text: note.content.text.clone(),
            off_limits: note.about.community().map(|_| note.content.off_limits),
            max_per_week: note.content.max_per_week,
            by: note.by.clone(),
            written_at: Stamp(note.at),
        }
    }
}
