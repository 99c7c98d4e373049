//! The forms that add or correct an opportunity, and log no action.

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::done::Done;
use super::submission::Submission;
use crate::calls::views::{OpportunityView, Stamp};
use crate::console::notice::Notice;
use crate::console::records::Record;
use crate::console::sent::Setback;
use crate::console::snapshot::STANDING;
use crate::error::{Error, Result};
use crate::tools::track::{Output as Tracked, Track};

const SNOOZE: TimeDelta = TimeDelta::days(3);

pub async fn add(sent: &Submission<'_>) -> Result<Done, Setback> {
    let fields = ["url", "contact", "title", "author", "channel", "note", "next_followup", "experiment_id"];
    let mut arguments = sent.form.arguments(&fields);
    arguments["type"] = "opportunity".into();
    let tracked = sent.call::<Track>(arguments).await?;
    let headline = if tracked.created { "Added" } else { "Known already" };
    Ok(Done::at_its_page(notice(sent, headline, &tracked)?))
}

/// It counts from the follow-up if that is still ahead, so that it never brings one forward.
pub async fn snooze(sent: &Submission<'_>) -> Result<Done, Setback> {
    let now = sent.calendar.now;
    set_followup(sent, "Snoozed", |opportunity| match opportunity.brief.next_followup_at {
        Some(Stamp(due)) if due > now => json!(Stamp(due + SNOOZE)),
        _ => json!({ "in_days": SNOOZE.num_days() }),
    })
    .await
}

pub async fn reschedule(sent: &Submission<'_>) -> Result<Done, Setback> {
    let day = sent.form.given("next_followup").ok_or_else(|| Error::invalid_input("next_followup", "needs a date"))?;
    let when = match sent.form.given("time") {
        Some(time) => format!("{day}T{time}"),
        None => day.to_owned(),
    };
    set_followup(sent, "Rescheduled", |_| json!(when)).await
}

pub async fn clear_followup(sent: &Submission<'_>) -> Result<Done, Setback> {
    set_followup(sent, "Follow-up cleared", |_| json!({ "clear": true })).await
}

async fn set_followup(
    sent: &Submission<'_>,
    headline: &str,
    followup: impl Fn(&OpportunityView) -> Value + Sync,
) -> Result<Done, Setback> {
    let arguments = |opportunity: &OpportunityView| json!({ "id": sent.id(), "next_followup": followup(opportunity) });
    let (_, mut tracked) = sent.change::<_, Track>(&STANDING, arguments).await?;
    if tracked.duplicate {
        // The second click of a double click counts from the new follow-up, and the tool remarks on the difference.
        tracked.hints.clear();
    }
    Ok(Done::here(notice(sent, headline, &tracked)?))
}

fn notice(sent: &Submission<'_>, headline: &str, tracked: &Tracked) -> Result<Notice> {
    let opportunity = tracked.opportunity.as_ref().ok_or_else(Error::opportunity_not_found)?;
    let standing = sent.standing(opportunity.brief.stage, opportunity.brief.next_followup_at);
    Ok(opportunity
        .snapshot()
        .notice(headline)
        .saying(standing)
        .with_hints(&tracked.hints)
        .undoable(tracked.action_id.clone()))
}

pub async fn edit(sent: &Submission<'_>) -> Result<Done, Setback> {
    let fields = ["title", "author", "channel", "note"];
    sent.save::<OpportunityView>(&fields, sent.edits(&fields)).await
}

pub async fn join_experiment(sent: &Submission<'_>) -> Result<Done, Setback> {
    let arguments = sent.form.arguments(&["experiment_id"]);
    sent.correct::<OpportunityView>("Added to the experiment", &[], arguments).await
}
