//! Deciding what one `log_action` writes.

use chrono::SubsecRound;

use super::Opportunity;
use super::event::{Action, Body, ChannelSource, Direction, Event, Followup};
use super::loaded::LoadedOpportunity;
use super::stage::DEFAULT_PATIENCE;
use crate::domain::change::Change;
use crate::domain::customer::LoadedCustomer;
use crate::domain::experiment::links::LinkResults;
use crate::domain::experiment::{self, Experiment, Scoreboard};
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::link::{Credit, Link};
use crate::domain::people::author::Author;
use crate::domain::people::{email, published};
use crate::domain::time::Time;
use crate::error::Result;

/// What the store held when the call read it.
#[derive(Debug)]
pub struct LogActionInput {
    pub catalog: Catalog,
    /// The project's salt, from which the ids of people are made.
    pub salt: String,
    /// The author that the call gives.
    pub author: Option<Author>,
    /// Another opportunity in the thread, if the call registers a comment.
    pub in_same_thread: Option<OpportunityId>,
    /// One of the leads who share the email address of a contact that the call registers.
    pub with_same_address: Option<OpportunityId>,
    /// The opportunity that the call names, or else its link's.
    pub opportunity: Option<LoadedOpportunity>,
    pub names_opportunity: bool,
    pub link: Option<Link>,
    pub customer: Option<LoadedCustomer>,
    /// The call names no opportunity and no link, and those here are its customer's.
    pub is_credited_by_customer: bool,
    /// At least the experiments that the action could move.
    pub scoreboard: Scoreboard,
    /// The earlier clicks and outcomes that the call could bring into the experiment that it names.
    pub link_results: LinkResults,
}

#[derive(Debug)]
pub struct Logged {
    pub change: Change,
    pub event: Event,
    pub opportunity: Option<Opportunity>,
    /// The experiments and their progress after the action.
    pub scoreboard: Scoreboard,
    /// The experiment that the call names, or else one that it moved.
    pub experiment: Option<Experiment>,
}

impl LogActionInput {
    /// The next follow-up, for a message of ours that deals with one that is due and says nothing of what comes next.
    pub fn followup_after(&self, action: &Action, tonight: Time) -> Option<Followup> {
        let state = &self.opportunity.as_ref()?.opportunity.state;
        let is_plain = action.direction == Some(Direction::Out)
            && action.followup.is_none()
            && action.stage.is_none_or(|stage| stage == state.stage);
        let is_due = state.followup.is_some_and(|due| due <= tonight) && state.stage.is_open();
        let is_old_news = state.followup_set_at.is_some_and(|set_at| action.occurred_at < set_at.trunc_subsecs(3));
        let next = action.occurred_at + state.stage.patience().unwrap_or(DEFAULT_PATIENCE);
        (is_plain && is_due && !is_old_news).then_some(Followup::At(next))
    }

    /// Whether it is a message of ours that names an imported lead by one of its addresses. An outcome keeps the lead's
    /// channel, for which it counts.
    pub fn is_mail_to_a_lead(&self, action: &Action, contact: Option<&str>) -> bool {
        let (Some(loaded), Some(contact)) = (&self.opportunity, contact) else { return false };
        let known = &loaded.opportunity.state.emails;
        action.is_ours() && action.outcome.is_none() && email::addresses_in(contact).iter().any(|it| known.contains(it))
    }

    /// `loose_id` is the action's id if it has no opportunity.
    pub fn log(&self, mut action: Action, by: &str, loose_id: ActionId, now: Time) -> Result<Logged> {
        action.author.clone_from(&self.author);
        self.note_writer(&mut action);
        action.link = self.link.as_ref().map(|link| link.code.clone());
        let offer = self.offer_to_link(&action);
        (action.channel, action.channel_source) = self.channel_for(&action);
        if let Some(outcome) = &mut action.outcome {
            outcome.worth = experiment::worth_in(&self.scoreboard.experiments, outcome, action.occurred_at, now);
        }

        let mut change = Change::new(self.catalog.clone());
        let body = Body::Action(Box::new(action));
        let (event, mut opportunity) = match &self.opportunity {
            Some(loaded) => {
                let (event, opportunity) = loaded.record(body, by, &self.salt, &self.scoreboard, now, &mut change)?;
                (event, Some(opportunity))
            }
            None => {
                let event = Event::new(loose_id, now, by, body);
                change.replace_event(None, Some(&event));
                (event, None)
            }
        };
        let mut link = self.link.clone();
        self.follow_customer(&event, opportunity.as_mut(), link.as_mut(), &mut change);
        if let Some(mut link) = link {
            link.follow(None, Some(&event));
            link.take_offer(&event.id, offer);
            change.put_link(self.link.as_ref(), link)?;
        }

        let mut moved = change.progress_through_links(&self.link_results);
        moved += change.figures.clone();
        let experiments = &self.scoreboard.experiments;
        let experiment = match event.body.experiment() {
            Some(named) => experiments.get(named),
            None => experiments.values().find(|experiment| !moved.progress(&experiment.id).is_zero()),
        };
        let mut scoreboard = self.scoreboard.clone();
        scoreboard.progress += moved;
        Ok(Logged { change, event, opportunity, scoreboard, experiment: experiment.cloned() })
    }

    /// A reply and a later request to stop may be logged on different opportunities. Their permalink joins them.
    fn note_writer(&self, action: &mut Action) {
        let Some(url) = action.their_url() else { return };
        let shown = published::shown_writer(url, &self.salt);
        let stand_in = published::unnamed_writer(url, &self.salt);
        if !action.do_not_contact {
            action.writer = action.writer.take().or(shown).or(stand_in);
        } else if action.author.is_some() {
            action.refusers.extend(stand_in);
        } else if action.direction == Some(Direction::In) {
            action.refusers.extend(shown);
        }
    }

    /// What the call itself names, as against what it takes from its link.
    fn offer_to_link(&self, action: &Action) -> Credit {
        let named = self.opportunity.as_ref().filter(|_| self.names_opportunity).map(|loaded| &loaded.opportunity);
        Credit {
            opportunity: named.map(|opportunity| opportunity.id.clone()),
            channel: action.channel.clone().or_else(|| named?.state.channel.clone()),
            experiment: action.experiment.clone(),
        }
    }

    /// The first of: the call's channel, the named opportunity's, the link's, and the link's opportunity's.
    pub fn channel_for(&self, action: &Action) -> (Option<String>, ChannelSource) {
        if action.channel.is_some() {
            return (action.channel.clone(), ChannelSource::Own);
        }
        let of_link = self.link.as_ref().and_then(|link| link.credit().channel);
        let Some(loaded) = &self.opportunity else {
            return (of_link, if self.link.is_some() { ChannelSource::Link } else { ChannelSource::Own });
        };
        match (loaded.opportunity.state.channel.clone(), of_link) {
            // An opportunity with no channel takes this one for good.
            (None, Some(of_link)) => (Some(of_link), ChannelSource::Adopted),
            (Some(_), Some(of_link)) if !self.names_opportunity => (Some(of_link), ChannelSource::Link),
            (of_opportunity, _) => (of_opportunity, ChannelSource::Opportunity),
        }
    }
}
