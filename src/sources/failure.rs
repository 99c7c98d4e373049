//! Why a source gave no data.

use crate::domain::watch::reason::Reason;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// Always our own words, and so safe to show and to log: a source's may repeat a key or the query.
    pub error: String,
    pub reason: Reason,
    pub retry_after_seconds: Option<u64>,
    /// The request went out and its answer never ended, so a paid source may have billed it.
    pub cut_off: bool,
}

impl Failure {
    pub(super) fn new(reason: Reason, error: impl Into<String>) -> Self {
        Self { error: error.into(), reason, retry_after_seconds: None, cut_off: false }
    }

    pub(super) fn rate_limited(retry_after_seconds: Option<u64>) -> Self {
        Self { retry_after_seconds, ..Self::new(Reason::RateLimited, "The source is rate limiting requests.") }
    }

    pub(super) fn timeout() -> Self {
        Self::new(Reason::Timeout, "The source did not answer in time.")
    }

    pub(super) fn unreadable() -> Self {
        Self::new(Reason::UpstreamError, "The source's answer could not be read.")
    }

    pub(super) fn not_found() -> Self {
        Self::new(Reason::NotFound, "The source has nothing at that address.")
    }

    pub(super) fn bad_query() -> Self {
        Self::new(Reason::InvalidInput, "The source refused the query. It may take a shorter or simpler one.")
    }

    pub(super) fn bad_credential(setting: &str) -> Self {
        let error = format!("The source refused this server's credential. Its operator should check {setting}.");
        Self::new(Reason::UpstreamAccount, error)
    }

    pub(super) fn after_sending(self) -> Self {
        Self { cut_off: true, ..self }
    }
}
