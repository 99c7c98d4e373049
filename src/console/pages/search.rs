//! What the search box finds: all that was said or noted, and the advice on a pasted URL, handle or address.

use futures_util::future::{OptionFuture, join3};
use maud::{Markup, html};
use serde_json::json;

use crate::calls::views::Named;
use crate::console::controls::{Field, hidden, project_field};
use crate::console::frame::{self, Section};
use crate::console::page::Page;
use crate::console::parts::advice::{self, AdviceOn};
use crate::console::parts::{self, opportunities};
use crate::console::paths;
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::domain::limits::AuthorName;
use crate::domain::people::author::Author;
use crate::domain::people::email;
use crate::domain::place::Place;
use crate::error::Result;
use crate::tools::get_opportunity::{GetOpportunity, Output as LookedUp};
use crate::tools::recall::{Match, Output as Recalled, Recall};
use crate::web::explain;

pub struct Search;

/// Each half can be refused by itself, and the other is still shown.
pub struct Found {
    recalled: Option<Result<Recalled>>,
    pasted: Option<(Place, Result<LookedUp>)>,
    address: Option<Result<LookedUp>>,
}

impl Page for Search {
    const SECTION: Section = frame::SEARCH;
    const KEEPS: &[&str] = &["q", "author", "cursor", "limit"];
    type Data = Found;

    async fn read(request: &PageRequest) -> Result<Found> {
        let query = request.query.given("q");
        let recalled = OptionFuture::from(query.map(|query| recall(request, query)));
        let pasted = OptionFuture::from(query.and_then(place_in).map(|place| look_up(request, place)));
        let address = query.filter(|query| email::is_only_an_address(query));
        let address = address.map(|contact| request.call::<GetOpportunity>(json!({ "contact": contact, "limit": 1 })));
        let (recalled, pasted, address) = join3(recalled, pasted, OptionFuture::from(address)).await;
        Ok(Found { recalled, pasted, address })
    }

    fn render(view: &View, found: &Found) -> Markup {
        let about = "Titles, names, URLs, notes and all that was logged. Every word must occur.";
        html! {
            (parts::heading("Search", about, html! {}))
            div.stack.narrow {
                @if let Some((place, looked_up)) = &found.pasted { (pasted(view, place, looked_up)) }
                @if let Some(looked_up) = &found.address { (address(view, looked_up)) }
                section.card {
                    @match &found.recalled {
                        Some(Ok(recalled)) => (matches(view, recalled)),
                        Some(Err(error)) => p.notice.bad role="alert" { "Nothing was searched. " (explain::error(error)) },
                        None => (parts::empty("Type a few words", "Or paste a URL, to see whether we may write there.")),
                    }
                }
            }
        }
    }
}

async fn recall(request: &PageRequest, query: &str) -> Result<Recalled> {
    let mut arguments = request.listing(&["cursor"]);
    arguments["query"] = query.into();
    request.call::<Recall>(arguments).await
}

async fn look_up(request: &PageRequest, place: Place) -> (Place, Result<LookedUp>) {
    let arguments = json!({ "url": place.url, "author": request.query.given("author"), "limit": 1 });
    (place, request.call::<GetOpportunity>(arguments).await)
}

/// The post that the query is the URL of, or the profile of a handle that shows its platform, such as `u/anna`.
fn place_in(query: &str) -> Option<Place> {
    let is_handle = ["@", "u/", "/u/"].iter().any(|start| query.starts_with(start));
    if !is_handle {
        return Place::parse(query).ok();
    }
    let author = Author::read(query, None).ok().flatten()?;
    author.profile()
}

