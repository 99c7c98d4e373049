//! The machinery that runs a tool: it reads the arguments, admits the caller, and commits what the tool decides.

mod admission;
pub mod arguments;
mod call;
pub mod clicks;
mod entry;
pub mod gather;
mod guesses;
pub mod paging;
mod run;
pub mod searching;
mod tool;
pub mod views;

pub use call::{Call, Caller, Request};
pub use entry::Entry;
pub use run::{Reply, log, run};
pub use tool::{Decision, Effect, Spec, Tool};
