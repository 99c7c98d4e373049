//! Signing in and out.

use axum::http::header::{CACHE_CONTROL, SET_COOKIE};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use serde::Deserialize;

use crate::accounts::sign_ins;
use crate::web::address::{self, HOME, SIGN_IN};
use crate::web::{Posted, SignedIn, Visit, headers, refusal, shell, signed_in};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SignInForm {
    key: String,
    /// Of a one-time link.
    code: String,
    next: String,
}

pub(super) async fn show(visit: Visit, uri: Uri, headers: HeaderMap) -> Response {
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

pub(super) async fn submit(
    visit: Visit,
    headers: HeaderMap,
    Posted(SignInForm { key, code, next }): Posted<SignInForm>,
) -> Response {
    let page = |problem: &str| shell::page("Sign in", form("", &next, Some(problem)));
    let (shown, if_no_good) = if code.is_empty() {
        (&key, "That is not a live key. Paste the whole key, which starts with gl_.")
    } else {
        (&code, "This link has been used or has expired. Run `growthlog console` for another.")
    };
    let earlier = signed_in::session(&headers, visit.base_url());
    match sign_ins::open(&visit.app, shown, earlier.as_ref()).await {
        Ok(Some(session)) => {
            let headers =
                [(SET_COOKIE, signed_in::cookie(&session, visit.base_url())), (CACHE_CONTROL, "no-store".into())];
            (headers, Redirect::to(&address::own_page(&next))).into_response()
        }
        Ok(None) => (StatusCode::UNAUTHORIZED, page(if_no_good)).into_response(),
        Err(error) => refusal::respond(&error, page(&error.message)),
    }
}

pub(super) async fn sign_out(SignedIn { visit, token }: SignedIn, _: Posted<SignInForm>) -> Response {
    match sign_ins::close(&visit.app, &token).await {
        Ok(()) => {
            ([(SET_COOKIE, signed_in::ended_cookie(visit.base_url()))], signed_in::to_sign_in(HOME)).into_response()
        }
        Err(error) => shell::refusal(&error),
    }
}

fn form(code: &str, next: &str, problem: Option<&str>) -> Markup {
    html! {
        h1 { "Sign in" }
        p.muted { "See what your agents did, and what is due today." }
        @if let Some(problem) = problem { p.notice.bad role="alert" { (shell::prose(problem)) } }
        form.stack method="post" action=(SIGN_IN) {
            input type="hidden" name="next" value=(address::own_page(next));
            @if code.is_empty() {
                label {
                    "Key"
                    input type="password" name="key" placeholder="gl_…" autocomplete="current-password"
                        required autofocus;
                }
            } @else {
                input type="hidden" name="code" value=(code);
                p { "This link works once." }
            }
            button.primary { "Sign in" }
        }
        @if code.is_empty() {
            p.muted.small {
                (shell::prose("If you run this server, `growthlog console` prints a link that needs no key."))
            }
        }
    }
}
