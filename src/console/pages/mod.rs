//! The pages, one file each: which tools it reads, and how it shows their results.

mod action;
mod activity;
mod channels;
mod experiment;
mod experiments;
mod forget;
mod link;
mod links;
mod log;
mod opportunities;
mod opportunity;
mod packs;
mod revoke;
mod settings;
mod today;
mod unknown;
mod welcome;

pub use self::action::Action;
pub use self::activity::Activity;
pub use self::channels::Channels;
pub use self::experiment::Experiment;
pub use self::experiments::Experiments;
pub use self::forget::Forget;
pub use self::link::Link;
pub use self::links::Links;
pub use self::log::Log;
pub use self::opportunities::Opportunities;
pub use self::opportunity::Opportunity;
pub use self::packs::Packs;
pub use self::revoke::Revoke;
pub use self::settings::Settings;
pub use self::today::Today;
pub use self::unknown::Unknown;
