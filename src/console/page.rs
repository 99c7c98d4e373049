//! Serving a page. Its forms post to its own address, so one that is refused comes back on it with all that was typed.

use std::sync::Arc;

use axum::http::header::SET_COOKIE;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use futures_util::future::join;
use maud::{Markup, html};

use super::fields::Fields;
use super::forms::{self, FormResult};
use super::frame::{self, Section};
use super::last_form::LastForm;
use super::request::PageRequest;
use super::sent::{Sent, Setback};
use super::view::{TEXT_LIMITS, View};
use super::{controls, sign_in};
use crate::app::App;
use crate::error::{Code, Error, Result};
use crate::web::{Posted, Visit, explain, refusal, shell, signed_in};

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
    get(async |request: PageRequest| show::<P>(&request, Sent::Nothing).await).post(receive::<P>)
}

async fn receive<P: Page>(visit: Visit, uri: Uri, headers: HeaderMap, Posted(mut form): Posted<Fields>) -> Response {
    let key = form.take(sign_in::KEY);
    if let Some(key) = key.as_deref().filter(|key| !key.is_empty()) {
        return sign_in_and_return::<P>(visit, uri, headers, key, form).await;
    }
    let Some(session) = signed_in::session(&headers, visit.base_url()) else {
        return sign_in::interrupt(&visit, &uri, &form, None);
    };
    let request = PageRequest::new(visit, session, uri, &headers);
    if key.is_some() {
        // The key was left empty, so the person has signed in some other way, such as in another tab.
        return show::<P>(&request, Sent::Returned(Setback::SignedInAgain, form)).await;
    }
    match forms::submit(&request, &form).await {
        Ok(FormResult::Done(done)) => done.redirect(&request, &form, P::KEEPS),
        Ok(FormResult::NewKey(key)) => show_secret::<P>(&request, &form, Sent::NewKey(key)).await,
        Ok(FormResult::NewWebhookSecret(secret)) => {
            show_secret::<P>(&request, &form, Sent::NewWebhookSecret(secret)).await
        }
        Ok(FormResult::WorkspaceDeleted) => sign_in::farewell(&request.visit),
        Err(setback) => show::<P>(&request, Sent::Returned(setback, form)).await,
    }
}

async fn show_secret<P: Page>(request: &PageRequest, form: &Fields, sent: Sent) -> Response {
    let cookie = LastForm::new(form, None).cookie(request.visit.base_url());
    ([(SET_COOKIE, cookie)], show::<P>(request, sent).await).into_response()
}

/// The form is shown again and not sent, since the new key may be another workspace's.
async fn sign_in_and_return<P: Page>(visit: Visit, uri: Uri, headers: HeaderMap, key: &str, form: Fields) -> Response {
    let session = match sign_in::open(&visit, &headers, key, sign_in::NOT_A_KEY).await {
        Ok(session) => session,
        Err(error) => return sign_in::interrupt(&visit, &uri, &form, Some(&error)),
    };
    let cookie = signed_in::cookie(&session, visit.base_url());
    let request = PageRequest::new(visit, session, uri, &headers);
    ([(SET_COOKIE, cookie)], show::<P>(&request, Sent::Returned(Setback::SignedInAgain, form)).await).into_response()
}

pub async fn show<P: Page>(request: &PageRequest, sent: Sent) -> Response {
    let (identity, data) = join(request.identify(), P::read(request)).await;
    if let (Some(form), Some(unreadable)) = (sent.form(), identity.as_ref().err().or(data.as_ref().err())) {
        let error = sent.error().filter(|error| is_temporary(error)).unwrap_or(unreadable);
        if error.code == Code::Unauthorized {
            return sign_in::interrupt(&request.visit, &request.uri, form, None);
        }
        if is_temporary(error) {
            return try_again(request, form, error);
        }
    }
    let mut view = match identity.and_then(|identity| View::new(request, identity, P::KEEPS, sent)) {
        Ok(view) => view,
        Err(error) => return request.refusal(&error),
    };
    let mut body = html! {};
    for limit in TEXT_LIMITS {
        view.text_limit = limit;
        let content = match &data {
            Ok(data) => P::render(&view, data),
            Err(error) => frame::failure(&view, error),
        };
        body = frame::around(&view, P::SECTION, content);
        if body.0.len() <= MAX_BODY {
            break;
        }
    }
    let document = shell::document(&format!("{} · {}", P::SECTION.title, view.project.slug), body);
    match (&view.sent, &data) {
        (Sent::Returned(Setback::Refused(error), _), _) | (_, Err(error)) => refusal::respond(error, document),
        (Sent::Returned(Setback::Stale(_) | Setback::Repeated, _), _) => {
            (StatusCode::CONFLICT, document).into_response()
        }
        _ => document,
    }
}

fn is_temporary(error: &Error) -> bool {
    matches!(error.code, Code::Unavailable | Code::Internal)
}

/// For a form whose own page can't be shown just now: a page that keeps it until it can be sent again.
fn try_again(request: &PageRequest, form: &Fields, error: &Error) -> Response {
    let content = html! {
        h1 { "That did not work" }
        p role="alert" { (explain::error(error)) }
        form.stack method="post" action=(request.full_address()) {
            (controls::carried(form))
            p { "What you typed is kept." }
            button.primary { "Try again" }
        }
    };
    refusal::respond(error, shell::page("That did not work", content))
}
