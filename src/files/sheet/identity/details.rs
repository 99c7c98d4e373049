//! The details that tell people of one name apart: emails, ids, phone numbers, companies and pages.

use std::collections::BTreeSet;

use super::page::{Page, PageKind};
use crate::domain::people::email::is_placeholder;
use crate::domain::place::Place;
use crate::domain::text::folded;
use crate::files::sheet::{Field, statuses, words};

/// Shorter runs of digits are extensions or placeholders.
const MIN_PHONE_DIGITS: usize = 6;
/// Only this many last digits are compared, since a number is written with or without its country's prefix.
const COMPARED_PHONE_DIGITS: usize = 9;
/// Words that people add to a company's name or leave off.
const COMPANY_FORMS: [&str; 11] = ["the", "inc", "llc", "ltd", "limited", "co", "corp", "gmbh", "ag", "plc", "pty"];
/// The suffixes that tell a father from his son. One person may have several others, such as "PhD" and "MBA".
const GENERATIONS: [&str; 5] = ["jr", "sr", "ii", "iii", "iv"];

/// In the order in which they are tried for a nickname.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// Given beside a name that lacks it.
    LastName,
    Generation,
    Company,
    Email,
    Phone,
    /// With its heading, since ids from two products can't be compared.
    Id(String),
    /// With its platform, since one person may have a profile on each.
    Profile(String),
    Page,
}

/// Sorted by kind and value. Every row of a sheet has one of these, and a list takes far less memory than a map.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Details(Vec<Detail>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Detail {
    kind: Kind,
    /// The value in the form in which it is compared.
    compared: String,
    shown: String,
}

/// What the details of two people who have one name say about them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Different,
    /// They have no kind of detail in common.
    Unknown,
    /// They share a company or a site, and nothing tells them apart.
    Likely,
    Same,
}

impl Details {
    /// Takes what a cell, or a line of a stored note, says about the person.
    pub fn add(&mut self, field: Field, heading: &str, text: &str) {
        let text = text.chars().map(words::narrow).collect::<String>();
        if words::is_none(&text) || is_rounded_number(&text) {
            return;
        }
        // A spreadsheet may write a whole number, such as an id or a phone number, as 101.0.
        let text = text.strip_suffix(".0").unwrap_or(&text);
        match field {
            Field::LastName => self.insert(Kind::LastName, folded(text), text),
            Field::NameSuffix if GENERATIONS.contains(&words::key(text).as_str()) => {
                self.insert(Kind::Generation, words::key(text), text);
            }
            Field::Company => self.add_company(text),
            Field::Email => self.add_emails(text),
            Field::Phone => self.add_phones(text),
            Field::Id => self.add_id(heading, text),
            Field::Url | Field::Profile | Field::Website | Field::OtherUrl => {
                for place in several_values(text).filter_map(|url| Place::parse(url).ok()) {
                    self.add_page(&Page::new(place));
                }
            }
            _ => {}
        }
    }

    pub fn add_page(&mut self, page: &Page) {
        let kind = match page.kind {
            PageKind::Profile => Kind::Profile(page.place.channel.clone()),
            PageKind::Site | PageKind::Post => Kind::Page,
        };
        let address = page.place.url.split_once("://").map_or(&*page.place.url, |(_, address)| address);
        self.insert(kind, page.place.identity(), address.trim_start_matches("www.").trim_end_matches('/'));
    }

    fn add_company(&mut self, text: &str) {
        // Notion writes a related page as "Acme (https://www.notion.so/…)".
        let name = text.split_once(" (http").map_or(text, |(name, _)| name);
        let mut words = words::split(&folded(name));
        words.retain(|word| !COMPANY_FORMS.contains(&word.as_str()));
        self.insert(Kind::Company, words.concat(), name);
    }

    fn add_emails(&mut self, text: &str) {
        let parts = text.split(|c: char| c.is_whitespace() || ",;:<>()".contains(c));
        for email in parts.filter(|part| part.contains('@') && !is_placeholder(part)) {
            self.insert(Kind::Email, email.to_lowercase(), email);
        }
    }

    fn add_phones(&mut self, text: &str) {
        for number in several_values(text).flat_map(|value| value.split([',', ';'])) {
            let digits: String = number.chars().filter(char::is_ascii_digit).collect();
            if digits.len() >= MIN_PHONE_DIGITS {
                let end = &digits[digits.len().saturating_sub(COMPARED_PHONE_DIGITS)..];
                self.insert(Kind::Phone, end.to_owned(), number);
            }
        }
    }

