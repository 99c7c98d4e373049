//! The phases of a rebuild that list each post under its author, and correct the copies of refusals and of rules.

use std::collections::BTreeSet;

use super::pass::{Pass, Stop};
use crate::domain::ids::OpportunityId;
use crate::domain::people::playbook;
use crate::store::rebuild::Mends;

const PAGE: usize = 300;

pub async fn list_posts(pass: &mut Pass<'_>) -> Result<(), Stop> {
    pass.start("Listing authors");
    let records = pass.records;
    loop {
        let after = pass.after();
        let page = records.opportunities_after(&after, PAGE).await?;
        let mut listings = Vec::new();
        for post in page.opportunities.iter().map(|stored| &stored.record) {
            let people = post.person_ids(&records.project.salt);
            listings.extend(people.into_iter().map(|person| (person, post.id.clone())));
        }
        let people = records.people_who_lack(listings).await?;
        for mends in people.iter().map(|person| Mends::person(&records.project.id, person)) {
            for mends in mends? {
                pass.add(&after, mends).await?;
            }
        }
        let Some(next) = page.next_after else { return Ok(()) };
        pass.add(&next, Mends::default()).await?;
        // The next page may have more posts by the same people.
        if !people.is_empty() {
            pass.commit().await?;
        }
    }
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
    loop {
        let page = records.opportunities_after(&pass.after(), PAGE).await?;
        for opportunity in page.opportunities.into_iter().map(|stored| stored.record) {
            if opportunity.refused_elsewhere || (opportunity.holds_refusal() && !opportunity.stands_alone()) {
                correct_circle(pass, opportunity.id, &mut done).await?;
            }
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
