//! What is known of a table by the time that its rows are read.

use std::collections::BTreeMap;

use super::columns::Columns;
use super::header::Header;
use super::survey::DateOrders;

/// The rows under one header. A sheet may have several tables, one below the other.
pub struct Table<'a> {
    /// Named only in a workbook that has several.
    pub sheet: Option<&'a str>,
    pub header: &'a Header,
    pub columns: Columns,
    pub date_orders: &'a DateOrders,
    /// Where each column is in the report's list.
    pub report_indexes: BTreeMap<usize, usize>,
}
