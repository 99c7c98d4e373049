//! Hints for a call that says again what is known already.

use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Action;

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
