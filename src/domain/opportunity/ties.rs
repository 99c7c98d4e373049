//! Whose an opportunity is, where it is, and whether they asked us to stop.

use std::collections::BTreeSet;

use super::Opportunity;
use super::subject::{Subject, Target};
use crate::domain::ids::OpportunityId;
use crate::domain::people::author::Author;
use crate::domain::people::email;
use crate::domain::time::Time;
use crate::error::{Error, Result};

impl Opportunity {
    /// The author to show: a profile that was given, else the one that its URL shows, else a name that was given.
    pub fn author(&self) -> Option<Author> {
        match &self.state.author {
            Some(Author::Profile(_)) => self.state.author.clone(),
            given => self.author_in_url().or(given.clone()),
        }
    }

    /// Everyone whose it is: the author that was given, those that its URL or its nickname shows, and its addresses.
    pub fn authors(&self) -> Vec<Author> {
        let shown = match &self.contact {
            Some(nickname) => Author::in_nickname(nickname, self.state.channel.as_deref()),
            None => Vec::from_iter(self.author_in_url()),
        };
        let addresses = self.state.emails.iter().cloned().map(Author::Email);
        self.state.author.iter().cloned().chain(shown).chain(addresses).collect()
    }

    pub fn addresses_in_nickname(&self) -> Vec<String> {
        email::addresses_in(self.contact.as_deref().unwrap_or_default())
    }

    /// The ids of the addresses in its nickname.
    pub fn address_ids(&self, salt: &str) -> Vec<OpportunityId> {
        self.addresses_in_nickname().into_iter().map(|address| Author::Email(address).id(salt)).collect()
    }

    fn author_in_url(&self) -> Option<Author> {
        self.url.as_ref()?.author().cloned()
    }

    /// Where the conversation began, which after a merge may be on the other side.
    pub fn community(&self) -> Option<String> {
        let of_channel = || self.state.channel.clone().filter(|_| self.url.is_none());
        self.state.merged_community.clone().or_else(|| self.own_community()).or_else(of_channel)
    }

    /// The community of this very post, whatever was merged into it.
    pub fn own_community(&self) -> Option<String> {
        self.place().and_then(|place| place.community.clone()).or_else(|| self.state.given_community.clone())
    }

    /// Whether other records can name it as their person, as they can a profile or an email address.
    pub fn may_be_an_author(&self) -> bool {
        self.place().is_some_and(|place| place.may_be_a_person())
            || self.contact.as_deref().is_some_and(email::is_only_an_address)
    }

    /// Whether no other record can be the same person's.
    pub fn stands_alone(&self) -> bool {
        let is_merged = self.merged_into.is_some() || !self.state.members.is_empty();
        let is_tied = self.refused_elsewhere || !self.forgotten_refusal.is_empty() || !self.state.refusers.is_empty();
        !is_merged && !is_tied && self.authors().is_empty() && !self.may_be_an_author()
    }

    /// Whether it is a post, and nothing but the `stand_ins` for a writer tells whose it is.
    pub fn is_anonymous(&self, stand_ins: &BTreeSet<OpportunityId>) -> bool {
        let is_a_post = self.place().is_some_and(|place| !place.is_profile);
        is_a_post
            && self.authors().is_empty()
            && self.state.refusers.is_subset(stand_ins)
            && self.state.members.is_empty()
    }

    /// Whether it is a contact that is known by nothing but its nickname.
    pub fn is_only_a_nickname(&self) -> bool {
        self.contact.is_some() && self.stands_alone()
    }

    /// Whether it shows that several addresses or profiles are one person's.
    pub fn joins_people(&self, salt: &str) -> bool {
        self.person_ids(salt).len() + usize::from(self.may_be_an_author()) > 1
    }

    /// Whether both have the same author, merges and refusal.
    pub fn has_ties_of(&self, other: &Opportunity) -> bool {
        self.url == other.url
            && (self.contact.is_none() || self.state.channel == other.state.channel)
            && self.state.refusers == other.state.refusers
            && self.merged_into == other.merged_into
            && self.forgotten_refusal == other.forgotten_refusal
            && self.state.author == other.state.author
            && self.state.emails == other.state.emails
            && self.state.members == other.state.members
            && self.state.has_refused == other.state.has_refused
    }

    /// The people under whom it is listed.
    pub fn person_ids(&self, salt: &str) -> Vec<OpportunityId> {
        let mut ids: BTreeSet<_> = self.authors().iter().map(|author| author.id(salt)).collect();
        ids.extend(self.state.refusers.iter().chain(&self.forgotten_refusal).cloned());
        Vec::from_iter(ids)
    }

    /// Whether a request to stop was recorded here. A merged one's counts in the opportunity that it leads to.
    pub fn holds_refusal(&self) -> bool {
        (self.state.has_refused && self.merged_into.is_none()) || !self.forgotten_refusal.is_empty()
    }

    pub fn is_do_not_contact(&self) -> bool {
        self.holds_refusal() || self.refused_elsewhere
    }

    /// The follow-up that is shown. The state keeps it, in case the request to stop was a mistake and is undone.
    pub fn followup(&self) -> Option<Time> {
        self.state.followup.filter(|_| !self.is_do_not_contact())
    }

    /// Since when a message of theirs waits for our answer.
    pub fn unanswered_since(&self) -> Option<Time> {
        self.state.exchange.unanswered_since().filter(|_| !self.is_do_not_contact())
    }

    /// Keeps a request to stop as hashes, for when the text that recorded it is erased.
    pub(super) fn keep_refusal(&mut self, with_author: bool, salt: &str) {
        let subject = self.subject();
        self.forgotten_refusal.extend(subject.iter().flat_map(|subject| subject.ids(salt)));
        if with_author {
            self.forgotten_refusal.extend(self.authors().iter().flat_map(|author| author.ids(salt)));
            self.forgotten_refusal.extend(self.state.refusers.iter().cloned());
        }
    }
}

/// Reads an `author` argument as a handle on the platform of the post that a call names, or else of its opportunity.
/// `channel` is the one that the call gives, and `field` is the argument's name in a refusal.
pub fn read_author(
    text: Option<&str>,
    field: &str,
    target: Option<&Target>,
    opportunity: Option<&Opportunity>,
    channel: Option<&str>,
) -> Result<Option<Author>> {
    let Some(text) = text else { return Ok(None) };
    let named_url = target.and_then(Target::place).map(|place| place.url.as_str());
    let stored_url = opportunity.and_then(|opportunity| opportunity.url.as_deref());
    let stored_channel = opportunity.and_then(|opportunity| opportunity.state.channel.as_deref());
    let platform = named_url.or(stored_url).or(channel).or(stored_channel);
    Author::read(text, platform).map_err(|problem| Error::invalid_input(field, problem))
}

/// For a call that names nothing but an author.
pub fn target_of(author: &Author, salt: &str) -> Target {
    match (author.profile(), author) {
        (Some(profile), _) => Target::Subject(Subject::Place(profile)),
        (None, Author::Email(address)) => Target::Subject(Subject::Contact(address.clone())),
        (None, _) => Target::Id(author.id(salt)),
    }
}
