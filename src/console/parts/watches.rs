//! A project's watches with their health, and the forms that add one.

use maud::{Markup, html};

use crate::calls::views::{WatchView, Watched};
use crate::console::controls::{Form, hidden};
use crate::console::frame;
use crate::console::view::View;
use crate::domain::access::credential::Scope;
use crate::domain::watch::Signal;
use crate::domain::watch::health::Status;
use crate::web::explain;

pub fn card(view: &View, watches: &[WatchView]) -> Markup {
    html! {
        section.card #watches {
            div.top { h2 { "Watches" } span.muted { "About each hour" } }
            ul.rows { @for watch in watches { (row(view, watch)) } }
            @if view.may(Scope::Write) {
                (search_form(view))
                (feed_form(view))
                @if !watches.iter().any(|watch| watch.watched.replies) { (replies_form(view)) }
            }
        }
    }
}

/// For Today, where a failing watch would otherwise look like a quiet day.
pub fn troubled_card(view: &View, watches: &[WatchView]) -> Markup {
    html! {
        section.card {
            div.top { h2 { "Watches in trouble" } a href=(view.link(frame::INBOX.path, &[])) { "All watches" } }
            ul.rows { @for watch in watches { (row(view, watch)) } }
        }
    }
}

fn row(view: &View, watch: &WatchView) -> Markup {
    let Watched { sources, exclude, .. } = &watch.watched;
    let sources: Vec<_> = sources.iter().map(|source| source.title()).collect();
    let exclude: Vec<_> = exclude.iter().map(String::as_str).collect();
    html! {
        li {
            p.name { (view.text(watch.watched.name())) }
            p.meta {
                span.tag { (status(view, watch.status)) }
                @if !sources.is_empty() { span { (sources.join(", ")) } }
                @if !exclude.is_empty() { span { "Without " (view.text(&exclude.join(", "))) } }
                @if let Some(time) = watch.last_run_at { span { "Ran " (view.calendar.moment_in_sentence(time.0)) } }
            }
            @if let Some(note) = &watch.note {
                p.notice.small.warn[watch.reason.is_some()] { (explain::prose(&view.text(note))) }
            }
            @if view.may(Scope::Write) { (view.form("end-watch", &watch.id.0).button("End", "slim")) }
        }
    }
}

fn status(view: &View, status: Status) -> &'static str {
    match status {
        Status::Closed => "Ended",
        // The watch itself learns of that only at its next run.
        _ if view.is_out_of_credit() => "Paused",
        Status::Pending => "Starts within a minute",
        Status::Ok => "Working",
        Status::Cut => "Too many results",
        Status::Late => "Late",
        Status::Failing => "Failing",
    }
}

/// The name of the box that picks a source.
pub fn source_field(source: Signal) -> &'static str {
    source.title()
}

fn search_form(view: &View) -> Markup {
    let form = view.form("watch", "search");
    let fields = html! {
        (form.field("Words to search for", "query").example("\"small crm\" freelancer").required().text(400))
        div.row {
            @for source in Signal::ALL { (form.field(source.title(), source_field(source)).initial("true").checkbox()) }
        }
        (exclude_field(&form))
        div { button.primary { "Watch this search" } }
    };
    form.folded("Watch a search", fields)
}

fn feed_form(view: &View) -> Markup {
    let form = view.form("watch", "feed");
    let fields = html! {
        (form.field("Feed’s address", "url").example("https://forum.example.com/latest.rss").required().text(2000))
        (exclude_field(&form))
        div { button.primary { "Watch this feed" } }
    };
    form.folded("Watch a feed", fields)
}

fn replies_form(view: &View) -> Markup {
    let fields = html! {
        (hidden("replies", "true"))
        p.muted { "Answers to what we posted on Hacker News, Bluesky, GitHub and Stack Exchange are logged for you." }
        div { button.primary { "Watch for replies" } }
    };
    view.form("watch", "replies").folded("Watch replies", fields)
}

fn exclude_field(form: &Form) -> Markup {
    form.field("Leave out posts with", "exclude").example("hiring, job").text(2000)
}
