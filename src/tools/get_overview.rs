//! For the console: a report with its rows in several groupings, from one read.

use schemars::JsonSchema;
use serde::Serialize;

use super::get_report::{self, Args};
use crate::calls::{AsQuery, Query, Reading, Spec, Tool};
use crate::domain::report::rows::{self, Row};
use crate::domain::report::span::Span;
use crate::domain::report::{self, Grouping, Totals};
use crate::domain::time;
use crate::error::Result;

/// A week is too short for a chart by week, and for most rates.
pub const DEFAULT_DAYS: i64 = 28;

pub struct GetOverview;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    #[serde(skip)]
    pub span: Span,
    pub totals: Totals,
    pub previous: Totals,
    pub channels: Vec<Row>,
    pub communities: Vec<Row>,
    pub variants: Vec<Row>,
    /// All of them, whatever the limit.
    pub weeks: Vec<Row>,
}

impl Tool for GetOverview {
    const SPEC: Spec = Spec::of_console_query("get_overview");
    type Kind = AsQuery;
    type Args = Args;
    type Output = Output;
}

impl Query for GetOverview {
    const READS_BY_ZONE: bool = true;

    fn is_heavy(_: &Args) -> bool {
        true
    }

    async fn answer(reading: &Reading<'_>, args: &Args) -> Result<Output> {
        let zone = reading.records.project.timezone;
        let default_span = Span::of_days(DEFAULT_DAYS, time::today(reading.now, zone), zone);
        let (span, activity) = get_report::read(reading, args, Some(default_span), &[Grouping::Community]).await?;
        Ok(Output {
            span,
            totals: report::totals(&activity, span),
            previous: report::totals(&activity, span.previous()),
            channels: rows::rows(&activity, span, Grouping::Channel, args.limit()),
            communities: rows::rows(&activity, span, Grouping::Community, args.limit()),
            variants: rows::rows(&activity, span, Grouping::Variant, args.limit()),
            weeks: rows::rows(&activity, span, Grouping::Week, usize::MAX),
        })
    }
}
