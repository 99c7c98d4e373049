//! Reading a request's header.

use axum::http::HeaderMap;

/// The header's first value, without the spaces around it. `None` only if the header was not sent.
pub fn text(headers: &HeaderMap, name: &str) -> Option<String> {
    let value = headers.get(name)?;
    Some(String::from_utf8_lossy(value.as_bytes().trim_ascii()).into_owned())
}
