//! Reading items as the records that they hold.

use serde::de::DeserializeOwned;

use super::item;
use super::keys::{Key, Range};
use super::table::Table;
use crate::error::Result;

impl Table {
    pub async fn record<Record: DeserializeOwned>(&self, key: Key) -> Result<Option<Record>> {
        self.get_one(key).await?.map(item::decode).transpose()
    }

    pub async fn records<Record: DeserializeOwned>(&self, range: Range, limit: usize) -> Result<Vec<Record>> {
        self.query(range, limit).await?.into_iter().map(item::decode).collect()
    }

    pub async fn all_records<Record: DeserializeOwned>(&self, range: Range) -> Result<Vec<Record>> {
        self.query_all(range).await?.into_iter().map(item::decode).collect()
    }
}
