//! A short link, and where its clicks and outcomes are credited.

pub mod short_url;
pub mod target;
pub mod visitor;

use serde::{Deserialize, Serialize};

use crate::domain::figures::catalog::Catalog;
use crate::domain::figures::{Counter, Figures, Stat};
use crate::domain::ids::{ActionId, ExperimentId, LinkCode, OpportunityId, ProjectId};
use crate::domain::opportunity::event::Event;
use crate::domain::time::Time;

/// Later offers matter only if all of these are undone.
const MAX_OFFERS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub code: LinkCode,
    pub version: u32,
    pub project: ProjectId,
    pub url: String,
    pub domain: String,
    pub title: Option<String>,
    pub created_at: Time,
    pub closed: bool,
    /// A copy of the workspace's flag, so that a redirect reads one item.
    pub suspended: bool,
    /// What `track` gave it.
    pub own: Credit,
    /// What actions gave with its code, in order. The first fills what the link lacks; the next, if that is undone.
    pub offers: Vec<(ActionId, Credit)>,
    pub outcomes: u32,
    /// The counters that a click adds to now.
    pub route: Vec<Counter>,
    /// Moves the clicks that were counted along earlier routes to this one.
    pub rerouted: Figures,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Credit {
    pub opportunity: Option<OpportunityId>,
    pub channel: Option<String>,
    pub experiment: Option<ExperimentId>,
}

/// Kept apart from the link, in an item that no transaction touches once it is made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Clicks {
    pub people: u64,
    pub bots: u64,
    /// How many of the people's clicks went to each counter.
    pub booked: Figures,
}

/// A link as it was read.
#[derive(Clone, Debug, PartialEq)]
pub struct Tracked {
    pub link: Link,
    pub clicks: Clicks,
}

impl Credit {
    fn or(self, other: &Credit) -> Credit {
        Credit {
            opportunity: self.opportunity.or_else(|| other.opportunity.clone()),
            channel: self.channel.or_else(|| other.channel.clone()),
            experiment: self.experiment.or_else(|| other.experiment.clone()),
        }
    }
}

impl Link {
    pub fn credit(&self) -> Credit {
        self.offers.iter().fold(self.own.clone(), |credit, (_, offer)| credit.or(offer))
    }

    /// Notes an action that came with this link's code, and what that action named.
    pub fn credit_action(&mut self, event: &Event, offer: Credit) {
        self.outcomes += outcomes_in(event);
        let fills_a_gap = self.own.clone().or(&offer) != self.own;
        let is_news = self.credit().or(&offer) != self.credit();
        if is_news || (fills_a_gap && self.offers.len() < MAX_OFFERS) {
            self.offers.push((event.id.clone(), offer));
        }
    }

    pub fn retract_action(&mut self, event: &Event) {
        self.outcomes = self.outcomes.saturating_sub(outcomes_in(event));
        self.offers.retain(|(action, _)| *action != event.id);
    }

    /// Points its clicks, past and future, at the channel and experiment that it is credited to now.
    pub fn reroute(&mut self, clicks: &Clicks, catalog: &mut Catalog, now: Time) {
        let credit = self.credit();
        let channel = Counter::channel(&catalog.channel_slot(credit.channel.as_deref()), Stat::Clicks);
        let route: Vec<_> =
            [channel].into_iter().chain(credit.experiment.iter().map(Counter::experiment_clicks)).collect();
        if route == self.route {
            return;
        }
        let mut held = clicks.booked.clone();
        held += self.rerouted.clone();
        let mut rerouted = Figures::default();
        for counter in &route {
            // Clicks carry no date, so an experiment that is over keeps those it has and gains none.
            let is_over = counter.experiment().is_some_and(|experiment| !experiment.is_open_at(now));
            rerouted.add(counter.clone(), if is_over { held.get(counter) } else { clicks.people.into() });
        }
        rerouted -= clicks.booked.clone();
        (self.route, self.rerouted) = (route, rerouted);
    }

    /// What a person's click adds to the figures.
    pub fn click(&self, now: Time) -> Figures {
        let mut figures = Figures::default();
        let open = self.route.iter().filter(|counter| counter.experiment().is_none_or(|it| it.is_open_at(now)));
        open.for_each(|counter| figures.add(counter.clone(), 1));
        figures
    }

    pub fn contribution(&self, catalog: &mut Catalog) -> Figures {
        let mut figures = self.rerouted.clone();
        figures.add(Counter::channel(&catalog.channel_slot(self.credit().channel.as_deref()), Stat::Links), 1);
        figures
    }
}

fn outcomes_in(event: &Event) -> u32 {
    event.action().is_some_and(|action| action.outcome.is_some()).into()
}
