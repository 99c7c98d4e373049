//! Our cookies. No script can read them, and no other site's form sends them.

use axum::http::HeaderMap;
use axum::http::header::COOKIE;
use chrono::TimeDelta;
use cookie::{Cookie, SameSite};

fn is_secure(base_url: &str) -> bool {
    base_url.starts_with("https:")
}

/// Browsers let no other host, not even a sibling, set a cookie with this prefix.
fn full_name(name: &str, base_url: &str) -> String {
    if is_secure(base_url) { format!("__Host-{name}") } else { name.to_owned() }
}

pub fn get(headers: &HeaderMap, name: &str, base_url: &str) -> Option<String> {
    let name = full_name(name, base_url);
    // Other programs on localhost leave cookies of their own, in any encoding.
    let lines = headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let found = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name);
    found.map(|cookie| cookie.value().to_owned())
}

/// The value of a `Set-Cookie` header. Its path is the root, where `/authorize` is.
pub fn set(name: &str, value: &str, life: TimeDelta, base_url: &str) -> String {
    Cookie::build((full_name(name, base_url), value))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(is_secure(base_url))
        .max_age(cookie::time::Duration::seconds(life.num_seconds()))
        .to_string()
}
