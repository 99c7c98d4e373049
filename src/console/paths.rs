//! The paths of the pages that show one record.

use crate::domain::ids::{ActionId, ExperimentId, LinkCode, OpportunityId, RecordId};

pub const LOG: &str = "/console/log";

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

pub fn record(id: &RecordId) -> String {
    match id {
        RecordId::Opportunity(id) => opportunity(id),
        RecordId::Action(id) => action(id),
        RecordId::Experiment(id) => experiment(id),
        RecordId::Link(code) => link(code),
    }
}

/// The question before an opportunity, an action, a correction or a link is erased.
pub fn forget(id: &str) -> String {
    format!("/console/forget/{id}")
}
