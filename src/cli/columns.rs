//! Rows of text in aligned columns, for the pages of `today` and `report`. `numeric` lists those that align right.

use comfy_table::{CellAlignment, ColumnConstraint, Row, Table, Width, presets};

use super::output::plain;

/// In columns of the terminal, of which a Chinese character takes two.
const WIDEST_CELL: u16 = 56;

/// No lines if there are no rows.
pub fn headed(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>, numeric: &[usize]) -> Vec<String> {
    let rows: Vec<_> = [headings.iter().map(|&it| it.to_owned()).collect()].into_iter().chain(rows).collect();
    if rows.len() > 1 { columns(rows, numeric) } else { Vec::new() }
}

/// One line for each row.
pub fn columns(rows: impl IntoIterator<Item = Vec<String>>, numeric: &[usize]) -> Vec<String> {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_truncation_indicator("…");
    for cells in rows {
        let mut row = Row::from(cells.iter().map(|cell| plain(cell)));
        row.max_height(1);
        table.add_row(row);
    }
    for (number, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2)).set_constraint(ColumnConstraint::UpperBoundary(Width::Fixed(WIDEST_CELL)));
        // A cell is then cut where it is full, and not at the space before.
        column.set_delimiter('\n');
        column.set_cell_alignment(if numeric.contains(&number) { CellAlignment::Right } else { CellAlignment::Left });
    }
    table.trim_fmt().lines().map(str::to_owned).collect()
}
