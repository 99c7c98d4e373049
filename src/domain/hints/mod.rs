//! Advice that comes with a result. Receipts store it, so it never quotes the user's text.
//!
//! A hint is rare and says what to do. A correct, ordinary call gets none.

mod outcomes;
mod people;
mod repeats;
mod stages;
mod urls;

pub use self::outcomes::{REFUND_OF_ERASED_PAYMENT, ended, for_metric};
pub use self::people::{do_not_contact, left_of_person, personal_data, whole_channel};
pub use self::repeats::{for_kept, for_replay};
pub use self::stages::{for_merge, left_with_nothing, past_followup};
pub use self::urls::{no_redirects, replaced_utm_content, share_link, unreachable};
use crate::domain::opportunity::event::{Action, Direction};
use crate::domain::opportunity::recording::{LogActionInput, Logged};
use crate::domain::place::Place;
use crate::domain::time::Time;

pub const NOTHING_TICKS: &str = "Nothing has run watches here lately, so this one will wait. Tell the user that \
    `growthlog serve` must be running, or cron must run `growthlog tick`. `growthlog mcp` alone runs no watch.";

pub fn for_action(input: &LogActionInput, logged: &Logged, place: Option<&Place>, now: Time) -> Vec<String> {
    let Some(action) = logged.event.action() else { return Vec::new() };
    let mut hints = Vec::from_iter(stages::wrong_year(action, now));
    if let (Some(loaded), Some(after)) = (&input.opportunity, &logged.opportunity) {
        let before = &loaded.opportunity;
        hints.extend(stages::outcome_names_stage(action, &after.state));
        hints.extend(stages::stage_move(action, &before.state));
        // Neither someone who refused nor someone who waits for our answer needs a follow-up.
        let needs_followup = !after.is_do_not_contact() && after.unanswered_since().is_none();
        let of_state = stages::missing_or_overdue_followup(&after.state, now).filter(|_| needs_followup);
        hints.extend(stages::past_followup(action.followup, now).or(of_state));
        hints.extend(people::do_not_contact(after).filter(|_| !action.do_not_contact));
        hints.extend(repeats::repeated_reply(action, before).or(people::waiting(action, before, after)));
        hints.extend(people::off_limits(action, after, &input.catalog));
        hints.extend(people::other_author(action, after, &input.salt));
        hints.extend(people::refusal_in_a_comment(action, after));
        hints.extend(input.in_same_thread.as_ref().map(urls::same_thread));
        hints.extend(input.with_same_address.as_ref().map(people::same_address));
        hints.extend(people::anonymous_refusal(action, after, &input.salt));
        hints.extend(people::refusal_of_a_stranger(action, before, after));
        hints.extend(repeats::repeated_action(action, &before.state));
        hints.extend(stages::missing_stage(action, after));
    } else {
        hints.extend(no_opportunity(action));
    }
    hints.extend(outcomes::positive_refund(action));
    hints.extend(outcomes::not_counted(action, logged, input.link.as_ref()).or(outcomes::incomplete_money(action)));
    let evidence = action.outcome.as_ref().and_then(|outcome| outcome.evidence.as_deref());
    let texts = [Some(&*action.summary), action.note.as_deref(), action.title.as_deref(), evidence];
    hints.extend(people::personal_data(texts));
    if let (Some(_), Some(named)) = (&action.experiment, &logged.experiment) {
        hints.extend(outcomes::ended(named, now));
    }
    hints.extend(place.and_then(urls::share_link));
    hints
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
