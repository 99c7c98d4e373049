//! How to start on a project with nothing in it: by hand, or by connecting an agent.

use maud::{Markup, html};
use serde_json::json;

use crate::console::controls::hidden;
use crate::console::sent::Sent;
use crate::console::view::View;
use crate::console::{frame, parts, paths};
use crate::domain::access::credential::{MAX_NAME, Scope};
use crate::web::address::HOME;

const DEMO: &str = "demo";

pub fn first_steps(view: &View) -> Markup {
    let (base_url, slug) = (view.request.visit.base_url(), &view.project.slug);
    let call = json!({
        "project": slug,
        "url": "https://news.ycombinator.com/item?id=1",
        "action": { "summary": "Replied in the thread" },
        "stage": "contacted",
    });
    let new_key = if let Sent::NewKey(key) = &view.sent { Some(key.reveal()) } else { None };
    let key = new_key.as_deref().unwrap_or("YOUR_KEY");
    // A member has come by e-mail and has no key yet, so one can be made on the spot.
    let offers_key = view.credential.is_member && view.may(Scope::Admin);
    let about = format!("Nothing is logged in {slug} yet. Once something is, this page shows what is due.");
    html! {
        (parts::heading("Welcome to growthlog", &about, html! {
            div.row { (parts::import_button(view)) (parts::log_button(view)) }
        }))
        @if view.projects().any(|project| project.slug == DEMO && project.id != view.project.id) {
            p.notice.narrow {
                "To see it in use first, " a href={ (HOME) "?project=" (DEMO) } { "open the demo project" } "."
            }
        }
        @if view.may(Scope::Write) { (by_hand(view)) }
        ol.steps.stack.narrow {
            li.card.stack {
                h2 { "Connect an agent" }
                p { "Add an MCP server with this address to your agent, and approve it when asked." }
                pre { (base_url) "/mcp" }
                p {
                    "Or give your agent a key, in its MCP settings. "
                    @if view.may(Scope::Admin) && !offers_key {
                        a href={ (view.link(frame::SETTINGS.path, &[])) "#keys" } { "Make a key" }
                    }
                }
                @if let Some(key) = &new_key {
                    p.notice.good role="status" { "Copy your key now. It is not stored, so it can’t be shown later." }
                    pre #new-key { (key) }
                } @else if offers_key {
                    (first_key(view))
                }
                pre { (mcp_settings(base_url, key, Some(slug))) }
            }
            li.card.stack {
                h2 { "Log a first action" }
                p {
                    "Tell your agent “I replied in this thread, log it”, with the link. "
                    "Or call " code { "log_action" } " yourself:"
                }
                pre {
                    "curl " (base_url) "/v1/tools/log_action \\\n"
                    "  -H 'Authorization: Bearer " (key) "' \\\n"
                    "  -d '" (call) "'"
                }
            }
        }
    }
}

fn by_hand(view: &View) -> Markup {
    html! {
        section.card.stack.tight.narrow {
            h2 { "Working alone? You need no agent" }
            p {
                "After you write to someone, " a href=(view.link(paths::LOG, &[])) { "log it here" }
                " and choose “We wrote”. The follow-up comes up on this page on its day."
            }
            p {
                a href=(view.link(frame::INBOX.path, &[])) { "Watch a search or a feed" } " to find new threads, and "
                a href=(view.link(frame::LINKS.path, &[])) { "make a link" } " to see which of them bring sign-ups."
            }
        }
    }
}

fn first_key(view: &View) -> Markup {
    let form = view.form("key", "");
    form.around(html! {
        (hidden("scope", Scope::Write.name()))
        (hidden("key_project", &view.project.id.0))
        div.inline {
            (form.field("The agent’s name", "name").initial("My agent").required().text(MAX_NAME))
            button.primary { "Create key" }
        }
    })
}

pub fn mcp_settings(base_url: &str, key: &str, project: Option<&str>) -> String {
    let mut headers = json!({ "Authorization": format!("Bearer {key}") });
    if let Some(project) = project {
        headers["X-Growthlog-Project"] = project.into();
    }
    let server = json!({ "type": "http", "url": format!("{base_url}/mcp"), "headers": headers });
    format!("{:#}", json!({ "mcpServers": { "growthlog": server } }))
}
