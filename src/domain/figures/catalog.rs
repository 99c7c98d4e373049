//! The few facts about a whole project that a change may have to check or update.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::domain::ids::OpportunityId;
use crate::error::{Code, Error, Result};

const MAX_LINK_DOMAINS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Catalog {
    pub version: u32,
    /// Digests of the user-given names whose counters are in the project's shared items, which saves a write.
    /// Figures don't depend on it: any other name has an item of its own, and readers add up both.
    pub shared_names: BTreeSet<String>,
    /// The number of open links to each registrable domain.
    pub domains: BTreeMap<String, u32>,
    /// How often an opportunity or a customer was forgotten, or an action moved. An export compares this at its start
    /// and its end.
    pub erasures: u32,
    /// Records whose person may have copies of "do not contact" that are still to be corrected.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub unsettled: BTreeSet<OpportunityId>,
    /// The communities that are off limits, by [`crate::domain::people::community::key`]. This is a copy from their
    /// notes, so that logging an action need not read those.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub off_limits: BTreeSet<String>,
    /// The communities that have a `max_per_week`, copied in the same way.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub paced: BTreeSet<String>,
    /// Whether a link may have had outcomes before it had its opportunity. If not, calls need not look for them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_early_outcomes: bool,
}

impl Catalog {
    /// Counts one more open link, unless its domain would be one too many.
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
        let open = self.domains.remove(domain).unwrap_or_default();
        if open > 1 {
            self.domains.insert(domain.to_owned(), open - 1);
        }
    }
}
