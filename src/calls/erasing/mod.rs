//! The part of `forget` that no one transaction can hold. Each step commits by itself with its figures, and what is
//! left to do can be read from the store, so repeating an interrupted `forget` goes on from there.

mod channels;

use tokio::task::yield_now;

pub use self::channels::erase_channel_copies;
use super::rewriting::{commit, read_links, replace_all};
use super::{Call, inbox};
use crate::domain::change::Change;
use crate::domain::ids::{ActionId, LinkCode, OpportunityId};
use crate::domain::link::Link;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::opportunity::revision::LoadedEvent;
use crate::domain::people::marks::Mark;
use crate::domain::receipt::Receipt;
use crate::domain::time::Time;
use crate::error::{Code, Result};
use crate::store::{Records, Want};

/// A link takes its own item, its tally, and the counters of a channel.
const LINKS_AT_ONCE: usize = 25;

#[derive(Default)]
pub struct ErasedLinks {
    /// They were made for the opportunity.
    pub erased: Vec<LinkCode>,
    /// They had only adopted it, and go on working.
    pub detached: Vec<LinkCode>,
}

/// One event, with all that erasing it touches.
pub struct Erasable {
    loaded: LoadedEvent,
    /// It is kept, with a note that its action was forgotten.
    receipt: Option<Receipt>,
}

impl Erasable {
    pub async fn read(records: &Records, id: &ActionId) -> Result<Self> {
        let loaded = records.loaded_event(id).await?;
        let receipt = match loaded.event.body.receipt() {
            Some(id) if !loaded.event.undone => records.receipt(id).await?,
            _ => None,
        };
        Ok(Self { loaded, receipt })
    }

    pub fn erase(self, salt: &str, now: Time) -> Result<Change> {
        let (mut change, _) = self.loaded.erase(salt, now)?;
        change.receipt = self.receipt.map(Receipt::outliving_its_action);
        Ok(change)
    }
}

/// Erases each action whose outcome has this customer. Nothing lists those, so this reads all the project's events.
pub async fn erase_actions_of(call: &Call<'_>, customer: &str) -> Result<()> {
    const PAGE: usize = 1000;
    let is_theirs = |event: &Event| {
        let outcome = event.action().and_then(|action| action.outcome.as_ref());
        outcome.is_some_and(|outcome| outcome.customer.as_deref() == Some(customer))
    };
    let mut after = String::new();
    loop {
        let page = call.records.events_after(&after, PAGE).await?;
        let Some(last) = page.last() else { return Ok(()) };
        after.clone_from(&last.record.id.0);
        for event in page.iter().map(|stored| &stored.record).filter(|event| is_theirs(event)) {
            let build = || async {
                Ok((Erasable::read(&call.records, &event.id).await?.erase(&call.project().salt, call.app.now())?, ()))
            };
            match commit(call, build).await {
                // Its opportunity is being forgotten, which deletes it too.
                Err(error) if error.code == Code::ActionNotFound => {}
                result => result?,
            }
        }
        yield_now().await;
    }
}

/// Erases what is left of the opportunities that were buried together with `id`.
pub async fn finish_opportunity(call: &Call<'_>, id: &OpportunityId) -> Result<ErasedLinks> {
    let records = &call.records;
    let buried = records.opportunity(id).await?.and_then(|tombstone| tombstone.erased).unwrap_or_default().with;
    let family = records.opportunities(buried.clone()).await?;
    // One that has been registered again since may have links of its own by now.
    let forgotten: Vec<_> = family.iter().filter(|it| it.is_forgotten()).map(|it| it.id.clone()).collect();
    let mut links = ErasedLinks::default();
    // The links go first, so that they stop bringing people in.
    erase_links(call, &forgotten, &mut links).await?;
    for member in &family {
        delete_events(call, member).await?;
    }
    // A call that read the opportunity just before it was buried may have made one more.
    erase_links(call, &forgotten, &mut links).await?;
    channels::erase_copies_of_erased_links(call).await?;
    erase_dismissals(call, &family).await?;
    erase_from_inbox(records, &family).await?;
    mark_finished(call, &buried).await?;
    Ok(links)
}

async fn erase_links(call: &Call<'_>, forgotten: &[OpportunityId], done: &mut ErasedLinks) -> Result<()> {
    // A tally tells only what a link is credited to now, so the links themselves are read.
    let links = call.records.all_links().await?.into_iter().filter(|link| link.names_any_of(forgotten));
    let (own, adopting): (Vec<_>, Vec<_>) = links.partition(|link| link.was_made_for(forgotten));
    erase_or_detach(call, &own, forgotten, done).await?;
    for link in &adopting {
        channels::erase_copies_before_detaching(call, link, forgotten).await?;
    }
    erase_or_detach(call, &adopting, forgotten, done).await
}

async fn erase_or_detach(
    call: &Call<'_>,
    links: &[Link],
    forgotten: &[OpportunityId],
    done: &mut ErasedLinks,
) -> Result<()> {
    for some in links.chunks(LINKS_AT_ONCE) {
        let build = || async {
            let codes = some.iter().map(|link| link.code.clone()).collect();
            let (mut change, links) = read_links(&call.records, codes).await?;
            for old in links.values() {
                let mut new = if old.was_made_for(forgotten) { old.tombstone() } else { old.clone() };
                new.detach_from(forgotten);
                change.put_link(Some(old), new)?;
            }
            let links = change.links.clone();
            Ok((change, links))
        };
        for link in commit(call, build).await? {
            let list = if link.is_forgotten() { &mut done.erased } else { &mut done.detached };
            list.push(link.code);
        }
    }
    Ok(())
}

async fn delete_events(call: &Call<'_>, member: &Opportunity) -> Result<()> {
    loop {
        let mut events = call.records.erased_events(member).await?;
        if events.is_empty() {
            return Ok(());
        }
        // A transaction holds more events if few links are among them.
        events.sort_by(|a, b| a.link().cmp(&b.link()));
        replace_all(call, &events, Some(&member.id), |_| None).await?;
    }
}

/// A dismissal holds the URL and a reason.
async fn erase_dismissals(call: &Call<'_>, family: &[Opportunity]) -> Result<()> {
    let ids: Vec<_> = family.iter().filter(|it| it.is_forgotten()).map(Opportunity::stored_under).collect();
    let build = || async {
        let batch = call.records.get(ids.iter().map(|id| Want::Mark((*id).clone())).collect()).await?;
        let mut change = Change::default();
        for id in &ids {
            let mark = batch.mark(id)?;
            if mark.dismissal.is_some() {
                change.marks.push(Mark { dismissal: None, ..mark });
            }
        }
        Ok((change, ()))
    };
    commit(call, build).await
}

async fn erase_from_inbox(records: &Records, family: &[Opportunity]) -> Result<()> {
    let authors = family.iter().flat_map(|member| &member.erased).flat_map(|erased| &erased.authors);
    inbox::erase(records, &family.iter().map(Opportunity::stored_under).chain(authors).cloned().collect()).await
}

async fn mark_finished(call: &Call<'_>, buried: &[OpportunityId]) -> Result<()> {
    for ids in buried.chunks(LINKS_AT_ONCE) {
        let build = || async {
            let mut change = Change::default();
            for mut member in call.records.opportunities(ids.to_vec()).await? {
                // If it has been buried anew with others, that `forget` is still to be finished.
                if let Some(erased) = member.erased.as_mut().filter(|erased| erased.with == buried) {
                    erased.with.clear();
                    erased.authors.clear();
                    change.opportunities.push(member);
                }
            }
            Ok((change, ()))
        };
        commit(call, build).await?;
    }
    Ok(())
}
