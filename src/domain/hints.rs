//! Advice that comes with a result. Receipts store it, so it never quotes the user's text.

use crate::domain::experiment::{Experiment, Metric};
use crate::domain::opportunity::event::Action;
use crate::domain::opportunity::recording::{LogActionInput, Logged};
use crate::domain::opportunity::stage::Stage;
use crate::domain::opportunity::state::State;
use crate::domain::personal::seems_personal;
use crate::domain::place::Place;
use crate::domain::place::host::names_loopback;
use crate::domain::time::Time;

pub fn for_action(situation: &LogActionInput, logged: &Logged, place: Option<&Place>, now: Time) -> Vec<String> {
    let Some(action) = logged.event.action() else { return Vec::new() };
    let states = situation.dossier.as_ref().zip(logged.opportunity.as_ref());
    let about_opportunity = match states {
        Some((before, after)) => vec![
            outcome_names_stage(action, &after.state),
            stage_move(action, &before.opportunity.state),
            followup(&after.state, now),
        ],
        None => vec![no_opportunity(action)],
    };
    let named_experiment = logged.experiment.as_ref().filter(|_| action.experiment.is_some());
    let evidence = action.outcome.as_ref().and_then(|outcome| outcome.evidence.as_ref());
    let texts = [Some(&action.summary), action.note.as_ref(), action.title.as_ref(), evidence].into_iter().flatten();
    let others = [personal_data(texts), named_experiment.and_then(|it| ended(it, now)), place.and_then(share_link)];
    about_opportunity.into_iter().chain(others).flatten().collect()
}

fn outcome_names_stage(action: &Action, state: &State) -> Option<String> {
    let stage: Stage = action.outcome.as_ref()?.kind.parse().ok()?;
    let reached = if stage == Stage::Dropped { state.stage == stage } else { state.furthest() >= stage };
    (!reached).then(|| format!("An outcome never moves the stage. If it is now {stage}, log that with `stage`."))
}

fn stage_move(action: &Action, before: &State) -> Option<String> {
    let (from, to) = (before.stage, action.stage?);
    if before.has_outgrown(to, action.occurred_at) {
        return Some(format!("The stage stays {from}: this action is dated before the latest change of stage."));
    }
    (to < from && to != Stage::Dropped)
        .then(|| format!("The stage moved back from {from} to {to}. To mend a mistake, use `undo_action` instead."))
}

fn followup(state: &State, now: Time) -> Option<String> {
    state.stage.patience()?;
    match state.followup {
        None => Some("No follow-up is set, so this will not come due. Give `next_followup` if it should.".into()),
        Some(due) if due.timestamp_millis() < now.timestamp_millis() => {
            Some("Its follow-up is overdue. Give `next_followup` to move or clear it.".into())
        }
        Some(_) => None,
    }
}

fn no_opportunity(action: &Action) -> Option<String> {
    let hint =
        "A stage or follow-up needs an opportunity, and had no effect. Give `url`, `contact` or `opportunity_id`.";
    (action.stage.is_some() || action.followup.is_some_and(|it| it.time().is_some())).then(|| hint.into())
}

pub fn personal_data<'a>(mut texts: impl Iterator<Item = &'a String>) -> Option<String> {
    let hint = "The text seems to hold an email address or phone number. Leave those out; `forget` erases them.";
    texts.any(|text| seems_personal(text)).then(|| hint.into())
}

/// For a short link on a server that only its own machine can reach.
pub fn unreachable(base_url: &str) -> Option<String> {
    let hint = "This server is on loopback, so readers can't open `short_url`. Publish `tagged_url` instead: \
                its sign-ups are credited, but its clicks are not counted.";
    names_loopback(base_url).then(|| hint.into())
}

pub fn ended(experiment: &Experiment, now: Time) -> Option<String> {
    if experiment.cancelled.is_some() {
        return Some("The experiment was cancelled, so nothing more counts towards it.".into());
    }
    (now > experiment.deadline)
        .then(|| "The experiment is past its deadline: only what occurred before it counts.".into())
}

pub fn share_link(place: &Place) -> Option<String> {
    let hint = "This share link can't be matched to its post. Use the post's own URL, \
                and join the two with `merge_opportunities`.";
    place.opaque.then(|| hint.into())
}

/// For an outcome type that was probably meant as a stage, like "replies".
pub fn for_metric(metric: &Metric) -> Option<String> {
    let Metric::Outcome { kind, .. } = metric else { return None };
    let has_stem =
        ["discover", "contact", "repl", "willing", "conver", "drop"].iter().any(|stem| kind.starts_with(stem));
    let is_misspelt = Stage::ALL.iter().any(|stage| strsim::damerau_levenshtein(stage.name(), kind) <= 2);
    let hint = "`metric` looks like a stage but is not one that experiments count, so it counts outcomes of that type. \
                To count a stage, start an experiment on contacted, replied, willing_to_talk or converted.";
    (has_stem || is_misspelt).then(|| hint.into())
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
