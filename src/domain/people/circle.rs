//! All the records of one person: a profile or a contact, what was merged with it, and the posts that it wrote.
//!
//! If one of them asked us to stop, every other carries a copy of that fact, so that lists and indexes need no second
//! look. This file works out what those copies should be.

use std::collections::{BTreeMap, BTreeSet};

use super::person::{People, Person};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;

/// The records that a walk from some ids has reached. They may be those of several people.
#[derive(Debug, Default)]
pub struct Circles {
    salt: String,
    opportunities: BTreeMap<OpportunityId, Opportunity>,
    people: People,
    /// For each person, all the posts that are listed under them, in their item or beside it.
    listed: BTreeMap<OpportunityId, BTreeSet<OpportunityId>>,
    /// Both directions of every merge and authorship among the records.
    ties: BTreeMap<OpportunityId, BTreeSet<OpportunityId>>,
}

/// The records whose copy of a refusal, or whose list of posts, was wrong, with that corrected.
#[derive(Debug, Default)]
pub struct Corrected {
    pub opportunities: Vec<Opportunity>,
    pub people: Vec<Person>,
}

impl Circles {
    pub fn new(salt: &str) -> Self {
        Self { salt: salt.to_owned(), ..Self::default() }
    }

    /// Returns the ids that it leads on to.
    pub fn add_opportunity(&mut self, opportunity: Opportunity) -> Vec<OpportunityId> {
        let mut tied = opportunity.person_ids(&self.salt);
        tied.extend(opportunity.merged_into.iter().chain(opportunity.state.members.keys()).cloned());
        // Its posts are listed under the id that its URL hashes to now.
        tied.extend(opportunity.rehashed.iter().filter(|it| it.is_moved).map(|it| it.to.clone()));
        for other in &tied {
            self.ties.entry(opportunity.id.clone()).or_default().insert(other.clone());
            self.ties.entry(other.clone()).or_default().insert(opportunity.id.clone());
        }
        self.opportunities.insert(opportunity.id.clone(), opportunity);
        tied
    }

    /// Returns the ids that it leads on to.
    pub fn add_person(&mut self, person: Person, further_posts: Vec<OpportunityId>) -> Vec<OpportunityId> {
        let listed: BTreeSet<_> = person.posts.iter().cloned().chain(further_posts).collect();
        self.listed.insert(person.id.clone(), listed.clone());
        self.people.insert(person.id.clone(), person);
        Vec::from_iter(listed)
    }

    pub fn ids(&self) -> impl Iterator<Item = &OpportunityId> {
        self.opportunities.keys().chain(self.people.keys())
    }

    /// The opportunities of the person that `id` belongs to, aliases and tombstones among them.
    pub fn opportunities_of(&self, id: &OpportunityId) -> Vec<&Opportunity> {
        self.opportunities_among(&self.circle_of(id))
    }

    /// The ids of everyone here who asked us to stop, and of all their opportunities.
    pub fn refusing(&self) -> BTreeSet<OpportunityId> {
        let mut refusing = BTreeSet::new();
        for source in self.opportunities.values().filter(|it| it.holds_refusal()) {
            if !refusing.contains(&source.id) {
                refusing.extend(self.circle_of(&source.id));
            }
        }
        refusing
    }

    pub fn corrected(&self) -> Corrected {
        let mut corrected = Corrected::default();
        let mut done = BTreeSet::new();
        for id in self.ids() {
            if !done.contains(id) {
                let circle = self.circle_of(id);
                self.correct(&circle, &mut corrected);
                done.extend(circle);
            }
        }
        corrected
    }

    fn correct(&self, circle: &BTreeSet<OpportunityId>, corrected: &mut Corrected) {
        let opportunities = self.opportunities_among(circle);
        let refusals = opportunities.iter().filter(|it| it.holds_refusal()).count();
        let stored_people = circle.iter().filter_map(|id| self.people.get(id));
        let mut people: People = stored_people.map(|person| (person.id.clone(), person.clone())).collect();
        for &opportunity in &opportunities {
            let refused_elsewhere = opportunity.is_live() && refusals > usize::from(opportunity.holds_refusal());
            if opportunity.refused_elsewhere != refused_elsewhere {
                corrected.opportunities.push(Opportunity { refused_elsewhere, ..opportunity.clone() });
            }
            for id in opportunity.person_ids(&self.salt) {
                if !self.listed.get(&id).is_some_and(|listed| listed.contains(&opportunity.id)) {
                    people.entry(id.clone()).or_insert_with(|| Person::unknown(id)).add_post(opportunity.id.clone());
                }
            }
            // A post whose author is this profile must learn of the refusal, even if it is their first.
            if refusals > 0 && opportunity.may_be_an_author() {
                let id = opportunity.stored_under();
                people.entry(id.clone()).or_insert_with(|| Person::unknown(id.clone()));
            }
        }
        for mut person in people.into_values() {
            person.refuses = refusals > 0;
            if self.people.get(&person.id) != Some(&person) {
                corrected.people.push(person);
            }
        }
    }

    fn circle_of(&self, id: &OpportunityId) -> BTreeSet<OpportunityId> {
        let mut circle = BTreeSet::new();
        let mut unvisited = vec![id];
        while let Some(id) = unvisited.pop() {
            if circle.insert(id.clone()) {
                unvisited.extend(self.ties.get(id).into_iter().flatten());
            }
        }
        circle
    }

    fn opportunities_among(&self, ids: &BTreeSet<OpportunityId>) -> Vec<&Opportunity> {
        ids.iter().filter_map(|id| self.opportunities.get(id)).collect()
    }
}
