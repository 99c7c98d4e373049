//! What an opportunity is about: a page, or a person who has none.

use serde::{Deserialize, Serialize};

use crate::domain::ids::OpportunityId;
use crate::domain::people::author::Author;
use crate::domain::people::email;
use crate::domain::place::Place;
use crate::domain::text::folded;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    Place(#[serde(with = "Place")] Place),
    Contact(String),
}

impl Subject {
    pub fn id(&self, salt: &str) -> OpportunityId {
        match self {
            Self::Place(place) => OpportunityId::new(salt, &place.thread, place.part.as_deref().unwrap_or("")),
            // The line break keeps every contact apart from every URL.
            Self::Contact(name) => OpportunityId::new(salt, &format!("contact\n{}", folded(name)), ""),
        }
    }

    /// The id that a URL had before its platform got rules of its own. An upgrade can't move a tombstone from there,
    /// since a tombstone has no URL.
    pub fn general_id(&self, salt: &str) -> Option<OpportunityId> {
        let Self::Place(Place { general_identity: (thread, part), .. }) = self else { return None };
        Some(OpportunityId::new(salt, thread, part.as_deref().unwrap_or("")))
    }

    /// The people who must be read before it is registered, since they may have asked us to stop: the author that it
    /// shows, and itself if it is a contact or may be a person's page.
    pub fn people(&self, salt: &str) -> Vec<OpportunityId> {
        let may_be_a_person = match self {
            Self::Place(place) => place.may_be_a_person(),
            Self::Contact(_) => true,
        };
        let itself = may_be_a_person.then(|| self.id(salt));
        self.authors().iter().map(|author| author.id(salt)).chain(itself).collect()
    }

    /// The author that its URL shows, or the people in its nickname.
    pub fn authors(&self) -> Vec<Author> {
        match self {
            Self::Place(place) => Vec::from_iter(Author::of(place)),
            Self::Contact(nickname) => Author::in_nickname(nickname, None),
        }
    }

    /// The first of [`Subject::authors`]. A URL has no more than that.
    pub fn author(&self) -> Option<Author> {
        self.authors().into_iter().next()
    }

    /// Its id, and its [`Subject::general_id`] if that is another.
    pub fn ids(&self, salt: &str) -> Vec<OpportunityId> {
        let mut ids: Vec<_> = [self.id(salt)].into_iter().chain(self.general_id(salt)).collect();
        ids.dedup();
        ids
    }
}

/// How a call names an opportunity. Only a subject can register a new one.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Id(OpportunityId),
    Subject(Subject),
}

impl Target {
    pub fn id(&self, salt: &str) -> OpportunityId {
        match self {
            Self::Id(id) => id.clone(),
            Self::Subject(subject) => subject.id(salt),
        }
    }

    pub fn authors(&self) -> Vec<Author> {
        match self {
            Self::Subject(subject) => subject.authors(),
            Self::Id(_) => Vec::new(),
        }
    }

    /// The first of [`Target::authors`].
    pub fn author(&self) -> Option<Author> {
        self.authors().into_iter().next()
    }

    pub fn nickname(&self) -> Option<&str> {
        match self {
            Self::Subject(Subject::Contact(nickname)) => Some(nickname),
            _ => None,
        }
    }

    /// The email addresses in its nickname.
    pub fn addresses(&self) -> Vec<String> {
        email::addresses_in(self.nickname().unwrap_or_default())
    }

    pub fn address_ids(&self, salt: &str) -> Vec<OpportunityId> {
        self.addresses().into_iter().map(|address| Author::Email(address).id(salt)).collect()
    }

    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Subject(Subject::Place(place)) => Some(place),
            _ => None,
        }
    }
}
