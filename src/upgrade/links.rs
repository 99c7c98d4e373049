//! The two phases of a rebuild that walk the links.

use super::pass::{Pass, Stop};
use crate::domain::figures::channels::is_built_in;
use crate::domain::format::version1;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::link::{Link, Uses};
use crate::domain::place::channel;
use crate::error::Result;
use crate::store::rebuild::Mends;
use crate::store::{Batch, StoredLink, Want};

const PAGE: usize = 50;

pub async fn mend(pass: &mut Pass<'_>) -> Result<(), Stop> {
    pass.start("Checking links");
    for tally in pass.records.missing_tallies().await? {
        pass.add("", tally).await?;
        pass.commit().await?;
    }
    loop {
        let page = pass.records.links_after(&pass.after(), PAGE).await?;
        if page.is_empty() {
            return Ok(());
        }
        let links = page.iter().flat_map(|(_, stored)| stored).map(|stored| &stored.link.record);
        let batch = pass.records.get(links.flat_map(wants).collect()).await?;
        for (code, stored) in page {
            let mut mends = Mends::default();
            if let Some(stored) = stored {
                let mut link = mended(&stored.link.record, &batch, pass.records.project.format)?;
                if pass.is_writing() {
                    link.uses = Uses::default();
                }
                mends.link(&stored, &link)?;
            }
            pass.add(&code.0, mends).await?;
        }
    }
}

pub async fn recount(pass: &mut Pass<'_>) -> Result<(), Stop> {
    pass.start("Counting links");
    loop {
        let page = pass.records.links_after(&pass.after(), PAGE).await?;
        if page.is_empty() {
            return Ok(());
        }
        for (code, stored) in page {
            let mut mends = Mends::default();
            let Some(StoredLink { link: stored, .. }) = stored else {
                pass.add(&code.0, mends).await?;
                continue;
            };
            let mut link = stored.record;
            // A rebuild has added the counts to the link itself. A check has only gathered them.
            let recounted = pass.findings().link_uses.get(&code).copied().unwrap_or_default();
            if !pass.is_writing() && link.uses != recounted {
                mends
                    .differences
                    .push(format!("link {code}: its counts are {:?}, and should be {recounted:?}", link.uses));
                link.uses = recounted;
            }
            mends.figures = link.contribution();
            pass.add(&code.0, mends).await?;
            if !link.closed {
                *pass.catalog.domains.entry(link.domain).or_default() += 1;
            }
        }
    }
}

fn wants(link: &Link) -> Vec<Want> {
    let actions = link.offers.iter().map(|(action, _)| action);
    let opportunities = actions.clone().filter_map(ActionId::opportunity).chain(link.own.opportunity.clone());
    actions.cloned().map(Want::Event).chain(opportunities.map(Want::Opportunity)).collect()
}

/// The link without what it took from records that are undone or gone. `format` is that of its project.
fn mended(old: &Link, batch: &Batch, format: u32) -> Result<Link> {
    let mut link = Link { offers: Vec::new(), ..old.clone() };
    for (action, offer) in &old.offers {
        if stands(action, batch)? {
            link.offers.push((action.clone(), offer.clone()));
        }
    }
    for credit in link.offers.iter_mut().map(|(_, offer)| offer).chain([&mut link.own]) {
        credit.channel = credit.channel.as_deref().map(channel::canonical);
        if format == 1
            && let Some(id) = &credit.opportunity
        {
            version1::rename_channel(&mut credit.channel, batch.opportunity(id)?.as_ref());
        }
    }
    let Some(id) = old.own.opportunity.clone() else { return Ok(link) };
    match batch.opportunity(&id)? {
        Some(opportunity) if !opportunity.is_forgotten() => Ok(link),
        Some(_) if old.was_made_for(std::slice::from_ref(&id)) => Ok(of_forgotten(link, id, format)),
        _ => {
            link.detach_from(&[id]);
            Ok(link)
        }
    }
}

/// What becomes of a link that was made for an opportunity that is forgotten.
fn of_forgotten(mut link: Link, opportunity: OpportunityId, format: u32) -> Link {
    if format > 1 {
        return link.tombstone();
    }
    // Version 1 left such links working, and readers may still follow them. They lose only the text about the person.
    link.detach_from(&[opportunity]);
    link.title = None;
    link.own.channel.take_if(|channel| !is_built_in(channel));
    link
}

fn stands(action: &ActionId, batch: &Batch) -> Result<bool> {
    let Some(event) = batch.event(action)?.filter(|event| !event.undone) else { return Ok(false) };
    match action.opportunity() {
        Some(owner) => Ok(batch.opportunity(&owner)?.is_some_and(|owner| owner.owns(&event))),
        None => Ok(true),
    }
}
