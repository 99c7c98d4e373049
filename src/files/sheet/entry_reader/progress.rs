//! How far a line's outreach has come: its stage, whether the person may be contacted, and its dates.

use chrono::{DateTime, Utc};

use super::EntryReader;
use crate::domain::opportunity::stage::Stage;
use crate::domain::time::LEEWAY;
use crate::files::sheet::line::Cell;
use crate::files::sheet::{DateOrder, Field, Status, dates, headings, statuses};

pub struct Progress {
    pub stage: Option<Stage>,
    pub do_not_contact: bool,
    /// Whether the stage says all that the main column of stages did. If not, that cell goes into the note.
    pub covers_main_cell: bool,
}

impl EntryReader<'_> {
    pub(super) fn progress(&mut self) -> Progress {
        let main_cell = self.cell(Field::Stage);
        let main = main_cell.and_then(|cell| self.status(cell));
        let all: Vec<_> = self.cells(Field::Stage).into_iter().filter_map(|cell| self.status(cell)).collect();
        if self.has_opted_out() || all.contains(&Status::DoNotContact) {
            // In growthlog's own export the stage is already what it should be.
            let exported = main.as_ref().and_then(stage_of).filter(|_| self.table.columns.is_own_export);
            // A customer who wants no mail is still a customer.
            let is_customer = all.contains(&Status::Stage(Stage::Converted));
            let stage = exported.unwrap_or(if is_customer { Stage::Converted } else { Stage::Dropped });
            let covers_main_cell = main == Some(Status::DoNotContact) || main == Some(Status::Stage(stage));
            return Progress { stage: Some(stage), do_not_contact: true, covers_main_cell };
        }

        // A CRM leaves a deal's stage or a lead's status as it was, and says in another column that it was won or lost.
        let stages: Vec<_> = main.iter().chain(&all).filter_map(stage_of).collect();
        let closed = stages.iter().find(|stage| !stage.is_open());
        if let (Some(cell), None, None) = (main_cell, main, closed) {
            let cause = self.options.interface.unknown_stage(&cell.text);
            self.refuse_or_reassign(cell, cause);
        }
        let stage = closed.or(stages.first()).copied();
        Progress { stage, do_not_contact: false, covers_main_cell: stage.is_some() && main == stage.map(Status::Stage) }
    }

    fn status(&self, cell: &Cell) -> Option<Status> {
        statuses::read(&cell.text, &self.options.choices)
    }

    fn has_opted_out(&mut self) -> bool {
        let mut has_opted_out = self.cells(Field::Subscription).iter().any(|cell| self.has_left_the_list(cell));
        for cell in self.cells(Field::DoNotContact) {
            // Some sheets give the day on which the person opted out.
            let is_date = self.date_in_any_order(cell).is_ok();
            match statuses::is_yes(&cell.text) {
                Some(is_yes) => has_opted_out |= is_yes,
                None if is_date || self.status(cell) == Some(Status::DoNotContact) => has_opted_out = true,
                None => self.refuse_or_reassign(cell, "is neither yes nor no; write one of them"),
            }
        }
        has_opted_out
    }

    fn has_left_the_list(&self, cell: &Cell) -> bool {
        self.status(cell) == Some(Status::DoNotContact)
            || (headings::asks_if_subscribed(self.heading(cell)) && statuses::is_no(&cell.text))
    }

    pub(super) fn date(&mut self, field: Field) -> Option<DateTime<Utc>> {
        let cell = self.cell(field)?;
        let parsed = match self.table.date_orders.get(&field) {
            Some(order) => dates::parse(&cell.text, *order, self.options),
            None => self.date_in_any_order(cell),
        };
        match parsed {
            Ok(at) if field == Field::LastContact && at - self.options.now > LEEWAY => {
                self.refuse(cell, "is more than a day ahead; a planned contact belongs in a \"Follow-up\" column");
            }
            Ok(at) => return Some(at),
            Err(_) if self.date_in_any_order(cell).is_ok() => {
                self.refuse(cell, "has day and month the other way round than was asked for; write it like 2027-01-13");
            }
            Err(error) => self.refuse_or_reassign(cell, error),
        }
        None
    }

    fn date_in_any_order(&self, cell: &Cell) -> Result<DateTime<Utc>, dates::BadDate> {
        let day_first = dates::parse(&cell.text, DateOrder::DayFirst, self.options);
        day_first.or_else(|_| dates::parse(&cell.text, DateOrder::MonthFirst, self.options))
    }
}

fn stage_of(status: &Status) -> Option<Stage> {
    match status {
        Status::Stage(stage) => Some(*stage),
        Status::DoNotContact | Status::NoStage => None,
    }
}
