//! The item keys of a project's opportunities, events, receipts, experiments and links.

use super::range::{IdRange, Key, Range, between, key, prefixed};
use crate::domain::ids::{ActionId, ExperimentId, LinkCode, OpportunityId, ProjectId};
use crate::domain::opportunity::event::Event;

pub fn catalog(project: &ProjectId) -> Key {
    key(project, "catalog")
}

pub fn opportunity(project: &ProjectId, id: &OpportunityId) -> Key {
    key(project, format!("O#{id}"))
}

pub fn is_opportunity(key: &Key) -> bool {
    key.sk.starts_with("O#")
}

pub fn opportunities(project: &ProjectId, id_prefix: &str) -> Range {
    prefixed(project, &format!("O#{id_prefix}"))
}

/// Outcome-only actions are a range of their own, so that the rest of a history can be read without them.
fn event_prefix(is_outcome_only: bool) -> &'static str {
    if is_outcome_only { "B#" } else { "A#" }
}

pub fn event(project: &ProjectId, event: &Event) -> Key {
    event_in(project, &event.id, event.is_outcome_only())
}

pub fn event_in(project: &ProjectId, id: &ActionId, is_outcome_only: bool) -> Key {
    key(project, format!("{}{id}", event_prefix(is_outcome_only)))
}

/// The two keys that an event may have. Its id does not show whether it is outcome-only.
pub fn event_by_id(project: &ProjectId, id: &ActionId) -> [Key; 2] {
    [false, true].map(|is_outcome_only| event_in(project, id, is_outcome_only))
}

pub fn is_outcome_only(key: &Key) -> bool {
    key.sk.starts_with(event_prefix(true))
}

pub fn events(project: &ProjectId, id_prefix: &str, is_outcome_only: bool) -> Range {
    prefixed(project, &format!("{}{id_prefix}", event_prefix(is_outcome_only)))
}

pub fn events_between(project: &ProjectId, ids: &IdRange, is_outcome_only: bool) -> Range {
    between(project, event_prefix(is_outcome_only), ids)
}

/// The opportunities, the events that shape them and the outcome-only actions whose ids have a hash from `first` up to
/// `end`, which is left out.
pub fn hashed_ranges(project: &ProjectId, first: &str, end: Option<&str>) -> [Range; 3] {
    [opportunities(project, "opp_"), events(project, "act_", false), events(project, "act_", true)].map(|all| {
        let prefix = all.low.clone();
        let range = Range { low: format!("{prefix}{first}"), ..all };
        match end {
            Some(end) => range.before(&format!("{prefix}{end}")),
            None => range,
        }
    })
}

pub fn receipt(project: &ProjectId, id: &str) -> Key {
    key(project, format!("I#{id}"))
}

pub fn receipts(project: &ProjectId) -> Range {
    prefixed(project, "I#")
}

pub fn experiment(project: &ProjectId, id: &ExperimentId) -> Key {
    key(project, format!("X#{id}"))
}

pub fn experiments(project: &ProjectId, ids: &IdRange) -> Range {
    between(project, "X#", ids)
}

/// It exists only while the project is being rebuilt.
pub fn checkpoint(project: &ProjectId) -> Key {
    key(project, "rebuild")
}

/// Codes are unique across the table, since a redirect knows nothing else.
pub fn link(code: &LinkCode) -> Key {
    key(format!("L#{code}"), "link")
}

/// A link's clicks. This item also lists the link under its project, with no lag.
pub fn tally(project: &ProjectId, code: &LinkCode) -> Key {
    key(project, format!("T#{code}"))
}

pub fn tallies(project: &ProjectId) -> Range {
    prefixed(project, "T#")
}

/// The id or code in the key of an opportunity, event, experiment or link, or of its counters.
pub fn id_in(key: &Key) -> String {
    key.sk.split('#').nth(1).or(key.pk.strip_prefix("L#")).unwrap_or_default().to_owned()
}
