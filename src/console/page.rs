//! Serving a page. Its forms post to its own address, so a refused one comes back on it with all that was typed.

use std::sync::Arc;

use axum::http::Uri;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get};
use futures_util::future::join;
use maud::{Markup, html};

use super::fields::Fields;
use super::forms::{self, FormResult};
use super::frame::{self, Section};
use super::request::PageRequest;
use super::view::{ROOMS, Sent, View};
use crate::accounts;
use crate::app::App;
use crate::error::Result;
use crate::web::{Posted, SignedIn, refusal, shell};

/// Leaves room for the document's head in a page of 100 KB.
const MAX_BODY: usize = 98_000;

pub trait Page: 'static {
    const SECTION: Section;
    /// The parameters of its address that its forms and further pages keep.
    const KEEPS: &[&str] = &[];

    type Data: Send;

    fn read(request: &PageRequest) -> impl Future<Output = Result<Self::Data>> + Send;

    fn render(view: &View, data: &Self::Data) -> Markup;
}

pub fn serve<P: Page>() -> MethodRouter<Arc<App>> {
    get(async |signed_in: SignedIn, uri: Uri| show::<P>(PageRequest::new(signed_in, uri), Sent::Nothing).await)
        .post(submit::<P>)
}

async fn submit<P: Page>(signed_in: SignedIn, uri: Uri, Posted(form): Posted<Fields>) -> Response {
    let request = PageRequest::new(signed_in, uri);
    match forms::submit(&request, &form).await {
        Ok(FormResult::Done(done)) => Redirect::to(&done.address(&request, P::KEEPS)).into_response(),
        Ok(FormResult::NewKey(key)) => show::<P>(request, Sent::NewKey(key)).await,
        Err(error) => show::<P>(request, Sent::Refused(error, form)).await,
    }
}

async fn show<P: Page>(request: PageRequest, sent: Sent) -> Response {
    let (identity, data) = join(accounts::identify(&request.visit.app, &request.token), P::read(&request)).await;
    let mut view = match identity.and_then(|identity| View::new(&request, identity, P::KEEPS, sent)) {
        Ok(view) => view,
        Err(error) => return request.refusal(&error),
    };
    let mut body = html! {};
    for room in ROOMS {
        view.room = room;
        let content = data.as_ref().map_or_else(|error| frame::failure(&view, error), |data| P::render(&view, data));
        body = frame::around(&view, P::SECTION, content);
        if body.0.len() <= MAX_BODY {
            break;
        }
    }
    let document = shell::document(&format!("{} · {}", P::SECTION.title, view.project.slug), body);
    match view.sent.error().or(data.as_ref().err()) {
        Some(error) => refusal::respond(error, document),
        None => document,
    }
}
