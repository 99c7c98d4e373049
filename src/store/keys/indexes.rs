//! The keys in the two indexes, and the entries that each record has there.

use super::range::{LAST, Range, partition, prefixed};
use crate::domain::ids::ProjectId;
use crate::domain::link::Link;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Body, Event};
use crate::domain::opportunity::stage::Stage;
use crate::domain::people::marks::Mark;
use crate::domain::people::person::Person;
use crate::domain::time::{SORTABLE_WIDTH, Time, from_sortable, sortable};
use crate::store::schema::{AGENDA, TIMELINE};

/// How much of an opportunity's id is in its key in the agenda.
const TIE_WIDTH: usize = 6;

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

/// A stage's opportunities that wait for a follow-up, and those that need none. Each range is in the order of their
/// age.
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
    from_sortable(position)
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

/// A claimed post is in the agenda's lane `D`, by when its claim ends.
pub fn mark_entries(mark: &Mark) -> Entries {
    mark.claim.iter().map(|claim| (AGENDA.sort, format!("D{}", sortable(claim.until)))).collect()
}

/// Someone who asked us to stop is in the agenda's lane `E`.
pub fn person_entries(person: &Person) -> Entries {
    if person.refuses { vec![(AGENDA.sort, "E".into())] } else { Vec::new() }
}

/// The claims that have not run out by `now`, and the people who asked us to stop. The follow-ups come right after.
pub fn barred(project: &ProjectId, now: Time) -> Range {
    Range { low: format!("D{}", sortable(now)), ..prefixed(project, "E").of(AGENDA) }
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
