//! Which of the inbox's items are shown. That is judged on each read, so logging an action need not touch the inbox.

mod glance;
mod intake;

use std::collections::BTreeSet;

pub use self::glance::{GLANCED, Glance};
pub use self::intake::{take_in, tidy};
use super::survey::{self, Counting, Inquiry, Survey};
use crate::domain::ids::OpportunityId;
use crate::domain::people::advice::{Asker, Facts, Rules, advise};
use crate::domain::time::{self, Time};
use crate::domain::watch::inbox::{InboxItem, is_new};
use crate::error::Result;
use crate::store::Records;

/// How many items one call looks at, and how many of them at a time.
const MAX_EXAMINED: usize = 1000;
const AT_ONCE: usize = 100;

pub struct InboxPage {
    pub items: Vec<InboxItem>,
    /// Where the next page starts. `None` at the inbox's end.
    pub next_before: Option<String>,
}

/// The items to show, the newest first. `before` is an [`InboxItem::position`].
pub async fn page(records: &Records, mut before: Option<String>, limit: usize, now: Time) -> Result<InboxPage> {
    let mut items = Vec::new();
    let mut examined = 0;
    // With one to spare, the page can tell whether there is another.
    while items.len() <= limit && examined < MAX_EXAMINED {
        let wanted = if examined == 0 { limit + 1 } else { AT_ONCE };
        let stored = records.inbox(before.as_deref(), wanted).await?;
        examined += stored.len();
        before = stored.get(wanted - 1).map(InboxItem::position);
        items.extend(shown(records, stored, now).await?);
        if before.is_none() {
            break;
        }
    }
    if items.len() > limit {
        items.truncate(limit);
        before = items.last().map(InboxItem::position);
    }
    Ok(InboxPage { items, next_before: before })
}

/// Those of `items` that have not expired, are no opportunity, and have the verdict `go`.
pub async fn shown(records: &Records, mut items: Vec<InboxItem>, now: Time) -> Result<Vec<InboxItem>> {
    items.retain(|item| item.expires_at() > now);
    let Survey { facts, rules, .. } = survey_of(records, &items, now).await?;
    let judged = items.into_iter().zip(facts);
    Ok(judged.filter(|(_, facts)| is_shown(records, facts, &rules, now)).map(|(item, _)| item).collect())
}

/// Erases the items of these posts, and of these authors.
pub async fn erase(records: &Records, forgotten: &BTreeSet<OpportunityId>) -> Result<()> {
    let salt = &records.project.salt;
    records.sweep_inbox(None, |item| item.owners(salt).iter().any(|id| forgotten.contains(id))).await
}

fn is_shown(records: &Records, facts: &Facts, rules: &Rules, now: Time) -> bool {
    let asker = Asker { claim_id: None, tonight: time::tonight(now, records.project.timezone) };
    is_new(facts, advise(facts, rules, asker).verdict)
}

async fn survey_of(records: &Records, items: &[InboxItem], now: Time) -> Result<Survey> {
    if items.is_empty() {
        return Ok(Survey::default());
    }
    let targets: Vec<_> = items.iter().map(InboxItem::target).collect();
    let (found, catalog) = survey::find(records, &targets).await?;
    let mut inquiries = Vec::new();
    for ((target, found), item) in targets.iter().zip(&found).zip(items) {
        inquiries.push(Inquiry { target, found, author: item.given_author() });
    }
    survey::survey(records, &inquiries, &catalog, Counting::Limited, now).await
}
