//! Serving a page. Its forms post to its own address, so a refused one comes back on it with all that was typed.

use std::sync::Arc;

use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get};
use futures_util::future::join;
use maud::{Markup, html};
use serde_json::Value;

use super::fields::Fields;
use super::forms::{self, Answer};
use super::frame::{self, Section};
use super::guard::Posted;
use super::session::SignedIn;
use super::view::{Sent, View};
use super::{shell, sign_in};
use crate::accounts::admin::Admin;
use crate::app::App;
use crate::calls::Tool;
use crate::domain::access::credential::Token;
use crate::error::{Code, Error, Result};
use crate::http::Visit;
use crate::tools;

pub const ROWS: usize = 20;
/// Leaves room for the document's head in a page of 100 KB.
const MAX_BODY: usize = 98_000;
/// The longest that a text may be shown, tried in turn until the page is small enough.
pub const ROOMS: [usize; 5] = [usize::MAX, 500, 150, 40, 12];

pub trait Page: 'static {
    const SECTION: Section;
    /// The parameters of its address that its forms and further pages keep.
    const KEEPS: &[&str] = &[];

    type Data: Send;

    fn read(asked: &Asked) -> impl Future<Output = Result<Self::Data>> + Send;

    fn render(view: &View, data: &Self::Data) -> Markup;
}

/// What a signed-in person asked for.
pub struct Asked {
    pub visit: Visit,
    pub token: Token,
    pub uri: Uri,
    pub query: Fields,
}

impl Asked {
    pub fn new(SignedIn { mut visit, token }: SignedIn, uri: Uri) -> Self {
        let query = Fields::of_query(&uri);
        (visit.request.project, visit.request.idempotency_key) = (query.given("project").map(Into::into), None);
        Self { visit, token, uri, query }
    }

    pub async fn call<T: Tool>(&self, arguments: Value) -> Result<T::Output> {
        Ok(tools::invoke::<T>(&self.visit.app, &self.visit.request, arguments).await?.output)
    }

    pub async fn admin(&self) -> Result<Admin<'_>> {
        Admin::of(&self.visit.app, &self.token).await
    }

    pub fn project(&self) -> Option<&str> {
        self.visit.request.project.as_deref()
    }

    /// The last part of the path.
    pub fn id(&self) -> &str {
        self.uri.path().rsplit('/').next().unwrap_or_default()
    }

    /// A list tool's arguments, from the address.
    pub fn listing(&self, names: &[&str]) -> Value {
        let mut arguments = self.query.arguments(names);
        arguments["limit"] = self.rows().into();
        arguments
    }

    pub fn rows(&self) -> usize {
        self.query.get("limit").parse().unwrap_or(ROWS).clamp(1, ROWS)
    }

    /// This page in `project`, with those of its parameters that are named.
    pub fn address(&self, keeps: &[&str], project: &str) -> String {
        let kept: Vec<_> =
            keeps.iter().map(|name| (*name, self.query.get(name))).chain([("project", project)]).collect();
        shell::address(self.uri.path(), &kept)
    }

    /// For an error that leaves nothing of the workspace to show.
    pub fn refusal(&self, error: &Error) -> Response {
        let page = self.uri.path_and_query().map_or("", |page| page.as_str());
        if error.code == Code::Unauthorized { sign_in::redirect(page) } else { shell::refusal(error) }
    }
}

pub fn serve<P: Page>() -> MethodRouter<Arc<App>> {
    get(async |signed_in: SignedIn, uri: Uri| show::<P>(Asked::new(signed_in, uri), Sent::Nothing).await)
        .post(submit::<P>)
}

async fn submit<P: Page>(signed_in: SignedIn, uri: Uri, Posted(form): Posted<Fields>) -> Response {
    let asked = Asked::new(signed_in, uri);
    match forms::submit(&asked, &form).await {
        Ok(Answer::Done(done)) => Redirect::to(&done.address(&asked, P::KEEPS)).into_response(),
        Ok(Answer::NewKey(key)) => show::<P>(asked, Sent::NewKey(key)).await,
        Err(error) => show::<P>(asked, Sent::Refused(error, form)).await,
    }
}

async fn show<P: Page>(asked: Asked, sent: Sent) -> Response {
    let (identity, data) = join(asked.visit.app.identify(&asked.token), P::read(&asked)).await;
    let mut view = match identity.and_then(|identity| View::new(&asked, identity, P::KEEPS, sent)) {
        Ok(view) => view,
        Err(error) => return asked.refusal(&error),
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
    let status = view.sent.error().or(data.as_ref().err()).map_or(StatusCode::OK, shell::status);
    (status, shell::document(&format!("{} · {}", P::SECTION.title, view.project.slug), body)).into_response()
}
