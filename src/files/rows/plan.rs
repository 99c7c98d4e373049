//! Tries every row on what the project holds, in memory, to find those that are known or that don't fit.

use std::collections::{HashMap, HashSet};

use super::edit::{News, kept_refusal, news};
use super::queue::Need;
use super::{BY, Rows, open, stored};
use crate::domain::access::workspace::Project;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Body, Event};
use crate::domain::opportunity::subject::Subject;
use crate::domain::place::Place;
use crate::domain::time::Time;
use crate::error::Result;
use crate::files::sheet::{NOTE_LIMIT, Row};
use crate::progress::Progress;
use crate::store::{Records, Want};

/// Their digests are kept in the opportunity's item.
const MAX_ROWS_EACH: usize = 500;
const READ_AT_ONCE: usize = 100;
/// More opportunities than this go in by their ids, so that the embedded store rewrites fewer of its pages.
pub const MAX_IN_SHEET_ORDER: usize = 2000;

pub struct Plan {
    /// The places of the rows to write. A transaction takes one row of each opportunity, so all the first rows come first.
    pub order: Vec<(Need, usize)>,
    pub counts: Rows,
}

/// An opportunity as the rows so far would leave it, and how many they are.
type Trial = (Option<Opportunity>, usize);

/// `stored_ids` spares it from asking the store for opportunities that are not there.
pub async fn make(
    records: &Records,
    rows: &[Row],
    stored_ids: &HashSet<OpportunityId>,
    forgotten: &HashSet<OpportunityId>,
    now: Time,
    progress: &mut impl Progress,
) -> Result<Plan> {
    let (mut order, mut counts) = (Vec::new(), Rows::default());
    // Only an opportunity that has others merged into it can come up under two ids.
    let mut merged: HashMap<OpportunityId, Trial> = HashMap::new();
    progress.start("Checking rows", Some(rows.len() as u64));
    for groups in by_opportunity(rows, &records.project.salt).chunks(READ_AT_ONCE) {
        let known = groups.iter().map(|(id, _)| id).filter(|id| stored_ids.contains(id));
        let batch = records.get(known.cloned().map(Want::Opportunity).collect()).await?;
        for (id, places) in groups {
            let own_rows = || places.iter().map(|place| &rows[*place]);
            let mut fresh = (stored(records, &batch, id).await?, 0);
            // Someone who is in the project is not the one who was forgotten, whatever name or site the two share.
            let is_forgotten = match &fresh.0 {
                Some(opportunity) => opportunity.is_forgotten(),
                None => own_rows().any(|row| may_be_forgotten(row, forgotten, &records.project)),
            };
            if is_forgotten {
                counts.forgotten.extend(own_rows().map(|row| row.number.to_string()));
                let adds_refusal = |place: &&usize| {
                    kept_refusal(&rows[**place], fresh.0.as_ref(), &records.project.salt, now).is_some()
                };
                order.extend(places.iter().filter(adds_refusal).map(|place| (0, (Need::KeepRefusal, *place))));
                progress.advance(places.len() as u64);
                continue;
            }
            let (opportunity, taken) = match fresh.0.as_ref().filter(|root| root.family().count() > 1) {
                Some(root) => merged.entry(root.id.clone()).or_insert(fresh),
                None => &mut fresh,
            };
            for &place in places {
                let need = if opportunity.is_none() { Need::Register } else { Need::Edit };
                if try_row(records, &rows[place], opportunity, now, &mut counts)? {
                    order.push((*taken, (need, place)));
                    *taken += 1;
                }
            }
            progress.advance(places.len() as u64);
        }
    }
    order.sort_by_key(|(round, _)| *round);
    Ok(Plan { order: order.into_iter().map(|(_, step)| step).collect(), counts })
}

/// Whether anything that an import could have stored the row under has been forgotten. A tombstone has no text, so
/// it can't be told whether that was this person, a colleague or a namesake.
fn may_be_forgotten(row: &Row, forgotten: &HashSet<OpportunityId>, project: &Project) -> bool {
    if forgotten.is_empty() {
        return false;
    }
    let places = row.aliases.urls.iter().filter_map(|url| Place::parse(url).ok()).map(Subject::Place);
    let contacts = row.aliases.contacts.iter().cloned().map(Subject::Contact);
    let mut subjects = places.chain(contacts).chain([row.subject.clone()]);
    subjects.any(|subject| {
        // What was forgotten before an upgrade still has its id of that time.
        let earlier_id = subject.general_id(&project.salt).filter(|_| project.rebuilt_at.is_some());
        forgotten.contains(&subject.id(&project.salt)) || earlier_id.is_some_and(|id| forgotten.contains(&id))
    })
}

/// The places of each opportunity's rows. They go by their dates, so that the latest has the last word.
fn by_opportunity(rows: &[Row], salt: &str) -> Vec<(OpportunityId, Vec<usize>)> {
    let (mut groups, mut group_of) = (Vec::new(), HashMap::new());
    for (place, row) in rows.iter().enumerate() {
        let group = *group_of.entry(row.subject.id(salt)).or_insert_with_key(|id| {
            groups.push((id.clone(), Vec::with_capacity(1)));
            groups.len() - 1
        });
        groups[group].1.push(place);
    }
    if groups.len() > MAX_IN_SHEET_ORDER {
        groups.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    }
    for (_, places) in &mut groups {
        places.sort_by_key(|place| (rows[*place].last_contact.is_none(), rows[*place].last_contact));
    }
    groups
}

/// Whether the row is to be written. If so, `opportunity` becomes what it would then be.
fn try_row(
    records: &Records,
    row: &Row,
    opportunity: &mut Option<Opportunity>,
    now: Time,
    counts: &mut Rows,
) -> Result<bool> {
    let loaded = open(records, row, opportunity.clone(), now)?;
    let mut after = loaded.opportunity;
    let Some(News { edit, is_stage_behind }) = news(row, &after, &records.project) else {
        counts.already_imported += 1;
        return Ok(false);
    };
    let problem = if edit.note.as_ref().is_some_and(|note| note.chars().count() > NOTE_LIMIT) {
        format!(
            "with what its opportunity has already, its note would pass {NOTE_LIMIT} characters; shorten one of them"
        )
    } else if after.state.rows.len() >= MAX_ROWS_EACH {
        format!("its opportunity has {MAX_ROWS_EACH} rows already, which is the most; join some of them")
    } else {
        counts.imported += 1;
        counts.new_opportunities += u64::from(!after.state.has_events());
        counts.stages_kept += u64::from(is_stage_behind);
        after.state.apply(&Event::new(after.id.edit(0), now, BY, Body::Edit(Box::new(edit))));
        *opportunity = Some(after);
        return Ok(true);
    };
    counts.problems.push(format!("row {}: {problem}", row.number));
    Ok(false)
}
