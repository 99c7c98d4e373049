//! The watch that searches. Each source has a position of its own, so one that fails holds up no other.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use futures_util::future::try_join_all;

use super::outcome::Outcome;
use super::quota::within_quota;
use crate::domain::watch::health::{Cause, Problem};
use crate::domain::watch::schedule::SHORTEST_REST;
use crate::domain::watch::search_position::{SearchPosition, Span};
use crate::domain::watch::{SavedPosition, Signal, Watch};
use crate::error::Result;
use crate::jobs::run::Run;
use crate::sources::{Item, Search};

const PAGE: usize = 100;
/// Some of a page's posts can be unreadable or not public, so one with this many may not be the last.
const NEARLY_FULL: usize = PAGE / 2;
/// One run asks one source for at most this many pages.
const MAX_PAGES: usize = 3;
/// A further page is asked for only if there is time to wait for it and to store its posts.
const TIME_FOR_A_PAGE: Duration = Duration::from_secs(14);

pub async fn look(run: &Run<'_>, watch: &Watch, query: &str, sources: &BTreeSet<Signal>) -> Result<Outcome> {
    let mut positions: BTreeMap<Signal, SearchPosition> = watch.position.read();
    let mut readers = Vec::new();
    for &source in sources {
        let position = positions.remove(&source).unwrap_or_default();
        readers.push(Reader { run, source, query, position, posts: Vec::new(), problem: None, pages: 0 }.read(watch));
    }
    let mut posts = Vec::new();
    let mut problems = Vec::new();
    for reader in try_join_all(readers).await? {
        posts.extend(reader.posts);
        problems.extend(reader.problem);
        positions.insert(reader.source, reader.position);
    }
    Ok(Outcome { posts, problems, position: SavedPosition::of(&positions) })
}

/// Reads one source in one run.
struct Reader<'a> {
    run: &'a Run<'a>,
    source: Signal,
    query: &'a str,
    position: SearchPosition,
    posts: Vec<Item>,
    problem: Option<Problem>,
    pages: usize,
}

impl Reader<'_> {
    /// First what is new, and then what earlier runs had to leave.
    async fn read(mut self, watch: &Watch) -> Result<Self> {
        let now = self.run.app.now();
        // A run comes early when another source has put the last one off. A source that was read then is not asked
        // again.
        let is_rested = self.position.reached.is_none_or(|reached| now - reached >= SHORTEST_REST);
        if is_rested || self.run.is_forced {
            let fresh = self.position.fresh_span(watch.created_at, now);
            let rest = self.read_span(fresh).await?;
            let has_read_a_page = rest != Some(fresh);
            if has_read_a_page {
                self.position.reach(now, rest);
            }
            if let Some(gap) = self.position.gap {
                self.position.gap = self.read_span(gap).await?;
            }
        }
        if self.position.gap.is_some() && self.problem.is_none() {
            let message = format!(
                "{}: The results were cut, since there are more than one run takes. Later runs go on with the older \
                 ones. If that lasts, use a narrower query.",
                self.source.title()
            );
            self.problem = Some(Problem::new(Cause::TooManyResults, message));
        }
        Ok(self)
    }

    /// Reads the span from its newest post backwards, and returns the part of it that is still unread.
    async fn read_span(&mut self, mut span: Span) -> Result<Option<Span>> {
        while self.may_ask() {
            self.pages += 1;
            let Span { since, until } = span;
            let search =
                Search { query: self.query.into(), since: Some(since), until, limit: PAGE, ..Search::default() };
            let sources = &self.run.app.sources;
            let quota = sources.search_quota(self.source);
            match within_quota(self.run, self.source, quota, sources.search(self.source, &search)).await? {
                Ok(page) => {
                    let oldest = page.iter().filter_map(|post| post.posted_at).min();
                    let rest = oldest.filter(|_| page.len() >= NEARLY_FULL).and_then(|oldest| span.before(oldest));
                    self.posts.extend(page);
                    let Some(rest) = rest else { return Ok(None) };
                    span = rest;
                }
                Err(problem) => self.problem = Some(problem),
            }
        }
        Ok(Some(span))
    }

    fn may_ask(&self) -> bool {
        let has_time = self.pages == 0 || self.run.time_left() >= TIME_FOR_A_PAGE;
        self.problem.is_none() && self.pages < MAX_PAGES && has_time
    }
}
