//! What the instances of a server share about each source. It is in no workspace, and so in no export.

use chrono::{TimeDelta, Utc};

use super::write::Write;
use super::{Store, item, keys};
use crate::error::Result;

/// A Bluesky refresh token lasts this long. State that nothing has saved since is of no use.
const KEPT_FOR: TimeDelta = TimeDelta::days(90);

impl Store {
    /// The text and its version, which are empty and 0 if it was never saved.
    pub async fn source_state(&self, name: &str) -> Result<(String, u32)> {
        let stored = self.table.get_one(keys::source_state(name)).await?.unwrap_or_default();
        let text = item::text(&stored, "state").unwrap_or_default();
        Ok((text.to_owned(), item::version(&stored)))
    }

    /// False if the stored version is no longer `version`.
    pub async fn save_source_state(&self, name: &str, text: String, version: u32) -> Result<bool> {
        let mut stored = item::bare(&keys::source_state(name));
        stored.insert("state".into(), item::string(text));
        stored.insert("version".into(), item::number(version));
        stored.insert("expires".into(), item::number((Utc::now() + KEPT_FOR).timestamp()));
        self.transact_patiently(vec![Write::Put(stored)]).await
    }
}
