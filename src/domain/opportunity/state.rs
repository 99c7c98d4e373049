//! What an opportunity's events add up to, and how one more changes it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::event::{Action, Body, Direction, Edit, Event, Followup};
use super::exchange::Exchange;
use super::last_action::LastAction;
use super::milestones::{Milestone, Milestones};
use super::stage::Stage;
use crate::domain::amount::Amount;
use crate::domain::correction::{Clearable, corrected};
use crate::domain::digest::digest;
use crate::domain::experiment::{Experiments, Metric};
use crate::domain::ids::{ActionId, ExperimentId, OpportunityId};
use crate::domain::people::author::Author;
use crate::domain::people::email;
use crate::domain::time::Time;

const CLAIM_WIDTH: usize = 6;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pub title: Option<String>,
    pub channel: Option<String>,
    /// This very opportunity's note. Those that were merged into it keep theirs.
    pub note: Option<String>,
    /// The number of the edit that set the note. If the note itself is missing, it is long and has not been read.
    pub note_edit: Option<u32>,
    /// The author that was given for this very opportunity. Its URL may show one too.
    pub author: Option<Author>,
    /// The addresses that sheets gave for this very opportunity. Each ties it to a person, as an author does.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub emails: BTreeSet<String>,
    /// The community that was given for this very opportunity, where its URL hides that.
    pub given_community: Option<String>,
    /// The community of an opportunity that was merged into it, if the conversation began there.
    pub merged_community: Option<String>,
    /// The first variant that an action gave.
    pub variant: Option<String>,
    /// Whether they asked us to stop, here or on one that was merged into it.
    pub has_refused: bool,
    /// Everyone whom the requests to stop on this very opportunity named when they were logged. They stay covered if
    /// the action that gave the author is undone, or a merge is.
    pub refusers: BTreeSet<OpportunityId>,
    pub exchange: Exchange,
    pub stage: Stage,
    /// The date of the latest change of stage.
    pub staged_at: Option<Time>,
    pub followup: Option<Time>,
    /// The date of the event that set the follow-up.
    pub followup_set_at: Option<Time>,
    pub milestones: Milestones,
    pub last_action: Option<LastAction>,
    /// The date of the last contact, as a sheet gave it.
    pub last_contact: Option<Time>,
    /// Whether `track` or a sheet has written to it, in an event that is not undone.
    pub is_tracked: bool,
    pub counts: Counts,
    /// The experiments that it is in, and for those on a stage, whether it reached that in time.
    pub experiments: BTreeMap<ExperimentId, bool>,
    /// The opportunities merged into this one, directly or not, each with the merge that brought it.
    pub members: BTreeMap<OpportunityId, ActionId>,
    /// Digests of the sheet rows imported into it.
    pub rows: BTreeSet<String>,
    /// Digests of the stages and follow-ups that those rows gave. See [`stage_claim`].
    pub row_claims: BTreeSet<String>,
    /// The sum of [`Event::checksum`] over its history. A query can see half a transaction, and this shows it.
    pub checksum: u32,
}

/// Stands for a stage that a sheet gave. A row that comes again with another cell changed must not give it anew,
/// since an agent may have moved the opportunity on since.
pub fn stage_claim(stage: Stage, last_contact: Option<Time>) -> String {
    digest(&[stage.name(), &last_contact.map(|time| time.timestamp().to_string()).unwrap_or_default()], CLAIM_WIDTH)
}

/// Stands for a follow-up that a sheet gave, for the same reason.
pub fn followup_claim(due: Time) -> String {
    digest(&[&due.timestamp().to_string()], CLAIM_WIDTH)
}

impl State {
    /// Applies an event in full, as it is logged.
    pub fn apply(&mut self, event: &Event) {
        self.counts.add(&Counts::of(event));
        self.shape(event);
    }

    /// Applies all of an event but its counts. A merge also needs the other state: see `merging.rs`.
    pub(super) fn shape(&mut self, event: &Event) {
        self.checksum += event.checksum();
        // A title only names the post, so it stays when its action is undone.
        if let (None, Some(action)) = (&self.title, event.action()) {
            self.title.clone_from(&action.title);
        }
        if event.undone {
            return;
        }
        self.has_refused |= event.body.sets_do_not_contact();
        match &event.body {
            Body::Action(action) => self.shape_by_action(event, action),
            Body::Edit(edit) => self.shape_by_edit(event, edit),
            Body::Merge { .. } | Body::Moved { .. } => {}
        }
        if let Some(experiment) = event.body.experiment() {
            self.experiments.entry(experiment.clone()).or_default();
        }
    }

    fn shape_by_action(&mut self, event: &Event, action: &Action) {
        if self.channel.is_none() && !action.outcome_only {
            self.channel = action.own_channel().cloned();
        }
        self.refusers.extend(action.refusers.iter().cloned());
        keep_first(&mut self.author, &action.author);
        keep_first(&mut self.given_community, &action.community);
        keep_first(&mut self.variant, &action.variant);
        if let Some(stage) = action.stage
            && self.move_to(Milestone { stage, occurred_at: action.occurred_at, at: event.at, is_undated: false })
            && stage != Stage::Discovered
        {
            self.set_followup(stage.patience().map(|patience| action.occurred_at + patience), action.occurred_at);
        }
        if let Some(followup) = action.followup {
            self.set_followup(followup.time(), action.occurred_at);
        }
        let is_theirs = action.direction == Some(Direction::In);
        // A slip of the time zone can date a message ahead, and then nothing that followed it would count as later.
        let sent_at = action.occurred_at.min(event.at);
        if is_theirs {
            self.exchange.receive(action, sent_at);
        }
        if action.is_ours() {
            self.exchange.write(sent_at);
            self.exchange.has_mail |=
                action.channel.as_deref() == Some(email::CHANNEL) && action.channel != self.channel;
        }
        self.end_wait(action.stage, action.followup.filter(|_| !is_theirs), sent_at);
        let mut last = LastAction::of(&event.id, action);
        // An agent's action takes the place of the watch's for the same reply, even if the agent dates it earlier.
        if self.exchange.is_repeated_by(action)
            && let Some(noticed) = self.last_action.as_ref().filter(|known| known.has_permalink_of(action))
        {
            last.occurred_at = last.occurred_at.max(noticed.occurred_at);
        }
        self.note_action(last);
    }

