//! How far a request to stop reaches, beyond the opportunity of the row that makes it.

use std::collections::{BTreeSet, HashSet};

use super::StoredOpportunity;
use super::directory::{Directory, PersonIndex};
use crate::files::sheet::entry::Entry;
use crate::files::sheet::identity::SharedSubject;

pub struct Refusals<'a> {
    directory: &'a Directory,
    shared_pages: &'a HashSet<String>,
    /// Those who asked us to stop, in the project or in a row.
    refusing: HashSet<PersonIndex>,
}

impl<'a> Refusals<'a> {
    /// `people` has each entry's person. The directory starts with `stored`, in that order.
    pub fn new(
        directory: &'a Directory,
        shared_pages: &'a HashSet<String>,
        stored: &[StoredOpportunity],
        entries: &[Entry],
        people: &[Option<PersonIndex>],
    ) -> Self {
        let receiver = |index: usize| &stored[stored[index].merged_into.unwrap_or(index)];
        let mut refusing: HashSet<_> = (0..stored.len()).filter(|index| receiver(*index).is_do_not_contact).collect();
        let asking = entries.iter().zip(people).filter(|(entry, _)| entry.do_not_contact);
        refusing.extend(asking.filter_map(|(_, person)| *person));
        Self { directory, shared_pages, refusing }
    }

    /// What the entry's request to stop covers. `None` if it makes none, and takes none over by its email.
    pub fn covered_by(&self, entry: &Entry, person: PersonIndex) -> Option<Vec<SharedSubject>> {
        let holders = || entry.details.emails().flat_map(|email| self.directory.holders_of_email(email));
        // A message to that address reaches whoever refused, under any name.
        let takes_over = !self.refusing.contains(&person) && holders().any(|other| self.refusing.contains(&other));
        if !entry.do_not_contact && !takes_over {
            return None;
        }
        let others: BTreeSet<_> = holders().filter(|other| *other != person).collect();
        // New people are tied together by the email itself.
        let stored = others.into_iter().map(|other| &self.directory.people[other]).filter(|other| other.is_stored);
        let mut covered: Vec<_> = stored.filter_map(|other| other.subject.clone()).collect();
        covered.extend(entry.details.emails().cloned().map(SharedSubject::Contact));
        covered.extend(self.own_subject(entry, person));
        Some(covered)
    }

    /// The entry's URL or else its name, unless that is a colleague's or a namesake's too.
    fn own_subject(&self, entry: &Entry, person: PersonIndex) -> Option<SharedSubject> {
        if let Some(page) = &entry.page {
            let subject = SharedSubject::Place(page.place.clone());
            let is_free = self.directory.holder_of(&subject).is_none();
            return (is_free && !self.shared_pages.contains(&page.place.identity())).then_some(subject);
        }
        let name = entry.name.as_ref()?;
        let mut namesakes =
            self.directory.contacts_named(name).into_iter().chain(self.directory.holder_of_contact(name));
        namesakes.all(|other| other == person).then(|| SharedSubject::Contact(name.clone()))
    }
}
