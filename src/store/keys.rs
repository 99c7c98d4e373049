//! Every key in the table and its indexes. `docs/architecture.md` shows them as a table.

use super::schema::{AGENDA, Index, TIMELINE};
use crate::domain::access::credential::Token;
use crate::domain::digest::base62;
use crate::domain::ids::{ActionId, ExperimentId, KeyId, LinkCode, OpportunityId, ProjectId, WorkspaceId};
use crate::domain::link::Link;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::opportunity::stage::Stage;
use crate::domain::time::Time;

/// Counters are spread over this many items, so that calls made at once seldom pick the same one.
pub const SHARDS: u8 = 16;

/// Sorts after every character of a key.
const LAST: char = '~';
const TIME_WIDTH: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub pk: String,
    pub sk: String,
}

/// The items of one partition whose sort keys are from `low` to `high`, both included.
#[derive(Clone, Debug)]
pub struct Range {
    pub index: Option<Index>,
    pub partition: String,
    pub low: String,
    pub high: String,
    pub descending: bool,
}

/// Which of a counter's items: one that transactions add to, or the one for clicks, which none touches.
#[derive(Clone, Copy, Debug)]
pub enum Shard {
    Number(u8),
    Clicks,
}

/// A partition of the timeline. A new opportunity and the action that opened it share one entry, saving a write.
#[derive(Clone, Copy, Debug)]
pub enum Lane {
    Opportunities,
    Actions,
    Both,
    Links,
}

fn key(pk: impl ToString, sk: impl Into<String>) -> Key {
    Key { pk: pk.to_string(), sk: sk.into() }
}

fn prefixed(partition: impl ToString, prefix: &str) -> Range {
    let (low, high) = (if prefix.is_empty() { " " } else { prefix }.to_owned(), format!("{prefix}{LAST}"));
    Range { index: None, partition: partition.to_string(), low, high, descending: false }
}

impl Range {
    pub fn descending(self) -> Self {
        Self { descending: true, ..self }
    }

    pub fn before(mut self, sort_key: &str) -> Self {
        let mut bound = sort_key.to_owned();
        if let Some(last) = bound.pop() {
            bound.extend([char::from((last as u8).saturating_sub(1)), LAST]);
            self.high = self.high.min(bound);
        }
        self
    }

    pub fn after(mut self, sort_key: &str) -> Self {
        self.low = self.low.max(format!("{sort_key} "));
        self
    }

    fn of(self, index: Index) -> Self {
        Self { index: Some(index), ..self }
    }
}

pub fn partition(owner: impl ToString) -> Range {
    prefixed(owner, "")
}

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

/// Sorts last in its partition, so that it can be deleted last.
pub fn workspace(id: &WorkspaceId) -> Key {
    key(id, "workspace")
}

pub fn credential(workspace: &WorkspaceId, id: &KeyId) -> Key {
    key(workspace, format!("K#{id}"))
}

pub fn credentials(workspace: &WorkspaceId) -> Range {
    prefixed(workspace, "K#")
}

/// By the proof of the code that redeems it.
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

pub fn catalog(project: &ProjectId) -> Key {
    key(project, "catalog")
}

pub fn opportunity(project: &ProjectId, id: &OpportunityId) -> Key {
    key(project, format!("O#{id}"))
}

pub fn opportunities(project: &ProjectId, id_prefix: &str) -> Range {
    prefixed(project, &format!("O#{id_prefix}"))
}

pub fn event(project: &ProjectId, id: &ActionId) -> Key {
    key(project, format!("A#{id}"))
}

