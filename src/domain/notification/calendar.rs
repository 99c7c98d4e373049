//! A project's follow-ups in iCalendar's format, and the secret addresses at which they can be read.

use chrono::{Days, TimeDelta};
use icalendar::{Calendar, Component, Event, EventLike};
use serde::{Deserialize, Serialize};

use super::message::{Row, console_url};
use super::{Maker, Outlet, wording};
use crate::domain::access::workspace::Project;
use crate::domain::digest::{self, digest};
use crate::domain::ids::{ProjectId, WorkspaceId};
use crate::domain::opportunity::Opportunity;
use crate::domain::text::one_line;
use crate::domain::time::{Time, today};

pub const MAX_FOLLOWUPS: usize = 500;
const LONGEST_NAME: usize = 190;

/// Each admin has an address of their own, so that it can end with their credential and leave the others working.
#[derive(Clone, Serialize, Deserialize)]
pub struct CalendarAddress {
    pub id: String,
    pub project: ProjectId,
    /// It is kept, so that asking for the address again gives the one that is subscribed to.
    pub secret: String,
    pub maker: Maker,
    pub created_at: Time,
}

impl CalendarAddress {
    pub fn new(project: ProjectId, maker: Maker, secret: String, now: Time) -> Self {
        let owner = maker.key.as_ref().map_or("", |key| &key.0);
        Self { id: format!("cal_{}", digest(&[&project.0, owner], 10)), project, secret, maker, created_at: now }
    }

    pub fn url(&self, workspace: &WorkspaceId, base_url: &str) -> String {
        format!("{base_url}/calendar/{workspace}/{}/{}.ics", self.project, self.secret)
    }

    /// Digests are compared, so the time that this takes tells nothing of the secret.
    pub fn is_opened_by(&self, file_name: &str) -> bool {
        digest(&[file_name], digest::FULL) == digest(&[&format!("{}.ics", self.secret)], digest::FULL)
    }

    pub fn outlet(&self) -> Outlet {
        let label = "a calendar address".into();
        Outlet { id: self.id.clone(), project: self.project.clone(), label, email: None, maker: self.maker.clone() }
    }
}

/// One all-day event for each opportunity that shows a follow-up. `is_cut` says that there are more.
pub fn write(project: &Project, opportunities: &[Opportunity], is_cut: bool, base_url: &str) -> String {
    let mut calendar = Calendar::new();
    calendar.name(&format!("growthlog: {}", project.slug)).ttl(&TimeDelta::hours(1));
    if is_cut {
        calendar.description(&format!("Only {MAX_FOLLOWUPS} follow-ups are shown. The warmest stages come first."));
    }
    calendar.extend(opportunities.iter().filter_map(|opportunity| event(project, opportunity, base_url)));
    calendar.to_string()
}

fn event(project: &Project, opportunity: &Opportunity, base_url: &str) -> Option<Event> {
    let day = today(opportunity.followup()?, project.timezone);
    let row = Row {
        url: opportunity.url.as_deref().map(str::to_owned),
        contact: opportunity.contact.clone(),
        title: opportunity.state.title.clone(),
        author: opportunity.author().map(|author| author.name()),
        console_url: console_url(base_url, &project.slug, &format!("/opportunities/{}", opportunity.id)),
        ..Row::default()
    };
    let mut links = vec![wording::link(&row), row.console_url.clone()];
    links.dedup();
    let name = wording::name(&row).unwrap_or_else(|| one_line(&links[0], LONGEST_NAME));
    let mut event = Event::new();
    event
        .uid(&format!("{}@{}.growthlog", opportunity.id, project.id))
        .timestamp(opportunity.updated_at)
        .starts(day)
        .ends(day + Days::new(1))
        .summary(&format!("Follow up: {name}"))
        // Some calendars read a description as HTML, so it holds only links.
        .description(&links.join("\n"))
        .url(&row.console_url)
        // It does not mark the day as busy.
        .add_property("TRANSP", "TRANSPARENT");
    Some(event)
}
