//! An export, one bounded part at a time. The parts, joined in order, are the file.

mod cursor;
mod lines;
mod rows;

use std::collections::BTreeMap;

use self::cursor::Cursor;
use super::jsonl::{Line, Seal};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::error::{Code, Error, Result};
use crate::store::{Records, Want};

/// A part ends with the record that takes it past this size. No record is larger than an item of the table.
pub const PART_BYTES: usize = 1 << 20;
/// A part also ends with a full page of this many records, which bounds its time.
const PART_RECORDS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// The whole project.
    Jsonl,
    OpportunitiesCsv,
    ActionsCsv,
}

#[derive(Debug, Default)]
pub struct Part {
    /// Whole lines. It may be empty and still not be the last.
    pub text: String,
    pub records: u64,
    /// Where the next part starts, in characters that are safe in a URL. `None` after the last.
    pub next: Option<String>,
}

/// One kind of record, in the order of its ids.
#[derive(Clone, Copy)]
enum Section {
    Opportunities,
    Events,
    Links,
    Experiments,
    Customers,
    Receipts,
    Notes,
    Dismissals,
    Watches,
    Inbox,
    OpportunityRows,
    ActionRows,
}

struct SectionPage {
    /// The id of each record that was read, and its text unless it is left out.
    texts: Vec<(String, Option<String>)>,
    /// Where the next page starts. `None` at the section's end.
    next_after: Option<String>,
    /// See [`Cursor::has_leftovers`].
    has_leftovers: bool,
}

impl SectionPage {
    /// Makes a page from a read that brings fewer than `limit` records only at the section's end.
    fn of(texts: Vec<(String, Option<String>)>, limit: usize) -> Self {
        let next_after = texts.last().filter(|_| texts.len() == limit).map(|(id, _)| id.clone());
        Self { texts, next_after, has_leftovers: false }
    }
}

impl Format {
    /// What the first part of a CSV file starts with: put it before a later part to make a file of that too.
    /// Empty for JSONL, whose parts are of use only together.
    pub fn headings(self) -> String {
        match self {
            Self::Jsonl => String::new(),
            Self::OpportunitiesCsv => rows::headings(&rows::OPPORTUNITY),
            Self::ActionsCsv => rows::headings(&rows::ACTION),
        }
    }

    fn sections(self) -> &'static [Section] {
        use Section::*;
        match self {
            // What belongs to a record is read after it, and so is there even if calls are being made meanwhile.
            Self::Jsonl => {
                &[Opportunities, Events, Links, Experiments, Notes, Dismissals, Customers, Watches, Inbox, Receipts]
            }
            Self::OpportunitiesCsv => &[OpportunityRows],
            Self::ActionsCsv => &[ActionRows],
        }
    }
}

/// The first part, or the one at `cursor`. The caller sees to it that whoever asks may read the project.
pub async fn part(records: &Records, format: Format, cursor: Option<&str>) -> Result<Part> {
    records.project.require_whole()?;
    if records.project.needs_rebuild() {
        return Err(Error::rebuilding());
    }
    let mut part = Part::default();
    let append = |part: &mut Part, seal: &mut Seal, text: &str| {
        part.text += text;
        if format == Format::Jsonl {
            seal.add(text);
            part.text.push('\n');
        }
    };
    let mut at = match cursor {
        Some(cursor) => cursor.parse()?,
        None => Cursor { erasures: erasures(records).await?, ..Cursor::default() },
    };
    if cursor.is_none() {
        let start = if format == Format::Jsonl { lines::header(&records.project) } else { format.headings() };
        append(&mut part, &mut at.seal, &start);
    }
    while let Some(section) = format.sections().get(at.section) {
        let page = section.page(records, &at, PART_RECORDS).await?;
        at.has_leftovers |= page.has_leftovers;
        for (id, text) in page.texts {
            if let Some(text) = text {
                append(&mut part, &mut at.seal, &text);
                part.records += 1;
            }
            at.after = id;
            if part.text.len() >= PART_BYTES {
                return Ok(Part { next: Some(at.to_string()), ..part });
            }
        }
        if let Some(after) = page.next_after {
            at.after = after;
            return Ok(Part { next: Some(at.to_string()), ..part });
        }
        at.section += 1;
        at.after.clear();
    }
    if erasures(records).await? != at.erasures {
        let message = "Something was forgotten or moved while this export ran, and the file may hold a part of it. \
                       Delete the file, and export again.";
        return Err(Error::new(409, Code::Conflict, message));
    }
    if format == Format::Jsonl {
        part.text += &(Line::End(at.seal).write() + "\n");
    }
    Ok(part)
}

async fn erasures(records: &Records) -> Result<u32> {
    Ok(records.catalog().await?.erasures)
}

impl Section {
    async fn page(self, records: &Records, at: &Cursor, limit: usize) -> Result<SectionPage> {
        let after = &at.after;
        match self {
            Self::Receipts => lines::receipts(records, after, limit).await,
            Self::Notes => lines::notes(records, after, limit).await,
            Self::Dismissals => lines::dismissals(records, after, limit).await,
            Self::Customers => lines::customers(records, after, limit).await,
            Self::Watches => lines::watches(records, after, limit).await,
            Self::Inbox => lines::inbox(records, after, limit).await,
            Self::Events => lines::events(records, after, limit, at.has_leftovers).await,
            Self::Opportunities => lines::opportunities(records, after, limit).await,
            Self::Links => lines::links(records, after, limit).await,
            Self::Experiments => lines::experiments(records, after, limit).await,
            Self::OpportunityRows => rows::opportunities(records, after, limit).await,
            Self::ActionRows => rows::actions(records, after, limit).await,
        }
    }
}

/// The opportunities that a page of events was recorded on.
struct Owners(BTreeMap<OpportunityId, Opportunity>);

impl Owners {
    async fn of(records: &Records, events: &[Event]) -> Result<Self> {
        let mut ids: Vec<_> = events.iter().filter_map(|event| event.id.opportunity()).collect();
        ids.dedup();
        let batch = records.get(ids.iter().cloned().map(Want::OpportunityWithoutNote).collect()).await?;
        Ok(Self(batch.opportunities(&ids)?.into_iter().map(|owner| (owner.id.clone(), owner)).collect()))
    }

    fn owner(&self, event: &Event) -> Option<&Opportunity> {
        self.0.get(&event.id.opportunity()?)
    }

    /// Whether it is what an interrupted `forget` left behind.
    fn erased(&self, event: &Event) -> bool {
        event.id.opportunity().is_some() && !self.owner(event).is_some_and(|owner| owner.owns(event))
    }
}
