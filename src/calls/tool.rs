//! What a tool is.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Call;
use crate::domain::access::credential::Scope;
use crate::domain::access::pack::Pack;
use crate::domain::change::Change;
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::{Limit, Records};

pub trait Tool: 'static {
    const SPEC: Spec;
    /// Whether `read` depends on the project's time zone, which a cold function can't guess.
    const READS_BY_ZONE: bool = false;

    type Args: DeserializeOwned + JsonSchema + Send + Sync;
    type Found: Send;
    type Output: Serialize + JsonSchema + Send;

    /// It may run on a guessed project, while the credential is still being checked: it must change nothing.
    fn read(records: &Records, args: &Self::Args, now: Time) -> impl Future<Output = Result<Self::Found>> + Send;

    /// Whether the first round trip of `read` takes at most 3 items. Only then does it run ahead for a token that this
    /// process has not yet seen to be good.
    fn reads_little(_: &Records, _: &Self::Args) -> bool {
        false
    }

    /// Runs once the caller is admitted, and again after each lost race.
    fn decide(
        call: &Call<'_>,
        args: &Self::Args,
        found: Self::Found,
    ) -> impl Future<Output = Result<Decision<Self::Output>>> + Send;

    /// Work that does not fit in the transaction. It must be safe to repeat.
    fn finish(_: &Call<'_>, _: &Self::Args) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }
}

pub enum Decision<Output> {
    Answer(Output),
    Commit(Change, Output),
    /// Commit this much, then read and decide again.
    Step(Change),
}

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    pub pack: Pack,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Reads,
    /// Asks other services.
    Searches,
    /// Adds to the record.
    Adds,
    /// Can overwrite or take back what was recorded.
    Alters,
    Erases,
}

impl Effect {
    pub fn scope(self) -> Scope {
        match self {
            Self::Reads | Self::Searches => Scope::Read,
            Self::Adds | Self::Alters => Scope::Write,
            Self::Erases => Scope::Admin,
        }
    }

    pub fn limit(self) -> Option<Limit> {
        match self {
            Self::Reads => None,
            Self::Searches => Some(Limit::Searches),
            Self::Adds | Self::Alters | Self::Erases => Some(Limit::Writes),
        }
    }
}
