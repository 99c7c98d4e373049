//! Advice that comes with a result. Receipts store it, so it never quotes the user's text.

use crate::domain::amount::Amount;
use crate::domain::experiment::{Experiment, Metric};
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::OpportunityId;
use crate::domain::link::tag;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Action, Direction, Followup};
use crate::domain::opportunity::recording::{LogActionInput, Logged};
use crate::domain::opportunity::stage::Stage;
use crate::domain::opportunity::state::State;
use crate::domain::people::community;
use crate::domain::personal::seems_personal;
use crate::domain::place::Place;
use crate::domain::place::channel::is_platform;
use crate::domain::place::host::names_loopback;
use crate::domain::time::Time;

pub const REFUND_OF_ERASED_PAYMENT: &str = "This customer was forgotten, which took their payments out of the figures. \
    So the action is recorded without its outcome.";

pub const NOTHING_TICKS: &str = "Nothing has run watches here lately, so this one will wait. Tell the user that \
    `growthlog serve` must be running, or cron must run `growthlog tick`. `growthlog mcp` alone runs no watch.";

pub fn for_action(input: &LogActionInput, logged: &Logged, place: Option<&Place>, now: Time) -> Vec<String> {
    let Some(action) = logged.event.action() else { return Vec::new() };
    let mut hints = Vec::new();
    if let (Some(before), Some(after)) = (&input.opportunity, &logged.opportunity) {
        hints.extend(outcome_names_stage(action, &after.state));
        hints.extend(stage_move(action, &before.opportunity.state));
        // Neither someone who refused nor someone who waits for our answer needs a follow-up.
        let needs_followup = !after.is_do_not_contact() && after.unanswered_since().is_none();
        let of_state = missing_or_overdue_followup(&after.state, now).filter(|_| needs_followup);
        hints.extend(past_followup(action.followup, now).or(of_state));
        hints.extend(do_not_contact(after).filter(|_| !action.do_not_contact));
        hints.extend(repeated_reply(action, &before.opportunity).or(waiting(action, &before.opportunity, after)));
        hints.extend(off_limits(action, after, &input.catalog));
        hints.extend(other_author(action, after, &input.salt));
        hints.extend(input.in_same_thread.as_ref().map(same_thread));
    } else {
        hints.extend(no_opportunity(action));
    }
    hints.extend(positive_refund(action));
    let evidence = action.outcome.as_ref().and_then(|outcome| outcome.evidence.as_deref());
    hints.extend(personal_data([Some(&*action.summary), action.note.as_deref(), action.title.as_deref(), evidence]));
    if let (Some(_), Some(named)) = (&action.experiment, &logged.experiment) {
        hints.extend(ended(named, now));
    }
    hints.extend(place.and_then(share_link));
    hints
}

pub fn do_not_contact(opportunity: &Opportunity) -> Option<String> {
    let hint = "This person asked not to be contacted. This is recorded, but don't write to them.";
    opportunity.is_do_not_contact().then(|| hint.into())
}

fn off_limits(action: &Action, opportunity: &Opportunity, catalog: &Catalog) -> Option<String> {
    if catalog.off_limits.is_empty() || action.direction == Some(Direction::In) {
        return None;
    }
    let names = [opportunity.community(), opportunity.state.channel.clone(), action.community.clone()];
    let is_off_limits = names.iter().flatten().any(|name| catalog.off_limits.contains(&community::key(name)));
    is_off_limits.then(|| "Its community is off limits. This is recorded, but don't start conversations there.".into())
}

fn other_author(action: &Action, opportunity: &Opportunity, salt: &str) -> Option<String> {
    let given = action.author.as_ref()?.id(salt);
    if opportunity.authors().iter().any(|author| author.id(salt) == given) {
        return None;
    }
    let hint = match action.do_not_contact {
        true => {
            "It has another author, so the request to stop now holds for both. If only a commenter asked, undo this \
                 and log it with nothing but their `author`."
        }
        false => "It has another author already, and keeps that one. To replace it, call `track` with its `id`.",
    };
    Some(hint.into())
}

fn repeated_reply(action: &Action, before: &Opportunity) -> Option<String> {
    let hint = "The watch on replies has logged this reply already. Your action takes the place of that one, and \
                is not announced or listed as unanswered a second time.";
    before.state.exchange.is_repeated_by(action).then(|| hint.into())
}

