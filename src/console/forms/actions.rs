//! The forms that log an action.

use serde_json::{Value, json};

use super::done::Done;
use super::submission::Submission;
use crate::calls::views::{ActionView, Brief, OpportunityView};
use crate::console::notice::Notice;
use crate::console::records::{self, Record};
use crate::console::sent::Setback;
use crate::console::snapshot::{FOLLOWUP, STAGE, WAIT};
use crate::console::words;
use crate::domain::opportunity::stage::Stage;
use crate::error::{Error, Result};
use crate::tools::log_action::{LogAction, Output as Logged};

/// For a stage that has no wait of its own.
const DEFAULT_WAIT_DAYS: i64 = 3;
/// A new stage also sets a new follow-up, and a follow-up contradicts a stage that has closed since. Either can
/// end the wait of a message that the page did not show.
const STANDING: [&str; 3] = [STAGE, FOLLOWUP, WAIT];

pub async fn log(sent: &Submission<'_>) -> Result<Done, Setback> {
    let arguments = log_arguments(sent);
    if !sent.id().is_empty() {
        let moves_it = sent.form.given("stage").is_some() || sent.form.given("next_followup").is_some();
        let guarded: &[&str] = if moves_it { &STANDING } else { &[] };
        return Ok(Done::at_its_page(log_on_opportunity(sent, "Logged", guarded, |_| arguments.clone()).await?));
    }
    let logged = sent.call::<LogAction>(arguments).await?;
    Ok(Done::at_its_page(notice_of_any(sent, &logged).await?))
}

/// From a link's page, to which it returns.
pub async fn log_outcome(sent: &Submission<'_>) -> Result<Done, Setback> {
    let mut arguments = log_arguments(sent);
    if sent.form.given("summary").is_none() {
        arguments["action"]["summary"] = format!("Came through the link: {}", sent.form.get("type")).into();
    }
    let logged = sent.call::<LogAction>(arguments).await?;
    Ok(Done::here(notice_of_any(sent, &logged).await?))
}

fn log_arguments(sent: &Submission<'_>) -> Value {
    let form = sent.form;
    let fields = [
        "url",
        "contact",
        "title",
        "author",
        "stage",
        "next_followup",
        "experiment_id",
        "link_code",
        "variant",
        "note",
    ];
    let mut arguments = form.arguments(&fields);
    arguments["do_not_contact"] = form.given("do_not_contact").is_some().into();
    arguments["action"] = form.arguments(&["summary", "kind", "direction", "channel", "occurred_at"]);
    arguments["action"]["url"] = form.given("action.url").into();
    arguments["outcome"] = form.arguments(&["type", "value", "unit", "evidence", "customer"]);
    arguments
}

pub async fn followed_up(sent: &Submission<'_>) -> Result<Done, Setback> {
    let action = json!({ "kind": "follow-up", "direction": "out", "summary": "Followed up" });
    // Following up early deals with a follow-up that is still ahead.
    log_ours(sent, "Logged a follow-up", action, |brief| brief.stage.is_open()).await
}

pub async fn answered(sent: &Submission<'_>) -> Result<Done, Setback> {
    let action = json!({ "kind": "reply", "direction": "out", "summary": "Answered their message" });
    // A follow-up that is still ahead may be a call that was agreed, so an answer leaves it.
    let needs_followup = |brief: &Brief| brief.stage.is_open() && brief.next_followup_at.is_none();
    log_ours(sent, "Logged our answer", action, needs_followup).await
}

/// `log_action` itself moves on a follow-up that is due on an open opportunity. One that is due on a closed one is
/// cleared here, and where none is due, `needs_followup` says whether to set one.
async fn log_ours(
    sent: &Submission<'_>,
    headline: &str,
    action: Value,
    needs_followup: fn(&Brief) -> bool,
) -> Result<Done, Setback> {
    let arguments = |OpportunityView { brief, .. }: &OpportunityView| {
        let mut arguments = json!({ "opportunity_id": sent.id(), "action": action });
        let is_due = brief.next_followup_at.is_some_and(|due| sent.calendar.days_until(due.0) <= 0);
        let gives_followup = if is_due { !brief.stage.is_open() } else { needs_followup(brief) };
        if gives_followup {
            arguments["next_followup"] = usual_followup(brief.stage);
        }
        arguments
    };
    let (opportunity, mut logged) = sent.change::<OpportunityView, LogAction>(&STANDING, arguments).await?;
    if logged.duplicate {
        // The second click of a double click sees the new follow-up, and the tool remarks on the difference.
        logged.hints.clear();
    }
    Ok(Done::here(reporting(sent, opportunity.snapshot().notice(headline), &logged)))
}

