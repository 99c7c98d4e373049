//! The item keys of what is outside projects: workspaces, credentials and usage.

use super::range::{Key, Range, key, prefixed};
use crate::domain::access::credential::Token;
use crate::domain::ids::{KeyId, ProjectId, WorkspaceId};

pub fn directory_entry(id: &WorkspaceId) -> Key {
    key("workspaces", &id.0)
}

pub fn directory() -> Range {
    prefixed("workspaces", "ws_")
}

/// Claimed by the workspace that an empty store gets on first use.
pub fn first_workspace() -> Key {
    key("workspaces", "first")
}

/// What the server's instances share about a source.
pub fn source_state(name: &str) -> Key {
    key("sources", name)
}

pub fn workspace(id: &WorkspaceId) -> Key {
    key(id, "workspace")
}

pub fn credential(workspace: &WorkspaceId, id: &KeyId) -> Key {
    key(workspace, format!("K#{id}"))
}

pub fn credentials(workspace: &WorkspaceId) -> Range {
    prefixed(workspace, "K#")
}

/// A consent is keyed by a digest of the code that redeems it.
pub fn consent(code: &Token) -> Key {
    key(&code.workspace, format!("G#{}", code.proof()))
}

/// One digit of a digest picks among 62 items, so a workspace's copies are bounded with no sweeping.
pub fn client_copy(workspace: &WorkspaceId, client_id: &str) -> Key {
    key(workspace, format!("D#{}", crate::domain::digest::digest(&[client_id], 1)))
}

pub fn consents(workspace: &WorkspaceId) -> Range {
    prefixed(workspace, "G#")
}

/// A month's usage: what paid calls cost, and calls that have been moved off their credentials' items.
pub fn usage(workspace: &WorkspaceId, month: &str) -> Key {
    key(workspace, format!("U#{month}"))
}

pub fn usages(workspace: &WorkspaceId) -> Range {
    prefixed(workspace, "U#")
}

/// An item about one project that is no part of its records, such as a secret. All of them share a prefix.
pub(super) fn of_project(workspace: &WorkspaceId, project: &ProjectId, name: &str) -> Key {
    key(workspace, format!("p#{project}#{name}"))
}

pub fn all_of_project(workspace: &WorkspaceId, project: &ProjectId) -> Range {
    prefixed(workspace, &of_project(workspace, project, "").sk)
}

/// Counts a project's searches and reports. It is outside the project's partition, which it is there to spare.
pub fn heavy_reads(workspace: &WorkspaceId, project: &ProjectId) -> Key {
    of_project(workspace, project, "heavy")
}

pub fn stripe_hook(workspace: &WorkspaceId, project: &ProjectId) -> Key {
    of_project(workspace, project, "stripe")
}

pub fn upload(workspace: &WorkspaceId, project: &ProjectId) -> Key {
    of_project(workspace, project, "upload")
}

pub fn upload_part(workspace: &WorkspaceId, project: &ProjectId, number: usize) -> Key {
    of_project(workspace, project, &format!("upload#{number:02}"))
}
