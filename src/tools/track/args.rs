//! What `track` takes, and which arguments go with which intent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::arguments::types::{self, Decimal, NextFollowup};
use crate::domain::amount::Amount;
use crate::domain::correction::{Clearable, Patch};
use crate::domain::ids::{ExperimentId, LinkCode, OpportunityId, RecordId, WatchId};
use crate::domain::limits::{
    AuthorName, ChannelName, IdempotencyKey, Nickname, Note, OutcomeType, Text, Title, Unit, owned,
};
use crate::domain::link::tag;
use crate::domain::opportunity::subject::Target;
use crate::domain::place::{Place, channel};
use crate::domain::receipt::{Marks, Receipt};
use crate::domain::text::folded;
use crate::domain::time::When;
use crate::domain::watch::Signal;
use crate::error::{Error, Result};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// Not needed with `id`.
    #[serde(rename = "type")]
    kind: Option<Kind>,
    /// Of the record to correct.
    #[schemars(length(max = 100))]
    id: Option<String>,
    /// Opportunity: the post or profile. Link: its https target. Watch: an RSS, Atom or JSON feed.
    #[schemars(length(max = 2000))]
    pub url: Option<String>,
    /// Opportunity: a nickname for someone with no URL.
    pub contact: Option<Nickname>,
    /// Opportunity or link.
    pub title: Option<Title>,
    /// Opportunity: a profile URL or a handle.
    pub author: Option<AuthorName>,
    /// Opportunity or link: like reddit.
    pub channel: Option<ChannelName>,
    /// Opportunity or action. It replaces one only with `id`.
    pub note: Option<Note>,
    /// Action: corrects it.
    pub summary: Option<Note>,
    /// Opportunity: when to come back.
    pub next_followup: Option<NextFollowup>,
    /// Opportunity or link: joins it.
    pub experiment_id: Option<ExperimentId>,
    /// Link: where it is posted.
    pub opportunity_id: Option<OpportunityId>,
    /// Experiment: what is being tried.
    pub name: Option<Title>,
    /// Experiment: a stage like replied, clicks, or an outcome type like signup.
    pub metric: Option<OutcomeType>,
    /// Experiment: the number to reach.
    #[schemars(extend("minimum" = 0, "maximum" = 1_000_000_000_000_i64))]
    pub target: Option<Decimal>,
    /// Experiment: sums outcomes' values in this unit, like usd.
    pub unit: Option<Unit>,
    /// Experiment: default 14.
    #[schemars(extend("minimum" = 0, "maximum" = 3650))]
    pub days: Option<Decimal>,
    /// Experiment: in place of `days`. ISO 8601.
    pub deadline: Option<When>,
    /// Watch: as in `search_signals`.
    pub query: Option<Text<400>>,
    /// Watch: default all.
    #[serde(default)]
    pub sources: Vec<Signal>,
    /// Watch: drops posts with these words.
    #[serde(default)]
    #[schemars(length(max = 50))]
    pub exclude: Vec<Text<100>>,
    /// Watch: true logs replies to our posts.
    #[serde(default)]
    pub replies: bool,
    /// With `id`: the fields to empty.
    #[serde(default)]
    pub clear: Vec<Clearable>,
    /// With `id`: true ends an experiment, link or watch.
    #[serde(default)]
    closed: bool,
    /// With `id`: true opens it again.
    #[serde(default)]
    reopen: bool,
    /// New for each call, the same on a retry.
    idempotency_key: Option<IdempotencyKey>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Opportunity,
    Experiment,
    Link,
    Watch,
}

/// What a call asks for.
#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    NewOpportunity,
    NewExperiment,
    NewLink,
    NewWatch,
    Correct(RecordId),
}

