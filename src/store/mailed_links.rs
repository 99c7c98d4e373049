//! Links that were mailed and not yet used, and the counts that limit how many are sent.

use futures_util::future::try_join_all;

use super::keys::{self, Key};
use super::update::Update;
use super::write::Write;
use super::{Attempt, Store, item};
use crate::domain::access::mail_quota::Quota;
use crate::domain::access::mailed_link::{LinkSecret, MailedLink};
use crate::domain::time::Time;
use crate::error::{Error, Result};

const USED: &str = "used";
/// Each mail sweeps up to this many expired items, which is far more than it adds.
const SWEPT_AT_ONCE: usize = 25;

impl Store {
    pub async fn add_mailed_link(&self, secret: &LinkSecret, link: &MailedLink) -> Result<()> {
        let put = Write::Put(item::encode(&keys::mailed_link(secret), link, Vec::new())?);
        if self.transact_patiently(vec![put]).await? { Ok(()) } else { Err(Error::internal("a link is taken")) }
    }

    /// `None` if it was used or has expired.
    pub async fn mailed_link(&self, secret: &LinkSecret, now: Time) -> Result<Option<MailedLink>> {
        let link: Option<MailedLink> = self.table.record(keys::mailed_link(secret)).await?;
        Ok(link.filter(|link| now < link.expires))
    }

    /// Uses the link up. Of several callers who try at once, only one gets true.
    pub async fn spend_mailed_link(&self, secret: &LinkSecret) -> Result<bool> {
        self.transact_patiently(vec![spend(secret)]).await
    }

    pub(super) async fn delete_mailed_links(&self, is_unwanted: impl Fn(&MailedLink) -> bool) -> Result<()> {
        let mut unwanted = Vec::new();
        for stored in self.table.query_all(keys::mailed_links()).await? {
            let key = Key::of(&stored);
            if is_unwanted(&item::decode(stored)?) {
                unwanted.push(key);
            }
        }
        self.table.delete_all(unwanted).await
    }

    /// Counts one mail against every quota, or against none: then it returns one that is used up.
    /// The counts are read first, so that a flood of refused attempts costs no writes.
    pub async fn take_mail_quotas<'a>(&self, quotas: &'a [Quota]) -> Result<Option<&'a Quota>> {
        let take = |quota: &Quota| {
            let count = Update::upsert(keys::mail_quota(quota)).if_at_most(USED, (quota.most - 1).into()).add(USED, 1);
            Write::Update(count.set(&["expires"], item::number(quota.ends_at.timestamp())))
        };
        let attempt = |()| async {
            let counts = self.table.get(quotas.iter().map(keys::mail_quota).collect()).await?;
            let is_used_up = |quota: &&Quota| {
                counts.get(&keys::mail_quota(quota)).is_some_and(|count| item::amount(count, USED) >= quota.most.into())
            };
            if let Some(used_up) = quotas.iter().find(is_used_up) {
                return Ok(Attempt::Done(Some(used_up)));
            }
            let is_taken = self.transact_patiently(quotas.iter().map(take).collect()).await?;
            Ok(Attempt::done_if(is_taken, None, "a busy quota"))
        };
        self.retry((), attempt).await
    }

    /// Gives back the quotas that were taken for a mail that could not be sent.
    pub async fn return_mail_quotas(&self, quotas: &[Quota]) -> Result<()> {
        let returned = quotas.iter().filter(|quota| !quota.counts_failures);
        let updates = returned.map(|quota| self.table.update(Update::existing(keys::mail_quota(quota)).add(USED, -1)));
        try_join_all(updates).await.map(drop)
    }

    /// DynamoDB deletes an expired item days late, and the embedded engine never does.
    pub async fn sweep_mail_items(&self, now: Time) -> Result<()> {
        let queries = keys::expired_mail_items(now).map(|range| self.table.query(range, SWEPT_AT_ONCE));
        let expired = try_join_all(queries).await?;
        self.table.delete_all(expired.iter().flatten().map(Key::of).collect()).await
    }
}

pub(super) fn spend(secret: &LinkSecret) -> Write {
    Write::Delete(keys::mailed_link(secret), Some(1))
}
