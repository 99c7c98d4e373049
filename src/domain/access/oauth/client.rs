//! What a client says about itself, and the id that registration gives it.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use super::Refusal;
use super::redirect::RedirectUri;
use crate::domain::digest::digest;
use crate::domain::text::excerpt;

/// Shorter than a key's name may be, since an app's credential has more to fit in a write unit.
const MAX_NAME: usize = 40;
/// The id travels in URLs, and twice encoded through the sign-in.
const MAX_ID: usize = 2000;
const PREFIX: &str = "glc_";
const CHECK_WIDTH: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Client {
    pub id: String,
    /// Its own claim.
    pub name: String,
    pub redirect_uris: Vec<RedirectUri>,
}

impl Client {
    /// Reads RFC 7591 metadata. Every client is public and gets the same grants, so the other fields are ignored.
    pub fn described(id: String, metadata: &Value) -> Result<Self, Refusal> {
        let listed = metadata["redirect_uris"].as_array().into_iter().flatten();
        let redirect_uris: Vec<_> =
            listed.map(|uri| RedirectUri::parse(uri.as_str().unwrap_or_default())).collect::<Result<_, _>>()?;
        let Some(first) = redirect_uris.first() else {
            return Err(Refusal::new("invalid_redirect_uri", "`redirect_uris` must list at least one URI."));
        };
        let name = one_line(metadata["client_name"].as_str().unwrap_or_default());
        let name = if name.is_empty() { first.to_string() } else { name };
        Ok(Self { id, name: excerpt(&name, MAX_NAME), redirect_uris })
    }

    /// The id holds the whole registration, so nothing is stored. It needs no signature: whoever could forge one
    /// could as well register. `nonce` tells apart two clients that say the same.
    pub fn register(metadata: &Value, nonce: &str) -> Result<Self, Refusal> {
        let client = Self::described(String::new(), metadata)?;
        let packed = BASE64_URL_SAFE_NO_PAD.encode(json!([nonce, client.name, client.redirect_texts()]).to_string());
        let id = format!("{PREFIX}{}{packed}", digest(&[&packed], CHECK_WIDTH));
        if id.len() > MAX_ID {
            let problem = "`redirect_uris` is too long. Keep it under 1,200 bytes in all.";
            return Err(Refusal::new("invalid_client_metadata", problem));
        }
        Ok(Self { id, ..client })
    }

    /// The client with this id, held to the rules of registration again.
    pub fn registered(id: &str) -> Result<Self, Refusal> {
        let unpacked = || {
            let (check, packed) =
                id.strip_prefix(PREFIX).filter(|_| id.len() <= MAX_ID)?.split_at_checked(CHECK_WIDTH)?;
            let bytes =
                BASE64_URL_SAFE_NO_PAD.decode(packed).ok().filter(|_| check == digest(&[packed], CHECK_WIDTH))?;
            let fields: Value = serde_json::from_slice(&bytes).ok()?;
            Self::described(id.to_owned(), &json!({ "client_name": fields[1], "redirect_uris": fields[2] })).ok()
        };
        unpacked().ok_or_else(|| Refusal::invalid_client("`client_id` is not one that this server gave out."))
    }

    pub fn redirect_texts(&self) -> Vec<&str> {
        self.redirect_uris.iter().map(RedirectUri::as_str).collect()
    }
}

/// With single spaces, and none of the invisible marks that can hide text or turn it round.
fn one_line(name: &str) -> String {
    let is_mark = |c| matches!(u32::from(c), 0x61c | 0x200b | 0x200e | 0x200f | 0x202a..=0x202e | 0x2060..=0x2069);
    let words = name.split(|c: char| c.is_whitespace() || c.is_control() || is_mark(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
