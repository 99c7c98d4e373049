//! The cookie that remembers the last form that a browser sent.
//!
//! It carries that form's notice to the next page, so that no name is put in an address or a log. It also lets the
//! console know the form again after Back, which loads the page anew and so gives the form a new nonce.

use axum::http::HeaderMap;
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::fields::{Fields, NONCE, SHOWN_AT, fingerprint};
use super::notice::Notice;
use crate::domain::access::credential::{Token, derived_secret};
use crate::web::cookies;

const COOKIE: &str = "growthlog-last-form";
const LIFE: TimeDelta = TimeDelta::minutes(30);
const TICKET_WIDTH: usize = 10;

#[derive(Default, Serialize, Deserialize)]
pub struct LastForm {
    content: String,
    nonce: String,
    notice: Option<Notice>,
}

impl LastForm {
    pub fn new(form: &Fields, notice: Option<Notice>) -> Self {
        Self { content: form.content_digest(), nonce: fingerprint(form.get(NONCE)), notice }
    }

    pub fn read(headers: &HeaderMap, base_url: &str) -> Option<Self> {
        let cookie = cookies::get(headers, COOKIE, base_url)?;
        let json = BASE64_URL_SAFE_NO_PAD.decode(cookie).ok()?;
        serde_json::from_slice(&json).ok()
    }

    /// The `Set-Cookie` value that stores it.
    pub fn cookie(&self, base_url: &str) -> String {
        cookies::set(COOKIE, &BASE64_URL_SAFE_NO_PAD.encode(self.json()), LIFE, base_url)
    }

    /// The `Set-Cookie` value that removes it.
    pub fn ended_cookie(base_url: &str) -> String {
        cookies::set(COOKIE, "", TimeDelta::zero(), base_url)
    }

    /// What the next page's address gives as `done`. It signs the cookie with the sign-in's secret, so neither a link
    /// nor a planted cookie can make the console say something.
    pub fn ticket(&self, session: &Token) -> String {
        derived_secret(&session.secret, &[COOKIE, &self.json()]).chars().take(TICKET_WIDTH).collect()
    }

    pub fn notice(&self, ticket: &str, session: &Token) -> Option<&Notice> {
        self.notice.as_ref().filter(|_| ticket == self.ticket(session))
    }

    /// Whether `form` is this one again, from another showing of the same page. From the same showing it is a double
    /// click or a retry, which the idempotency key makes harmless.
    pub fn is_repeated_by(&self, form: &Fields) -> bool {
        let is_another_showing = self.nonce != fingerprint(form.get(NONCE));
        form.given(SHOWN_AT).is_some() && is_another_showing && self.content == form.content_digest()
    }

    fn json(&self) -> String {
        serde_json::json!(self).to_string()
    }
}
