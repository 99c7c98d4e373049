//! The state of two opportunities that turn out to be one. Stage, follow-up and origin don't depend on which of
//! the two is merged into the other.

use super::Opportunity;
use super::stage::Stage;
use super::state::State;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::time::Time;

impl Opportunity {
    /// Takes in the state of `other`, which the event `merge` merged into this one.
    pub(super) fn absorb(&mut self, merge: &ActionId, other: Opportunity) {
        let is_other_first = other.state.came_before(&self.state);
        let has_none = self.community().is_none();
        if let Some(community) = other.community().filter(|_| is_other_first || has_none) {
            self.state.merged_community = Some(community);
        }
        self.state.absorb(&other.id, merge, other.state);
    }
}

impl State {
    fn absorb(&mut self, id: &OpportunityId, merge: &ActionId, other: State) {
        let deciding = side_with_the_stage(self, &other);
        let stage = deciding.stage;
        let closed_at = deciding.staged_at.filter(|_| !stage.is_open());
        let followup = [&*self, &other].into_iter().filter_map(|side| followup_after(side, closed_at)).min();
        if other.came_before(self) {
            self.channel = other.channel.or(self.channel.take());
            self.variant = other.variant.or(self.variant.take());
        } else {
            self.channel = self.channel.take().or(other.channel);
            self.variant = self.variant.take().or(other.variant);
        }
        self.stage = stage;
        self.staged_at = self.staged_at.max(other.staged_at);
        (self.followup, self.followup_set_at) = followup.unzip();
        self.title = self.title.take().or(other.title);
        self.milestones.join(other.milestones);
        if let Some(action) = other.last_action {
            self.note_action(action);
        }
        self.last_contact = self.last_contact.max(other.last_contact);
        self.has_refused |= other.has_refused;
        self.exchange.absorb(other.exchange);
        self.is_tracked |= other.is_tracked;
        self.counts.add(&other.counts);
        self.experiments.extend(other.experiments);
        self.members.extend(other.members);
        self.members.insert(id.clone(), merge.clone());
        self.rows.extend(other.rows);
        self.row_claims.extend(other.row_claims);
        self.checksum += other.checksum;
    }

    /// Whether it is where the two began: the one contacted first or, if neither was, the one that converted first.
    fn came_before(&self, other: &State) -> bool {
        let start = |side: &State| {
            let conversion = side.milestones.conversion().map(|conversion| conversion.occurred_at);
            (side.milestones.first_contact().unwrap_or(Time::MAX_UTC), conversion.unwrap_or(Time::MAX_UTC))
        };
        start(self) < start(other)
    }
}

/// The further stage wins. `dropped` is not on that scale, so between it and another the latest change wins.
fn side_with_the_stage<'a>(one: &'a State, other: &'a State) -> &'a State {
    let is_dropped = |side: &State| side.stage == Stage::Dropped;
    if is_dropped(one) || is_dropped(other) {
        std::cmp::max_by_key(one, other, |side| (side.staged_at, is_dropped(side)))
    } else {
        std::cmp::max_by_key(one, other, |side| (side.stage, side.staged_at))
    }
}

/// A side's follow-up and when it was set, unless that was before the conversation was closed.
fn followup_after(side: &State, closed_at: Option<Time>) -> Option<(Time, Time)> {
    let due = side.followup?;
    let set_at = side.followup_set_at?;
    // At the very moment of closing, only the action that closed it can have meant the follow-up to stay.
    let outlasts = |closed_at| set_at > closed_at || (set_at == closed_at && !side.stage.is_open());
    closed_at.is_none_or(outlasts).then_some((due, set_at))
}
