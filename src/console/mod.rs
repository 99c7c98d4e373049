//! The console: pages for people, rendered from the tools that agents call. It holds no rules of its own.

mod banner;
mod charts;
mod choices;
mod controls;
mod download;
mod enter;
mod fields;
mod forms;
mod frame;
mod last_form;
mod link_request;
mod naming;
mod notes;
mod notice;
mod page;
mod pages;
mod parts;
mod paths;
mod records;
mod request;
mod sent;
mod sign_in;
mod sign_up;
mod snapshot;
mod upload;
mod view;
pub mod words;

use std::sync::Arc;

use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};

use self::page::serve;
use crate::accounts::mailing::LINK_PATH;
use crate::app::App;
use crate::settings::Settings;
use crate::web::address::{HOME, SIGN_IN, SIGN_OUT, SIGN_UP};
use crate::web::shell;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route(HOME, serve::<pages::Today>())
        .route("/console/", get(async || Redirect::permanent(HOME)))
        .route(paths::INBOX, serve::<pages::Inbox>())
        .route(paths::LOG, serve::<pages::Log>())
        .route(frame::OPPORTUNITIES.path, serve::<pages::Opportunities>())
        .route("/console/opportunities/{id}", serve::<pages::Opportunity>())
        .route("/console/forget/{id}", serve::<pages::Forget>())
        .route(paths::FORGET_CUSTOMER, serve::<pages::ForgetCustomer>())
        .route("/console/allow-contact/{id}", serve::<pages::AllowContact>())
        .route(paths::SEARCH, serve::<pages::Search>())
        .route(paths::PLAYBOOK, serve::<pages::Playbook>())
        .route("/console/playbook/{key}", serve::<pages::Note>())
        .route("/console/forget-note/{key}", serve::<pages::ForgetNote>())
        .route(frame::EXPERIMENTS.path, serve::<pages::Experiments>())
        .route("/console/experiments/{id}", serve::<pages::Experiment>())
        .route(frame::REPORTS.path, serve::<pages::Reports>())
        // The first release had the figures by channel at this address.
        .route("/console/channels", serve::<pages::Reports>())
        .route(frame::LINKS.path, serve::<pages::Links>())
        .route("/console/links/{code}", serve::<pages::Link>())
        .route("/console/link-outcomes/{code}", serve::<pages::LinkOutcomes>())
        .route(frame::ACTIVITY.path, serve::<pages::Activity>())
        .route("/console/activity/{id}", serve::<pages::Action>())
        .route(frame::CREDIT.path, serve::<pages::Credit>())
        .route(frame::PACKS.path, serve::<pages::Packs>())
        .route(frame::SETTINGS.path, serve::<pages::Settings>())
        .route("/console/revoke/{id}", serve::<pages::Revoke>())
        .route(paths::IMPORT, serve::<pages::Import>())
        .route(paths::UPLOAD, get(async || Redirect::to(paths::IMPORT)).post(upload::receive))
        .route("/console/members/{id}", serve::<pages::Member>())
        .route(paths::DELETE_PROJECT, serve::<pages::DeleteProject>())
        .route(paths::DELETE_WORKSPACE, serve::<pages::DeleteWorkspace>())
        .route(download::FILE, get(download::file))
        .route(download::PARTS, serve::<download::Parts>())
        .route(download::NEXT, get(download::next))
        .route(SIGN_IN, get(sign_in::show).post(sign_in::submit))
        .route(SIGN_OUT, post(sign_in::sign_out))
        .route("/console/style.css", get(shell::stylesheet))
        .route("/console/icon.svg", get(shell::icon))
        .route("/console/{*unknown}", serve::<pages::Unknown>())
}

/// The ways in by e-mail, of which there are none until the operator switches them on.
pub fn mail_routes(settings: &Settings) -> Router<Arc<App>> {
    let mut routes = Router::new();
    if settings.has_mail_sign_in {
        routes = routes.route(LINK_PATH, get(enter::show).post(enter::submit));
    }
    if settings.is_signup_open {
        routes = routes.route("/", get(sign_up::show)).route(SIGN_UP, get(sign_up::show).post(sign_up::submit));
    }
    routes
}
