//! Hints on stages, dates and follow-ups.

use chrono::Datelike;

use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Action, Direction, Followup};
use crate::domain::opportunity::stage::Stage;
use crate::domain::opportunity::state::State;
use crate::domain::time::{self, Time};

const DAYS_IN_YEAR: f64 = 365.25;

pub(super) fn outcome_names_stage(action: &Action, state: &State) -> Option<String> {
    let stage: Stage = action.outcome.as_ref()?.kind.parse().ok()?;
    let has_reached = match stage {
        Stage::Dropped => state.stage == stage,
        Stage::Discovered => true,
        _ => state.milestones.first_reaching(stage).is_some(),
    };
    (!has_reached).then(|| format!("An outcome never moves the stage. If it is now {stage}, log that with `stage`."))
}

pub(super) fn stage_move(action: &Action, before: &State) -> Option<String> {
    let from = before.stage;
    let to = action.stage?;
    if before.has_outgrown(to, action.occurred_at) {
        Some(format!("The stage stays {from}: this action is dated before the latest change of stage."))
    } else if to == Stage::Dropped {
        None
    } else if from == Stage::Dropped {
        Some(format!("It had been dropped, and is now {to}. If they said no, take this back with `undo_action`."))
    } else if to < from {
        Some(format!("The stage moved back from {from} to {to}. To mend a mistake, use `undo_action` instead."))
    } else {
        None
    }
}

/// For a first message, or a first answer, that came with no stage. Only a stage is counted, and none is inferred.
pub(super) fn missing_stage(action: &Action, after: &Opportunity) -> Option<String> {
    let state = &after.state;
    if action.stage.is_some() || after.is_do_not_contact() || state.exchange.is_repeated_by(action) {
        return None;
    }
    let follows_contact = state.milestones.first_contact().is_some_and(|contact| contact <= action.occurred_at);
    let (stage, condition) = match (action.direction?, state.stage) {
        (Direction::Out, Stage::Discovered) => (Stage::Contacted, "we reached out"),
        (Direction::In, Stage::Contacted) if follows_contact => (Stage::Replied, "they answered us"),
        _ => return None,
    };
    state.milestones.first_reaching(stage).is_none().then(|| {
        format!(
            "The stage stays {}, so reports and experiments don't count it as {stage}. If {condition}, take this back \
             with `undo_action`, and log it again with `stage` set to {stage}.",
            state.stage
        )
    })
}

/// For a date that would be a recent one, but for its year. Models often take an earlier year for the present one.
pub(super) fn wrong_year(action: &Action, now: Time) -> Option<String> {
    let age = time::days_between(action.occurred_at, now);
    let years = (age / DAYS_IN_YEAR).round();
    let age_in_right_year = age - years * DAYS_IN_YEAR;
    (years >= 1.0 && (-14.0..=31.0).contains(&age_in_right_year)).then(|| {
        format!(
            "`action.occurred_at` may have the wrong year: it is now {}. If so, take this back with `undo_action`, \
             and log it again.",
            now.year()
        )
    })
}

/// For a follow-up that the call itself gave.
pub fn past_followup(given: Option<Followup>, now: Time) -> Option<String> {
    let hint = "`next_followup` is in the past, so it is overdue at once. Give a later one if that is a mistake.";
    is_past(given?.time()?, now).then(|| hint.into())
}

pub(super) fn missing_or_overdue_followup(state: &State, now: Time) -> Option<String> {
    state.stage.patience()?;
    match state.followup {
        None => Some("No follow-up is set, so this will not come due. Give `next_followup` if it should.".into()),
        Some(due) if is_past(due, now) => {
            Some("Its follow-up is overdue. Give `next_followup` to move or clear it.".into())
        }
        Some(_) => None,
    }
}

/// Follow-ups are kept to the millisecond, so one that is set for now must not count as past.
fn is_past(due: Time, now: Time) -> bool {
    due.timestamp_millis() < now.timestamp_millis()
}

/// Says where a merge did not simply take the further stage and the earlier follow-up.
pub fn for_merge(sides: [&State; 2], joined: &State) -> Vec<String> {
    let mut hints = Vec::new();
    let stage = joined.stage;
    if sides.iter().filter(|side| side.stage == Stage::Dropped).count() == 1 {
        hints.push(format!("One of the two was dropped. The later change of stage decides, so it is {stage}."));
    }
    let earliest = sides.iter().filter_map(|side| side.followup).min();
    if earliest != joined.followup {
        hints.push(format!("It is {stage}, so a follow-up that was set before that has been cleared."));
    }
    hints
}

/// For an undo that took back the last thing that had registered an opportunity.
pub fn left_with_nothing(opportunity: &Opportunity) -> Option<String> {
    let hint = "Nothing is left on this opportunity, so it is no longer counted or listed.";
    (!opportunity.state.has_events()).then(|| hint.into())
}
