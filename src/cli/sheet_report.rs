//! How a sheet was read, worded for the terminal.

use super::output::plain;
use crate::domain::text::excerpt;
use crate::files::sheet::{ColumnReport, Field, NoticeKind, Report};

const SHOWN_CHARACTERS: usize = 80;

const NOTICE_TITLES: [(NoticeKind, &str); 3] = [
    (NoticeKind::KeptApart, "Kept apart from someone else with the same name or URL:"),
    (NoticeKind::Recognized, "Known already under another name or URL:"),
    (NoticeKind::MaybeShared, "Check these, since their opportunity may be someone else's too:"),
];

pub fn lines(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    let mut add_section = |title: &str, items: Vec<String>| {
        if !items.is_empty() {
            lines.push(title.to_owned());
            lines.extend(items.iter().map(|item| format!("  {}", plain(item))));
        }
    };
    add_section("Columns (change one with --column \"HEADING=FIELD\"):", columns(report));
    add_section("Stages (change one with --stage \"WORD=STAGE\"):", stages(report));
    add_section("Shortened or left out, since a note holds 2000 characters:", cuts(report));
    for (kind, title) in NOTICE_TITLES {
        let notices = report.people.iter().filter(|notice| notice.kind == kind);
        add_section(title, notices.map(|it| format!("{}: {} → {}", it.at, it.name, it.opportunity)).collect());
    }
    let without_person = report.rows_without_person.iter().map(ToString::to_string);
    add_section("Left out, since they name nobody:", without_person.collect());
    lines
}

/// An export may have hundreds of columns, so those that give no field share a line.
fn columns(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    let mut others = Vec::new();
    let mut empty = Vec::new();
    for column in &report.columns {
        match column.field {
            Field::Other if column.filled == 0 => empty.push(name(column)),
            Field::Other => others.push(name(column)),
            field if is_also_noted(field) => lines.push(format!("{} → {field}, in the note", name(column))),
            field => lines.push(format!("{} → {field}", name(column))),
        }
    }
    if !others.is_empty() {
        lines.push(format!("Into the note: {}", others.join(", ")));
    }
    if !empty.is_empty() {
        lines.push(format!("Empty: {}", empty.join(", ")));
    }
    lines
}

/// An opportunity has no field of its own for these.
fn is_also_noted(field: Field) -> bool {
    matches!(
        field,
        Field::Email
            | Field::Phone
            | Field::Company
            | Field::Id
            | Field::JobTitle
            | Field::OtherUrl
            | Field::NameSuffix
    )
}

fn stages(report: &Report) -> Vec<String> {
    let mut lines = Vec::new();
    for word in &report.stages {
        let stage = word.stage.map_or("not understood".to_owned(), |stage| stage.to_string());
        lines.push(format!("{} → {stage} ({})", excerpt(&word.word, SHOWN_CHARACTERS), rows(word.rows)));
    }
    lines
}

fn cuts(report: &Report) -> Vec<String> {
    let cut = report.columns.iter().filter(|column| column.cut > 0);
    cut.map(|column| format!("{} ({})", name(column), rows(column.cut))).collect()
}

fn name(column: &ColumnReport) -> String {
    let heading = match &column.heading {
        Some(heading) => excerpt(heading, SHOWN_CHARACTERS),
        None => format!("Column {}", column.column),
    };
    match &column.sheet {
        Some(sheet) => format!("{sheet}: {heading}"),
        None => heading,
    }
}

fn rows(count: usize) -> String {
    if count == 1 { "1 row".to_owned() } else { format!("{count} rows") }
}
