//! Which client sent a request to `/token` or `/revoke`: RFC 6749, section 2.3.1.

use axum::http::HeaderMap;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;

use crate::domain::access::oauth::Refusal;
use crate::domain::access::oauth::client::Client;
use crate::domain::access::oauth::request::Parameters;
use crate::web::headers;

/// The client's id, from a Basic header or the form, once its secret has been checked. `None` if it gave no id.
pub fn client_id(headers: &HeaderMap, form: &Parameters) -> Result<Option<String>, Refusal> {
    let mut id = form.optional("client_id")?.map(String::from);
    let mut secret = form.optional("client_secret")?.map(String::from);
    if let Some((basic_id, basic_secret)) = basic(headers)? {
        if id.is_some_and(|id| id != basic_id) {
            return Err(Refusal::invalid_request("`client_id` is not the one in the `Authorization` header."));
        }
        id = Some(basic_id);
        if !basic_secret.is_empty() {
            secret = Some(basic_secret);
        }
    }
    if let Some(id) = &id {
        Client::authenticate(id, secret.as_deref())?;
    }
    Ok(id)
}

/// The id and the secret in an `Authorization: Basic` header.
fn basic(headers: &HeaderMap) -> Result<Option<(String, String)>, Refusal> {
    let Some(encoded) = headers::authorization(headers, "basic") else { return Ok(None) };
    let unreadable = || Refusal::invalid_client("The `Authorization` header must hold `ID:SECRET` in base64.");
    let pair = BASE64_STANDARD.decode(encoded).map_err(|_| unreadable())?;
    let pair = String::from_utf8(pair).map_err(|_| unreadable())?;
    // Our secrets have no colon, while an id that is a URL has one if the client did not encode it.
    let (id, secret) = pair.rsplit_once(':').ok_or_else(unreadable)?;
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    Ok(Some((decode(id), decode(secret))))
}
