//! A short link's addresses and figures, and the form that makes one.

use maud::{Markup, html};

use crate::calls::views::{ExperimentView, LinkView};
use crate::console::controls::Form;
use crate::console::view::View;
use crate::console::{choices, paths, words};
use crate::domain::billing::terms::CREDIT_PAGE;
use crate::domain::hints;
use crate::domain::limits::{ChannelName, Title};

pub fn row(view: &View, link: &LinkView) -> Markup {
    html! {
        li.link {
            div.what {
                a.name href=(view.link(&paths::link(&link.code), &[])) { (view.text(&words::link(link))) }
                (addresses(view, link))
                (meta(view, link))
            }
            (figures(view, link))
        }
    }
}

/// They are text to copy: opening a short link from here would count as a click.
pub fn addresses(view: &View, link: &LinkView) -> Markup {
    html! {
        @if link.short_url != link.tagged_url { p { code.copy { (link.short_url) } } }
        p.last { "Tagged: " span.copy { (view.text(&link.tagged_url)) } }
    }
}

pub fn meta(view: &View, link: &LinkView) -> Markup {
    html! {
        p.meta {
            @if link.closed { span.tag { "Ended" } }
            @if let Some(channel) = &link.channel { span { (view.text(channel)) } }
            (view.time(link.created_at.0))
            @if let Some(id) = &link.opportunity_id {
                a href=(view.link(&paths::opportunity(id), &[])) { "Its opportunity" }
            }
            @if let Some(id) = &link.experiment_id {
                a href=(view.link(&paths::experiment(id), &[])) { "Its experiment" }
            }
        }
    }
}

pub fn figures(view: &View, link: &LinkView) -> Markup {
    html! {
        dl.figures {
            div { dt { "Clicks" } dd { (words::whole(link.clicks)) } }
            div {
                dt { "Outcomes" }
                dd {
                    @if link.outcomes > 0 {
                        a href=(view.link(&paths::link_outcomes(&link.code), &[])) { (words::whole(link.outcomes.into())) }
                    } @else {
                        "0"
                    }
                }
            }
            div.muted { dt { "Bots" } dd { (words::whole(link.bot_clicks)) } }
        }
    }
}

/// Nothing, unless the workspace has yet to pay, or only this machine can reach the server.
pub fn redirect_warning(view: &View) -> Markup {
    html! {
        @if !view.workspace.has_redirects() {
            p.notice.small {
                "Short links start with your " a href=(view.link(CREDIT_PAGE, &[])) { "first payment" } ". "
                "Until then, publish a link’s tagged address. Its sign-ups are credited, but its clicks are not counted."
            }
        } @else if hints::unreachable(view.request.visit.base_url()).is_some() {
            p.notice.small {
                "Readers can’t reach this server, so publish a link’s tagged address. "
                "Its sign-ups are credited, but its clicks are not counted."
            }
        }
    }
}

/// `credit` draws the fields that say which opportunity and experiment the link is for.
pub fn new_link_form(view: &View, heading: &str, credit: impl Fn(&Form) -> Markup) -> Markup {
    let form = view.form("link", "");
    let fields = html! {
        (form.field("URL that it leads to", "url").example("https://example.com/pricing").required().text(2000))
        div.fields {
            (form.field("Link’s title", "title").text(Title::LIMIT))
            (form.field("Link’s channel", "channel").example("reddit").text(ChannelName::LIMIT))
        }
        (credit(&form))
        div { button.primary { "Make link" } }
    };
    form.folded(heading, fields)
}

pub fn credit_fields(view: &View, form: &Form, experiments: &[ExperimentView]) -> Markup {
    html! {
        div.fields {
            (form.field("Opportunity", "opportunity_id").example("Its name, URL or id").text(2000))
            (form.field("Experiment", "experiment_id").select(choices::open_experiments(view, experiments)))
        }
    }
}
