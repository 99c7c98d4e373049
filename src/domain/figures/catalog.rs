//! The free-text names in a project's figures, and its link domains: bounded, so that the counters are too.
//!
//! Counters are named by *slot*: a platform's name, a digest of any other name, or `other` once the catalog is full.
//! A slot is never given up, so a name falls in the same one when it is added and when it is taken away.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::domain::digest::digest;
use crate::domain::figures::Figures;
use crate::domain::place::channel::is_platform;
use crate::domain::text::folded;
use crate::error::{Code, Error, Result};

pub const OTHER: &str = "other";
const MAX_CHANNELS: usize = 30;
const MAX_OUTCOMES: usize = 20;
const MAX_LINK_DOMAINS: usize = 3;
const SLOT_WIDTH: usize = 6;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    pub version: u32,
    /// By slot. A name that was forgotten is empty.
    pub channels: BTreeMap<String, String>,
    pub outcomes: BTreeMap<String, OutcomeName>,
    /// The number of open links to each registrable domain.
    pub domains: BTreeMap<String, u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct OutcomeName {
    pub kind: String,
    pub unit: Option<String>,
}

impl Catalog {
    pub fn is_within_limits(&self) -> bool {
        self.channels.len() <= MAX_CHANNELS && self.outcomes.len() <= MAX_OUTCOMES
    }

    pub fn channel_slot(&mut self, channel: Option<&str>) -> String {
        match channel.unwrap_or(OTHER) {
            name if name == OTHER || is_platform(name) => name.to_owned(),
            name => enter(&mut self.channels, MAX_CHANNELS, digest(&[name], SLOT_WIDTH), name.to_owned()),
        }
    }

    pub fn outcome_slot(&mut self, kind: &str, unit: Option<&str>) -> String {
        let name = OutcomeName { kind: folded(kind), unit: unit.map(folded) };
        let slot = digest(&[&name.kind, name.unit.as_deref().unwrap_or("")], SLOT_WIDTH);
        enter(&mut self.outcomes, MAX_OUTCOMES, slot, name)
    }

    pub fn channel_name<'a>(&'a self, slot: &'a str) -> &'a str {
        let entered = || self.channels.get(slot).filter(|name| !name.is_empty()).map_or(OTHER, String::as_str);
        if is_platform(slot) { slot } else { entered() }
    }

    pub fn outcome_name(&self, slot: &str) -> Option<&OutcomeName> {
        self.outcomes.get(slot).filter(|name| !name.kind.is_empty())
    }

    /// Blanks the names that nothing counts towards any more: they may be text that was to be forgotten.
    pub fn blank_unused(&mut self, totals: &Figures) {
        let unused = |slot: &str| !totals.iter().any(|(counter, _)| counter.slot() == slot);
        self.channels.iter_mut().filter(|(slot, _)| unused(slot)).for_each(|(_, name)| name.clear());
        self.outcomes.iter_mut().filter(|(slot, _)| unused(slot)).for_each(|(_, name)| *name = OutcomeName::default());
    }

    pub fn open_link(&mut self, domain: &str) -> Result<()> {
        if !self.domains.contains_key(domain) && self.domains.len() >= MAX_LINK_DOMAINS {
            let domains: Vec<_> = self.domains.keys().cloned().collect();
            let message = format!(
                "`url` would be one target domain too many: this project links to {}. \
                 Link to one of those, or close all the links to one with `track`.",
                domains.join(", ")
            );
            return Err(Error::new(403, Code::LinkHostNotAllowed, message).with("domains", domains));
        }
        *self.domains.entry(domain.to_owned()).or_default() += 1;
        Ok(())
    }

    pub fn close_link(&mut self, domain: &str) {
        if let Some(open) = self.domains.remove(domain).filter(|&open| open > 1) {
            self.domains.insert(domain.to_owned(), open - 1);
        }
    }
}

fn enter<Name>(names: &mut BTreeMap<String, Name>, limit: usize, slot: String, name: Name) -> String {
    if !names.contains_key(&slot) && names.len() >= limit {
        return OTHER.to_owned();
    }
    names.insert(slot.clone(), name);
    slot
}
