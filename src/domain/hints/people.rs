//! Hints on people, their communities, and who waits for whom.

use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Action, Direction};
use crate::domain::people::{community, published};
use crate::domain::personal::seems_personal;
use crate::domain::place::Place;
use crate::domain::place::channel::is_platform;

pub fn do_not_contact(opportunity: &Opportunity) -> Option<String> {
    let hint = "This person asked not to be contacted. This is recorded, but don't write to them.";
    opportunity.is_do_not_contact().then(|| hint.into())
}

pub(super) fn off_limits(action: &Action, opportunity: &Opportunity, catalog: &Catalog) -> Option<String> {
    let is_only_an_outcome = action.outcome.is_some() && !action.is_ours();
    if catalog.off_limits.is_empty() || action.direction == Some(Direction::In) || is_only_an_outcome {
        return None;
    }
    let names = [opportunity.community(), opportunity.state.channel.clone(), action.community.clone()];
    let is_off_limits = names.iter().flatten().any(|name| catalog.off_limits.contains(&community::key(name)));
    is_off_limits.then(|| "Its community is off limits. This is recorded, but don't start conversations there.".into())
}

pub(super) fn other_author(action: &Action, opportunity: &Opportunity, salt: &str) -> Option<String> {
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

/// The comment that holds the request may be anyone's, and the request covers the author of the whole thread.
pub(super) fn refusal_in_a_comment(action: &Action, opportunity: &Opportunity) -> Option<String> {
    let comment = Place::parse(action.their_url()?).ok()?;
    let post = opportunity.place().filter(|post| !post.is_profile && post.identity() != comment.identity());
    let hint = "The request to stop now holds for this whole thread and its author. If only a commenter asked, undo \
                this and log it with nothing but their `author`.";
    let is_in_doubt = action.do_not_contact && action.author.is_none() && opportunity.author().is_some();
    post.filter(|_| is_in_doubt).map(|_| hint.into())
}

pub(super) fn same_address(other: &OpportunityId) -> String {
    format!(
        "Several leads have this same email address, {other} among them, so this contact is now an opportunity of its \
         own. A request to stop holds for all. If it is one of them, join the two with `merge_opportunities`."
    )
}

pub(super) fn anonymous_refusal(action: &Action, opportunity: &Opportunity, salt: &str) -> Option<String> {
    if !action.do_not_contact {
        return None;
    }
    let urls = action.url.as_deref().into_iter().chain(opportunity.url.as_deref());
    let stand_ins = urls.filter_map(|url| published::unnamed_writer(url, salt)).collect();
    let hint = "No author is known, so the request to stop covers only this post. To cover the person, call `track` \
                with this opportunity's `id` and their `author`.";
    opportunity.is_anonymous(&stand_ins).then(|| hint.into())
}

/// A nickname that is new may be another name for someone whom we have under a profile or an address.
pub(super) fn refusal_of_a_stranger(action: &Action, before: &Opportunity, after: &Opportunity) -> Option<String> {
    let hint = "This nickname is new, so the request to stop covers nobody whom we had. Look for them with `recall`, \
                and log it on that opportunity too, or on their email address or profile.";
    (action.do_not_contact && !before.state.has_events() && after.is_only_a_nickname()).then(|| hint.into())
}

/// For a `forget` that left other opportunities of the same person.
pub fn left_of_person(others: &[OpportunityId]) -> Option<String> {
    let hint = "`other_opportunities` have the same author or email address, and were not erased. If this person asked \
                to be forgotten, `forget` each one that is theirs and not a colleague's.";
    (!others.is_empty()).then(|| hint.into())
}

/// For a message that did not do to the wait for our answer what its caller will have expected.
pub(super) fn waiting(action: &Action, before: &Opportunity, after: &Opportunity) -> Option<String> {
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

/// For a rule that was set by the URL of a group or a server, on a platform that has no communities of its own.
pub fn whole_channel(given: &str, community: &str) -> Option<String> {
    let is_narrower = Place::parse(given).is_ok_and(|place| place.url.trim_end_matches('/').matches('/').count() > 2);
    (is_narrower && is_platform(community))
        .then(|| format!("This note holds for all of {community}, since its groups can't be told apart."))
}

pub fn personal_data<const N: usize>(texts: [Option<&str>; N]) -> Option<String> {
    let hint = "The text seems to hold an email address or phone number. Leave those out; `forget` erases them.";
    texts.into_iter().flatten().any(seems_personal).then(|| hint.into())
}
