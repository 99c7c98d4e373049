//! A workspace's account, and the changes that are posted to it.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::ledger::{Spending, Transfer, TransferKind};
use super::payment::Payment;
use super::status::CreditStatus;
use crate::domain::amount::Amount;
use crate::domain::ids::WorkspaceId;
use crate::domain::time::Time;

/// With a tick each minute, a call is then settled within 15 minutes, even if one tick is killed.
pub const SETTLED_EVERY: TimeDelta = TimeDelta::minutes(12);
/// For a balance that is about to run out, so that little is spent past zero.
const SETTLED_CLOSELY_EVERY: TimeDelta = TimeDelta::minutes(1);
/// A balance is low at a fifth of what it was when credit last came in.
const LOW_SHARE: Amount = Amount::from_parts(2, 0, 0, false, 1);

/// It outlasts its workspace, and holds no name, address or other text of the customer's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub workspace: WorkspaceId,
    pub version: u32,
    /// Whether calls draw on it. A payment alone never sets this, or a stranger could pay a cent to stop a customer.
    pub is_priced: bool,
    pub free_usd: Amount,
    /// What was paid by Stripe or through the operator, less what was taken back.
    pub paid_usd: Amount,
    pub spent_usd: Amount,
    /// What the workspace's meters read at the last settlement. They are running totals, and are never reset.
    metered: Spending,
    empty_since: Option<Time>,
    /// The admins are warned at this balance: first a low one, then zero. After that it is `None` until credit comes in.
    warn_at_usd: Option<Amount>,
    /// Set once its workspace is deleted, or if a payment named one that does not exist.
    pub closed_at: Option<Time>,
    /// The usage of a deleted workspace, by month.
    pub past_usage: BTreeMap<String, PastUsage>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PastUsage {
    pub calls: u64,
    /// Of `calls`, those that the console made.
    #[serde(default)]
    pub console_calls: u64,
    pub cost_usd: Amount,
}

/// A change to an account, with all that must be stored in the same transaction.
#[derive(Clone, Debug)]
pub struct Posting {
    pub before: Account,
    pub account: Account,
    pub now: Time,
    pub transfers: Vec<Transfer>,
    /// What this change settles.
    pub spent: Spending,
    /// The payment that led to the transfers, as it is after them.
    pub payment: Option<Payment>,
}

impl Account {
    pub fn new(workspace: WorkspaceId) -> Self {
        Self {
            workspace,
            version: 0,
            is_priced: false,
            free_usd: Amount::ZERO,
            paid_usd: Amount::ZERO,
            spent_usd: Amount::ZERO,
            metered: Spending::default(),
            empty_since: None,
            warn_at_usd: None,
            closed_at: None,
            past_usage: BTreeMap::new(),
        }
    }

    /// Negative if money is owed.
    pub fn balance_usd(&self) -> Amount {
        (self.free_usd + self.paid_usd - self.spent_usd).normalize()
    }

    pub fn is_open(&self) -> bool {
        self.closed_at.is_none()
    }

    /// `None` if the price does not apply to its workspace.
    pub fn status(&self) -> Option<CreditStatus> {
        let status = CreditStatus {
            empty_since: self.empty_since,
            has_paid: self.paid_usd > Amount::ZERO,
            got_free_credit: self.free_usd > Amount::ZERO,
        };
        self.is_priced.then_some(status)
    }

    pub fn needs_warning(&self) -> bool {
        self.is_priced && self.warn_at_usd.is_some_and(|mark| self.balance_usd() <= mark)
    }
}

impl Posting {
    pub fn new(account: Account, now: Time) -> Self {
        let before = account.clone();
        Self { before, account, now, transfers: Vec::new(), spent: Spending::default(), payment: None }
    }

    pub fn changes_nothing(&self) -> bool {
        self.account == self.before && self.transfers.is_empty() && self.payment.is_none()
    }

    pub fn refills_account(&self) -> bool {
        self.account.is_open() && self.before.empty_since.is_some() && self.account.empty_since.is_none()
    }

    /// From now on calls draw on the account. What the meters show so far stays free.
    pub fn start_pricing(&mut self, metered: Spending) {
        self.account.is_priced = true;
        self.account.metered = metered;
        self.note_whether_empty();
    }

    /// Charges what the meters have gained since the last settlement. That can be less than nothing: a fee is
    /// metered before its call is admitted, so one settlement can charge it and the next find it waived.
    pub fn settle(&mut self, metered: Spending) {
        if !self.account.is_priced || !self.account.is_open() {
            return;
        }
        self.spent = metered - self.account.metered;
        self.account.metered = metered;
        self.account.spent_usd += self.spent.usd();
        self.note_whether_empty();
    }

    pub fn transfer(&mut self, id: String, kind: TransferKind, usd: Amount) {
        let account = &mut self.account;
        match kind {
            TransferKind::FreeCredit => account.free_usd += usd,
            _ => account.paid_usd += usd,
        }
        if usd > Amount::ZERO && account.balance_usd() > Amount::ZERO {
            account.warn_at_usd = Some(account.balance_usd() * LOW_SHARE);
        }
        self.transfers.push(Transfer { id, at: self.now, kind, usd });
        self.note_whether_empty();
    }

    /// `warned` is the account that the warning was about. If credit has come in since, its next low is a new one.
    pub fn note_warned(&mut self, warned: &Account) {
        if self.account.needs_warning() && self.account.warn_at_usd == warned.warn_at_usd {
            self.account.warn_at_usd = (warned.balance_usd() > Amount::ZERO).then_some(Amount::ZERO);
        }
    }

    pub fn close(&mut self, past_usage: BTreeMap<String, PastUsage>) {
        self.account.closed_at = Some(self.now);
        self.account.past_usage = past_usage;
    }

    /// When to settle next. That is soon if spending as much again as was just settled would take half of the balance.
    pub fn next_settlement(&self) -> Time {
        let balance = self.account.balance_usd();
        let is_running_out = Amount::ZERO < balance && balance <= self.spent.usd() * Amount::TWO;
        self.now + if is_running_out { SETTLED_CLOSELY_EVERY } else { SETTLED_EVERY }
    }

    /// An account that was empty before this posting and is empty after it has been empty all along.
    fn note_whether_empty(&mut self) {
        let is_empty = self.account.is_priced && self.account.balance_usd() <= Amount::ZERO;
        self.account.empty_since = is_empty.then(|| self.before.empty_since.unwrap_or(self.now));
    }
}
