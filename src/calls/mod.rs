//! The machinery that runs a tool: it reads the arguments, admits the caller, and commits what the tool decides.

mod admission;
pub mod arguments;
pub mod batches;
pub mod calendar;
mod call;
pub mod clicks;
pub mod correcting;
mod entry;
pub mod erasing;
mod fees;
pub mod finding;
mod guesses;
pub mod heavy_reads;
pub mod inbox;
mod kinds;
pub mod paging;
pub mod replays;
mod rewriting;
mod run;
pub mod schedule;
pub mod searching;
pub mod survey;
mod tool;
pub mod views;
pub mod waits;
pub mod watching;

pub use call::{Call, Caller, Request};
pub use entry::Entry;
pub use run::{Reply, admit_hook, log, run};
pub use tool::{AsCommand, AsQuery, AsService, Command, Decision, Effect, Kind, Query, Reading, Service, Spec, Tool};
