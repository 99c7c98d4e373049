//! Someone whom a row may be about: a person from the project, or from another row.

use std::collections::HashMap;

use crate::domain::people::author::without_address;
use crate::domain::people::email;
use crate::domain::text::folded;
use crate::files::sheet::identity::{Details, Page, SharedSubject, are_alike, is_email, join_name, nickname};
use crate::files::sheet::{Choices, Field, headings};

/// What the project holds under one URL or contact.
#[derive(Clone, Debug)]
pub struct StoredOpportunity {
    pub subject: SharedSubject,
    pub title: Option<String>,
    pub note: Option<String>,
    pub is_do_not_contact: bool,
    /// The place in the same list of the opportunity that it was merged into, which its rows are added to.
    pub merged_into: Option<usize>,
}

#[derive(Default)]
pub struct Person {
    /// `None` for a new person without a URL, until all the rows are seen and it is known whether they need a nickname.
    pub subject: Option<SharedSubject>,
    pub page: Option<Page>,
    /// For a contact, the first is their name without the brackets of a nickname.
    pub names: Vec<String>,
    pub details: Details,
    /// The details that the project had before this import.
    pub stored_details: Details,
    pub is_stored: bool,
    /// Whether the stored note shows that several people were imported into this one opportunity.
    pub is_several: bool,
    /// Whether it is a stored contact that goes by its email address.
    pub is_mailbox: bool,
}

/// The names in a stored note.
struct NotedNames {
    whole: Vec<String>,
    /// From its first and last name.
    joined: Option<String>,
}

impl Person {
    /// Learns the details from the note's "Heading: value" lines, which an earlier import wrote.
    pub fn stored(opportunity: &StoredOpportunity, choices: &Choices) -> Self {
        let mut person = Self { subject: Some(opportunity.subject.clone()), is_stored: true, ..Self::default() };
        let noted = person.read_note(opportunity.note.as_deref().unwrap_or_default(), choices);
        match &opportunity.subject {
            SharedSubject::Contact(contact) => {
                let name = person.name_in(contact);
                person.names.push(name.to_owned());
                person.names.extend(noted.joined.filter(|joined| folded(joined) != folded(name)));
                person.read_addresses_in(contact, opportunity.title.as_ref());
            }
            SharedSubject::Place(place) => {
                let page = Page::new(place.clone());
                person.details.add_page(&page);
                person.page = Some(page);
                person.names.extend(opportunity.title.clone());
                person.names.extend(noted.whole);
                person.names.extend(noted.joined);
            }
        }
        person.stored_details = person.details.clone();
        person
    }

    pub fn may_be_called(&self, name: &str) -> bool {
        self.names.iter().any(|known| are_alike(known, name))
    }

    /// Whether an email address is all that they are called.
    pub fn is_nameless(&self) -> bool {
        !self.names.is_empty() && self.names.iter().all(|name| is_email(name))
    }

    /// Whether this is a contact such as "Annie", whose note gives this as their first and last name.
    pub fn has_full_name(&self, name: &str) -> bool {
        self.page.is_none() && self.names.iter().skip(1).any(|full| folded(full) == folded(name))
    }

    pub fn has_contact(&self, wanted: &str) -> bool {
        matches!(&self.subject, Some(SharedSubject::Contact(contact)) if folded(contact) == folded(wanted))
    }

    /// An agent names a contact `Pia <pia@roth.example>`, or by the address alone. A row's name is then its title.
    fn read_addresses_in(&mut self, contact: &str, title: Option<&String>) {
        let addresses = email::addresses_in(contact);
        // The address in a nickname that an import made is in its note too.
        if addresses.is_empty() || self.names.first().is_some_and(|name| name != contact) {
            return;
        }
        self.is_mailbox = true;
        self.details.add(Field::Email, "", &addresses.join(" "));
        let beside_address = Some(without_address(contact)).filter(|name| !name.is_empty());
        self.names.extend(beside_address.or(title.map(String::as_str)).map(str::to_owned));
    }

    /// Adds the note's details, and returns the names in it.
    fn read_note(&mut self, note: &str, choices: &Choices) -> NotedNames {
        let mut names = Vec::new();
        let mut name_parts = Vec::new();
        let mut first_values = HashMap::new();
        for (heading, value) in note.lines().filter_map(|line| line.split_once(": ")) {
            let Some(guess) = headings::read(heading, choices) else { continue };
            match guess.field {
                Field::Name => {
                    names.push(value.to_owned());
                    self.details.add(headings::beside_a_name(heading), heading, value);
                }
                Field::FirstName | Field::MiddleName | Field::LastName => {
                    name_parts.push((guess.field, value));
                    self.details.add(guess.field, heading, value);
                }
                field => self.details.add(field, heading, value),
            }
            if matches!(guess.field, Field::Name | Field::FirstName | Field::LastName | Field::Profile) {
                let first = *first_values.entry(heading).or_insert(value);
                self.is_several |= !are_alike(first, value);
            }
        }
        name_parts.sort();
        let parts: Vec<_> = name_parts.into_iter().map(|(_, part)| part).collect();
        NotedNames { whole: names, joined: join_name(&parts) }
    }

    /// The name in a nickname that an import made. Other contacts, such as "Ann (the tall one)", are names as they are.
    fn name_in<'a>(&self, contact: &'a str) -> &'a str {
        for (at, _) in contact.match_indices(" (") {
            let name = &contact[..at];
            if self.details.labels().any(|label| folded(&nickname(name, label)) == folded(contact)) {
                return name;
            }
        }
        contact
    }
}
