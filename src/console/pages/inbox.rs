//! The inbox: new threads to keep or dismiss, and the watches that find them.

use maud::{Markup, html};

use crate::calls::views::InboxItemView;
use crate::console::controls::hidden;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::{self, watches};
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::console::words;
use crate::domain::access::credential::Scope;
use crate::domain::watch::health::Status;
use crate::error::Result;
use crate::tools::list_inbox::{ListInbox, Output};

pub struct Inbox;

impl Page for Inbox {
    const SECTION: Section = frame::INBOX;
    const KEEPS: &[&str] = &["cursor", "limit"];
    type Data = Output;

    async fn read(request: &PageRequest) -> Result<Output> {
        request.call::<ListInbox>(request.listing(&["cursor"])).await
    }

    fn render(view: &View, inbox: &Output) -> Markup {
        let is_troubled = inbox.watches.iter().any(|watch| matches!(watch.status, Status::Late | Status::Failing));
        html! {
            (parts::heading("Inbox", "New threads that your watches found. Each stays for 30 days.", html! {}))
            div.split {
                section.card {
                    @if is_troubled {
                        p.notice.warn { "Threads may be missing: " a href="#watches" { "a watch is failing or late" } "." }
                    }
                    @if inbox.items.is_empty() { (nothing(inbox)) }
                    ul.rows { @for item in &inbox.items { (row(view, item)) } }
                    (parts::pager(view, inbox.next_cursor.as_deref(), "Older"))
                }
                (watches::card(view, &inbox.watches))
            }
        }
    }
}

fn nothing(inbox: &Output) -> Markup {
    if inbox.next_cursor.is_some() {
        parts::empty("Nothing new so far", "There are older threads that have not been looked at yet.")
    } else if inbox.watches.is_empty() {
        parts::empty("No watches yet", "Add a search or a feed, and new threads appear here.")
    } else {
        parts::empty("Nothing new", "Watches look again about each hour.")
    }
}

fn row(view: &View, item: &InboxItemView) -> Markup {
    let title = if item.title.is_empty() { words::url(&item.url) } else { item.title.clone() };
    let post = html! { (hidden("url", &item.url)) (hidden("title", &view.text(&item.title))) };
    let keep = html! {
        (post)
        @if let Some(author) = &item.author { (hidden("author", author)) }
        button.primary.slim { "Keep" }
    };
    let dismiss = html! { (post) button.slim { "Dismiss" } };
    html! {
        li {
            p.name { (view.text(&title)) }
            p.small { (view.outside(&item.url)) }
            @if item.excerpt != item.title { p.summary.clamp { (view.text(&item.excerpt)) } }
            p.meta {
                @if let Some(author) = &item.author { span { (view.text(author)) } }
                @if let Some(posted_at) = item.posted_at { (view.time(posted_at.0)) }
            }
            @if view.may(Scope::Write) && view.may_link_to(&item.url) {
                div.row { (view.form("keep", "").around(keep)) (view.form("dismiss", "").around(dismiss)) }
            }
        }
    }
}
