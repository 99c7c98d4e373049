//! The running totals of what a workspace is charged, which ride on updates that are made anyway.
//!
//! Fees for calls are on the credentials' items, and watch runs and upstream costs on the months' usage items. None of
//! those items is deleted before its workspace, and no total is ever reset, so their sum only has to be compared
//! with what it was at the last settlement.

use futures_util::future::try_join;

use super::item::{self, Item};
use super::update::Update;
use super::{Store, keys};
use crate::domain::billing::ledger::Spending;
use crate::domain::ids::WorkspaceId;
use crate::error::Result;

const CALLS: &str = "$n";
const CALLS_USD: &str = "$calls";
const WATCH_RUNS: &str = "$runs";
const WATCH_RUNS_USD: &str = "$watches";
const UPSTREAM_USD: &str = "$upstream";

impl Store {
    /// All that the workspace's meters have ever counted while the server had a price.
    pub async fn metered(&self, workspace: &WorkspaceId) -> Result<Spending> {
        let credentials = self.table.query_all(keys::credentials(workspace));
        let (credentials, months) = try_join(credentials, self.table.query_all(keys::usages(workspace))).await?;
        Ok(credentials.iter().chain(&months).map(read).fold(Spending::default(), |sum, part| sum + part))
    }

    /// Meters spending that no credential counts. If the store does not answer, it may be missed, but is never doubled.
    pub async fn meter_spending(&self, workspace: &WorkspaceId, month: &str, spending: Spending) -> Result<()> {
        self.table.update(add(Update::upsert(keys::usage(workspace, month)), spending)).await.map(drop)
    }
}

pub(super) fn add(update: Update, spending: Spending) -> Update {
    let parts = [
        (CALLS, spending.calls),
        (CALLS_USD, spending.calls_usd),
        (WATCH_RUNS, spending.watch_runs),
        (WATCH_RUNS_USD, spending.watch_runs_usd),
        (UPSTREAM_USD, spending.upstream_usd),
    ];
    let parts = parts.into_iter().filter(|(_, amount)| !amount.is_zero());
    parts.fold(update, |update, (name, amount)| update.add(name, amount))
}

pub(super) fn read(item: &Item) -> Spending {
    Spending {
        calls: item::amount(item, CALLS),
        calls_usd: item::amount(item, CALLS_USD),
        watch_runs: item::amount(item, WATCH_RUNS),
        watch_runs_usd: item::amount(item, WATCH_RUNS_USD),
        upstream_usd: item::amount(item, UPSTREAM_USD),
    }
}