/// A reply from someone who is further along does not move them back.
pub async fn replied(sent: &Submission<'_>) -> Result<Done, Setback> {
    let arguments = |stage: Stage| {
        json!({
            "action": { "kind": "reply", "direction": "in", "summary": "They replied" },
            "stage": (stage <= Stage::Replied).then_some(Stage::Replied),
            "next_followup": usual_followup(stage.max(Stage::Replied)),
        })
    };
    let mut notice = log_on_opportunity(sent, "Logged a reply", &STANDING, arguments).await?;
    notice.detail += " It is at the top of Today until we answer.";
    Ok(Done::here(notice))
}

/// It is given outright, since a stage that stays as it is would leave the follow-up due.
fn usual_followup(stage: Stage) -> Value {
    let days = stage.patience().map_or(DEFAULT_WAIT_DAYS, |patience| patience.num_days());
    if stage.is_open() { json!({ "in_days": days }) } else { json!({ "clear": true }) }
}

pub async fn drop(sent: &Submission<'_>) -> Result<Done, Setback> {
    Ok(Done::here(log_on_opportunity(sent, "Dropped", &STANDING, |_| moving_to(Stage::Dropped)).await?))
}

pub async fn restage(sent: &Submission<'_>) -> Result<Done, Setback> {
    let stage: Stage = sent.form.get("stage").parse().map_err(|problem| Error::invalid_input("stage", problem))?;
    let current = records::read::<OpportunityView>(sent.request, sent.id()).await?;
    let snapshot = current.snapshot();
    if current.brief.stage == stage && snapshot.changes_since(sent.form, &[STAGE], &sent.calendar).is_empty() {
        let detail = format!("Its stage is {} already.", words::stage(stage));
        return Ok(Done::here(snapshot.notice("Nothing to change").saying(detail)));
    }
    Ok(Done::here(log_on_opportunity(sent, "Stage changed", &STANDING, |_| moving_to(stage)).await?))
}

fn moving_to(stage: Stage) -> Value {
    let summary = format!("Marked as {}", words::stage(stage).to_lowercase());
    let mut arguments = json!({ "action": { "kind": "stage", "summary": summary }, "stage": stage });
    if stage == Stage::Dropped {
        arguments["next_followup"] = usual_followup(stage);
    }
    arguments
}

/// `arguments` is given the stage that the opportunity has.
async fn log_on_opportunity(
    sent: &Submission<'_>,
    headline: &str,
    guarded: &[&str],
    arguments: impl Fn(Stage) -> Value + Sync,
) -> Result<Notice, Setback> {
    let with_id = |opportunity: &OpportunityView| {
        let mut arguments = arguments(opportunity.brief.stage);
        arguments["opportunity_id"] = sent.id().into();
        arguments
    };
    let (opportunity, logged) = sent.change::<_, LogAction>(guarded, with_id).await?;
    Ok(reporting(sent, opportunity.snapshot().notice(headline), &logged))
}

/// For an action whose form did not say which opportunity it would land on, if any.
async fn notice_of_any(sent: &Submission<'_>, logged: &Logged) -> Result<Notice> {
    let title = sent.form.given("title");
    let (notice, is_title_lost) = match &logged.opportunity {
        Some(standing) => {
            let opportunity = records::read::<OpportunityView>(sent.request, &standing.id.0).await?;
            let is_title_lost = title.is_some() && title != opportunity.brief.named.title.as_deref();
            (opportunity.snapshot().notice("Logged"), is_title_lost)
        }
        None => {
            let notice =
                records::read::<ActionView>(sent.request, &logged.action_id.0).await?.snapshot().notice("Logged");
            (notice.saying("It belongs to no opportunity."), title.is_some())
        }
    };
    let mut notice = reporting(sent, notice, logged);
    if is_title_lost {
        notice.hints.push("The title was not used: it is only for an opportunity that has none.".into());
    }
    Ok(notice)
}

/// Adds what the action led to, which is not always what the form asked for.
fn reporting(sent: &Submission<'_>, mut notice: Notice, logged: &Logged) -> Notice {
    if let Some(opportunity) = &logged.opportunity {
        notice.detail = sent.standing(opportunity.stage, opportunity.next_followup_at);
    }
    if let Some(progress) = &logged.experiment_progress {
        let [current, target] = [&progress.current, &progress.target].map(|figure| words::amount(figure, None));
        notice.detail += &format!(" The experiment is at {current} of {target}.");
    }
    notice.with_hints(&logged.hints).undoable(Some(logged.action_id.clone()))
}

pub async fn edit(sent: &Submission<'_>) -> Result<Done, Setback> {
    let fields = ["summary", "note"];
    if sent.form.is_edited("summary") && sent.form.given("summary").is_none() {
        return Err(Error::invalid_input("summary", "can’t be empty").into());
    }
    sent.save::<ActionView>(&fields, sent.edits(&fields)).await
}
