//! The `growthlog` command. It works on the store directly, with no key.

mod billing;
mod call;
mod columns;
mod console;
mod context;
mod credit;
mod doctor;
mod files;
mod import;
mod input;
mod keys;
mod notify;
mod output;
mod progress;
mod projects;
mod report;
mod serve;
mod sheet_report;
mod stripe;
mod tick;
mod today;
mod upgrade;
mod workspaces;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::context::Context;
use self::output::Output;
use crate::error::Result;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    /// Serves, if left out
    #[command(subcommand)]
    command: Option<Command>,
    /// The workspace's id, where the store has several
    #[arg(long, global = true, env = "GROWTHLOG_WORKSPACE")]
    workspace: Option<String>,
    /// Print JSON in place of a table
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Serve REST, MCP, short links and the console
    Serve(serve::Args),
    /// Run the scheduled work that is due, once. `serve` does this each minute
    Tick(tick::Args),
    /// Call one tool, and print its result
    Call(call::Args),
    /// Serve MCP over stdio, for a desktop agent
    Mcp {
        /// What the agent's actions are signed with [default: the client's own name]
        #[arg(long)]
        name: Option<String>,
    },
    /// Print a one-time link that signs you in to the console
    Console(console::Args),
    /// Show today's follow-ups, and how experiments and channels stand
    Today(today::Args),
    /// Show what occurred in a span of days, and which outreach got replies and revenue
    Report(report::Args),
    /// Read a CSV or xlsx sheet, or a JSONL export, into a project
    Import(import::Args),
    /// Write a project to stdout, whole as JSONL or as CSV for a spreadsheet
    Export(files::Export),
    /// Make a project `demo` with a month of invented activity
    Demo,
    /// Make a new workspace, with one project and an admin key
    Init(workspaces::Init),
    /// Make, list and change projects
    #[command(subcommand)]
    Project(projects::Command),
    /// Make, list and revoke keys
    #[command(subcommand)]
    Key(keys::Command),
    /// Send a daily digest, replies, outcomes and new threads to a chat, a mailbox or a webhook
    Notify(notify::Args),
    /// Print a secret address at which a calendar app finds the follow-ups
    Calendar(notify::CalendarArgs),
    /// Record a project's payments and refunds from Stripe
    #[command(subcommand)]
    Stripe(stripe::Command),
    /// List, suspend, resume and delete workspaces
    #[command(subcommand)]
    Workspace(workspaces::Command),
    /// Grant, withdraw and list a workspace's packs
    #[command(subcommand)]
    Pack(billing::PackCommand),
    /// Add to a workspace's prepaid balance, and show its ledger
    #[command(subcommand)]
    Credit(credit::Command),
    /// List a month's calls and upstream cost by workspace and credential, and what each workspace paid and has left
    Usage(billing::UsageArgs),
    /// Bring every project to this release's format now, and not at its first use
    Upgrade,
    /// Compare states, counters and index entries with a fresh fold of the events
    Check(upgrade::Check),
    /// Try a running server from outside, and say how to mend what fails
    Doctor(doctor::Args),
}

/// One thread, as in the function. Only the embedded store's bulk writes run on a second.
#[tokio::main(flavor = "current_thread")]
pub async fn main() -> ExitCode {
    let cli = Cli::parse();
    let is_call = matches!(cli.command, Some(Command::Call(_)));
    match run(cli).await {
        Ok(()) => return ExitCode::SUCCESS,
        Err(error) if is_call => output::refusal(error),
        Err(error) => output::error(&error),
    }
    ExitCode::FAILURE
}

async fn run(cli: Cli) -> Result<()> {
    // The doctor needs no store, and must not make one.
    if let Some(Command::Doctor(args)) = cli.command {
        return doctor::run(Output { json: cli.json }, args).await;
    }
    let context = Context::open(cli.workspace, cli.json).await?;
    // A hosted project is upgraded at its first use, so that one command does not wait for every customer's.
    // `usage` reads no project, and may be about a workspace that is gone.
    if context.folder.is_some() && !matches!(cli.command, Some(Command::Upgrade | Command::Usage(_))) {
        upgrade::all(&context).await?;
    }
    match cli.command.unwrap_or_else(|| Command::Serve(serve::Args::default())) {
        Command::Serve(args) => serve::http(context, args).await,
        Command::Tick(args) => tick::run(context, args).await,
        Command::Call(args) => call::run(context, args).await,
        Command::Mcp { name } => serve::stdio(context, name).await,
        Command::Console(args) => console::run(context, args).await,
        Command::Today(args) => today::run(context, args).await,
        Command::Report(args) => report::run(context, args).await,
        Command::Import(args) => import::run(context, args).await,
        Command::Export(args) => files::export(context, args).await,
        Command::Demo => files::demo(context).await,
        Command::Init(args) => workspaces::init(context, args).await,
        Command::Project(command) => projects::run(context, command).await,
        Command::Key(command) => keys::run(context, command).await,
        Command::Notify(args) => notify::run(context, args).await,
        Command::Calendar(args) => notify::calendar(context, args).await,
        Command::Stripe(command) => stripe::run(context, command).await,
        Command::Workspace(command) => workspaces::run(context, command).await,
        Command::Pack(command) => billing::pack(context, command).await,
        Command::Credit(command) => credit::run(context, command).await,
        Command::Usage(args) => billing::usage(context, args).await,
        Command::Upgrade => upgrade::run(context).await,
        Command::Check(args) => upgrade::check(context, args).await,
        Command::Doctor(_) => unreachable!("it has run above"),
    }
}
