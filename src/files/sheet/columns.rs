//! Decides which field each column of a table holds, from its heading, the other headings and its values.

use std::collections::BTreeMap;

use super::Field;
use super::header::Header;
use super::headings::{self, Certainty};
use super::line::{Cell, Line};
use super::survey::{Tallies, Tally};
use super::words::key;

/// The fields that only one column can give. Other columns with a heading for them go into the note.
const SINGLE_FIELDS: [Field; 11] = [
    Field::Url,
    Field::Profile,
    Field::Website,
    Field::Name,
    Field::FirstName,
    Field::MiddleName,
    Field::LastName,
    Field::Title,
    Field::Channel,
    Field::LastContact,
    Field::Followup,
];

/// The headings by which growthlog's own export is known, and those of its columns that stay out of the note.
const EXPORT_HEADINGS: [&str; 5] = ["id", "events", "created_at", "next_followup_at", "last_action_at"];
const EXPORT_BOOKKEEPING: [&str; 8] =
    ["id", "events", "created_at", "merged", "author", "community", "variant", "also_known_as"];

pub struct Columns {
    /// A column that is not here is [`Field::Other`].
    fields: BTreeMap<usize, Field>,
    /// The one column that gives each single field, the stage, and the note's own text.
    main: BTreeMap<Field, usize>,
    pub is_own_export: bool,
}

impl Columns {
    pub fn decide(header: &Header, tallies: &Tallies) -> Self {
        let is_own_export = EXPORT_HEADINGS.iter().all(|wanted| header.headings.values().any(|text| text == wanted));
        let fields = header.guesses.iter().map(|(column, guess)| (*column, guess.field)).collect();
        let mut columns = Self { fields, main: BTreeMap::new(), is_own_export };
        columns.keep_best_of_each(header);
        columns.choose_url(header);
        columns.choose_name(header);
        columns.choose_stage(header, tallies);
        columns.choose_note(header);
        columns.find_subscriptions(header, tallies);
        if is_own_export {
            columns.ignore_bookkeeping(header);
        } else if let Some(column) = columns.job_title_column(header, tallies) {
            columns.reassign(column, Field::JobTitle);
        }
        columns
    }

    pub fn field(&self, column: usize) -> Field {
        self.fields.get(&column).copied().unwrap_or(Field::Other)
    }

    pub fn has(&self, field: Field) -> bool {
        self.main.contains_key(&field)
    }

    pub fn is_main(&self, column: usize) -> bool {
        self.main.get(&self.field(column)) == Some(&column)
    }

