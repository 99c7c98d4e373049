//! What `log_action` takes.

use chrono_tz::Tz;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;

use crate::calls::arguments::schema::marks;
use crate::calls::arguments::types::{self, Decimal, NextFollowup, WebUrl, mark_customer, mark_stage};
use crate::domain::ids::{ExperimentId, LinkCode, OpportunityId};
use crate::domain::limits::{
    AuthorName, ChannelName, CustomerId, IdempotencyKey, Nickname, Note, OutcomeType, Title, Unit, Variant, owned,
};
use crate::domain::link::tag;
use crate::domain::opportunity::event::{Action, Direction, Outcome};
use crate::domain::opportunity::stage::Stage;
use crate::domain::opportunity::subject::{Subject, Target};
use crate::domain::people::author::Author;
use crate::domain::place::Place;
use crate::domain::place::channel;
use crate::domain::receipt::Receipt;
use crate::domain::time::{LEEWAY, Time, When};
use crate::error::{Error, Result};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// Give at most one of this, url and contact.
    pub opportunity_id: Option<OpportunityId>,
    /// The post or profile. An unknown one is registered.
    pub url: Option<Place>,
    /// A nickname for someone with no URL.
    pub contact: Option<Nickname>,
    /// Used if it has none yet.
    pub title: Option<Title>,
    /// Who wrote the post: a profile URL, u/anna or @anna.
    pub author: Option<AuthorName>,
    /// What was done or seen.
    pub action: ActionArgs,
    /// When it changed, as by a first message.
    #[schemars(extend("enum" = ["discovered", "contacted", "replied", "willing_to_talk", "converted", "dropped", "unchanged"]))]
    #[schemars(transform = mark_stage)]
    stage: Option<String>,
    /// When to come back. Left out, a new stage sets one in 2 or 3 days.
    pub next_followup: Option<NextFollowup>,
    /// Puts it and its opportunity in an experiment.
    pub experiment_id: Option<ExperimentId>,
    /// The short link's code, or a sign-up's `utm_content`.
    #[schemars(length(max = tag::MAX_VALUE))]
    pub link_code: Option<LinkCode>,
    /// A result worth counting.
    pub outcome: Option<OutcomeArgs>,
    /// True when they asked us to stop. It holds for all their threads.
    #[serde(default)]
    pub do_not_contact: bool,
    /// Which opening or approach this was.
    pub variant: Option<Variant>,
    /// Anything worth remembering.
    pub note: Option<Note>,
    /// New for each action, and the same on a retry.
    pub idempotency_key: Option<IdempotencyKey>,
    /// Its receipt is then part of the batch's, and undoing it frees nothing.
    #[serde(skip)]
    pub is_in_batch: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ActionArgs {
    /// One sentence on what happened.
    pub summary: Note,
    /// Like comment, dm, post or email.
    #[schemars(length(max = 50))]
    pub kind: Option<String>,
    /// Give it for every message. out: we wrote. in: they did.
    #[schemars(extend("enum" = ["out", "in", "unknown"]), transform = mark_direction)]
    direction: Option<String>,
    /// Like x or r/freelance. Default: the opportunity's.
    pub channel: Option<ChannelName>,
    /// The permalink of this comment or post.
    pub url: Option<WebUrl>,
    /// ISO 8601. Default: now.
    pub occurred_at: Option<When>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct OutcomeArgs {
    /// Like signup or payment.
    #[serde(rename = "type")]
    pub kind: OutcomeType,
    /// An amount. A refund's is negative.
    #[schemars(extend("minimum" = -1_000_000_000_000_i64, "maximum" = 1_000_000_000_000_i64), transform = mark_value)]
    pub value: Option<Decimal>,
    /// Of the value, like usd.
    pub unit: Option<Unit>,
    /// How it is known.
    pub evidence: Option<Note>,
    /// The user's own id for the buyer, which keeps their first link or opportunity.
    #[schemars(transform = mark_customer)]
    pub customer: Option<CustomerId>,
}

fn mark_direction(schema: &mut Schema) {
    let synonyms = [("inbound", "in"), ("incoming", "in"), ("outbound", "out"), ("outgoing", "out")];
    schema.insert(marks::SYNONYMS.into(), synonyms.into_iter().collect());
}

fn mark_value(schema: &mut Schema) {
    schema.insert(marks::ZERO_COUNTS.into(), true.into());
    schema.insert(marks::HOW_TO_WRITE.into(), "Write it like 1200.5, and give its currency in `outcome.unit`".into());
}

impl Args {
    pub fn target(&self) -> Result<Option<Target>> {
        let named = types::target(self.opportunity_id.as_ref(), self.url.as_ref(), self.contact.as_deref())?;
        if named.is_some() || self.link_code.is_some() {
            return Ok(named);
        }
        // With nothing else named, the call is about the author.
        let Some(author) = &self.author else { return Ok(None) };
        let author = Author::read(author, self.platform());
        Ok(author.map_err(|problem| Error::invalid_input("author", problem))?.map(|author| match author.profile() {
            Some(profile) => Target::Subject(Subject::Place(profile)),
            None => Target::Subject(Subject::Contact(author.name())),
        }))
    }

    /// Where the action took place, for an `author` that is only a handle. Its URL tells more than its channel, such as
    /// which forum it is, but the channel decides if the two disagree.
    pub fn platform(&self) -> Option<&str> {
        let channel = self.action.channel.as_deref();
        let Some(url) = self.action.url.as_ref().map(|url| url.0.as_str()) else { return channel };
        let is_on = |name| Place::parse(url).is_ok_and(|place| place.channel == channel::canonical(name));
        if channel.is_none_or(is_on) { Some(url) } else { channel }
    }

    pub fn direction(&self) -> Option<Direction> {
        match self.action.direction.as_deref()? {
            "out" => Some(Direction::Out),
            "in" => Some(Direction::In),
            _ => None,
        }
    }

    pub fn stage(&self) -> Option<Stage> {
        self.stage.as_ref()?.parse().ok()
    }

    pub fn link_code(&self) -> Option<LinkCode> {
        self.link_code.as_ref().map(tag::code_in)
    }

    pub fn receipt_id(&self) -> Option<String> {
        self.idempotency_key.as_ref().map(|key| Receipt::id_for("log_action", key))
    }

    /// With its times resolved.
    pub fn to_action(&self, zone: Tz, now: Time) -> Result<Action> {
        let occurred_at = self.action.occurred_at.unwrap_or(When::Exact(now)).as_occurrence(zone, now);
        if occurred_at > now + LEEWAY {
            let problem = "is more than a day ahead. Log what has happened, and plan the rest with `next_followup`";
            return Err(Error::invalid_input("action.occurred_at", problem));
        }
        Ok(Action {
            kind: self.action.kind.clone().unwrap_or_else(|| "action".into()),
            summary: self.action.summary.to_string(),
            channel: self.action.channel.as_deref().map(channel::canonical),
            url: self.action.url.as_ref().map(|url| url.0.to_string()),
            occurred_at,
            direction: self.direction(),
            title: owned(&self.title),
            community: self.action.channel.as_deref().and_then(channel::subreddit),
            variant: owned(&self.variant),
            do_not_contact: self.do_not_contact,
            stage: self.stage(),
            followup: self.next_followup.as_ref().map(|followup| followup.resolve(zone, now)).transpose()?,
            experiment: self.experiment_id.clone(),
            link: self.link_code(),
            outcome: self.outcome.as_ref().map(|outcome| Outcome {
                kind: outcome.kind.to_string(),
                value: outcome.value.map(|value| value.0),
                unit: owned(&outcome.unit),
                evidence: owned(&outcome.evidence),
                customer: owned(&outcome.customer),
                worth: Default::default(),
            }),
            note: owned(&self.note),
            receipt: self.receipt_id().filter(|_| !self.is_in_batch),
            ..Action::default()
        })
    }
}
