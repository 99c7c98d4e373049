//! The pages, one file each: which tools it reads, and how it shows their results.

mod activity;
mod channels;
mod experiments;
mod forget;
mod links;
mod log;
mod opportunities;
mod opportunity;
mod packs;
mod revoke;
mod settings;
mod today;
mod welcome;

pub use self::activity::Activity;
pub use self::channels::Channels;
pub use self::experiments::Experiments;
pub use self::forget::Forget;
pub use self::links::Links;
pub use self::log::Log;
pub use self::opportunities::Opportunities;
pub use self::opportunity::Opportunity;
pub use self::packs::Packs;
pub use self::revoke::Revoke;
pub use self::settings::Settings;
pub use self::today::Today;
