//! A report's rows and money.

use maud::{Markup, html};
use serde_json::Number;

use crate::console::view::View;
use crate::console::words::{self, counted, percent, whole};
use crate::console::{charts, frame};
use crate::domain::figures::OTHER;
use crate::domain::figures::channels::Comparison;
use crate::domain::figures::money::Money;
use crate::domain::report::Grouping;
use crate::domain::report::rows::{Row, UNKNOWN};

/// A longer amount may break, since it would push a table past the edge of a phone.
const LONGEST_UNBROKEN: usize = "12,345.00 USD".len();

/// An amount that stays on one line with its unit.
pub fn amount(view: &View, value: &Number, unit: Option<&str>) -> Markup {
    let written = view.text(&words::amount(value, unit));
    html! { span.unbroken[written.len() <= LONGEST_UNBROKEN] { (written) } }
}

/// "49.00 USD and 300.00 CNY".
pub fn money(view: &View, sums: &[Money]) -> Markup {
    html! {
        @for (index, sum) in sums.iter().enumerate() {
            @if index > 0 { " and " }
            (amount(view, &sum.value, Some(&sum.unit)))
        }
    }
}

/// What a page calls the row of those that have no channel, community or variant.
pub fn unnamed(by: Grouping) -> &'static str {
    match by {
        Grouping::Channel => "No channel",
        Grouping::Community => "No community",
        Grouping::Variant => "No variant",
        Grouping::Agent | Grouping::Week => "Unknown",
    }
}

pub fn has_variants(rows: &[Row]) -> bool {
    rows.iter().any(|row| row.name != UNKNOWN)
}

/// Each row's reply rate on one scale, with what came of it.
pub fn rates(view: &View, by: Grouping, rows: &[Row]) -> Markup {
    html! {
        div.channel.scale { (charts::interval_axis()) }
        ul.rows { @for row in rows { (rate(view, by, row)) } }
    }
}

fn rate(view: &View, by: Grouping, row: &Row) -> Markup {
    let class = match row.verdict {
        Comparison::Better => "good",
        Comparison::Worse => "warn",
        _ => "plain",
    };
    html! {
        li.channel {
            div {
                (name(view, by, &row.name))
                p.last {
                    @if row.contacted == 0 { "Came by themselves" } @else {
                        (whole(row.replied)) " of " (whole(row.contacted)) " replied"
                    }
                }
            }
            @if let (Some(rate), Some(interval @ [low, high])) = (row.reply_rate, row.reply_rate_interval) {
                (charts::interval(class, rate, interval))
                p.rate { strong { (percent(rate)) } span { (percent(low)) "–" (percent(high)) } }
            }
            div.verdict {
                @if row.contacted > 0 { span class={ "tag " (class) } { (row.verdict) } }
                p.last {
                    (whole(row.converted)) " converted"
                    @if let Some(days) = row.median_days_to_convert { (format!(", typically in {days:.1} days")) }
                }
                p.small {
                    @if !row.revenue.is_empty() { strong { (money(view, view.first_of(&row.revenue))) } " " }
                    @if row.customers > 0 { span.muted { (counted(row.customers, "customer")) } }
                }
            }
        }
    }
}

fn name(view: &View, by: Grouping, name: &str) -> Markup {
    let shown = match name {
        UNKNOWN => unnamed(by).to_owned(),
        OTHER => "All others".to_owned(),
        _ => view.text(name),
    };
    // The list's filter takes only a channel's own name.
    let can_be_listed = by == Grouping::Channel && shown == name;
    html! {
        @if can_be_listed {
            a.name href=(view.link(frame::OPPORTUNITIES.path, &[("channel", name)])) { (name) }
        } @else {
            p.name { (shown) }
        }
    }
}
