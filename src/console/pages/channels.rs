//! Channels' reply rates, with how sure each one is, and the outcomes.

use maud::{Markup, html};
use serde_json::json;

use crate::console::charts;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::console::words::{self, counted, percent, whole};
use crate::domain::figures::Attribution;
use crate::domain::figures::OTHER;
use crate::domain::figures::channels::{ChannelTotal, Verdict};
use crate::domain::figures::outcomes::OutcomeTotal;
use crate::error::Result;
use crate::tools::get_briefing::{GetBriefing, Output};

pub struct Channels;

impl Page for Channels {
    const SECTION: Section = frame::CHANNELS;
    type Data = Output;

    async fn read(request: &PageRequest) -> Result<Output> {
        request.call::<GetBriefing>(json!({ "limit": 1 })).await
    }

    fn render(view: &View, Output { channels, outcomes, .. }: &Output) -> Markup {
        html! {
            (parts::heading("Channels", "Where people answer, and how sure you can be of it.", html! {}))
            section.card {
                div.top { h2 { "Reply rate" } }
                @if channels.is_empty() {
                    (parts::empty("No one has been contacted yet", "Each channel appears with its first contact."))
                } @else {
                    p.muted.small {
                        "The dot is the rate so far. "
                        "The band is its 95% interval, which narrows as you contact more people."
                    }
                    div.channel.scale { (charts::interval_axis()) }
                    ul.rows { @for channel in channels { (row(view, channel)) } }
                }
            }
            @if !outcomes.is_empty() { (table(view, outcomes)) }
        }
    }
}

fn row(view: &View, total: &ChannelTotal) -> Markup {
    let class = match total.verdict {
        Verdict::Better => "good",
        Verdict::Worse => "warn",
        _ => "plain",
    };
    let (name, rate) = (view.text(&total.channel), total.reply_rate.zip(total.reply_rate_interval));
    html! {
        li.channel {
            div {
                // `other` is many channels, which no filter names.
                @if total.channel == OTHER || name != total.channel {
                    p.name { (name) }
                } @else {
                    a.name href=(view.link(frame::OPPORTUNITIES.path, &[("channel", &name)])) { (name) }
                }
                p.last { (whole(total.replied)) " of " (whole(total.contacted)) " replied" }
            }
            @if let Some((rate, interval @ [low, high])) = rate {
                (charts::interval(class, rate, interval))
                p.rate { strong { (percent(rate)) } span { (percent(low)) "–" (percent(high)) } }
            }
            div.verdict {
                span class={ "tag " (class) } { (total.verdict) }
                p.last {
                    (whole(total.converted)) " converted · "
                    (counted(total.clicks, "click")) " · " (counted(total.outcomes, "outcome"))
                }
            }
        }
    }
}

fn table(view: &View, outcomes: &[OutcomeTotal]) -> Markup {
    html! {
        section.card {
            div.top { h2 { "Outcomes" } }
            table {
                thead { tr { th { "Type" } th { "Source" } th.number { "Count" } th.number { "Value" } } }
                tbody {
                    @for outcome in outcomes {
                        tr {
                            td { (view.text(&outcome.kind)) }
                            td.muted {
                                @if outcome.attribution == Attribution::Direct { "A thread or link" } @else {
                                    "Unknown"
                                }
                            }
                            td.number { (whole(outcome.count)) }
                            td.number {
                                @match (&outcome.value, &outcome.unit) {
                                    (Some(value), Some(unit)) => (view.text(&words::amount(value, Some(unit)))),
                                    (Some(value), None) if words::float(value) != 0.0 => (words::amount(value, None)),
                                    _ => "–",
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
