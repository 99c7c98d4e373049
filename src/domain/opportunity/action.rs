//! What one `log_action` records.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::stage::Stage;
use crate::domain::amount::Amount;
use crate::domain::correction::{Amendment, Corrections, Patch};
use crate::domain::experiment::Worth;
use crate::domain::figures::channels::is_built_in;
use crate::domain::ids::{ActionId, ExperimentId, LinkCode, OpportunityId};
use crate::domain::people::author::Author;
use crate::domain::time::Time;

/// Something done or seen, from `log_action`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Action {
    pub kind: String,
    pub summary: String,
    /// The channel as it was when the action was logged.
    pub channel: Option<String>,
    pub channel_source: ChannelSource,
    pub url: Option<String>,
    pub occurred_at: Time,
    pub direction: Option<Direction>,
    /// It is a reply that the watch on replies has logged.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_noticed: bool,
    /// Since when a noticed reply waits for us, or `None` if its thread showed our answer. This is later than the reply
    /// if we have since logged something that did not answer it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waits_from: Option<Time>,
    /// Who wrote the reply at its `url`: the person whom the watch saw or the URL shows, or else a stand-in. They need
    /// not be the post's `author`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub writer: Option<OpportunityId>,
    pub title: Option<String>,
    pub author: Option<Author>,
    /// From a channel that was given as `r/freelance`, or from a spelling of the URL that shows it.
    pub community: Option<String>,
    pub variant: Option<String>,
    pub do_not_contact: bool,
    /// See [`super::state::State::refusers`].
    pub refusers: BTreeSet<OpportunityId>,
    pub stage: Option<Stage>,
    pub followup: Option<Followup>,
    pub experiment: Option<ExperimentId>,
    pub link: Option<LinkCode>,
    pub outcome: Option<Outcome>,
    pub note: Option<String>,
    /// The receipt to free when it is undone.
    pub receipt: Option<String>,
    /// Whether the action changes nothing about its opportunity but the counts. A link can bring in thousands of these,
    /// so they are stored apart, and undo and merge don't read them.
    pub outcome_only: bool,
    pub corrections: Corrections,
    /// The id that its caller was given, if it has moved since. See [`super::event::Body::Moved`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_id: Option<ActionId>,
}

impl Action {
    /// Whether it may be stored as [`Action::outcome_only`] on an opportunity that has, or lacks, a channel.
    pub fn adds_only_an_outcome(&self, has_channel: bool, recorded_at: Time) -> bool {
        let gives_channel = !has_channel && self.own_channel().is_some();
        let shapes_state = self.stage.is_some()
            || self.followup.is_some()
            || self.experiment.is_some()
            || self.title.is_some()
            || self.url.is_some()
            || self.direction.is_some()
            || self.author.is_some()
            || self.community.is_some()
            || self.variant.is_some()
            || self.do_not_contact;
        // Finding the latest outcome-only action relies on none of them being dated after it was recorded.
        self.outcome.is_some() && !gives_channel && !shapes_state && self.occurred_at <= recorded_at
    }

    /// Whether we wrote it. Without a direction, a first contact or a URL that we published shows that.
    pub fn is_ours(&self) -> bool {
        match self.direction {
            Some(direction) => direction == Direction::Out,
            None => self.stage == Some(Stage::Contacted) || self.url.is_some(),
        }
    }

    /// The permalink of what they wrote. A request to stop is theirs even if it has no direction.
    pub fn their_url(&self) -> Option<&str> {
        let is_theirs = self.direction.map_or(self.do_not_contact, |direction| direction == Direction::In);
        self.url.as_deref().filter(|_| is_theirs)
    }

    /// Whose words are at its `url`, as far as that is sure.
    pub fn writers(&self) -> impl Iterator<Item = &OpportunityId> {
        self.writer.iter().chain(self.refusers.iter().filter(|_| self.their_url().is_some()))
    }

    pub fn own_channel(&self) -> Option<&String> {
        self.channel.as_ref().filter(|_| self.channel_source.is_own())
    }

    /// Whether it holds text that was given for its link.
    pub fn copies_links_channel(&self) -> bool {
        let is_links = matches!(self.channel_source, ChannelSource::Link | ChannelSource::Adopted);
        is_links && self.channel.as_deref().is_some_and(|name| !is_built_in(name))
    }

    /// The action after a correction is made, undone or erased.
    pub fn amended(&self, amendment: &Amendment) -> Self {
        let mut new = self.clone();
        let values = Patch { summary: Some(self.summary.clone()), note: self.note.clone(), ..Patch::default() };
        let values = new.corrections.amend(amendment, values);
        Self { summary: values.summary.unwrap_or_default(), note: values.note, ..new }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Out,
    In,
}

impl Direction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Out => "out",
            Self::In => "in",
        }
    }
}

/// Whose channel an action has. Its outcome follows a later correction of that channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChannelSource {
    #[default]
    Own,
    Opportunity,
    Link,
    /// Its link's, which an opportunity that had none took for good. It follows no correction, but goes with the link.
    Adopted,
}

impl ChannelSource {
    pub fn is_own(self) -> bool {
        matches!(self, Self::Own | Self::Adopted)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub kind: String,
    pub value: Option<Amount>,
    pub unit: Option<String>,
    pub evidence: Option<String>,
    /// The user's own id for the buyer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer: Option<String>,
    pub worth: Worth,
}

impl Outcome {
    /// A negative value, such as a refund, lowers the sums and is not counted as one more.
    pub fn takes_back(&self) -> bool {
        self.value.is_some_and(|value| value < Amount::ZERO)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Followup {
    At(Time),
    Clear,
}

impl Followup {
    pub fn time(self) -> Option<Time> {
        match self {
            Self::At(time) => Some(time),
            Self::Clear => None,
        }
    }
}
