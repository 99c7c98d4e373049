//! All that happened in one history, in the order in which it was recorded.

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::actions::Action;
use super::experiments::{Experiment, ExperimentChange};
use super::links::{Link, LinkChange};
use super::opportunities::OpportunityChange;

/// Minutes since 1970. Each step is taken in a minute of its own, and every time that a call gives is a whole hour.
/// So the seconds that a step really takes decide nothing.
pub type Time = i64;
pub const HOUR: Time = 60;
pub const DAY: Time = 24 * HOUR;

/// A position in [`super::opportunities::SUBJECTS`].
pub type Subject = usize;
pub type Channel = &'static str;

#[derive(Default)]
pub struct Ledger {
    pub now: Time,
    pub entries: Vec<Entry>,
    /// Facts name links and experiments by their positions here.
    pub links: Vec<Link>,
    pub experiments: Vec<Experiment>,
}

pub struct Entry {
    /// The `action_id`. It is null for what can't be undone.
    pub id: Value,
    pub position: usize,
    pub recorded: Time,
    pub standing: Standing,
    /// The opportunity that it was recorded on, after the merges of that moment.
    pub on: Option<Subject>,
    pub fact: Fact,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Live,
    Undone,
    Forgotten,
}

pub enum Fact {
    Action(Action),
    Summary { action_id: Value, text: String },
    Opportunity(OpportunityChange),
    Merge { from: Subject },
    Link(LinkChange),
    Click { link: usize },
    Experiment(ExperimentChange),
}

/// What a call does to one field.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Edit<T> {
    #[default]
    Keep,
    Set(T),
    Clear,
}

impl Ledger {
    pub fn record(&mut self, id: &Value, on: Option<Subject>, fact: Fact) {
        let position = self.entries.len();
        self.entries.push(Entry { id: id.clone(), position, recorded: self.now, standing: Standing::Live, on, fact });
    }

    pub fn live(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.standing == Standing::Live)
    }

    pub fn live_actions(&self) -> impl Iterator<Item = (&Entry, &Action)> {
        self.live().filter_map(|entry| match &entry.fact {
            Fact::Action(action) => Some((entry, action)),
            _ => None,
        })
    }
}

impl<T: Copy> Edit<T> {
    pub fn apply(self, field: &mut Option<T>) {
        match self {
            Self::Keep => {}
            Self::Set(value) => *field = Some(value),
            Self::Clear => *field = None,
        }
    }

    /// Puts the edit into the arguments of `track`.
    pub fn write(self, arguments: &mut Value, name: &str, show: impl Fn(T) -> Value) {
        match self {
            Self::Keep => {}
            Self::Set(value) => arguments[name] = show(value),
            Self::Clear => {
                let mut names = arguments["clear"].as_array().cloned().unwrap_or_default();
                names.push(name.into());
                arguments["clear"] = names.into();
            }
        }
    }
}

impl Edit<Time> {
    pub fn write_followup(self, arguments: &mut Value) {
        match self {
            Self::Keep => {}
            Self::Set(time) => arguments["next_followup"] = iso(time).into(),
            Self::Clear => arguments["next_followup"] = Value::Null,
        }
    }
}

pub fn iso(time: Time) -> String {
    DateTime::from_timestamp(time * 60, 0).unwrap().format("%FT%RZ").to_string()
}

/// A time in a result, without its seconds.
pub fn minute_of(shown: &Value) -> Option<Time> {
    let time: DateTime<Utc> = shown.as_str()?.parse().unwrap();
    Some(time.timestamp() / 60)
}
