//! A link that is mailed to an address. Whoever opens it has shown that they can read that mailbox.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::domain::access::credential::SECRET_WIDTH;
use crate::domain::access::email::Email;
use crate::domain::access::member::INVITATION_LIFE;
use crate::domain::digest::{self, base62, digest};
use crate::domain::ids::WorkspaceId;
use crate::domain::time::Time;

/// A link lasts as long as an address's quota does. So if a stranger uses that quota up, the address's owner has been
/// sent links that still work.
pub const MAILED_LINK_LIFE: TimeDelta = TimeDelta::hours(1);
const EXPIRY_WIDTH: usize = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MailedLink {
    pub address: Email,
    pub purpose: Purpose,
    /// The page to go to once signed in.
    pub next: String,
    /// DynamoDB deletes expired items by an attribute of this name, in seconds. It may do so days late.
    #[serde(with = "chrono::serde::ts_seconds")]
    pub expires: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Purpose {
    /// Signs in as well, so that it can be sent to any address.
    SignUp,
    SignIn,
    /// It lasts for days, so it opens no other workspace.
    Invitation {
        workspace: WorkspaceId,
    },
}

/// The secret in a link's URL. It begins with the link's expiry, by which links are stored in order.
pub struct LinkSecret(String);

impl MailedLink {
    pub fn new(address: Email, purpose: Purpose, next: &str, now: Time) -> Self {
        let life = if matches!(purpose, Purpose::Invitation { .. }) { INVITATION_LIFE } else { MAILED_LINK_LIFE };
        Self { address, purpose, next: next.to_owned(), expires: now + life }
    }

    pub fn opens(&self, id: &WorkspaceId) -> bool {
        match &self.purpose {
            Purpose::Invitation { workspace } => workspace == id,
            Purpose::SignUp | Purpose::SignIn => true,
        }
    }
}

impl LinkSecret {
    pub fn new(link: &MailedLink, random: &str) -> Self {
        Self(format!("{}{random}", expiry_mark(link.expires)))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let is_whole = text.len() == EXPIRY_WIDTH + SECRET_WIDTH && text.bytes().all(|it| it.is_ascii_alphanumeric());
        is_whole.then(|| Self(text.to_owned()))
    }

    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// What is stored in place of the secret.
    pub fn proof(&self) -> String {
        format!("{}#{}", &self.0[..EXPIRY_WIDTH], digest(&[&self.0], digest::FULL))
    }
}

/// A time in whole seconds, as text that sorts.
pub fn expiry_mark(time: Time) -> String {
    base62(time.timestamp().max(0) as u128, EXPIRY_WIDTH)
}
