//! The other names and addresses that a line gives its person, and the author of its post.

use super::EntryReader;
use super::subject::SubjectCells;
use crate::domain::opportunity::subject::Subject;
use crate::domain::people::author::Author;
use crate::domain::people::email;
use crate::domain::place::Place;
use crate::files::sheet::identity::{Details, PageKind, nickname, several_values};
use crate::files::sheet::line::Cell;
use crate::files::sheet::{Aliases, Field, NAME_LIMIT, URL_LIMIT, headings};

impl EntryReader<'_> {
    pub(super) fn aliases(&self, subject: &SubjectCells, details: &Details, do_not_contact: bool) -> Aliases {
        let mut aliases = Aliases { urls: self.urls(), ..Aliases::default() };
        if let Some(name) = &subject.name {
            aliases.contacts.push(name.clone());
            aliases.contacts.extend(details.labels().map(|label| nickname(name, label)));
        }
        // Version 1 took a column such as "Nickname" for the name even beside a first and a last name.
        let named = self.table.header.cell(self.line, Field::Name).map(|cell| cell.text.clone());
        aliases.contacts.extend(named.filter(|name| Some(name) != subject.name.as_ref()));
        aliases.contacts.extend(details.emails().cloned());
        aliases.emails = email::of_a_lead(details.emails().map(String::as_str).chain(self.exported_names()));
        if do_not_contact {
            aliases.profiles = self.line.cells.iter().flat_map(|cell| self.profiles_in(cell)).collect();
            aliases.profiles.extend(self.exported_profiles());
            aliases.profiles.extend(self.exported_names().flat_map(|name| Author::in_nickname(name, None)));
            aliases.profiles.extend(self.exported_names().filter_map(Author::of_name_with_site));
            aliases.covered = self.exported_names().map(subject_of).collect();
        }
        aliases
    }

    /// The other addresses, URLs and nicknames of a row in growthlog's own export.
    fn exported_names(&self) -> impl Iterator<Item = &str> {
        let is_wanted = |cell: &&Cell| self.table.columns.is_own_export && self.heading(cell) == "also_known_as";
        self.line.cells.iter().filter(is_wanted).flat_map(|cell| cell.text.lines())
    }

    /// In growthlog's own export, the columns of an earlier sheet are lines of the note.
    fn exported_profiles(&self) -> Vec<Author> {
        let Some(note) = self.cell(Field::Note).filter(|_| self.table.columns.is_own_export) else { return Vec::new() };
        let field_of = |heading| headings::common(heading).map_or(Field::Other, |guess| guess.field);
        let lines = note.text.lines().filter_map(|line| line.split_once(": "));
        lines.flat_map(|(heading, text)| own_profiles(field_of(heading), heading, text)).collect()
    }

    /// It goes by the headings, since a column that has given way to a better one may not have in an earlier sheet.
    fn urls(&self) -> Vec<String> {
        let mut urls = Vec::new();
        for cell in &self.line.cells {
            match self.table.header.guesses.get(&cell.column).map(|guess| guess.field) {
                Some(Field::Url | Field::Profile | Field::Website | Field::OtherUrl) => {
                    urls.extend(several_values(cell.url().unwrap_or(&cell.text)).map(str::to_owned));
                }
                Some(Field::Title | Field::Name) => urls.extend(cell.url().map(str::to_owned)),
                _ => {}
            }
        }
        urls.shrink_to_fit();
        urls
    }

    fn profiles_in(&self, cell: &Cell) -> Vec<Author> {
        own_profiles(self.table.columns.field(cell.column), self.heading(cell), cell.url().unwrap_or(&cell.text))
    }

    /// The person's own profile, if the row goes by another URL or by its name.
    pub(super) fn second_profile(&self, subject: &SubjectCells) -> Option<Author> {
        let profile = self.own_profile().map(|link| link.page).filter(|page| page.kind == PageKind::Profile)?;
        let is_subject =
            subject.link.as_ref().is_some_and(|link| link.page.place.identity() == profile.place.identity());
        (!is_subject).then(|| Author::Profile(profile.place.url.clone()))
    }

    /// The one in a column headed "Author", beside a post's URL or in growthlog's own export.
    pub(super) fn author(&self, subject: &SubjectCells) -> Option<Author> {
        let columns = &self.table.columns;
        let post = subject.link.as_ref().map(|link| &link.page).filter(|page| page.kind == PageKind::Post);
        if post.is_none() && !columns.is_own_export {
            return None;
        }
        let is_read = |cell: &Cell| columns.is_own_export || columns.field(cell.column) != Field::Ignore;
        let cell = self.line.cells.iter().find(|cell| is_read(cell) && headings::is_author(self.heading(cell)))?;
        let url = subject.link.as_ref().map(|link| link.page.place.url.as_str());
        let channel = self.cell(Field::Channel).map(|cell| cell.text.as_str());
        let text = cell.url().unwrap_or(&cell.text);
        let limit = if cell.url().is_some() { URL_LIMIT } else { NAME_LIMIT };
        if text.chars().count() > limit || !cell.has_value_for(Field::Other) {
            return None;
        }
        let with_site = Author::of_name_with_site(text).filter(|_| columns.is_own_export);
        with_site.or_else(|| Author::read(text, url.or(channel)).ok()?)
    }
}

/// The profiles in a cell that are the row's person's. Under a heading such as "Twitter", a handle is enough.
fn own_profiles(field: Field, heading: &str, text: &str) -> Vec<Author> {
    // A profile that a note only mentions may be anyone's, and a company's page is also its other staff's.
    if matches!(field, Field::Note | Field::Company | Field::Ignore) || headings::is_about_others(heading) {
        return Vec::new();
    }
    let platform = headings::platform_of_handles(heading);
    let read =
        |value| Author::of_contact(value, None).or_else(|| Author::read(value, Some(platform.as_ref()?)).ok()?);
    let authors = several_values(text).filter_map(read);
    authors.filter(|author| author.profile().is_some_and(|page| PageKind::of(&page) != PageKind::Site)).collect()
}

fn subject_of(name: &str) -> Subject {
    let place = Place::parse(name).ok().filter(|_| name.contains("://"));
    place.map_or_else(|| Subject::Contact(name.to_owned()), Subject::Place)
}
