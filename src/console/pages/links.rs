//! Short links, with their clicks and outcomes.

use maud::{Markup, html};

use crate::calls::views::LinkView;
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::domain::access::credential::Scope;
use crate::domain::hints;
use crate::error::Result;
use crate::tools::list_links::{ListLinks, Output};

pub struct Links;

impl Page for Links {
    const SECTION: Section = frame::LINKS;
    const KEEPS: &[&str] = &["cursor", "limit"];
    type Data = Output;

    async fn read(request: &PageRequest) -> Result<Output> {
        request.call::<ListLinks>(request.listing(&["cursor"])).await
    }

    fn render(view: &View, list: &Output) -> Markup {
        let is_local = hints::unreachable(view.request.visit.base_url()).is_some();
        let advice = "Readers can’t reach this server, so publish a link’s tagged address. Its sign-ups are credited, \
                      but its clicks are not counted.";
        html! {
            (parts::heading("Links", "Clicks and sign-ups, credited to where the link was posted.", html! {}))
            @if is_local { p.notice.small { (advice) } }
            @if view.may(Scope::Write) { div.card.opener { (make(view)) } }
            section.card {
                @if list.links.is_empty() {
                    (parts::empty("No links yet", "Make one for each place where you share your site."))
                }
                ul.rows { @for link in &list.links { (row(view, link)) } }
                (parts::pager(view, list.next_cursor.as_deref(), "Older"))
            }
        }
    }
}

/// The addresses are text to copy: opening a short link from here would count as a click.
fn row(view: &View, link: &LinkView) -> Markup {
    html! {
        li.link {
            div.what {
                p.name { (view.text(link.title.as_ref().unwrap_or(&link.url))) }
                p { code.copy { (link.short_url) } }
                p.last { "Tagged: " span.copy { (view.text(&link.tagged_url)) } }
                p.meta {
                    @if link.closed { span.tag { "Ended" } }
                    @if let Some(channel) = &link.channel { span { (view.text(channel)) } }
                    (view.time(link.created_at.0))
                    @if let Some(id) = &link.opportunity_id { a href=(view.opportunity_link(id)) { "Its opportunity" } }
                }
                @if !link.closed && view.may(Scope::Write) {
                    (view.form("close", &link.code.0).folded("End this link", html! {
                        div { button.slim.danger { "End it for good" } }
                    }))
                }
            }
            dl.figures {
                div { dt { "Clicks" } dd { (link.clicks) } }
                div { dt { "Outcomes" } dd { (link.outcomes) } }
                div.muted { dt { "Bots" } dd { (link.bot_clicks) } }
            }
        }
    }
}

fn make(view: &View) -> Markup {
    let form = view.form("link", "");
    form.folded(
        "Make a link",
        html! {
            (form.field("Where it leads", "url").example("https://example.com/pricing").required().text(2000))
            div.fields {
                (form.field("Title", "title").text(200))
                (form.field("Channel", "channel").example("reddit").text(100))
            }
            div { button.primary { "Make link" } }
        },
    )
}
