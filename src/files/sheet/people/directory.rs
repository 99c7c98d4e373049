//! Everyone known so far, and the search for the one whom a row is about.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::person::Person;
use crate::domain::text::folded;
use crate::files::sheet::MAX_NAMESAKES;
use crate::files::sheet::entry::Entry;
use crate::files::sheet::identity::{Likeness, Page, PageKind, SharedSubject, nickname};

/// A person's place in the directory.
pub type PersonIndex = usize;

#[derive(Default)]
pub struct Directory {
    pub people: Vec<Person>,
    by_subject: HashMap<String, PersonIndex>,
    contacts_by_name: Index,
    pages_by_name: Index,
    by_email: Index,
}

/// How well a person fits a row. Each field decides only between people who are equal in those above it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// False for a contact that has only the row's address, which takes the row if nobody else does.
    is_first_choice: bool,
    likeness: Likeness,
    has_rows_nickname: bool,
    has_rows_name: bool,
    has_same_details: bool,
}

impl Directory {
    pub fn add(&mut self, person: Person) -> PersonIndex {
        let index = self.people.len();
        if let Some(subject) = &person.subject {
            self.by_subject.insert(subject.key(), index);
        }
        let by_name = if person.page.is_some() { &mut self.pages_by_name } else { &mut self.contacts_by_name };
        for name in &person.names {
            by_name.insert(folded(name), index);
        }
        for email in person.details.emails() {
            self.by_email.insert(email.clone(), index);
        }
        self.people.push(person);
        index
    }

    pub fn add_details(&mut self, index: PersonIndex, entry: &Entry) {
        let person = &mut self.people[index];
        person.details.extend(&entry.details);
        // Once an address has a name, a colleague at that address is someone else.
        if person.is_nameless() {
            person.names.extend(entry.name.clone());
        }
        for email in entry.details.emails() {
            self.by_email.insert(email.clone(), index);
        }
    }

    pub fn holder_of(&self, subject: &SharedSubject) -> Option<PersonIndex> {
        self.by_subject.get(&subject.key()).copied()
    }

    pub fn holder_of_contact(&self, contact: &str) -> Option<PersonIndex> {
        self.holder_of(&SharedSubject::Contact(contact.to_owned()))
    }

    /// The people who have this email among their details, or as their contact.
    pub fn holders_of_email(&self, email: &str) -> impl Iterator<Item = PersonIndex> + use<'_> {
        self.by_email.get(email).chain(self.holder_of_contact(email))
    }

    /// The people of this name who have no URL.
    pub fn contacts_named(&self, name: &str) -> Vec<PersonIndex> {
        self.contacts_by_name.get(&folded(name)).collect()
    }

    /// The one person whose details show that the row is theirs. `None` if nobody fits, or if two fit equally well.
    /// `page` is the URL that the row would otherwise have to itself.
    pub fn find(&self, entry: &Entry, name: &str, page: Option<&Page>) -> Option<PersonIndex> {
        let nicknames = entry.details.labels().map(|label| nickname(name, label));
        let nicknamed: BTreeSet<_> = nicknames.filter_map(|contact| self.holder_of_contact(&contact)).collect();
        let named = self.holder_of_contact(name);

        let mut fits = Vec::new();
        for &index in self.candidates(entry, name).union(&nicknamed) {
            let person = &self.people[index];
            let fit = Fit {
                is_first_choice: !person.is_mailbox || named == Some(index),
                likeness: person.details.compare(&entry.details),
                has_rows_nickname: nicknamed.contains(&index),
                has_rows_name: named == Some(index),
                has_same_details: person.details == entry.details,
            };
            // A nickname is evidence by itself, and outlasts a note that an agent has rewritten.
            let is_named_for_it = fit.has_rows_nickname || (page.is_none() && person.has_full_name(name));
            let needed = if is_named_for_it { Likeness::Unknown } else { Likeness::Likely };
            if fit.likeness >= needed && pages_allow(entry, page, person) {
                fits.push((Reverse(fit), index));
            }
        }
        fits.sort();
        match fits.as_slice() {
            [(best, _), (second, _), ..] if best == second => None,
            [(_, index), ..] => Some(*index),
            [] => None,
        }
    }

    /// The people of this name, and those with this email whose other name doesn't rule them out.
    fn candidates(&self, entry: &Entry, name: &str) -> BTreeSet<PersonIndex> {
        let key = folded(name);
        let mut candidates: BTreeSet<_> = self.contacts_by_name.get(&key).chain(self.pages_by_name.get(&key)).collect();
        candidates.extend(self.holder_of_contact(name));
        for email in entry.details.emails() {
            for index in self.by_email.get(email) {
                // Colleagues may share an address such as info@, so the email alone is not enough.
                let person = &self.people[index];
                let is_nameless = key == *email || person.is_nameless();
                if is_nameless || person.may_be_called(name) || person.details.shares_an_id_with(&entry.details) {
                    candidates.insert(index);
                }
            }
        }
        candidates
    }
}

/// Whether a row may go into a person's opportunity although their URLs differ. A post stays apart from its author.
fn pages_allow(entry: &Entry, page: Option<&Page>, person: &Person) -> bool {
    if person.page.is_some() && person.is_several {
        return false;
    }
    match (page, &person.page) {
        (Some(ours), None) if ours.kind == PageKind::Post => person.details.has_page(ours),
        (Some(ours), Some(_)) if ours.kind == PageKind::Post => false,
        (_, Some(theirs)) if theirs.kind == PageKind::Post => entry.details.has_page(theirs),
        (Some(ours), Some(theirs)) if ours.kind == PageKind::Site && theirs.kind == PageKind::Site => false,
        // Two profiles on one platform are two people, unless a CRM's id shows that the profile was renamed.
        (Some(ours), Some(theirs)) if ours.kind == theirs.kind && ours.place.channel == theirs.place.channel => {
            entry.details.shares_an_id_with(&person.details)
        }
        (Some(ours), Some(theirs)) => entry.details.has_page(theirs) || person.details.has_page(ours),
        _ => true,
    }
}

/// People by a name or an email. Each list is bounded, so that no sheet takes quadratic time.
#[derive(Default)]
struct Index(HashMap<String, Vec<PersonIndex>>);

impl Index {
    fn insert(&mut self, key: String, index: PersonIndex) {
        let people = self.0.entry(key).or_default();
        if people.len() < MAX_NAMESAKES && !people.contains(&index) {
            people.push(index);
        }
    }

    fn get(&self, key: &str) -> impl Iterator<Item = PersonIndex> + use<'_> {
        self.0.get(key).into_iter().flatten().copied()
    }
}
