//! How a rebuild lists each post under its author, and corrects the copies of refusals and of rules.

use std::collections::BTreeSet;

use super::pass::{Pass, Stop};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::people::playbook;
use crate::store::rebuild::Mends;

const PAGE: usize = 300;

/// Lists each of these posts under its people. Returns whether any list lacked one.
pub async fn list_posts(pass: &mut Pass<'_>, posts: &[Opportunity]) -> Result<bool, Stop> {
    let records = pass.records;
    let mut listings = Vec::new();
    for post in posts {
        let people = post.person_ids(&records.project.salt);
        listings.extend(people.into_iter().map(|person| (person, post.id.clone())));
    }
    let people = records.people_who_lack(listings).await?;
    let after = pass.after();
    for person in &people {
        for mends in Mends::person(&records.project.id, person)? {
            pass.add(&after, mends).await?;
        }
    }
    Ok(!people.is_empty())
}

/// Those that have a copy of a refusal, or whose refusal others must have a copy of.
pub fn near_refusals(opportunities: impl IntoIterator<Item = Opportunity>) -> impl Iterator<Item = OpportunityId> {
    let is_near = |it: &Opportunity| it.refused_elsewhere || (it.holds_refusal() && !it.stands_alone());
    opportunities.into_iter().filter(is_near).map(|opportunity| opportunity.id)
}

pub async fn copy_refusals(pass: &mut Pass<'_>) -> Result<(), Stop> {
    let records = pass.records;
    pass.catalog.unsettled.clear();
    // Nobody could refuse in version 1.
    if records.project.format == 1 {
        return Ok(());
    }
    pass.start("Checking who asked us to stop");
    let mut done = BTreeSet::new();
    for id in records.refusing_people().await? {
        correct_circle(pass, id, &mut done).await?;
    }
    if let Some(ids) = pass.near_refusals.take() {
        for id in ids {
            correct_circle(pass, id, &mut done).await?;
        }
        return Ok(());
    }
    loop {
        let page = records.opportunities_after(&pass.after(), PAGE).await?;
        for id in near_refusals(page.opportunities.into_iter().map(|stored| stored.record)) {
            correct_circle(pass, id, &mut done).await?;
        }
        let Some(next) = page.next_after else { return Ok(()) };
        pass.add(&next, Mends::default()).await?;
    }
}

async fn correct_circle(
    pass: &mut Pass<'_>,
    id: OpportunityId,
    done: &mut BTreeSet<OpportunityId>,
) -> Result<(), Stop> {
    if done.contains(&id) {
        return Ok(());
    }
    let records = pass.records;
    let project = &records.project.id;
    let after = pass.after();
    let circles = records.circles(vec![id]).await?;
    done.extend(circles.ids().cloned());
    let corrected = circles.corrected();
    for person in &corrected.people {
        for mends in Mends::person(project, person)? {
            pass.add(&after, mends).await?;
        }
    }
    for opportunity in &corrected.opportunities {
        let Some(stored) = records.stored_opportunity(&opportunity.id).await? else { continue };
        let mut mends = Mends::default();
        mends.opportunity(project, &stored, opportunity)?;
        pass.add(&after, mends).await?;
    }
    // An old listing can lead another walk to the same records, and that must see them as they now are.
    if !corrected.people.is_empty() || !corrected.opportunities.is_empty() {
        pass.commit().await?;
    }
    Ok(())
}

pub async fn copy_rules(pass: &mut Pass<'_>) -> Result<(), Stop> {
    pass.catalog.off_limits.clear();
    pass.catalog.paced.clear();
    for note in pass.records.notes().await? {
        playbook::copy_rules(&note.about, &note.content, &mut pass.catalog);
    }
    Ok(())
}