    /// The line's cell in the main column for a field, if it has a value.
    pub fn cell<'a>(&self, line: &'a Line, field: Field) -> Option<&'a Cell> {
        line.cell(*self.main.get(&field)?).filter(|cell| cell.has_value_for(field))
    }

    /// The line's cells in all the columns for a field, if they have a value.
    pub fn cells<'a>(&self, line: &'a Line, field: Field) -> Vec<&'a Cell> {
        line.cells.iter().filter(|cell| self.field(cell.column) == field && cell.has_value_for(field)).collect()
    }

    fn reassign(&mut self, column: usize, field: Field) {
        if self.is_main(column) {
            self.main.remove(&self.field(column));
        }
        self.fields.insert(column, field);
    }

    fn keep_best_of_each(&mut self, header: &Header) {
        for (&column, guess) in &header.guesses {
            if !SINGLE_FIELDS.contains(&guess.field) {
                continue;
            }
            if header.best(guess.field) == Some((*guess, column)) {
                self.main.insert(guess.field, column);
            } else if guess.field == Field::Name {
                self.reassign(column, headings::beside_a_name(&header.headings[&column]));
            } else {
                self.reassign(column, Field::Other);
            }
        }
    }

    /// A heading that only ends in "URL", such as "Facebook Url", gives way to a better one for a profile or a website.
    fn choose_url(&mut self, header: &Header) {
        let Some((url, column)) = header.best(Field::Url) else { return };
        let is_weak = url.certainty == Certainty::ByEnding;
        let beaten_by_profile = header.best(Field::Profile).is_some_and(|(profile, profile_column)| {
            let comes_first = (profile.certainty, profile_column) < (url.certainty, column);
            let is_chosen_over_it = profile.certainty == Certainty::Chosen && url.certainty != Certainty::Chosen;
            is_chosen_over_it || (is_weak && (comes_first || self.has(Field::FirstName)))
        });
        let has_sure_website = header.best(Field::Website).is_some_and(|(site, _)| site.certainty <= Certainty::Sure);
        if beaten_by_profile || (is_weak && has_sure_website) {
            self.reassign(column, Field::Other);
        }
    }

    /// First and last names outrank a column such as "Nickname" or "Customer".
    fn choose_name(&mut self, header: &Header) {
        let Some((name, column)) = header.best(Field::Name) else { return };
        let heading = &header.headings[&column];
        if self.has(Field::FirstName) && name.certainty != Certainty::Chosen && !headings::is_whole_name(heading) {
            self.reassign(column, headings::beside_a_name(heading));
        }
    }

    /// The main column of stages is the best that has values. A "State" that holds Texas and Ohio is none at all.
    fn choose_stage(&mut self, header: &Header, tallies: &Tallies) {
        let mut candidates: Vec<_> = header.guesses.iter().filter(|(_, guess)| guess.field == Field::Stage).collect();
        candidates.sort_by_key(|(column, guess)| (**guess, **column));
        for (&column, guess) in candidates {
            let tally = tally_of(tallies, column);
            let is_credible = guess.certainty != Certainty::Tentative || 2 * tally.stages >= tally.filled;
            if !self.has(Field::Stage) && tally.filled > 0 && is_credible {
                self.main.insert(Field::Stage, column);
                continue;
            }
            let is_empty_but_sure = tally.filled == 0 && guess.certainty == Certainty::Sure;
            if tally.stages == 0 && !is_empty_but_sure && guess.certainty != Certainty::Chosen {
                self.reassign(column, Field::Other);
            }
        }
    }

    /// A column that is only chosen for the note keeps its heading there, so it is not the note's own text.
    fn choose_note(&mut self, header: &Header) {
        let mut candidates = Vec::new();
        for (&column, heading) in &header.headings {
            if self.field(column) == Field::Note
                && let Some(guess) = headings::common(heading)
                && guess.field == Field::Note
            {
                candidates.push((guess, column));
            }
        }
        if let Some((_, column)) = candidates.into_iter().min() {
            self.main.insert(Field::Note, column);
        }
    }

    /// Each mailing list has its own heading for who has left it, so the values must tell.
    fn find_subscriptions(&mut self, header: &Header, tallies: &Tallies) {
        for (&column, tally) in tallies {
            if tally.unsubscribed > 0 && self.field(column) == Field::Other && !header.is_chosen(column) {
                self.reassign(column, Field::Subscription);
            }
        }
    }

    fn ignore_bookkeeping(&mut self, header: &Header) {
        for (&column, heading) in &header.headings {
            if EXPORT_BOOKKEEPING.contains(&heading.as_str()) && !header.is_chosen(column) {
                self.reassign(column, Field::Ignore);
            }
        }
    }

    /// The column headed "Title", if the table lists people. In a list of posts it is the post's title.
    fn job_title_column(&self, header: &Header, tallies: &Tallies) -> Option<usize> {
        let (guess, column) = header.best(Field::Title)?;
        if guess.certainty == Certainty::Chosen || key(&header.headings[&column]) != "title" {
            return None;
        }
        let titles = tally_of(tallies, column);
        let urls = self.main.get(&Field::Url).map(|column| tally_of(tallies, *column)).unwrap_or_default();
        let has_names = self.has(Field::Name) || self.has(Field::FirstName) || self.has(Field::LastName);
        if !has_names || titles.pages + urls.pages > 0 {
            return None;
        }
        let describes_people = header.has_any(&[Field::FirstName, Field::Profile, Field::Company, Field::Email]);
        (describes_people || 2 * titles.jobs > titles.filled).then_some(column)
    }
}

fn tally_of(tallies: &Tallies, column: usize) -> Tally {
    tallies.get(&column).copied().unwrap_or_default()
}
