//! Setting up a project's notifications and calendar addresses.

use std::collections::BTreeSet;

use chrono::TimeDelta;
use futures_util::future::try_join;

use super::{members, random_id};
use crate::app::App;
use crate::domain::access::credential::{Credential, SECRET_WIDTH, Scope};
use crate::domain::access::email::Email;
use crate::domain::access::workspace::Project;
use crate::domain::digest::digest;
use crate::domain::ids::{RANDOM_WIDTH, TargetId, WorkspaceId};
use crate::domain::notification::calendar::CalendarAddress;
use crate::domain::notification::destination::{Destination, UrlKind};
use crate::domain::notification::health::Failure;
use crate::domain::notification::message::Message;
use crate::domain::notification::outbox::Heading;
use crate::domain::notification::{MAX_TARGETS, Maker, Outlet, Target, Topic, webhook};
use crate::error::{Code, Error, Result};
use crate::random;

/// How many test messages the admins of one project may send.
const TESTS_AN_HOUR: u32 = 20;
/// The second click of a double click gets the only answer that is seen, so it must show the secret too.
const SECRET_SHOWN_FOR: TimeDelta = TimeDelta::seconds(30);

/// One project's notifications, in the hands of someone who may manage them.
pub struct Notifications<'a> {
    pub app: &'a App,
    pub workspace: &'a WorkspaceId,
    pub project: &'a Project,
    /// `None` for the operator.
    pub admin: Option<&'a Credential>,
}

/// Each list has the oldest first.
pub struct Outlets {
    pub targets: Vec<Target>,
    pub calendars: Vec<CalendarAddress>,
}

pub struct NewTarget<'a> {
    /// A URL or an e-mail address.
    pub address: &'a str,
    pub kind: Option<UrlKind>,
    pub topics: BTreeSet<Topic>,
    /// Calls with the same idempotency key make one target.
    pub idempotency_key: Option<String>,
}

pub struct AddedTarget {
    pub target: Target,
    /// The signing secret of a webhook. This is the only time that it is shown.
    pub secret: Option<String>,
}

