//! Records as results show them.

use chrono::SecondsFormat;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Number, Value, json};

use crate::domain::access::workspace::Project;
use crate::domain::amount;
use crate::domain::correction::{Corrections, Patch};
use crate::domain::experiment::pace::{Outlook, Pace};
use crate::domain::experiment::{Experiment, Scoreboard, Status};
use crate::domain::figures::Attribution;
use crate::domain::figures::money::Money;
use crate::domain::ids::{ActionId, ExperimentId, LinkCode, OpportunityId, ProjectId, RecordId};
use crate::domain::link::{LinkWithClicks, tag};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Body, Direction, Event};
use crate::domain::opportunity::stage::Stage;
use crate::domain::people::playbook::Note;
use crate::domain::text::excerpt;
use crate::domain::time::Time;

// Always in UTC, with milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
pub struct Stamp(#[schemars(with = "String")] pub Time);

impl Serialize for Stamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0.to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ProjectRef {
    pub id: ProjectId,
    pub slug: String,
}

impl ProjectRef {
    pub fn of(project: &Project) -> Self {
        Self { id: project.id.clone(), slug: project.slug.clone() }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ProjectView {
    pub id: ProjectId,
    pub slug: String,
    pub timezone: &'static str,
    /// Whether calls that name no project go to it.
    pub default: bool,
}

impl ProjectView {
    pub fn of(project: &Project, default: &ProjectId) -> Self {
        let Project { id, slug, timezone, .. } = project;
        Self { id: id.clone(), slug: slug.clone(), timezone: timezone.name(), default: id == default }
    }
}

/// Enough to know an opportunity by.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Named {
    pub id: OpportunityId,
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contact: Option<String>,
    pub title: Option<String>,
}

impl Named {
    pub fn of(opportunity: &Opportunity) -> Self {
        let Opportunity { id, url, contact, state, .. } = opportunity;
        Self { id: id.clone(), url: url.clone(), contact: contact.clone(), title: state.title.clone() }
    }
}

/// Enough to act on an opportunity.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Brief {
    #[serde(flatten)]
    pub named: Named,
    /// A handle or a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    pub channel: Option<String>,
    pub community: Option<String>,
    pub stage: Stage,
    pub next_followup_at: Option<Stamp>,
    /// Set while a message of theirs waits for our answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unanswered_since: Option<Stamp>,
    /// Set if its person asked us to stop.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub do_not_contact: bool,
    pub last_action: Option<LastAction>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LastAction {
    pub id: ActionId,
    pub kind: String,
    /// Its first 100 characters.
    pub summary: String,
    pub occurred_at: Stamp,
}

impl Brief {
    pub fn of(opportunity: &Opportunity) -> Self {
        let state = &opportunity.state;
        Self {
            named: Named::of(opportunity),
            author: opportunity.author().map(|author| author.name()),
            channel: state.channel.clone(),
            community: opportunity.community(),
            stage: state.stage,
            next_followup_at: opportunity.followup().map(Stamp),
            unanswered_since: opportunity.unanswered_since().map(Stamp),
            do_not_contact: opportunity.is_do_not_contact(),
            last_action: state.last_action.clone().map(|last| LastAction {
                id: last.id,
                kind: last.kind,
                summary: last.summary,
                occurred_at: Stamp(last.occurred_at),
            }),
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OpportunityView {
    #[serde(flatten)]
    pub brief: Brief,
    /// The number of actions on it.
    pub events: u32,
    /// Of its last action, or the last contact that a sheet gave.
    pub last_action_at: Option<Stamp>,
    pub note: Option<String>,
    pub variant: Option<String>,
    pub experiment_ids: Vec<ExperimentId>,
    /// The sum of its outcomes in each currency.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub revenue: Vec<Money>,
    pub created_at: Stamp,
    /// Whether it counted in the experiment that was asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counted: Option<bool>,
    /// As it was read. The console makes its changes conditional on it.
    #[serde(skip)]
    pub version: u32,
}

impl OpportunityView {
    pub fn of(opportunity: &Opportunity) -> Self {
        let state = &opportunity.state;
        Self {
            brief: Brief::of(opportunity),
            events: state.counts.actions,
            last_action_at: state.last_action.as_ref().map(|last| last.occurred_at).max(state.last_contact).map(Stamp),
            note: state.note.clone(),
            variant: state.variant.clone(),
            experiment_ids: state.experiments.keys().cloned().collect(),
            revenue: Money::list(&state.counts.revenue),
            created_at: Stamp(opportunity.created_at),
            counted: None,
            version: opportunity.version,
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ActionView {
    pub id: ActionId,
    pub opportunity_id: Option<OpportunityId>,
    pub kind: String,
    pub summary: String,
    pub channel: Option<String>,
    pub url: Option<String>,
    pub occurred_at: Stamp,
    pub recorded_at: Stamp,
    pub direction: Option<Direction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// Set if it recorded their request to stop.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub do_not_contact: bool,
    /// The stage that the call gave.
    pub stage: Option<Stage>,
    pub experiment_id: Option<ExperimentId>,
    pub link_code: Option<LinkCode>,
    pub outcome: Option<OutcomeView>,
    pub note: Option<String>,
    /// The name of the credential that wrote it.
    pub credential: String,
    pub undone: bool,
    /// The latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<CorrectionView>,
    /// As it was read. The console makes its changes conditional on it.
    #[serde(skip)]
    pub version: u32,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OutcomeView {
    #[serde(rename = "type")]
    pub kind: String,
    pub value: Option<Number>,
    pub unit: Option<String>,
    pub evidence: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer: Option<String>,
    pub attribution: Attribution,
}

impl ActionView {
    /// `None` for an edit or a merge.
    pub fn of(event: &Event) -> Option<Self> {
        let action = event.action()?.clone();
        Some(Self {
            id: action.first_id.unwrap_or_else(|| event.id.clone()),
            opportunity_id: event.id.opportunity(),
            kind: action.kind,
            summary: action.summary,
            channel: action.channel,
            url: action.url,
            occurred_at: Stamp(action.occurred_at),
            recorded_at: Stamp(event.at),
            direction: action.direction,
            author: action.author.map(|author| author.name()),
            variant: action.variant,
            do_not_contact: action.do_not_contact,
            stage: action.stage,
            experiment_id: action.experiment,
            link_code: action.link,
            outcome: action.outcome.map(|outcome| OutcomeView {
                kind: outcome.kind,
                value: outcome.value.map(amount::to_json),
                unit: outcome.unit,
                evidence: outcome.evidence,
                customer: outcome.customer,
                attribution: event.attribution(),
            }),
            note: action.note,
            credential: event.by.clone(),
            undone: event.undone,
            corrections: CorrectionView::list(&RecordId::Action(event.id.clone()), &action.corrections),
            version: event.version,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Progress {
    pub id: ExperimentId,
    pub metric: String,
    pub current: Number,
    pub target: Number,
    pub deadline_at: Stamp,
}

impl Progress {
    pub fn of(experiment: &Experiment, scoreboard: &Scoreboard) -> Self {
        Self {
            id: experiment.id.clone(),
            metric: experiment.metric.name().to_owned(),
            current: amount::to_json(scoreboard.current(experiment)),
            target: amount::to_json(experiment.target),
            deadline_at: Stamp(experiment.deadline),
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ExperimentView {
    #[serde(flatten)]
    pub progress: Progress,
    pub name: String,
    pub unit: Option<String>,
    pub status: Status,
    pub created_at: Stamp,
    /// Per day from now, to meet the target. Null unless it is running.
    pub pace_needed: Option<f64>,
    /// Per day.
    pub pace_so_far: f64,
    /// Null unless it is running.
    pub outlook: Option<Outlook>,
    /// The latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<CorrectionView>,
    /// As it was read. The console makes its changes conditional on it.
    #[serde(skip)]
    pub version: u32,
}

impl ExperimentView {
    pub fn of(experiment: &Experiment, scoreboard: &Scoreboard, now: Time) -> Self {
        let status = scoreboard.status(experiment, now);
        let pace = Pace::of(experiment, scoreboard.current(experiment), status, now);
        Self {
            progress: Progress::of(experiment, scoreboard),
            name: experiment.name.clone(),
            unit: experiment.metric.unit().map(str::to_owned),
            status,
            created_at: Stamp(experiment.created_at),
            pace_needed: pace.needed,
            pace_so_far: pace.so_far,
            outlook: pace.outlook,
            corrections: CorrectionView::list(&RecordId::Experiment(experiment.id.clone()), &experiment.corrections),
            version: experiment.version,
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LinkView {
    pub code: LinkCode,
    pub short_url: String,
    /// Where the short link leads.
    pub tagged_url: String,
    pub url: String,
    pub title: Option<String>,
    pub channel: Option<String>,
    pub opportunity_id: Option<OpportunityId>,
    pub experiment_id: Option<ExperimentId>,
    pub clicks: u64,
    pub bot_clicks: u64,
    pub outcomes: u32,
    pub closed: bool,
    pub created_at: Stamp,
    /// The latest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<CorrectionView>,
    /// As it was read. The console makes its changes conditional on it.
    #[serde(skip)]
    pub version: u32,
}

impl LinkView {
    pub fn of(LinkWithClicks { link, clicks }: &LinkWithClicks, base_url: &str) -> Self {
        let credit = link.credit();
        Self {
            code: link.code.clone(),
            short_url: format!("{base_url}/l/{}", link.code),
            tagged_url: tag::tagged(&link.url, &link.code.0),
            url: link.url.clone(),
            title: link.title.clone(),
            channel: credit.channel,
            opportunity_id: credit.opportunity,
            experiment_id: credit.experiment,
            clicks: clicks.people,
            bot_clicks: clicks.bots,
            outcomes: link.uses.outcomes,
            closed: link.closed,
            created_at: Stamp(link.created_at),
            corrections: CorrectionView::list(&RecordId::Link(link.code.clone()), &link.corrections),
            version: link.version,
        }
    }
}

/// What one call of `track`, or one row of a sheet, set.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CorrectionView {
    /// For `undo_action` and `forget`.
    pub action_id: ActionId,
    pub recorded_at: Stamp,
    /// The name of the credential that made it.
    pub credential: String,
    pub undone: bool,
    /// Each field with its new value, of which text shows 100 characters. A field that was cleared is null.
    pub changes: Map<String, Value>,
}

impl CorrectionView {
    /// `None` for an action or a merge.
    pub fn of_edit(event: &Event) -> Option<Self> {
        let Body::Edit(edit) = &event.body else { return None };
        let mut changes = changes(&Patch {
            title: edit.title.clone(),
            channel: edit.channel.clone(),
            note: edit.note.clone(),
            experiment: edit.experiment.clone(),
            clear: edit.clear.clone(),
            ..Patch::default()
        });
        changes.extend(edit.author.as_ref().map(|author| ("author".into(), json!(author.name()))));
        if edit.do_not_contact || edit.lifts_refusal {
            changes.insert("do_not_contact".into(), edit.do_not_contact.into());
        }
        changes.extend(edit.stage.map(|stage| ("stage".into(), json!(stage))));
        changes.extend(edit.followup.map(|followup| ("next_followup_at".into(), json!(followup.time().map(Stamp)))));
        Some(Self {
            action_id: event.id.clone(),
            recorded_at: Stamp(event.at),
            credential: event.by.clone(),
            undone: event.undone,
            changes,
        })
    }

    fn list(record: &RecordId, corrections: &Corrections) -> Vec<Self> {
        let views = corrections.kept.iter().rev().map(|correction| Self {
            action_id: record.correction(correction.number),
            recorded_at: Stamp(correction.at),
            credential: correction.by.clone(),
            undone: correction.undone,
            changes: changes(&correction.patch),
        });
        views.collect()
    }
}

/// By the names that `track` takes.
fn changes(patch: &Patch) -> Map<String, Value> {
    let text = |text: &Option<String>| json!(text.as_deref().map(|text| excerpt(text, 100)));
    let fields = [
        ("title", text(&patch.title)),
        ("channel", text(&patch.channel)),
        ("note", text(&patch.note)),
        ("summary", text(&patch.summary)),
        ("name", text(&patch.name)),
        ("target", json!(patch.target.map(amount::to_json))),
        ("opportunity_id", json!(patch.opportunity)),
        ("experiment_id", json!(patch.experiment)),
        ("closed", json!(patch.closed)),
    ];
    let given = fields.into_iter().filter(|(_, value)| !value.is_null());
    let cleared = patch.clear.iter().map(|field| (field.name(), Value::Null));
    given.chain(cleared).map(|(name, value)| (name.to_owned(), value)).collect()
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct NoteView {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub community: Option<String>,
    pub text: Option<String>,
    /// Only for a community.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub off_limits: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_per_week: Option<u32>,
    /// The name of the credential that wrote it.
    pub by: String,
    pub written_at: Stamp,
}

impl NoteView {
    pub fn of(note: &Note) -> Self {
        Self {
            topic: note.about.topic().map(str::to_owned),
            community: note.about.community().map(str::to_owned),
            text: note.content.text.clone(),
            off_limits: note.about.community().map(|_| note.content.off_limits),
            max_per_week: note.content.max_per_week,
            by: note.by.clone(),
            written_at: Stamp(note.at),
        }
    }
}
