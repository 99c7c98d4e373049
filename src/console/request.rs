//! A signed-in person's request for a page, and the way from it to the tools.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use serde_json::Value;

use super::fields::Fields;
use super::last_form::LastForm;
use super::notice::Notice;
use crate::accounts::admin::Admin;
use crate::accounts::{self, Identity};
use crate::app::App;
use crate::calls::{Caller, Tool};
use crate::domain::access::credential::Token;
use crate::domain::access::workspace::Project;
use crate::error::{Code, Error, Result};
use crate::files::upload::ProjectUpload;
use crate::tools;
use crate::web::{SignedIn, Visit, address, shell, signed_in};

/// The most rows that a list shows at once.
pub const ROWS: usize = 20;

pub struct PageRequest {
    pub visit: Visit,
    pub token: Token,
    pub uri: Uri,
    pub query: Fields,
    pub last_form: Option<LastForm>,
}

impl FromRequestParts<Arc<App>> for PageRequest {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Response> {
        let SignedIn { visit, token } = SignedIn::from_request_parts(parts, app).await?;
        Ok(Self::new(visit, token, parts.uri.clone(), &parts.headers))
    }
}

impl PageRequest {
    pub fn new(mut visit: Visit, token: Token, uri: Uri, headers: &HeaderMap) -> Self {
        let query = Fields::of_query(&uri);
        visit.request.caller = Caller::Token(token.clone());
        visit.request.project = query.given("project").map(Into::into);
        visit.request.idempotency_key = None;
        let last_form = LastForm::read(headers, visit.base_url());
        Self { visit, token, uri, query, last_form }
    }

    pub async fn call<T: Tool>(&self, arguments: Value) -> Result<T::Output> {
        Ok(tools::invoke::<T>(&self.visit.app, &self.visit.request, arguments).await?.output)
    }

    pub async fn identify(&self) -> Result<Identity> {
        accounts::identify(&self.visit.app, &self.token).await
    }

    pub async fn admin(&self) -> Result<Admin<'_>> {
        Admin::of(&self.visit.app, &self.token).await
    }

    pub fn upload<'a>(&'a self, identity: &'a Identity) -> Result<ProjectUpload<'a>> {
        ProjectUpload::of(&self.visit.app, identity, self.project_of(identity)?)
    }

    /// The project that the address names, if it names one.
    pub fn project(&self) -> Option<&str> {
        self.visit.request.project.as_deref()
    }

    /// The project that the address names, or else the person's default.
    pub fn project_of<'a>(&self, identity: &'a Identity) -> Result<&'a Project> {
        identity.workspace.project_for(Some(&identity.credential), self.project())
    }

    /// The notice of the form that led to this page.
    pub fn notice(&self) -> Option<&Notice> {
        self.last_form.as_ref()?.notice(self.query.given("done")?, &self.token)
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

    /// One page of a list that was read whole, and the cursor of the next page. The cursor is an index into the list.
    pub fn page_of<'l, T>(&self, list: &'l [T], size: usize) -> (&'l [T], Option<String>) {
        let start = self.query.get("cursor").parse().unwrap_or(0).min(list.len());
        let end = list.len().min(start + size);
        (&list[start..end], (end < list.len()).then(|| end.to_string()))
    }

    /// This page in `project`, with those of its parameters that are named.
    pub fn address(&self, keeps: &[&str], project: &str) -> String {
        let mut parameters: Vec<_> = keeps.iter().map(|name| (*name, self.query.get(name))).collect();
        parameters.push(("project", project));
        address::with_query(self.uri.path(), &parameters)
    }

    /// The path and query, as they were asked for.
    pub fn full_address(&self) -> &str {
        self.uri.path_and_query().map_or("", |address| address.as_str())
    }

    /// For an error that leaves nothing of the workspace to show.
    pub fn refusal(&self, error: &Error) -> Response {
        if error.code == Code::Unauthorized {
            return signed_in::to_sign_in(self.full_address());
        }
        // The key's own default project has been deleted, and the person can still use the others.
        if error.code == Code::ProjectNotFound
            && self.project().is_none()
            && let Some(other) = error.details.get("projects").and_then(|slugs| slugs[0].as_str())
        {
            return Redirect::to(&address::with_query(address::HOME, &[("project", other)])).into_response();
        }
        shell::refusal(error)
    }
}
