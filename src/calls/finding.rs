//! A page of a search by words, for `recall` and for a list's `query`.
//!
//! One call searches one part of the project, which is all of it unless it is very large. Its cursor leads first
//! through the other matches of that part, and then on to the next part.

use std::collections::BTreeMap;

use super::paging::{self, bad_cursor};
use crate::domain::recall::Words;
use crate::domain::time::Time;
use crate::error::{Error, Result};
use crate::store::{Hit, Records, Search};

const MAX_BYTES: usize = 16 << 20;
/// A part that is searched again for its next page may have grown by this much, and still be read whole.
const GROWTH_BYTES: usize = 1 << 20;

/// What a caller makes of the matches.
pub trait Ranking: Sync {
    type Row: Send;

    /// Where the match stands, in letters and digits, with the highest first. `None` leaves it out.
    fn position(&self, hit: &Hit) -> Result<Option<String>>;

    /// It is asked only for a match that would be on the page. `None` leaves it out.
    fn row(&self, hit: &Hit) -> Result<Option<Self::Row>>;
}

pub struct Found<Row> {
    pub rows: Vec<Row>,
    /// Whether no part of the project is left to search.
    pub complete: bool,
    pub next_cursor: Option<String>,
}

pub fn words(query: &str) -> Result<Words> {
    Words::parse(query).map_err(|problem| Error::invalid_input("query", problem))
}

/// `cursor` holds the positions in the caller's cursor, and is empty for the first page.
pub async fn find<R: Ranking>(
    records: &Records,
    words: &Words,
    since: Option<Time>,
    ranking: &R,
    cursor: &[String],
    limit: usize,
) -> Result<Found<R::Row>> {
    let (first, end, after) = match cursor {
        [] => ("", "", ""),
        [first, end, after] => (first.as_str(), end.as_str(), after.as_str()),
        _ => return Err(bad_cursor()),
    };
    let end = Some(end).filter(|end| !end.is_empty());
    let max_bytes = if after.is_empty() { MAX_BYTES } else { MAX_BYTES + GROWTH_BYTES };

    // It keeps one row more than the page has, which shows that there is a next page.
    let mut best: BTreeMap<String, R::Row> = BTreeMap::new();
    let keep_best = |hit: Hit| {
        let Some(position) = ranking.position(&hit)? else { return Ok(()) };
        let was_shown = !after.is_empty() && position.as_str() >= after;
        let is_too_low = best.len() > limit && best.keys().next().is_some_and(|lowest| position < *lowest);
        if was_shown || is_too_low {
            return Ok(());
        }
        best.extend(ranking.row(&hit)?.map(|row| (position, row)));
        if best.len() > limit + 1 {
            best.pop_first();
        }
        Ok(())
    };
    let stopped_at = records.search(&Search { words, since, first, end, max_bytes }, keep_best).await?;

    let end = stopped_at.as_deref().or(end);
    let next = if best.len() > limit {
        best.pop_first();
        best.keys().next().map(|last| [first, end.unwrap_or_default(), last])
    } else {
        end.map(|end| [end, "", ""])
    };
    let next_cursor = next.map(|positions| paging::cursor(&positions.map(str::to_owned)));
    Ok(Found { rows: best.into_values().rev().collect(), complete: end.is_none(), next_cursor })
}