    fn shape_by_edit(&mut self, event: &Event, edit: &Edit) {
        let clears = |field| edit.clear.contains(&field);
        self.is_tracked = true;
        self.title = corrected(self.title.take(), &edit.title, clears(Clearable::Title));
        self.note = corrected(self.note.take(), &edit.note, clears(Clearable::Note));
        if edit.note.is_some() || clears(Clearable::Note) {
            self.note_edit = self.note.as_ref().and(event.id.number());
        }
        self.channel = corrected(self.channel.take(), &edit.channel, clears(Clearable::Channel));
        self.author = corrected(self.author.take(), &edit.author, clears(Clearable::Author));
        self.given_community = corrected(self.given_community.take(), &edit.community, clears(Clearable::Channel));
        self.emails.extend(edit.emails.iter().cloned());
        self.refusers.retain(|id| Some(id) != edit.mistaken_author.as_ref());
        self.refusers.extend(edit.refusers.iter().cloned());
        if edit.lifts_refusal {
            self.has_refused = false;
            self.refusers.clear();
        }
        self.last_contact = self.last_contact.max(edit.last_contact);
        let occurred_at = edit.last_contact.unwrap_or(event.at);
        let is_undated = edit.row.is_some() && edit.last_contact.is_none() && event.id.number() == Some(1);
        if let Some(stage) = edit.stage
            && self.move_to(Milestone { stage, occurred_at, at: event.at, is_undated })
            && !stage.is_open()
        {
            self.set_followup(None, occurred_at);
        }
        if let Some(followup) = edit.followup {
            self.set_followup(followup.time(), occurred_at);
        }
        self.end_wait(edit.stage, edit.followup, occurred_at);
        if let Some(row) = &edit.row {
            self.rows.insert(row.clone());
            self.row_claims.extend(edit.stage.map(|stage| stage_claim(stage, edit.last_contact)));
            self.row_claims.extend(edit.followup.and_then(|followup| followup.time()).map(followup_claim));
        }
    }

    /// Closing the opportunity, or deciding when to come back to it, deals with the messages before it.
    fn end_wait(&mut self, stage: Option<Stage>, followup: Option<Followup>, occurred_at: Time) {
        let closes = stage == Some(self.stage) && !self.stage.is_open();
        if closes || followup.and_then(Followup::time).is_some() {
            self.exchange.answer(occurred_at);
        }
    }

    /// Whether a move to `stage` is old news. Something that occurred before the latest change of stage can only
    /// move the stage forward, and never into or out of `dropped`.
    pub fn has_outgrown(&self, stage: Stage, occurred_at: Time) -> bool {
        // A sheet's or a correction's time has microseconds, and an action's only milliseconds.
        let is_older = self.staged_at.is_some_and(|latest| occurred_at.timestamp_millis() < latest.timestamp_millis());
        let is_forward = stage > self.stage && self.stage != Stage::Dropped;
        is_older && stage != self.stage && !is_forward
    }

    /// Returns whether the stage really changed.
    fn move_to(&mut self, milestone: Milestone) -> bool {
        let Milestone { stage, occurred_at, .. } = milestone;
        let moves = stage != self.stage && !self.has_outgrown(stage, occurred_at);
        // A stage that is logged too late to be applied was reached all the same.
        self.milestones.note(milestone);
        if moves {
            self.stage = stage;
            self.staged_at = self.staged_at.max(Some(occurred_at));
        }
        moves
    }

    fn set_followup(&mut self, due: Option<Time>, set_at: Time) {
        self.followup = due;
        self.followup_set_at = due.map(|_| set_at);
    }

    pub(super) fn note_action(&mut self, action: LastAction) {
        if self.last_action.as_ref().is_none_or(|last| last.occurred_at <= action.occurred_at) {
            self.last_action = Some(action);
        }
    }

    /// Works out whether it reached the stage of each experiment in time. Those not among `known` stay as they are.
    pub fn score(&mut self, known: &Experiments) {
        for (id, has_reached) in &mut self.experiments {
            if let Some(experiment) = known.get(id)
                && let Metric::Stage(goal) = experiment.metric
            {
                let first = self.milestones.first_reaching(goal);
                *has_reached = first.is_some_and(|first| experiment.covers(first.occurred_at, first.at));
            }
        }
    }

    /// What it adds to an experiment, by its stage or its outcomes. `None` if it is not in that experiment.
    pub fn progress_in(&self, experiment: &ExperimentId) -> Option<Amount> {
        let has_reached = *self.experiments.get(experiment)?;
        Some(Amount::from(u8::from(has_reached)) + self.counts.worth.get(experiment).copied().unwrap_or_default())
    }

    /// How many actions it shows. A reply that both the watch and an agent have logged is one.
    pub fn action_count(&self) -> u32 {
        self.counts.actions.saturating_sub(self.exchange.replaced_marks().count() as u32)
    }

    /// False if all that ever registered it has been undone.
    pub fn has_events(&self) -> bool {
        self.is_tracked || self.counts.actions > 0
    }
}

fn keep_first<T: Clone>(known: &mut Option<T>, given: &Option<T>) {
    if known.is_none() {
        known.clone_from(given);
    }
}
