//! The forms that say where not to write: claims, dismissals, and requests to stop.

use serde_json::json;

use super::done::{ALREADY, Done};
use super::submission::Submission;
use crate::calls::views::OpportunityView;
use crate::console::notice::Notice;
use crate::console::records::{self, Record};
use crate::console::sent::Setback;
use crate::console::words;
use crate::domain::people::advice::Verdict;
use crate::error::{Error, Result};
use crate::tools::claim::ClaimTargets;
use crate::tools::dismiss::Dismiss;
use crate::tools::get_opportunity::GetOpportunity;
use crate::tools::lift_do_not_contact::LiftDoNotContact;
use crate::tools::log_action::LogAction;

/// What a form is about: an opportunity, or a URL that was pasted.
struct Subject {
    url: Option<String>,
    contact: Option<String>,
    /// It names the subject, and has no headline yet.
    notice: Notice,
}

impl Subject {
    async fn of(sent: &Submission<'_>) -> Result<Self> {
        if let Some(url) = sent.form.given("url") {
            return Ok(Self { url: Some(url.into()), contact: None, notice: Notice::new("", &words::url(url)) });
        }
        let opportunity = records::read::<OpportunityView>(sent.request, sent.id()).await?;
        let notice = opportunity.snapshot().notice("");
        let named = opportunity.brief.named;
        Ok(Self { url: named.url, contact: named.contact, notice })
    }

    fn done(self, headline: &str, detail: &str) -> Done {
        Done::here(Notice { headline: headline.into(), ..self.notice }.saying(detail))
    }
}

pub async fn claim(sent: &Submission<'_>) -> Result<Done, Setback> {
    let subject = Subject::of(sent).await?;
    let target = match &subject.url {
        Some(url) => json!({ "url": url, "author": sent.form.given("author") }),
        None => json!({ "contact": subject.contact }),
    };
    let claimed = sent.call::<ClaimTargets>(json!({ "targets": [target] })).await?;
    let answer = &claimed.targets[0];
    let (Verdict::Go, Some(until)) = (answer.verdict, answer.until) else {
        let reason = words::reason(answer.verdict, &answer.reason, &sent.calendar);
        return Err(Error::invalid_request(format!("It was not claimed, so don’t write there. {reason}")).into());
    };
    let detail = format!("It is yours until {}, or until an action is logged there.", sent.calendar.clock(until.0));
    Ok(subject.done("Claimed", &detail))
}

pub async fn dismiss(sent: &Submission<'_>) -> Result<Done, Setback> {
    let subject = Subject::of(sent).await?;
    sent.request.call::<Dismiss>(json!({ "urls": [subject.url], "reason": sent.form.given("reason") })).await?;
    Ok(subject.done("Dismissed", "Agents are told that it is not worth answering."))
}

pub async fn restore(sent: &Submission<'_>) -> Result<Done, Setback> {
    let subject = Subject::of(sent).await?;
    // The dismissal that a URL shows may be that of the opportunity that it was merged into.
    let found = sent.request.call::<GetOpportunity>(json!({ "url": subject.url, "limit": 1 })).await?;
    let mut urls = Vec::from_iter(subject.url.clone());
    urls.extend(found.opportunity.and_then(|opportunity| opportunity.brief.named.url));
    sent.request.call::<Dismiss>(json!({ "urls": urls, "restore": true })).await?;
    Ok(subject.done("Restored", "It is no longer dismissed."))
}

pub async fn stop(sent: &Submission<'_>) -> Result<Done, Setback> {
    // It has no direction: as a message of theirs, it would wait for our answer once it is lifted.
    let action = json!({ "kind": "stop", "summary": "They asked not to be contacted" });
    let arguments = json!({ "opportunity_id": sent.id(), "action": action, "do_not_contact": true });
    let (opportunity, logged) = sent.change::<OpportunityView, LogAction>(&[], |_| arguments.clone()).await?;
    let notice = opportunity.snapshot().notice("Do not contact").saying("That holds for all their threads.");
    Ok(Done::here(notice.with_hints(&logged.hints).undoable(Some(logged.action_id))))
}

pub async fn allow_contact(sent: &Submission<'_>) -> Result<Done, Setback> {
    let before = records::read::<OpportunityView>(sent.request, sent.id()).await?;
    // Each call lifts as many of their requests as fit in one transaction.
    while !sent.request.call::<LiftDoNotContact>(json!({ "opportunity_id": sent.id() })).await?.is_complete {}
    let headline = if before.brief.do_not_contact { "Contact allowed" } else { ALREADY };
    Ok(Done::at_its_page(before.snapshot().notice(headline).saying("Agents may write to them again.")))
}
