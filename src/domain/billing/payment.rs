//! One payment to the operator, with its refunds and disputes.
//!
//! Stripe's events come at least once and in any order. So an event only adds to what is known of its payment, what
//! the payment is worth follows from what is known, and the balance moves by the change in that worth.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::account::Posting;
use super::ledger::TransferKind;
use crate::domain::amount::Amount;
use crate::domain::ids::WorkspaceId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Payment {
    /// The id of its payment intent, which is all that a refund or a dispute names.
    pub id: String,
    pub version: u32,
    /// `None` until its checkout is heard of, and for good if it paid for something else.
    pub top_up: Option<TopUp>,
    refunded_usd: Amount,
    disputes: BTreeMap<String, Dispute>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TopUp {
    pub workspace: WorkspaceId,
    /// All that the customer paid. It is more than zero.
    pub total_usd: Amount,
    /// The same without tax.
    pub credit_usd: Amount,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dispute {
    pub usd: Amount,
    /// The operator has the money again. That is final, so an older event can't undo it.
    pub is_won: bool,
}

/// What one event says about a payment.
#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    Paid(TopUp),
    /// All that has been refunded so far.
    Refunded(Amount),
    Disputed {
        id: String,
        dispute: Dispute,
    },
}

impl Payment {
    pub fn new(id: &str) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    pub fn with(&self, fact: &Fact) -> Self {
        let mut payment = self.clone();
        match fact {
            Fact::Paid(top_up) => payment.top_up = payment.top_up.or_else(|| Some(top_up.clone())),
            Fact::Refunded(usd) => payment.refunded_usd = payment.refunded_usd.max(*usd),
            Fact::Disputed { id, dispute } => {
                let known = payment.disputes.entry(id.clone()).or_insert_with(|| dispute.clone());
                known.usd = known.usd.max(dispute.usd);
                known.is_won |= dispute.is_won;
            }
        }
        payment
    }

    /// Moves the balance by the difference between this payment and its `earlier` state.
    pub fn post(self, earlier: &Payment, posting: &mut Posting) {
        if let Some(top_up) = self.top_up.as_ref().filter(|_| earlier.top_up.is_none()) {
            posting.transfer(self.id.clone(), TransferKind::TopUp, top_up.credit_usd);
        }
        let given_back = earlier.taken_back_usd() - self.taken_back_usd();
        if !given_back.is_zero() {
            let kind = if given_back > Amount::ZERO {
                TransferKind::DisputeWon
            } else if self.refunded_usd.is_zero() || self.disputes != earlier.disputes {
                TransferKind::Dispute
            } else {
                TransferKind::Refund
            };
            posting.transfer(format!("{}#{}", self.id, self.version), kind, given_back);
        }
        posting.payment = Some(self);
    }

    /// The same share of the credit as the operator has lost of the payment, and so never more than all of it.
    fn taken_back_usd(&self) -> Amount {
        let Some(TopUp { total_usd, credit_usd, .. }) = self.top_up else { return Amount::ZERO };
        let disputed: Amount = self.disputes.values().filter(|it| !it.is_won).map(|it| it.usd).sum();
        let lost = (self.refunded_usd + disputed).min(total_usd);
        (credit_usd * lost / total_usd).round_dp(6).normalize()
    }
}
