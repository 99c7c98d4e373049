//! A post, a profile or a person: how it was registered, and the state folded from its events.

mod action;
pub mod counts;
pub mod event;
pub mod exchange;
pub mod history;
pub mod last_action;
pub mod loaded;
mod merging;
pub mod milestones;
pub mod page_url;
pub mod recording;
pub mod revision;
pub mod stage;
pub mod state;
pub mod subject;
pub mod ties;

use std::collections::BTreeSet;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use self::event::Event;
use self::page_url::PageUrl;
use self::stage::Stage;
use self::state::State;
use self::subject::Subject;
use crate::domain::figures::{Counter, Figures};
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::place::Place;
use crate::domain::time::Time;

/// How many opportunities `merge_opportunities` makes into one.
pub const MAX_MERGED: usize = 20;
/// How many an upgrade may make into one, when their URLs turn out to be the same. All of them fit in a transaction.
pub const MAX_FAMILY: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opportunity {
    pub id: OpportunityId,
    /// The version is zero until the opportunity is stored. It numbers the events, and never restarts.
    pub version: u32,
    pub url: Option<PageUrl>,
    pub contact: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
    /// Its event 1 is an action, and the two share one entry in the timeline index.
    #[serde(default)]
    pub opened_by_action: bool,
    /// Makes it an alias: it keeps its own text, and its events count in the opportunity that this leads to.
    pub merged_into: Option<OpportunityId>,
    pub erased: Option<Erased>,
    /// Set if an upgrade found that its URL no longer hashes to its id.
    pub rehashed: Option<Rehashed>,
    /// Of the outcome-only actions on this very id, the one that occurred last.
    pub latest_outcome: Option<LatestOutcome>,
    /// Whether its person asked us to stop on another of their opportunities. See `people/circle.rs`.
    #[serde(default)]
    pub refused_elsewhere: bool,
    /// Hashes of those who asked us to stop in text that has been erased. They outlast `forget`.
    #[serde(default)]
    pub forgotten_refusal: BTreeSet<OpportunityId>,
    #[serde(flatten)]
    pub state: State,
}

/// What `forget` did to an opportunity. Its URL or nickname may have been registered again since.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Erased {
    /// Events up to this number belong to the forgotten one.
    pub through: u32,
    /// The opportunities that were forgotten together, for as long as some of their events are still to be deleted.
    pub with: Vec<OpportunityId>,
    /// The hashes of their authors, whose posts are still to be erased from the inbox. These are kept as long as `with`
    /// is.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub authors: Vec<OpportunityId>,
}

/// The id that an opportunity's URL hashes to under newer rules. The opportunity keeps its old id all the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rehashed {
    pub to: OpportunityId,
    /// Whether it is stored under that id, where its URL finds it in one read. If not, another opportunity was there.
    #[serde(default)]
    pub is_moved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LatestOutcome {
    pub occurred_at: Time,
    pub number: u32,
}

impl LatestOutcome {
    /// `None` unless the event is an outcome-only action that is not undone.
    pub fn of(event: &Event) -> Option<Self> {
        let action = event.action().filter(|action| action.outcome_only && !event.undone)?;
        Some(Self { occurred_at: action.occurred_at, number: event.id.number()? })
    }
}

impl Opportunity {
    /// A new opportunity. It takes the place of a forgotten one's tombstone if there is one.
    pub fn register(id: OpportunityId, subject: &Subject, tombstone: Option<Opportunity>, now: Time) -> Self {
        let mut new = Self {
            id,
            version: 0,
            url: None,
            contact: None,
            created_at: now,
            updated_at: now - TimeDelta::microseconds(1),
            opened_by_action: false,
            merged_into: None,
            erased: None,
            rehashed: None,
            latest_outcome: None,
            refused_elsewhere: false,
            forgotten_refusal: BTreeSet::new(),
            state: State::default(),
        };
        match subject {
            Subject::Place(place) => {
                new.url = Some(PageUrl::of(place));
                new.state.channel = Some(place.channel.clone());
            }
            Subject::Contact(name) => new.contact = Some(name.clone()),
        }
        match tombstone {
            Some(Opportunity { id, version, erased, rehashed, forgotten_refusal, .. }) => {
                Self { id, version, erased, rehashed, forgotten_refusal, ..new }
            }
            None => new,
        }
    }

