//! growthlog as its users meet it, in one test binary.

mod support;

mod access;
mod arguments;
mod batches;
mod budgets;
mod cli;
mod connections;
mod console;
mod corrections;
mod data_folder;
mod experiments;
mod faults;
mod figures;
mod files;
mod fillers;
mod forgetting;
mod idempotency;
mod lambda;
mod layers;
mod links;
mod lists;
mod logging;
mod manual;
mod mcp;
mod mending;
mod merging;
mod model;
mod oauth;
mod people;
mod reading;
mod recall;
mod reports;
mod searching;
#[cfg(unix)]
mod serve;
mod sheets;
mod short_urls;
mod snapshots;
mod sources;
mod stored;
mod strangers;
mod upgrades;
mod urls;
mod version1;
