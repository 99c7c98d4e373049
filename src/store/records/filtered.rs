//! The opportunities at one stage, or due by some time, from the agenda index. Like all of an index, they are
//! candidates.

use futures_util::future::{try_join, try_join_all, try_join3};

use super::{Listed, Records};
use crate::domain::opportunity::stage::Stage;
use crate::domain::time::{self, Time};
use crate::error::Result;
use crate::store::item::{self, Item};
use crate::store::keys::{self, AgendaEntry, Range};
use crate::store::schema::AGENDA;

/// The index has a stage's follow-ups by when they are due, so they must be sorted to be listed by age. Past this
/// many they are listed in parts.
const FOLLOWUPS_IN_PART: usize = 2000;

/// The follow-ups of a stage from `start` down to `end`, which is left out. Both are keys of the index, and are empty
/// where there is no bound. The first part also has all of the stage that have no follow-up.
#[derive(Clone, Debug, Default)]
pub struct StagePart {
    pub start: String,
    pub end: String,
}

impl Records {
    /// The newest first, from the position `before`. It sets the part's end if more follow-ups lie beyond it.
    pub async fn at_stage(
        &self,
        stage: Stage,
        part: &mut StagePart,
        before: &str,
        limit: usize,
    ) -> Result<Vec<Listed>> {
        let project = &self.project.id;
        let mut followups = keys::followups(project, stage).descending().after(&part.end);
        let mut by_age = Vec::new();
        let mut unanswered = Vec::new();
        if part.start.is_empty() {
            let from_position = |range: Range| match before {
                "" => range,
                _ => range.clone().before(&format!("{}{before}", range.low)),
            };
            by_age.extend(keys::without_followup(project, stage).map(|range| from_position(range.descending())));
            unanswered.push(keys::unanswered(project));
        } else {
            followups.high = followups.high.min(part.start.clone());
        }
        // A part that is read again for its next page may have grown.
        let most = if before.is_empty() { FOLLOWUPS_IN_PART } else { 2 * FOLLOWUPS_IN_PART };
        let (mut items, by_age, unanswered) = try_join3(
            self.store.table.query(followups, most + 1),
            self.query_each(by_age, limit),
            self.query_each(unanswered, usize::MAX),
        )
        .await?;
        if items.len() > most
            && let Some(beyond) = items.pop()
        {
            part.end = item::text(&beyond, AGENDA.sort).unwrap_or_default().to_owned();
        }

        let position = |entry: AgendaEntry| {
            (entry.stage == stage && (before.is_empty() || entry.age < before)).then(|| entry.age.to_owned())
        };
        let mut listed = in_order(items.into_iter().chain(by_age).chain(unanswered), position);
        listed.reverse();
        listed.truncate(limit);
        Ok(listed)
    }

    /// Follow-ups until `time`, in the briefing's order, from the position `after`.
    pub async fn due_by(&self, time: Time, stage: Option<Stage>, after: &str, limit: usize) -> Result<Vec<Listed>> {
        let project = &self.project.id;
        let stages: Vec<_> = Stage::ALL.into_iter().filter(|it| stage.is_none_or(|stage| stage == *it)).collect();
        let mut reads = Vec::new();
        for &stage in &stages {
            let mut range = keys::followups_until(project, stage, time);
            match after.strip_prefix(warmth(stage)) {
                Some(rest) => range = range.clone().after(&format!("{}{rest}", range.low)),
                None if after > warmth(stage).to_string().as_str() => continue,
                None => {}
            }
            reads.push(self.store.table.query(range, limit));
        }
        let unanswered = self.store.table.query_all(keys::unanswered(project));
        let (followups, unanswered) = try_join(try_join_all(reads), unanswered).await?;

        let latest = time::sortable(time);
        let position = |entry: AgendaEntry| {
            let due = entry.followup.filter(|due| *due <= latest.as_str() && stages.contains(&entry.stage))?;
            Some(format!("{}{due}{}", warmth(entry.stage), entry.age)).filter(|position| position.as_str() > after)
        };
        let mut listed = in_order(followups.into_iter().flatten().chain(unanswered), position);
        listed.truncate(limit);
        Ok(listed)
    }
}

/// A digit that sorts the warmest stage first.
fn warmth(stage: Stage) -> char {
    char::from(b'9' - (stage.code() as u8 - b'0'))
}

/// Those that have a position, the lowest first.
fn in_order(items: impl Iterator<Item = Item>, position: impl Fn(AgendaEntry) -> Option<String>) -> Vec<Listed> {
    let mut listed = Vec::new();
    for item in items {
        if let Some(position) = item::text(&item, AGENDA.sort).and_then(AgendaEntry::read).and_then(&position) {
            listed.push(Listed::at(position, item));
        }
    }
    listed.sort_by(|a, b| a.position().cmp(b.position()));
    // An entry that moves between two queries can be in both.
    listed.dedup_by(|a, b| a.position() == b.position());
    listed
}
