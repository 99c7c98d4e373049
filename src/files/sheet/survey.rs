//! What a first look over a sheet's values shows: what each column is like, and how its dates are written.

use std::collections::BTreeMap;

use super::header::Header;
use super::identity::PageKind;
use super::line::Line;
use super::{DateOrder, Field, Location, Options, SheetError, Status, dates, statuses, words};
use crate::domain::place::Place;

const DATE_FIELDS: [Field; 2] = [Field::LastContact, Field::Followup];

/// How many of a column's cells are of each sort.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub filled: usize,
    pub stages: usize,
    pub jobs: usize,
    pub unsubscribed: usize,
    /// Addresses of anything but a person's profile.
    pub pages: usize,
}

/// One table's tallies, by column.
pub type Tallies = BTreeMap<usize, Tally>;

pub fn count_line(tallies: &mut Tallies, header: &Header, line: &Line, options: &Options) {
    for cell in &line.cells {
        let tally = tallies.entry(cell.column).or_default();
        tally.filled += 1;
        tally.unsubscribed += usize::from(statuses::is_unsubscribed(&cell.text));
        let Some(guess) = header.guesses.get(&cell.column) else { continue };
        match guess.field {
            Field::Stage => {
                let status = statuses::read(&cell.text, &options.choices);
                tally.stages += usize::from(status.is_some_and(|status| status != Status::NoStage));
            }
            Field::Title => {
                tally.jobs += usize::from(words::is_job(&cell.text));
                tally.pages += usize::from(cell.url().is_some());
            }
            // One page settles what the column is, so the rest of its URLs need not be parsed.
            Field::Url if tally.pages == 0 => {
                let place = Place::parse(cell.url().unwrap_or(&cell.text));
                tally.pages += usize::from(place.is_ok_and(|place| PageKind::of(&place) != PageKind::Profile));
            }
            _ => {}
        }
    }
}

/// The order of day and month for each field that needs one.
pub type DateOrders = BTreeMap<Field, DateOrder>;

/// What the dates of each field show about their order.
#[derive(Default)]
pub struct DateSurvey(BTreeMap<Field, Evidence>);

#[derive(Default)]
struct Evidence {
    day_first: bool,
    month_first: bool,
    /// The first date that can be read both ways.
    ambiguous: Option<Location>,
}

impl DateSurvey {
    pub fn add_line(&mut self, sheet: Option<&str>, header: &Header, line: &Line, options: &Options) {
        for field in DATE_FIELDS {
            let Some(cell) = header.cell(line, field) else { continue };
            let evidence = self.0.entry(field).or_default();
            let day_first = dates::parse(&cell.text, DateOrder::DayFirst, options);
            let month_first = dates::parse(&cell.text, DateOrder::MonthFirst, options);
            match (day_first, month_first) {
                (Ok(_), Err(_)) => evidence.day_first = true,
                (Err(_), Ok(_)) => evidence.month_first = true,
                (Ok(one), Ok(other)) if one != other && evidence.ambiguous.is_none() => {
                    evidence.ambiguous = Some(Location::new(sheet, line.number, cell, header.heading(cell.column)));
                }
                _ => {}
            }
        }
    }

    pub fn orders(self, chosen: Option<DateOrder>) -> Result<DateOrders, SheetError> {
        if let Some(order) = chosen {
            return Ok(DATE_FIELDS.into_iter().map(|field| (field, order)).collect());
        }
        let mut orders = DateOrders::new();
        for (field, evidence) in self.0 {
            let Some(ambiguous) = evidence.ambiguous else { continue };
            let order = match (evidence.day_first, evidence.month_first) {
                (true, false) => DateOrder::DayFirst,
                (false, true) => DateOrder::MonthFirst,
                _ => return Err(SheetError::AmbiguousDate(Box::new(ambiguous))),
            };
            orders.insert(field, order);
        }
        Ok(orders)
    }
}
