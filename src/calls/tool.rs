//! What a tool is. Each is one of three kinds, which differ in when they may read and whether they write.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Call;
use crate::domain::access::credential::Scope;
use crate::domain::access::pack::Pack;
use crate::domain::billing::status::WithoutCredit;
use crate::domain::change::Change;
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::{Limit, Records};

pub trait Tool: Sized + 'static {
    const SPEC: Spec;
    /// [`AsQuery`], [`AsCommand`] or [`AsService`].
    type Kind: Kind<Self>;
    type Args: DeserializeOwned + JsonSchema + Send + Sync;
    type Output: Serialize + JsonSchema + Send;

    /// How many calls this one counts as, for rate limits and billing.
    fn calls_in(_: &Self::Args) -> u32 {
        1
    }

    /// What becomes of the call when its workspace is out of credit. It is given `None` for arguments that are wrong.
    fn without_credit(_: Option<&Self::Args>) -> WithoutCredit {
        WithoutCredit::Refused
    }
}

/// All that a tool may know before its caller is admitted. The project may be a guess. If that is wrong, the tool's
/// result is dropped and it reads again.
pub struct Reading<'a> {
    pub records: &'a Records,
    pub now: Time,
    /// Where short links are.
    pub base_url: &'a str,
}

/// A tool that only reads a project's records. It runs while the credential is still being checked.
pub trait Query: Tool {
    /// Whether the answer depends on the project's time zone, which a cold function can't guess.
    const READS_BY_ZONE: bool = false;

    /// Whether the call reads much of the project. It then waits for its caller to be admitted, and counts against
    /// the limit in [`super::heavy_reads`].
    fn is_heavy(_: &Self::Args) -> bool {
        false
    }

    fn answer(reading: &Reading<'_>, args: &Self::Args) -> impl Future<Output = Result<Self::Output>> + Send;
}

/// A tool that writes. It reads, and then decides with no further I/O. After a lost race it does both again.
pub trait Command: Tool {
    type Input: Send;

    /// It may run while the credential is still being checked. If it answers `conflict`, it is called again.
    fn read(reading: &Reading<'_>, args: &Self::Args) -> impl Future<Output = Result<Self::Input>> + Send;

    /// Whether the first round trip of `read` takes at most 3 items. Only then does it run ahead for a token that this
    /// process has not yet seen to be good.
    fn reads_little(_: &Records, _: &Self::Args) -> bool {
        false
    }

    fn decide(call: &Call<'_>, args: &Self::Args, input: Self::Input) -> Result<Decision<Self::Output>>;

    /// Work that does not fit in the one transaction. It must be safe to repeat.
    fn finish(_: &Call<'_>, _: &Self::Args, output: Self::Output) -> impl Future<Output = Result<Self::Output>> + Send {
        async { Ok(output) }
    }
}

/// A tool that starts only once its caller is admitted, because it needs the workspace or asks another service.
pub trait Service: Tool {
    fn serve(call: &Call<'_>, args: &Self::Args) -> impl Future<Output = Result<Self::Output>> + Send;
}

pub struct AsQuery;
pub struct AsCommand;
pub struct AsService;

/// How one kind of tool is run, in two parts. `kinds.rs` has the three.
pub trait Kind<T: Tool> {
    /// What it can do before the caller is admitted.
    type Early: Send;
    const READS_BY_ZONE: bool = false;

    fn reads_little(_: &Records, _: &T::Args) -> bool {
        false
    }

    fn begin(reading: &Reading<'_>, args: &T::Args) -> impl Future<Output = Result<Self::Early>> + Send;

    /// `early` is what `begin` gave, if it ran and its guess was right.
    fn complete(
        call: &mut Call<'_>,
        args: &T::Args,
        early: Option<Result<Self::Early>>,
    ) -> impl Future<Output = Result<T::Output>> + Send;
}

pub enum Decision<Output> {
    /// There is nothing to write.
    Answer(Output),
    Commit(Box<Change>, Output),
}

impl<Output> Decision<Output> {
    pub fn commit(change: Change, output: Output) -> Result<Self> {
        Ok(Self::Commit(Box::new(change), output))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub effect: Effect,
    pub pack: Pack,
}

impl Spec {
    /// A query that only the console calls needs no words for agents.
    pub const fn of_console_query(name: &'static str) -> Self {
        Self { name, title: "", description: "", effect: Effect::Reads, pack: Pack::Core }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Reads,
    /// Asks other services.
    Searches,
    /// Adds to the record, in a way that can be undone.
    Adds,
    /// Takes back or joins what was recorded.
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

    pub fn limit(self) -> Limit {
        match self {
            Self::Reads => Limit::Reads,
            Self::Searches => Limit::Searches,
            Self::Adds | Self::Alters | Self::Erases => Limit::Writes,
        }
    }
}
