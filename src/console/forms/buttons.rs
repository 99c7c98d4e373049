//! The buttons that log an action on an opportunity in one click.

use serde_json::{Value, json};

use super::done::Done;
use super::logged::{self, stage_after};
use super::submission::Submission;
use crate::calls::views::{Brief, OpportunityView};
use crate::console::notice::Notice;
use crate::console::records::{self, Record};
use crate::console::sent::Setback;
use crate::console::snapshot::{STAGE, STANDING};
use crate::console::words::{self, STAGE_KIND};
use crate::domain::opportunity::event::Direction;
use crate::domain::opportunity::stage::{DEFAULT_PATIENCE, Stage};
use crate::error::Error;
use crate::tools::log_action::LogAction;

pub async fn followed_up(sent: &Submission<'_>) -> Result<Done, Setback> {
    let arguments = |brief: &Brief| {
        let mut arguments = our_message(brief, "follow-up", "Followed up");
        // Following up early deals with a follow-up that is still ahead, so the next one is always set anew.
        if brief.stage.is_open() || is_due(sent, brief) {
            arguments["next_followup"] = usual_followup(brief.stage);
        }
        arguments
    };
    Ok(Done::here(log(sent, "Logged a follow-up", arguments).await?))
}

pub async fn answered(sent: &Submission<'_>) -> Result<Done, Setback> {
    let arguments = |brief: &Brief| {
        let mut arguments = our_message(brief, "reply", "Answered their message");
        let new_stage = stage_after(Direction::Out, brief);
        let followup = match brief.next_followup_at {
            // One that is still ahead may be a call that was agreed, so it stays. A new stage would replace it, unless
            // it is given again.
            Some(ahead) if !is_due(sent, brief) => new_stage.map(|_| json!(ahead)),
            None if !brief.stage.is_open() => None,
            _ => Some(usual_followup(new_stage.unwrap_or(brief.stage))),
        };
        if let Some(followup) = followup {
            arguments["next_followup"] = followup;
        }
        arguments
    };
    Ok(Done::here(log(sent, "Logged our answer", arguments).await?))
}

fn our_message(brief: &Brief, kind: &str, summary: &str) -> Value {
    json!({
        "action": { "kind": kind, "direction": "out", "summary": summary },
        "stage": stage_after(Direction::Out, brief),
    })
}

fn is_due(sent: &Submission<'_>, brief: &Brief) -> bool {
    brief.next_followup_at.is_some_and(|due| sent.calendar.days_until(due.0) <= 0)
}

/// A reply from someone who is further along does not move them back.
pub async fn replied(sent: &Submission<'_>) -> Result<Done, Setback> {
    let arguments = |brief: &Brief| {
        json!({
            "action": { "kind": "reply", "direction": "in", "summary": "They replied" },
            "stage": (brief.stage <= Stage::Replied).then_some(Stage::Replied),
            "next_followup": usual_followup(brief.stage.max(Stage::Replied)),
        })
    };
    let mut notice = log(sent, "Logged a reply", arguments).await?;
    notice.detail += " It is at the top of Today until we answer.";
    Ok(Done::here(notice))
}

/// The `next_followup` for a stage. It is given outright, since a stage that stays as it is sets none.
fn usual_followup(stage: Stage) -> Value {
    let days = stage.patience().unwrap_or(DEFAULT_PATIENCE).num_days();
    if stage.is_open() { json!({ "in_days": days }) } else { json!({ "clear": true }) }
}

pub async fn drop(sent: &Submission<'_>) -> Result<Done, Setback> {
    move_to(sent, "Dropped", Stage::Dropped).await
}

pub async fn restage(sent: &Submission<'_>) -> Result<Done, Setback> {
    let stage: Stage = sent.form.get("stage").parse().map_err(|problem| Error::invalid_input("stage", problem))?;
    let current = records::read::<OpportunityView>(sent.request, sent.id()).await?;
    let snapshot = current.snapshot();
    if current.brief.stage == stage && snapshot.changes_since(sent.form, &[STAGE], &sent.calendar).is_empty() {
        let detail = format!("Its stage is {} already.", words::stage(stage));
        return Ok(Done::here(snapshot.notice("Nothing to change").saying(detail)));
    }
    move_to(sent, "Stage changed", stage).await
}

async fn move_to(sent: &Submission<'_>, headline: &str, stage: Stage) -> Result<Done, Setback> {
    let summary = format!("Marked as {}", words::stage(stage).to_lowercase());
    let mut arguments = json!({ "action": { "kind": STAGE_KIND, "summary": summary }, "stage": stage });
    if stage == Stage::Dropped {
        arguments["next_followup"] = usual_followup(stage);
    }
    let mut notice = log(sent, headline, |_| arguments.clone()).await?;
    if stage == Stage::Dropped {
        // The hints warn against writing there, which whoever drops it is not about to do.
        notice.hints.clear();
    }
    Ok(Done::here(notice))
}

/// `arguments` is given the opportunity as it stands just before the call.
async fn log(
    sent: &Submission<'_>,
    headline: &str,
    arguments: impl Fn(&Brief) -> Value + Sync,
) -> Result<Notice, Setback> {
    let with_id = |opportunity: &OpportunityView| {
        let mut arguments = arguments(&opportunity.brief);
        arguments["opportunity_id"] = sent.id().into();
        arguments
    };
    let (opportunity, mut logged) = sent.change::<_, LogAction>(&STANDING, with_id).await?;
    if logged.duplicate {
        // The second click of a double click sees the new follow-up, and the tool remarks on the difference.
        logged.hints.clear();
    }
    Ok(logged::notice(sent, opportunity.snapshot().notice(headline), &logged).await?)
}
