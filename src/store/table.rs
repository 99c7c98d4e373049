//! Reading the table, and what every request shares: timeouts, retries and the meaning of each failure.
//!
//! Each kind of request is boxed, so that the SDK's very deep futures are not part of every caller's.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::types::KeysAndAttributes;
use futures_util::FutureExt;
use futures_util::future::try_join_all;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::failure::Failure;
use super::gauge::Gauge;
use super::item::{Item, string};
use super::keys::{Key, Range};
use super::retry::{Attempt, retry};
use super::staging::Staging;
use crate::error::{Error, Result};

/// Far inside the gateway's 30 s, so that a hung store gives our 503 and not the gateway's error.
const PATIENCE: Duration = Duration::from_secs(4);
const BATCH_GET_LIMIT: usize = 100;

#[derive(Clone)]
pub struct Table {
    pub client: Client,
    pub name: Arc<str>,
    pub patience: Duration,
    /// Whether one try is cut off after half the patience.
    pub limits_tries: bool,
    /// False for an engine in this process.
    pub is_remote: bool,
    /// Whether it rests after each write, as bulk work does.
    pub is_paced: bool,
    /// Set for a heavy read, whose queries are measured and paced.
    pub gauge: Option<Arc<Gauge>>,
    /// Set for a call that keeps to so many reads at once.
    pub turns: Option<Arc<Semaphore>>,
    /// False for batches that are eventually consistent, at half the price.
    pub has_consistent_batches: bool,
    /// Set while transactions are held back, to be committed as one.
    pub staging: Option<Arc<Staging>>,
    /// Set for the embedded store.
    #[cfg(feature = "local")]
    pub file: Option<Arc<super::embedded::DataFile>>,
}

impl Table {
    pub fn new(client: Client, name: &str) -> Self {
        Self {
            client,
            name: name.into(),
            patience: PATIENCE,
            limits_tries: true,
            is_remote: true,
            is_paced: false,
            gauge: None,
            turns: None,
            has_consistent_batches: true,
            staging: None,
            #[cfg(feature = "local")]
            file: None,
        }
    }

    /// One try. It gets half the patience, which leaves time for another on a fresh connection.
    pub async fn attempt<T, E: Into<Failure>>(
        &self,
        request: impl Future<Output = Result<T, E>>,
    ) -> Result<T, Failure> {
        let request = Box::pin(request);
        if !self.limits_tries {
            return request.await.map_err(Into::into);
        }
        match timeout(self.patience / 2, request).await {
            Ok(answer) => answer.map_err(Into::into),
            Err(_) => Err(Failure::Unknown("no answer in time".into())),
        }
    }

    /// Tries a request that is safe to repeat until it is answered.
    pub async fn persist<T, E: Into<Failure>, Request: Future<Output = Result<T, E>>>(
        &self,
        request: impl Fn() -> Request,
    ) -> Result<T> {
        let _turn = match &self.turns {
            Some(turns) => turns.acquire().await.ok(),
            None => None,
        };
        let attempt = |()| async {
            match self.attempt(request()).await {
                Ok(answer) => Ok(Attempt::Done(answer)),
                Err(Failure::Refused(cause) | Failure::Unknown(cause)) => Ok(Attempt::again(cause)),
                Err(failure) => Err(failure.into_error()),
            }
        };
        retry(self.patience, (), attempt).await
    }

    pub async fn get_one(&self, key: Key) -> Result<Option<Item>> {
        Ok(self.get(vec![key]).await?.into_values().next())
    }

    /// Consistent, in one round trip. A key that is not in the result has no item.
    pub async fn get(&self, keys: Vec<Key>) -> Result<HashMap<Key, Item>> {
        match &self.staging {
            Some(staging) => staging.get(keys, |missing| self.get_stored(missing)).boxed().await,
            None => self.get_stored(keys).boxed().await,
        }
    }

    async fn get_stored(&self, keys: Vec<Key>) -> Result<HashMap<Key, Item>> {
        let distinct: Vec<_> = keys.into_iter().collect::<BTreeSet<_>>().iter().map(Key::attributes).collect();
        let batches = try_join_all(distinct.chunks(BATCH_GET_LIMIT).map(|keys| self.get_batch(keys.to_vec()))).await?;
        Ok(batches.into_iter().flatten().map(|item| (Key::of(&item), item)).collect())
    }

    async fn get_batch(&self, keys: Vec<Item>) -> Result<Vec<Item>> {
        let attempt = |(keys, mut items): (Vec<Item>, Vec<Item>)| async move {
            let wanted = KeysAndAttributes::builder().set_keys(Some(keys)).consistent_read(self.has_consistent_batches);
            let wanted = wanted.build().map_err(|error| Error::internal(error.to_string()))?;
            let request = || self.client.batch_get_item().request_items(&*self.name, wanted.clone()).send();
            let reply = self.persist(request).await?;
            items.extend(reply.responses.into_iter().flat_map(HashMap::into_values).flatten());
            // An unprocessed key is not a missing item.
            let unprocessed = reply.unprocessed_keys.into_iter().flat_map(HashMap::into_values);
            let keys: Vec<_> = unprocessed.flat_map(|left| left.keys).collect();
            if keys.is_empty() {
                return Ok(Attempt::Done(items));
            }
            Ok(Attempt::Again { state: (keys, items), cause: "unprocessed keys".into() })
        };
        retry(self.patience, (keys, Vec::new()), attempt).await
    }

    pub async fn query_all(&self, range: Range) -> Result<Vec<Item>> {
        self.query(range, usize::MAX).await
    }

    /// Fewer than `limit` items only at the end of the range. Consistent, unless on an index.
    pub async fn query(&self, range: Range, limit: usize) -> Result<Vec<Item>> {
        match &self.staging {
            Some(staging) => staging.query(&range, limit, self.query_stored(range.clone(), limit)).boxed().await,
            None => self.query_stored(range, limit).boxed().await,
        }
    }

    async fn query_stored(&self, range: Range, limit: usize) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        if range.low > range.high {
            return Ok(items);
        }
        let (partition, sort) = range.index.map_or(("pk", "sk"), |index| (index.partition, index.sort));
        let mut request = (self.client.query())
            .table_name(&*self.name)
            .set_index_name(range.index.map(|index| index.name.into()))
            .consistent_read(range.index.is_none())
            .scan_index_forward(!range.descending)
            .key_condition_expression(format!("{partition} = :partition AND {sort} BETWEEN :low AND :high"))
            .expression_attribute_values(":partition", string(range.partition))
            .expression_attribute_values(":low", string(range.low))
            .expression_attribute_values(":high", string(range.high));
        loop {
            request = request.set_limit(i32::try_from(limit - items.len()).ok());
            if let Some(gauge) = self.gauge.as_ref().filter(|_| self.is_remote) {
                gauge.rest().await;
            }
            let page = self.persist(|| request.clone().send()).await?;
            if let Some(gauge) = &self.gauge {
                gauge.add(page.items());
            }
            items.extend(page.items.unwrap_or_default());
            // A page can be short, even empty, and still not be the last.
            match page.last_evaluated_key.filter(|key| !key.is_empty() && items.len() < limit) {
                Some(key) => request = request.set_exclusive_start_key(Some(key)),
                None => return Ok(items),
            }
        }
    }
}
