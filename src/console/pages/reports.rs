//! Reports: a span of days against the one before, and which outreach got replies and revenue.

use chrono::{NaiveDate, TimeDelta, Weekday};
use futures_util::future::join;
use maud::{Markup, html};
use serde_json::json;

use super::all_time;
use crate::console::charts::{self, Week};
use crate::console::controls::{Field, project_field};
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::{self, reports};
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::console::words::{self, whole};
use crate::domain::figures::money;
use crate::domain::report::rows::Row;
use crate::domain::report::span::Span;
use crate::domain::report::{Grouping, OutcomeSum};
use crate::domain::time::today;
use crate::error::{Error, Result};
use crate::tools::get_briefing::{self, GetBriefing};
use crate::tools::get_overview::{DEFAULT_DAYS, GetOverview, Output};
use crate::web::explain;

const OFFERED_DAYS: [i64; 4] = [7, DEFAULT_DAYS, 91, 365];
const MAX_WEEKS: i64 = 53;
const ROWS: usize = 15;

pub struct Reports;

impl Page for Reports {
    const SECTION: Section = frame::REPORTS;
    const KEEPS: &[&str] = &["since", "until"];
    /// A span that is refused leaves the rest of the page, so that another can be chosen.
    type Data = (Result<Output>, get_briefing::Output);

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        let (overview, briefing) = join(overview(request), request.call::<GetBriefing>(json!({ "limit": 1 }))).await;
        match overview {
            Err(error) if error.status >= 500 => Err(error),
            overview => Ok((overview, briefing?)),
        }
    }

    fn render(view: &View, (overview, briefing): &Self::Data) -> Markup {
        html! {
            (parts::heading("Reports", "How it is going, what gets replies, and what it earned.", html! {}))
            (choose_span(view, overview.as_ref().ok().map(|overview| overview.span)))
            @match overview {
                Ok(overview) => (report(view, overview)),
                Err(error) => (refusal(view, error)),
            }
            (all_time::card(view, briefing))
        }
    }
}

async fn overview(request: &PageRequest) -> Result<Output> {
    let mut arguments = request.query.arguments(Reports::KEEPS);
    arguments["limit"] = ROWS.into();
    if request.query.given("since").is_none()
        && let Ok(last_day) = request.query.get("until").parse()
    {
        arguments["since"] = first_of(DEFAULT_DAYS, last_day).to_string().into();
    }
    request.call::<GetOverview>(arguments).await
}

/// The first of so many days that end on `last_day`.
fn first_of(days: i64, last_day: NaiveDate) -> NaiveDate {
    last_day.checked_sub_signed(TimeDelta::days(days - 1)).unwrap_or(last_day)
}

fn choose_span(view: &View, span: Option<Span>) -> Markup {
    let today = today(view.calendar.now, view.calendar.zone);
    let [since, until] = match span {
        Some(span) => [span.since, span.until].map(|day| day.to_string()),
        None => ["since", "until"].map(|name| view.request.query.get(name).to_owned()),
    };
    html! {
        div.row.apart.span {
            nav.row.clicks aria-label="Recent days" {
                @for days in OFFERED_DAYS {
                    @let first = first_of(days, today).to_string();
                    @let is_shown = since == first && until == today.to_string();
                    a.button.slim.lead[is_shown] href=(view.link(frame::REPORTS.path, &[("since", &first)]))
                        aria-current=[is_shown.then_some("true")] { (days) " days" }
                }
            }
            form.inline action=(frame::REPORTS.path) {
                (project_field(view))
                (Field::filter(view, "From", "since").showing(&since).date())
                (Field::filter(view, "To", "until").showing(&until).date())
                button { "Show" }
            }
        }
    }
}

fn refusal(view: &View, error: &Error) -> Markup {
    let offered = |name| error.details.get(name).and_then(|day| day.as_str());
    html! {
        p.notice.warn role="alert" {
            (explain::error(error))
            @if let (Some(since), Some(until)) = (offered("since"), offered("until")) {
                " " a href=(view.link(frame::REPORTS.path, &[("since", since), ("until", until)])) { "Show that span" }
            }
        }
    }
}

fn report(view: &View, overview: &Output) -> Markup {
    let names = |rows: &[Row]| rows.iter().map(|row| row.name.clone()).collect::<Vec<_>>();
    let by =
        |title: &str, by, rows| html! { section.card { div.top { h2 { (title) } } (reports::rates(view, by, rows)) } };
    html! {
        (totals(view, overview))
        @if overview.channels.is_empty() {
            div.card { (parts::empty("No one was first contacted in these days", "Try a longer span.")) }
        } @else {
            section.card.stack {
                div.row.apart { h2 { "By week of first contact" } (charts::weeks_legend()) }
                (charts::weeks(&weeks(overview)))
            }
            p.muted.small {
                "Below are those first contacted in these days, and where they are now. The dot is the reply rate so \
                 far. The band is its 95% interval, which narrows as you contact more people."
            }
            (by("By channel", Grouping::Channel, &overview.channels))
            @if names(&overview.communities) != names(&overview.channels) {
                (by("By community", Grouping::Community, &overview.communities))
            }
            @if reports::has_variants(&overview.variants) { (by("By variant", Grouping::Variant, &overview.variants)) }
        }
    }
}

fn totals(view: &View, Output { span, totals, previous, .. }: &Output) -> Markup {
    let outcomes = totals.outcomes_beside(previous);
    let before = span.previous();
    html! {
        section.card {
            div.top { h2 { "What occurred" } }
            p.muted.small { (days(*span)) ", against " (days(before)) "." }
            dl.figures.large.compared {
                @for (name, now, before) in totals.counts_beside(previous) {
                    div { dt { (name) } dd { (whole(now)) small { (whole(before)) " before" } } }
                }
            }
            @if !outcomes.is_empty() {
                table {
                    thead { tr { th { "Outcome" } th.number { "These days" } th.number { "Before" } } }
                    tbody {
                        @for (kind, sums) in view.first_of(&outcomes) {
                            tr { td { (view.text(kind)) } @for sum in sums { td.number { (outcome(view, *sum)) } } }
                        }
                    }
                }
            }
        }
    }
}

fn days(span: Span) -> String {
    format!("{} to {}", span.since.format("%-d %b %Y"), span.until.format("%-d %b %Y"))
}

fn outcome(view: &View, sum: Option<&OutcomeSum>) -> Markup {
    let Some(OutcomeSum { count, value, unit, .. }) = sum else { return html! { "0" } };
    let is_money = unit.as_deref().and_then(money::currency).is_some();
    let value = value.as_ref().filter(|value| is_money || words::float(value) != 0.0);
    html! {
        (whole(*count))
        @if let Some(value) = value { " for " strong { (reports::amount(view, value, unit.as_deref())) } }
    }
}

/// The span's last weeks, the oldest first, with those in which nobody was contacted.
fn weeks(overview: &Output) -> Vec<Week> {
    let Span { since, until, .. } = overview.span;
    let first_monday = since.max(first_of(7 * (MAX_WEEKS - 1), until)).week(Weekday::Mon).first_day();
    let week = |monday: NaiveDate| {
        let row = overview.weeks.iter().find(|row| row.name == monday.to_string());
        Week {
            label: monday.max(since).format("%-d %b").to_string(),
            contacted: row.map_or(0, |row| row.contacted),
            replied: row.map_or(0, |row| row.replied),
        }
    };
    first_monday.iter_weeks().take_while(|monday| *monday <= until).map(week).collect()
}
