//! What the forms and the buttons that log an action share: the stage that a message leads to, and the notice.

use super::submission::Submission;
use crate::calls::views::{ActionView, Brief, OpportunityView};
use crate::console::notice::Notice;
use crate::console::records::{self, Record};
use crate::console::words;
use crate::domain::opportunity::event::Direction;
use crate::domain::opportunity::stage::Stage;
use crate::error::Result;
use crate::tools::log_action::Output as Logged;

/// The stage to send with a message, since `log_action` infers none. It is only ever a step forward.
///
/// A message from someone whom we never contacted is no reply, and counting it as one would raise the reply rate.
pub fn stage_after(direction: Direction, brief: &Brief) -> Option<Stage> {
    match (direction, brief.stage) {
        (Direction::Out, Stage::Discovered) => Some(Stage::Contacted),
        (Direction::In, Stage::Contacted) => Some(Stage::Replied),
        // We are answering a reply that was logged with no stage, as the watch on replies logs them.
        (Direction::Out, Stage::Contacted) if brief.unanswered_since.is_some() => Some(Stage::Replied),
        _ => None,
    }
}

/// Adds to `notice` what the action led to, which is not always what the form asked for.
pub async fn notice(sent: &Submission<'_>, notice: Notice, logged: &Logged) -> Result<Notice> {
    let mut sentences = Vec::new();
    if logged.outcome.is_some() {
        let action = records::read::<ActionView>(sent.request, &logged.action_id.0).await?;
        sentences.extend(action.outcome.map(|outcome| format!("Outcome: {}.", words::outcome(&outcome))));
    }
    sentences.push(match &logged.opportunity {
        Some(opportunity) => sent.standing(opportunity.stage, opportunity.next_followup_at),
        None => "It belongs to no opportunity.".into(),
    });
    if let Some(progress) = &logged.experiment_progress {
        let [current, target] = [&progress.current, &progress.target].map(|figure| words::amount(figure, None));
        sentences.push(format!("The experiment is at {current} of {target}."));
    }
    Ok(notice.saying(sentences.join(" ")).with_hints(&logged.hints).undoable(Some(logged.action_id.clone())))
}

/// The notice for an action whose form did not say which opportunity it would land on, if any.
pub async fn notice_of_any(sent: &Submission<'_>, logged: &Logged) -> Result<Notice> {
    let (record, title) = match &logged.opportunity {
        Some(after) => {
            let opportunity = records::read::<OpportunityView>(sent.request, &after.id.0).await?;
            (opportunity.snapshot(), opportunity.brief.named.title)
        }
        None => (records::read::<ActionView>(sent.request, &logged.action_id.0).await?.snapshot(), None),
    };
    let mut notice = notice(sent, record.notice("Logged"), logged).await?;
    if sent.form.given("title").is_some_and(|typed| Some(typed) != title.as_deref()) {
        notice.hints.push("The title was not used: it is only for an opportunity that has none.".into());
    }
    Ok(notice)
}
