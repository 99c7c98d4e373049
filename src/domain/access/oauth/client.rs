//! What a client says about itself, and the id that registration gives it.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::Serialize;
use serde_json::{Value, json};

use super::Refusal;
use super::redirect::RedirectUri;
use crate::domain::digest::{FULL, digest};
use crate::domain::text::{excerpt, is_invisible, single_spaced};

/// Shorter than a key's name may be, since an app's credential has more to fit in a write unit.
const MAX_NAME: usize = 40;
/// The id travels in URLs, and twice encoded through the sign-in.
const MAX_ID: usize = 2000;
const PREFIX: &str = "glc_";
const CHECK_WIDTH: usize = 8;
const AUTH_METHOD: &str = "token_endpoint_auth_method";

#[derive(Clone, Debug, PartialEq)]
pub struct Client {
    pub id: String,
    /// The name that the client gives itself. Nothing checks it.
    pub name: String,
    pub redirect_uris: Vec<RedirectUri>,
    secret: Option<ClientSecret>,
}

#[derive(Clone, Debug, PartialEq)]
struct ClientSecret {
    digest: String,
    /// False for a client that got a secret only by default. Many of those never send it, and PKCE protects them.
    is_required: bool,
}

/// How a client proves itself at the token endpoint.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AuthMethod {
    None,
    ClientSecretBasic,
    ClientSecretPost,
}

impl AuthMethod {
    pub const ALL: [Self; 3] = [Self::None, Self::ClientSecretBasic, Self::ClientSecretPost];

    /// RFC 7591 makes Basic the default. A client that asks for a method that we lack is registered with none.
    pub fn asked_in(metadata: &Value) -> Self {
        match metadata[AUTH_METHOD].as_str() {
            None | Some("client_secret_basic") => Self::ClientSecretBasic,
            Some("client_secret_post") => Self::ClientSecretPost,
            Some(_) => Self::None,
        }
    }
}

impl Client {
    /// Reads RFC 7591 metadata. Every client gets the same grant types, so the other fields are ignored.
    pub fn described(id: String, metadata: &Value) -> Result<Self, Refusal> {
        let listed = metadata["redirect_uris"].as_array().into_iter().flatten();
        let redirect_uris: Vec<_> =
            listed.map(|uri| RedirectUri::parse(uri.as_str().unwrap_or_default())).collect::<Result<_, _>>()?;
        let Some(first) = redirect_uris.first() else {
            return Err(Refusal::new("invalid_redirect_uri", "`redirect_uris` must list at least one URI."));
        };
        let claimed_name = metadata["client_name"].as_str().unwrap_or_default();
        // Invisible marks could hide a part of the name, or turn it round.
        let name = single_spaced(&claimed_name.replace(is_invisible, " "));
        let name = if name.is_empty() { first.to_string() } else { name };
        Ok(Self { id, name: excerpt(&name, MAX_NAME), redirect_uris, secret: None })
    }

    /// The id holds the whole registration, so nothing is stored. It needs no signature: whoever could forge one
    /// could as well register. `nonce` tells apart two clients that say the same.
    /// The id is public, so it holds only a digest of `secret`, and only if the client's method needs one.
    pub fn register(metadata: &Value, nonce: &str, secret: &str) -> Result<Self, Refusal> {
        let mut client = Self::described(String::new(), metadata)?;
        let mut fields = vec![json!(nonce), json!(client.name), json!(client.redirect_texts())];
        if AuthMethod::asked_in(metadata) != AuthMethod::None {
            let secret =
                ClientSecret { digest: digest(&[secret], FULL), is_required: metadata[AUTH_METHOD].is_string() };
            fields.extend([json!(secret.digest), json!(secret.is_required)]);
            client.secret = Some(secret);
        }
        let packed = BASE64_URL_SAFE_NO_PAD.encode(Value::from(fields).to_string());
        let id = format!("{PREFIX}{}{packed}", digest(&[&packed], CHECK_WIDTH));
        if id.len() > MAX_ID {
            let problem = "`redirect_uris` is too long. Keep it under 1,200 bytes in all.";
            return Err(Refusal::new("invalid_client_metadata", problem));
        }
        Ok(Self { id, ..client })
    }

    /// The client with this id, held to the rules of registration again.
    pub fn registered(id: &str) -> Result<Self, Refusal> {
        Self::unpack(id).ok_or_else(|| Refusal::invalid_client("`client_id` is not one that this server gave out."))
    }

    fn unpack(id: &str) -> Option<Self> {
        let (check, packed) = id.strip_prefix(PREFIX)?.split_at_checked(CHECK_WIDTH)?;
        if id.len() > MAX_ID || check != digest(&[packed], CHECK_WIDTH) {
            return None;
        }
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(packed).ok()?;
        let fields: Value = serde_json::from_slice(&bytes).ok()?;
        let metadata = json!({ "client_name": fields[1], "redirect_uris": fields[2] });
        let mut client = Self::described(id.to_owned(), &metadata).ok()?;
        if let Some(digest) = fields[3].as_str() {
            client.secret = Some(ClientSecret { digest: digest.to_owned(), is_required: fields[4] == true });
        }
        Some(client)
    }

    /// Checks the secret that came with a client's id. A client that has no secret passes whatever it sends.
    /// Nobody gains by taking the digest out of an id: codes and tokens are bound to the whole id.
    pub fn authenticate(id: &str, given: Option<&str>) -> Result<(), Refusal> {
        let Some(secret) = Self::unpack(id).and_then(|client| client.secret) else { return Ok(()) };
        match given {
            Some(given) if digest(&[given], FULL) == secret.digest => Ok(()),
            None if !secret.is_required => Ok(()),
            _ => Err(Refusal::invalid_client("The client's secret is missing or wrong.")),
        }
    }

    pub fn redirect_texts(&self) -> Vec<&str> {
        self.redirect_uris.iter().map(RedirectUri::as_str).collect()
    }
}
