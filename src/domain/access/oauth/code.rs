//! A person's consent, while it waits for the client to redeem its code.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use chrono::TimeDelta;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Refusal;
use crate::domain::access::credential::{MAX_LIVE, Scope};
use crate::domain::time::Time;

pub const LIFETIME: TimeDelta = TimeDelta::minutes(5);
/// Codes that may wait in one workspace. More could never all be redeemed.
pub const MAX_WAITING: usize = MAX_LIVE;

/// The code itself is a [`Token`](crate::domain::access::credential::Token) that names the project and the signer's credential.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Consent {
    pub client_id: String,
    pub client_name: String,
    pub redirect_uri: String,
    pub challenge: String,
    pub scope: Scope,
    /// DynamoDB deletes expired items by an attribute of this name, in seconds. It may do so days late.
    #[serde(with = "chrono::serde::ts_seconds")]
    pub expires: Time,
}

/// What a client shows beside the code.
pub struct Redemption<'a> {
    pub client_id: &'a str,
    pub redirect_uri: &'a str,
    pub verifier: &'a str,
}

/// Makes a code good for nothing else, and at no other server.
pub fn audience(base_url: &str) -> String {
    format!("code {base_url}")
}

pub fn unknown() -> Refusal {
    Refusal::invalid_grant("The code is unknown, used or expired.")
}

impl Consent {
    pub fn is_open_at(&self, now: Time) -> bool {
        now < self.expires
    }

    pub fn check(&self, redemption: &Redemption, now: Time) -> Result<(), Refusal> {
        let problem = if !self.is_open_at(now) {
            return Err(unknown());
        } else if redemption.client_id != self.client_id {
            "The code was given to another client."
        } else if redemption.redirect_uri != self.redirect_uri {
            "`redirect_uri` is not the one that the code was sent to."
        } else if !(43..=128).contains(&redemption.verifier.len()) {
            "`code_verifier` must be 43 to 128 characters."
        } else if BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(redemption.verifier)) != self.challenge {
            "`code_verifier` does not match the challenge."
        } else {
            return Ok(());
        };
        Err(Refusal::invalid_grant(problem))
    }
}
