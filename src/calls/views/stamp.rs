//! A time as results show it.

use chrono::SecondsFormat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::domain::time::Time;

// Always in UTC, with milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
pub struct Stamp(#[schemars(with = "String")] pub Time);

impl Serialize for Stamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0.to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}
