//! Telling people and their programs what happened in a project: where messages go, when, and in what words.

pub mod calendar;
pub mod chat;
pub mod daily;
pub mod destination;
pub mod health;
pub mod message;
pub mod outbox;
pub mod position;
pub mod webhook;
pub mod wording;

use std::collections::BTreeSet;
use std::str::FromStr;

use chrono_tz::Tz;
use serde::{Deserialize, Serialize};

use self::daily::DigestLog;
use self::destination::Destination;
use self::health::{Failure, Health};
use self::outbox::{Draft, Heading, List, ListName, Mention, Outbox};
use self::position::Position;
use crate::domain::access::credential::Credential;
use crate::domain::access::email::Email;
use crate::domain::access::workspace::Project;
use crate::domain::digest::{self, digest};
use crate::domain::ids::{KeyId, ProjectId, TargetId};
use crate::domain::time::Time;
use crate::error::Error;

/// One project may have this many targets.
pub const MAX_TARGETS: usize = 10;

/// One place that a project's notifications go to. It holds a secret, and so is in no export.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub id: TargetId,
    pub version: u32,
    pub project: ProjectId,
    pub destination: Destination,
    pub topics: BTreeSet<Topic>,
    pub maker: Maker,
    pub created_at: Time,
    /// How far the project's actions have been looked through for it.
    pub in_actions: Position,
    /// The same for the inbox.
    pub in_inbox: Position,
    pub digests: DigestLog,
    pub outbox: Outbox,
    pub health: Health,
}

/// What a message is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Digest,
    Reply,
    Outcome,
    Match,
    /// Sent only when someone asks for it.
    Test,
}

/// Who set up a target or a calendar address.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Maker {
    /// `None` for the operator.
    pub key: Option<KeyId>,
    pub name: String,
}

/// A target or a calendar address. Each lets a project's records out with no API key, so it ends with its maker.
#[derive(Clone, Debug)]
pub struct Outlet {
    pub id: String,
    pub project: ProjectId,
    /// What people know it by. It holds no secret.
    pub label: String,
    /// Whom it mails.
    pub email: Option<Email>,
    pub maker: Maker,
}

impl Target {
    /// It will be told only of what happens from `now` on.
    pub fn new(
        id: TargetId,
        project: ProjectId,
        destination: Destination,
        topics: BTreeSet<Topic>,
        maker: Maker,
        now: Time,
    ) -> Self {
        Self {
            id,
            version: 0,
            project,
            destination,
            topics,
            maker,
            created_at: now,
            in_actions: Position::at(now),
            in_inbox: Position::at(now),
            digests: DigestLog::default(),
            outbox: Outbox::default(),
            health: Health::default(),
        }
    }

    pub fn wants(&self, topic: Topic) -> bool {
        self.topics.contains(&topic)
    }

    /// `subject` tells the message from the target's others on this topic.
    pub fn message_id(&self, topic: Topic, subject: &str) -> String {
        format!("msg_{}", digest(&[&self.id.0, topic.name(), subject], digest::FULL))
    }

    /// Puts replies, outcomes or matches in the outbox, if it wants them. A program gets them all, in as many messages
    /// as that takes. People get one message, which counts those that it leaves out.
    pub fn announce(&mut self, topic: Topic, mentions: Vec<Mention>, project: &Project, base_url: &str, now: Time) {
        if !self.wants(topic) || mentions.is_empty() {
            return;
        }
        let name = match topic {
            Topic::Reply => ListName::Replies,
            Topic::Outcome => ListName::Outcomes,
            _ => ListName::Matches,
        };
        let most_rows = self.destination.most_rows();
        let in_one_message = if self.destination.is_a_program() { most_rows } else { mentions.len() };
        for mentions in mentions.chunks(in_one_message) {
            let id = self.message_id(topic, mentions[0].id());
            let heading = Heading::new(id, topic, project, base_url, now);
            self.outbox.add(Draft { heading, lists: vec![List::cut(name, mentions.to_vec(), most_rows)] }, now);
        }
    }

    /// Leaves untold all that was recorded before `now`.
    pub fn skip_to(&mut self, now: Time) {
        self.in_actions = Position::at(now);
        self.in_inbox = Position::at(now);
    }

    /// Notes how a try to send the message with this id ended.
    pub fn note_attempt(&mut self, message_id: &str, result: &Result<(), Failure>, now: Time) {
        match result {
            Ok(()) => {
                if self.health.is_gone {
                    self.skip_to(now);
                }
                if self.health.failures > 0 {
                    self.outbox.retry_all(now);
                }
                self.outbox.remove(message_id);
                self.health.note_delivery(now);
            }
            Err(failure) => {
                self.health.note_failure(failure, now);
                self.health.given_up += self.outbox.note_failure(message_id, failure, now);
            }
        }
    }

    /// When there may be something to send. `None` if there never will be.
    pub fn next_look(&self, zone: Tz, now: Time) -> Option<Time> {
        if self.health.is_gone {
            return None;
        }
        if self.topics.iter().any(|topic| *topic != Topic::Digest) {
            return Some(now);
        }
        let next_digest = self.digests.next_at(zone, now);
        Some(self.outbox.next_try().map_or(next_digest, |next_try| next_try.min(next_digest)))
    }

    pub fn outlet(&self) -> Outlet {
        let label = format!("notifications to {}", self.destination.shown());
        let email = self.destination.email().cloned();
        Outlet { id: self.id.0.clone(), project: self.project.clone(), label, email, maker: self.maker.clone() }
    }
}

impl Topic {
    /// Those that a target can ask for.
    pub const CHOICES: [Self; 4] = [Self::Digest, Self::Reply, Self::Outcome, Self::Match];

    pub fn name(self) -> &'static str {
        match self {
            Self::Digest => "digest",
            Self::Reply => "reply",
            Self::Outcome => "outcome",
            Self::Match => "match",
            Self::Test => "test",
        }
    }
}

impl FromStr for Topic {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let known = Self::CHOICES.into_iter().find(|topic| topic.name().eq_ignore_ascii_case(text.trim()));
        known.ok_or_else(|| Error::invalid_input("on", "takes digest, reply, outcome and match"))
    }
}

impl Maker {
    /// With no credential, it is the operator.
    pub fn of(credential: Option<&Credential>) -> Self {
        Self {
            key: credential.map(|credential| credential.id.clone()),
            name: credential.map_or_else(|| "operator".into(), Credential::signature),
        }
    }
}
