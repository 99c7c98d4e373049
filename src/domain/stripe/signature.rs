//! The `Stripe-Signature` header: `t=SECONDS,v1=HEX`, with a `v1` for each secret while one is being replaced.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::SigningSecret;
use crate::domain::time::Time;
use crate::error::{Error, Result};

/// The default of Stripe's own libraries. Stripe signs each retry anew.
const TOLERANCE_SECONDS: u64 = 300;

/// `body` is the request's, byte for byte.
pub fn verify(secret: &SigningSecret, header: &str, body: &[u8], now: Time) -> Result<()> {
    let values = |wanted: &'static str| {
        let pairs = header.split(',').filter_map(|pair| pair.trim().split_once('='));
        pairs.filter(move |(name, _)| *name == wanted).map(|(_, value)| value)
    };
    let Some(signed_at) = values("t").next().and_then(|seconds| seconds.parse::<i64>().ok()) else {
        return Err(refusal("is missing, or has no time"));
    };
    let mut expected = Hmac::<Sha256>::new_from_slice(secret.0.as_bytes()).map_err(|_| Error::internal("a bad key"))?;
    expected.update(format!("{signed_at}.").as_bytes());
    expected.update(body);
    if !values("v1").filter_map(from_hex).any(|given| expected.clone().verify_slice(&given).is_ok()) {
        return Err(refusal("does not match the signing secret that growthlog was given"));
    }
    if now.timestamp().abs_diff(signed_at) > TOLERANCE_SECONDS {
        return Err(refusal("has a time that is more than five minutes from this server's"));
    }
    Ok(())
}

fn refusal(problem: &str) -> Error {
    Error::invalid_request(format!("The `Stripe-Signature` header {problem}. Nothing was recorded."))
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    (0..text.len()).step_by(2).map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok()).collect()
}
