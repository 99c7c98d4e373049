//! The forms that call a tool.

use serde_json::{Value, json};

use super::Done;
use crate::calls::views::Brief;
use crate::console::fields::Fields;
use crate::console::parts::{SNOOZE_DAYS, stage_name};
use crate::console::request::PageRequest;
use crate::domain::opportunity::stage::Stage;
use crate::error::{Code, Error, Result};
use crate::tools::forget::Forget;
use crate::tools::get_opportunity::GetOpportunity;
use crate::tools::log_action::LogAction;
use crate::tools::merge_opportunities::MergeOpportunities;
use crate::tools::track::Track;
use crate::tools::undo_action::UndoAction;

pub async fn log(request: &PageRequest, form: &Fields) -> Result<Done> {
    let mut arguments = form.arguments(&["url", "contact", "title", "stage", "next_followup", "experiment_id", "note"]);
    arguments["action"] = form.arguments(&["summary", "kind", "channel", "occurred_at"]);
    arguments["outcome"] = form.arguments(&["type", "value", "unit"]);
    let done = record(request, form, "logged", arguments).await?;
    let opportunity = done.undo.as_ref().and_then(|action| action.opportunity());
    let path = opportunity.map_or_else(|| "/console/activity".into(), |id| format!("/console/opportunities/{id}"));
    Ok(Done { path: Some(path), ..done })
}

pub async fn followed_up(request: &PageRequest, form: &Fields) -> Result<Done> {
    let action = json!({ "kind": "follow-up", "summary": "Followed up" });
    let arguments = json!({ "action": action, "next_followup": after_patience(stage_now(request, form).await?) });
    record(request, form, "logged", arguments).await
}

/// A reply from someone who is further along does not move them back.
pub async fn replied(request: &PageRequest, form: &Fields) -> Result<Done> {
    let stage = stage_now(request, form).await?.max(Stage::Replied);
    let arguments = json!({
        "action": { "kind": "reply", "summary": "They replied" },
        "stage": (stage == Stage::Replied).then_some(stage),
        "next_followup": after_patience(stage),
    });
    record(request, form, "logged", arguments).await
}

/// Given outright, since a stage that stays as it is would leave the follow-up due.
fn after_patience(stage: Stage) -> Value {
    let days = stage.patience().map_or(SNOOZE_DAYS, |patience| patience.num_days());
    if stage.is_open() { json!({ "in_days": days }) } else { json!({ "clear": true }) }
}

/// An agent may have moved it since the page was shown.
async fn stage_now(request: &PageRequest, form: &Fields) -> Result<Stage> {
    Ok(find(request, "opportunity_id", form.get("id")).await?.ok_or_else(Error::opportunity_not_found)?.stage)
}

async fn find(request: &PageRequest, by: &str, name: &str) -> Result<Option<Brief>> {
    Ok(request.call::<GetOpportunity>(json!({ by: name, "limit": 1 })).await?.opportunity.map(|found| found.brief))
}

pub async fn restage(request: &PageRequest, form: &Fields, stage: &str) -> Result<Done> {
    let stage: Stage = stage.parse().map_err(|problem| Error::invalid_input("stage", problem))?;
    let summary = format!("Marked as {}", stage_name(stage).to_lowercase());
    let mut arguments = json!({ "action": { "kind": "stage", "summary": summary }, "stage": stage });
    if stage == Stage::Dropped {
        arguments["next_followup"] = after_patience(stage);
    }
    record(request, form, "restaged", arguments).await
}

async fn record(request: &PageRequest, form: &Fields, word: &'static str, mut arguments: Value) -> Result<Done> {
    arguments["opportunity_id"] = form.get("id").into();
    arguments["idempotency_key"] = form.idempotency_key().into();
    Ok(Done { undo: Some(request.call::<LogAction>(arguments).await?.action_id), ..Done::new(word) })
}

pub async fn snooze(request: &PageRequest, form: &Fields) -> Result<Done> {
    track(request, form, "snoozed", json!({ "next_followup": { "in_days": SNOOZE_DAYS } })).await
}

/// With no date, it clears the follow-up.
pub async fn reschedule(request: &PageRequest, form: &Fields) -> Result<Done> {
    track(request, form, "saved", json!({ "next_followup": form.given("next_followup") })).await
}

pub async fn edit(request: &PageRequest, form: &Fields) -> Result<Done> {
    track(request, form, "saved", form.arguments(&["title", "channel", "note"])).await
}

pub async fn start_experiment(request: &PageRequest, form: &Fields) -> Result<Done> {
    let mut arguments = form.arguments(&["name", "metric", "target", "unit", "days"]);
    arguments["type"] = "experiment".into();
    track(request, form, "started", arguments).await
}

pub async fn make_link(request: &PageRequest, form: &Fields) -> Result<Done> {
    let mut arguments = form.arguments(&["url", "title", "channel"]);
    arguments["type"] = "link".into();
    track(request, form, "linked", arguments).await
}

pub async fn close(request: &PageRequest, form: &Fields) -> Result<Done> {
    track(request, form, "ended", json!({ "closed": true })).await
}

async fn track(request: &PageRequest, form: &Fields, word: &'static str, mut arguments: Value) -> Result<Done> {
    arguments["id"] = form.get("id").into();
    arguments["idempotency_key"] = form.idempotency_key().into();
    Ok(Done::new(if request.call::<Track>(arguments).await?.duplicate { "already" } else { word }))
}

pub async fn merge(request: &PageRequest, form: &Fields) -> Result<Done> {
    let from = duplicate(request, form.get("from")).await?.named.id;
    if from.0 == form.get("id") {
        return Ok(Done::new("already"));
    }
    let merged = request.call::<MergeOpportunities>(json!({ "from_id": from, "into_id": form.get("id") })).await?;
    Ok(Done { undo: Some(merged.action_id), ..Done::new("merged") })
}

/// People paste whatever they have at hand, and a nickname can look like a URL.
async fn duplicate(request: &PageRequest, name: &str) -> Result<Brief> {
    for by in ["url", "contact", "opportunity_id"] {
        match find(request, by, name).await {
            Ok(Some(found)) => return Ok(found),
            Err(error) if !matches!(error.code, Code::InvalidInput | Code::OpportunityNotFound) => return Err(error),
            _ => {}
        }
    }
    Err(Error::invalid_request("No opportunity of this project has that URL, nickname or id."))
}

pub async fn undo(request: &PageRequest, form: &Fields) -> Result<Done> {
    request.call::<UndoAction>(json!({ "action_id": form.get("id") })).await?;
    Ok(Done::new("undone"))
}

pub async fn forget(request: &PageRequest, form: &Fields) -> Result<Done> {
    let (id, is_action) = (form.get("id"), form.get("id").starts_with("act_"));
    request
        .call::<Forget>(if is_action { json!({ "action_id": id }) } else { json!({ "opportunity_id": id }) })
        .await?;
    Ok(Done { path: (!is_action).then(|| "/console/opportunities".into()), ..Done::new("forgotten") })
}
