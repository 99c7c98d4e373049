//! How records, numbers and dates are written for people. The pages and `growthlog today` both take them from here.

mod advice;
mod calendar;
mod numbers;

pub use self::advice::{reason, verdict, weekly_limit};
pub use self::calendar::Calendar;
pub use self::numbers::{amount, counted, dollars, float, per_day, percent, whole};
use crate::calls::views::{ActionView, ExperimentView, LinkView, Named, OutcomeView};
use crate::domain::experiment::Status;
use crate::domain::experiment::pace::Outlook;
use crate::domain::opportunity::stage::Stage;
use crate::domain::text::excerpt;
use crate::tools::get_briefing::MAX_TOTAL;

/// How much of a URL stands in for a name.
const URL_AS_NAME: usize = 90;

/// The kinds of the actions that the console logs for a change of stage, and for a request to stop.
pub const STAGE_KIND: &str = "stage";
pub const STOP_KIND: &str = "stop";

pub fn stage(stage: Stage) -> &'static str {
    match stage {
        Stage::Discovered => "Discovered",
        Stage::Contacted => "Contacted",
        Stage::Replied => "Replied",
        Stage::WillingToTalk => "Willing to talk",
        Stage::Converted => "Converted",
        Stage::Dropped => "Dropped",
    }
}

/// One of the briefing's totals, which stop counting at some point.
pub fn total(total: usize) -> String {
    if total < MAX_TOTAL { total.to_string() } else { format!("{total}+") }
}

/// The nickname comes first, so that a long title can't hide who it is.
pub fn opportunity(named: &Named) -> String {
    match (&named.contact, &named.title) {
        (Some(nickname), Some(title)) if nickname != title => format!("{nickname} · {title}"),
        (Some(name), _) | (None, Some(name)) => name.clone(),
        (None, None) => excerpt(&url(named.url.as_deref().unwrap_or_default()), URL_AS_NAME),
    }
}

/// An opportunity's name, short enough to stand inside a sentence.
pub fn quoted(named: &Named) -> String {
    excerpt(&opportunity(named), 60)
}

/// What sort of action it was, and where: "comment on reddit".
pub fn kind(action: &ActionView) -> String {
    match (action.kind.as_str(), &action.channel) {
        (STAGE_KIND, _) => "change of stage".into(),
        (STOP_KIND, _) => "request to stop".into(),
        (kind, Some(channel)) if channel != kind => format!("{kind} on {channel}"),
        (kind, _) => kind.into(),
    }
}

/// "signup", "payment 49.00 USD".
pub fn outcome(outcome: &OutcomeView) -> String {
    match &outcome.value {
        Some(value) => format!("{} {}", outcome.kind, amount(value, outcome.unit.as_deref())),
        None => outcome.kind.clone(),
    }
}

pub fn link(link: &LinkView) -> String {
    link.title.clone().unwrap_or_else(|| excerpt(&url(&link.url), URL_AS_NAME))
}

/// A URL as someone would read it out.
pub fn url(url: &str) -> String {
    let decoded = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
    decoded.trim_start_matches("https://").trim_start_matches("www.").trim_end_matches('/').to_owned()
}

/// What follows an experiment's figure: "of 500.00 USD · purchase".
pub fn goal(experiment: &ExperimentView) -> String {
    let target = amount(&experiment.progress.target, experiment.unit.as_deref());
    format!("of {target} · {}", experiment.progress.metric.replace('_', " "))
}

/// An experiment's figure, written like its target but without the unit.
pub fn progress(experiment: &ExperimentView) -> String {
    numbers::figure(&experiment.progress.current, experiment.unit.as_deref())
}

pub fn outlook(experiment: &ExperimentView) -> &'static str {
    match (experiment.status, experiment.outlook) {
        (Status::Running, Some(Outlook::OnPace)) => "On pace",
        (Status::Running, Some(Outlook::Behind)) => "Behind pace",
        (Status::Running, _) => "Just started",
        (Status::Met, _) => "Met",
        (Status::Missed, _) => "Missed",
        (Status::Cancelled, _) => "Cancelled",
    }
}
