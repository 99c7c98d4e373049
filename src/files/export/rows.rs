//! Opportunities and actions as pages of CSV, for a spreadsheet.

use std::collections::BTreeSet;

use chrono::{NaiveTime, SubsecRound, TimeDelta};
use chrono_tz::Tz;

use super::{Owners, SectionPage};
use crate::calls::views::{ActionView, OpportunityView, Stamp};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Direction, Event};
use crate::domain::people::author::Author;
use crate::error::Result;
use crate::files::formula::guarded;
use crate::store::Records;

pub const OPPORTUNITY: [&str; 17] = [
    "id",
    "url",
    "contact",
    "title",
    "channel",
    "stage",
    "next_followup_at",
    "last_action_at",
    "events",
    "note",
    "created_at",
    "merged",
    "author",
    "community",
    "variant",
    "do_not_contact",
    "also_known_as",
];

pub const ACTION: [&str; 23] = [
    "id",
    "occurred_at",
    "kind",
    "channel",
    "summary",
    "action_url",
    "stage",
    "opportunity_id",
    "opportunity_url",
    "opportunity_contact",
    "opportunity_title",
    "outcome_type",
    "outcome_value",
    "outcome_unit",
    "outcome_evidence",
    "experiment_id",
    "link_code",
    "note",
    "credential",
    "undone",
    "recorded_at",
    "direction",
    "outcome_customer",
];

/// Without the byte order mark, Excel reads the file in the system's own encoding.
pub fn headings(names: &[&str]) -> String {
    format!("\u{FEFF}{}\r\n", names.join(","))
}

pub async fn opportunities(records: &Records, after: &str, limit: usize) -> Result<SectionPage> {
    let page = records.opportunities_after(after, limit).await?;
    let mut texts = Vec::new();
    for found in page.opportunities.iter().map(|stored| &stored.record) {
        let mut row = None;
        if found.is_counted() {
            let aliases = records.opportunities(found.state.members.keys().cloned().collect()).await?;
            row = Some(line(&opportunity(found, &aliases, records.project.timezone)));
        }
        texts.push((found.id.0.clone(), row));
    }
    Ok(SectionPage { texts, next_after: page.next_after, has_leftovers: false })
}

pub async fn actions(records: &Records, after: &str, limit: usize) -> Result<SectionPage> {
    let events: Vec<_> = records.events_after(after, limit).await?.into_iter().map(|stored| stored.record).collect();
    let owners = Owners::of(records, &events).await?;
    let mut texts = Vec::new();
    for event in &events {
        // The actions of an alias are shown under the opportunity that it was merged into.
        let root = records.root(owners.owner(event).cloned()).await?;
        let is_replaced = root.as_ref().is_some_and(|root| root.state.exchange.has_replaced(event));
        let is_shown = !is_replaced && !owners.erased(event);
        let row = action(event, root.as_ref(), records.project.timezone).filter(|_| is_shown);
        texts.push((event.id.0.clone(), row.map(|row| line(&row))));
    }
    Ok(SectionPage::of(texts, limit))
}

fn opportunity(opportunity: &Opportunity, aliases: &[Opportunity], zone: Tz) -> [String; OPPORTUNITY.len()] {
    let OpportunityView { brief, events, last_action_at, note, variant, created_at, .. } =
        OpportunityView::of(opportunity);
    [
        brief.named.id.0,
        text(brief.named.url),
        text(brief.named.contact),
        text(brief.named.title),
        text(brief.channel),
        brief.stage.to_string(),
        time(brief.next_followup_at, zone),
        time(last_action_at, zone),
        events.to_string(),
        text(note),
        time(Some(created_at), zone),
        text(aliases.iter().map(own_text).reduce(|all, next| format!("{all}\n{next}"))),
        text(author(opportunity)),
        text(brief.community),
        text(variant),
        brief.do_not_contact.to_string(),
        text(other_names(opportunity, aliases).into_iter().reduce(|all, next| format!("{all}\n{next}"))),
    ]
}

/// The addresses, URLs and nicknames that lead to it besides its own, so that a request to stop reads back for each.
fn other_names(opportunity: &Opportunity, aliases: &[Opportunity]) -> BTreeSet<String> {
    let mut names = opportunity.state.emails.clone();
    for alias in aliases {
        names.extend(alias.url.as_deref().or(alias.contact.as_deref()).map(str::to_owned));
        names.extend(alias.state.emails.iter().cloned());
        names.extend(alias.authors().iter().map(Author::in_full));
    }
    names
}

/// Their handle, unless that would read back as someone on the opportunity's platform and they are on another.
fn author(opportunity: &Opportunity) -> Option<String> {
    let author = opportunity.author()?;
    let name = author.name();
    let platform = opportunity.url.as_deref().or(opportunity.state.channel.as_deref());
    let reads_back =
        Author::read(&name, platform).is_ok_and(|read| read.is_some_and(|read| read.id("") == author.id("")));
    Some(if reads_back { name } else { author.in_full() })
}

/// All that a merged opportunity keeps for itself.
fn own_text(alias: &Opportunity) -> String {
    let texts =
        [alias.url.as_deref(), alias.contact.as_deref(), alias.state.title.as_deref(), alias.state.note.as_deref()];
    texts.into_iter().flatten().collect::<Vec<_>>().join(" | ")
}

fn action(event: &Event, root: Option<&Opportunity>, zone: Tz) -> Option<[String; ACTION.len()]> {
    let action = ActionView::of(event)?;
    let outcome = action.outcome.as_ref();
    Some([
        action.id.0,
        time(Some(action.occurred_at), zone),
        text(Some(action.kind)),
        text(action.channel),
        text(Some(action.summary)),
        text(action.url),
        text(action.stage),
        text(root.map(|root| &root.id)),
        text(root.and_then(|root| root.url.as_ref())),
        text(root.and_then(|root| root.contact.as_ref())),
        text(root.and_then(|root| root.state.title.as_ref())),
        text(outcome.map(|outcome| &outcome.kind)),
        event.action()?.outcome.as_ref().and_then(|it| it.value).map(|value| value.to_string()).unwrap_or_default(),
        text(outcome.and_then(|outcome| outcome.unit.as_ref())),
        text(outcome.and_then(|outcome| outcome.evidence.as_ref())),
        text(action.experiment_id),
        text(action.link_code),
        text(action.note),
        text(Some(action.credential)),
        action.undone.to_string(),
        time(Some(action.recorded_at), zone),
        text(action.direction.map(Direction::name)),
        text(outcome.and_then(|outcome| outcome.customer.as_ref())),
    ])
}

/// Always in quotes, since a spreadsheet may also split at semicolons and tabs, and a formula could follow one.
fn text(text: Option<impl ToString>) -> String {
    text.map(|text| format!("\"{}\"", guarded(&text.to_string()).replace('"', "\"\""))).unwrap_or_default()
}

/// An import takes midnight for a bare date and reads it as 09:00. So a time that really is midnight gains a second.
fn time(stamp: Option<Stamp>, zone: Tz) -> String {
    let Some(Stamp(time)) = stamp else { return String::new() };
    let local = time.trunc_subsecs(0).with_timezone(&zone).naive_local();
    (local + TimeDelta::seconds((local.time() == NaiveTime::MIN).into())).format("%F %T").to_string()
}

fn line(cells: &[String]) -> String {
    cells.join(",") + "\r\n"
}
