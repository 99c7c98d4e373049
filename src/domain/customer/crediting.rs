//! What logging an outcome does to its customer, and to the customer's earlier outcomes.
//!
//! An earlier outcome ends up as if it had named the source itself. So it does not matter whether a payment or the
//! checkout that led to it is logged first.

use super::{Customer, LoadedCustomer, Source};
use crate::domain::change::Change;
use crate::domain::link::Link;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Action, Body, Event};
use crate::domain::opportunity::recording::LogActionInput;
use crate::domain::time::Time;
use crate::error::Result;

impl LogActionInput {
    /// See [`Customer::has_erased_payment`].
    pub fn has_erased_payment(&self, paid_at: Option<Time>) -> bool {
        self.customer.as_ref().is_some_and(|loaded| loaded.customer.has_erased_payment(paid_at))
    }

    /// Updates the customer for `event`, which `change` holds already. `opportunity` and `link` are as that event
    /// leaves them.
    pub fn follow_customer(
        &self,
        event: &Event,
        opportunity: Option<&mut Opportunity>,
        link: Option<&mut Link>,
        change: &mut Change,
    ) {
        let action = event.action().filter(|action| action.outcome.is_some());
        let (Some(loaded), Some(action)) = (&self.customer, action) else { return };
        let mut customer = loaded.customer.clone();
        customer.note_outcome(action.occurred_at, &event.id);
        if opportunity.is_none() && link.is_none() {
            customer.note_waiting(&event.id);
        } else if !self.is_credited_by_customer {
            let action_id = Some(event.id.clone());
            let names_opportunity = self.names_opportunity;
            customer.note_source(Source { action: action_id, names_opportunity, link: action.link.clone() });
            self.credit_waiting(loaded, &mut customer, opportunity, link, event.at, change);
        }
        // The customer is written even if unchanged, so that this call conflicts with one that changes their source at
        // the same moment.
        change.customers.push(customer);
    }

    /// Makes the link the customer's source, with no action. That is all that a checkout for a free trial says.
    pub fn introduce_customer(&self, now: Time) -> Result<Change> {
        let mut change = Change::new(self.catalog.clone());
        let (Some(loaded), Some(old_link)) = (&self.customer, &self.link) else { return Ok(change) };
        let mut customer = loaded.customer.clone();
        let mut link = old_link.clone();
        let mut opportunity = self.opportunity.as_ref().map(|loaded| loaded.opportunity.clone());
        customer.note_source(Source { action: None, names_opportunity: false, link: Some(link.code.clone()) });
        self.credit_waiting(loaded, &mut customer, opportunity.as_mut(), Some(&mut link), now, &mut change);
        change.put_link(Some(old_link), link)?;
        change.customers.push(customer);
        Ok(change)
    }

    fn credit_waiting(
        &self,
        loaded: &LoadedCustomer,
        customer: &mut Customer,
        mut opportunity: Option<&mut Opportunity>,
        mut link: Option<&mut Link>,
        now: Time,
        change: &mut Change,
    ) {
        customer.waiting.clear();
        for old in &loaded.waiting {
            let Some(mut action) = old.action().cloned() else { continue };
            action.link = link.as_ref().map(|link| link.code.clone());
            (action.channel, action.channel_source) = self.channel_for(&action);
            let credited = match opportunity.as_deref_mut() {
                Some(opportunity) => loaded.move_onto(opportunity, old, action, now, change),
                None => {
                    let credited = Event { body: Body::Action(Box::new(action)), ..old.clone() };
                    change.replace_event(Some(old), Some(&credited));
                    credited
                }
            };
            customer.note_move(&old.id, &credited.id);
            if let Some(link) = link.as_deref_mut() {
                link.follow(None, Some(&credited));
            }
        }
    }
}

impl LoadedCustomer {
    /// Makes `action` the opportunity's next event. An event's id says which opportunity it is on, so it gets a new
    /// one, and `old` becomes a pointer to that.
    fn move_onto(
        &self,
        opportunity: &mut Opportunity,
        old: &Event,
        mut action: Action,
        now: Time,
        change: &mut Change,
    ) -> Event {
        let at = opportunity.next_time(now);
        // These had no effect when the action was logged, and it must not change the opportunity's course now.
        action.stage = None;
        action.followup = None;
        action.direction = None;
        action.community = None;
        action.variant = None;
        action.do_not_contact = false;
        action.first_id = Some(old.id.clone());
        action.outcome_only = action.adds_only_an_outcome(opportunity.state.channel.is_some(), at);
        let id = opportunity.id.action(change.next_event_number(opportunity));
        let moved = Event::new(id, at, &old.by, Body::Action(Box::new(action)));

        let before = opportunity.clone();
        opportunity.updated_at = at;
        opportunity.state.apply(&moved);
        opportunity.state.score(&self.experiments);
        opportunity.note_outcome(&moved);
        change.put_opportunity_with_one_more_event(&before, opportunity.clone());
        change.replace_event(Some(old), Some(&Event { body: Body::Moved { to: moved.id.clone() }, ..old.clone() }));
        change.replace_event(None, Some(&moved));
        // An export that is under way could miss the action in both places. This makes it start again.
        change.catalog.erasures += 1;
        moved
    }
}