    /// A tombstone for a subject that was never stored.
    pub fn blank_tombstone(subject: &Subject, salt: &str, now: Time) -> Self {
        let registered = Self::register(subject.id(salt), subject, None, now);
        Self { url: None, contact: None, erased: Some(Erased::default()), state: State::default(), ..registered }
    }

    /// The id that it is stored under.
    pub fn stored_under(&self) -> &OpportunityId {
        match &self.rehashed {
            Some(rehashed) if rehashed.is_moved => &rehashed.to,
            _ => &self.id,
        }
    }

    pub fn is_forgotten(&self) -> bool {
        self.url.is_none() && self.contact.is_none()
    }

    /// Neither forgotten nor merged into another.
    pub fn is_live(&self) -> bool {
        !self.is_forgotten() && self.merged_into.is_none()
    }

    /// Whether it belongs in the lists and the figures.
    pub fn is_counted(&self) -> bool {
        self.is_live() && self.state.has_events()
    }

    /// Whether the event with this number is its own, and not left over from one that was forgotten.
    pub fn holds(&self, event_number: u32) -> bool {
        !self.is_forgotten() && self.erased.as_ref().is_none_or(|erased| event_number > erased.through)
    }

    /// Whether the event was recorded on this very opportunity.
    pub fn owns(&self, event: &Event) -> bool {
        event.id.position().is_some_and(|(owner, number)| owner == self.id && self.holds(number))
    }

    /// Whether outcomes under its id, or a merged one's, may count in an experiment through their link.
    pub fn may_have_shares(&self) -> bool {
        self.state.counts.shared_outcomes > 0 || self.has_unfinished_erasure()
    }

    /// Whether `forget` may still have events of it to delete.
    pub fn has_unfinished_erasure(&self) -> bool {
        self.erased.as_ref().is_some_and(|erased| !erased.with.is_empty())
    }

    /// Itself and the opportunities merged into it.
    pub fn family(&self) -> impl Iterator<Item = &OpportunityId> {
        [&self.id].into_iter().chain(self.state.members.keys())
    }

    pub fn place(&self) -> Option<&Place> {
        self.url.as_ref()?.place()
    }

    /// `None` for one that was forgotten.
    pub fn subject(&self) -> Option<Subject> {
        self.place().cloned().map(Subject::Place).or_else(|| self.contact.clone().map(Subject::Contact))
    }

    /// The edit that has its note, if the store has left that out. Reading a long note takes a round trip.
    pub fn edit_with_unread_note(&self) -> Option<ActionId> {
        self.state.note_edit.filter(|_| self.state.note.is_none()).map(|number| self.id.edit(number))
    }

    pub fn without_note(&self) -> Self {
        let mut copy = self.clone();
        copy.state.note = None;
        copy
    }

    /// The state before any event.
    pub fn initial_state(&self) -> State {
        State { channel: self.place().map(|place| place.channel.clone()), ..State::default() }
    }

    /// When its next event is recorded: after its last, even if this machine's clock is behind.
    pub fn next_time(&self, now: Time) -> Time {
        now.max(self.updated_at + TimeDelta::microseconds(1))
    }

    /// Clearing the channel of a page brings back the one that its URL shows.
    fn restore_channel(&mut self) {
        if self.state.channel.is_none() {
            self.state.channel = self.place().map(|place| place.channel.clone());
        }
    }

    pub fn note_outcome(&mut self, event: &Event) {
        self.latest_outcome = self.latest_outcome.max(LatestOutcome::of(event));
    }

    pub fn contribution(&self) -> Figures {
        let mut figures = Figures::default();
        if !self.is_counted() {
            return figures;
        }
        let state = &self.state;
        let channel = state.channel.as_deref();
        figures.add(Counter::Stage(state.stage), 1);
        for stage in [Stage::Contacted, Stage::Replied, Stage::WillingToTalk, Stage::Converted] {
            if state.milestones.first_reaching(stage).is_some() {
                figures.add(Counter::reached(channel, stage), 1);
            }
        }
        figures.add(Counter::channel_outcomes(channel), state.counts.channel_outcomes);
        for experiment in state.experiments.keys() {
            figures.add(Counter::Progress(experiment.clone()), state.progress_in(experiment).unwrap_or_default());
        }
        figures
    }
}
