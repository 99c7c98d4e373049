//! Reads what the advice on some posts needs, in three round trips however many they are.
//! An email address that is not an opportunity of its own takes up to three more.

mod inquiry;

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::{try_join, try_join3};

pub use self::inquiry::Inquiry;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::subject::Target;
use crate::domain::people::advice::{Facts, Rules};
use crate::domain::people::community;
use crate::domain::people::marks::Mark;
use crate::domain::people::pace::{CommunityPace, WEEK};
use crate::domain::people::playbook::About;
use crate::domain::place::Place;
use crate::domain::time::{LEEWAY, Time};
use crate::error::Result;
use crate::store::{Listed, PostRecords, Records, Want};

/// How many of the week's opportunities are read to count a pace.
const MAX_PACE_READS: usize = 500;

#[derive(Default)]
pub struct Survey {
    /// In the order of the inquiries.
    pub facts: Vec<Facts>,
    pub rules: Rules,
    /// The claim and dismissal that are stored under each [`Facts::id`].
    pub marks: BTreeMap<OpportunityId, Mark>,
}

/// Which communities' posts of the last week are counted.
#[derive(Clone, Copy)]
pub enum Counting<'a> {
    /// Only where there is a `max_per_week`.
    Limited,
    /// Every community. This holds the result of [`week`], which the caller can then read in the first round trip.
    EveryCommunity(&'a [Listed]),
}

/// Makes the first round trip, which finds what is recorded about each post.
pub async fn find(records: &Records, targets: &[Target]) -> Result<(Vec<PostRecords>, Catalog)> {
    let (found, batch) = try_join(records.find_all(targets), records.get(vec![Want::Catalog])).await?;
    Ok((found, batch.catalog()?))
}

/// The timeline's entries for the opportunities that we may have written to in the last week.
pub async fn week(records: &Records, now: Time) -> Result<Vec<Listed>> {
    const MAX_OF_A_KIND: usize = 3000;
    records.written_to_since(now - WEEK - LEEWAY, MAX_OF_A_KIND).await
}

/// Makes the second and third round trips, which read the people, claims, rules and paces that [`find`] leads to.
pub async fn survey(
    records: &Records,
    inquiries: &[Inquiry<'_>],
    catalog: &Catalog,
    counting: Counting<'_>,
    now: Time,
) -> Result<Survey> {
    let salt = &records.project.salt;
    let names: BTreeSet<_> = inquiries.iter().flat_map(|it| [it.community(), it.channel()]).flatten().collect();
    let mut counted: BTreeSet<_> =
        names.iter().filter(|name| catalog.paced.contains(&community::key(name))).cloned().collect();
    if let Counting::EveryCommunity(_) = counting {
        counted.extend(inquiries.iter().filter_map(|inquiry| inquiry.community().or(inquiry.channel())));
    }

    let mut wants: Vec<_> = names.iter().map(|name| Want::Note(About::Community(name.clone()))).collect();
    wants.extend(counted.iter().map(|name| Want::CommunityClaims(community::key(name))));
    for inquiry in inquiries {
        wants.extend(inquiry.mark_ids(salt).into_iter().map(Want::Mark));
        wants.extend(inquiry.own_ids(salt).into_iter().chain(inquiry.author_ids(salt)).map(Want::Person));
        wants.extend(inquiry.writer_ids().into_iter().map(Want::Person));
        wants.extend(inquiry.author_ids(salt).into_iter().map(Want::OpportunityWithoutNote));
    }
    let written_to = async {
        let ids = match counting {
            _ if counted.is_empty() => Vec::new(),
            Counting::EveryCommunity(week) => maybe_in(&counted, week),
            Counting::Limited => maybe_in(&counted, &week(records, now).await?),
        };
        by_stored_id(records, ids).await
    };
    let claimed = async {
        let batch = records.get(wants).await?;
        let claims: Vec<_> =
            counted.iter().map(|name| batch.community_claims(&community::key(name))).collect::<Result<_>>()?;
        // An action that has just ended a claim may not be in the index yet, so these are read in any case.
        let claimed = by_stored_id(records, claims.iter().flat_map(|it| it.claims.keys()).cloned().collect()).await?;
        Ok((batch, claims, claimed))
    };
    let (mut recent, (batch, claims, claimed), refusing) =
        try_join3(written_to, claimed, records.unsettled_refusals(catalog)).await?;
    recent.extend(claimed);

    let mut rules = Rules::default();
    for (name, claims) in counted.iter().zip(claims) {
        rules.paces.insert(name.clone(), CommunityPace::of(name, claims, &recent, salt, now));
    }
    for name in names {
        rules.notes.extend(batch.note(&About::Community(name.clone()))?.map(|note| (name, note.content)));
    }
    let mut survey = Survey { facts: Vec::new(), rules, marks: BTreeMap::new() };
    for inquiry in inquiries {
        let facts = inquiry.facts(&batch, &refusing, salt, now)?;
        survey.marks.insert(facts.id.clone(), batch.mark(&facts.id)?);
        survey.facts.push(facts);
    }
    Ok(survey)
}

/// The opportunities in `week` that are in one of these communities or channels, and then those that may be.
fn maybe_in(names: &BTreeSet<String>, week: &[Listed]) -> Vec<OpportunityId> {
    let mut here = BTreeSet::new();
    let mut elsewhere = BTreeSet::new();
    let mut unknown = Vec::new();
    for entry in week {
        if here.len() == MAX_PACE_READS {
            break;
        }
        let Some(id) = entry.action().opportunity() else { continue };
        // Parsing the URL takes most of the time here, so the channel is tried first.
        if entry.channel().is_some_and(|channel| names.contains(channel)) {
            here.insert(id);
            continue;
        }
        match entry.url().and_then(|url| Place::parse(url).ok()?.community) {
            Some(community) if names.contains(&community) => _ = here.insert(id),
            Some(_) => _ = elsewhere.insert(id),
            None => unknown.push(id),
        }
    }
    let unseen = here.into_iter().chain(unknown).filter(|id| elsewhere.insert(id.clone()));
    unseen.take(MAX_PACE_READS).collect()
}

async fn by_stored_id(records: &Records, ids: Vec<OpportunityId>) -> Result<BTreeMap<OpportunityId, Opportunity>> {
    let batch = records.get(ids.iter().cloned().map(Want::OpportunityWithoutNote).collect()).await?;
    Ok(batch.opportunities(&ids)?.into_iter().map(|it| (it.stored_under().clone(), it)).collect())
}
