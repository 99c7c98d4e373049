//! The figures and the links of an export, worked out again from its records.

use std::collections::BTreeMap;

use serde::Serialize;
use url::Url;

use super::outline::Outline;
use super::refold::Refolder;
use crate::domain::experiment::Experiments;
use crate::domain::figures::catalog::{Catalog, OTHER};
use crate::domain::figures::{Counter, Figures, Stat};
use crate::domain::ids::LinkCode;
use crate::domain::link::target;
use crate::domain::link::{Link, Tracked};
use crate::domain::opportunity::event::Event;
use crate::domain::place::channel::is_platform;
use crate::error::Result;
use crate::files::import::{Progress, refusal};

#[derive(Default)]
pub struct Recount {
    pub catalog: Catalog,
    /// The project's own counters. Each experiment has its own.
    pub totals: Figures,
    pub experiments: Experiments,
    pub links: Vec<Tracked>,
    pub link_changes: Vec<LinkChange>,
    /// Neither merged nor forgotten.
    pub opportunities: u64,
    pub actions: u64,
    outcomes_by_link: BTreeMap<LinkCode, u32>,
}

/// A link that did not come in as it was.
#[derive(Debug, Serialize)]
pub struct LinkChange {
    pub code: LinkCode,
    pub change: String,
    pub new_code: Option<LinkCode>,
}

impl Recount {
    pub fn of(outline: &Outline, refolder: &mut Refolder, progress: &mut impl Progress) -> Result<Self> {
        let catalog = Catalog { version: 1, domains: BTreeMap::new(), ..outline.catalog.clone() };
        let mut recount = Self { catalog, experiments: outline.experiments.clone(), ..Self::default() };
        progress.start("Checking records", Some((outline.opportunities.len() + outline.loose.len()) as u64));
        for id in outline.opportunities.keys() {
            let (opportunity, events) = refolder.opportunity(id)?;
            recount.opportunities += u64::from(opportunity.is_live());
            recount.totals += opportunity.contribution(&mut recount.catalog);
            events.iter().for_each(|event| recount.add_event(event));
            progress.advance(1);
        }
        for position in &outline.loose {
            recount.add_event(&refolder.event_at(*position)?);
            progress.advance(1);
        }
        let mut links = outline.links.clone();
        // The oldest links keep their domains.
        links.sort_by_key(|tracked| tracked.link.created_at);
        links.into_iter().try_for_each(|tracked| recount.add_link(tracked))?;
        recount.hand_out_counters()?;
        Ok(recount)
    }

    fn add_event(&mut self, event: &Event) {
        self.totals += event.contribution(&mut self.catalog);
        let Some(action) = event.action() else { return };
        self.actions += 1;
        if let Some(code) = action.link.as_ref().filter(|_| action.outcome.is_some() && !event.undone) {
            *self.outcomes_by_link.entry(code.clone()).or_default() += 1;
        }
    }

    fn add_link(&mut self, Tracked { mut link, clicks }: Tracked) -> Result<()> {
        link.outcomes = self.outcomes_by_link.get(&link.code).copied().unwrap_or_default();
        if !link.closed
            && let Err(cause) = self.open(&mut link)
        {
            link.closed = true;
            let change = format!("comes in closed: its target {cause}");
            self.link_changes.push(LinkChange { code: link.code.clone(), change, new_code: None });
        }
        self.totals += link.contribution(&mut self.catalog);
        self.totals += clicks.booked.clone();
        // These become the names of attributes.
        let counted = clicks.booked.iter().chain(link.rerouted.iter()).map(|(counter, _)| counter);
        if link.route.len() > 2 || !counted.chain(&link.route).all(|counter| self.counts_clicks(counter)) {
            return Err(refusal(format_args!("the link {} counts its clicks in an unknown place", link.code)));
        }
        self.links.push(Tracked { link, clicks });
        Ok(())
    }

    /// As when a link is made. The error reads on from "its target".
    fn open(&mut self, link: &mut Link) -> Result<(), String> {
        let url = Url::parse(&link.url).map_err(|_| "is not a URL")?;
        let target = target::check(&url).map_err(|problem| problem.to_string())?;
        self.catalog.open_link(&target.domain).map_err(|_| "would be one domain too many")?;
        (link.url, link.domain) = (target.url, target.domain);
        Ok(())
    }

    fn counts_clicks(&self, counter: &Counter) -> bool {
        let slot = counter.slot();
        match counter.experiment() {
            Some(id) => *counter == Counter::experiment_clicks(&id) && self.experiments.contains_key(&id),
            None => {
                let is_channel = slot == OTHER || is_platform(slot) || self.catalog.channels.contains_key(slot);
                is_channel && *counter == Counter::channel(slot, Stat::Clicks)
            }
        }
    }

    fn hand_out_counters(&mut self) -> Result<()> {
        for (counter, amount) in self.totals.iter() {
            let Some(id) = counter.experiment() else { continue };
            let missing = || refusal("the export lacks an experiment that it counts for");
            self.experiments.get_mut(&id).ok_or_else(missing)?.figures.add(counter.clone(), amount);
        }
        self.totals = self.totals.only(|counter| counter.experiment().is_none());
        Ok(())
    }
}
