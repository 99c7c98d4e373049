//! Top-ups, refunds and disputes, as the operator's Stripe account reports them.

use super::closing::close;
use super::postings::{begin_posting, post};
use crate::app::App;
use crate::domain::billing::payment::{Fact, Payment};
use crate::domain::ids::WorkspaceId;
use crate::domain::stripe::signature;
use crate::domain::stripe::top_up::{self, TopUpEvent};
use crate::error::{Code, Error, Result};
use crate::store::Attempt;

/// `header` is the request's `Stripe-Signature`. An event that was received before changes nothing.
pub async fn receive_event(app: &App, header: &str, body: &[u8]) -> Result<()> {
    let Some(secret) = &app.terms.stripe_secret else {
        let message = "This server takes no top-ups. Its operator has not set GROWTHLOG_STRIPE_SECRET.";
        return Err(Error::new(404, Code::InvalidRequest, message));
    };
    signature::verify(secret, header, body, app.now())?;
    match top_up::read(body, app.terms.top_up_link_id.as_deref())? {
        Some(TopUpEvent::Says { payment, fact }) => {
            let attempt = |()| async {
                let is_recorded = record(app, &payment, &fact).await?;
                Ok(Attempt::done_if(is_recorded, (), "a busy account"))
            };
            app.store.retry((), attempt).await
        }
        Some(TopUpEvent::NotInUsd { payment, workspace }) => {
            tracing::error!(workspace = workspace.0, payment, "a top-up is not in USD, and was not credited");
            Ok(())
        }
        Some(TopUpEvent::NoWorkspace { payment }) => {
            report_unspendable(None, &payment);
            Ok(())
        }
        None => Ok(()),
    }
}

/// Logs an error, which sets off the operator's alarm, since someone has paid and got nothing.
fn report_unspendable(workspace: Option<&WorkspaceId>, payment: &str) {
    let workspace = workspace.map(|id| id.0.as_str());
    tracing::error!(workspace, payment, "a top-up has no workspace that can spend it");
}

/// False if another writer got in between.
async fn record(app: &App, id: &str, fact: &Fact) -> Result<bool> {
    let earlier = app.store.payment(id).await?.unwrap_or_else(|| Payment::new(id));
    let payment = earlier.with(fact);
    if payment == earlier {
        return Ok(true);
    }
    let Some(workspace) = payment.top_up.as_ref().map(|top_up| top_up.workspace.clone()) else {
        return app.store.save_unmatched_payment(&payment, app.now()).await;
    };
    let found = app.store.find_workspace(&workspace).await?;
    if found.is_none() {
        close(app, &workspace).await?;
    }
    let mut posting = begin_posting(app, &workspace).await?;
    payment.post(&earlier, &mut posting);
    let is_posted = post(app, &posting).await?;
    let is_in_service = found.is_some_and(|found| !found.suspended);
    let can_be_spent = is_in_service && posting.account.is_open() && posting.account.is_priced;
    if is_posted && earlier.top_up.is_none() && !can_be_spent {
        report_unspendable(Some(&workspace), id);
    }
    Ok(is_posted)
}
