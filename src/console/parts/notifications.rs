//! Notifications and the calendar in the settings.

use maud::{Markup, html};

use crate::accounts::notifications::Outlets;
use crate::console::controls::Form;
use crate::console::fields::SECRET;
use crate::console::view::View;
use crate::console::words;
use crate::domain::notification::calendar::CalendarAddress;
use crate::domain::notification::destination::{MAX_URL, UrlKind};
use crate::domain::notification::health::Status;
use crate::domain::notification::{Outlet, Target, Topic};

pub const ABOUT_CALENDAR: &str = "Subscribe to the follow-ups in your calendar app.";

pub fn about(view: &View) -> String {
    let ways = if view.has_members() { "chat, e-mail or webhook" } else { "chat or webhook" };
    format!("A digest at 09:00, and the rest within two minutes, by {ways}.")
}

pub fn new_secret(secret: &str) -> Markup {
    html! {
        section.card.stack.fresh role="status" {
            h2 { "Your webhook’s signing secret" }
            p { "Copy it now. It won’t be shown again. Any Standard Webhooks library checks messages with it." }
            pre.copy #new-secret { (secret) }
        }
    }
}

pub fn targets(view: &View, Outlets { targets, .. }: &Outlets) -> Markup {
    let form = view.form("notify", "");
    let kinds = [("", "By its address")].into_iter().chain(UrlKind::ALL.map(|kind| (kind.name(), kind_label(kind))));
    html! {
        @if !targets.is_empty() {
            ul.rows { @for target in targets { (row(view, target)) } }
            h3.parted { "Add a target" }
        }
        (form.around(html! {
            div.fields {
                // It is never filled in again, not even when the form comes back.
                label {
                    "Webhook URL" @if view.has_members() { ", or a member’s e-mail" }
                    input type="text" name=(SECRET) maxlength=(MAX_URL) autocomplete="off" required
                        placeholder="https://hooks.slack.com/services/…";
                }
                (form.field("Format", "kind").select(kinds))
            }
            div.row {
                @for topic in Topic::CHOICES { (form.field(topic_label(topic), topic.name()).initial("true").checkbox()) }
            }
            div.row { button { "Add target" } }
        }))
    }
}

fn row(view: &View, target: &Target) -> Markup {
    let health = &target.health;
    html! {
        li.action {
            div.what {
                p.name { (view.text(&target.destination.shown())) }
                p.meta {
                    @match (health.status(), health.last_delivered_at) {
                        (Status::Gone, _) => span.tag.bad { "Gone" },
                        (Status::Failing, _) => span.tag.bad { "Failing" },
                        (Status::Ok, Some(_)) => span.tag.good { "Working" },
                        (Status::Ok, None) => span.tag { "Nothing sent yet" },
                    }
                    span { (target.destination.kind()) }
                    span { (Vec::from_iter(target.topics.iter().map(|topic| topic_label(*topic))).join(", ")) }
                    span { "by " (view.text(&target.maker.name)) }
                    @if let Some(time) = health.last_delivered_at { span { "Last delivered: " (view.time(time)) } }
                    @if health.given_up > 0 { span { (words::counted(health.given_up as u64, "message")) " given up" } }
                }
                @if let (Some(reason), Some(since)) = (&health.reason, health.failing_since) {
                    p.small {
                        (reason) " Failing since " (view.calendar.moment_in_sentence(since)) ", with "
                        (words::counted(target.outbox.count() as u64, "message")) " waiting."
                    }
                }
            }
            div.row {
                (view.form("notify-test", &target.id.0).button("Send a test", "slim"))
                (view.form("notify-remove", &target.id.0).button("Remove target", "slim danger"))
            }
        }
    }
}

/// Another admin's address is listed but not shown, since whoever has seen it could use it after their own access ends.
pub fn calendars(view: &View, Outlets { calendars: addresses, .. }: &Outlets) -> Markup {
    let is_own = |address: &&CalendarAddress| address.maker.key.as_ref() == Some(&view.credential.id);
    html! {
        @if let Some(own) = addresses.iter().find(is_own) {
            p { "Anyone who has this address can read the follow-ups, so keep it to yourself." }
            pre.copy #calendar-address { (own.url(&view.workspace.id, view.request.visit.base_url())) }
        } @else {
            div.row { (view.form("calendar", "").button("Make my calendar address", "")) }
        }
        @if !addresses.is_empty() {
            ul.rows {
                @for address in view.first_of(addresses) {
                    li.action {
                        div.what {
                            p.name { @if is_own(&address) { "Yours" } @else { "Made by " (view.text(&address.maker.name)) } }
                            p.meta { (view.time(address.created_at)) }
                        }
                        (view.form("calendar-off", &address.id).button("Revoke address", "slim danger"))
                    }
                }
            }
        }
    }
}

/// For the question before their maker goes. Each checkbox is named by the id of what it keeps.
pub fn ending(view: &View, form: &Form, outlets: &[Outlet]) -> Markup {
    let label = |outlet: &Outlet| {
        let project = view.projects().find(|project| project.id == outlet.project);
        format!("Keep {} · {}", view.text(&outlet.label), project.map_or("", |project| &project.slug))
    };
    html! {
        @if !outlets.is_empty() {
            fieldset {
                legend { "These notifications end too" }
                @for outlet in outlets { (form.field(&label(outlet), &outlet.id).checkbox()) }
            }
        }
    }
}

fn topic_label(topic: Topic) -> &'static str {
    match topic {
        Topic::Digest => "Daily digest",
        Topic::Reply => "Replies",
        Topic::Outcome => "Outcomes",
        Topic::Match => "New threads",
        Topic::Test => "Tests",
    }
}

fn kind_label(kind: UrlKind) -> &'static str {
    match kind {
        UrlKind::Webhook => "Signed webhook",
        UrlKind::Slack => "Slack",
        UrlKind::Discord => "Discord",
        UrlKind::Feishu => "Feishu or Lark",
    }
}
