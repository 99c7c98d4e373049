//! Why a source gave no data, whether to a search or to a watch.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    RateLimited,
    Timeout,
    UpstreamError,
    InvalidInput,
    NotFound,
    UpstreamAccount,
    NotConfigured,
}

impl Reason {
    /// Whether the failure is likely to end with nobody's help.
    pub fn passes(self) -> bool {
        matches!(self, Self::RateLimited | Self::Timeout | Self::UpstreamError)
    }
}