impl Intent {
    /// What a refusal calls it, the arguments that it takes, and the fields that it can clear.
    fn rules(&self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::NewOpportunity => {
                ("A new opportunity", "url, contact, title, author, channel, note, experiment_id, next_followup", "")
            }
            Self::NewExperiment => ("A new experiment", "name, metric, target, unit, days, deadline", ""),
            Self::NewLink => ("A new link", "url, title, channel, opportunity_id, experiment_id", ""),
            Self::NewWatch => ("A new watch", "query, sources, exclude, url, replies", ""),
            Self::Correct(RecordId::Watch(_)) => ("A correction of a watch", "closed, reopen", ""),
            Self::Correct(RecordId::Opportunity(_)) => (
                "A correction of an opportunity",
                "title, author, channel, note, experiment_id, next_followup, clear",
                "title, author, channel, note",
            ),
            Self::Correct(RecordId::Action(_)) => ("A correction of an action", "summary, note, clear", "note"),
            Self::Correct(RecordId::Experiment(_)) => {
                ("A correction of an experiment", "name, target, closed, reopen", "")
            }
            Self::Correct(RecordId::Link(_)) => (
                "A correction of a link",
                "title, channel, opportunity_id, experiment_id, clear, closed, reopen",
                "title, channel, opportunity_id, experiment_id",
            ),
        }
    }

    /// A sentence to add to the refusal of an argument, if another tool does what was meant.
    fn other_way(&self, argument: &str) -> &'static str {
        match (self, argument) {
            (Self::Correct(RecordId::Opportunity(_)), "closed") => {
                r#" To close it, call `log_action` with `stage: "dropped"`, or `"converted"` if it was won."#
            }
            (Self::Correct(RecordId::Opportunity(_)), "reopen") => {
                " To open it again, call `log_action` with a `stage`."
            }
            (Self::Correct(RecordId::Action(_)), "closed") => " To take it back, call `undo_action`.",
            _ => "",
        }
    }

    /// As receipts hash it, quotes included.
    fn type_mark(&self) -> &'static str {
        match self {
            Self::NewOpportunity | Self::Correct(RecordId::Opportunity(_)) => "\"opportunity\"",
            Self::NewExperiment | Self::Correct(RecordId::Experiment(_)) => "\"experiment\"",
            Self::NewLink | Self::Correct(RecordId::Link(_)) => "\"link\"",
            Self::NewWatch | Self::Correct(RecordId::Watch(_)) => "\"watch\"",
            Self::Correct(RecordId::Action(_)) => "\"action\"",
        }
    }
}

impl Args {
    /// Refuses an argument that the intent would otherwise ignore.
    pub fn intent(&self) -> Result<Intent> {
        let intent = match (&self.id, self.kind) {
            (Some(id), kind) => Intent::Correct(record_id(id, kind)),
            (None, Some(Kind::Opportunity)) => Intent::NewOpportunity,
            (None, Some(Kind::Experiment)) => Intent::NewExperiment,
            (None, Some(Kind::Link)) => Intent::NewLink,
            (None, Some(Kind::Watch)) => Intent::NewWatch,
            (None, None) => {
                return Err(Error::invalid_input(
                    "type",
                    "is required: opportunity, experiment, link or watch. Or give `id`",
                ));
            }
        };
        let (what, takes, clears) = intent.rules();
        let is_among = |list: &str, name: &str| list.split(", ").any(|listed| listed == name);
        // A client that fills in every field sends `next_followup: null` with everything.
        let sets_followup = self.next_followup.as_ref().is_some_and(NextFollowup::sets_a_time);
        let given: Vec<_> = self.given().into_iter().filter_map(|(name, value)| value.map(|_| name)).collect();
        for name in given.iter().filter(|name| **name != "next_followup" || sets_followup) {
            if !is_among(takes, name) {
                let mend = intent.other_way(name);
                return Err(Error::invalid_request(format!("{what} takes no `{name}`, only: {takes}.{mend}")));
            }
        }
        for name in self.clear.iter().map(|field| field.name()) {
            if !is_among(clears, name) {
                return Err(Error::invalid_input("clear", format!("can't take {name} here, only: {clears}")));
            }
            if given.contains(&name) {
                return Err(Error::invalid_request(format!("Give `{name}` or clear it, not both.")));
            }
        }
        if self.closed && self.reopen {
            return Err(Error::invalid_request("Give `closed` or `reopen`, not both."));
        }
        Ok(intent)
    }

    /// The post or profile of a new opportunity.
    pub fn place(&self) -> Result<Option<Place>> {
        self.url.as_deref().map(Place::parse).transpose().map_err(|problem| Error::invalid_input("url", problem))
    }

