//! Packs and this month's usage. `pack_required` sends people here.

use maud::{Markup, html};
use serde_json::{Number, json};

use crate::console::charts;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::console::words::{self, float};
use crate::domain::access::credential::Scope;
use crate::domain::access::pack::Pack;
use crate::domain::access::sign_in;
use crate::domain::amount;
use crate::domain::place::host::names_loopback;
use crate::error::Result;
use crate::tools::TOOLS;
use crate::tools::get_usage::{GetUsage, Output, PackView};

/// The share of a cap from which it is shown as a warning.
const NEAR_THE_CAP: f64 = 0.8;

pub struct Packs;

impl Page for Packs {
    const SECTION: Section = frame::PACKS;
    type Data = Output;

    async fn read(request: &PageRequest) -> Result<Output> {
        request.call::<GetUsage>(json!({})).await
    }

    fn render(view: &View, usage: &Output) -> Markup {
        html! {
            (parts::heading("Packs and usage", "Which tools your agents have, and what they cost.", html! {}))
            // A confined key is told only its own calls, which would mislead here.
            @if !view.is_confined() {
                section.card.stack {
                    div.top { h2 { "This month" } span.muted { (view.calendar.now.format("%B %Y")) ", in UTC" } }
                    dl.figures.large {
                        div { dt { "Calls" } dd { (words::whole(usage.calls)) } }
                        div { dt { "Upstream cost" } dd { (dollars(&usage.cost_usd)) } }
                    }
                    (callers(view, usage))
                }
            }
            div.tiles { @for pack in &usage.packs { (tile(view, pack)) } }
        }
    }
}

fn callers(view: &View, usage: &Output) -> Markup {
    let by_agents = usage.calls.saturating_sub(usage.console_calls);
    html! {
        p.muted.small {
            "Your agents made " (words::counted(by_agents, "call")) ", and the console " (words::whole(usage.console_calls)) "."
            @if view.workspace.credit.is_some() {
                " Only the agents’ calls are charged, and not those refused for their rate or for credit. They reach the "
                a href=(view.link(frame::CREDIT.path, &[])) { "ledger" } " within 15 minutes."
            }
        }
    }
}

/// The server runs on their own machine, or they came by the link that the operator's command makes.
fn may_be_the_operator(view: &View) -> bool {
    let is_local = !view.workspace.signed_up && names_loopback(view.request.visit.base_url());
    is_local || sign_in::is_for_links(&view.credential)
}

fn tile(view: &View, pack: &PackView) -> Markup {
    let about = match pack.pack {
        Pack::Core => "Logging, follow-ups, experiments, links, and searches of open communities.",
        Pack::Seo => "Web and news search: who ranks, and who is talking. Each search has an upstream cost.",
    };
    let (job, label, class) =
        if pack.enabled { ("pack-off", "Switch off", "") } else { ("pack-on", "Switch on", "primary") };
    html! {
        section.card.stack {
            div {
                div.top {
                    h2 { (pack.title) } span.tag.good[pack.enabled] { @if pack.enabled { "On" } @else { "Off" } }
                }
                p.muted { (about) }
            }
            p.row.small {
                @for tool in TOOLS.iter().filter(|tool| tool.spec.pack == pack.pack) { code { (tool.spec.name) } }
            }
            @if let Some(cap) = pack.monthly_cap_usd.as_ref().filter(|_| !view.is_confined()) {
                (spending(&pack.cost_usd, cap))
            }
            @if pack.pack == Pack::Core {
                p.muted.small { "Always on, with no cap." }
            } @else if !pack.granted {
                p.notice.small {
                    "Ask " (parts::operator(view)) " to grant it."
                    @if may_be_the_operator(view) { " If that is you: " code { "growthlog pack enable " (pack.pack.name()) } }
                }
            } @else if view.may(Scope::Admin) && !view.is_confined() {
                (view.form(job, pack.pack.name()).button(label, class))
            } @else {
                p.muted.small { "An admin of the whole workspace can switch it." }
            }
        }
    }
}

/// What a pack has cost, against its monthly cap.
fn spending(cost: &Number, cap: &Number) -> Markup {
    let is_reached = float(cost) >= float(cap);
    let share = if is_reached { 1.0 } else { float(cost) / float(cap) };
    let colour = if is_reached {
        "bad"
    } else if share >= NEAR_THE_CAP {
        "warn"
    } else {
        "good"
    };
    html! {
        div {
            (charts::bar(colour, share, None))
            p.last { (dollars(cost)) " of a monthly cap of " (dollars(cap)) ", which the operator sets" }
        }
        @if is_reached { p.notice.bad.small { "The cap is reached, so its tools are refused until next month." } }
    }
}

fn dollars(usd: &Number) -> String {
    words::dollars(amount::parse(&usd.to_string()).unwrap_or_default())
}
