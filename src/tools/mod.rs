//! The tools, one file each, and the list of them that feeds every edge.

pub mod claim;
pub mod current_experiments;
pub mod dismiss;
pub mod forget;
pub mod get_briefing;
pub mod get_due_warnings;
pub mod get_opportunity;
pub mod get_overview;
pub mod get_playbook;
pub mod get_record;
pub mod get_report;
pub mod get_usage;
pub mod lift_do_not_contact;
pub mod list_actions;
pub mod list_experiments;
pub mod list_inbox;
pub mod list_link_outcomes;
pub mod list_links;
pub mod list_opportunities;
pub mod list_projects;
pub mod log_action;
pub mod log_actions;
pub mod merge_opportunities;
pub mod recall;
pub mod remember;
pub mod search_news;
pub mod search_signals;
pub mod search_web;
pub mod track;
pub mod undo_action;

use std::time::Instant;

use serde_json::Value;

use crate::accounts;
use crate::app::App;
use crate::calls::{Caller, Entry, Reply, Request, Tool, log, run};
use crate::error::{Code, Error, Result};

pub static TOOLS: [Entry; 23] = [
    Entry::of::<log_action::LogAction>(),
    Entry::of::<log_actions::LogActions>(),
    Entry::of::<track::Track>(),
    Entry::of::<get_briefing::GetBriefing>(),
    Entry::of::<get_opportunity::GetOpportunity>(),
    Entry::of::<recall::Recall>(),
    Entry::of::<get_report::GetReport>(),
    Entry::of::<claim::ClaimTargets>(),
    Entry::of::<dismiss::Dismiss>(),
    Entry::of::<remember::Remember>(),
    Entry::of::<list_inbox::ListInbox>(),
    Entry::of::<list_opportunities::ListOpportunities>(),
    Entry::of::<list_actions::ListActions>(),
    Entry::of::<list_experiments::ListExperiments>(),
    Entry::of::<list_links::ListLinks>(),
    Entry::of::<list_projects::ListProjects>(),
    Entry::of::<undo_action::UndoAction>(),
    Entry::of::<merge_opportunities::MergeOpportunities>(),
    Entry::of::<forget::Forget>(),
    Entry::of::<search_signals::SearchSignals>(),
    Entry::of::<search_web::SearchWeb>(),
    Entry::of::<search_news::SearchNews>(),
    Entry::of::<get_usage::GetUsage>(),
];

/// These are for people, so agents are not offered them. Only [`invoke`] reaches them.
static CONSOLE_TOOLS: [Entry; 7] = [
    Entry::of::<get_record::GetRecord>(),
    Entry::of::<current_experiments::CurrentExperiments>(),
    Entry::of::<get_due_warnings::GetDueWarnings>(),
    Entry::of::<list_link_outcomes::ListLinkOutcomes>(),
    Entry::of::<get_overview::GetOverview>(),
    Entry::of::<get_playbook::GetPlaybook>(),
    Entry::of::<lift_do_not_contact::LiftDoNotContact>(),
];

/// Calls a tool by its name. `arguments` may be the error of reading them.
pub async fn call(app: &App, request: &Request, name: &str, arguments: Result<Value>) -> Result<Value> {
    let started = Instant::now();
    let (tool, error) = match (named(name), arguments) {
        // Refused before the store is asked, so that it costs nothing.
        (entry, Err(error)) if error.code == Code::PayloadTooLarge => {
            (entry.map_or("unknown", |it| it.spec.name), error)
        }
        (Ok(entry), arguments) => return entry.call(app, request, arguments).await,
        (Err(not_found), _) => match &request.caller {
            Caller::Nobody => ("unknown", Error::unauthorized()),
            Caller::Token(token) => ("unknown", accounts::identify(app, token).await.err().unwrap_or(not_found)),
            Caller::Operator { .. } => ("unknown", not_found),
        },
    };
    log(request, tool, started, Some(&error));
    Err(error)
}

/// Calls a tool and keeps its result typed.
pub async fn invoke<T: Tool>(app: &App, request: &Request, arguments: Value) -> Result<Reply<T::Output>> {
    let entry = match CONSOLE_TOOLS.iter().find(|entry| entry.spec.name == T::SPEC.name) {
        Some(entry) => entry,
        None => named(T::SPEC.name)?,
    };
    run::<T>(app, request, entry.schema(), Ok(arguments)).await
}

pub fn named(name: &str) -> Result<&'static Entry> {
    TOOLS.iter().find(|entry| entry.spec.name == name).ok_or_else(|| {
        let names: Vec<_> = TOOLS.iter().map(|entry| entry.spec.name).collect();
        Error::new(404, Code::ToolNotFound, format!("There is no such tool. The tools are: {}.", names.join(", ")))
    })
}
