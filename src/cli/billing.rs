//! `growthlog pack` and `growthlog usage`.

use chrono::NaiveDate;
use serde_json::json;

use super::Context;
use crate::accounts;
use crate::domain::access::pack::Pack;
use crate::domain::amount::{self, Amount};
use crate::domain::time;
use crate::error::Result;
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
    Disable {
        pack: Pack,
    },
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

/// Of every workspace, unless one was chosen.
pub async fn usage(context: Context, args: UsageArgs) -> Result<()> {
    let (store, month) = (&context.app.store, args.month.unwrap_or_else(|| time::month(context.app.now())));
    let ids =
        if context.chosen.is_some() { vec![context.workspace().await?.id] } else { store.workspace_ids().await? };
    let mut rows = Vec::new();
    for workspace in ids {
        rows.extend(store.usage(&workspace, &month).await?.lines.into_iter().map(|line| {
            json!({
                "month": month,
                "workspace": workspace,
                "key_id": line.credential.as_ref().map(|credential| &credential.id),
                "name": line.credential.as_ref().map_or("(no key)", |credential| &credential.name),
                "calls": line.calls,
                "cost_usd": amount::to_json(line.cost),
            })
        }));
    }
    context.output.table(rows);
    Ok(())
}

fn dollars(text: &str) -> Result<Amount, &'static str> {
    amount::parse(text.trim_start_matches('$')).filter(|cap| *cap >= Amount::ZERO).ok_or("write a number, like 25")
}

fn month(text: &str) -> Result<String, &'static str> {
    let first_day =
        NaiveDate::parse_from_str(&format!("{text}-01"), "%Y-%m-%d").map_err(|_| "write it like 2027-01")?;
    Ok(time::month(first_day.and_time(Default::default()).and_utc()))
}
