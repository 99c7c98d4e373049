//! Being signed in to the console.
//!
//! A session is one more expiring secret on the credential's own item. So the cookie is not the API key, checking it
//! costs no round trip of its own, and it ends when the key is revoked. A one-time link is such a secret too.

use std::cmp::Reverse;

use chrono::TimeDelta;

use crate::domain::access::credential::{Credential, Scope};
use crate::domain::time::Time;

/// The audience of a session's token.
pub const SESSION: &str = "console";
/// The audience of a one-time link's code.
pub const LINK: &str = "console link";
pub const SESSION_LIFE: TimeDelta = TimeDelta::days(14);
pub const LINK_LIFE: TimeDelta = TimeDelta::minutes(10);
/// The name of the credential that a workspace's one-time links share.
pub const LINKS_NAME: &str = "console";
/// Sessions and links together. More would take the credential's item past 1 KB, and double the cost of its meter.
const MAX_KEPT: usize = 5;

/// Anyone may name a key or an app "console", but a key has a lasting secret, and an app is never an admin.
pub fn is_for_links(credential: &Credential) -> bool {
    let has_key = credential.secrets.values().any(|secret| secret.expires_at.is_none());
    credential.name == LINKS_NAME && credential.scope == Scope::Admin && credential.revoked_at.is_none() && !has_key
}

/// The secrets that have expired, and past the bound those that will expire first.
pub fn surplus(credential: &Credential, newest: &str, now: Time) -> Vec<String> {
    let others = credential.secrets.iter().filter(|(proof, _)| *proof != newest);
    let mut others: Vec<_> = others.filter_map(|(proof, secret)| Some((secret.expires_at?, proof))).collect();
    others.sort_by_key(|&other| Reverse(other));
    let kept = others.iter().take(MAX_KEPT - 1).take_while(|(expiry, _)| now < *expiry).count();
    others[kept..].iter().map(|(_, proof)| (*proof).clone()).collect()
}