pub fn events(project: &ProjectId, id_prefix: &str) -> Range {
    prefixed(project, &format!("A#{id_prefix}"))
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

/// Experiments, each followed by its counters.
pub fn experiments(project: &ProjectId, id_prefix: &str) -> Range {
    prefixed(project, &format!("X#{id_prefix}"))
}

/// The project's counters, or one experiment's.
pub fn counters(project: &ProjectId, experiment: Option<&ExperimentId>, shard: Shard) -> Key {
    let owner = experiment.map_or_else(|| "C".to_owned(), |id| format!("X#{id}"));
    match shard {
        Shard::Number(number) => key(project, format!("{owner}#{number:x}")),
        Shard::Clicks => key(project, format!("{owner}#clicks")),
    }
}

pub fn all_counters(project: &ProjectId) -> impl Iterator<Item = Key> {
    (0..SHARDS).map(Shard::Number).chain([Shard::Clicks]).map(|shard| counters(project, None, shard))
}

/// Codes are unique across the table, since a redirect knows nothing else.
pub fn link(code: &LinkCode) -> Key {
    key(format!("L#{code}"), "link")
}

/// It also lists the link under its project, with no lag.
pub fn clicks(project: &ProjectId, code: &LinkCode) -> Key {
    key(project, format!("T#{code}"))
}

pub fn all_clicks(project: &ProjectId) -> Range {
    prefixed(project, "T#")
}

/// The id or code in the key of an opportunity, event, experiment or link, or of its counters.
pub fn id_in(key: &Key) -> String {
    key.sk.split('#').nth(1).or(key.pk.strip_prefix("L#")).unwrap_or_default().to_owned()
}

fn sortable(time: Time) -> String {
    base62(time.timestamp_micros().max(0) as u128, TIME_WIDTH)
}

pub fn followups(project: &ProjectId, stage: Stage) -> Range {
    prefixed(project, &format!("F{}", stage as u8)).of(AGENDA)
}

pub fn followup_entry(stage: Stage, time: Time) -> String {
    format!("F{}{}", stage as u8, sortable(time))
}

/// The part of a [`followup_entry`] that sorts by time alone.
pub fn followup_time(entry: &str) -> &str {
    entry.get(2..).unwrap_or_default()
}

pub fn waiting(project: &ProjectId) -> Range {
    prefixed(project, "W").of(AGENDA)
}

pub fn timeline(project: &ProjectId, lane: Lane) -> Range {
    partition(format!("{project}#{}", lane as u8)).of(TIMELINE)
}

/// Sorts before every timeline entry of this time or later.
pub fn timeline_start(time: Time) -> String {
    sortable(time)
}

/// The attributes that put an item in the indexes.
pub type Entries = Vec<(&'static str, String)>;

fn timeline_entry(project: &ProjectId, lane: Lane, time: Time, id: &str) -> Entries {
    vec![(TIMELINE.partition, timeline(project, lane).partition), (TIMELINE.sort, sortable(time) + id)]
}

pub fn opportunity_entries(project: &ProjectId, opportunity: &Opportunity) -> Entries {
    if opportunity.is_forgotten() {
        return Vec::new();
    }
    let lane = if opportunity.opened_by_action { Lane::Both } else { Lane::Opportunities };
    let mut entries = timeline_entry(project, lane, opportunity.created_at, &opportunity.id.0);
    let stage = opportunity.state.stage;
    let agenda = match opportunity.state.followup {
        Some(time) => Some(followup_entry(stage, time)),
        None => stage.is_open().then(|| format!("W{}{}", stage as u8, sortable(opportunity.created_at))),
    };
    entries.extend(agenda.filter(|_| opportunity.is_live()).map(|entry| (AGENDA.sort, entry)));
    entries
}

pub fn event_entries(project: &ProjectId, event: &Event) -> Entries {
    let opened_opportunity = event.id.position().is_some_and(|(_, number)| number == 1);
    if event.action().is_none() || opened_opportunity {
        return Vec::new();
    }
    timeline_entry(project, Lane::Actions, event.at, &event.id.0)
}

pub fn link_entries(link: &Link) -> Entries {
    timeline_entry(&link.project, Lane::Links, link.created_at, &link.code.0)
}
