//! The server's one Bluesky session. An account may get as few as ten sign-ins a day, so all instances share the
//! session, refresh it, and sign in only when that is refused.

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Mutex;

use super::{SETTINGS, check};
use crate::sources::http::{Answer, Http};
use crate::sources::shared::{SharedState, Slot, end_of_wait, seconds_left};
use crate::sources::{Failure, Reason};

/// At this pace a wrong password can't use up the day's sign-ins.
const WAIT_AFTER_REFUSAL_SECONDS: u64 = 3 * 60 * 60;
/// The shorter of Bluesky's two windows for sign-ins, for a limit that names no time.
const DEFAULT_WAIT_SECONDS: u64 = 5 * 60;
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(100);

pub struct Session {
    origin: String,
    handle: String,
    password: String,
    slot: Slot,
    /// This process's copy. It is locked during a renewal, so that searches which start together share one.
    access_token: Mutex<Option<String>>,
}

/// What the instances share.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Shared {
    tokens: Option<Tokens>,
    /// One instance is renewing the tokens, and the others wait for it until this time.
    renewing_until: Option<DateTime<Utc>>,
    refused_until: Option<DateTime<Utc>>,
    limited_until: Option<DateTime<Utc>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Tokens {
    access: String,
    refresh: Option<String>,
}

impl Session {
    pub fn new(origin: &str, handle: &str, password: String, state: Arc<dyn SharedState>) -> Self {
        let handle = handle.trim_start_matches('@');
        let slot = Slot::new(state, "bluesky", &[origin, handle, &password]);
        Self { origin: origin.into(), handle: handle.into(), password, slot, access_token: Mutex::new(None) }
    }

    /// An access token other than the `expired` one.
    pub async fn token(&self, http: &Http, expired: Option<&str>) -> Result<String, Failure> {
        let mut kept = self.access_token.lock().await;
        if let Some(token) = kept.as_deref()
            && Some(token) != expired
        {
            return Ok(token.to_owned());
        }
        let token = self.shared_token(http, expired).await?;
        *kept = Some(token.clone());
        Ok(token)
    }

    /// The search's deadline ends the loop if nothing else does.
    async fn shared_token(&self, http: &Http, expired: Option<&str>) -> Result<String, Failure> {
        loop {
            let (mut shared, version) = self.slot.load::<Shared>().await?;
            if let Some(tokens) = &shared.tokens
                && Some(tokens.access.as_str()) != expired
            {
                return Ok(tokens.access.clone());
            }
            if seconds_left(shared.refused_until).is_some() {
                return Err(Failure::bad_credential(SETTINGS));
            }
            if let Some(seconds) = seconds_left(shared.limited_until) {
                return Err(Failure::rate_limited(Some(seconds)));
            }
            if seconds_left(shared.renewing_until).is_none() {
                shared.renewing_until = Some(Utc::now() + http.timeout);
                if self.slot.save(&shared, version).await? {
                    return self.renew_and_share(http, shared.tokens, version + 1).await;
                }
            }
            tokio::time::sleep(LOOK_AGAIN_AFTER).await;
        }
    }

    async fn renew_and_share(&self, http: &Http, old: Option<Tokens>, version: u32) -> Result<String, Failure> {
        let renewed = self.renew(http, old.as_ref()).await;
        let mut shared = Shared { tokens: old, ..Shared::default() };
        match &renewed {
            Ok(tokens) => shared.tokens = Some(tokens.clone()),
            Err(failure) if failure.reason == Reason::UpstreamAccount => {
                shared.refused_until = Some(end_of_wait(WAIT_AFTER_REFUSAL_SECONDS));
            }
            Err(failure) if failure.reason == Reason::RateLimited => {
                shared.limited_until = Some(end_of_wait(failure.retry_after_seconds.unwrap_or(DEFAULT_WAIT_SECONDS)));
            }
            Err(_) => {}
        }
        // This search can use the new token even if the others don't learn of it.
        _ = self.slot.save(&shared, version).await;
        Ok(renewed?.access)
    }

    async fn renew(&self, http: &Http, old: Option<&Tokens>) -> Result<Tokens, Failure> {
        if let Some(refresh_token) = old.and_then(|tokens| tokens.refresh.as_ref()) {
            let request = http.client().post(format!("{}/xrpc/com.atproto.server.refreshSession", self.origin));
            let answer = Answer::to(request.bearer_auth(refresh_token)).await?;
            // An outage or a rate limit leaves the refresh token good, and must not cost a sign-in.
            let is_spent = matches!(answer.status.as_u16(), 400 | 401 | 404);
            if !is_spent {
                return tokens_in(&answer);
            }
        }
        let request = http.client().post(format!("{}/xrpc/com.atproto.server.createSession", self.origin));
        let answer = Answer::to(request.json(&json!({ "identifier": self.handle, "password": self.password }))).await?;
        let is_refusal = answer.is_denied() || answer.status == StatusCode::BAD_REQUEST;
        if is_refusal && super::is_from_bluesky(&answer) {
            return Err(Failure::bad_credential(SETTINGS));
        }
        tokens_in(&answer)
    }
}

fn tokens_in(answer: &Answer) -> Result<Tokens, Failure> {
    check(answer)?;
    let access = answer.json["accessJwt"].as_str().ok_or_else(Failure::unreadable)?;
    Ok(Tokens { access: access.into(), refresh: answer.json["refreshJwt"].as_str().map(str::to_owned) })
}
