//! Accounts, their ledgers, payments, and who has had free credit.

use chrono::TimeDelta;
use futures_util::future::try_join;
use serde::Deserialize;

use super::item::Item;
use super::update::Update;
use super::write::Write;
use super::{Store, item, jobs, keys, spending, workspaces};
use crate::domain::billing::account::{Account, Posting, SETTLED_EVERY};
use crate::domain::billing::ledger::{self, Line, MonthOfSpending, Spending, Transfer};
use crate::domain::billing::payment::Payment;
use crate::domain::ids::WorkspaceId;
use crate::domain::job::{Job, Task};
use crate::domain::time::{self, Time};
use crate::error::Result;

/// How long a refund waits for its checkout. Stripe lets an event be sent again for 30 days.
const UNMATCHED_KEPT_FOR: TimeDelta = TimeDelta::days(60);
const DAYS_COUNT_KEPT_FOR: TimeDelta = TimeDelta::days(2);
const GIVEN: &str = "given";

/// The right of one mailbox to free credit, within the day's cap.
pub struct FreeCreditClaim {
    pub mailbox_digest: String,
    pub most_per_day: u32,
}

/// The account of a workspace that is signing up. It is stored in the transaction that makes the workspace.
pub struct NewAccount {
    pub posting: Posting,
    pub claim: Option<FreeCreditClaim>,
}

/// The attributes of a month of spending, besides its totals.
#[derive(Deserialize)]
struct Settled {
    last_settled_at: Time,
}

impl Store {
    pub async fn account(&self, workspace: &WorkspaceId) -> Result<Option<Account>> {
        self.table.record(keys::account(workspace)).await
    }

    /// Every account, also those of deleted workspaces.
    pub async fn accounts(&self) -> Result<Vec<Account>> {
        self.table.all_records(keys::accounts()).await
    }

    pub async fn transfer(&self, workspace: &WorkspaceId, id: &str) -> Result<Option<Transfer>> {
        self.table.record(keys::transfer(workspace, id)).await
    }

    /// The newest line first.
    pub async fn ledger(&self, workspace: &WorkspaceId) -> Result<Vec<Line>> {
        let transfers = self.table.query_all(keys::transfers(workspace));
        let (transfers, months) =
            try_join(transfers, self.table.query_all(keys::months_of_spending(workspace))).await?;
        let transfers: Vec<_> = transfers.into_iter().map(item::decode).collect::<Result<_>>()?;
        let months: Vec<_> = months.into_iter().map(month_of_spending).collect::<Result<_>>()?;
        Ok(ledger::lines(&transfers, &months))
    }

    /// Stores the posting in one transaction. It returns false if the account, the payment or the workspace has
    /// changed.
    pub async fn post(&self, posting: &Posting) -> Result<bool> {
        if posting.changes_nothing() {
            return Ok(true);
        }
        let (account, mut writes) = (&posting.account, writes_of(posting)?);
        if account.is_open()
            && account.status() != posting.before.status()
            && let Some(mut workspace) = self.find_workspace(&account.workspace).await?
        {
            workspace.credit = account.status();
            writes.push(workspaces::put(&workspace)?);
        }
        self.transact_patiently(writes).await
    }

    /// Checks whether the mailbox could get free credit. It reserves nothing: storing the [`NewAccount`] does that.
    pub async fn would_grant(&self, claim: &FreeCreditClaim, now: Time) -> Result<bool> {
        let (mailbox, day) = (keys::free_credit_of(&claim.mailbox_digest), keys::free_credits_on(now));
        let found = self.table.get(vec![mailbox.clone(), day.clone()]).await?;
        let given_today = found.get(&day).map(|count| item::amount(count, GIVEN)).unwrap_or_default();
        Ok(!found.contains_key(&mailbox) && given_today < claim.most_per_day.into())
    }

    /// False if it has changed since it was read.
    pub async fn delete_account(&self, account: &Account) -> Result<bool> {
        self.transact_patiently(vec![Write::Delete(keys::account(&account.workspace), Some(account.version))]).await
    }

    pub async fn payment(&self, id: &str) -> Result<Option<Payment>> {
        self.table.record(keys::payment(id)).await
    }

    /// Saves a payment whose checkout has not come in yet. It returns false if the payment has changed since it was
    /// read.
    pub async fn save_unmatched_payment(&self, payment: &Payment, now: Time) -> Result<bool> {
        let mut stored = item::encode(&keys::payment(&payment.id), payment, Vec::new())?;
        stored.insert("expires".into(), item::number((now + UNMATCHED_KEPT_FOR).timestamp()));
        self.transact_patiently(vec![Write::Put(stored)]).await
    }
}

impl NewAccount {
    pub(super) fn writes(&self) -> Result<Vec<Write>> {
        let mut writes = writes_of(&self.posting)?;
        writes.extend(self.claim.iter().flat_map(|claim| claim.writes(self.posting.now)));
        Ok(writes)
    }
}

impl FreeCreditClaim {
    /// They fail the transaction that they are in, if the mailbox has had its credit or the day's cap is reached.
    fn writes(&self, now: Time) -> Vec<Write> {
        let count = Update::upsert(keys::free_credits_on(now))
            .if_at_most(GIVEN, self.most_per_day.saturating_sub(1).into())
            .add(GIVEN, 1)
            .set(&["expires"], item::number((now + DAYS_COUNT_KEPT_FOR).timestamp()));
        vec![Write::Put(item::bare(&keys::free_credit_of(&self.mailbox_digest))), Write::Update(count)]
    }
}

/// All of a posting but the workspace's copy of its status. The account's version guards the rest.
fn writes_of(posting: &Posting) -> Result<Vec<Write>> {
    let Posting { before, account, now, .. } = posting;
    let workspace = &account.workspace;
    let mut writes = vec![Write::Put(item::encode(&keys::account(workspace), account, Vec::new())?)];
    if let Some(payment) = &posting.payment {
        writes.push(Write::Put(item::encode(&keys::payment(&payment.id), payment, Vec::new())?));
    }
    // The rest is in the workspace's partition, where nothing may be left once it is deleted.
    if !account.is_open() {
        return Ok(writes);
    }
    for transfer in &posting.transfers {
        writes.push(Write::Put(item::encode(&keys::transfer(workspace, &transfer.id), transfer, Vec::new())?));
    }
    if posting.spent != Spending::default() {
        let month = Update::upsert(keys::month_of_spending(workspace, &time::month(*now)))
            .set(&["last_settled_at"], item::string(now.to_rfc3339()));
        writes.push(Write::Update(spending::add(month, posting.spent)));
    }
    if account.is_priced && !before.is_priced {
        writes.push(jobs::schedule(&Job { workspace: workspace.clone(), task: Task::Settle }, *now + SETTLED_EVERY)?);
    }
    Ok(writes)
}

fn month_of_spending(stored: Item) -> Result<MonthOfSpending> {
    let spending = spending::read(&stored);
    let Settled { last_settled_at } = item::decode(stored)?;
    Ok(MonthOfSpending { month: time::month(last_settled_at), last_settled_at, spending })
}
