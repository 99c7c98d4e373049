//! The end of the Reports page: the project's figures since its start, with what a span can't show, such as clicks.

use maud::{Markup, html};

use crate::console::parts::reports;
use crate::console::view::View;
use crate::console::words::{self, whole};
use crate::domain::figures::channels::ChannelTotal;
use crate::domain::figures::outcomes::OutcomeTotal;
use crate::domain::figures::{Attribution, OTHER};
use crate::domain::report::Grouping;
use crate::tools::get_briefing::Output;

pub fn card(view: &View, briefing: &Output) -> Markup {
    html! {
        @if !briefing.channels.is_empty() || !briefing.outcomes.is_empty() {
            section.card.stack {
                h2 { "Since the project began" }
                p.muted.small {
                    "These figures can be higher than those of any span above. They also count the imported leads "
                    "that had no date of last contact, which fall in no span."
                }
                @if !briefing.channels.is_empty() { (channels(view, &briefing.channels)) }
                @if !briefing.outcomes.is_empty() { (outcomes(view, &briefing.outcomes)) }
            }
        }
    }
}

fn channels(view: &View, channels: &[ChannelTotal]) -> Markup {
    html! {
        table {
            thead { tr { th { "Channel" } th.number { "Replied" } th.number { "Clicks" } th.number { "Outcomes" } } }
            tbody {
                @for total in channels {
                    tr {
                        td { (channel_name(view, &total.channel)) }
                        td.number { (whole(total.replied)) " of " (whole(total.contacted)) }
                        td.number { (whole(total.clicks)) }
                        td.number { (whole(total.outcomes)) }
                    }
                }
            }
        }
        @if channels.iter().any(|total| total.channel == OTHER) {
            p.muted.small { "If there are too many channels to list, the smallest are counted under “No channel” too." }
        }
    }
}

/// The briefing's `other` is what a report calls `unknown`, and one page has one name for both.
fn channel_name(view: &View, channel: &str) -> String {
    if channel == OTHER { reports::unnamed(Grouping::Channel).into() } else { view.text(channel) }
}

fn outcomes(view: &View, outcomes: &[OutcomeTotal]) -> Markup {
    html! {
        table {
            thead { tr { th { "Outcome" } th { "Source" } th.number { "Count" } th.number { "Value" } } }
            tbody {
                @for outcome in outcomes {
                    tr {
                        td { (view.text(&outcome.kind)) }
                        td.muted {
                            @if outcome.attribution == Attribution::Direct { "A thread or link" } @else { "Unknown" }
                        }
                        td.number { (whole(outcome.count)) }
                        td.number {
                            @match (&outcome.value, &outcome.unit) {
                                (Some(value), Some(unit)) => (reports::amount(view, value, Some(unit))),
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
