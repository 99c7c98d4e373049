//! Prepaid credit: giving it, settling calls against it, and closing an account.

mod closing;
mod postings;
mod top_ups;
mod warning;

use futures_util::future::try_join;

pub use self::closing::{close, forget_unless_prepaid};
use self::postings::change;
pub use self::top_ups::receive_event;
pub use self::warning::warn_if_low;
use crate::app::App;
use crate::domain::access::email::Email;
use crate::domain::access::workspace::Workspace;
use crate::domain::amount::Amount;
use crate::domain::billing::account::{Account, Posting};
use crate::domain::billing::ledger::{Line, Spending, TransferKind};
use crate::domain::billing::terms::written_usd;
use crate::domain::digest::{self, digest};
use crate::domain::ids::WorkspaceId;
use crate::domain::time;
use crate::error::{Error, Result};
use crate::store::{FreeCreditClaim, NewAccount};

/// An account with the lines that add up to its balance, the newest first.
pub struct Statement {
    pub account: Account,
    pub lines: Vec<Line>,
}

/// `None` for a workspace that has never had credit.
pub async fn statement(app: &App, workspace: &WorkspaceId) -> Result<Option<Statement>> {
    let (account, lines) = try_join(app.store.account(workspace), app.store.ledger(workspace)).await?;
    Ok(account.map(|account| Statement { account, lines }))
}

/// The balance that a settlement would leave now. It changes nothing. `None` for a workspace that has never had credit.
pub async fn balance_now(app: &App, workspace: &WorkspaceId) -> Result<Option<Amount>> {
    let Some(account) = app.store.account(workspace).await? else { return Ok(None) };
    let mut posting = Posting::new(account, app.now());
    posting.settle(app.store.metered(workspace).await?);
    Ok(Some(posting.account.balance_usd()))
}

/// Every workspace that signs up is priced. It starts with free credit if its founder's mailbox has had none, and the
/// day's cap is not reached.
pub(super) async fn for_sign_up(app: &App, workspace: &WorkspaceId, founder: &Email) -> Result<NewAccount> {
    let (terms, now) = (&app.terms, app.now());
    let mut posting = Posting::new(Account::new(workspace.clone()), now);
    posting.start_pricing(Spending::default());
    let claim = FreeCreditClaim { mailbox_digest: founder.mailbox_digest(), most_per_day: terms.free_credits_per_day };
    if terms.free_credit_usd.is_zero() || !app.store.would_grant(&claim, now).await? {
        return Ok(NewAccount { posting, claim: None });
    }
    posting.transfer("free".into(), TransferKind::FreeCredit, terms.free_credit_usd);
    Ok(NewAccount { posting, claim: Some(claim) })
}

/// Adds credit that the operator gives, or takes it back if `usd` is negative. The price applies from then on.
/// It is done once for each `key`: a repeat gives a posting with no transfer.
pub async fn add(app: &App, workspace: &WorkspaceId, usd: Amount, key: &str) -> Result<Posting> {
    if key.trim().is_empty() {
        return Err(Error::invalid_input("key", "must not be empty"));
    }
    let id = &digest(&["operator", key], digest::FULL);
    let add_once = |mut posting: Posting| async move {
        app.store.workspace(workspace).await?;
        if !posting.account.is_open() {
            return Err(Error::invalid_request(format!("The workspace {workspace} is being deleted.")));
        }
        if let Some(earlier) = app.store.transfer(workspace, id).await? {
            return if earlier.usd == usd { Ok(posting) } else { Err(key_reused(earlier.usd)) };
        }
        if !posting.account.is_priced {
            if usd < Amount::ZERO {
                return Err(Error::invalid_request(
                    "The price does not apply to this workspace, so nothing was taken.",
                ));
            }
            posting.start_pricing(app.store.metered(workspace).await?);
        }
        posting.transfer(id.clone(), TransferKind::ByOperator, usd);
        Ok(posting)
    };
    change(app, workspace, add_once).await
}

/// Charges what has been metered since the last settlement. Any number of these may run at once.
pub async fn settle(app: &App, workspace: &WorkspaceId) -> Result<Posting> {
    let settle = |mut posting: Posting| async move {
        posting.settle(app.store.metered(workspace).await?);
        Ok(posting)
    };
    change(app, workspace, settle).await
}

/// Meters one run of a watch, at the price of a call.
pub async fn meter_watch_run(app: &App, workspace: &Workspace) -> Result<()> {
    let Some(price) = app.terms.call_price_usd.filter(|_| workspace.credit.is_some()) else { return Ok(()) };
    app.store.meter_spending(&workspace.id, &time::month(app.now()), Spending::of_watch_run(price)).await
}

fn key_reused(earlier_usd: Amount) -> Error {
    let earlier = written_usd(earlier_usd);
    Error::invalid_request(format!("That key was used for {earlier} in this workspace, so nothing was changed."))
}
