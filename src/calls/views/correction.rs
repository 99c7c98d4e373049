//! A correction as results show it.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::stamp::Stamp;
use crate::domain::amount;
use crate::domain::correction::{Corrections, Patch};
use crate::domain::ids::{ActionId, RecordId};
use crate::domain::opportunity::event::{Body, Event};
use crate::domain::text::excerpt;

/// What one call of `track`, or one row of a sheet, set.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CorrectionView {
    /// For `undo_action` and `forget`.
    pub action_id: ActionId,
    pub recorded_at: Stamp,
    /// The name of the credential that made it.
    pub credential: String,
    pub undone: bool,
    /// Each field with its new value, of which text shows 100 characters. A field that was cleared is null.
    pub changes: Map<String, Value>,
}

impl CorrectionView {
    /// `None` for an action or a merge.
    pub fn of_edit(event: &Event) -> Option<Self> {
        let Body::Edit(edit) = &event.body else { return None };
        let mut changes = changes(&Patch {
            title: edit.title.clone(),
            channel: edit.channel.clone(),
            note: edit.note.clone(),
            experiment: edit.experiment.clone(),
            clear: edit.clear.clone(),
            ..Patch::default()
        });
        changes.extend(edit.author.as_ref().map(|author| ("author".into(), json!(author.name()))));
        if edit.do_not_contact || edit.lifts_refusal {
            changes.insert("do_not_contact".into(), edit.do_not_contact.into());
        }
        changes.extend(edit.stage.map(|stage| ("stage".into(), json!(stage))));
        changes.extend(edit.followup.map(|followup| ("next_followup_at".into(), json!(followup.time().map(Stamp)))));
        Some(Self {
            action_id: event.id.clone(),
            recorded_at: Stamp(event.at),
            credential: event.by.clone(),
            undone: event.undone,
            changes,
        })
    }

    pub(super) fn list(record: &RecordId, corrections: &Corrections) -> Vec<Self> {
        let views = corrections.kept.iter().rev().map(|correction| Self {
            action_id: record.correction(correction.number),
            recorded_at: Stamp(correction.at),
            credential: correction.by.clone(),
            undone: correction.undone,
            changes: changes(&correction.patch),
        });
        views.collect()
    }
}

/// By the names that `track` takes.
fn changes(patch: &Patch) -> Map<String, Value> {
    let text = |text: &Option<String>| json!(text.as_deref().map(|text| excerpt(text, 100)));
    let fields = [
        ("title", text(&patch.title)),
        ("channel", text(&patch.channel)),
        ("note", text(&patch.note)),
        ("summary", text(&patch.summary)),
        ("name", text(&patch.name)),
        ("target", json!(patch.target.map(amount::to_json))),
        ("opportunity_id", json!(patch.opportunity)),
        ("experiment_id", json!(patch.experiment)),
        ("closed", json!(patch.closed)),
    ];
    let given = fields.into_iter().filter(|(_, value)| !value.is_null());
    let cleared = patch.clear.iter().map(|field| (field.name(), Value::Null));
    given.chain(cleared).map(|(name, value)| (name.to_owned(), value)).collect()
}
