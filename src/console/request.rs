//! A signed-in person's request for a page, and the way from it to the tools.

use axum::http::Uri;
use axum::response::Response;
use serde_json::Value;

use super::fields::Fields;
use crate::accounts::admin::Admin;
use crate::calls::Tool;
use crate::domain::access::credential::Token;
use crate::error::{Code, Error, Result};
use crate::tools;
use crate::web::{SignedIn, Visit, address, shell, signed_in};

/// The most rows that a list shows at once.
pub const ROWS: usize = 20;

pub struct PageRequest {
    pub visit: Visit,
    pub token: Token,
    pub uri: Uri,
    pub query: Fields,
}

impl PageRequest {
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
        address::with_query(self.uri.path(), &kept)
    }

    /// For an error that leaves nothing of the workspace to show.
    pub fn refusal(&self, error: &Error) -> Response {
        let page = self.uri.path_and_query().map_or("", |page| page.as_str());
        if error.code == Code::Unauthorized { signed_in::to_sign_in(page) } else { shell::refusal(error) }
    }
}
