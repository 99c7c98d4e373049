//! The paths of pages. Those in the navigation are in `frame.rs`, unless another part needs them too.

use crate::domain::ids::{ActionId, ExperimentId, KeyId, LinkCode, OpportunityId, RecordId};
use crate::domain::people::playbook::About;

pub const IMPORT: &str = "/console/import";
pub const UPLOAD: &str = "/console/import/file";
pub const INBOX: &str = "/console/inbox";
pub const DELETE_PROJECT: &str = "/console/delete-project";
pub const DELETE_WORKSPACE: &str = "/console/delete-workspace";
pub const FORGET_CUSTOMER: &str = "/console/forget-customer";
pub const LOG: &str = "/console/log";
pub const PLAYBOOK: &str = "/console/playbook";
pub const SEARCH: &str = "/console/search";

pub fn opportunity(id: &OpportunityId) -> String {
    format!("/console/opportunities/{id}")
}

pub fn action(id: &ActionId) -> String {
    format!("/console/activity/{id}")
}

pub fn experiment(id: &ExperimentId) -> String {
    format!("/console/experiments/{id}")
}

pub fn link(code: &LinkCode) -> String {
    format!("/console/links/{code}")
}

pub fn link_outcomes(code: &LinkCode) -> String {
    format!("/console/link-outcomes/{code}")
}

/// The question before a key or an app is revoked.
pub fn revoke(id: &KeyId) -> String {
    format!("/console/revoke/{id}")
}

pub fn member(id: &KeyId) -> String {
    format!("/console/members/{id}")
}

pub fn record(id: &RecordId) -> String {
    match id {
        RecordId::Opportunity(id) => opportunity(id),
        RecordId::Action(id) => action(id),
        RecordId::Experiment(id) => experiment(id),
        RecordId::Link(code) => link(code),
        RecordId::Watch(_) => INBOX.into(),
    }
}

/// The question before an opportunity, an action, a correction or a link is erased.
pub fn forget(id: &str) -> String {
    format!("/console/forget/{id}")
}

/// It holds a digest, so that the note's name reaches no address or log.
pub fn note(about: &About) -> String {
    format!("{PLAYBOOK}/{}", about.key())
}

/// The question before a note is erased.
pub fn forget_note(about: &About) -> String {
    format!("/console/forget-note/{}", about.key())
}

/// The question before a request to stop is lifted.
pub fn allow_contact(id: &OpportunityId) -> String {
    format!("/console/allow-contact/{id}")
}