    pub fn new_opportunity(&self) -> Result<Target> {
        let missing = || Error::invalid_input("url", "or `contact` is required for an opportunity");
        types::target(None, self.place()?.as_ref(), self.contact.as_deref())?.ok_or_else(missing)
    }

    pub fn canonical_channel(&self) -> Option<String> {
        self.channel.as_deref().map(channel::canonical)
    }

    pub fn target_amount(&self) -> Result<Option<Amount>> {
        match self.target.map(|target| target.0) {
            Some(target) if target.is_zero() => Err(Error::invalid_input("target", "must be more than 0")),
            target => Ok(target),
        }
    }

    /// For a correction of an action, an experiment, a link or a watch.
    pub fn patch(&self) -> Result<Patch> {
        Ok(Patch {
            title: owned(&self.title),
            channel: self.canonical_channel(),
            note: owned(&self.note),
            summary: owned(&self.summary),
            name: owned(&self.name),
            target: self.target_amount()?,
            opportunity: self.opportunity_id.clone(),
            experiment: self.experiment_id.clone(),
            closed: (self.closed || self.reopen).then_some(self.closed),
            clear: self.clear.clone(),
        })
    }

    pub fn receipt_id(&self) -> Option<String> {
        self.idempotency_key.as_ref().map(|key| Receipt::id_for("track", key))
    }

    pub fn marks(&self, intent: &Intent) -> Marks {
        let mut fields = self.given();
        if let (Intent::NewOpportunity, Ok(Some(place))) = (intent, self.place()) {
            fields.retain(|(name, _)| *name != "url");
            fields.push(("url", Some(place.identity())));
        }
        fields.push(("type", Some(intent.type_mark().into())));
        fields.push(("id", self.id.clone()));
        Marks::new(self.idempotency_key.as_deref().unwrap_or_default(), fields)
    }

    /// Receipts hash these texts, so the text for an argument must never change.
    fn given(&self) -> Vec<(&'static str, Option<String>)> {
        let cleared: Vec<_> = self.clear.iter().map(|field| field.name()).collect();
        let excluded: Vec<&str> = self.exclude.iter().map(|word| &**word).collect();
        vec![
            ("url", self.url.clone()),
            ("contact", self.contact.as_deref().map(folded)),
            ("title", owned(&self.title)),
            ("author", owned(&self.author)),
            ("channel", owned(&self.channel)),
            ("note", owned(&self.note)),
            ("summary", owned(&self.summary)),
            ("next_followup", self.next_followup.as_ref().map(|followup| format!("{followup:?}"))),
            ("experiment_id", self.experiment_id.as_ref().map(ToString::to_string)),
            ("opportunity_id", self.opportunity_id.as_ref().map(ToString::to_string)),
            ("name", owned(&self.name)),
            ("metric", self.metric.as_deref().map(folded)),
            ("target", self.target.map(|target| target.0.to_string())),
            ("unit", owned(&self.unit)),
            ("days", self.days.map(|days| days.0.to_string())),
            ("deadline", self.deadline.map(|when| format!("{when:?}"))),
            ("query", self.query.as_deref().map(folded)),
            ("sources", (!self.sources.is_empty()).then(|| serde_json::json!(self.sources).to_string())),
            ("exclude", (!excluded.is_empty()).then(|| excluded.join(","))),
            ("replies", self.replies.then(String::new)),
            ("clear", (!cleared.is_empty()).then(|| cleared.join(","))),
            ("closed", self.closed.then(String::new)),
            ("reopen", self.reopen.then(String::new)),
        ]
    }
}

/// An id's prefix shows what it is. Without one, `type` says, so that the refusal names the right kind.
fn record_id(id: &str, kind: Option<Kind>) -> RecordId {
    match (RecordId::parse(id), kind) {
        (RecordId::Link(_), Some(Kind::Opportunity)) => RecordId::Opportunity(OpportunityId(id.into())),
        (RecordId::Link(_), Some(Kind::Experiment)) => RecordId::Experiment(ExperimentId(id.into())),
        (RecordId::Link(_), Some(Kind::Watch)) => RecordId::Watch(WatchId(id.into())),
        (RecordId::Link(_), _) => RecordId::Link(tag::code_in(&LinkCode(id.into()))),
        (id, _) => id,
    }
}
