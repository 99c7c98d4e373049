//! Signing in and out.

use axum::http::header::{CACHE_CONTROL, SET_COOKIE};
use axum::http::{HeaderMap, Uri};
use axum::response::{AppendHeaders, IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Deserialize;

use super::controls;
use super::fields::Fields;
use super::last_form::LastForm;
use crate::accounts::sign_ins;
use crate::domain::access::credential::Token;
use crate::error::{Code, Error, Result};
use crate::web::address::{self, HOME, SIGN_IN};
use crate::web::{Posted, SignedIn, Visit, explain, headers, refusal, shell, signed_in};

/// The name of the field that takes an API key. No other form of the console may use it.
pub const KEY: &str = "key";
pub const NOT_A_KEY: &str = "That is not a live key. Paste the whole key, which starts with gl_.";
const NOT_A_CODE: &str = "This link has been used or has expired. Run `growthlog console` for another.";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SignInForm {
    key: String,
    /// Of a one-time link.
    code: String,
    next: String,
}

pub async fn show(visit: Visit, uri: Uri, headers: HeaderMap) -> Response {
    let fields: SignInForm = serde_urlencoded::from_str(uri.query().unwrap_or_default()).unwrap_or_default();
    if !fields.code.is_empty() && is_opened_by_hand(&headers) {
        return submit(visit, headers, Posted(fields)).await;
    }
    shell::page("Sign in", form(&fields.code, &fields.next, None))
}

/// A preview, a prefetch or another site's link gets a button to press instead, and so can't use the code up.
fn is_opened_by_hand(headers: &HeaderMap) -> bool {
    let header = |name| headers::text(headers, name);
    header("sec-fetch-site").as_deref() == Some("none")
        && header("sec-fetch-user").as_deref() == Some("?1")
        && header("sec-purpose").is_none()
}

pub async fn submit(visit: Visit, headers: HeaderMap, Posted(fields): Posted<SignInForm>) -> Response {
    let opened = if fields.code.is_empty() {
        open(&visit, &headers, &fields.key, NOT_A_KEY).await
    } else {
        open(&visit, &headers, &fields.code, NOT_A_CODE).await
    };
    match opened {
        Ok(session) => {
            let cookie = signed_in::cookie(&session, visit.base_url());
            let headers = [(SET_COOKIE, cookie), (CACHE_CONTROL, "no-store".into())];
            (headers, Redirect::to(&address::own_page(&fields.next))).into_response()
        }
        Err(error) => refusal::respond(&error, shell::page("Sign in", form("", &fields.next, Some(&error)))),
    }
}

/// Opens a session with a key, or with the code of a one-time link.
pub async fn open(visit: &Visit, headers: &HeaderMap, key_or_code: &str, if_no_good: &str) -> Result<Token> {
    let earlier = signed_in::session(headers, visit.base_url());
    let session = sign_ins::open(&visit.app, key_or_code, earlier.as_ref()).await?;
    session.ok_or_else(|| Error::new(401, Code::Unauthorized, if_no_good))
}

pub async fn sign_out(SignedIn { visit, token }: SignedIn, _: Posted<SignInForm>) -> Response {
    if let Err(error) = sign_ins::close(&visit.app, &token).await {
        return shell::refusal(&error);
    }
    let cookies = [signed_in::ended_cookie(visit.base_url()), LastForm::ended_cookie(visit.base_url())];
    (AppendHeaders(cookies.map(|cookie| (SET_COOKIE, cookie))), signed_in::to_sign_in(HOME)).into_response()
}

/// Answers a form that was sent after the sign-in had ended. The form rides along in hidden fields, and goes back to
/// its own page with the key.
pub fn interrupt(page: &Uri, sent: &Fields, problem: Option<&Error>) -> Response {
    let action = page.path_and_query().map_or(HOME, |address| address.as_str());
    let content = html! {
        h1 { "Sign in again" }
        p.muted { "Your sign-in has ended, so nothing was recorded. What you typed is kept." }
        (alert(problem))
        form.stack method="post" action=(action) {
            (controls::carried(sent))
            (key_field(false))
            button.primary { "Sign in" }
        }
        p.muted.small {
            (explain::prose("Or open a link from `growthlog console` in another tab, and leave the key empty here."))
        }
    };
    refusal::respond(problem.unwrap_or(&Error::unauthorized()), shell::page("Sign in", content))
}

fn form(code: &str, next: &str, problem: Option<&Error>) -> Markup {
    html! {
        h1 { "Sign in" }
        p.muted { "See what your agents did, and what is due today." }
        (alert(problem))
        form.stack method="post" action=(SIGN_IN) {
            (controls::hidden("next", &address::own_page(next)))
            @if code.is_empty() {
                (key_field(true))
            } @else {
                (controls::hidden("code", code))
                p { "This link works once." }
            }
            button.primary { "Sign in" }
        }
        @if code.is_empty() {
            p.muted.small {
                (explain::prose("If you run this server, `growthlog console` prints a link that needs no key."))
            }
        }
    }
}

fn alert(problem: Option<&Error>) -> Markup {
    html! { @if let Some(problem) = problem { p.notice.bad role="alert" { (explain::error(problem)) } } }
}

fn key_field(is_required: bool) -> Markup {
    html! {
        label {
            "Key"
            input type="password" name=(KEY) placeholder="gl_…" autocomplete="current-password"
                required[is_required] autofocus;
        }
    }
}
