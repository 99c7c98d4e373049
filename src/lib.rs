//! growthlog: the memory of AI agents that do outreach. `docs/architecture.md` is the map.

pub mod accounts;
pub mod app;
pub mod calls;
#[cfg(feature = "local")]
pub mod cli;
pub mod console;
pub mod domain;
pub mod error;
pub mod files;
pub mod hooks;
pub mod logs;
pub mod mcp;
pub mod memory;
pub mod net;
pub mod oauth;
pub mod progress;
pub mod random;
pub mod redirect;
pub mod rest;
pub mod server;
pub mod settings;
pub mod sources;
pub mod store;
pub mod tools;
pub mod upgrade;
pub mod web;
