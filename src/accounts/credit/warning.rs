//! The mails that tell a workspace's admins that its credit is low, and that it has run out.

use futures_util::future::join_all;

use super::postings::change;
use crate::accounts::members;
use crate::app::App;
use crate::domain::access::workspace::Workspace;
use crate::domain::amount::Amount;
use crate::domain::billing::account::{Account, Posting};
use crate::domain::billing::terms::{CREDIT_PAGE, written_usd};
use crate::domain::digest::{self, digest};
use crate::error::Result;
use crate::notify::mail::{Mail, Unsent};

/// Sends each warning once each time that the balance falls. If the mail server is down, the next settlement tries
/// again.
pub async fn warn_if_low(app: &App, workspace: &Workspace, account: &Account, base_url: &str) -> Result<()> {
    let Some(mailer) = &app.mailer else { return Ok(()) };
    if !account.needs_warning() || app.terms.call_price_usd.is_none() {
        return Ok(());
    }
    let (subject, text) = wording(app, workspace, account, base_url);
    // The id stays the same until more credit comes in, so a mailbox drops the copy that a killed job sends.
    let id = digest(&[&workspace.id.0, subject, &(account.free_usd + account.paid_usd).to_string()], digest::FULL);
    let admins = members::admin_addresses(app, &workspace.id).await?;
    let mails: Vec<_> = admins.iter().map(|to| Mail { to: to.as_str(), subject, text: &text, id: &id }).collect();
    let results = join_all(mails.iter().map(|mail| mailer.send(mail))).await;
    if let Some(unsent) = results.iter().find_map(|result| result.err()) {
        tracing::warn!(workspace = workspace.id.0, cause = %unsent, "a warning of low credit was not sent");
        if results.iter().all(Result::is_err) && results.iter().any(may_pass) {
            return Ok(());
        }
    }
    let note = |mut posting: Posting| async move {
        posting.note_warned(account);
        Ok(posting)
    };
    change(app, &workspace.id, note).await.map(drop)
}

fn may_pass(result: &Result<(), Unsent>) -> bool {
    matches!(result, Err(Unsent::Unreachable | Unsent::Refused(..500)))
}

fn wording(app: &App, workspace: &Workspace, account: &Account, base_url: &str) -> (&'static str, String) {
    let (subject, when) = if account.balance_usd() > Amount::ZERO {
        ("Your growthlog credit is running low", "When the credit runs out")
    } else {
        ("Your growthlog credit has run out", "Until you add credit")
    };
    let how_to_pay = match app.terms.payment_link(&workspace.id) {
        Some(link) => format!("Top up: {link}"),
        None => "Ask the operator of this server for more credit.".into(),
    };
    let (name, balance) = (workspace.title(), written_usd(account.balance_usd()));
    let text = format!(
        "The balance of your growthlog workspace {name} is {balance}.\n\n\
         {when}, your agents' calls are refused and your watches pause. \
         The console, downloads and published links keep working.\n\n\
         {how_to_pay}\n\n\
         See what it was spent on: {base_url}{CREDIT_PAGE}\n"
    );
    (subject, text)
}
