//! What a signed-in page stands in: navigation, the project switcher, the search box and the banner.

use maud::{Markup, html};

use super::banner::banner;
use super::controls::project_field;
use super::paths;
use super::view::{TEXT_LIMITS, View};
use crate::domain::billing::terms::CREDIT_PAGE;
use crate::domain::text::excerpt;
use crate::error::Error;
use crate::web::address::{self, HOME, SIGN_OUT};
use crate::web::{explain, shell};

/// The settings page lists them all.
const PROJECTS_IN_MENU: usize = 10;
/// Room for a pasted URL.
const LONGEST_QUERY: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub struct Section {
    pub title: &'static str,
    pub path: &'static str,
    /// An SVG path on a grid of 20.
    icon: &'static str,
}

const fn section(title: &'static str, path: &'static str, icon: &'static str) -> Section {
    Section { title, path, icon }
}

pub const TODAY: Section = section("Today", HOME, "M3.5 5h13v11.5h-13zM7 3v3m6-3v3M7.5 11l2 2 3.5-3.5");
pub const INBOX: Section = section("Inbox", paths::INBOX, "M3 11l2.5-7h9L17 11v5H3zM3 11h4l1 2h4l1-2h4");
pub const OPPORTUNITIES: Section =
    section("Opportunities", "/console/opportunities", "M3 4h14v9.5H9.5L6 16.5v-3H3zM7 8.75h6");
pub const PLAYBOOK: Section = section("Playbook", paths::PLAYBOOK, "M4.5 3h11v14h-11zM7.5 7h5M7.5 10.5h5");
pub const SEARCH: Section = section("Search", paths::SEARCH, "M9 3.5a5.5 5.5 0 100 11 5.5 5.5 0 000-11zM13 13l4 4");
pub const EXPERIMENTS: Section =
    section("Experiments", "/console/experiments", "M7 3h6M8 3v5l-4.5 8.5h13L12 8V3M6 12.5h8");
pub const REPORTS: Section = section("Reports", "/console/reports", "M3 5h9M3 10h14M3 15h6");
pub const LINKS: Section = section("Links", "/console/links", "M8 6H6a4 4 0 000 8h2m4-8h2a4 4 0 010 8h-2M7 10h6");
pub const ACTIVITY: Section = section("Activity", "/console/activity", "M2 10h3.5L8 4l4 12 2.5-6H18");
pub const PACKS: Section = section("Packs", "/console/packs", "M10 2.5l7 3.5v8l-7 3.5L3 14V6zM3 6l7 3.5L17 6m-7 3.5v8");
pub const CREDIT: Section = section("Credit", CREDIT_PAGE, "M2.5 5h15v10h-15zM2.5 8.5h15M5.5 12h3");
pub const SETTINGS: Section = section("Settings", "/console/settings", "M3 6h14M3 14h14M7 3.5v5m6 3v5");

pub fn around(view: &View, current: Section, content: Markup) -> Markup {
    html! {
        a.skip href="#content" { "Skip to the content" }
        div.app {
            header.side {
                (shell::brand(&view.link(HOME, &[])))
                (switcher(view, current))
                (search_box(view))
                nav aria-label="Console" {
                    @for section in [TODAY, INBOX, OPPORTUNITIES, PLAYBOOK, EXPERIMENTS, REPORTS, LINKS, ACTIVITY, PACKS, SETTINGS] {
                        (nav_link(view, section, current))
                    }
                    @if view.workspace.credit.is_some() { (nav_link(view, CREDIT, current)) }
                }
            }
            main #content { (banner(view, &content)) (out_of_credit(view, current)) (content) (shortened(view)) }
            footer.who {
                @if let Some(name) = &view.workspace.name { p { bdi { (name) } } }
                p { strong { (view.credential.name) } " · " (view.credential.scope.name()) }
                p { "Times in " (view.project.timezone.name()) }
                form method="post" action=(SIGN_OUT) { button.quiet { "Sign out" } }
            }
        }
    }
}

fn nav_link(view: &View, section: Section, current: Section) -> Markup {
    html! {
        a href=(view.link(section.path, &[])) aria-current=[(section == current).then_some("page")] {
            svg viewBox="0 0 20 20" aria-hidden="true" { path d=(section.icon) {} }
            (section.title)
        }
    }
}

fn out_of_credit(view: &View, current: Section) -> Markup {
    html! {
        @if view.is_out_of_credit() {
            p.notice.bad {
                strong { "This workspace is out of credit. " }
                (view.request.visit.app.terms.why_no_free_credit(&view.workspace))
                "Your agents’ calls are refused, and watches are paused. "
                @if current != CREDIT { a href=(view.link(CREDIT.path, &[])) { "Add credit" } }
            }
        }
    }
}

fn search_box(view: &View) -> Markup {
    let query = excerpt(view.request.query.get("q"), LONGEST_QUERY);
    html! {
        form.find role="search" aria-label="Everything" action=(SEARCH.path) {
            (project_field(view))
            input type="search" name="q" value=(query) maxlength=(LONGEST_QUERY) required
                aria-label="Words or a URL to find" placeholder="Words, or a URL";
            button.quiet {
                svg viewBox="0 0 20 20" aria-hidden="true" { path d=(SEARCH.icon) {} }
                span.unseen { "Find" }
            }
        }
    }
}

fn switcher(view: &View, current: Section) -> Markup {
    let others: Vec<_> = view.projects().filter(|project| project.id != view.project.id).collect();
    html! {
        @if others.is_empty() {
            p.project { (view.project.slug) }
        } @else {
            details.switcher {
                summary.project { span.unseen { "Project: " } (view.project.slug) }
                ul.menu {
                    @for project in others.iter().take(PROJECTS_IN_MENU) {
                        li { a href=(address::with_query(current.path, &[("project", &project.slug)])) { (project.slug) } }
                    }
                    li { a href={ (view.link(SETTINGS.path, &[])) "#projects" } { "All projects" } }
                }
            }
        }
    }
}

fn shortened(view: &View) -> Markup {
    html! {
        @if view.text_limit < TEXT_LIMITS[0] {
            p.notice.small {
                "Long texts and lists are shortened to keep this page light. "
                @if view.keeps.contains(&"limit") { a href=(view.here_with("limit", "1")) { "Show one at a time" } }
            }
        }
    }
}

/// In place of a page that could not be read.
pub fn failure(view: &View, error: &Error) -> Markup {
    html! {
        div.card.empty {
            h1 { @if error.status == 404 { "Not found" } @else { "That did not work" } }
            p { (explain::error(error)) }
            a.button href=(view.link(HOME, &[])) { "Go to Today" }
        }
    }
}