impl Notifications<'_> {
    pub async fn list(&self) -> Result<Outlets> {
        let calendars = self.app.store.calendars(self.workspace, &self.project.id);
        let (targets, calendars) = try_join(self.targets(), calendars).await?;
        Ok(Outlets { targets, calendars })
    }

    async fn targets(&self) -> Result<Vec<Target>> {
        self.app.store.targets(self.workspace, &self.project.id).await
    }

    pub async fn add(&self, new: NewTarget<'_>) -> Result<AddedTarget> {
        if new.topics.is_empty() {
            return Err(Error::invalid_request("Choose at least one thing to be told of."));
        }
        let destination = self.destination(new.address.trim(), new.kind).await?;
        let id = match &new.idempotency_key {
            Some(key) => format!("ntf_{}", digest(&[&self.project.id.0, key], RANDOM_WIDTH)),
            None => random_id("ntf"),
        };
        let now = self.app.now();
        let maker = Maker::of(self.admin);
        let target = Target::new(TargetId(id), self.project.id.clone(), destination, new.topics, maker, now);
        let has_room = |all: &[Target]| all.iter().filter(|other| other.id != target.id).count() < MAX_TARGETS;
        let full = || Error::invalid_request(format!("A project has at most {MAX_TARGETS} targets. Remove one first."));
        if !has_room(&self.targets().await?) {
            return Err(full());
        }
        self.app.store.add_target(self.workspace, &target).await?;
        // Another may have been added at the same moment.
        if !has_room(&self.targets().await?) {
            self.app.store.remove_outlet(self.workspace, &target.outlet()).await?;
            return Err(full());
        }
        self.confirm(&target.outlet()).await?;

        let target = self.find(&target.id.0).await?;
        let secret = match &target.destination {
            Destination::Webhook { signing_key, .. } if now - target.created_at < SECRET_SHOWN_FOR => {
                Some(webhook::secret(signing_key))
            }
            _ => None,
        };
        Ok(AddedTarget { target, secret })
    }

    async fn destination(&self, address: &str, kind: Option<UrlKind>) -> Result<Destination> {
        if address.contains('/') || !address.contains('@') {
            return Destination::of_url(address, kind, random::text(SECRET_WIDTH), self.app.outbound.guard);
        }
        if kind.is_some() {
            return Err(Error::invalid_input("kind", "is for a URL, and this target is an e-mail address"));
        }
        if self.app.mailer.is_none() {
            return Err(Error::invalid_request("This server sends no mail. Its operator can set GROWTHLOG_SMTP_URL."));
        }
        let address: Email = address.parse()?;
        if !self.may_mail(&address).await? {
            return Err(not_a_member());
        }
        Ok(Destination::Email { address })
    }

    /// An admin may be a stranger to the operator, and must not be able to send mail to just anyone.
    async fn may_mail(&self, address: &Email) -> Result<bool> {
        Ok(self.admin.is_none() || members::is_member(self.app, self.workspace, address.as_str()).await?)
    }

    /// Follows the storing of an outlet. If its maker is being revoked or its member removed at this very moment,
    /// either that finds the outlet, or this finds them gone.
    async fn confirm(&self, outlet: &Outlet) -> Result<()> {
        let Some(admin) = self.admin else { return Ok(()) };
        let maker = self.app.store.credential(self.workspace, &admin.id).await?;
        let refusal = match &outlet.email {
            _ if !maker.is_some_and(|maker| maker.revoked_at.is_none() && maker.scope == Scope::Admin) => {
                Error::unauthorized()
            }
            Some(address) if !self.may_mail(address).await? => not_a_member(),
            _ => return Ok(()),
        };
        self.app.store.remove_outlet(self.workspace, outlet).await?;
        Err(refusal)
    }

    async fn find(&self, id: &str) -> Result<Target> {
        let found = self.targets().await?.into_iter().find(|target| target.id.0 == id);
        found.ok_or_else(|| Error::new(404, Code::InvalidRequest, "This project has no target with that id."))
    }

    /// What was waiting for it is not sent.
    pub async fn remove(&self, id: &str) -> Result<Target> {
        let target = self.find(id).await?;
        self.app.store.remove_outlet(self.workspace, &target.outlet()).await?;
        Ok(target)
    }

    /// Sends one message now, with no retry. The result counts in the target's health.
    pub async fn test(&self, id: &str, base_url: &str) -> Result<(Target, Result<(), Failure>)> {
        let target = self.find(id).await?;
        let store = &self.app.store;
        let now = self.app.now();
        let (hour, seconds_past) = (now.timestamp() / 3600, now.timestamp() % 3600);
        if self.admin.is_some()
            && !store.take_use(self.workspace, &self.project.id, "test", hour, TESTS_AN_HOUR).await?
        {
            let message = format!("A project can send {TESTS_AN_HOUR} tests an hour. Try again later.");
            return Err(Error::new(429, Code::RateLimited, message).with("retry_after_seconds", 3600 - seconds_past));
        }
        let heading = Heading::new(random_id("msg"), Topic::Test, self.project, base_url, now);
        let message = Message { heading, lists: Vec::new() };
        let result = self.app.courier().deliver(&message, &target.destination).await;
        let note = |target: &mut Target| target.note_attempt(&message.heading.id, &result, now);
        store.update_target(self.workspace, &target, note).await?;
        if result.is_ok() && target.health.failures > 0 {
            // Its job may have ended, or be waiting out a long pause.
            store.wake_target(self.workspace, &target, now).await?;
        }
        Ok((target, result))
    }

    /// The caller's own calendar address. It is made the first time, and is the same until it is revoked.
    pub async fn calendar(&self) -> Result<CalendarAddress> {
        let secret = random::text(SECRET_WIDTH);
        let new = CalendarAddress::new(self.project.id.clone(), Maker::of(self.admin), secret, self.app.now());
        let address = self.app.store.add_calendar(self.workspace, &new).await?;
        self.confirm(&address.outlet()).await?;
        Ok(address)
    }

    /// With no id, it revokes all of the project's addresses. Returns how many it revoked.
    pub async fn revoke_calendars(&self, id: Option<&str>) -> Result<usize> {
        let mut addresses = self.app.store.calendars(self.workspace, &self.project.id).await?;
        addresses.retain(|address| id.is_none_or(|id| address.id == id));
        for address in &addresses {
            self.app.store.remove_outlet(self.workspace, &address.outlet()).await?;
        }
        Ok(addresses.len())
    }
}

fn not_a_member() -> Error {
    Error::invalid_input("target", "must be the address of a member who has accepted their invitation")
}
