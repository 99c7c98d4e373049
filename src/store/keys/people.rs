//! The item keys of people, customers, notes and claims.

use super::range::{Key, Range, key, prefixed};
use crate::domain::ids::{ActionId, OpportunityId, ProjectId};

pub fn customer(project: &ProjectId, id: &str) -> Key {
    key(project, format!("Y#{id}"))
}

pub fn customers(project: &ProjectId) -> Range {
    prefixed(project, "Y#")
}

pub fn person(project: &ProjectId, id: &OpportunityId) -> Key {
    key(project, format!("P#{id}"))
}

pub fn people(project: &ProjectId) -> Range {
    prefixed(project, "P#")
}

/// Lists a post that no longer fits in its author's item.
pub fn further_post(project: &ProjectId, person: &OpportunityId, post: &OpportunityId) -> Key {
    key(project, format!("Q#{person}#{post}"))
}

pub fn further_posts(project: &ProjectId, person: &OpportunityId) -> Range {
    prefixed(project, &format!("Q#{person}#"))
}

/// Leads from the id of an `action.url` to its action. It is never deleted, so readers check the action.
pub fn reference(project: &ProjectId, published: &OpportunityId, action: &ActionId) -> Key {
    key(project, format!("R#{published}#{action}"))
}

/// The references from every URL in the thread of `id`.
pub fn references(project: &ProjectId, id: &OpportunityId) -> Range {
    prefixed(project, &format!("R#{}", id.thread_prefix()))
}

pub fn all_references(project: &ProjectId) -> Range {
    prefixed(project, "R#")
}

/// The [`OpportunityId::thread_prefix`] of the URL in the key of a [`reference`].
pub fn referenced_thread(key: &Key) -> String {
    OpportunityId(super::id_in(key)).thread_prefix().to_owned()
}

/// The post in the key of a [`further_post`], or the action in that of a [`reference`].
pub fn referrer_in(key: &Key) -> String {
    key.sk.rsplit('#').next().unwrap_or_default().to_owned()
}

/// The current version of a note. Notes sort right after the links' tallies, so that one query reads both.
pub fn note(project: &ProjectId, about_key: &str) -> Key {
    key(project, format!("U#{about_key}"))
}

pub fn notes(project: &ProjectId) -> Range {
    prefixed(project, "U#")
}

pub fn note_history(project: &ProjectId, about_key: &str) -> Key {
    key(project, format!("V#{about_key}"))
}

pub fn note_histories(project: &ProjectId) -> Range {
    prefixed(project, "V#")
}

/// A post's claim and dismissal.
pub fn mark(project: &ProjectId, id: &OpportunityId) -> Key {
    key(project, format!("M#{id}"))
}

pub fn marks(project: &ProjectId) -> Range {
    prefixed(project, "M#")
}

pub fn community_claims(project: &ProjectId, community_key: &str) -> Key {
    key(project, format!("J#{community_key}"))
}
