//! A record as a page shows it. A form carries a fingerprint of each value, and so when it arrives the console can
//! tell which fields the person edited, and which values someone else has changed in the meantime.

use super::fields::{Fields, fingerprint};
use super::notice::Notice;
use super::paths;
use super::sent::Setback;
use super::words::{self, Calendar};
use crate::calls::views::{ActionView, Brief, ExperimentView, LinkView, OpportunityView};
use crate::domain::experiment::Status;
use crate::domain::opportunity::stage::Stage;
use crate::domain::people::playbook::{About, Content};
use crate::domain::text::excerpt;
use crate::domain::time::Time;
use crate::web::explain;

// The values that no field edits. Every other value has the name of its field.
pub const STAGE: &str = "current_stage";
const FOLLOWUP: &str = "current_followup";
const WAIT: &str = "current_wait";
pub const CLOSED: &str = "closed";

/// What a form guards if it sets a stage or a follow-up. A new stage also sets a follow-up, a follow-up contradicts a
/// stage that has closed since, and either can end the wait of a message that the page did not show.
pub const STANDING: [&str; 3] = [STAGE, FOLLOWUP, WAIT];

/// How much of someone else's text is quoted when a form is refused for it.
const LONGEST_QUOTE: usize = 2000;

pub struct Snapshot {
    pub id: String,
    pub name: String,
    pub path: String,
    values: Vec<(&'static str, Value)>,
}

enum Value {
    Text(String),
    /// The id of another record.
    Reference(String),
    Stage(Stage),
    Followup(Option<Time>),
    /// Since when a message of theirs waits for our answer.
    Wait(Option<Time>),
    Closed(bool),
    OffLimits(bool),
}

impl Snapshot {
    /// Only where an opportunity stands, which is all that a list shows.
    pub fn of_standing(brief: &Brief) -> Self {
        let followup = brief.next_followup_at.map(|due| due.0);
        let wait = brief.unanswered_since.map(|since| since.0);
        Self {
            id: brief.named.id.to_string(),
            name: words::opportunity(&brief.named),
            path: paths::opportunity(&brief.named.id),
            values: vec![
                (STAGE, Value::Stage(brief.stage)),
                (FOLLOWUP, Value::Followup(followup)),
                (WAIT, Value::Wait(wait)),
            ],
        }
    }

    pub fn of_opportunity(opportunity: &OpportunityView) -> Self {
        let brief = &opportunity.brief;
        let mut snapshot = Self::of_standing(brief);
        snapshot.values.extend([
            ("title", Value::line(brief.named.title.as_deref())),
            ("author", Value::line(brief.author.as_deref())),
            ("channel", Value::line(brief.channel.as_deref())),
            ("note", Value::lines(opportunity.note.as_deref())),
        ]);
        snapshot
    }

    pub fn of_action(action: &ActionView) -> Self {
        Self {
            id: action.id.to_string(),
            name: action.summary.clone(),
            path: paths::action(&action.id),
            values: vec![
                ("summary", Value::lines(Some(&action.summary))),
                ("note", Value::lines(action.note.as_deref())),
            ],
        }
    }

    pub fn of_experiment(experiment: &ExperimentView) -> Self {
        let target = words::amount(&experiment.progress.target, None).replace(',', "");
        Self {
            id: experiment.progress.id.to_string(),
            name: experiment.name.clone(),
            path: paths::experiment(&experiment.progress.id),
            values: vec![
                ("name", Value::line(Some(&experiment.name))),
                ("target", Value::Text(target)),
                (CLOSED, Value::Closed(experiment.status == Status::Cancelled)),
            ],
        }
    }

    pub fn of_link(link: &LinkView) -> Self {
        Self {
            id: link.code.to_string(),
            name: words::link(link),
            path: paths::link(&link.code),
            values: vec![
                ("title", Value::line(link.title.as_deref())),
                ("channel", Value::line(link.channel.as_deref())),
                ("opportunity_id", Value::reference(link.opportunity_id.as_ref())),
                ("experiment_id", Value::reference(link.experiment_id.as_ref())),
                (CLOSED, Value::Closed(link.closed)),
            ],
        }
    }

