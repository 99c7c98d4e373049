//! The item keys of watches, the inbox, and the sources' quotas.

use super::indexes::Entries;
use super::range::{Key, Range, key, partition, prefixed};
use crate::domain::ids::{OpportunityId, ProjectId, WatchId, WorkspaceId};
use crate::domain::watch::inbox::InboxItem;
use crate::store::schema::TIMELINE;

/// Watches sort right after the playbook's notes, so that one query reads both.
pub fn watch(project: &ProjectId, id: &WatchId) -> Key {
    key(project, format!("U${id}"))
}

pub fn watches(project: &ProjectId) -> Range {
    prefixed(project, "U$")
}

pub fn seen(project: &ProjectId, id: &OpportunityId) -> Key {
    key(project, format!("seen#{id}"))
}

pub fn all_seen(project: &ProjectId) -> Range {
    prefixed(project, "seen#")
}

/// The inbox sorts right before the counters, so that one query reads those and then its newest items.
fn inbox_prefix(is_dismissed: bool) -> &'static str {
    if is_dismissed { "dismissed#" } else { "B$inbox#" }
}

pub fn inbox_item(project: &ProjectId, position: &str, is_dismissed: bool) -> Key {
    key(project, format!("{}{position}", inbox_prefix(is_dismissed)))
}

pub fn inbox(project: &ProjectId, is_dismissed: bool) -> Range {
    prefixed(project, inbox_prefix(is_dismissed))
}

/// The lane of the timeline in which inbox items stand by when they came in.
pub fn arrivals(project: &ProjectId) -> Range {
    partition(format!("{project}#inbox")).of(TIMELINE)
}

pub fn inbox_entries(project: &ProjectId, item: &InboxItem) -> Entries {
    if item.is_dismissed {
        return Vec::new();
    }
    vec![(TIMELINE.partition, arrivals(project).partition), (TIMELINE.sort, item.arrival())]
}

/// What all watches have asked of a source.
pub fn quota(name: &str) -> Key {
    key("sources", format!("quota#{name}"))
}

/// What one workspace's watches have.
pub fn quota_share(workspace: &WorkspaceId, name: &str) -> Key {
    key(workspace, format!("quota#{name}"))
}
