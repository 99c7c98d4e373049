//! Every key in the table and its indexes. `docs/storage.md` shows them as a table.

use super::schema::{AGENDA, Index, TIMELINE};
use crate::domain::access::credential::Token;
use crate::domain::digest::from_base62;
use crate::domain::figures::Share;
use crate::domain::ids::{ActionId, ExperimentId, KeyId, LinkCode, OpportunityId, ProjectId, WorkspaceId};
use crate::domain::link::Link;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Body, Event};
use crate::domain::opportunity::stage::Stage;
use crate::domain::time::{SORTABLE_WIDTH, Time, sortable};

/// Counters are spread over this many items, so that calls made at once seldom pick the same one.
pub const SHARDS: u8 = 16;

/// Sorts after every character of a key.
const LAST: char = '~';
/// How much of an opportunity's id is in its key in the agenda.
const TIE_WIDTH: usize = 6;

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

/// The records whose ids are from `first` up to those that begin with `last`. The default is all of them.
#[derive(Debug, Default)]
pub struct IdRange {
    pub first: String,
    pub last: Option<String>,
}

/// A partition of the timeline. A new opportunity and the action that opened it share one entry, saving a write.
#[derive(Clone, Copy, Debug)]
pub enum Lane {
    Opportunities,
    Actions,
    Both,
    Links,
    /// The actions that are ours, so that a community's pace can be counted without reading all the others.
    OurActions,
    /// The rows of sheets that gave a stage to an opportunity, which a report would not find by any action.
    Stages,
}

impl Lane {
    fn code(self) -> char {
        match self {
            Self::Opportunities => '0',
            Self::Actions => '1',
            Self::Both => '2',
            Self::Links => '3',
            Self::OurActions => '4',
            Self::Stages => '5',
        }
    }
}

fn key(pk: impl ToString, sk: impl Into<String>) -> Key {
    Key { pk: pk.to_string(), sk: sk.into() }
}

fn prefixed(partition: impl ToString, prefix: &str) -> Range {
    let (low, high) = (if prefix.is_empty() { " " } else { prefix }.to_owned(), format!("{prefix}{LAST}"));
    Range { index: None, partition: partition.to_string(), low, high, descending: false }
}

