//! What is around every page: the document, the stylesheet and the security headers.

use std::sync::LazyLock;

use axum::http::HeaderValue;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS, X_FRAME_OPTIONS,
};
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use super::address::HOME;
use super::explain;
use super::refusal::respond;
use crate::domain::digest::digest;
use crate::error::Error;

const STYLE: &str =
    concat!(include_str!("assets/base.css"), include_str!("assets/frame.css"), include_str!("assets/pages.css"));
const ICON: &str = include_str!("assets/icon.svg");
/// In the assets' addresses, so that browsers can keep them for good.
static VERSION: LazyLock<String> = LazyLock::new(|| digest(&[STYLE, ICON], 8));

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'";

/// One card in the middle of the window, with no navigation.
pub fn page(title: &str, content: Markup) -> Response {
    document(title, html! { main.alone { (brand(HOME)) div.card.stack { (content) } } })
}

/// A [`page`] whose form is answered with a redirect to another site. It has no `form-action`: browsers hold every
/// later hop to that too, and where a client's callback leads next can't be known.
pub fn page_leading_away(title: &str, content: Markup) -> Response {
    ([(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY))], page(title, content)).into_response()
}

/// A [`page`] that says why not, with the error's status.
pub fn refusal(error: &Error) -> Response {
    let content = html! {
        h1 { "That did not work" }
        p role="alert" { (explain::error(error)) }
        p { a href=(HOME) { "Go to the console" } }
    };
    respond(error, page("That did not work", content))
}

pub fn document(title: &str, body: Markup) -> Response {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="robots" content="noindex";
                title { (title) " · growthlog" }
                link rel="stylesheet" href={ "/console/style.css?v=" (*VERSION) };
                link rel="icon" href={ "/console/icon.svg?v=" (*VERSION) };
            }
            body { (body) }
        }
    };
    let headers = [
        (X_FRAME_OPTIONS, "DENY"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // Under `no-referrer`, our own forms would come with `Origin: null`.
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ];
    let policy = [(CONTENT_SECURITY_POLICY, format!("{POLICY}; form-action 'self'"))];
    (headers, policy, Html(document.into_string())).into_response()
}

pub fn brand(href: &str) -> Markup {
    html! {
        a.brand href=(href) { img src={ "/console/icon.svg?v=" (*VERSION) } alt="" width="24" height="24"; "growthlog" }
    }
}

pub async fn stylesheet() -> Response {
    asset("text/css; charset=utf-8", STYLE)
}

pub async fn icon() -> Response {
    asset("image/svg+xml", ICON)
}

fn asset(kind: &'static str, text: &'static str) -> Response {
    ([(CONTENT_TYPE, kind), (CACHE_CONTROL, "public, max-age=31536000, immutable")], text).into_response()
}
