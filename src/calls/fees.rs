//! The fee of one call.
//!
//! It is metered by the update that checks the credential, before anyone knows whether the call will be served. A call
//! that turns out to be free takes it back with a second update, so only refusals cost a write more.

use std::sync::OnceLock;

use super::{Caller, Request};
use crate::app::App;
use crate::domain::billing::ledger::Spending;
use crate::domain::billing::status;
use crate::error::Error;

/// Holds the fee once it is on the meter.
#[derive(Default)]
pub struct Fee(OnceLock<Spending>);

impl Fee {
    /// The workspace has not been read yet, so a fee is metered even where the price does not apply. Such a workspace's
    /// meters are never settled.
    pub fn due(app: &App, caller: &Caller, calls: u32) -> Option<Spending> {
        let price = app.terms.call_price_usd.filter(|_| caller.pays())?;
        Some(Spending::of_calls(calls, price))
    }

    pub fn note_metered(&self, fee: Option<Spending>) {
        if let Some(fee) = fee {
            self.0.get_or_init(|| fee);
        }
    }

    /// A failure is only logged, so that the caller still learns why the call was refused.
    pub async fn waive_if_free(&self, app: &App, request: &Request, refusal: &Error) {
        let (Some(fee), Caller::Token(token)) = (self.0.get(), &request.caller) else { return };
        if status::is_free(refusal) && app.store.waive(token, *fee).await.is_err() {
            tracing::warn!(request_id = request.id, "a refused call may have been charged");
        }
    }
}
