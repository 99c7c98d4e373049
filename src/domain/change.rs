//! Everything that one transaction writes.
//!
//! One rule keeps the figures exact: whoever replaces a record adds `contribution(new) - contribution(old)`, and the
//! record is written on condition that its `version` is still the one that was read.

use crate::domain::experiment::Experiment;
use crate::domain::figures::Figures;
use crate::domain::figures::catalog::Catalog;
use crate::domain::link::Link;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::receipt::Receipt;

#[derive(Clone, Debug, Default)]
pub struct Change {
    pub opportunities: Vec<Opportunity>,
    pub events: Vec<Event>,
    pub erased_events: Vec<Event>,
    pub links: Vec<Link>,
    pub experiments: Vec<Experiment>,
    pub receipt: Option<Receipt>,
    pub freed_receipt: Option<String>,
    /// The difference that it makes to the counters.
    pub figures: Figures,
    pub catalog: Catalog,
    catalog_as_read: Catalog,
}

impl Change {
    pub fn new(catalog: Catalog) -> Self {
        Self { catalog_as_read: catalog.clone(), catalog, ..Self::default() }
    }

    pub fn changed_catalog(&self) -> Option<&Catalog> {
        (self.catalog != self.catalog_as_read).then_some(&self.catalog)
    }

    pub fn put_opportunity(&mut self, old: Option<&Opportunity>, new: Opportunity) {
        self.recount(old, Some(&new), Opportunity::contribution);
        self.opportunities.push(new);
    }

    pub fn put_event(&mut self, old: Option<&Event>, new: Event) {
        self.recount(old, Some(&new), Event::contribution);
        self.events.push(new);
    }

    pub fn erase_event(&mut self, event: &Event) {
        self.write_off(event);
        self.erased_events.push(event.clone());
    }

    /// Takes an event out of the figures, for a caller that deletes it later.
    pub fn write_off(&mut self, event: &Event) {
        self.recount(Some(event), None, Event::contribution);
    }

    pub fn put_link(&mut self, old: Option<&Link>, new: Link) {
        if old != Some(&new) {
            self.recount(old, Some(&new), Link::contribution);
            self.links.push(new);
        }
    }

    fn recount<T>(&mut self, old: Option<&T>, new: Option<&T>, contribution: fn(&T, &mut Catalog) -> Figures) {
        if let Some(old) = old {
            self.figures -= contribution(old, &mut self.catalog);
        }
        if let Some(new) = new {
            self.figures += contribution(new, &mut self.catalog);
        }
    }
}
