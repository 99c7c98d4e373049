//! Claims and dismissals. They are kept beside opportunities, so that neither registers one or moves a figure.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::time::Time;

/// What agents have said about one post or contact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// The id that it has, or would have, as an opportunity.
    pub id: OpportunityId,
    pub version: u32,
    pub claim: Option<Claim>,
    pub dismissal: Option<Dismissal>,
    /// The hash of the author that `claim` last learnt of, so that a request to stop reaches them. It outlasts the claim.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<OpportunityId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    /// What its holder knows it by.
    pub id: String,
    /// The name of the credential that holds it.
    pub by: String,
    pub until: Time,
    /// How many actions the opportunity had. One more ends the claim, and `log_action` need write nothing for that.
    pub actions_before: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dismissal {
    pub url: String,
    pub reason: Option<String>,
    pub by: String,
    pub at: Time,
}

/// The claims on new threads in a community that has a `max_per_week`. Agents that claim there at the same moment
/// all write this, and so take turns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommunityClaims {
    /// See [`super::community::key`].
    pub key: String,
    pub version: u32,
    pub claims: BTreeMap<OpportunityId, Claim>,
}

impl Mark {
    pub fn blank(id: OpportunityId) -> Self {
        Self { id, version: 0, claim: None, dismissal: None, author: None }
    }
}

impl Claim {
    /// `opportunity` is the one that the claimed post counts in, if it is known.
    pub fn is_live(&self, opportunity: Option<&Opportunity>, now: Time) -> bool {
        now < self.until && actions_on(opportunity) <= self.actions_before
    }
}

impl CommunityClaims {
    pub fn blank(key: String) -> Self {
        Self { key, version: 0, claims: BTreeMap::new() }
    }
}

pub fn actions_on(opportunity: Option<&Opportunity>) -> u32 {
    opportunity.map_or(0, |opportunity| opportunity.state.counts.actions)
}
