//! Reading a request's header.

use axum::http::HeaderMap;

/// The header's first value, without the spaces around it. `None` only if the header was not sent.
pub fn text(headers: &HeaderMap, name: &str) -> Option<String> {
    let value = headers.get(name)?;
    Some(String::from_utf8_lossy(value.as_bytes().trim_ascii()).into_owned())
}

/// What the `Authorization` header holds after its scheme, if that is `scheme`.
pub fn authorization(headers: &HeaderMap, scheme: &str) -> Option<String> {
    let header = text(headers, "authorization")?;
    let (given, credentials) = header.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| credentials.trim().to_owned())
}

/// Whether a browser is asking for a page to show.
pub fn wants_page(headers: &HeaderMap) -> bool {
    text(headers, "accept").is_some_and(|accepted| accepted.contains("text/html"))
}
