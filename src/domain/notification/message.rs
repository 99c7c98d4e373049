//! A message with its text, before it is put into a target's format.

use serde::Serialize;
use serde_json::Number;

use super::outbox::{Heading, List, Mention};
use crate::domain::amount;
use crate::domain::ids::{ActionId, OpportunityId, WatchId};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Action;
use crate::domain::time::Time;
use crate::domain::watch::inbox::InboxItem;

pub struct Message {
    pub heading: Heading,
    pub lists: Vec<List<Row>>,
}

/// An opportunity, an action, a thread of the inbox or a watch. A webhook gets these fields as they are.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Row {
    pub opportunity_id: Option<OpportunityId>,
    pub action_id: Option<ActionId>,
    pub watch_id: Option<WatchId>,
    pub url: Option<String>,
    pub contact: Option<String>,
    pub title: Option<String>,
    pub author: Option<String>,
    /// An action's summary, the start of a thread, or what is wrong with a watch.
    pub summary: Option<String>,
    pub action_url: Option<String>,
    pub outcome: Option<RowOutcome>,
    pub at: Option<Time>,
    pub do_not_contact: bool,
    pub console_url: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct RowOutcome {
    #[serde(rename = "type")]
    pub kind: String,
    pub value: Option<Number>,
    pub unit: Option<String>,
    pub customer: Option<String>,
}

/// The address of a page of the console, where `path` is what follows `/console`.
pub fn console_url(base_url: &str, project_slug: &str, path: &str) -> String {
    format!("{base_url}/console{path}?project={project_slug}")
}

impl Heading {
    pub fn console_url(&self, path: &str) -> String {
        console_url(&self.base_url, &self.project, path)
    }
}

impl Message {
    /// Whether all that it was about has gone.
    pub fn is_empty(&self) -> bool {
        self.lists.iter().all(|list| list.total() == 0)
    }
}

impl Mention {
    /// The id of the action or the inbox item that it mentions.
    pub(super) fn id(&self) -> &str {
        let of_item = self.inbox_item.as_ref().map(|item| &item.id.0);
        self.action.as_ref().map(|id| &id.0).or(of_item).map_or("", String::as_str)
    }

    pub fn of(opportunity: Option<&Opportunity>, action: Option<ActionId>, at: Time) -> Self {
        Self {
            opportunity: opportunity.map(|opportunity| opportunity.id.clone()),
            action,
            inbox_item: None,
            watch: None,
            at: Some(at),
            has_title: opportunity.is_some_and(|opportunity| opportunity.state.title.is_some()),
            has_author: opportunity.is_some_and(|opportunity| opportunity.author().is_some()),
        }
    }
}

impl Row {
    /// From the records that `mention` names.
    pub fn of(
        mention: &Mention,
        opportunity: Option<&Opportunity>,
        action: Option<&Action>,
        heading: &Heading,
    ) -> Self {
        let mut row = Self { action_id: mention.action.clone(), at: mention.at, ..Self::default() };
        if let (Some(id), Some(action)) = (&mention.action, action) {
            row.summary = Some(action.summary.clone());
            row.action_url.clone_from(&action.url);
            row.outcome = action.outcome.clone().map(|outcome| RowOutcome {
                kind: outcome.kind,
                value: outcome.value.map(amount::to_json),
                unit: outcome.unit,
                customer: outcome.customer,
            });
            row.console_url = heading.console_url(&format!("/activity/{id}"));
        }
        if let Some(opportunity) = opportunity {
            row.opportunity_id = Some(opportunity.id.clone());
            row.url = opportunity.url.as_deref().map(str::to_owned);
            row.contact.clone_from(&opportunity.contact);
            row.title = opportunity.state.title.clone().filter(|_| mention.has_title);
            row.author = opportunity.author().filter(|_| mention.has_author).map(|author| author.name());
            row.console_url = heading.console_url(&format!("/opportunities/{}", opportunity.id));
        }
        row
    }

    pub fn of_inbox_item(item: &InboxItem, heading: &Heading) -> Self {
        let unless_empty = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        Self {
            watch_id: Some(item.watch_id.clone()),
            url: Some(item.url.clone()),
            title: unless_empty(&item.title),
            author: item.given_author().map(|author| author.name()),
            summary: unless_empty(&item.excerpt),
            at: item.posted_at,
            console_url: heading.console_url("/inbox"),
            ..Self::default()
        }
    }
}
