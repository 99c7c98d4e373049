//! Who may call, and the tokens by which they prove it.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use hmac::{Hmac, KeyInit, Mac};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use crate::domain::access::oauth::connection::Connection;
use crate::domain::digest::{self, digest};
use crate::domain::ids::{KeyId, ProjectId, RANDOM_WIDTH, WorkspaceId};
use crate::domain::time::Time;
use crate::error::Error;

pub const MAX_LIVE: usize = 100;
pub const MAX_NAME: usize = 60;
pub const SECRET_WIDTH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Read,
    Write,
    Admin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Credential {
    pub id: KeyId,
    pub name: String,
    pub scope: Scope,
    /// Its default project.
    pub project: Option<ProjectId>,
    /// Whether the default project is the only one that it may use.
    pub confined: bool,
    pub created_at: Time,
    pub revoked_at: Option<Time>,
    /// The secrets that it accepts, each under its [`Token::proof`]. Revoking the credential empties this.
    pub secrets: BTreeMap<String, Secret>,
    /// A connected app has one, and a key has none.
    pub connection: Option<Connection>,
    /// The credential that made this key or connected this app. `None` if the operator did, or version 0.1.
    pub made_by: Option<KeyId>,
    /// Whether it is a member's. It then holds their sessions, and is named by their address.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_member: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Secret {
    pub expires_at: Option<Time>,
}

/// A secret, after the ids that let a cold function address its first reads.
#[derive(Clone, PartialEq)]
pub struct Token {
    pub workspace: WorkspaceId,
    /// The default project when the token was made. Only a guess: the credential decides.
    pub project: ProjectId,
    pub key: KeyId,
    pub secret: String,
    /// The one use that it is good for, such as one server's API. A key has none. It is not in the token's text.
    pub audience: Option<String>,
}

impl Scope {
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "write",
            Self::Admin => "admin",
        }
    }
}

impl FromStr for Scope {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let known = [Self::Read, Self::Write, Self::Admin].into_iter().find(|it| it.name().eq_ignore_ascii_case(text));
        known.ok_or_else(|| Error::invalid_input("scope", "must be read, write or admin"))
    }
}

impl Credential {
    pub fn accepts(&self, proof: &str, now: Time) -> bool {
        self.secrets.get(proof).is_some_and(|secret| secret.expires_at.is_none_or(|expiry| now < expiry))
    }

    /// When a connected app stops working by itself, unless it refreshes first.
    pub fn lapses_at(&self) -> Option<Time> {
        self.connection.as_ref().and(self.secrets.values().filter_map(|secret| secret.expires_at).max())
    }

    pub fn is_live(&self, now: Time) -> bool {
        self.revoked_at.is_none() && self.lapses_at().is_none_or(|end| now < end)
    }

    /// The name on what it writes. An app chooses its own name, so the end of its id is added: "Claude (app x7Kp)".
    /// That tells it from another app of that name, and from any key.
    pub fn signature(&self) -> String {
        if self.connection.is_none() {
            return self.name.clone();
        }
        let id = &self.id.0;
        format!("{} (app {})", self.name, &id[id.len().saturating_sub(4)..])
    }

    pub fn only_project(&self) -> Option<&ProjectId> {
        self.project.as_ref().filter(|_| self.confined)
    }
}

impl Token {
    /// What is stored in place of the token. It covers the ids and the audience too, so none of them can be swapped.
    pub fn proof(&self) -> String {
        digest(&[&self.reveal(), self.audience.as_deref().unwrap_or("")], digest::FULL)
    }

    pub fn reveal(&self) -> String {
        let ids = [&self.workspace.0, &self.project.0, &self.key.0].map(|id| id.split_once('_').unwrap_or_default().1);
        format!("{}{}{}", prefix(self.audience.as_deref()), ids.concat(), self.secret)
    }

    /// A key if there is no `audience`, else a token presented for that use.
    pub fn parse(text: &str, audience: Option<&str>) -> Option<Self> {
        let body = text.trim().strip_prefix(prefix(audience))?;
        if body.len() != 3 * RANDOM_WIDTH + SECRET_WIDTH || !body.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return None;
        }
        let id = |prefix: &str, index: usize| format!("{prefix}_{}", &body[index * RANDOM_WIDTH..][..RANDOM_WIDTH]);
        Some(Self {
            workspace: WorkspaceId(id("ws", 0)),
            project: ProjectId(id("prj", 1)),
            key: KeyId(id("key", 2)),
            secret: body[3 * RANDOM_WIDTH..].to_owned(),
            audience: audience.map(str::to_owned),
        })
    }
}

/// A secret that only a holder of `key` can work out. The same `key` and `parts` always give the same one.
pub fn derived_secret(key: &str, parts: &[&str]) -> String {
    let mut mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length");
    for part in parts {
        mac.update(&(part.len() as u64).to_be_bytes());
        mac.update(part.as_bytes());
    }
    let bytes = mac.finalize().into_bytes();
    let (halves, _) = bytes.as_chunks();
    halves.iter().map(|half| digest::base62(u128::from_be_bytes(*half), SECRET_WIDTH / 2)).collect()
}

fn prefix(audience: Option<&str>) -> &'static str {
    if audience.is_some() { "glt_" } else { "gl_" }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Token").field("key", &self.key).finish_non_exhaustive()
    }
}
