//! Reads what the project holds, so that a sheet's rows can be matched with the people in it.

use std::collections::{HashMap, HashSet};

use crate::domain::ids::OpportunityId;
use crate::error::{Error, Result};
use crate::files::sheet::StoredOpportunity;
use crate::progress::Progress;
use crate::store::Records;

const READ_AT_ONCE: usize = 1000;
/// About what an opportunity takes in memory while rows are matched with it, besides its note.
const BYTES_EACH: usize = 1 << 10;

const TOO_LARGE: &str = "This project is too large to compare a sheet with here. Import the sheet into a new project, \
                         or ask the server's operator to run `growthlog import`.";

pub struct Contents {
    pub stored: Vec<StoredOpportunity>,
    /// The ids of those who were forgotten, and of what their requests to stop covered.
    pub forgotten: HashSet<OpportunityId>,
    /// Every id that leads to a record, be that an alias or a tombstone.
    pub ids: HashSet<OpportunityId>,
}

pub async fn read(records: &Records, max_bytes: usize, progress: &mut impl Progress) -> Result<Contents> {
    // The counters show most projects that are too large, at the cost of one query.
    let counted = records.totals().await?.funnel().total();
    if counted > (max_bytes / BYTES_EACH) as u64 {
        return Err(Error::invalid_request(TOO_LARGE));
    }
    progress.start("Reading the project", None);
    let mut stored: Vec<StoredOpportunity> = Vec::new();
    // Each merged opportunity's place in `stored`, and the place of the one that it was merged into.
    let mut merged = Vec::new();
    let mut forgotten = HashSet::new();
    let mut ids = HashSet::new();
    let mut roots = HashMap::new();
    let mut bytes = 0;
    let mut next_after = Some(String::new());
    while let Some(after) = next_after {
        let page = records.opportunities_after(&after, READ_AT_ONCE).await?;
        next_after = page.next_after;
        progress.advance(page.opportunities.len() as u64);
        for opportunity in page.opportunities.into_iter().map(|it| it.record) {
            ids.extend([opportunity.id.clone(), opportunity.stored_under().clone()]);
            if opportunity.is_forgotten() {
                forgotten.extend([opportunity.id.clone(), opportunity.stored_under().clone()]);
                forgotten.extend(opportunity.forgotten_refusal.iter().cloned());
            }
            let is_do_not_contact = opportunity.is_do_not_contact();
            let Some(subject) = opportunity.subject() else { continue };
            if opportunity.is_live() {
                roots.extend(opportunity.family().skip(1).map(|member| (member.clone(), stored.len())));
            } else {
                merged.push((opportunity.id, stored.len()));
            }
            let state = opportunity.state;
            bytes += BYTES_EACH + state.note.as_ref().map_or(0, String::len);
            if bytes > max_bytes {
                return Err(Error::invalid_request(TOO_LARGE));
            }
            stored.push(StoredOpportunity {
                subject: subject.into(),
                title: state.title,
                note: state.note,
                is_do_not_contact,
                merged_into: None,
            });
        }
    }
    for (id, index) in merged {
        stored[index].merged_into = roots.get(&id).copied();
    }
    Ok(Contents { stored, forgotten, ids })
}
