//! Reads what the advice on some posts needs, in three round trips however many they are.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::{try_join, try_join3};

use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::subject::{Subject, Target};
use crate::domain::people::advice::{AuthorCheck, Facts, Rules};
use crate::domain::people::author::Author;
use crate::domain::people::community;
use crate::domain::people::marks::Mark;
use crate::domain::people::pace::{CommunityPace, WEEK};
use crate::domain::people::playbook::About;
use crate::domain::place::Place;
use crate::domain::time::{LEEWAY, Time};
use crate::error::Result;
use crate::store::{Batch, Listed, PostRecords, Records, Want};

/// How many of the week's opportunities are read to count a pace.
const MAX_PACE_READS: usize = 500;

/// A post or a contact that a call asks about, with what [`Records::find`] gave for it.
pub struct Inquiry<'a> {
    pub target: &'a Target,
    pub found: &'a PostRecords,
    /// The author that the call gives.
    pub author: Option<Author>,
}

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
pub async fn find(records: &Records, ids: &[OpportunityId]) -> Result<(Vec<PostRecords>, Catalog)> {
    let (found, batch) = try_join(records.find_all(ids), records.get(vec![Want::Catalog])).await?;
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
        rules.paces.insert(name.clone(), CommunityPace::of(name, claims, &recent, now));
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

impl Inquiry<'_> {
    fn root(&self) -> Option<&Opportunity> {
        self.found.root.as_ref()
    }

    /// The post's own community comes before that of an opportunity that it was merged into, since we would write
    /// there.
    fn community(&self) -> Option<String> {
        let of_url = self.target.place().and_then(|place| place.community.clone());
        let of_record = || self.found.record.as_ref()?.own_community();
        of_url.or_else(of_record).or_else(|| self.root()?.community())
    }

    fn channel(&self) -> Option<String> {
        let of_url = self.target.place().map(|place| place.channel.clone());
        of_url.or_else(|| self.root()?.state.channel.clone())
    }

    /// The author that the call gives, the one that the URL shows and the one that is stored. Any of them can forbid
    /// writing.
    pub fn authors(&self) -> Vec<Author> {
        let stored = self.found.record.iter().flat_map(Opportunity::authors);
        self.author.iter().cloned().chain(self.target.author()).chain(stored).collect()
    }

    fn author_ids(&self, salt: &str) -> Vec<OpportunityId> {
        self.authors().iter().flat_map(|author| author.ids(salt)).collect()
    }

    fn own_ids(&self, salt: &str) -> Vec<OpportunityId> {
        match self.target {
            Target::Subject(subject) => subject.ids(salt),
            Target::Id(id) => vec![id.clone()],
        }
    }

    /// Where a claim may be stored: under the post's id, its opportunity's, and those of all that is merged into that.
    /// Only the first two can hold its dismissal.
    fn mark_ids(&self, salt: &str) -> Vec<OpportunityId> {
        let mut ids = vec![self.target.id(salt), self.claim_target(salt)];
        ids.extend(self.root().into_iter().flat_map(|root| root.state.members.keys()).cloned());
        ids
    }

    fn claim_target(&self, salt: &str) -> OpportunityId {
        self.root().map_or_else(|| self.target.id(salt), |root| root.stored_under().clone())
    }

    /// What `batch` lacks is taken not to exist.
    pub(super) fn facts(
        &self,
        batch: &Batch,
        unsettled: &BTreeSet<OpportunityId>,
        salt: &str,
        now: Time,
    ) -> Result<Facts> {
        let found = self.found;
        let marks: Vec<_> = self.mark_ids(salt).iter().map(|id| batch.mark(id)).collect::<Result<_>>()?;
        let people = batch.people(&[self.own_ids(salt), self.author_ids(salt)].concat())?;
        let is_do_not_contact =
            found.record.iter().chain(self.root()).any(|it| it.is_do_not_contact() || unsettled.contains(&it.id))
                || people.values().any(|person| person.refuses || unsettled.contains(&person.id));
        let has_ours_in_thread = found.has_ours_logged_elsewhere
            || self.root().is_some_and(|root| root.state.exchange.has_ours())
            || found.thread.iter().any(|other| other.state.exchange.opened_at.is_some());
        Ok(Facts {
            id: self.claim_target(salt),
            opportunity: found.root.clone(),
            is_do_not_contact,
            claim: marks.iter().filter_map(|mark| mark.claim.clone()).find(|claim| claim.is_live(self.root(), now)),
            dismissal: marks.iter().take(2).find_map(|mark| mark.dismissal.clone()),
            has_ours_in_thread,
            community: self.community(),
            channel: self.channel(),
            author: self.author_check(batch, salt)?,
        })
    }

    fn author_check(&self, batch: &Batch, salt: &str) -> Result<AuthorCheck> {
        let is_own = |id: &OpportunityId| self.root().is_some_and(|root| root.family().any(|own| own == id));
        let mut ids = self.author_ids(salt);
        let is_a_post = match self.target {
            Target::Subject(Subject::Place(place)) => !place.is_profile,
            Target::Subject(Subject::Contact(_)) => false,
            Target::Id(_) => self.root().and_then(Opportunity::place).is_some_and(|place| !place.is_profile),
        };
        let unknown = match (ids.is_empty(), is_a_post) {
            (true, true) => AuthorCheck::Unchecked,
            (true, false) => AuthorCheck::IsThePerson,
            (false, _) => AuthorCheck::Stranger,
        };
        for id in &ids {
            if batch.opportunity(id)?.is_some_and(|profile| !profile.is_forgotten() && !is_own(&profile.id)) {
                return Ok(AuthorCheck::Known);
            }
        }
        ids.extend(self.own_ids(salt));
        let has_other_posts = batch.people(&ids)?.values().flat_map(|person| &person.posts).any(|post| !is_own(post));
        Ok(if has_other_posts { AuthorCheck::Known } else { unknown })
    }
}
