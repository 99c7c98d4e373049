//! The form that merges a duplicate into an opportunity.

use serde_json::json;

use super::done::Done;
use super::submission::Submission;
use crate::calls::views::{Named, OpportunityView};
use crate::console::naming::{self, Meant};
use crate::console::notice::Notice;
use crate::console::records::Record;
use crate::console::sent::Setback;
use crate::console::words;
use crate::error::{Error, Result};
use crate::tools::get_opportunity::GetOpportunity;
use crate::tools::merge_opportunities::MergeOpportunities;

pub async fn merge(sent: &Submission<'_>) -> Result<Done, Setback> {
    let typed = sent.form.get("from");
    let meant = naming::find(sent.request, typed, Some(sent.id())).await?;
    let is_another = matches!(&meant, Meant::One(named) if named.id.0 != sent.id());
    if !is_another && let Some(notice) = merged_before(sent, typed).await? {
        return Ok(Done::here(notice));
    }
    let duplicate = meant.into_one()?;
    if duplicate.id.0 == sent.id() {
        return Err(Error::invalid_request("That is this opportunity itself. Give its duplicate.").into());
    }
    let arguments = json!({ "from_id": duplicate.id, "into_id": sent.id() });
    let merged = sent.request.call::<MergeOpportunities>(arguments).await?;
    let notice = notice(sent, &merged.opportunity, &duplicate);
    Ok(Done::here(notice.with_hints(&merged.hints).undoable(Some(merged.action_id))))
}

/// The notice of the merge that has brought `typed` in already, as the first click of a double click does.
async fn merged_before(sent: &Submission<'_>, typed: &str) -> Result<Option<Notice>> {
    let found = sent.request.call::<GetOpportunity>(json!({ "opportunity_id": sent.id(), "limit": 1 })).await?;
    let joined = found.opportunity.ok_or_else(Error::opportunity_not_found)?;
    let side = found.merged.into_iter().find(|side| naming::is_called(&side.named, typed));
    Ok(side.map(|side| notice(sent, &joined, &side.named).undoable(Some(side.action_id))))
}

fn notice(sent: &Submission<'_>, joined: &OpportunityView, duplicate: &Named) -> Notice {
    let standing = sent.standing(joined.brief.stage, joined.brief.next_followup_at);
    let detail = format!("It has one history with “{}”. {standing}", words::quoted(duplicate));
    joined.snapshot().notice("Merged").saying(detail)
}