    fn add_id(&mut self, heading: &str, text: &str) {
        // A column headed "Twitter" may only say whether the person is there.
        let is_yes_or_no = text.contains(char::is_alphabetic) && statuses::is_yes(text).is_some();
        if is_yes_or_no {
            return;
        }
        // A handle is written as "@ann" or as the address of its profile.
        let last_part = text.trim_end_matches('/').rsplit('/').next().unwrap_or(text);
        let id = last_part.trim_start_matches('@');
        self.insert(Kind::Id(words::key(heading)), id.to_lowercase(), id);
    }

    fn insert(&mut self, kind: Kind, compared: String, shown: &str) {
        if let Err(place) = self.position(&kind, &compared)
            && !compared.is_empty()
        {
            let shown = shown.split_whitespace().collect::<Vec<_>>().join(" ");
            self.0.reserve_exact(1);
            self.0.insert(place, Detail { kind, compared, shown });
        }
    }

    /// Where this detail is, or else where it would go.
    fn position(&self, kind: &Kind, compared: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|detail| (&detail.kind, detail.compared.as_str()).cmp(&(kind, compared)))
    }

    fn by_kind(&self) -> impl Iterator<Item = &[Detail]> {
        self.0.chunk_by(|one, next| one.kind == next.kind)
    }

    pub fn extend(&mut self, other: &Self) {
        for detail in &other.0 {
            self.insert(detail.kind.clone(), detail.compared.clone(), &detail.shown);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn kinds(&self) -> usize {
        self.by_kind().count()
    }

    pub fn emails(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|detail| detail.kind == Kind::Email).map(|detail| &detail.compared)
    }

    pub fn has_page(&self, page: &Page) -> bool {
        let identity = page.place.identity();
        self.0.iter().any(|detail| detail.compared == identity)
    }

    /// What is left to compare when it is in doubt whose page this is.
    pub fn without_page(&self, page: &Page) -> Self {
        let identity = page.place.identity();
        let other_kinds = self.by_kind().filter(|details| details.iter().all(|detail| detail.compared != identity));
        Self(other_kinds.flatten().cloned().collect())
    }

    /// What could stand in the brackets of a nickname, the best first.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|detail| detail.shown.as_str())
    }

    pub fn shares_an_id_with(&self, other: &Self) -> bool {
        self.agreements(other).any(|(kind, agrees)| agrees && matches!(kind, Kind::Id(_)))
    }

    pub fn compare(&self, other: &Self) -> Likeness {
        let mut agreeing = BTreeSet::new();
        let mut differing = BTreeSet::new();
        for (kind, agrees) in self.agreements(other) {
            if agrees {
                agreeing.insert(kind)
            } else {
                differing.insert(kind)
            };
        }
        // A family may share an email and a phone.
        if differing.contains(&Kind::Generation) {
            return Likeness::Different;
        }
        let is_account = |kind: &&Kind| matches!(kind, Kind::Id(_) | Kind::Profile(_));
        if agreeing.iter().any(is_account) || agreeing.contains(&Kind::Email) {
            return Likeness::Same;
        }
        // A phone number outlasts a job and its email, but a family or an office may share one.
        let is_colleague = agreeing.contains(&Kind::Company) && differing.contains(&Kind::Email);
        let is_someone_else = is_colleague || differing.iter().any(is_account) || differing.contains(&Kind::LastName);
        if agreeing.contains(&Kind::Phone) && !is_someone_else {
            return Likeness::Same;
        }
        if !differing.is_empty() {
            return Likeness::Different;
        }
        if agreeing.is_empty() { Likeness::Unknown } else { Likeness::Likely }
    }

    /// Each kind of detail that both have, and whether they have a value of it in common.
    fn agreements<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Kind, bool)> {
        let (fewer, more) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        fewer.by_kind().filter_map(move |details| {
            let kind = &details[0].kind;
            more.0.binary_search_by(|detail| detail.kind.cmp(kind)).ok()?;
            Some((kind, details.iter().any(|detail| more.position(kind, &detail.compared).is_ok())))
        })
    }
}

/// Excel saves a long number as 8.60257E+10, which many different ids and phone numbers then have in common.
fn is_rounded_number(text: &str) -> bool {
    (text.contains("E+") || text.contains("e+")) && text.replace(',', ".").parse::<f64>().is_ok()
}

/// Whether a text is one email address, and not a handle such as `@ann`.
pub fn is_email(text: &str) -> bool {
    let Some((user, host)) = text.split_once('@') else { return false };
    !user.is_empty() && host.contains('.') && !text.contains([' ', '/'])
}

/// Google Contacts puts several values in one cell, with ` ::: ` between them.
pub fn several_values(text: &str) -> impl Iterator<Item = &str> {
    text.split(":::").map(str::trim).filter(|value| !value.is_empty())
}
