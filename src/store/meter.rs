//! Counting calls on the credential's own item, in the one update that also checks its secret.

use super::item::{self, Item};
use super::update::Update;
use super::write::Updated;
use super::{Store, keys, spending};
use crate::domain::access::credential::{Credential, Token};
use crate::domain::amount;
use crate::domain::billing::ledger::Spending;
use crate::domain::time::{self, Time};
use crate::error::Result;

/// Past minutes and months pile up to this many before one more update clears them away.
const MAX_STALE: usize = 20;
pub(super) const CALLS: &str = "calls:";
/// Counts those of a month's calls that the console made.
pub(super) const CONSOLE_CALLS: &str = "ui:";
/// The counts that are kept for each month.
const MONTHLY: [&str; 2] = [CALLS, CONSOLE_CALLS];
const MINUTE: &str = "m:";

/// The rate limits, each with a count for every minute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    Writes,
    Searches,
    Reads,
    /// Kept apart, so that a busy agent does not shut a person with the same key out of the console.
    ConsoleReads,
}

/// What one request adds to its credential's meters.
#[derive(Clone, Copy, Debug)]
pub struct Count {
    pub limit: Limit,
    pub calls: u32,
    pub is_by_console: bool,
    /// `None` if it is free.
    pub fee: Option<Spending>,
}

#[derive(Debug)]
pub struct Metered {
    pub credential: Credential,
    /// Calls under the limit in this minute, with this one.
    pub this_minute: u64,
}

impl Store {
    /// `None` unless the token's secret is stored. Only then are the counts moved, even if the secret has expired.
    pub async fn meter(&self, token: &Token, count: Count, now: Time) -> Result<Option<Metered>> {
        let (key, proof) = (keys::credential(&token.workspace, &token.key), token.proof());
        let minute = format!("{}:{}", minute_prefix(now), count.limit as u8);
        let month = time::month(now);
        let mut update = Update::existing(key.clone())
            .if_present(&["secrets", &proof])
            .add(&format!("{CALLS}{month}"), count.calls)
            .add(&minute, count.calls);
        if count.is_by_console {
            update = update.add(&format!("{CONSOLE_CALLS}{month}"), count.calls);
        }
        let update = spending::add(update, count.fee.unwrap_or_default());
        let item = match self.table.update(update).await? {
            Updated::To(item) => Some(item),
            Updated::ConditionFailed => None,
            // Better to miss a call than to bill it twice.
            Updated::Unknown => self.table.get_one(key).await?,
        };
        let Some(item) = item else { return Ok(None) };
        self.clear_stale(token, &item, now).await?;
        let this_minute = amount::to_count(item::amount(&item, &minute));
        let credential: Credential = item::decode(item)?;
        Ok(credential.secrets.contains_key(&proof).then_some(Metered { credential, this_minute }))
    }

    /// Takes back the fee of a call that was refused. It is sent until it is answered, which can only favour the caller.
    pub async fn waive(&self, token: &Token, fee: Spending) -> Result<()> {
        let credential = Update::existing(keys::credential(&token.workspace, &token.key));
        self.table.update_surely(spending::add(credential, Spending::default() - fee)).await.map(drop)
    }

    /// Keeps the item under 1 KB, the size of a write unit. A past month's count moves to that month's usage first.
    async fn clear_stale(&self, token: &Token, item: &Item, now: Time) -> Result<()> {
        // An hour's grace, for instances whose clocks still show the old month.
        let (this_minute, open_month) = (minute_prefix(now), time::month(now - chrono::TimeDelta::hours(1)));
        let is_past = |name: &&String| {
            let is_past_month = monthly_count(name).is_some_and(|(_, month)| month < open_month.as_str());
            is_past_month || (name.starts_with(MINUTE) && **name < this_minute)
        };
        let stale: Vec<_> = item.keys().filter(is_past).collect();
        if stale.len() <= MAX_STALE {
            return Ok(());
        }
        let mut clear = Update::existing(keys::credential(&token.workspace, &token.key));
        for name in stale {
            if let Some((prefix, month)) = monthly_count(name) {
                let usage = Update::upsert(keys::usage(&token.workspace, month));
                self.table.update_surely(usage.set(&[&format!("{prefix}{}", token.key)], item[name].clone())).await?;
            }
            clear = clear.remove(&[name]);
        }
        self.table.update_surely(clear).await.map(drop)
    }
}

fn minute_prefix(now: Time) -> String {
    format!("{MINUTE}{}", now.timestamp() / 60)
}

/// The prefix and the month, if the attribute is one of a month's counts.
fn monthly_count(name: &str) -> Option<(&'static str, &str)> {
    MONTHLY.into_iter().find_map(|prefix| Some((prefix, name.strip_prefix(prefix)?)))
}
