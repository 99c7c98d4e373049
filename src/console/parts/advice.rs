//! Whether to write somewhere, and what we know of the person.

use maud::{Markup, html};

use super::opportunities;
use crate::calls::views::Named;
use crate::console::controls::hidden;
use crate::console::view::View;
use crate::console::{paths, words};
use crate::domain::access::credential::Scope;
use crate::domain::people::advice::Verdict;
use crate::domain::people::playbook::About;
use crate::tools::get_opportunity::{AdviceView, CommunityView, PersonView};

/// What the advice is on.
#[derive(Clone, Copy)]
pub enum AdviceOn<'a> {
    Opportunity(&'a Named),
    /// It need not be known.
    Pasted {
        url: &'a str,
        author: &'a str,
    },
}

/// The [`verdict`], and the buttons that fit.
pub fn advice(view: &View, advice: &AdviceView, subject: AdviceOn) -> Markup {
    html! {
        (verdict(view, advice))
        @if view.may(Scope::Write) { (buttons(view, advice, subject)) }
    }
}

/// The verdict with its reason, and the community's rules.
pub fn verdict(view: &View, advice: &AdviceView) -> Markup {
    let tone = match advice.verdict {
        Verdict::Go => "tag good",
        Verdict::DoNotContact | Verdict::OffLimits => "tag bad",
        Verdict::Claimed | Verdict::TooOften => "tag warn",
        Verdict::Dismissed | Verdict::Answered => "tag",
    };
    html! {
        div.top { h2 { "May we write?" } span class=(tone) { (words::verdict(advice.verdict)) } }
        p { (view.text(&words::reason(advice.verdict, &advice.reason, &view.calendar))) }
        @if advice.is_dismissed && advice.verdict != Verdict::Dismissed {
            p.muted.small { "It is also dismissed, but the reason above comes first." }
        }
        @if let Some(rules) = &advice.community { (community(view, rules, advice.verdict)) }
    }
}

fn community(view: &View, community: &CommunityView, verdict: Verdict) -> Markup {
    let has_rules = community.note.is_some() || verdict == Verdict::OffLimits;
    html! {
        div.what {
            p.meta {
                strong { (view.text(&community.name)) }
                span { (words::counted(community.posts_last_7_days as u64, "thread")) " opened in 7 days" }
                @if let Some(most) = community.max_per_week {
                    a href=(view.link(&paths::note(&About::Community(community.name.clone())), &[])) {
                        (words::weekly_limit(most))
                    }
                } @else if has_rules {
                    // The rule may be its channel's, so its own note may not exist.
                    a href=(view.link(paths::PLAYBOOK, &[])) { "In the playbook" }
                }
            }
            @if let Some(note) = &community.note { p.note { (view.text(note)) } }
        }
    }
}

fn buttons(view: &View, advice: &AdviceView, subject: AdviceOn) -> Markup {
    let (id, has_url, pasted) = match subject {
        AdviceOn::Opportunity(named) => (named.id.0.as_str(), named.url.is_some(), html! {}),
        AdviceOn::Pasted { url, author } => ("", true, html! { (hidden("url", url)) (hidden("author", author)) }),
    };
    let dismiss = view.form("dismiss", id);
    html! {
        @if advice.verdict == Verdict::Go {
            (view.form("claim", id).around(html! {
                (pasted)
                div.row { button.slim.lead { "Claim" } span.muted.small { "Agents leave it to you while you write." } }
            }))
        }
        // An opportunity's own page offers this beside the person.
        @if advice.verdict == Verdict::DoNotContact && matches!(subject, AdviceOn::Pasted { .. }) {
            (allow_contact(view, &pasted))
        }
        @if advice.is_dismissed {
            (view.form("restore", id).around(html! { (pasted) div { button.slim { "Restore" } } }))
        } @else if has_url {
            (dismiss.folded("Not worth answering", html! {
                (pasted)
                (dismiss.field("Why, for later agents", "reason").text(200))
                div { button { "Dismiss" } }
            }))
        }
    }
}

/// For a pasted URL. Its person may have been forgotten, and then has no other page.
fn allow_contact(view: &View, pasted: &Markup) -> Markup {
    if !view.may(Scope::Admin) {
        return html! { p.muted.small { "Only an admin can lift it." } };
    }
    let question = html! { (pasted) (what_lifting_does()) div { button.danger { "Allow contact" } } };
    view.form("allow-contact", "").folded("Allow contact again…", question)
}

pub fn what_lifting_does() -> Markup {
    html! {
        p {
            "They asked us to stop. This lifts that for all their threads, so agents may write to them again, "
            "and their follow-ups come back."
        }
        p { strong { "Do it only if they have said that we may, or if it was recorded by mistake." } }
    }
}

/// Their opportunities, other than the one that the page is about.
pub fn threads(view: &View, person: &PersonView, own: Option<&Named>) -> Markup {
    let is_own = |named: &Named| own.is_some_and(|own| own.id == named.id);
    let others: Vec<_> = person.opportunities.iter().filter(|other| !is_own(&other.named)).collect();
    let shown = view.first_of(&others);
    html! {
        @if others.is_empty() {
            p.muted.small { "We have no other thread of theirs." }
        } @else {
            ul.rows {
                @for other in shown {
                    li { (opportunities::name_link(view, &other.named)) p.meta { (opportunities::stage(other.stage)) } }
                }
            }
        }
        @if person.more || shown.len() < others.len() { p.muted.small { "They have more. These are the latest." } }
    }
}

pub fn person_heading(view: &View, person: Option<&PersonView>) -> Markup {
    let name = person.and_then(|person| person.name.as_deref());
    html! { h2 { "The person" @if let Some(name) = name { ": " (view.text(name)) } } }
}

/// The way to record a request to stop, or to lift it.
pub fn do_not_contact(view: &View, named: &Named, has_refused: bool) -> Markup {
    html! {
        @if has_refused {
            p.notice.bad.small { "They asked not to be contacted. That holds for all their threads." }
            @if view.may(Scope::Admin) {
                a.small href=(view.link(&paths::allow_contact(&named.id), &[])) { "Allow contact again…" }
            } @else {
                p.muted.small { "Only an admin can lift it." }
            }
        } @else if view.may(Scope::Write) {
            (view.form("stop", &named.id.0).button("Mark as do not contact", "slim danger"))
        }
    }
}
