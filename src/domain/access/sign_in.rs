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
/// More of these would take the credential's item past 1 KB, and double the cost of its meter.
const MAX_SESSIONS: usize = 5;
const MAX_LINKS: usize = 3;

/// Anyone may name a key or an app "console", but a key has a lasting secret, and an app is never an admin.
pub fn is_for_links(credential: &Credential) -> bool {
    let has_key = credential.secrets.values().any(|secret| secret.expires_at.is_none());
    credential.name == LINKS_NAME && credential.scope == Scope::Admin && credential.revoked_at.is_none() && !has_key
}

/// The proofs of the sessions and links to let go of: those that have expired, and past each bound the oldest.
/// `newest` has just been added, and is always kept. The two kinds are counted apart, so a link never ends a session.
pub fn surplus(credential: &Credential, newest: &str, now: Time) -> Vec<String> {
    let mut expiring = Vec::new();
    for (proof, secret) in &credential.secrets {
        if let Some(expiry) = secret.expires_at {
            expiring.push((proof, expiry));
        }
    }
    expiring.sort_by_key(|&(proof, expiry)| Reverse((proof == newest, expiry)));

    let mut sessions = 0;
    let mut links = 0;
    let mut surplus = Vec::new();
    for (proof, expiry) in expiring {
        // Only its short life marks a link. A session in its last minutes is counted as one, which does no harm.
        let is_link = expiry - now < LINK_LIFE * 2;
        let (count, most) = if is_link { (&mut links, MAX_LINKS) } else { (&mut sessions, MAX_SESSIONS) };
        *count += 1;
        if expiry <= now || *count > most {
            surplus.push(proof.clone());
        }
    }
    surplus
}
