//! Writing the table: transactions, plain updates and bulk writes.

use std::collections::HashMap;

use aws_sdk_dynamodb::error::{BuildError, SdkError};
use aws_sdk_dynamodb::operation::transact_write_items::TransactWriteItemsError;
use aws_sdk_dynamodb::types::{self, ReturnValue, TransactWriteItem, WriteRequest};
use futures_util::FutureExt;
use tokio::time::Instant;

use super::failure::Failure;
use super::item::{self, Item, number};
use super::keys::Key;
use super::pace;
use super::retry::{Attempt, retry};
use super::staging::{self, Staged, Staging};
use super::table::Table;
use super::update::Update;
use crate::domain::amount::Amount;
use crate::error::{Error, Result};

const BATCH_WRITE_LIMIT: usize = 25;
pub const MAX_TRANSACTION_ITEMS: usize = 100;
/// DynamoDB allows 4 MB. Bulk work stays far below, so that one transaction does not take a partition's whole second.
pub const BULK_TRANSACTION_BYTES: usize = 200 << 10;

#[derive(Clone, Debug)]
pub enum Write {
    /// On condition that the stored version is the item's own, where 0 means absent. It is stored as the next.
    Put(Item),
    /// On the same condition, but stored as this version.
    PutAs(Item, u32),
    /// As it is, whatever is stored.
    Replace(Item),
    /// On condition of the version, if one is given.
    Delete(Key, Option<u32>),
    Update(Update),
}

#[derive(Debug, PartialEq)]
pub enum Transacted {
    Committed,
    /// Nothing was written: a condition failed, so what was read is out of date.
    Stale,
    /// Nothing was written: another transaction holds items, of which this is the first.
    Busy(usize),
}

pub enum Updated {
    /// The whole item, afterwards.
    To(Item),
    ConditionFailed,
    /// Not sent again, since an `ADD` would count twice.
    Unknown,
}

impl Write {
    /// The one write that does all that was staged for an item.
    pub fn of_staged(key: Key, staged: Staged) -> Self {
        match staged {
            Staged::Whole { item: Some(item), expected: Some(expected) } => {
                let last = item::version(&item);
                Self::PutAs(with_version(item, expected), last)
            }
            Staged::Whole { item: Some(item), expected: None } => Self::Replace(item),
            Staged::Whole { item: None, expected } => Self::Delete(key, expected),
            Staged::Updated(update) => Self::Update(update),
        }
    }

    /// False if its condition fails on what was staged before.
    fn stage(self, staging: &Staging) -> Result<bool> {
        match self {
            Self::Put(item) => {
                let next = item::version(&item) + 1;
                Self::PutAs(item, next).stage(staging)
            }
            Self::PutAs(item, next) => {
                let read = item::version(&item);
                staging.set(Key::of(&item), Some(with_version(item, next)), Some(read))
            }
            Self::Replace(item) => staging.set(Key::of(&item), Some(item), None),
            Self::Delete(key, version) => staging.set(key, None, version),
            Self::Update(update) => staging.update(update).map(|()| true),
        }
    }

    /// About what it costs in a transaction. An update or a deletion is taken to be of a small item.
    fn units(&self) -> usize {
        2 * match self {
            Self::Put(item) | Self::PutAs(item, _) | Self::Replace(item) => pace::item_units(item),
            _ => 1,
        }
    }

    fn build(self, table: &str) -> Result<TransactWriteItem, BuildError> {
        let on_version = |version: Amount| match version.is_zero() {
            true => (Some("attribute_not_exists(pk)".to_owned()), None),
            false => (Some("version = :read".to_owned()), Some(Item::from([(":read".into(), number(version))]))),
        };
        let write = TransactWriteItem::builder();
        Ok(match self {
            Self::Put(item) => {
                let next = item::version(&item) + 1;
                return Self::PutAs(item, next).build(table);
            }
            Self::PutAs(mut item, next) => {
                let version = item::amount(&item, "version");
                item.insert("version".into(), number(next));
                let (condition, values) = on_version(version);
                let put = types::Put::builder().table_name(table).set_item(Some(item));
                write.put(put.set_condition_expression(condition).set_expression_attribute_values(values).build()?)
            }
            Self::Replace(item) => write.put(types::Put::builder().table_name(table).set_item(Some(item)).build()?),
            Self::Delete(key, version) => {
                let (condition, values) = version.map(|version| on_version(version.into())).unwrap_or_default();
                let delete = types::Delete::builder().table_name(table).set_key(Some(key.attributes()));
                write
                    .delete(delete.set_condition_expression(condition).set_expression_attribute_values(values).build()?)
            }
            Self::Update(update) => write.update(update.build(table)?),
        }
        .build())
    }
}

impl Table {
    /// All of the writes or none. While the outcome is unknown, the same request is sent again under the same token,
    /// by which DynamoDB knows its own commit; if it stays unknown, the store is unavailable.
    pub async fn transact(&self, writes: Vec<Write>) -> Result<Transacted> {
        if let Some(staging) = &self.staging {
            for write in writes {
                if !write.stage(staging)? {
                    return Ok(Transacted::Stale);
                }
            }
            return Ok(Transacted::Committed);
        }
        self.send_transaction(writes).boxed().await
    }

