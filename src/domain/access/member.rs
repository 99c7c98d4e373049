//! A person who signs in to a workspace by e-mail.
//!
//! A member who has accepted also has a credential, with no key. Their sessions are its secrets, so scopes, meters
//! and revocation work for them as they do for a key.

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::domain::access::credential::{Credential, Scope};
use crate::domain::access::email::Email;
use crate::domain::access::workspace::Workspace;
use crate::domain::ids::KeyId;
use crate::domain::time::Time;
use crate::error::{Error, Result};

/// People who are invited and have not accepted count too.
pub const MAX_MEMBERS: usize = 50;
pub const INVITATION_LIFE: TimeDelta = TimeDelta::days(7);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// Also the id of their credential, which is made when they accept.
    pub id: KeyId,
    pub address: Email,
    pub scope: Scope,
    /// `None` for the one who signed the workspace up.
    pub invited_by: Option<KeyId>,
    pub invited_at: Time,
    pub accepted_at: Option<Time>,
}

impl Member {
    pub fn founder(id: KeyId, address: Email, now: Time) -> Self {
        Self { id, address, scope: Scope::Admin, invited_by: None, invited_at: now, accepted_at: Some(now) }
    }

    pub fn is_founder(&self) -> bool {
        self.invited_by.is_none()
    }

    pub fn has_accepted(&self) -> bool {
        self.accepted_at.is_some()
    }

    pub fn is_admin(&self) -> bool {
        self.has_accepted() && self.scope == Scope::Admin
    }

    /// An invitation lapses with time, and as soon as whoever sent it could not send it again.
    pub fn may_enter(&self, inviter: Option<&Credential>, now: Time) -> bool {
        let is_backed = inviter.is_some_and(|inviter| inviter.is_live(now) && inviter.scope == Scope::Admin);
        self.has_accepted() || (is_backed && now < self.invited_at + INVITATION_LIFE)
    }

    /// The member's credential. It has no maker, so the member stays when whoever invited them goes.
    pub fn credential(&self, now: Time) -> Credential {
        Credential {
            id: self.id.clone(),
            name: self.address.to_string(),
            scope: self.scope,
            project: None,
            confined: false,
            created_at: now,
            revoked_at: None,
            secrets: Default::default(),
            connection: None,
            made_by: None,
            is_member: true,
        }
    }
}

pub fn find<'a>(members: &'a [Member], id: &KeyId) -> Result<&'a Member> {
    let found = members.iter().find(|member| member.id == *id);
    found.ok_or_else(|| Error::invalid_request("This workspace has no such member. They may have been removed."))
}

/// Someone who is invited already may be invited again.
pub fn require_invitable(members: &[Member], address: &Email) -> Result<()> {
    match members.iter().find(|member| member.address == *address) {
        Some(member) if member.has_accepted() => Err(Error::invalid_input("email", "belongs to a member already")),
        None if members.len() >= MAX_MEMBERS => {
            Err(Error::invalid_request(format!("A workspace has at most {MAX_MEMBERS} members. Remove one first.")))
        }
        _ => Ok(()),
    }
}

/// Refuses to let `leaving` stop being an admin if nobody could then be sure to get back in.
/// A workspace that the operator made began with only keys, so an admin who holds one may take it back to that.
pub fn require_another_admin(
    workspace: &Workspace,
    members: &[Member],
    leaving: &Member,
    asker: &Credential,
) -> Result<()> {
    let has_another = members.iter().any(|other| other.is_admin() && other.id != leaving.id);
    let has_key = !workspace.signed_up && !asker.is_member;
    if !leaving.is_admin() || has_another || has_key {
        return Ok(());
    }
    Err(Error::invalid_request("That is the last admin. Make another member an admin first, or delete the workspace."))
}
