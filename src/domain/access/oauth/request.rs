//! Reading what a client asks for, and wording the answer that goes back through the browser.

use url::{Url, form_urlencoded};

use super::client::Client;
use super::redirect::RedirectUri;
use super::{Refusal, SCOPES};
use crate::domain::access::credential::Scope;

/// A SHA-256 in base64url.
const CHALLENGE_WIDTH: usize = 43;

/// A query or a form. As OAuth has it, an empty value is no value, and unknown names are ignored.
pub struct Parameters(Vec<(String, String)>);

/// A redirect URI that its client has listed, and what every answer sent there carries.
#[derive(Debug)]
pub struct Callback {
    pub uri: RedirectUri,
    state: Option<String>,
    issuer: String,
}

/// What a well-formed authorization request asks for.
#[derive(Debug)]
pub struct AuthorizationRequest {
    pub challenge: String,
    pub scope: Scope,
}

impl Parameters {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn optional(&self, name: &'static str) -> Result<Option<&str>, Refusal> {
        let mut values = self.all(name);
        match (values.next(), values.next()) {
            (value, None) => Ok(value),
            _ => Err(Refusal::invalid_request(format!("`{name}` is given twice."))),
        }
    }

    pub fn required(&self, name: &'static str) -> Result<&str, Refusal> {
        self.optional(name)?.ok_or_else(|| Refusal::invalid_request(format!("`{name}` is required.")))
    }

    /// This server is the one resource that it gives tokens for, so a client that names none means it too.
    pub fn check_resource(&self, base_url: &str) -> Result<(), Refusal> {
        let names = [base_url.to_owned(), resource(base_url)].map(|name| canonical(&name));
        if self.all("resource").all(|asked| canonical(asked).is_some_and(|asked| names.contains(&Some(asked)))) {
            return Ok(());
        }
        Err(Refusal::new("invalid_target", format!("`resource` must be {}.", resource(base_url))))
    }

    fn all(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(given, _)| given == name).map(|(_, value)| value.as_str())
    }
}

/// The name by which clients ask for this server.
pub fn resource(base_url: &str) -> String {
    format!("{base_url}/mcp")
}

fn canonical(resource: &str) -> Option<String> {
    Url::parse(resource).ok().map(|url| url.as_str().trim_end_matches('/').to_owned())
}

impl Callback {
    pub fn read(query: &Parameters, client: &Client, issuer: &str) -> Result<Self, Refusal> {
        let uri = RedirectUri::parse(query.required("redirect_uri")?)?;
        if !client.redirect_uris.iter().any(|listed| listed.admits(&uri)) {
            return Err(Refusal::invalid_request("`redirect_uri` is not one that the app registered."));
        }
        Ok(Self { uri, state: query.optional("state")?.map(str::to_owned), issuer: issuer.to_owned() })
    }

    pub fn granting(&self, code: &str) -> String {
        self.answering(&[("code", code)])
    }

    pub fn refusing(&self, refusal: &Refusal) -> String {
        self.answering(&[("error", refusal.error), ("error_description", &refusal.description)])
    }

    fn answering(&self, answer: &[(&str, &str)]) -> String {
        let state = self.state.as_deref().map(|state| ("state", state));
        self.uri.with(answer.iter().copied().chain(state).chain([("iss", self.issuer.as_str())]))
    }
}

impl AuthorizationRequest {
    pub fn read(query: &Parameters, base_url: &str) -> Result<Self, Refusal> {
        if query.required("response_type")? != "code" {
            return Err(Refusal::new("unsupported_response_type", "`response_type` must be code."));
        }
        let challenge = query.required("code_challenge")?;
        let is_hash = challenge.len() == CHALLENGE_WIDTH
            && challenge.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
        if query.optional("code_challenge_method")? != Some("S256") || !is_hash {
            let rule = "`code_challenge_method` must be S256, and `code_challenge` a SHA-256 in unpadded base64url.";
            return Err(Refusal::invalid_request(rule));
        }
        query.check_resource(base_url)?;
        Ok(Self { challenge: challenge.to_owned(), scope: widest(query.optional("scope")?.unwrap_or_default()) })
    }
}

/// Clients add names of their own, such as `offline_access`. One that names none of ours leaves it to the person.
fn widest(scopes: &str) -> Scope {
    let [.., most] = SCOPES;
    scopes.split(' ').filter_map(|name| name.parse().ok()).max().unwrap_or(most).min(most)
}
