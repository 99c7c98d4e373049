//! Notes, claims and dismissals as items.

use super::{Batch, Records};
use crate::domain::change::Change;
use crate::domain::ids::{OpportunityId, ProjectId};
use crate::domain::people::marks::{CommunityClaims, Mark};
use crate::domain::people::playbook::{About, Note, NoteHistory};
use crate::error::Result;
use crate::store::item::{self, Item};
use crate::store::keys;
use crate::store::write::Write;

impl Records {
    /// The current version of every note.
    pub async fn notes(&self) -> Result<Vec<Note>> {
        self.store.table.all_records(keys::notes(&self.project.id)).await
    }

    /// In the order of their keys, which is [`About::key`].
    pub async fn note_histories_after(&self, key: &str, limit: usize) -> Result<Vec<NoteHistory>> {
        let range = keys::note_histories(&self.project.id).after(&keys::note_history(&self.project.id, key).sk);
        self.store.table.records(range, limit).await
    }

    pub async fn marks_after(&self, id: &str, limit: usize) -> Result<Vec<Mark>> {
        let range = keys::marks(&self.project.id).after(&keys::mark(&self.project.id, &OpportunityId(id.into())).sk);
        self.store.table.records(range, limit).await
    }
}

impl Batch {
    pub fn note(&self, about: &About) -> Result<Option<Note>> {
        self.record(&keys::note(&self.project, &about.key()))
    }

    pub fn note_history(&self, about: &About) -> Result<NoteHistory> {
        let stored = self.record(&keys::note_history(&self.project, &about.key()))?;
        Ok(stored.unwrap_or_else(|| NoteHistory::unwritten(about.clone())))
    }

    pub fn mark(&self, id: &OpportunityId) -> Result<Mark> {
        Ok(self.record(&keys::mark(&self.project, id))?.unwrap_or_else(|| Mark::blank(id.clone())))
    }

    pub fn community_claims(&self, key: &str) -> Result<CommunityClaims> {
        let stored = self.record(&keys::community_claims(&self.project, key))?;
        Ok(stored.unwrap_or_else(|| CommunityClaims::blank(key.to_owned())))
    }
}

pub(super) fn writes(project: &ProjectId, change: &Change) -> Result<Vec<Write>> {
    let mut writes = Vec::new();
    if let Some(history) = &change.note {
        let key = history.about.key();
        writes.push(match history.versions.is_empty() {
            true => Write::Delete(keys::note_history(project, &key), Some(history.version)),
            false => Write::Put(history_item(project, history)?),
        });
        writes.push(match history.current() {
            Some(note) => Write::Replace(note_item(project, note)?),
            None => Write::Delete(keys::note(project, &key), None),
        });
    }
    for mark in &change.marks {
        writes.push(Write::Put(mark_item(project, mark)?));
    }
    for claims in &change.community_claims {
        writes.push(Write::Put(item::encode(&keys::community_claims(project, &claims.key), claims, Vec::new())?));
    }
    Ok(writes)
}

pub(super) fn note_item(project: &ProjectId, note: &Note) -> Result<Item> {
    item::encode(&keys::note(project, &note.about.key()), note, Vec::new())
}

pub(super) fn history_item(project: &ProjectId, history: &NoteHistory) -> Result<Item> {
    item::encode(&keys::note_history(project, &history.about.key()), history, Vec::new())
}

pub(super) fn mark_item(project: &ProjectId, mark: &Mark) -> Result<Item> {
    item::encode(&keys::mark(project, &mark.id), mark, keys::mark_entries(mark))
}