fn between(project: &ProjectId, prefix: &str, ids: &IdRange) -> Range {
    let high = format!("{prefix}{}{LAST}", ids.last.as_deref().unwrap_or_default());
    Range { low: format!("{prefix}{}", ids.first), high, ..prefixed(project, prefix) }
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

/// Counts a project's searches and reports. It is outside the project's partition, which it is there to spare.
pub fn heavy_reads(workspace: &WorkspaceId, project: &ProjectId) -> Key {
    key(workspace, format!("heavy#{project}"))
}

pub fn stripe_hook(workspace: &WorkspaceId, project: &ProjectId) -> Key {
    key(workspace, format!("stripe#{project}"))
}

pub fn customer(project: &ProjectId, id: &str) -> Key {
    key(project, format!("Y#{id}"))
}

pub fn customers(project: &ProjectId) -> Range {
    prefixed(project, "Y#")
}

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

/// An id does not show which of these two its event has.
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

/// Without [`wide_progress`].
pub fn progress_of(project: &ProjectId, ids: &IdRange) -> Range {
    between(project, "Z#", ids).before(&wide_progress(project).sk)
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

/// Those of one opportunity, or all.
pub fn shares(project: &ProjectId, opportunity: Option<&OpportunityId>) -> Range {
    prefixed(project, &format!("S#{}", opportunity.map_or("", |id| &id.0)))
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

/// The post in the key of a [`further_post`], or the action in that of a [`reference`].
pub fn referrer_in(key: &Key) -> String {
    key.sk.rsplit('#').next().unwrap_or_default().to_owned()
}

/// The current version of a note.
pub fn note(project: &ProjectId, about_key: &str) -> Key {
    key(project, format!("N#{about_key}"))
}

pub fn notes(project: &ProjectId) -> Range {
    prefixed(project, "N#")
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

pub fn followups(project: &ProjectId, stage: Stage) -> Range {
    prefixed(project, &format!("F{}", stage.code())).of(AGENDA)
}

pub fn followups_until(project: &ProjectId, stage: Stage, time: Time) -> Range {
    let all = followups(project, stage);
    Range { high: format!("{}{}{LAST}", all.low, sortable(time)), ..all }
}

pub fn followups_after(project: &ProjectId, stage: Stage, time: Time) -> Range {
    followups(project, stage).after(&followups_until(project, stage, time).high)
}

/// The part of a follow-up's entry that sorts by time, whatever the stage.
pub fn followup_time(entry: &str) -> &str {
    entry.get(2..).unwrap_or_default()
}

/// Those that wait for a follow-up, and those that need none. Each range is in the order of their age.
pub fn without_followup(project: &ProjectId, stage: Stage) -> [Range; 2] {
    ['W', 'C'].map(|lane| prefixed(project, &format!("{lane}{}", stage.code())).of(AGENDA))
}

/// The longest wait first.
pub fn unanswered(project: &ProjectId) -> Range {
    prefixed(project, "U").of(AGENDA)
}

pub fn waiting(project: &ProjectId) -> Range {
    prefixed(project, "W").of(AGENDA)
}

pub fn timeline(project: &ProjectId, lane: Lane) -> Range {
    partition(format!("{project}#{}", lane.code())).of(TIMELINE)
}

/// Sorts before every timeline entry of this time or later.
pub fn timeline_start(time: Time) -> String {
    sortable(time)
}

/// The id of the record that has this place in the timeline.
pub fn id_at(position: &str) -> &str {
    position.get(SORTABLE_WIDTH..).unwrap_or_default()
}

/// The time of this place in the timeline.
pub fn time_at(position: &str) -> Time {
    let micros = position.get(..SORTABLE_WIDTH).and_then(from_base62).unwrap_or_default();
    Time::from_timestamp_micros(micros as i64).unwrap_or_default()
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
    if opportunity.is_counted() {
        entries.push((AGENDA.sort, agenda_entry(opportunity)));
    }
    entries
}

/// Every opportunity that is counted is in one of the agenda's four lanes: `U` unanswered, `F` with a follow-up,
/// `W` waiting for one, or `C` closed or not to be contacted. The briefing reads the first three.
fn agenda_entry(opportunity: &Opportunity) -> String {
    let stage = opportunity.state.stage;
    let code = stage.code();
    let id = &opportunity.id.0;
    let age = sortable(opportunity.created_at) + id.get(id.len().saturating_sub(TIE_WIDTH)..).unwrap_or_default();
    match (opportunity.unanswered_since().map(sortable), opportunity.followup().map(sortable)) {
        (Some(since), due) => format!("U{since}{code}{}{age}", due.unwrap_or_default()),
        (None, Some(due)) => format!("F{code}{due}{age}"),
        (None, None) if stage.is_open() && !opportunity.is_do_not_contact() => format!("W{code}{age}"),
        (None, None) => format!("C{code}{age}"),
    }
}

/// What a key of the agenda says.
pub struct AgendaEntry<'a> {
    pub stage: Stage,
    /// As a [`sortable`] time.
    pub followup: Option<&'a str>,
    /// When it was created, and the end of its id, so that no two are equal.
    pub age: &'a str,
}

impl<'a> AgendaEntry<'a> {
    pub fn read(key: &'a str) -> Option<Self> {
        let lane_width = if key.starts_with('U') { 1 + SORTABLE_WIDTH } else { 1 };
        let (code, rest) = key.get(lane_width..)?.split_at_checked(1)?;
        let stage = Stage::ALL.into_iter().find(|stage| code.starts_with(stage.code()))?;
        let (followup, age) = rest.split_at_checked(rest.len().checked_sub(SORTABLE_WIDTH + TIE_WIDTH)?)?;
        Some(Self { stage, followup: Some(followup).filter(|followup| !followup.is_empty()), age })
    }
}

pub fn event_entries(project: &ProjectId, event: &Event) -> Entries {
    let opened_opportunity = event.id.number() == Some(1);
    if let Body::Edit(edit) = &event.body
        && edit.stage.is_some()
    {
        // A sheet may be dated far ahead, and a report on those days must still find the row.
        let time = edit.last_contact.map_or(event.at, |last_contact| last_contact.max(event.at));
        if !opened_opportunity || time > event.at {
            return timeline_entry(project, Lane::Stages, time, &event.id.0);
        }
    }
    let Some(action) = event.action().filter(|_| !opened_opportunity) else { return Vec::new() };
    let lane = if action.is_ours() { Lane::OurActions } else { Lane::Actions };
    timeline_entry(project, lane, event.at, &event.id.0)
}

pub fn link_entries(link: &Link) -> Entries {
    if link.is_forgotten() {
        return Vec::new();
    }
    timeline_entry(&link.project, Lane::Links, link.created_at, &link.code.0)
}
