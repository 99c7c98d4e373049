//! Whom or what a line is about: its URL, its name and its title.

use super::EntryReader;
use crate::domain::people::email::is_placeholder;
use crate::domain::place::Place;
use crate::domain::text::excerpt;
use crate::files::sheet::identity::{Details, Page, PageKind, is_email, join_name, several_values};
use crate::files::sheet::line::Cell;
use crate::files::sheet::{Field, NAME_LIMIT, TITLE_LIMIT, URL_LIMIT};

#[derive(Default)]
pub struct SubjectCells<'a> {
    pub link: Option<Link<'a>>,
    pub name: Option<String>,
    /// The cells that the name was made of.
    pub name_cells: Vec<&'a Cell>,
    pub title: Option<String>,
    pub link_label: Option<String>,
}

/// The row's URL, and the cell that gave it.
pub struct Link<'a> {
    pub cell: &'a Cell,
    /// As it is written there.
    pub url: &'a str,
    pub page: Page,
}

impl<'a> Link<'a> {
    fn new(cell: &'a Cell, url: &'a str) -> Option<Self> {
        if url.chars().count() > URL_LIMIT {
            return None;
        }
        Some(Self { cell, url, page: Page::new(Place::parse(url).ok()?) })
    }

    fn of(cell: &'a Cell) -> Option<Self> {
        Self::new(cell, cell.url().unwrap_or(&cell.text))
    }
}

impl<'a> EntryReader<'a> {
    pub(super) fn subject(&mut self) -> SubjectCells<'a> {
        let (name, name_cells) = self.name();
        let link = self.link(name.is_some());
        let spells_url = |text: &str| link.as_ref().is_some_and(|link| is_spelled_in(link.url, text));
        let mut name = name.filter(|name| !spells_url(name));

        let title_cell = self.cell(Field::Title).filter(|cell| !spells_url(&cell.text));
        let title = title_cell.and_then(|cell| self.within(cell, &cell.text, TITLE_LIMIT));
        let label_cell = link.as_ref().map(|link| link.cell).filter(|cell| self.is_link_label(cell));
        let link_label = label_cell.filter(|cell| !spells_url(&cell.text)).map(|cell| cell.text.clone());

        // Without a URL the name is the contact. With one, it is the title if the row has no other.
        if let Some(name) = &name {
            if link.is_none() {
                self.within(name_cells[0], name, NAME_LIMIT);
            } else if title_cell.is_none() {
                self.within(name_cells[0], name, TITLE_LIMIT);
            }
        } else if let (Some(cell), Some(label), None) = (label_cell, &link_label, title_cell) {
            self.within(cell, label, TITLE_LIMIT);
        }

