//! The forms that take something back: undo, and erase.

use serde_json::json;

use super::done::Done;
use super::submission::Submission;
use crate::console::fields::NONCE;
use crate::console::notice::Notice;
use crate::console::sent::Setback;
use crate::console::{frame, paths, records, words};
use crate::domain::ids::RecordId;
use crate::error::Error;
use crate::tools::forget::{Forget, Output as Forgotten};
use crate::tools::undo_action::UndoAction;

pub async fn undo(sent: &Submission<'_>) -> Result<Done, Setback> {
    let undone = sent.request.call::<UndoAction>(json!({ "action_id": sent.id() })).await?;
    if let Some(watch) = &undone.corrected.watch {
        return Ok(Done::here(Notice::new("Undone", watch.watched.name())));
    }
    let found = records::find(sent.request, sent.id()).await?;
    let was_a_merge = found.action.is_none() && found.correction.is_none();
    let headline = if was_a_merge { "Unmerged" } else { "Undone" };
    let mut notice = records::snapshot(&found)?.notice(headline).with_hints(&undone.hints);
    if let Some(opportunity) = &undone.opportunity {
        let brief = &opportunity.brief;
        notice.detail = sent.standing(brief.stage, brief.next_followup_at);
        if found.action.is_some() {
            notice.detail = format!("It was on “{}”. {}", words::quoted(&brief.named), notice.detail);
        } else if was_a_merge {
            notice.detail = format!("The two are separate opportunities again. {}", notice.detail);
        }
    }
    Ok(Done::here(notice))
}

/// Its notice names nothing, since erased text must not live on in a cookie. The question has just named it.
pub async fn forget(sent: &Submission<'_>) -> Result<Done, Setback> {
    let record = RecordId::parse(sent.id());
    let (argument, what) = match &record {
        RecordId::Opportunity(_) => ("opportunity_id", "The opportunity is gone, with its whole history."),
        RecordId::Link(_) => ("link_code", "The link is gone."),
        _ => ("action_id", "Its text is gone, and all stands as it would without it."),
    };
    let forgotten = match sent.request.call::<Forget>(json!({ argument: sent.id() })).await {
        Ok(forgotten) => forgotten,
        // A page showed it, so it has been erased since, as by the first click of a double click.
        Err(error) if error.status == 404 && sent.form.given(NONCE).is_some() => Forgotten::default(),
        Err(error) => return Err(error.into()),
    };
    let notice = Notice::new("Erased for good", "").saying(what).with_hints(&about_the_rest(&forgotten));
    Ok(Done::at(&page_after_erasing(&record), notice))
}

pub async fn forget_customer(sent: &Submission<'_>) -> Result<Done, Setback> {
    let customer = sent.form.given("customer").ok_or_else(|| Error::invalid_input("customer", "is required"))?;
    sent.request.call::<Forget>(json!({ "customer": customer })).await?;
    let notice = Notice::new("Erased for good", "").saying("The customer is gone, with all their outcomes.");
    Ok(Done::at(frame::ACTIVITY.path, notice))
}

fn about_the_rest(forgotten: &Forgotten) -> Vec<String> {
    let mut hints = Vec::new();
    if !forgotten.other_opportunities.is_empty() {
        let others = words::counted(forgotten.other_opportunities.len() as u64, "other record");
        hints.push(format!("The same person still has {others}. To erase all, search for their handle or address."));
    }
    if !forgotten.erased_links.is_empty() {
        let links = words::counted(forgotten.erased_links.len() as u64, "link");
        hints.push(format!("{links} that had been made for it went with it."));
    }
    for code in &forgotten.detached_links {
        hints.push(format!(
            "The link `{code}` was only used on it, so it still works and keeps its own title and target."
        ));
    }
    hints
}

/// The page of the record that it belonged to, or else its list.
fn page_after_erasing(record: &RecordId) -> String {
    match record {
        RecordId::Opportunity(_) => frame::OPPORTUNITIES.path.into(),
        RecordId::Link(_) => frame::LINKS.path.into(),
        RecordId::Experiment(_) => frame::EXPERIMENTS.path.into(),
        RecordId::Watch(_) => paths::INBOX.into(),
        RecordId::Action(id) => match (id.correction(), id.opportunity()) {
            (Some((corrected, _)), _) => paths::record(&corrected),
            (None, Some(opportunity)) => paths::opportunity(&opportunity),
            (None, None) => frame::ACTIVITY.path.into(),
        },
    }
}