fn pasted(view: &View, place: &Place, looked_up: &Result<LookedUp>) -> Markup {
    let subject = AdviceOn::Pasted { url: &place.url, author: view.request.query.get("author") };
    let found = looked_up.as_ref().ok();
    let known = found.and_then(|found| found.opportunity.as_ref()).map(|opportunity| &opportunity.brief);
    let has_author = place.is_profile || place.author_url.is_some() || known.is_some_and(|it| it.author.is_some());
    html! {
        section.card.stack.tight {
            div.what {
                @if let Some(brief) = known {
                    (opportunities::name_link(view, &brief.named))
                    (opportunities::standing(view, brief))
                } @else if found.is_some() {
                    p.name { "Nothing is logged at this address" }
                }
                p.small { (view.outside(&place.url)) }
            }
            @match looked_up {
                Ok(found) => (advice::advice(view, &found.advice, subject)),
                Err(error) => p.notice.bad role="alert" { (explain::error(error)) },
            }
            @if !has_author { (author_form(view)) }
        }
        @if let Some(found) = found { (person(view, found)) }
    }
}

fn address(view: &View, looked_up: &Result<LookedUp>) -> Markup {
    let found = match looked_up {
        Ok(found) => found,
        Err(error) => return html! { p.notice.bad role="alert" { (explain::error(error)) } },
    };
    html! {
        section.card.stack.tight {
            @if let Some(opportunity) = &found.opportunity {
                div.what {
                    (opportunities::name_link(view, &opportunity.brief.named))
                    (opportunities::standing(view, &opportunity.brief))
                }
                (advice::advice(view, &found.advice, AdviceOn::Opportunity(&opportunity.brief.named)))
            } @else {
                (advice::verdict(view, &found.advice))
            }
        }
        (person(view, found))
    }
}

fn person(view: &View, found: &LookedUp) -> Markup {
    let named = found.opportunity.as_ref().map(|opportunity| &opportunity.brief.named);
    html! {
        @if let Some(person) = &found.person {
            section.card.stack { (advice::person_heading(view, Some(person))) (advice::threads(view, person, named)) }
        }
    }
}

/// A post's URL often hides its author, who may be someone who asked us to stop.
fn author_form(view: &View) -> Markup {
    html! {
        form.inline action=(paths::SEARCH) {
            (project_field(view))
            (hidden("q", view.request.query.get("q")))
            (Field::filter(view, "Author", "author").example("u/anna, or a URL").text(AuthorName::LIMIT))
            button { "Check the author" }
        }
    }
}

fn matches(view: &View, recalled: &Recalled) -> Markup {
    let is_later = view.request.query.given("cursor").is_some();
    let is_full = recalled.matches.len() == view.request.rows();
    let onward = if recalled.complete || is_full { "More matches" } else { "Search the rest" };
    html! {
        @if !recalled.matches.is_empty() {
            div.top { h2 { "Matches" } span.muted { "The latest first" } }
            ul.rows { @for found in &recalled.matches { (row(view, found)) } }
        } @else if !recalled.complete {
            (parts::empty("No match so far", "That does not mean that there is none."))
        } @else if is_later {
            (parts::empty("No more matches", "The whole project has been searched."))
        } @else {
            (parts::empty("Nothing matches", "The whole project was searched. Try fewer words, or others."))
        }
        @if !recalled.complete {
            p.notice.warn.more { "This project is too large to search at once. Part of it has not been searched yet." }
        }
        (parts::pager(view, recalled.next_cursor.as_deref(), onward))
    }
}

fn row(view: &View, found: &Match) -> Markup {
    let named = found.opportunity_id.clone().map(|id| Named {
        id,
        url: found.url.clone(),
        contact: found.contact.clone(),
        title: found.title.clone(),
    });
    let repeats_name = [&found.title, &found.contact].into_iter().flatten().any(|name| *name == found.snippet);
    html! {
        li {
            @if let Some(named) = &named { (opportunities::name_link(view, named)) }
            @if !repeats_name { p.summary { (view.text(&found.snippet)) } }
            p.meta {
                (view.time(found.occurred_at.0))
                @if let Some(action) = &found.action_id {
                    a href=(view.link(&paths::action(action), &[])) { "The action" }
                }
            }
        }
    }
}