        if link.is_none() && name.is_none() && self.problems.is_empty() {
            name = self.stand_in_for_name();
            if name.is_none() {
                let remedy = self.options.interface.choose_name();
                let cause = format!(
                    "is in a row with neither a URL nor a name; add one of them, or {remedy} if another column has it"
                );
                self.refuse(&self.line.cells[0], cause);
            }
        }
        SubjectCells { link, name, name_cells, title, link_label }
    }

    /// What tells this person from others of the same name.
    pub(super) fn details(&self, subject: &SubjectCells) -> Details {
        let mut details = Details::default();
        for cell in &self.line.cells {
            let is_in_name = subject.name_cells.iter().any(|part| part.column == cell.column);
            let is_link = subject.link.as_ref().is_some_and(|link| link.cell.column == cell.column);
            if !is_in_name && !is_link {
                details.add(
                    self.table.columns.field(cell.column),
                    self.heading(cell),
                    cell.url().unwrap_or(&cell.text),
                );
            }
        }
        if let Some(link) = &subject.link {
            details.add_page(&link.page);
        }
        if let Some(email) = subject.name.as_deref().filter(|name| is_email(name)) {
            details.add(Field::Email, "", email);
        }
        details
    }

    /// The whole name, or else its parts joined, with the cells that it came from.
    fn name(&self) -> (Option<String>, Vec<&'a Cell>) {
        if let Some(cell) = self.cell(Field::Name) {
            return (Some(cell.text.clone()), vec![cell]);
        }
        let parts = [Field::FirstName, Field::MiddleName, Field::LastName];
        let cells: Vec<_> = parts.into_iter().filter_map(|field| self.cell(field)).collect();
        let texts: Vec<_> = cells.iter().map(|cell| cell.text.as_str()).collect();
        (join_name(&texts), cells)
    }

    /// Address books and CRMs have many people of whom only an email, a company or a phone number is known.
    fn stand_in_for_name(&self) -> Option<String> {
        for field in [Field::Email, Field::Company, Field::Phone] {
            if let Some(cell) = self.cells(field).into_iter().find(|cell| !is_placeholder(&cell.text)) {
                return several_values(&cell.text).next().map(|value| excerpt(value, NAME_LIMIT));
            }
        }
        let id = *self.cells(Field::Id).first()?;
        Some(excerpt(&format!("{} {}", self.heading(id), id.text), NAME_LIMIT))
    }

    /// The row's URL. A person's own profile outranks a site that their colleagues may share.
    fn link(&mut self, has_name: bool) -> Option<Link<'a>> {
        let profile = self.own_profile();
        if let Some(cell) = self.cell(Field::Url) {
            let link = self.required_link(cell)?;
            let is_outranked = link.page.kind == PageKind::Site && has_name && profile.is_some();
            return if is_outranked { profile } else { Some(link) };
        }
        // In a list of posts, a row without one is about the person, who goes by their name.
        if self.table.columns.has(Field::Url) && has_name {
            return self.linked_text();
        }
        if profile.is_some() {
            return profile;
        }
        // A list with first and last names is a list of people, and its websites are their companies'.
        let lists_people = has_name && self.cell(Field::Name).is_none();
        let cells: Vec<_> = [Field::Website, Field::Profile].into_iter().filter_map(|field| self.cell(field)).collect();
        if !lists_people && let Some(mut link) = cells.iter().find_map(|cell| Link::of(cell)) {
            link.page.kind = PageKind::Site;
            return Some(link);
        }
        match cells.first() {
            Some(cell) if !has_name => self.required_link(cell),
            _ => self.linked_text(),
        }
    }

    /// The page in the column for profiles unless that is a company's, or else a LinkedIn profile among the websites.
    pub(super) fn own_profile(&self) -> Option<Link<'a>> {
        let stated = self.cell(Field::Profile).and_then(Link::of);
        if let Some(link) = stated.filter(|link| !link.page.is_linkedin_company()) {
            return Some(link);
        }
        for cell in [self.cells(Field::Website), self.cells(Field::OtherUrl)].concat() {
            let mut links = several_values(&cell.text).filter_map(|url| Link::new(cell, url));
            if let Some(link) = links.find(|link| link.page.is_linkedin_profile()) {
                return Some(link);
            }
        }
        None
    }

    /// The link that a title or a name is, or has.
    fn linked_text(&mut self) -> Option<Link<'a>> {
        let mut cells = [Field::Title, Field::Name].into_iter().filter_map(|field| self.cell(field));
        let cell = cells.find(|cell| cell.url().is_some())?;
        self.required_link(cell)
    }

    fn required_link(&mut self, cell: &'a Cell) -> Option<Link<'a>> {
        let url = cell.url().unwrap_or(&cell.text);
        self.within(cell, url, URL_LIMIT)?;
        match Place::parse(url) {
            Ok(place) => Some(Link { cell, url, page: Page::new(place) }),
            Err(error) if self.table.columns.field(cell.column) == Field::Url => {
                self.refuse_or_reassign(cell, error);
                None
            }
            Err(error) => {
                self.refuse(cell, error);
                None
            }
        }
    }

    /// Whether a cell in a column of URLs shows text of its own over a link.
    fn is_link_label(&self, cell: &Cell) -> bool {
        let field = self.table.columns.field(cell.column);
        cell.link.is_some() && matches!(field, Field::Url | Field::Profile | Field::Website)
    }
}

/// Whether a text only spells a link out, perhaps without its scheme or its last slash.
pub fn is_spelled_in(link: &str, text: &str) -> bool {
    let scheme = link.trim_end_matches('/').strip_suffix(text.trim_end_matches('/'));
    scheme.is_some_and(|scheme| ["", "http://", "https://", "mailto:"].contains(&scheme))
}
