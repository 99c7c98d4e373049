//! The playbook: what every agent is told about the product, and the rules of communities.

use maud::{Markup, html};

use crate::console::frame::{self, Section};
use crate::console::notes::{self, PlaybookNote};
use crate::console::page::Page;
use crate::console::parts;
use crate::console::parts::notes::{LONGEST_TEXT, off_limits_field, weekly_limit_field};
use crate::console::request::PageRequest;
use crate::console::view::View;
use crate::domain::access::credential::Scope;
use crate::domain::limits::Topic;
use crate::error::Result;

const NOTES_ON_A_PAGE: usize = 50;

pub struct Playbook;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Topics,
    Communities,
    Removed,
}

impl Group {
    fn of(note: &PlaybookNote) -> Self {
        match note.about.topic() {
            _ if note.is_removed => Self::Removed,
            Some(_) => Self::Topics,
            None => Self::Communities,
        }
    }
}

impl Page for Playbook {
    const SECTION: Section = frame::PLAYBOOK;
    const KEEPS: &[&str] = &["cursor"];
    type Data = Vec<PlaybookNote>;

    async fn read(request: &PageRequest) -> Result<Self::Data> {
        let mut notes = notes::all(request).await?;
        notes.sort_by_key(|note| (Group::of(note), note.about.name().to_lowercase()));
        Ok(notes)
    }

    fn render(view: &View, notes: &Self::Data) -> Markup {
        let (shown, next) = view.request.page_of(notes, NOTES_ON_A_PAGE);
        let about = "What every agent is told before it writes. Agents can add to it, so look at who wrote what.";
        html! {
            (parts::heading("Playbook", about, html! {}))
            div.stack.narrow {
                section.card.stack {
                    div.top { h2 { "Topics" } span.muted { "They open every briefing" } }
                    (list(view, shown, Group::Topics))
                    @if !has(notes, Group::Topics) { p.muted { "None yet. Say what you sell, to whom, and in what tone." } }
                    @if view.may(Scope::Write) { (add_topic(view)) }
                }
                section.card.stack {
                    div.top { h2 { "Communities" } span.muted { "Their rules" } }
                    (list(view, shown, Group::Communities))
                    @if !has(notes, Group::Communities) { p.muted { "None yet. Note where promotion is not welcome." } }
                    @if view.may(Scope::Write) { (add_community(view)) }
                }
                @if has(shown, Group::Removed) {
                    section.card.stack {
                        div.top { h2 { "Removed" } span.muted { "Agents don’t see these" } }
                        (list(view, shown, Group::Removed))
                    }
                }
                (parts::pager(view, next.as_deref(), "More notes"))
            }
        }
    }
}

fn has(notes: &[PlaybookNote], group: Group) -> bool {
    notes.iter().any(|note| Group::of(note) == group)
}

fn list(view: &View, notes: &[PlaybookNote], group: Group) -> Markup {
    html! {
        @if has(notes, group) {
            ul.rows {
                @for note in notes.iter().filter(|note| Group::of(note) == group) {
                    li {
                        a.name.linked href=(view.link(&note.path(), &[])) { (view.text(note.about.name())) }
                        (parts::notes::version(view, note.latest()))
                    }
                }
            }
        }
    }
}

fn add_topic(view: &View) -> Markup {
    let form = view.form("add-topic", "");
    let fields = html! {
        (form.field("Topic", "topic").example("What we sell").required().text(Topic::LIMIT))
        (form.field("What agents should know", "text").required().lines(LONGEST_TEXT))
        div { button.primary { "Add topic" } }
    };
    form.folded("Add a topic", fields)
}

fn add_community(view: &View) -> Markup {
    let form = view.form("add-community", "");
    let fields = html! {
        (form.field("Community", "community").example("r/freelance, a channel, or a URL in it").required().text(2000))
        (form.field("Its rules", "text").lines(LONGEST_TEXT))
        div.fields { (off_limits_field(&form)) (weekly_limit_field(&form)) }
        div { button.primary { "Add community" } }
    };
    form.folded("Add a community", fields)
}
