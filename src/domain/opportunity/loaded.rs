//! An opportunity as a call found it, ready to take one more event.

use super::Opportunity;
use super::event::{Body, Event};
use super::page_url::PageUrl;
use super::subject::Target;
use crate::domain::change::Change;
use crate::domain::correction::Clearable;
use crate::domain::experiment::{Scoreboard, Status};
use crate::domain::ids::{ExperimentId, OpportunityId};
use crate::domain::people::author::Author;
use crate::domain::people::person::People;
use crate::domain::place::{self, Place};
use crate::domain::time::Time;
use crate::error::{Error, Result};

const MAX_RUNNING_EXPERIMENTS: usize = 5;

#[derive(Clone, Debug)]
pub struct LoadedOpportunity {
    pub opportunity: Opportunity,
    /// Not yet stored, or stored only as a tombstone.
    pub is_new: bool,
    /// The URL that it is stored with, if the call has brought a better one.
    superseded_url: Option<PageUrl>,
    /// The community and the author that it lacks, and that the call's spelling of its URL shows.
    shown_community: Option<String>,
    shown_author: Option<Author>,
    /// If the call names an opportunity that was merged into this one, this holds that one's id, and its author's id
    /// where its URL or nickname shows an author.
    named_alias: Vec<OpportunityId>,
    /// The people that its URL or its nickname brings, if the call registers it or brings a better URL.
    new_people: Vec<OpportunityId>,
    /// Those of [`LoadedOpportunity::people_needed`] that were read. Any other is looked into after the commit.
    pub people: People,
    /// Its authors as a claim, the inbox or a logged reply gave them. They are read only for a request to stop that
    /// names no author.
    pub reported_authors: Vec<OpportunityId>,
}

impl LoadedOpportunity {
    /// `stored` is what the target's id leads to. An unknown URL or contact is registered.
    pub fn open(target: &Target, salt: &str, stored: Option<Opportunity>, now: Time) -> Result<Self> {
        let id = target.id(salt);
        match (stored, target) {
            (Some(opportunity), _) if !opportunity.is_forgotten() => {
                let is_itself = *opportunity.stored_under() == id || opportunity.id == id;
                let mut loaded = Self::of(opportunity, false);
                if !is_itself {
                    loaded.named_alias = target.authors().iter().map(|author| author.id(salt)).chain([id]).collect();
                } else if let Some(seen) = target.place() {
                    loaded.learn_from(seen, salt);
                }
                Ok(loaded)
            }
            (tombstone, Target::Subject(subject)) => {
                let opportunity = Opportunity::register(id, subject, tombstone, now);
                Ok(Self { new_people: subject.people(salt), ..Self::of(opportunity, true) })
            }
            (_, Target::Id(_)) => Err(Error::opportunity_not_found()),
        }
    }

    fn of(opportunity: Opportunity, is_new: bool) -> Self {
        Self {
            opportunity,
            is_new,
            superseded_url: None,
            shown_community: None,
            shown_author: None,
            named_alias: Vec::new(),
            new_people: Vec::new(),
            people: People::new(),
            reported_authors: Vec::new(),
        }
    }

    /// Takes what another spelling of its URL shows, as the full one does after `redd.it/ID`.
    fn learn_from(&mut self, seen: &Place, salt: &str) {
        let opportunity = &mut self.opportunity;
        let Some(known) = opportunity.url.as_deref().filter(|known| *known != seen.url) else { return };
        if place::supersedes(&seen.url, known) {
            self.superseded_url = opportunity.url.replace(PageUrl::of(seen));
            self.new_people = opportunity.authors().iter().map(|author| author.id(salt)).collect();
        }
        self.shown_community = seen.community.clone().filter(|_| opportunity.own_community().is_none());
        self.shown_author = Author::of(seen).filter(|_| opportunity.author().is_none());
    }

    /// The people whom an event with this author could tie it to for the first time.
    pub fn people_needed(&self, given: Option<&Author>, salt: &str) -> Vec<OpportunityId> {
        let stored = self.opportunity.state.author.as_ref();
        let new_author = given.or(self.shown_author.as_ref()).filter(|author| Some(*author) != stored);
        self.new_people.iter().cloned().chain(new_author.map(|author| author.id(salt))).collect()
    }

