//! The forms that say where not to write: claims, dismissals, and requests to stop.

use serde_json::json;

use super::done::Done;
use super::submission::Submission;
use crate::calls::views::OpportunityView;
use crate::console::notice::{Notice, Undo};
use crate::console::records::{self, Record};
use crate::console::sent::Setback;
use crate::console::words::{self, STOP_KIND};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::subject::Subject;
use crate::domain::people::advice::Verdict;
use crate::domain::people::author::Author;
use crate::domain::place::Place;
use crate::error::{Code, Error, Result};
use crate::tools::claim::ClaimTargets;
use crate::tools::dismiss::Dismiss;
use crate::tools::get_opportunity::GetOpportunity;
use crate::tools::lift_do_not_contact::LiftDoNotContact;
use crate::tools::log_action::LogAction;

/// What a form is about: an opportunity, or a URL that was pasted.
struct Addressee {
    url: Option<String>,
    contact: Option<String>,
    /// It names the addressee, and has no headline yet.
    notice: Notice,
}

impl Addressee {
    async fn of(sent: &Submission<'_>) -> Result<Self> {
        if let Some(url) = sent.form.given("url") {
            let name = sent.form.given("title").map_or_else(|| words::url(url), str::to_owned);
            return Ok(Self { url: Some(url.into()), contact: None, notice: Notice::new("", &name) });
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
    let addressee = Addressee::of(sent).await?;
    let target = match &addressee.url {
        Some(url) => json!({ "url": url, "author": sent.form.given("author") }),
        None => json!({ "contact": addressee.contact }),
    };
    let claimed = sent.call::<ClaimTargets>(json!({ "targets": [target] })).await?;
    let answer = &claimed.targets[0];
    let (Verdict::Go, Some(until)) = (answer.verdict, answer.until) else {
        let reason = words::reason(answer.verdict, &answer.reason, &sent.calendar);
        return Err(Error::invalid_request(format!("It was not claimed, so don’t write there. {reason}")).into());
    };
    let detail = format!("It is yours until {}, or until an action is logged there.", sent.calendar.clock(until.0));
    Ok(addressee.done("Claimed", &detail))
}

pub async fn dismiss(sent: &Submission<'_>) -> Result<Done, Setback> {
    let mut addressee = Addressee::of(sent).await?;
    sent.request.call::<Dismiss>(json!({ "urls": [addressee.url], "reason": sent.form.given("reason") })).await?;
    addressee.notice.undo = Undo::of_dismissal(sent.id(), sent.form.get("url"));
    Ok(addressee.done("Dismissed", "Agents are told that it is not worth answering."))
}

pub async fn restore(sent: &Submission<'_>) -> Result<Done, Setback> {
    let addressee = Addressee::of(sent).await?;
    // The dismissal that a URL shows may be that of the opportunity that it was merged into.
    let found = sent.request.call::<GetOpportunity>(json!({ "url": addressee.url, "limit": 1 })).await?;
    let mut urls = Vec::from_iter(addressee.url.clone());
    urls.extend(found.opportunity.and_then(|opportunity| opportunity.brief.named.url));
    sent.request.call::<Dismiss>(json!({ "urls": urls, "restore": true })).await?;
    Ok(addressee.done("Restored", "It is no longer dismissed."))
}

pub async fn stop(sent: &Submission<'_>) -> Result<Done, Setback> {
    // It has no direction: as a message of theirs, it would wait for our answer once it is lifted.
    let action = json!({ "kind": STOP_KIND, "summary": "They asked not to be contacted" });
    let arguments = json!({ "opportunity_id": sent.id(), "action": action, "do_not_contact": true });
    let (opportunity, logged) = sent.change::<OpportunityView, LogAction>(&[], |_| arguments.clone()).await?;
    let notice = opportunity.snapshot().notice("Do not contact").saying("That holds for all their threads.");
    Ok(Done::here(notice.with_hints(&logged.hints).undoable(Some(logged.action_id))))
}

pub async fn allow_contact(sent: &Submission<'_>) -> Result<Done, Setback> {
    const HEADLINE: &str = "Contact allowed";
    const DETAIL: &str = "Agents may write to them again.";
    let addressee = Addressee::of(sent).await?;
    let Some(url) = sent.form.given("url") else {
        lift(sent, sent.id()).await?;
        return Ok(Done::at_its_page(Notice { headline: HEADLINE.into(), ..addressee.notice }.saying(DETAIL)));
    };
    for id in ids_behind(sent, url).await? {
        match lift(sent, &id.0).await {
            // Nothing is stored under most of them.
            Err(error) if error.code == Code::OpportunityNotFound => {}
            result => result?,
        }
    }
    Ok(addressee.done(HEADLINE, DETAIL))
}

async fn lift(sent: &Submission<'_>, id: &str) -> Result<()> {
    // Each call lifts as many of their requests as fit in one transaction.
    while !sent.request.call::<LiftDoNotContact>(json!({ "opportunity_id": id })).await?.is_complete {}
    Ok(())
}

/// The ids that can lead from a pasted URL to a request to stop. They are hashes of the URL and of its authors, so
/// they can be worked out for someone who was forgotten and has no opportunity left.
async fn ids_behind(sent: &Submission<'_>, url: &str) -> Result<Vec<OpportunityId>> {
    let salt = &sent.project.salt;
    let subject = Subject::Place(Place::parse(url).map_err(|problem| Error::invalid_input("url", problem))?);
    let typed_author = Author::read(sent.form.get("author"), Some(url));
    let typed_author = typed_author.map_err(|problem| Error::invalid_input("author", problem))?;
    let mut ids = subject.ids(salt);
    ids.extend(subject.author().into_iter().chain(typed_author).flat_map(|author| author.ids(salt)));
    // The URL of something that we published leads to an opportunity with another id.
    let found = sent.request.call::<GetOpportunity>(json!({ "url": url, "limit": 1 })).await?;
    ids.extend(found.opportunity.map(|opportunity| opportunity.brief.named.id));
    Ok(ids)
}
