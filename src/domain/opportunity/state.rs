//! What an opportunity's events add up to, and how one more changes it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::domain::amount::Amount;
use crate::domain::experiment::{Experiments, Metric};
use crate::domain::ids::{ActionId, ExperimentId, OpportunityId};
use crate::domain::opportunity::event::{Action, Body, Edit, Event};
use crate::domain::opportunity::stage::Stage;
use crate::domain::text::excerpt;
use crate::domain::time::Time;

const SUMMARY_EXCERPT: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub title: Option<String>,
    pub channel: Option<String>,
    pub note: Option<String>,
    pub stage: Stage,
    /// The date of the latest change of stage.
    pub staged_at: Option<Time>,
    pub followup: Option<Time>,
    /// Each stage that was further than any before it.
    pub milestones: Vec<Milestone>,
    pub actions: u32,
    pub last_action: Option<LastAction>,
    /// As a sheet gave it.
    pub last_contact: Option<Time>,
    pub outcomes: u32,
    /// The outcomes that are credited to whichever channel the opportunity has.
    pub channel_outcomes: u32,
    pub experiments: BTreeMap<ExperimentId, Standing>,
    /// The opportunities merged into this one, directly or not, each with the merge that brought it.
    pub members: BTreeMap<OpportunityId, ActionId>,
    /// Digests of the sheet rows imported into it.
    pub rows: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Milestone {
    pub stage: Stage,
    pub occurred_at: Time,
    pub at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LastAction {
    pub id: ActionId,
    pub kind: String,
    pub summary: String,
    pub occurred_at: Time,
}

/// An opportunity's part in an experiment.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    pub adds: Amount,
    /// Also true if it counted only through a link, whose outcomes add for themselves.
    pub counted: bool,
}

impl State {
    /// Applies an action or an edit. A merge needs the other state: see [`State::absorb`].
    pub fn apply(&mut self, event: &Event) {
        match &event.body {
            Body::Action(action) => self.apply_action(event, action),
            Body::Edit(edit) => self.apply_edit(event, edit),
            Body::Merge { .. } => {}
        }
        if let Some(experiment) = event.body.experiment() {
            self.experiments.entry(experiment.clone()).or_default();
        }
    }

    fn apply_action(&mut self, event: &Event, action: &Action) {
        self.actions += 1;
        self.title = self.title.take().or_else(|| action.title.clone());
        if !action.inherits_channel {
            self.channel = self.channel.take().or_else(|| action.channel.clone());
        }
        if let Some(stage) = action.stage
            && self.move_to(stage, action.occurred_at, event.at)
            && stage != Stage::Discovered
        {
            self.followup = stage.patience().map(|patience| action.occurred_at + patience);
        }
        if let Some(followup) = action.followup {
            self.followup = followup.time();
        }
        if action.outcome.is_some() {
            self.outcomes += 1;
            self.channel_outcomes += u32::from(action.inherits_channel);
        }
        self.note_action(LastAction {
            id: event.id.clone(),
            kind: action.kind.clone(),
            summary: excerpt(&action.summary, SUMMARY_EXCERPT),
            occurred_at: action.occurred_at,
        });
    }

    fn apply_edit(&mut self, event: &Event, edit: &Edit) {
        self.title = edit.title.clone().or(self.title.take());
        self.channel = edit.channel.clone().or(self.channel.take());
        self.note = edit.note.clone().or(self.note.take());
        self.last_contact = self.last_contact.max(edit.last_contact);
        self.rows.extend(edit.row.clone());
        if let Some(stage) = edit.stage
            && self.move_to(stage, edit.last_contact.unwrap_or(event.at), event.at)
            && !stage.is_open()
        {
            self.followup = None;
        }
        if let Some(followup) = edit.followup {
            self.followup = followup.time();
        }
    }

    /// Whether a move to `stage` is old news: dated before the latest change, and backward or out of `dropped`.
    pub fn has_outgrown(&self, stage: Stage, occurred_at: Time) -> bool {
        let undoes = stage != Stage::Dropped && (stage < self.stage || self.stage == Stage::Dropped);
        undoes && self.staged_at.is_some_and(|staged_at| occurred_at < staged_at)
    }

    /// Whether the stage really changed.
    fn move_to(&mut self, stage: Stage, occurred_at: Time, at: Time) -> bool {
        if stage == self.stage || self.has_outgrown(stage, occurred_at) {
            return false;
        }
        self.stage = stage;
        self.staged_at = self.staged_at.max(Some(occurred_at));
        self.note_milestone(Milestone { stage, occurred_at, at });
        true
    }

    fn note_milestone(&mut self, milestone: Milestone) {
        if milestone.stage > self.furthest() {
            self.milestones.push(milestone);
        }
    }

    fn note_action(&mut self, action: LastAction) {
        if self.last_action.as_ref().is_none_or(|last| last.occurred_at <= action.occurred_at) {
            self.last_action = Some(action);
        }
    }

    pub fn furthest(&self) -> Stage {
        self.milestones.last().map_or(Stage::Discovered, |milestone| milestone.stage)
    }

    /// Takes in the opportunity `id`, merged by the event `merge`.
    pub fn absorb(&mut self, id: &OpportunityId, merge: &ActionId, other: State) {
        self.title = self.title.take().or(other.title);
        self.channel = self.channel.take().or(other.channel);
        self.note = match (self.note.take(), other.note) {
            (Some(own), Some(theirs)) if own != theirs => Some(format!("{own}\n{theirs}")),
            (own, theirs) => own.or(theirs),
        };
        self.stage = self.stage.max(other.stage);
        self.staged_at = self.staged_at.max(other.staged_at);
        self.followup = self.followup.into_iter().chain(other.followup).min();
        let mut milestones = [std::mem::take(&mut self.milestones), other.milestones].concat();
        milestones.sort_by_key(|milestone| milestone.at);
        milestones.into_iter().for_each(|milestone| self.note_milestone(milestone));
        self.actions += other.actions;
        other.last_action.into_iter().for_each(|action| self.note_action(action));
        self.last_contact = self.last_contact.max(other.last_contact);
        self.outcomes += other.outcomes;
        self.channel_outcomes += other.channel_outcomes;
        self.experiments.extend(other.experiments);
        self.members.extend(other.members);
        self.members.insert(id.clone(), merge.clone());
        self.rows.extend(other.rows);
    }

    /// Brings its standing in the `known` experiments up to date, given the events not yet scored.
    pub fn score(&mut self, known: &Experiments, events: &[&Event]) {
        for (id, standing) in &mut self.experiments {
            let Some(experiment) = known.get(id) else { continue };
            if let Metric::Stage(goal) = experiment.metric {
                let first = self.milestones.iter().find(|milestone| milestone.stage >= goal);
                let counted = first.is_some_and(|first| experiment.covers(first.occurred_at, first.at));
                *standing = Standing { adds: u8::from(counted).into(), counted };
            }
            for (event, action) in events.iter().filter_map(|event| Some((event, event.action()?))) {
                let outcome = action.outcome.as_ref().filter(|_| experiment.covers(action.occurred_at, event.at));
                let Some(outcome) = outcome else { continue };
                let worth = experiment.worth(outcome);
                standing.counted |= !worth.is_zero();
                if !outcome.credited.contains_key(id) {
                    standing.adds += worth;
                }
            }
        }
    }
}
