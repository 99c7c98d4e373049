//! How many threads we have opened in a community lately.

use std::collections::{BTreeMap, BTreeSet};

use chrono::TimeDelta;

use super::email;
use super::marks::{Claim, CommunityClaims};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::time::Time;

pub const WEEK: TimeDelta = TimeDelta::days(7);

#[derive(Clone, Debug)]
pub struct CommunityPace {
    /// The threads in which we first wrote in the last 7 days.
    opened: BTreeSet<String>,
    /// The claims that have not ended.
    pub claims: CommunityClaims,
}

impl CommunityPace {
    /// `recent` has at least the opportunities that we wrote to this week, and those that are claimed.
    pub fn of(
        name: &str,
        mut claims: CommunityClaims,
        recent: &BTreeMap<OpportunityId, Opportunity>,
        salt: &str,
        now: Time,
    ) -> Self {
        let is_opened_here = |opportunity: &&Opportunity| {
            opened_at(opportunity).is_some_and(|at| at > now - WEEK) && is_in(opportunity, name)
        };
        let opened = recent.values().filter(is_opened_here).map(|it| it.stored_under().thread_prefix().to_owned());
        // A claim on a new contact is under its bare address, however the action then spells that.
        let by_address: BTreeMap<_, _> =
            recent.values().flat_map(|it| it.address_ids(salt).into_iter().map(move |id| (id, it))).collect();
        claims.claims.retain(|id, claim| claim.is_live(recent.get(id).or(by_address.get(id).copied()), now));
        Self { opened: opened.collect(), claims }
    }

    pub fn opened(&self) -> usize {
        self.opened.len()
    }

    /// The threads that are opened or claimed, other than that of `id`.
    pub fn taken_besides(&self, id: &OpportunityId) -> usize {
        let claimed = self.claims.claims.keys().map(OpportunityId::thread_prefix);
        let mut threads: BTreeSet<_> = self.opened.iter().map(String::as_str).chain(claimed).collect();
        threads.remove(id.thread_prefix());
        threads.len()
    }

    pub fn add_claim(&mut self, id: &OpportunityId, claim: &Claim) {
        self.claims.claims.insert(id.clone(), claim.clone());
    }
}

/// The time of our first action in it, or of an earlier contact that a sheet tells of. An undated one was long ago.
fn opened_at(opportunity: &Opportunity) -> Option<Time> {
    let state = &opportunity.state;
    let first_action = state.exchange.opened_at?;
    // After a merge, the sheet's dates may be those of a conversation somewhere else.
    if state.rows.is_empty() || !state.members.is_empty() {
        return Some(first_action);
    }
    let first_contact = state.milestones.clone().with_undated_long_ago().first_contact();
    first_contact.into_iter().chain(state.last_contact).chain([first_action]).min()
}

/// Whether this very post is in the community or channel `name`, whatever it was merged with.
fn is_in(opportunity: &Opportunity, name: &str) -> bool {
    let channel = opportunity.state.channel.as_deref();
    channel == Some(name)
        || opportunity.own_community().as_deref() == Some(name)
        || (name == email::CHANNEL && is_mailed(opportunity))
}

/// An address with no channel is taken for email, as it is in advice.
fn is_mailed(opportunity: &Opportunity) -> bool {
    let state = &opportunity.state;
    state.exchange.has_mail || (state.channel.is_none() && !opportunity.addresses_in_nickname().is_empty())
}
