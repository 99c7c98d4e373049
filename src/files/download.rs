//! An export in pieces that each fit in one HTTP response.

use super::export::{self, Format};
use crate::app::App;
use crate::domain::access::workspace::Project;
use crate::error::Result;

/// A download ends with the part that takes it past this size. Even in base64, that stays inside Lambda's 6 MB.
const FULL_BYTES: usize = 2 * export::PART_BYTES;
/// Bounds the time that a download of small records takes.
const MAX_STEPS: usize = 20;

/// As much as fits in one download, and where the rest starts.
pub async fn read(
    app: &App,
    project: &Project,
    format: Format,
    start: Option<&str>,
) -> Result<(String, Option<String>)> {
    let records = &app.store.records(project.clone());
    // The export's first part has the headings. A later download needs them too, to be a file of its own.
    let mut text = if start.is_some() { format.headings() } else { String::new() };
    let mut cursor = start.map(str::to_owned);
    for _ in 0..MAX_STEPS {
        let step = export::part(records, format, cursor.as_deref()).await?;
        text += &step.text;
        cursor = step.next;
        if cursor.is_none() || text.len() >= FULL_BYTES {
            break;
        }
    }
    Ok((text, cursor))
}
