//! How much mail can be asked for. Anyone can name any address, so without these the server would be a spammer's tool.

use std::net::IpAddr;

use chrono::{DurationRound, TimeDelta};

use crate::domain::access::email::Email;
use crate::domain::access::mailed_link::MAILED_LINK_LIFE;
use crate::domain::access::workspace::Workspace;
use crate::domain::digest::{self, digest};
use crate::domain::time::Time;
use crate::error::{Code, Error};

const TEN_MINUTES: TimeDelta = TimeDelta::minutes(10);
const HOUR: TimeDelta = TimeDelta::hours(1);
const DAY: TimeDelta = TimeDelta::days(1);

const BY_ADDRESS: Rule = Rule::new(5, MAILED_LINK_LIFE, "Several links were asked for this address. Look in its inbox");
const SIGN_UPS_BY_CALLER: Rule = Rule::new(10, HOUR, "Too many sign-ups came from your network");
const SIGN_INS_BY_CALLER: Rule = Rule::new(10, HOUR, "Too many sign-ins came from your network");
const SIGN_UPS_AT_ONCE: Rule = Rule::new(20, TEN_MINUTES, "This server is getting too many sign-ups");
const SIGN_UPS_A_DAY: Rule = Rule::new(500, DAY, "This server has had too many sign-ups today");
const UNKNOWN_SIGN_INS: Rule = Rule::new(20, HOUR, "Too many unknown addresses tried to sign in");
const INVITATIONS_BY_WORKSPACE: Rule = Rule::new(20, DAY, "This workspace has reached its daily limit of invitations");
const INVITATIONS_BY_ADDRESS: Rule = Rule::new(5, DAY, "This address has reached its daily limit of invitations");
const INVITATIONS_BY_STRANGERS: Rule = Rule::new(500, DAY, "This server has reached its daily limit of invitations");

struct Rule {
    most: u32,
    span: TimeDelta,
    /// The start of the refusal. It is also hashed into the quota's name, so rewording it starts the count anew.
    refusal: &'static str,
}

/// What one rule allows one subject, in the span of time that is running now.
#[derive(Clone, Debug)]
pub struct Quota {
    /// The name is a digest, so that neither an e-mail address nor an IP address is stored.
    pub name: String,
    pub most: u32,
    pub ends_at: Time,
    /// Whether a mail that could not be sent still counts.
    pub counts_failures: bool,
    refusal: &'static str,
}

impl Rule {
    const fn new(most: u32, span: TimeDelta, refusal: &'static str) -> Self {
        Self { most, span, refusal }
    }

    fn quota(&self, subject: &str, now: Time) -> Quota {
        Quota {
            name: digest(&[self.refusal, subject], digest::FULL),
            most: self.most,
            ends_at: now.duration_trunc(self.span).unwrap_or(now) + self.span,
            counts_failures: false,
            refusal: self.refusal,
        }
    }

    fn for_caller(&self, caller: Option<IpAddr>, now: Time) -> Quota {
        Quota { counts_failures: true, ..self.quota(&network(caller), now) }
    }
}

impl Quota {
    pub fn refusal(&self, now: Time) -> Error {
        let seconds = (self.ends_at - now).num_seconds() + 1;
        let wait = match seconds / 60 + 1 {
            minutes @ ..=90 => format!("{minutes} min"),
            minutes => format!("{} h", minutes / 60 + 1),
        };
        let message = format!("{}. Nothing was sent. Try again in {wait}.", self.refusal);
        Error::new(429, Code::RateLimited, message).with("retry_after_seconds", seconds)
    }
}

pub fn for_sign_up(address: &Email, caller: Option<IpAddr>, now: Time) -> Vec<Quota> {
    vec![
        SIGN_UPS_BY_CALLER.for_caller(caller, now),
        BY_ADDRESS.quota(address.as_str(), now),
        SIGN_UPS_AT_ONCE.quota("", now),
        SIGN_UPS_A_DAY.quota("", now),
    ]
}

/// None of these is for the whole server, so that a flood from elsewhere keeps no member out.
pub fn for_sign_in(address: &Email, caller: Option<IpAddr>, now: Time) -> Vec<Quota> {
    vec![SIGN_INS_BY_CALLER.for_caller(caller, now), BY_ADDRESS.quota(address.as_str(), now)]
}

/// For the mail that tells an address that it is no member's.
pub fn for_unknown_address(now: Time) -> Vec<Quota> {
    vec![UNKNOWN_SIGN_INS.quota("", now)]
}

pub fn for_invitation(workspace: &Workspace, address: &Email, now: Time) -> Vec<Quota> {
    let mut quotas =
        vec![INVITATIONS_BY_WORKSPACE.quota(&workspace.id.0, now), INVITATIONS_BY_ADDRESS.quota(address.as_str(), now)];
    if workspace.signed_up {
        quotas.push(INVITATIONS_BY_STRANGERS.quota("", now));
    }
    quotas
}

/// One subscriber has a whole /64 of IPv6 addresses to call from.
fn network(caller: Option<IpAddr>) -> String {
    match caller.map(|caller| caller.to_canonical()) {
        Some(IpAddr::V6(address)) => format!("{:x}/64", address.to_bits() >> 64),
        Some(IpAddr::V4(address)) => address.to_string(),
        None => String::new(),
    }
}
