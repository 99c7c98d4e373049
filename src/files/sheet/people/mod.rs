//! Decides which opportunity each row is about, so that one person has one, and two people never share one unnoticed.
//!
//! A row goes to the opportunity at its URL, unless that is someone else's. Otherwise it goes to the person whose
//! details match, in the project or in another row. Otherwise it is someone new. The order of the rows never matters.

mod directory;
mod nicknames;
mod notices;
mod person;
mod refusals;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use self::directory::{Directory, PersonIndex};
use self::person::Person;
pub use self::person::StoredOpportunity;
use self::refusals::Refusals;
use super::entry::Entry;
use super::identity::{Details, Likeness, Page, PageKind, SharedSubject, are_alike};
use super::{Interface, Location, MAX_NAMESAKES, NAME_LIMIT, Notice, NoticeKind, Options, Problem};
use crate::domain::text::{excerpt, folded};

/// The opportunity of one entry.
pub struct Match {
    pub subject: SharedSubject,
    /// What the user should hear about it.
    pub kind: Option<NoticeKind>,
    /// If the person is not to be contacted, the other subjects that this holds for.
    pub covered: Option<Vec<SharedSubject>>,
}

impl Match {
    pub fn notice(&self, entry: &Entry) -> Option<Notice> {
        let kind = self.kind?;
        let opportunity = match &self.subject {
            SharedSubject::Place(place) => place.url.clone(),
            SharedSubject::Contact(contact) => contact.clone(),
        };
        Some(Notice { at: entry.at.clone(), kind, name: entry.name.clone()?, opportunity })
    }
}

/// One result for each entry, in their order.
pub fn identify(
    entries: &[Entry],
    stored: &[StoredOpportunity],
    options: &Options,
) -> Vec<Result<Match, Box<Problem>>> {
    let mut directory = Directory::default();
    for opportunity in stored {
        directory.add(Person::stored(opportunity, &options.choices));
    }
    let shared_pages = shared_pages(entries);

    let mut order: Vec<_> = (0..entries.len()).collect();
    order.sort_by_key(|index| precedence(&entries[*index]));
    let mut people = vec![None; entries.len()];
    for index in order {
        people[index] = find_or_add(&mut directory, &entries[index], &shared_pages);
    }
    nicknames::give_contacts(&mut directory);

    let mut subjects = Vec::new();
    for (entry, person) in entries.iter().zip(&people) {
        let subject = person.and_then(|index| directory.people[index].subject.clone());
        subjects.push(subject.map(|subject| in_own_spelling(entry, subject)));
    }
    let kinds = notices::kinds(entries, &subjects, &directory);
    let mut matches = Vec::new();
    let refusals = Refusals::new(&directory, &shared_pages, stored, entries, &people);
    for (index, (subject, kind)) in subjects.into_iter().zip(kinds).enumerate() {
        let entry = &entries[index];
        let covered = people[index].and_then(|person| refusals.covered_by(entry, person));
        matches.push(
            subject
                .map(|subject| Match { subject, kind, covered })
                .ok_or_else(|| too_many_namesakes(entry, options.interface)),
        );
    }
    matches
}

/// Rows that say more go first. They name the opportunity, and a row that says little then finds all whom it could be.
fn precedence(entry: &Entry) -> impl Ord {
    let lacks_profile = entry.page.as_ref().is_none_or(|page| page.kind != PageKind::Profile);
    let is_named_by_email = entry.name.as_ref().is_some_and(|name| name.contains('@'));
    let kinds_of_detail = Reverse(entry.details.kinds());
    (lacks_profile, entry.page.is_none(), is_named_by_email, kinds_of_detail, &entry.details, &entry.name)
}