/// For a message that did not do to the wait for our answer what its caller will have expected.
fn waiting(action: &Action, before: &Opportunity, after: &Opportunity) -> Option<String> {
    let was_waiting = before.unanswered_since().is_some();
    let is_waiting = after.unanswered_since().is_some();
    let is_closed = after.is_do_not_contact() || action.stage.is_some_and(|stage| !stage.is_open());
    let hint = match action.direction {
        Some(Direction::In) if !is_waiting && !is_closed => {
            "This is dated before our latest answer, so it is not listed as unanswered. If it came after that, undo it \
             and give its time of day in `action.occurred_at`."
        }
        Some(Direction::Out) if is_waiting => "This is dated before their latest message, so that is still unanswered.",
        None if is_waiting && action.outcome.is_none() => {
            "Their message is still unanswered. If this was our answer, undo it and give `action.direction: out`."
        }
        None if was_waiting && action.url.is_some() => {
            "This counts as our answer, since it has an `action.url`. If they wrote it, undo it and give \
             `action.direction: in`."
        }
        _ => return None,
    };
    Some(hint.into())
}

fn positive_refund(action: &Action) -> Option<String> {
    let outcome = action.outcome.as_ref()?;
    let is_refund = ["refund", "chargeback", "退款"].iter().any(|word| outcome.kind.to_lowercase().contains(word));
    let hint =
        "A positive value adds to revenue. For a refund, undo this and log the payment's type with a negative value.";
    (is_refund && outcome.value? > Amount::ZERO).then(|| hint.into())
}

/// For a rule that was set by the URL of a group or a server, on a platform that has no communities of its own.
pub fn whole_channel(given: &str, community: &str) -> Option<String> {
    let is_narrower = Place::parse(given).is_ok_and(|place| place.url.trim_end_matches('/').matches('/').count() > 2);
    (is_narrower && is_platform(community))
        .then(|| format!("This note holds for all of {community}, since its groups can't be told apart."))
}

fn same_thread(other: &OpportunityId) -> String {
    format!(
        "This comment is now an opportunity of its own, and its thread already has {other}. If it is our comment or a \
         reply to us, undo this and log it on {other}, with the comment as `action.url`."
    )
}

fn outcome_names_stage(action: &Action, state: &State) -> Option<String> {
    let stage: Stage = action.outcome.as_ref()?.kind.parse().ok()?;
    let has_reached = match stage {
        Stage::Dropped => state.stage == stage,
        Stage::Discovered => true,
        _ => state.milestones.first_reaching(stage).is_some(),
    };
    (!has_reached).then(|| format!("An outcome never moves the stage. If it is now {stage}, log that with `stage`."))
}

fn stage_move(action: &Action, before: &State) -> Option<String> {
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

fn missing_or_overdue_followup(state: &State, now: Time) -> Option<String> {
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

pub fn replaced_utm_content(target: &str) -> Option<String> {
    let hint = "The target's own `utm_content` is too long to keep beside the link's code, so the code replaces it.";
    tag::replaces_own_value(target).then(|| hint.into())
}

fn no_opportunity(action: &Action) -> Option<String> {
    if action.direction == Some(Direction::In) && !action.do_not_contact {
        return Some(
            "This is on no opportunity, so it won't be listed as unanswered. Give the thread as `url`.".into(),
        );
    }
    if action.do_not_contact {
        return Some("`do_not_contact` needs someone to apply to, and had no effect. Give `url` or `contact`.".into());
    }
    let hint =
        "A stage or follow-up needs an opportunity, and had no effect. Give `url`, `contact` or `opportunity_id`.";
    (action.stage.is_some() || action.followup.is_some_and(|followup| followup.time().is_some())).then(|| hint.into())
}

pub fn personal_data<const N: usize>(texts: [Option<&str>; N]) -> Option<String> {
    let hint = "The text seems to hold an email address or phone number. Leave those out; `forget` erases them.";
    texts.into_iter().flatten().any(seems_personal).then(|| hint.into())
}

/// For a short link on a server that only its own machine can reach.
pub fn unreachable(base_url: &str) -> Option<String> {
    let hint = "This server is on loopback, so readers can't open `short_url`. Publish `tagged_url` instead: \
                its sign-ups are credited, but its clicks are not counted.";
    names_loopback(base_url).then(|| hint.into())
}

/// For a link of a workspace that signed itself up and has not paid.
pub fn no_redirects(where_to_pay: &str) -> String {
    format!(
        "Publish `tagged_url`: its sign-ups are credited, but its clicks are not counted. \
         Short links start once the user has made a first payment at {where_to_pay}"
    )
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

/// For an outcome type that was probably meant as a stage, like "replyed".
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
