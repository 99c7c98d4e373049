//! `growthlog pack` and `growthlog usage`.

use chrono::NaiveDate;
use serde_json::{Value, json};

use super::Context;
use crate::accounts;
use crate::domain::access::pack::Pack;
use crate::domain::amount::{self, Amount};
use crate::domain::billing::account::Account;
use crate::domain::ids::WorkspaceId;
use crate::domain::time;
use crate::error::Result;
use crate::store::UsageLine;
use crate::tools::get_usage;

#[derive(clap::Subcommand)]
pub enum PackCommand {
    /// Grant a pack and switch it on
    Enable {
        pack: Pack,
        /// The most upstream cost in a month [default: the cap that it has, or 10]
        #[arg(long, value_parser = dollars, value_name = "USD")]
        monthly_cap: Option<Amount>,
    },
    /// Withdraw a pack, so that the workspace can't switch it on
    Disable { pack: Pack },
    /// List the packs, with this month's cost
    List,
}

#[derive(clap::Args)]
pub struct UsageArgs {
    /// In UTC [default: this month]
    #[arg(long, value_parser = month, value_name = "YYYY-MM")]
    month: Option<String>,
}

pub async fn pack(context: Context, command: PackCommand) -> Result<()> {
    let (app, workspace) = (&context.app, context.workspace().await?);
    let workspace = match command {
        PackCommand::Enable { pack, monthly_cap } => {
            accounts::grant_pack(app, &workspace.id, pack, monthly_cap).await?
        }
        PackCommand::Disable { pack } => accounts::withdraw_pack(app, &workspace.id, pack).await?,
        PackCommand::List => workspace,
    };
    let usage = app.store.usage(&workspace.id, &time::month(app.now())).await?;
    context.output.table(get_usage::packs(&workspace, &usage));
    Ok(())
}

/// Of every workspace, deleted ones too, unless one was chosen.
pub async fn usage(context: Context, args: UsageArgs) -> Result<()> {
    let (store, month) = (&context.app.store, args.month.unwrap_or_else(|| time::month(context.app.now())));
    let (ids, accounts) = match &context.chosen {
        None => (store.workspace_ids().await?, store.accounts().await?),
        Some(id) => match store.account(id).await? {
            Some(account) => (vec![id.clone()], vec![account]),
            None => (vec![context.workspace().await?.id], Vec::new()),
        },
    };
    let is_closed = |id: &WorkspaceId| accounts.iter().any(|account| account.workspace == *id && !account.is_open());
    let mut rows = Vec::new();
    for workspace in ids.iter().filter(|id| !is_closed(id)) {
        let lines = store.usage(workspace, &month).await?.lines;
        rows.extend(lines.iter().map(|line| credential_row(&month, workspace, line)));
    }
    let account_rows: Vec<_> = accounts.iter().filter_map(|account| account_row(&month, account)).collect();
    if !account_rows.is_empty() {
        for row in &mut rows {
            (row["paid_usd"], row["balance_usd"]) = (Value::Null, Value::Null);
        }
    }
    rows.extend(account_rows);
    rows.sort_by_key(|row| row["workspace"].to_string());
    context.output.table(rows);
    Ok(())
}

fn credential_row(month: &str, workspace: &WorkspaceId, line: &UsageLine) -> Value {
    json!({
        "month": month,
        "workspace": workspace,
        "key_id": line.credential.as_ref().map(|credential| &credential.id),
        "name": line.credential.as_ref().map_or("(no key)", |credential| &credential.name),
        "calls": line.calls,
        "console_calls": line.console_calls,
        "cost_usd": amount::to_json(line.cost),
    })
}

/// What was paid in all, and what is left now. For a deleted workspace it has the month's usage too, and is left out
/// if there is nothing to say.
fn account_row(month: &str, account: &Account) -> Option<Value> {
    let usage = account.past_usage.get(month);
    let has_money = !account.paid_usd.is_zero() || account.balance_usd() < Amount::ZERO;
    if !account.is_open() && usage.is_none() && !has_money {
        return None;
    }
    let usage = usage.copied().unwrap_or_default();
    Some(json!({
        "month": month,
        "workspace": account.workspace,
        "key_id": null,
        "name": if account.is_open() { "(credit)" } else { "(deleted)" },
        "calls": usage.calls,
        "console_calls": usage.console_calls,
        "cost_usd": amount::to_json(usage.cost_usd),
        "paid_usd": amount::to_json(account.paid_usd),
        "balance_usd": amount::to_json(account.balance_usd()),
    }))
}

fn dollars(text: &str) -> Result<Amount, &'static str> {
    amount::parse(text.trim_start_matches('$')).filter(|cap| *cap >= Amount::ZERO).ok_or("write a number, like 25")
}

fn month(text: &str) -> Result<String, &'static str> {
    let first_day =
        NaiveDate::parse_from_str(&format!("{text}-01"), "%Y-%m-%d").map_err(|_| "write it like 2027-01")?;
    Ok(time::month(first_day.and_time(Default::default()).and_utc()))
}
