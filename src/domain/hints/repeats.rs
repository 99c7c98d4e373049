//! Hints for a call that says again what is known already.

use chrono::TimeDelta;

use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Action, Direction};
use crate::domain::opportunity::last_action::LastAction;
use crate::domain::opportunity::state::State;

/// The same words further apart than this are taken for another message, as with a second "Followed up".
const SHORT_TIME: TimeDelta = TimeDelta::hours(1);

/// For a retry under another idempotency key, or none. Only the opportunity's last action is compared, since the call
/// has read no other.
pub(super) fn repeated_action(action: &Action, before: &State) -> Option<String> {
    let last = before.last_action.as_ref().filter(|last| last.has_evidence_of(action))?;
    let is_repeat = has_numbered_evidence(action) || is_said_again(action, last, before);
    is_repeat.then(|| format!("This looks like {}, logged again. If so, take one back with `undo_action`.", last.id))
}

/// An invoice's number names one event, whenever it is logged. "Seen in the dashboard" may be said of many.
fn has_numbered_evidence(action: &Action) -> bool {
    let evidence = action.outcome.as_ref().and_then(|outcome| outcome.evidence.as_deref());
    evidence.is_some_and(|evidence| evidence.contains(|c: char| c.is_ascii_digit()))
}

fn is_said_again(action: &Action, last: &LastAction, before: &State) -> bool {
    // A link brings many sign-ups that nothing tells apart.
    let is_anonymous = action.link.is_some() && action.outcome.as_ref().is_some_and(|it| it.customer.is_none());
    let is_theirs = action.direction == Some(Direction::In);
    !is_anonymous
        && last.has_summary_of(action)
        && is_theirs == before.exchange.was_heard_at(last.occurred_at)
        && action.stage.is_none_or(|stage| stage == before.stage)
        && (action.occurred_at - last.occurred_at).abs() <= SHORT_TIME
}

pub(super) fn repeated_reply(action: &Action, before: &Opportunity) -> Option<String> {
    let hint = "The watch on replies has logged this reply already. Your action takes the place of that one, and \
                is not announced or listed as unanswered a second time.";
    before.state.exchange.is_repeated_by(action).then(|| hint.into())
}

pub fn for_replay(differences: &[&str]) -> Option<String> {
    Some(format!("This repeats an earlier call. What differs from it was not stored: {}.", listed(differences)?))
}

pub fn for_kept(fields: &[&str]) -> Option<String> {
    Some(format!(
        "It was known already, and keeps its {}. To replace that, call `track` with its `id`.",
        listed(fields)?
    ))
}

fn listed(fields: &[&str]) -> Option<String> {
    fields.iter().map(|field| format!("`{field}`")).reduce(|list, field| format!("{list}, {field}"))
}
