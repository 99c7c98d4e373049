//! `get_due_warnings`: which follow-ups are due where the advice is not to write. Only the console calls it, side by
//! side with the list that it marks.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::views::Brief;
use crate::calls::{AsQuery, Query, Reading, Spec, Tool};
use crate::domain::ids::OpportunityId;
use crate::domain::people::advice::Verdict;
use crate::domain::people::community;
use crate::domain::time::{self, When};
use crate::error::Result;
use crate::store::Want;

/// The most pressing follow-ups whose dismissal is read. With the catalog and the workspace they fit in one batch.
const MAX_CHECKED: usize = 98;

pub struct GetDueWarnings;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// Default: the end of today.
    due_before: Option<When>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct DueWarnings {
    /// Each is a [`community::key`].
    off_limits: BTreeSet<String>,
    dismissed: BTreeSet<OpportunityId>,
}

impl DueWarnings {
    /// As in the advice, a message that waits for our answer may be answered anywhere.
    pub fn verdict_on(&self, brief: &Brief) -> Option<Verdict> {
        if brief.unanswered_since.is_some() {
            return None;
        }
        let mut ruled_by = brief.community.iter().chain(&brief.channel);
        if ruled_by.any(|name| self.off_limits.contains(&community::key(name))) {
            return Some(Verdict::OffLimits);
        }
        self.dismissed.contains(&brief.named.id).then_some(Verdict::Dismissed)
    }
}

impl Tool for GetDueWarnings {
    const SPEC: Spec = Spec::of_console_query("get_due_warnings");
    type Kind = AsQuery;
    type Args = Args;
    type Output = DueWarnings;
}

impl Query for GetDueWarnings {
    const READS_BY_ZONE: bool = true;

    async fn answer(reading: &Reading<'_>, args: &Args) -> Result<DueWarnings> {
        let records = reading.records;
        let zone = records.project.timezone;
        let until = args.due_before.map_or_else(|| time::tonight(reading.now, zone), |when| when.resolve(zone));
        let due = records.due_by(until, None, "", MAX_CHECKED).await?;
        let ids: Vec<_> = due.iter().map(|entry| entry.opportunity()).collect();
        let batch = records.get(ids.iter().cloned().map(Want::Mark).chain([Want::Catalog]).collect()).await?;
        let mut dismissed = BTreeSet::new();
        for id in ids {
            if batch.mark(&id)?.dismissal.is_some() {
                dismissed.insert(id);
            }
        }
        Ok(DueWarnings { off_limits: batch.catalog()?.off_limits, dismissed })
    }
}
