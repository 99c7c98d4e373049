//! The playbook's notes, as the pages and the forms read them.

use serde_json::json;

use super::fields::fingerprint;
use super::paths;
use super::request::PageRequest;
use super::snapshot::Snapshot;
use crate::calls::views::NoteView;
use crate::domain::people::playbook::{About, Content};
use crate::error::{Code, Error, Result};
use crate::tools::get_playbook::{GetPlaybook, Versions};

pub struct PlaybookNote {
    pub about: About,
    /// The latest first. There is at least one.
    pub versions: Vec<NoteView>,
    pub is_removed: bool,
    /// What `remember` must find, for a change not to overwrite one that came since.
    pub version: u32,
}

impl PlaybookNote {
    fn of(Versions { versions, is_removed, version }: Versions) -> Option<Self> {
        let latest = versions.first()?;
        let about = match &latest.topic {
            Some(topic) => About::Topic(topic.clone()),
            None => About::Community(latest.community.clone()?),
        };
        Some(Self { about, versions, is_removed, version })
    }

    pub fn latest(&self) -> &NoteView {
        &self.versions[0]
    }

    /// Empty if it was removed.
    pub fn content(&self) -> Content {
        content_of(self.latest())
    }

    pub fn path(&self) -> String {
        paths::note(&self.about)
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of_note(&self.about, &self.content())
    }
}

pub fn content_of(version: &NoteView) -> Content {
    Content {
        text: version.text.clone(),
        off_limits: version.off_limits.unwrap_or_default(),
        max_per_week: version.max_per_week,
    }
}

/// Removed ones too.
pub async fn all(request: &PageRequest) -> Result<Vec<PlaybookNote>> {
    let playbook = request.call::<GetPlaybook>(json!({})).await?;
    Ok(playbook.notes.into_iter().filter_map(PlaybookNote::of).collect())
}

/// `key` is from [`About::key`].
pub async fn find(request: &PageRequest, key: &str) -> Result<Option<PlaybookNote>> {
    Ok(all(request).await?.into_iter().find(|note| note.about.key() == key))
}

pub async fn read(request: &PageRequest, key: &str) -> Result<PlaybookNote> {
    let missing = || Error::new(404, Code::InvalidRequest, "This project has no such note. It may have been erased.");
    find(request, key).await?.ok_or_else(missing)
}

/// Names a version by what it says, so that the name still holds when later versions have come.
pub fn version_id(about: &About, content: &Content) -> String {
    format!("{}.{}", about.key(), fingerprint(&format!("{content:?}")))
}

/// The note's key in the id of a note or of a version.
pub fn key_in(id: &str) -> &str {
    id.split_once('.').map_or(id, |(key, _)| key)
}
