//! A row's note, and how it is cut down when a wide export has more than a note can hold.
//!
//! Only the lines made from other columns are ever cut, and the report counts each cut.

use std::collections::HashSet;

use super::{NOTE_LIMIT, Report};
use crate::domain::text::excerpt;

/// In a note that is too long, each line is first shortened to this many characters.
const SHORT_LINE: usize = 200;

#[derive(Debug)]
pub struct Note {
    /// The cell in the column for notes.
    pub own_text: Option<String>,
    /// In the order of their columns.
    pub lines: Vec<NoteLine>,
}

#[derive(Debug)]
pub struct NoteLine {
    /// `Heading: value`.
    pub text: String,
    pub origin: Origin,
    pub worth: Worth,
    /// Where its column is in the report. `None` once it has been counted there as cut.
    pub report_index: Option<usize>,
}

/// All but a leftover stay in the note only if they don't become the opportunity's URL, contact or title.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Url,
    Name,
    LinkLabel,
    Leftover,
}

/// Which lines are kept first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Worth {
    /// From a column that is understood, such as the email by which a later import knows the person again.
    Essential,
    Words,
    /// A number, a date, a yes or a no.
    Figures,
}

impl Worth {
    /// How far such lines may fill a note that is being cut. The rest is left for later imports.
    fn limit(self) -> usize {
        match self {
            Self::Essential => NOTE_LIMIT - 100,
            Self::Words | Self::Figures => NOTE_LIMIT - 500,
        }
    }
}

impl Note {
    pub fn bytes(&self) -> usize {
        self.parts().map(str::len).sum()
    }

    pub fn into_text(self) -> Option<String> {
        let parts: Vec<_> = self.parts().collect();
        (!parts.is_empty()).then(|| parts.join("\n"))
    }

    fn parts(&self) -> impl Iterator<Item = &str> {
        self.own_text.as_deref().into_iter().chain(self.lines.iter().map(|line| line.text.as_str()))
    }

    /// Cuts a note that is too long by itself. What is kept depends on the row alone, so a second import knows the row.
    pub fn fit_alone(&mut self, report: &mut Report) {
        let length_with_breaks: usize = self.parts().map(|part| part.chars().count() + 1).sum();
        if length_with_breaks <= NOTE_LIMIT + 1 {
            return;
        }
        for line in &mut self.lines {
            if line.text.chars().count() > SHORT_LINE {
                line.text = excerpt(&line.text, SHORT_LINE);
                line.count_as_cut(report);
            }
        }
        let mut room = Room::default();
        room.take(self.own_text.as_deref().unwrap_or_default());
        self.keep_what_fits(&mut room, report);
    }

    fn keep_what_fits(&mut self, room: &mut Room, report: &mut Report) {
        let mut order: Vec<_> = (0..self.lines.len()).collect();
        order.sort_by_key(|index| self.lines[*index].worth);
        let mut left_out = HashSet::new();
        for index in order {
            let line = &mut self.lines[index];
            let cost = room.cost(&line.text);
            if cost == 0 || room.used + cost <= line.worth.limit() {
                room.take(&line.text);
            } else {
                line.count_as_cut(report);
                left_out.insert(index);
            }
        }
        let lines = std::mem::take(&mut self.lines).into_iter().enumerate();
        self.lines = lines.filter(|(index, _)| !left_out.contains(index)).map(|(_, line)| line).collect();
    }
}

impl NoteLine {
    fn count_as_cut(&mut self, report: &mut Report) {
        if let Some(index) = self.report_index.take() {
            report.columns[index].cut += 1;
        }
    }
}

/// Cuts the notes of all the rows for one opportunity, if they don't fit beside the `fixed` texts that it will hold.
pub fn fit_together(notes: &mut [&mut Note], fixed: &[String], report: &mut Report) {
    let mut room = Room::default();
    for text in fixed.iter().chain(notes.iter().filter_map(|note| note.own_text.as_ref())) {
        room.take(text);
    }
    let mut uncut = room.clone();
    for line in notes.iter().flat_map(|note| &note.lines) {
        uncut.take(&line.text);
    }
    if uncut.used <= NOTE_LIMIT + 1 {
        return;
    }
    // The order of the rows in the sheet must not decide what is kept.
    notes.sort_by(|a, b| a.parts().cmp(b.parts()));
    for note in notes {
        note.keep_what_fits(&mut room, report);
    }
}

/// The length of a note that grows as an import makes it grow: a line that it has already is not added again.
#[derive(Clone, Default)]
struct Room {
    lines: HashSet<String>,
    /// In characters, with a line break after each line.
    used: usize,
}

impl Room {
    fn cost(&self, text: &str) -> usize {
        let new_lines = text.lines().filter(|line| !self.lines.contains(line.trim()));
        new_lines.map(|line| line.chars().count() + 1).sum()
    }

    fn take(&mut self, text: &str) {
        self.used += self.cost(text);
        self.lines.extend(text.lines().map(|line| line.trim().to_owned()));
    }
}
