//! Reading the notes that are not in their opportunities' items.
//!
//! Every action writes its opportunity's whole item. So a note that would add a write unit is left out of the item,
//! and is read from the edit that set it. That takes one more round trip, and only where there is such a note.

use std::collections::HashMap;

use super::{Batch, Records, codec};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Body;
use crate::error::Result;
use crate::store::item::Item;
use crate::store::keys::{self, Key};

impl Records {
    /// Fills in the note of each opportunity whose item lacks it.
    pub async fn add_long_notes(&self, opportunities: Vec<&mut Opportunity>) -> Result<()> {
        let items = self.store.table.get(opportunities.iter().filter_map(|it| self.note_key(it)).collect()).await?;
        let edits = Batch { project: self.project.id.clone(), items };
        opportunities.into_iter().try_for_each(|opportunity| edits.add_long_note(opportunity))
    }

    /// The edits that hold the notes which these items of opportunities lack.
    pub(super) async fn edits_with_notes_of(&self, items: Vec<&Item>) -> Result<HashMap<Key, Item>> {
        let mut keys = Vec::new();
        for item in items.into_iter().filter(|item| codec::lacks_note(item)) {
            keys.extend(self.note_key(&codec::opportunity(item)?));
        }
        self.store.table.get(keys).await
    }

    fn note_key(&self, opportunity: &Opportunity) -> Option<Key> {
        Some(keys::event_in(&self.project.id, &opportunity.edit_with_unread_note()?, false))
    }
}

impl Batch {
    /// It does nothing unless the batch has the edit.
    pub(super) fn add_long_note(&self, opportunity: &mut Opportunity) -> Result<()> {
        if let Some(id) = opportunity.edit_with_unread_note()
            && let Some(Body::Edit(edit)) = self.event(&id)?.map(|event| event.body)
        {
            opportunity.state.note = edit.note;
        }
        Ok(())
    }
}