    /// Adds the event and the opportunity's new state to `change`, and returns both.
    /// `scoreboard` has at least the experiments that the event could move.
    pub fn record(
        &self,
        mut body: Body,
        by: &str,
        salt: &str,
        scoreboard: &Scoreboard,
        now: Time,
        change: &mut Change,
    ) -> Result<(Event, Opportunity)> {
        if let Some(joining) = body.experiment() {
            self.check_room_for(joining, scoreboard, now)?;
        }
        let old = &self.opportunity;
        let at = old.next_time(now);
        body.fill_in(&self.shown_community, &self.shown_author);
        self.name_people(&mut body, salt);
        let id = match &mut body {
            Body::Action(action) => {
                action.outcome_only = !self.is_new && action.adds_only_an_outcome(old.state.channel.is_some(), at);
                old.id.action(old.version + 1)
            }
            _ => old.id.edit(old.version + 1),
        };
        let event = Event::new(id, at, by, body);

        let mut new = Opportunity { updated_at: at, ..old.clone() };
        if self.is_new {
            new.created_at = at;
            new.opened_by_action = event.action().is_some() && old.version == 0;
        }
        new.state.apply(&event);
        new.restore_channel();
        new.state.score(&scoreboard.experiments);
        new.note_outcome(&event);
        if matches!(&event.body, Body::Edit(edit) if edit.lifts_refusal) {
            new.forgotten_refusal.clear();
        }
        self.tie_to_people(&mut new, salt, change);
        let stored = Opportunity { url: self.superseded_url.clone().or(old.url.clone()), ..old.clone() };
        change.put_opportunity((!self.is_new).then_some(&stored), new.clone());
        change.replace_event(None, Some(&event));
        Ok((event, new))
    }

    /// Notes in the event whom it adds to those who refuse, or takes from them.
    fn name_people(&self, body: &mut Body, salt: &str) {
        let old = &self.opportunity;
        if body.sets_do_not_contact() {
            let authors = old.authors().into_iter().map(|author| author.id(salt));
            let others = self.named_alias.iter().chain(&self.reported_authors).cloned();
            body.name_refusers(authors.chain(others).collect(), salt);
        }
        if let Body::Edit(edit) = body
            && (edit.author.is_some() || edit.clear.contains(&Clearable::Author))
        {
            let given_before = old.state.author.as_ref().map(|author| author.id(salt));
            edit.mistaken_author = given_before.filter(|id| old.state.refusers.contains(id));
        }
    }

    fn tie_to_people(&self, new: &mut Opportunity, salt: &str, change: &mut Change) {
        if self.people.is_empty() {
            return;
        }
        if let Some(itself) = self.people.get(new.stored_under()) {
            new.refused_elsewhere |= itself.refuses && !new.holds_refusal();
            change.people_read.insert(itself.id.clone());
        }
        for author in new.authors().iter().filter_map(|author| self.people.get(&author.id(salt))) {
            new.refused_elsewhere |= author.refuses && !new.holds_refusal();
            change.list_post(author, &new.id);
        }
    }

    /// Whether joining `experiment` could be one too many, so that the status of the others must be known.
    pub fn may_be_full_for(&self, experiment: &ExperimentId) -> bool {
        let joined = &self.opportunity.state.experiments;
        joined.len() >= MAX_RUNNING_EXPERIMENTS && !joined.contains_key(experiment)
    }

    fn check_room_for(&self, joining: &ExperimentId, scoreboard: &Scoreboard, now: Time) -> Result<()> {
        let is_running = |id: &ExperimentId| {
            let experiment = scoreboard.experiments.get(id);
            experiment.is_some_and(|experiment| scoreboard.status(experiment, now) == Status::Running)
        };
        if !self.may_be_full_for(joining) || !is_running(joining) {
            return Ok(());
        }
        if self.opportunity.state.experiments.keys().filter(|id| is_running(id)).count() < MAX_RUNNING_EXPERIMENTS {
            return Ok(());
        }
        Err(Error::invalid_request(format!(
            "The opportunity is in {MAX_RUNNING_EXPERIMENTS} running experiments already. \
             Leave out `experiment_id`, or cancel one of them with `track`."
        )))
    }
}
