//! A post, a profile or a person: how it was registered, and the state folded from its events.

pub mod event;
pub mod history;
pub mod loaded;
pub mod recording;
pub mod revision;
pub mod stage;
pub mod state;
pub mod subject;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use crate::domain::figures::catalog::Catalog;
use crate::domain::figures::{Counter, Figures, Stat};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::stage::Stage;
use crate::domain::opportunity::state::State;
use crate::domain::opportunity::subject::Subject;
use crate::domain::place::{self, Place};
use crate::domain::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Opportunity {
    pub id: OpportunityId,
    /// Zero until it is stored. It never restarts, and numbers the events.
    pub version: u32,
    /// Which URL rules gave it its id.
    pub rules: u8,
    pub url: Option<String>,
    pub contact: Option<String>,
    pub created_at: Time,
    pub updated_at: Time,
    /// Its event 1 is an action, and the two share one entry in the timeline index.
    pub opened_by_action: bool,
    /// An alias has no state of its own: its events count in the opportunity that this leads to.
    pub merged_into: Option<OpportunityId>,
    pub erased: Option<Erased>,
    #[serde(flatten)]
    pub state: State,
}

/// What `forget` left to delete, so that repeating it can finish the job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Erased {
    /// Events up to this number no longer count.
    pub through: u32,
    /// The opportunities that were one with it.
    pub with: Vec<OpportunityId>,
}

impl Opportunity {
    /// A new opportunity, in the place of the tombstone of a forgotten one if there is one.
    pub fn register(id: OpportunityId, subject: &Subject, tombstone: Option<Opportunity>, now: Time) -> Self {
        let (url, contact, channel) = match subject {
            Subject::Place(place) => (Some(place.url.clone()), None, Some(place.channel.clone())),
            Subject::Contact(name) => (None, Some(name.clone()), None),
        };
        let (version, erased) = tombstone.map_or((0, None), |tombstone| (tombstone.version, tombstone.erased));
        Self {
            id,
            version,
            rules: place::RULES,
            url,
            contact,
            created_at: now,
            updated_at: now - TimeDelta::microseconds(1),
            opened_by_action: false,
            merged_into: None,
            erased,
            state: State { channel, ..State::default() },
        }
    }

    pub fn is_forgotten(&self) -> bool {
        self.url.is_none() && self.contact.is_none()
    }

    /// Neither forgotten nor merged into another.
    pub fn is_live(&self) -> bool {
        !self.is_forgotten() && self.merged_into.is_none()
    }

    pub fn erased_through(&self) -> u32 {
        self.erased.as_ref().map_or(0, |erased| erased.through)
    }

    /// Itself and the opportunities merged into it.
    pub fn family(&self) -> impl Iterator<Item = &OpportunityId> {
        [&self.id].into_iter().chain(self.state.members.keys())
    }

    /// The state before any event.
    pub fn initial_state(&self) -> State {
        let place = self.url.as_deref().and_then(|url| Place::parse(url).ok());
        State { channel: place.map(|place| place.channel), ..State::default() }
    }

    /// When its next event is recorded: after its last, even if this machine's clock is behind.
    pub fn next_time(&self, now: Time) -> Time {
        now.max(self.updated_at + TimeDelta::microseconds(1))
    }

    pub fn contribution(&self, catalog: &mut Catalog) -> Figures {
        let mut figures = Figures::default();
        if !self.is_live() {
            return figures;
        }
        let state = &self.state;
        figures.add(Counter::stage(state.stage), 1);
        let reached = |stage| u32::from(state.furthest() >= stage);
        let by_channel = [
            (Stat::Contacted, reached(Stage::Contacted)),
            (Stat::Replied, reached(Stage::Replied)),
            (Stat::WillingToTalk, reached(Stage::WillingToTalk)),
            (Stat::Converted, reached(Stage::Converted)),
            (Stat::Outcomes, state.channel_outcomes),
        ];
        for (stat, count) in by_channel.into_iter().filter(|&(_, count)| count > 0) {
            figures.add(Counter::channel(&catalog.channel_slot(state.channel.as_deref()), stat), count);
        }
        for (experiment, standing) in &state.experiments {
            figures.add(Counter::progress(experiment), standing.adds);
        }
        figures
    }
}
