//! What `track` takes, and which arguments go with which job.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::arguments::types::{Decimal, NextFollowup};
use crate::domain::ids::{ExperimentId, LinkCode, OpportunityId};
use crate::domain::place::Place;
use crate::domain::receipt::Marks;
use crate::domain::text::folded;
use crate::domain::time::When;
use crate::error::{Error, Result};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// What to start tracking. Not needed with `id`.
    #[serde(rename = "type")]
    kind: Option<Kind>,
    /// To correct something: an opportunity's or experiment's id, or a link's code.
    #[schemars(length(max = 100))]
    id: Option<String>,
    /// Opportunity: the post or profile. Link: the https address that it leads to.
    #[schemars(length(max = 2000))]
    pub url: Option<String>,
    /// Opportunity: a nickname for someone with no URL.
    #[schemars(length(max = 100))]
    pub contact: Option<String>,
    /// Opportunity or link.
    #[schemars(length(max = 200))]
    pub title: Option<String>,
    /// Opportunity or link: reddit, x, and so on.
    #[schemars(length(max = 100))]
    pub channel: Option<String>,
    /// Opportunity. Only with `id` does it replace an earlier note.
    #[schemars(length(max = 2000))]
    pub note: Option<String>,
    /// Opportunity: when to come back.
    pub next_followup: Option<NextFollowup>,
    /// Opportunity or link: the experiment that it is part of.
    pub experiment_id: Option<ExperimentId>,
    /// Link: the opportunity where it will be posted.
    pub opportunity_id: Option<OpportunityId>,
    /// Experiment: what is being tried.
    #[schemars(length(max = 200))]
    pub name: Option<String>,
    /// Experiment: a stage (contacted, replied, willing_to_talk, converted), clicks, or an outcome type like signup.
    #[schemars(length(max = 60))]
    pub metric: Option<String>,
    /// Experiment: the number to reach.
    #[schemars(extend("minimum" = 0, "maximum" = 1_000_000_000_000_i64))]
    pub target: Option<Decimal>,
    /// Experiment on an outcome type: sums the values in this unit, like usd, and does not count them.
    #[schemars(length(max = 20))]
    pub unit: Option<String>,
    /// Experiment: how long it runs. Default 14.
    #[schemars(extend("minimum" = 0, "maximum" = 3650))]
    pub days: Option<Decimal>,
    /// Experiment: in place of `days`. ISO 8601; a bare date is the end of that day.
    pub deadline: Option<When>,
    /// With `id`: true cancels an experiment or ends a link, for good.
    #[serde(default)]
    pub closed: bool,
    /// New for each call and the same on each retry, so that a retry makes nothing twice.
    #[schemars(length(max = 100))]
    pub idempotency_key: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Opportunity,
    Experiment,
    Link,
}

/// What is tracked.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Thing {
    Opportunity(OpportunityId),
    Experiment(ExperimentId),
    Link(LinkCode),
}

/// A call that differs in one of these is about another thing.
pub const IDENTITY: [&str; 6] = ["type", "id", "url", "contact", "metric", "opportunity_id"];

impl Args {
    /// The thing that is to be corrected. An id shows its type.
    pub fn thing(&self) -> Option<Thing> {
        self.id.clone().map(|id| match (self.kind, id.split_once('_')) {
            (Some(Kind::Opportunity), _) | (None, Some(("opp", _))) => Thing::Opportunity(OpportunityId(id)),
            (Some(Kind::Experiment), _) | (None, Some(("exp", _))) => Thing::Experiment(ExperimentId(id)),
            _ => Thing::Link(LinkCode(id)),
        })
    }

    /// Refuses an argument that the job would otherwise ignore.
    pub fn kind(&self) -> Result<Kind> {
        let corrected = self.thing().as_ref().map(Thing::kind);
        let missing = || Error::invalid_input("type", "is required: opportunity, experiment or link. Or give `id`");
        let kind = corrected.or(self.kind).ok_or_else(missing)?;
        let (job, takes): (_, &[&str]) = match (kind, corrected.is_some()) {
            (Kind::Opportunity, false) => {
                ("A new opportunity", &["url", "contact", "title", "channel", "note", "experiment_id", "next_followup"])
            }
            (Kind::Opportunity, true) => {
                ("A correction of an opportunity", &["title", "channel", "note", "experiment_id", "next_followup"])
            }
            (Kind::Experiment, false) => {
                ("A new experiment", &["name", "metric", "target", "unit", "days", "deadline"])
            }
            (Kind::Experiment, true) => ("A correction of an experiment", &["name", "target", "closed"]),
            (Kind::Link, false) => ("A new link", &["url", "title", "channel", "opportunity_id", "experiment_id"]),
            (Kind::Link, true) => ("A correction of a link", &["closed"]),
        };
        // A client that fills in every field sends `next_followup: null` with everything.
        let is_filler =
            |name| name == "next_followup" && !self.next_followup.as_ref().is_some_and(|it| it.sets_a_time());
        match self
            .given()
            .into_iter()
            .find(|(name, value)| value.is_some() && !takes.contains(name) && !is_filler(*name))
        {
            None => Ok(kind),
            Some((name, _)) => {
                Err(Error::invalid_request(format!("{job} takes no `{name}`, only: {}.", takes.join(", "))))
            }
        }
    }

    pub fn marks(&self, kind: Kind) -> Marks {
        let identity = [("type", Some(serde_json::json!(kind).to_string())), ("id", self.id.clone())];
        let fields = self.given().into_iter().map(|(name, value)| match name {
            "url" if kind == Kind::Opportunity => {
                (name, value.map(|url| Place::parse(&url).map_or(url, |it| it.identity())))
            }
            _ => (name, value),
        });
        Marks::new(self.idempotency_key.as_deref().unwrap_or_default(), fields.chain(identity))
    }

    fn given(&self) -> [(&'static str, Option<String>); 15] {
        [
            ("url", self.url.clone()),
            ("contact", self.contact.as_deref().map(folded)),
            ("title", self.title.clone()),
            ("channel", self.channel.clone()),
            ("note", self.note.clone()),
            ("next_followup", self.next_followup.as_ref().map(|followup| format!("{followup:?}"))),
            ("experiment_id", self.experiment_id.as_ref().map(ToString::to_string)),
            ("opportunity_id", self.opportunity_id.as_ref().map(ToString::to_string)),
            ("name", self.name.clone()),
            ("metric", self.metric.as_deref().map(folded)),
            ("target", self.target.map(|target| target.0.to_string())),
            ("unit", self.unit.clone()),
            ("days", self.days.map(|days| days.0.to_string())),
            ("deadline", self.deadline.map(|when| format!("{when:?}"))),
            ("closed", self.closed.then(String::new)),
        ]
    }
}

impl Thing {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Opportunity(_) => Kind::Opportunity,
            Self::Experiment(_) => Kind::Experiment,
            Self::Link(_) => Kind::Link,
        }
    }

    pub fn id(&self) -> &str {
        match self {
            Self::Opportunity(OpportunityId(id)) | Self::Experiment(ExperimentId(id)) | Self::Link(LinkCode(id)) => id,
        }
    }
}
