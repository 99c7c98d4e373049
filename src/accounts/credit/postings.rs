//! Changing an account that others may be changing too.

use crate::app::App;
use crate::domain::billing::account::{Account, Posting};
use crate::domain::ids::WorkspaceId;
use crate::error::Result;
use crate::store::Attempt;

/// Posts what `edit` makes of the account, and starts over if another writer gets in between.
///
/// `edit` reads after the account was read, and the posting is conditional on the account's version. So a settlement
/// never sees older meters than the one before it did.
pub async fn change<Edit>(app: &App, workspace: &WorkspaceId, edit: impl Fn(Posting) -> Edit) -> Result<Posting>
where
    Edit: Future<Output = Result<Posting>>,
{
    let attempt = |()| async {
        let posting = edit(begin_posting(app, workspace).await?).await?;
        let is_posted = post(app, &posting).await?;
        Ok(Attempt::done_if(is_posted, posting, "a busy account"))
    };
    app.store.retry((), attempt).await
}

/// False if another writer got in between, and nothing was stored.
pub async fn post(app: &App, posting: &Posting) -> Result<bool> {
    let workspace = &posting.account.workspace;
    let is_posted = app.store.post(posting).await?;
    if is_posted && posting.refills_account() && app.store.wake_watches(workspace, posting.now).await.is_err() {
        tracing::warn!(workspace = workspace.0, "paused watches were not woken, and go on within the hour");
    }
    Ok(is_posted)
}

pub async fn begin_posting(app: &App, workspace: &WorkspaceId) -> Result<Posting> {
    let account = app.store.account(workspace).await?.unwrap_or_else(|| Account::new(workspace.clone()));
    Ok(Posting::new(account, app.now()))
}
