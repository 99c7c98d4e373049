//! The rules by which an app comes to hold a credential, keeps it fresh and gives it up.

pub mod client;
pub mod code;
pub mod connection;
pub mod document;
pub mod redirect;
pub mod request;

use crate::domain::access::credential::Scope;
use crate::error::Error;

pub const INVALID_CLIENT: &str = "invalid_client";

/// Why a request was turned down, under the name that OAuth has for it.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub error: &'static str,
    pub description: String,
    /// What went wrong on our side, if it is not the client's fault.
    pub fault: Option<Error>,
}

impl Refusal {
    pub fn new(error: &'static str, description: impl Into<String>) -> Self {
        Self { error, description: description.into(), fault: None }
    }

    pub fn invalid_request(description: impl Into<String>) -> Self {
        Self::new("invalid_request", description)
    }

    pub fn invalid_client(description: impl Into<String>) -> Self {
        Self::new(INVALID_CLIENT, description)
    }

    /// A client that gets this drops its tokens, and asks the person again.
    pub fn invalid_grant(description: impl Into<String>) -> Self {
        Self::new("invalid_grant", description)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let (name, description) = match error.status {
            401 => ("invalid_grant", error.message.as_str()),
            503 => ("temporarily_unavailable", "The store did not answer in time. Try again."),
            500.. => ("server_error", error.message.as_str()),
            _ => ("invalid_request", error.message.as_str()),
        };
        Self { error: name, description: description.to_owned(), fault: (error.status >= 500).then_some(error) }
    }
}

/// What an app can be given, the narrowest first.
pub const SCOPES: [Scope; 2] = [Scope::Read, Scope::Write];

/// The scopes that `widest` includes.
pub fn scopes_within(widest: Scope) -> impl Iterator<Item = Scope> {
    SCOPES.into_iter().filter(move |scope| *scope <= widest)
}