/// The identities of the pages that the rows give to several people.
fn shared_pages(entries: &[Entry]) -> HashSet<String> {
    let mut by_page: HashMap<_, Vec<_>> = HashMap::new();
    for entry in entries {
        if let (Some(page), Some(name)) = (&entry.page, &entry.name) {
            by_page.entry(page.place.identity()).or_default().push((name, page, entry));
        }
    }
    let mut shared = HashSet::new();
    for (identity, mut rows) in by_page {
        // The fullest name is the one that the others are compared with.
        rows.sort_by_key(|(name, _, entry)| (Reverse(name.len()), *name, &entry.details));
        let (first_name, _, first) = rows[0];
        let is_another = |(name, page, entry): &(&String, &Page, &Entry)| {
            !are_alike(name, first_name) && other_name_is_other_person(page, &entry.details, &first.details)
        };
        if rows[1..].iter().any(is_another) {
            shared.insert(identity);
        }
    }
    shared
}

/// Two names at one site are colleagues. At a post or a profile, they may be a name and a handle, or two titles.
fn other_name_is_other_person(page: &Page, one: &Details, other: &Details) -> bool {
    page.kind == PageKind::Site || one.without_page(page).compare(other) == Likeness::Different
}

/// `None` if the entry is one namesake too many.
fn find_or_add(directory: &mut Directory, entry: &Entry, shared_pages: &HashSet<String>) -> Option<PersonIndex> {
    let name = entry.name.as_deref().map(|name| excerpt(name, NAME_LIMIT));
    let mut person = Person { names: name.iter().cloned().collect(), ..Person::default() };

    let mut found = None;
    if let Some(page) = &entry.page {
        let subject = SharedSubject::Place(page.place.clone());
        let holder = directory.holder_of(&subject);
        let is_shared = shared_pages.contains(&page.place.identity());
        if may_have_page(entry, page, holder.map(|index| &directory.people[index]), is_shared) {
            found = holder;
            person.subject = Some(subject);
            person.page = Some(page.clone());
        }
    }
    if let (None, Some(name)) = (found, &name) {
        if entry.details.is_empty() {
            found = directory.holder_of_contact(name);
            person.subject = Some(SharedSubject::Contact(name.clone()));
        }
        if found.is_none() {
            found = directory.find(entry, name, person.page.as_ref());
        }
        if found.is_none() && person.subject.is_none() && directory.contacts_named(name).len() >= MAX_NAMESAKES {
            return None;
        }
    }
    let index = found.unwrap_or_else(|| directory.add(person));
    directory.add_details(index, entry);
    Some(index)
}

/// Whether the opportunity at the entry's URL is the entry's own, and not a colleague's.
fn may_have_page(entry: &Entry, page: &Page, holder: Option<&Person>, is_shared: bool) -> bool {
    let Some(name) = &entry.name else { return true };
    let Some(holder) = holder.filter(|holder| holder.is_stored && !holder.names.is_empty()) else { return !is_shared };
    let has_its_title = !is_shared && entry.title.as_ref() == holder.names.first() && holder.names.len() == 1;
    if (holder.may_be_called(name) && !holder.is_several) || has_its_title {
        return true;
    }
    !is_shared && !other_name_is_other_person(page, &entry.details, &holder.details)
}

/// The subject as the entry itself writes it, if it is the entry's own URL or name.
fn in_own_spelling(entry: &Entry, subject: SharedSubject) -> SharedSubject {
    match (&subject, &entry.page, &entry.name) {
        (SharedSubject::Place(place), Some(page), _) if place.identity() == page.place.identity() => {
            SharedSubject::Place(page.place.clone())
        }
        (SharedSubject::Contact(contact), _, Some(name)) if folded(contact) == folded(name) => {
            SharedSubject::Contact(name.clone())
        }
        _ => subject,
    }
}

fn too_many_namesakes(entry: &Entry, interface: Interface) -> Box<Problem> {
    let at = Location::of_row(&entry.at, entry.name.as_deref().unwrap_or_default());
    let cause = format!(
        "is the name of more than {MAX_NAMESAKES} different people; {} for the column that has their own names",
        interface.choose_name()
    );
    Box::new(Problem { at, cause })
}
