//! Erasing the copies of a link's channel. Its name is text that a user gave, and may name a person.
//!
//! The name spreads in a chain. An action takes it from the link. A contact with no channel adopts it from that action,
//! and passes it on to its later actions and to its own links, where the chain begins anew. Each copy is erased before
//! the one that it came from, so a repeated `forget` can always follow the chain to what is left.

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::task::yield_now;

use crate::calls::Call;
use crate::calls::rewriting::{commit, read_links, replace_all};
use crate::domain::figures::channels::is_built_in;
use crate::domain::ids::{LinkCode, OpportunityId};
use crate::domain::link::Link;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{ChannelSource, Event};
use crate::error::{Code, Result};

const PAGE: usize = 500;

/// The actions that took their channel from one link.
struct Copies<'a> {
    link: &'a LinkCode,
    /// Only those that took this name. A link that stays has other names, which must stay too.
    name: Option<&'a str>,
    /// The links through which the chain has come here, and which lose the name afterwards. It can lead back to them.
    passed: &'a [LinkCode],
}

/// Erases every name that was taken from a forgotten link.
pub async fn erase_channel_copies(call: &Call<'_>, link: &LinkCode) -> Result<()> {
    erase(call, Copies { link, name: None, passed: &[] }).await
}

/// This covers all forgotten links, since an interrupted `forget` may have erased a link and not yet its copies.
pub(super) async fn erase_copies_of_erased_links(call: &Call<'_>) -> Result<()> {
    let links = call.records.links(call.records.forgotten_link_codes().await?).await?;
    for link in links.values().filter(|link| link.uses.channel_copies > 0) {
        erase_channel_copies(call, &link.code).await?;
    }
    Ok(())
}

/// A link that stays may have its channel from a forgotten opportunity, through `track` or through an action. It loses
/// that when it is detached.
pub(super) async fn erase_copies_before_detaching(
    call: &Call<'_>,
    link: &Link,
    forgotten: &[OpportunityId],
) -> Result<()> {
    let corrections = link.corrections.kept.iter().map(|correction| &correction.patch);
    for patch in corrections.chain([&link.corrections.original]) {
        if let (Some(name), Some(opportunity)) = (&patch.channel, &patch.opportunity)
            && forgotten.contains(opportunity)
            && !is_built_in(name)
        {
            erase_from_links(call, name, forgotten, &[]).await?;
        }
    }
    let Some(name) = link.channel_offered_by(forgotten).filter(|name| !is_built_in(name)) else { return Ok(()) };
    erase(call, Copies { link: &link.code, name: Some(name), passed: &[] }).await
}

/// The copies can be anywhere in the project, so this reads on until the link's own count says that none is left.
/// The future is boxed because the chain leads back to this function.
fn erase<'a>(call: &'a Call<'_>, copies: Copies<'a>) -> BoxFuture<'a, Result<()>> {
    async move {
        let mut after = String::new();
        while call.records.links(vec![copies.link.clone()]).await?.values().any(|link| link.uses.channel_copies > 0) {
            let page = call.records.events_after(&after, PAGE).await?;
            let Some(last) = page.last() else { break };
            let last = last.record.id.0.clone();
            let found = page.into_iter().map(|stored| stored.record).filter(|event| copies.include(event));
            let (adoptions, others): (Vec<_>, Vec<_>) =
                found.partition(|event| has_source(event, ChannelSource::Adopted));
            for adoption in &adoptions {
                match erase_adoption(call, adoption, copies.passed).await {
                    // Its opportunity is being forgotten, which deletes it too.
                    Err(error) if error.code == Code::ActionNotFound => {}
                    result => result?,
                }
            }
            if replace_all(call, &others, None, |event| Some(event.without_channel())).await? {
                after = last;
            }
            yield_now().await;
        }
        Ok(())
    }
    .boxed()
}

impl Copies<'_> {
    fn include(&self, event: &Event) -> bool {
        event.link() == Some(self.link)
            && event.action().is_some_and(|action| action.copies_links_channel())
            && self.name.is_none_or(|name| channel_of(event) == Some(name))
    }
}

/// Takes the name from an opportunity that adopted it, and from the links and actions that have it from there.
async fn erase_adoption(call: &Call<'_>, adoption: &Event, passed: &[LinkCode]) -> Result<()> {
    let records = &call.records;
    let Some(name) = channel_of(adoption) else { return Ok(()) };
    let root = records.loaded_event(&adoption.id).await?.root;
    let family: Vec<_> = root.iter().flat_map(Opportunity::family).cloned().collect();
    erase_from_links(call, name, &family, passed).await?;

    let is_copy = |event: &Event| has_source(event, ChannelSource::Opportunity) && channel_of(event) == Some(name);
    for member in &family {
        loop {
            let mut copies = Vec::new();
            records.each_event_of(member, member, |event| copies.extend(Some(event).filter(is_copy))).await?;
            if replace_all(call, &copies, None, |event| Some(event.without_channel())).await? {
                break;
            }
        }
    }
    let build = || async { records.loaded_event(&adoption.id).await?.erase_channel(call.app.now()) };
    commit(call, build).await.map(drop)
}

/// Takes the name from the links that got it together with one of `family`, and first from their own copies.
async fn erase_from_links(call: &Call<'_>, name: &str, family: &[OpportunityId], passed: &[LinkCode]) -> Result<()> {
    for link in call.records.all_links().await? {
        let cleared = link.without_channel_from(family, name);
        if cleared == link || passed.contains(&link.code) {
            continue;
        }
        if cleared.credit().channel.as_deref() != Some(name) {
            let passed = &[passed, std::slice::from_ref(&link.code)].concat();
            erase(call, Copies { link: &link.code, name: Some(name), passed }).await?;
        }
        let build = || async {
            let (mut change, links) = read_links(&call.records, vec![link.code.clone()]).await?;
            for old in links.values() {
                change.put_link(Some(old), old.without_channel_from(family, name))?;
            }
            Ok((change, ()))
        };
        commit(call, build).await?;
    }
    Ok(())
}

fn channel_of(event: &Event) -> Option<&str> {
    event.action()?.channel.as_deref()
}

fn has_source(event: &Event, source: ChannelSource) -> bool {
    event.action().is_some_and(|action| action.channel_source == source)
}