    async fn send_transaction(&self, writes: Vec<Write>) -> Result<Transacted> {
        let started = Instant::now();
        let units = writes.iter().map(Write::units).sum();
        let items =
            writes.into_iter().map(|write| write.build(&self.name)).collect::<Result<_, _>>().map_err(unbuilt)?;
        let request = self.client.transact_write_items().set_transact_items(Some(items));
        let request = request.client_request_token(crate::random::text(32));
        let request = &request;
        let attempt = |is_in_doubt: bool| async move {
            let again = |state, cause: String| Ok(Attempt::Again { state, cause: cause.into() });
            let sent = async { request.clone().send().await.map(|_| Transacted::Committed).or_else(cancellation) };
            match self.attempt(sent).await {
                // What holds the items may be this very transaction, still on its way.
                Ok(Transacted::Busy(_)) if is_in_doubt => again(true, "TransactionConflict".into()),
                Ok(outcome) => Ok(Attempt::Done(outcome)),
                Err(Failure::Refused(cause)) => again(is_in_doubt, cause),
                Err(Failure::Unknown(cause)) => again(true, cause),
                Err(failure) => Err(failure.into_error()),
            }
        };
        let outcome = retry(self.patience, false, attempt).await?;
        self.rest(started, units).await;
        Ok(outcome)
    }

    pub async fn update(&self, update: Update) -> Result<Updated> {
        if self.staging.is_some() {
            return Err(staging::cannot_combine());
        }
        self.send_update(update).boxed().await
    }

    async fn send_update(&self, update: Update) -> Result<Updated> {
        let update = update.build(&self.name).map_err(unbuilt)?;
        let request = (self.client.update_item())
            .table_name(update.table_name)
            .set_key(Some(update.key))
            .update_expression(update.update_expression)
            .set_condition_expression(update.condition_expression)
            .set_expression_attribute_names(update.expression_attribute_names)
            .set_expression_attribute_values(update.expression_attribute_values)
            .return_values(ReturnValue::AllNew);
        let attempt = |()| async {
            match self.attempt(request.clone().send()).await {
                Ok(reply) => Ok(Attempt::Done(Updated::To(reply.attributes.unwrap_or_default()))),
                Err(Failure::ConditionFailed) => Ok(Attempt::Done(Updated::ConditionFailed)),
                Err(Failure::Unknown(_)) => Ok(Attempt::Done(Updated::Unknown)),
                Err(Failure::Refused(cause)) => Ok(Attempt::again(cause)),
                Err(failure) => Err(failure.into_error()),
            }
        };
        retry(self.patience, (), attempt).await
    }

    /// For an update that is safe to repeat. `None` if its condition failed.
    pub async fn update_surely(&self, update: Update) -> Result<Option<Item>> {
        let attempt = |()| async {
            Ok(match self.update(update.clone()).await? {
                Updated::To(item) => Attempt::Done(Some(item)),
                Updated::ConditionFailed => Attempt::Done(None),
                Updated::Unknown => Attempt::again("an update got no answer"),
            })
        };
        retry(self.patience, (), attempt).await
    }

    /// With no conditions, and not all at once.
    pub async fn delete_all(&self, keys: Vec<Key>) -> Result<()> {
        // A batch costs half of a transaction, but the embedded engine syncs each item of a batch to disk.
        #[cfg(feature = "local")]
        if self.file.is_some() {
            for keys in keys.chunks(MAX_TRANSACTION_ITEMS) {
                self.transact(keys.iter().map(|key| Write::Delete(key.clone(), None)).collect()).await?;
                // That engine answers without waiting, which would keep other calls and timers out until the end.
                tokio::task::yield_now().await;
            }
            return Ok(());
        }
        let request = |key: Key| types::DeleteRequest::builder().set_key(Some(key.attributes())).build();
        let requests = keys.into_iter().map(|key| Ok(WriteRequest::builder().delete_request(request(key)?).build()));
        self.write_all(requests.collect::<Result<_, _>>().map_err(unbuilt)?).boxed().await
    }

    async fn write_all(&self, requests: Vec<WriteRequest>) -> Result<()> {
        let attempt = |batch: Vec<WriteRequest>| async move {
            let request = || self.client.batch_write_item().request_items(&*self.name, batch.clone()).send();
            let unprocessed = self.persist(request).await?.unprocessed_items;
            let left: Vec<_> = unprocessed.into_iter().flat_map(HashMap::into_values).flatten().collect();
            if left.is_empty() {
                return Ok(Attempt::Done(()));
            }
            Ok(Attempt::Again { state: left, cause: "unprocessed items".into() })
        };
        for batch in requests.chunks(BATCH_WRITE_LIMIT) {
            let started = Instant::now();
            retry(self.patience, batch.to_vec(), attempt).await?;
            self.rest(started, batch.len()).await;
        }
        Ok(())
    }
}

/// A cancelled transaction gives a reason for each item, by position. The SDK never retries it, whatever they are.
fn cancellation(error: SdkError<TransactWriteItemsError>) -> Result<Transacted, Failure> {
    let Some(TransactWriteItemsError::TransactionCanceledException(cancelled)) = error.as_service_error() else {
        return Err(error.into());
    };
    let position = |code| cancelled.cancellation_reasons().iter().position(|reason| reason.code() == Some(code));
    if position("ConditionalCheckFailed").is_some() {
        Ok(Transacted::Stale)
    } else if let Some(first) = position("TransactionConflict") {
        Ok(Transacted::Busy(first))
    } else if position("ValidationError").is_some() {
        Err(Failure::Fatal("a transaction was invalid".into()))
    } else {
        Err(Failure::Refused("a transaction was throttled".into()))
    }
}

fn with_version(mut item: Item, version: u32) -> Item {
    item.insert("version".into(), number(version));
    item
}

fn unbuilt(error: BuildError) -> Error {
    Error::internal(error.to_string())
}
