//! The item keys of counters.

use super::range::{IdRange, Key, Range, between, key, prefixed};
use crate::domain::figures::Share;
use crate::domain::ids::{ExperimentId, OpportunityId, ProjectId};

/// Format version 1 kept an experiment's counters right after it, as `X#experiment#shard`.
pub fn is_version1_progress(key: &Key) -> bool {
    key.sk.matches('#').count() > 1
}

pub fn progress(project: &ProjectId, experiment: &ExperimentId, shard: u8) -> Key {
    key(project, format!("Z#{experiment}#{shard:x}"))
}

/// Holds the progress from changes that moved too many experiments to write an item for each.
pub fn wide_progress(project: &ProjectId) -> Key {
    key(project, "Z#wide")
}

/// The progress of these experiments, without [`wide_progress`].
pub fn progress_of(project: &ProjectId, ids: &IdRange) -> Range {
    between(project, "Z#", ids).before(&wide_progress(project).sk)
}

/// The progress of the experiments from the id `first` on, with [`wide_progress`].
pub fn progress_from(project: &ProjectId, first: &str) -> Range {
    let all = all_progress(project);
    Range { low: format!("{}{first}", all.low).min(wide_progress(project).sk), ..all }
}

pub fn all_progress(project: &ProjectId) -> Range {
    prefixed(project, "Z#")
}

/// One of the items that all of a project's calls share.
pub fn counters(project: &ProjectId, shard: u8) -> Key {
    key(project, format!("C#{shard:x}"))
}

/// The counters of one channel or outcome. These sort after the shared items, and websites last of all.
pub fn named_counters(project: &ProjectId, name_digest: &str, is_website: bool) -> Key {
    key(project, format!("C#n{}{name_digest}", if is_website { 'w' } else { 'a' }))
}

pub fn holds_one_name(key: &Key) -> bool {
    key.sk.starts_with("C#n")
}

pub fn all_counters(project: &ProjectId) -> Range {
    prefixed(project, "C#")
}

/// Where counters go that are too many for one update of `first`. Part 0 is `first` itself.
pub fn continued(first: &Key, part: usize) -> Key {
    if part == 0 { first.clone() } else { key(&first.pk, format!("{}#{part}", first.sk)) }
}

pub fn share(project: &ProjectId, share: &Share) -> Key {
    key(project, format!("S#{}#{}", share.opportunity.as_ref().map_or("", |id| &id.0), share.link))
}

/// The opportunity and the link in the key of a share.
pub fn share_in(key: &Key) -> Option<(Option<&str>, &str)> {
    let mut parts = key.sk.strip_prefix("S#")?.split('#');
    Some((parts.next().filter(|id| !id.is_empty()), parts.next()?))
}

pub fn shares_on_no_opportunity(project: &ProjectId) -> Range {
    prefixed(project, "S##")
}

/// The shares of one opportunity, or all of the project's.
pub fn shares(project: &ProjectId, opportunity: Option<&OpportunityId>) -> Range {
    prefixed(project, &format!("S#{}", opportunity.map_or("", |id| &id.0)))
}
