//! One checked row of a sheet.

use chrono::{DateTime, Utc};

use super::identity::{Details, Page};
use super::note::Note;
use super::{Aliases, RowNumber};
use crate::domain::opportunity::stage::Stage;
use crate::domain::people::author::Author;

/// What one row says, before it is known which opportunity that is. It has a page, a name, or both.
#[derive(Debug)]
pub struct Entry {
    pub at: RowNumber,
    pub page: Option<Page>,
    pub name: Option<String>,
    pub details: Details,
    pub title: Option<String>,
    /// The text of a cell that links to the page.
    pub link_label: Option<String>,
    pub stage: Option<Stage>,
    pub do_not_contact: bool,
    pub channel: Option<String>,
    pub last_contact: Option<DateTime<Utc>>,
    pub followup: Option<DateTime<Utc>>,
    pub note: Note,
    pub author: Option<Author>,
    pub aliases: Aliases,
}
