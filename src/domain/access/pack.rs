//! Packs: groups of tools that an operator grants to a workspace.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::amount::Amount;
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pack {
    Core,
    Seo,
}

/// The operator sets the cap. The workspace may only switch the pack on and off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackGrant {
    pub enabled: bool,
    pub monthly_cap_usd: Amount,
}

impl Pack {
    pub const ALL: [Pack; 2] = [Self::Core, Self::Seo];

    pub fn name(self) -> &'static str {
        match self {
            Self::Core => "core",
            Self::Seo => "seo",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Core => "Core",
            Self::Seo => "SEO & AI visibility",
        }
    }

    /// Itself, if it is one that can be switched.
    pub fn optional(self) -> Result<Self> {
        match self {
            Self::Core => Err(Error::invalid_request("The core pack is always on, and has no cap.")),
            _ => Ok(self),
        }
    }
}

impl FromStr for Pack {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|pack| pack.name().eq_ignore_ascii_case(text));
        known.ok_or_else(|| Error::invalid_input("pack", "must be core or seo"))
    }
}
