//! What a person sees of OAuth.

use axum::response::Response;
use maud::{Markup, html};

use crate::accounts::Identity;
use crate::accounts::connections::ConsentRequest;
use crate::domain::access::credential::Scope;
use crate::domain::access::oauth::redirect::{Destination, RedirectUri};
use crate::domain::access::oauth::request::Callback;
use crate::domain::access::oauth::{Refusal, document, scopes_within};
use crate::web::{explain, shell};

pub fn consent(request: &ConsentRequest, action: &str) -> Response {
    let ConsentRequest { signer: Identity { workspace, credential }, client, callback, .. } = request;
    let widest = request.widest_scope();
    let default = workspace.default_for(Some(credential));
    let content = html! {
        h1 { "Connect " bdi { (client.name) } "?" }
        p.muted {
            @match document::address(&client.id) {
                Ok(url) => { "This app is described by " strong { (url.authority()) } ". " }
                Err(_) => "The app chose that name itself. ",
            }
            "Allow it only if you just asked it to connect."
        }
        (destination(&callback.uri))
        form.stack method="post" action=(action) {
            label {
                "Project"
                select name="project" {
                    @for project in workspace.projects_within(credential.only_project()) {
                        option value=(project.slug) selected[project.id == *default] { (project.slug) }
                    }
                }
            }
            fieldset {
                legend { "What it may do there" }
                @for scope in scopes_within(widest) {
                    label {
                        input type="radio" name="scope" value=(scope.name()) checked[scope == widest];
                        (powers(scope))
                    }
                }
            }
            div.row {
                button.primary name="decision" value="allow" { "Allow" }
                button name="decision" value="deny" { "Deny" }
            }
        }
        p.muted.small {
            "Signed in as " bdi { (credential.name) } ". "
            "An admin can revoke the app at any time, in the console's settings."
        }
    };
    shell::page_leading_away("Connect an app", content)
}

/// With a way back to the client, if it is known where that is.
pub fn refusal(refusal: &Refusal, callback: Option<&Callback>) -> Response {
    let content = html! {
        h1 { "This app can't connect" }
        p.muted { "It was given no access. If this happens again, remove growthlog from it and add it anew." }
        p.notice.bad role="alert" { (explain::prose(&refusal.description)) }
        @if let Some(callback) = callback {
            p { a href=(callback.refusing(refusal)) { "Tell the app, at " (callback.uri) } }
        }
    };
    shell::page("This app can't connect", content)
}

fn destination(uri: &RedirectUri) -> Markup {
    html! {
        @match uri.destination() {
            Destination::Site => p.notice { "Your answer goes to " strong { (uri) } "." },
            Destination::Loopback => p.notice.warn {
                "Your answer goes to " strong { (uri) } ", on this device. Any program here could be listening there."
            },
            Destination::App => p.notice.warn {
                "Your answer goes to whichever app on this device opens " strong { (uri) } " links."
            },
        }
    }
}

fn powers(scope: Scope) -> Markup {
    let (name, powers) = if scope == Scope::Read {
        ("Read", "See its records, and run searches")
    } else {
        ("Read and write", "Also log, track, merge and undo")
    };
    html! { span { strong { (name) } br; span.muted.small { (powers) } } }
}
