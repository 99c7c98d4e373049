//! Pages and cursors.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::digest::digest;
use crate::domain::time::Time;
use crate::error::{Error, Result};
use crate::store::{Batch, Listed, Records, Timeline, Want};

const DEFAULT_LIMIT: usize = 25;
/// How many index entries a filtered page looks at, and how many of their items it reads.
const MAX_EXAMINED: usize = 1000;
pub const MAX_READ: usize = 300;
const CHECK_WIDTH: usize = 4;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Paging {
    /// Default 25.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
    /// A `next_cursor`.
    #[schemars(length(max = 1200))]
    cursor: Option<String>,
}

/// Where a page ended. It only ever bounds a sort key, so a forged one can reach nothing new.
pub fn cursor(positions: &[String]) -> String {
    let text = positions.join("-");
    format!("{text}-{}", digest(&[&text], CHECK_WIDTH))
}

/// Returns the positions that [`cursor`] was given. There are none for the first page.
pub fn positions(given: Option<&str>) -> Result<Vec<String>> {
    let Some(given) = given else { return Ok(Vec::new()) };
    let mut positions: Vec<_> = given.split('-').map(str::to_owned).collect();
    positions.pop();
    let is_plain = |it: &String| it.len() <= 60 && it.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if positions.iter().all(is_plain) && cursor(&positions) == given { Ok(positions) } else { Err(bad_cursor()) }
}

pub fn bad_cursor() -> Error {
    Error::invalid_input("cursor", "is not one of ours; pass `next_cursor` as it came")
}

impl Paging {
    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }

    pub fn positions(&self) -> Result<Vec<String>> {
        positions(self.cursor.as_deref())
    }

    pub fn position(&self) -> Result<Option<String>> {
        Ok(self.positions()?.pop())
    }

    /// Makes a page. The caller reads one row more than the limit, which shows whether there is a next page.
    pub fn cut<Row>(&self, mut rows: Vec<Row>, position: impl Fn(&Row) -> String) -> Page<Row> {
        let has_more = rows.len() > self.limit();
        rows.truncate(self.limit());
        Page { next_cursor: rows.last().filter(|_| has_more).map(|last| cursor(&[position(last)])), rows }
    }
}

pub struct Page<Row> {
    pub rows: Vec<Row>,
    pub next_cursor: Option<String>,
}

/// What it takes to tell whether a row matches, which bounds how many entries are worth fetching.
pub enum Filtering {
    None,
    ByItem,
    /// The entry alone can rule a row out.
    ByEntry,
}

/// A list that walks the timeline, newest first.
pub trait Listing: Sync {
    const TIMELINE: Timeline;
    /// Whether a row needs the opportunity that an alias was merged into.
    const NEEDS_ROOTS: bool = false;
    type Row: Send;

    fn filtering(&self) -> Filtering {
        Filtering::None
    }

    /// The items to read for an entry. None at all, if the entry itself shows that it does not match.
    fn wants(&self, entry: &Listed) -> Vec<Want>;

    fn row(&self, entry: &Listed, batch: &Batch) -> Result<Option<Self::Row>>;
}

/// Reads a page with one query and one batch. A second batch follows if the first did not fill a filtered page.
pub async fn walk<L: Listing>(
    records: &Records,
    list: &L,
    paging: &Paging,
    since: Option<Time>,
) -> Result<Page<L::Row>> {
    let limit = paging.limit();
    let examined = match list.filtering() {
        Filtering::None => limit,
        Filtering::ByItem => MAX_READ,
        Filtering::ByEntry => MAX_EXAMINED,
    };
    let entries = records.timeline(L::TIMELINE, paging.position()?.as_deref(), since, examined + 1).await?;
    let (rows, stopped_at) = read_rows(records, list, &entries, examined, limit).await?;
    Ok(Page { rows, next_cursor: stopped_at.map(|position| cursor(&[position])) })
}

/// The rows of the first `examined` entries, and the position of the last that was looked at if there are more.
pub async fn read_rows<L: Listing>(
    records: &Records,
    list: &L,
    entries: &[Listed],
    examined: usize,
    limit: usize,
) -> Result<(Vec<L::Row>, Option<String>)> {
    let candidates = entries.iter().take(examined).map(|entry| (entry, list.wants(entry)));
    let mut candidates = candidates.filter(|(_, wants)| !wants.is_empty()).collect::<Vec<_>>().into_iter();

    let mut rows = Vec::new();
    let mut last = None;
    // The first round reads a page's worth. The second is needed only if some of those did not match.
    for size in [limit, MAX_READ - limit] {
        let round = &candidates.as_slice()[..size.min(candidates.len())];
        let size = round.len();
        let wants = round.iter().flat_map(|(_, wants)| wants.clone()).collect();
        let mut batch = records.get(wants).await?;
        if L::NEEDS_ROOTS {
            records.add_roots(&mut batch).await?;
        }
        for _ in 0..size {
            if rows.len() == limit {
                break;
            }
            let Some((entry, _)) = candidates.next() else { break };
            rows.extend(list.row(entry, &batch)?);
            last = Some(entry);
        }
        if rows.len() == limit {
            break;
        }
    }
    let stopped_at = if candidates.len() > 0 {
        last
    } else if entries.len() > examined {
        entries.get(examined - 1)
    } else {
        None
    };
    Ok((rows, stopped_at.map(|entry| entry.position().to_owned())))
}
