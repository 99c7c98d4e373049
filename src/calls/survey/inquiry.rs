//! One post or contact that a call asks about: which records bear on it, and what they say.

use std::collections::BTreeSet;

use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::subject::{Subject, Target};
use crate::domain::people::advice::{AuthorCheck, BarredReplies, Facts};
use crate::domain::people::author::Author;
use crate::domain::people::email;
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::{Batch, PostRecords};

/// A post or a contact that a call asks about, with what [`super::find`] gave for it.
pub struct Inquiry<'a> {
    pub target: &'a Target,
    pub found: &'a PostRecords,
    /// The author that the call gives.
    pub author: Option<Author>,
}

impl Inquiry<'_> {
    fn root(&self) -> Option<&Opportunity> {
        self.found.root.as_ref()
    }

    /// The post's own community comes before that of an opportunity that it was merged into, since we would write
    /// there.
    pub(super) fn community(&self) -> Option<String> {
        if self.is_found_by_address() {
            return Some(email::CHANNEL.to_owned());
        }
        let of_url = self.target.place().and_then(|place| place.community.clone());
        let of_record = || self.found.record.as_ref()?.own_community();
        let of_address = || self.has_address().then(|| email::CHANNEL.to_owned());
        of_url.or_else(of_record).or_else(|| self.root()?.community()).or_else(of_address)
    }

    fn nickname(&self) -> Option<&str> {
        match self.target {
            Target::Id(_) => self.root()?.contact.as_deref(),
            Target::Subject(_) => self.target.nickname(),
        }
    }

    fn has_address(&self) -> bool {
        self.nickname().is_some_and(|nickname| !email::addresses_in(nickname).is_empty())
    }

    /// We would then write by email, whatever the channel of the lead that has the address.
    fn is_found_by_address(&self) -> bool {
        self.found.record.is_none() && self.root().is_some() && !self.target.addresses().is_empty()
    }

    pub(super) fn channel(&self) -> Option<String> {
        let of_url = self.target.place().map(|place| place.channel.clone());
        of_url.or_else(|| self.root().filter(|_| !self.is_found_by_address())?.state.channel.clone())
    }

    /// The author that the call gives, the one that the URL shows and the one that is stored. Any of them can forbid
    /// writing.
    pub fn authors(&self) -> Vec<Author> {
        let stored = self.found.record.iter().flat_map(Opportunity::authors);
        self.author.iter().cloned().chain(self.target.authors()).chain(stored).collect()
    }

    pub(super) fn author_ids(&self, salt: &str) -> Vec<OpportunityId> {
        self.authors().iter().flat_map(|author| author.ids(salt)).collect()
    }

    /// Who wrote it if it is a reply to us, and who wrote the replies that wait on its opportunity.
    pub(super) fn writer_ids(&self) -> Vec<OpportunityId> {
        self.found.writers.iter().chain(self.waiting_writers()).cloned().collect()
    }

    fn waiting_writers(&self) -> impl Iterator<Item = &OpportunityId> {
        self.root().into_iter().flat_map(|root| root.state.exchange.waiting_writers().flatten())
    }

    pub(super) fn own_ids(&self, salt: &str) -> Vec<OpportunityId> {
        match self.target {
            Target::Subject(subject) => subject.ids(salt),
            Target::Id(id) => vec![id.clone()],
        }
    }

    /// Where a claim may be stored: under the post's id, its opportunity's, those of all that is merged into that, and
    /// those of its addresses. Only the first two can hold its dismissal.
    pub(super) fn mark_ids(&self, salt: &str) -> Vec<OpportunityId> {
        let mut ids = vec![self.target.id(salt), self.claim_target(salt)];
        ids.extend(self.root().into_iter().flat_map(|root| root.state.members.keys()).cloned());
        ids.extend(self.target.address_ids(salt));
        ids.extend(self.root().into_iter().flat_map(|root| root.address_ids(salt)));
        ids
    }

    /// Agents that spell a new address in different ways must meet at one item.
    fn claim_target(&self, salt: &str) -> OpportunityId {
        let of_root = self.root().map(|root| root.stored_under().clone());
        let of_address = || self.target.address_ids(salt).into_iter().next();
        of_root.or_else(of_address).unwrap_or_else(|| self.target.id(salt))
    }

    /// What `batch` lacks is taken not to exist.
    pub(in crate::calls) fn facts(
        &self,
        batch: &Batch,
        unsettled: &BTreeSet<OpportunityId>,
        salt: &str,
        now: Time,
    ) -> Result<Facts> {
        let found = self.found;
        let marks: Vec<_> = self.mark_ids(salt).iter().map(|id| batch.mark(id)).collect::<Result<_>>()?;
        let own_people = [self.own_ids(salt), self.author_ids(salt), found.writers.clone()].concat();
        let people = batch.people(&[own_people.clone(), self.writer_ids()].concat())?;
        let refuses = |id: &OpportunityId| unsettled.contains(id) || people.get(id).is_some_and(|it| it.refuses);
        let is_do_not_contact =
            found.record.iter().chain(self.root()).any(|it| it.is_do_not_contact() || unsettled.contains(&it.id))
                || own_people.iter().any(refuses);
        // If the call asks about one reply, its writer has been checked, and the others don't matter.
        let is_about_one_reply = !found.writers.is_empty();
        let barred_replies = if self.root().is_some_and(|root| root.state.exchange.waits_only_for(refuses)) {
            BarredReplies::All
        } else if !is_about_one_reply && self.waiting_writers().any(refuses) {
            BarredReplies::Some
        } else {
            BarredReplies::None
        };
        let has_ours_in_thread = found.has_ours_logged_elsewhere
            || self.root().is_some_and(|root| root.state.exchange.has_ours())
            || found.thread.iter().any(|other| other.state.exchange.opened_at.is_some());
        Ok(Facts {
            id: self.claim_target(salt),
            opportunity: found.root.clone(),
            is_do_not_contact,
            barred_replies,
            claim: marks.iter().filter_map(|mark| mark.claim.clone()).find(|claim| claim.is_live(self.root(), now)),
            dismissal: marks.iter().take(2).find_map(|mark| mark.dismissal.clone()),
            has_ours_in_thread,
            community: self.community(),
            channel: self.channel(),
            author: self.author_check(batch, salt)?,
            other_stages: BTreeSet::new(),
        })
    }

    fn author_check(&self, batch: &Batch, salt: &str) -> Result<AuthorCheck> {
        let is_own = |id: &OpportunityId| self.root().is_some_and(|root| root.family().any(|own| own == id));
        let mut ids = self.author_ids(salt);
        for id in &ids {
            if batch.opportunity(id)?.is_some_and(|profile| !profile.is_forgotten() && !is_own(&profile.id)) {
                return Ok(AuthorCheck::Known);
            }
        }
        ids.extend(self.own_ids(salt));
        let has_other_posts = batch.people(&ids)?.values().flat_map(|person| &person.posts).any(|post| !is_own(post));
        Ok(if has_other_posts { AuthorCheck::Known } else { self.check_of_unknown_author() })
    }

    /// How much it means that we have no other opportunity of theirs.
    fn check_of_unknown_author(&self) -> AuthorCheck {
        let authors = self.authors();
        let is_a_post = match self.target {
            Target::Subject(Subject::Place(place)) => !place.is_profile,
            Target::Subject(Subject::Contact(_)) => false,
            Target::Id(_) => self.root().and_then(Opportunity::place).is_some_and(|place| !place.is_profile),
        };
        let is_merged = self.root().is_some_and(|root| !root.state.members.is_empty());
        if !authors.iter().all(Author::is_email) || (is_a_post && self.author.is_some()) {
            AuthorCheck::Stranger
        } else if is_a_post {
            AuthorCheck::Unchecked
        } else if self.nickname().is_some() && authors.is_empty() && !self.has_address() && !is_merged {
            AuthorCheck::OnlyANickname
        } else {
            AuthorCheck::IsThePerson
        }
    }
}
