//! Hints on stages and follow-ups.

use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Action, Followup};
use crate::domain::opportunity::stage::Stage;
use crate::domain::opportunity::state::State;
use crate::domain::time::Time;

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