    pub fn of_note(about: &About, content: &Content) -> Self {
        let weekly_limit = content.max_per_week.map(|most| most.to_string()).unwrap_or_default();
        Self {
            id: about.key(),
            name: about.name().to_owned(),
            path: paths::note(about),
            values: vec![
                ("text", Value::lines(content.text.as_deref())),
                ("off_limits", Value::OffLimits(content.off_limits)),
                ("max_per_week", Value::Text(weekly_limit)),
            ],
        }
    }

    /// A notice that names this record.
    pub fn notice(&self, headline: &str) -> Notice {
        Notice::new(headline, &self.name).linking(&self.path)
    }

    /// For a form that was sent with no field edited.
    pub fn nothing_to_save(&self) -> Notice {
        self.notice("Nothing to save").saying("No field was edited.")
    }

    /// Turns a form back because of `changes`, which are from [`Self::changes_since`].
    pub fn stale(&self, changes: Vec<String>) -> Setback {
        Setback::Stale(Box::new(Notice { hints: changes, ..self.notice("Nothing was recorded") }))
    }

    /// What the field with this name holds before anyone edits it.
    pub fn initial(&self, name: &str) -> Option<&str> {
        match self.values.iter().find(|(own, _)| *own == name) {
            Some((_, Value::Text(text) | Value::Reference(text))) => Some(text),
            Some((_, Value::OffLimits(is_set))) => Some(as_choice(*is_set)),
            _ => None,
        }
    }

    pub fn fingerprints(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.values.iter().map(|(name, value)| (*name, value.fingerprint()))
    }

    /// A sentence for each of the `guarded` values that is no longer what the form's page showed.
    pub fn changes_since(&self, form: &Fields, guarded: &[&str], calendar: &Calendar) -> Vec<String> {
        let mut changes = Vec::new();
        for (name, value) in self.values.iter().filter(|(name, _)| guarded.contains(name)) {
            if form.seen(name).is_some_and(|seen| seen != value.fingerprint()) {
                changes.push(value.described(name, calendar));
            }
        }
        changes
    }
}

impl Value {
    /// A field of one line drops line breaks, which must not look like an edit.
    fn line(text: Option<&str>) -> Self {
        Self::Text(text.unwrap_or_default().replace(['\r', '\n'], " "))
    }

    fn lines(text: Option<&str>) -> Self {
        Self::Text(text.unwrap_or_default().to_owned())
    }

    fn reference(id: Option<&impl ToString>) -> Self {
        Self::Reference(id.map(ToString::to_string).unwrap_or_default())
    }

    fn fingerprint(&self) -> String {
        match self {
            Self::Text(text) | Self::Reference(text) => fingerprint(text),
            Self::Stage(stage) => fingerprint(stage.name()),
            Self::Followup(time) | Self::Wait(time) => fingerprint(&format!("{time:?}")),
            Self::OffLimits(is_set) => fingerprint(as_choice(*is_set)),
            Self::Closed(is_closed) => fingerprint(&is_closed.to_string()),
        }
    }

    fn described(&self, name: &str, calendar: &Calendar) -> String {
        let label = explain::label(name);
        match self {
            Self::Text(text) | Self::Reference(text) if text.is_empty() => format!("“{label}” is now empty."),
            Self::Text(text) => format!("“{label}” is now: {}", excerpt(text, LONGEST_QUOTE)),
            Self::Reference(_) => format!("“{label}” is now another one."),
            Self::Stage(stage) => format!("Its stage is now {}.", words::stage(*stage)),
            Self::Followup(Some(due)) => format!("Its follow-up is now {}.", calendar.moment_in_sentence(*due)),
            Self::Followup(None) => "It has no follow-up now.".into(),
            Self::Wait(Some(_)) => "They have written, and wait for our answer.".into(),
            Self::Wait(None) => "No message of theirs waits for an answer now.".into(),
            Self::OffLimits(true) => "It is off limits now.".into(),
            Self::OffLimits(false) => "It is no longer off limits.".into(),
            Self::Closed(true) => "It has been ended.".into(),
            Self::Closed(false) => "It has been reopened.".into(),
        }
    }
}

/// What a field holds for yes and for no.
fn as_choice(is_set: bool) -> &'static str {
    if is_set { "true" } else { "" }
}
