//! Reading the table, and what every request shares: timeouts, retries and the meaning of each failure.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::types::KeysAndAttributes;
use futures_util::future::try_join_all;
use tokio::time::timeout;

use super::backoff::Backoff;
use super::failure::Failure;
use super::item::{Item, string};
use super::keys::{Key, Range};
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
            #[cfg(feature = "local")]
            file: None,
        }
    }

    pub fn backoff(&self) -> Backoff {
        Backoff::new(self.patience)
    }

    /// One try. It gets half the patience, which leaves time for another on a fresh connection.
    pub async fn attempt<T, E: Into<Failure>>(
        &self,
        backoff: &Backoff,
        request: impl Future<Output = Result<T, E>>,
    ) -> Result<T, Failure> {
        let request = Box::pin(request);
        if !self.limits_tries {
            return request.await.map_err(Into::into);
        }
        match timeout(backoff.remaining().min(self.patience / 2), request).await {
            Ok(answer) => answer.map_err(Into::into),
            Err(_) => Err(Failure::Unknown("no answer in time".into())),
        }
    }

    /// Tries a request that is safe to repeat until it is answered.
    pub async fn persist<T, E: Into<Failure>, Request: Future<Output = Result<T, E>>>(
        &self,
        backoff: &mut Backoff,
        request: impl Fn() -> Request,
    ) -> Result<T> {
        loop {
            match self.attempt(backoff, request()).await {
                Ok(answer) => return Ok(answer),
                Err(Failure::Refused(cause) | Failure::Unknown(cause)) => backoff.pause(&cause).await?,
                Err(failure) => return Err(failure.into_error()),
            }
        }
    }

    pub async fn get_one(&self, key: Key) -> Result<Option<Item>> {
        Ok(self.get(vec![key]).await?.into_values().next())
    }

    /// Consistent, in one round trip. A key that is not in the result has no item.
    pub async fn get(&self, keys: Vec<Key>) -> Result<HashMap<Key, Item>> {
        let distinct: Vec<_> = keys.into_iter().collect::<BTreeSet<_>>().iter().map(Key::attributes).collect();
        let batches = try_join_all(distinct.chunks(BATCH_GET_LIMIT).map(|keys| self.get_batch(keys.to_vec()))).await?;
        Ok(batches.into_iter().flatten().map(|item| (Key::of(&item), item)).collect())
    }

    async fn get_batch(&self, mut keys: Vec<Item>) -> Result<Vec<Item>> {
        let (mut items, mut backoff) = (Vec::new(), self.backoff());
        loop {
            let wanted = KeysAndAttributes::builder().set_keys(Some(keys)).consistent_read(true).build();
            let wanted = wanted.map_err(|error| Error::internal(error.to_string()))?;
            let request = || self.client.batch_get_item().request_items(&*self.name, wanted.clone()).send();
            let reply = self.persist(&mut backoff, request).await?;
            items.extend(reply.responses.into_iter().flat_map(HashMap::into_values).flatten());
            // An unprocessed key is not a missing item.
            keys =
                reply.unprocessed_keys.into_iter().flat_map(HashMap::into_values).flat_map(|left| left.keys).collect();
            if keys.is_empty() {
                return Ok(items);
            }
            backoff.pause("unprocessed keys").await?;
        }
    }

    pub async fn query_all(&self, range: Range) -> Result<Vec<Item>> {
        self.query(range, usize::MAX).await
    }

    /// Fewer than `limit` items only at the end of the range. Consistent, unless on an index.
    pub async fn query(&self, range: Range, limit: usize) -> Result<Vec<Item>> {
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
            let page = self.persist(&mut self.backoff(), || request.clone().send()).await?;
            items.extend(page.items.unwrap_or_default());
            // A page can be short, even empty, and still not be the last.
            match page.last_evaluated_key.filter(|key| !key.is_empty() && items.len() < limit) {
                Some(key) => request = request.set_exclusive_start_key(Some(key)),
                None => return Ok(items),
            }
        }
    }
}
