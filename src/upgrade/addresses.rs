//! The phase of a rebuild that follows a change of the URL rules.
//!
//! A call finds an opportunity under the hash of its URL's identity. If new rules give that URL another identity, the
//! opportunity moves there, keeps its id, and leaves a pointer behind. If another is there already, the two are one
//! post, and are merged. No call ever has to look anything up under old rules.

use std::collections::{BTreeMap, BTreeSet};

use super::pass::{Pass, Stop};
use crate::domain::format::FORMAT;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::revision::merge_event;
use crate::domain::opportunity::subject::Subject;
use crate::domain::opportunity::{MAX_FAMILY, Opportunity, Rehashed};
use crate::domain::time::Time;
use crate::error::{Code, Error, Result};
use crate::store::rebuild::Mends;
use crate::store::{Records, Want};

const PAGE: usize = 200;
/// What the merges are signed with.
pub const BY: &str = "upgrade";

pub async fn settle(pass: &mut Pass<'_>) -> Result<(), Stop> {
    // The URL rules change only together with the format, so only an upgrade can find anything to do here.
    if !pass.is_writing() || pass.records.project.format == FORMAT {
        return Ok(());
    }
    pass.start("Reading URLs");
    while settle_page(pass).await? {}
    Ok(())
}

/// Returns whether there is more to do.
async fn settle_page(pass: &mut Pass<'_>) -> Result<bool, Stop> {
    let records = pass.records;
    let page = records.opportunities_after(&pass.after(), PAGE).await?;
    let hashes: Vec<_> = page.opportunities.iter().map(|it| new_hash(&it.record, &records.project.salt)).collect();
    let holders = records.get(hashes.iter().flatten().cloned().map(Want::Opportunity).collect()).await?;
    let mut taken = BTreeSet::new();
    for (stored, hash) in page.opportunities.iter().zip(hashes) {
        let id = &stored.record.id;
        let mut mends = Mends::default();
        if let Some(hash) = hash {
            let is_held = holders.opportunity(&hash)?.is_some_and(|holder| !holder.is_forgotten() && holder.id != *id);
            if is_held || !taken.insert(hash.clone()) {
                // A merge changes records that this page may hold too, so it is a step of its own.
                pass.commit_pending().await?;
                pass.add(&id.0, merge_into_holder(records, id, hash).await?).await?;
                pass.commit().await?;
                return Ok(true);
            }
            let rehashed = (hash != *id).then_some(Rehashed { to: hash, is_moved: true });
            mends.opportunity(&records.project.id, stored, &Opportunity { rehashed, ..stored.record.clone() })?;
        }
        pass.add(&id.0, mends).await?;
    }
    let Some(after) = page.next_after else { return Ok(false) };
    pass.add(&after, Mends::default()).await?;
    // The next page must see which places this one has taken.
    if !taken.is_empty() {
        pass.commit().await?;
    }
    Ok(true)
}

/// What its URL hashes to, if that is not what it hashed to before.
fn new_hash(opportunity: &Opportunity, salt: &str) -> Option<OpportunityId> {
    let before = opportunity.rehashed.as_ref().map_or(&opportunity.id, |rehashed| &rehashed.to);
    Some(Subject::Place(opportunity.place()?.clone()).id(salt)).filter(|now| now != before)
}

/// Records the merge and marks the alias. A later phase folds the states.
async fn merge_into_holder(records: &Records, id: &OpportunityId, hash: OpportunityId) -> Result<Mends> {
    let project = &records.project.id;
    let vanished = || Error::internal("an opportunity vanished during an upgrade");
    let mut mends = Mends::default();
    let mut changed: BTreeMap<OpportunityId, Opportunity> = BTreeMap::new();
    // A damaged chain of merges is mended later, and must not stop the upgrade here.
    let from = records.root_of(id).await.or_else(no_root_if_damaged)?.filter(Opportunity::is_live);
    let into = records.root_of(&hash).await.or_else(no_root_if_damaged)?.filter(Opportunity::is_live);
    if let (Some(mut from), Some(mut into)) = (from, into)
        && from.id != into.id
        && from.family().chain(into.family()).count() <= MAX_FAMILY
    {
        // Its time comes from the two records, and not from the clock, so that every run gives the same.
        let mut merge = merge_event(&from, &into, BY, Time::MIN_UTC);
        merge.version = 1;
        mends.put_event(project, &merge)?;
        into.version += 1;
        into.updated_at = merge.at;
        into.state.members.extend(from.family().map(|member| (member.clone(), merge.id.clone())));
        from.merged_into = Some(into.id.clone());
        changed.extend([from, into].map(|side| (side.id.clone(), side)));
    }
    let own = records.opportunity(id).await?.ok_or_else(vanished)?;
    changed.entry(id.clone()).or_insert(own).rehashed = Some(Rehashed { to: hash, is_moved: false });
    for new in changed.values() {
        mends.opportunity(project, &records.stored_opportunity(&new.id).await?.ok_or_else(vanished)?, new)?;
    }
    Ok(mends)
}

fn no_root_if_damaged(error: Error) -> Result<Option<Opportunity>> {
    if error.code == Code::Conflict { Ok(None) } else { Err(error) }
}
