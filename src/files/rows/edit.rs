//! What a row changes in its opportunity. It adds to what is known, and overwrites no text.

use std::collections::BTreeSet;

use chrono_tz::Tz;

use crate::domain::access::workspace::Project;
use crate::domain::digest::digest;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Edit, Followup};
use crate::domain::opportunity::stage::Stage;
use crate::domain::opportunity::state::{State, followup_claim, stage_claim};
use crate::domain::people::author::Author;
use crate::domain::place::channel;
use crate::domain::time::Time;
use crate::files::sheet::Row;

const DIGEST_WIDTH: usize = 12;

/// Stands for what the row says, wherever in the sheet it is. Its times go in as the sheet shows them, so that it
/// is still the same row after the project's zone has changed.
fn row_digest(row: &Row, zone: Tz) -> String {
    let shown = |time: Option<Time>| time.map(|time| time.with_timezone(&zone).format("%F %T").to_string());
    let fields = [
        Some(row.subject.id("").0),
        row.title.clone(),
        row.stage.map(|stage| stage.to_string()),
        row.channel.as_deref().map(channel::canonical),
        shown(row.last_contact),
        shown(row.followup),
        row.note.clone(),
    ];
    let mut parts = Vec::from(fields.each_ref().map(|field| field.as_deref().unwrap_or_default()));
    // It is added only when it is set, so that every other row keeps the digest that version 1 gave it.
    parts.extend(row.do_not_contact.then_some("do not contact"));
    digest(&parts, DIGEST_WIDTH)
}

/// What a row adds to its opportunity.
pub struct News {
    pub edit: Edit,
    /// The row's stage is older news than the opportunity's, which stands.
    pub is_stage_behind: bool,
}

/// `None` if the row has come in before, or says nothing that earlier rows did not.
pub fn news(row: &Row, opportunity: &Opportunity, project: &Project) -> Option<News> {
    let state = &opportunity.state;
    let digest = row_digest(row, project.timezone);
    if state.rows.contains(&digest) {
        return None;
    }
    let mut additions: Vec<_> = row.note.iter().cloned().collect();
    let mut unless_known = |label: &str, given: Option<String>, known: Option<&String>| match (given, known) {
        (Some(given), Some(known)) if given != *known => {
            additions.push(format!("{label}: {given}"));
            None
        }
        (given, _) => given,
    };
    let title = unless_known("Title", row.title.clone(), state.title.as_ref());
    // The channel that a URL suggests is only a default, which the sheet may correct.
    let channel = row.channel.as_deref().and_then(|name| {
        let chosen = state.channel.as_ref().filter(|_| state.channel != opportunity.initial_state().channel);
        unless_known("Channel", Some(channel::canonical(name)), chosen)
    });
    let stage = row.stage.filter(|stage| !state.row_claims.contains(&stage_claim(*stage, row.last_contact)));
    // A customer who wants no mail is still a customer.
    let stays_converted = row.do_not_contact && state.stage == Stage::Converted;
    let stage = stage.filter(|stage| !(stays_converted && *stage == Stage::Dropped));
    let is_stage_behind = stage.is_some_and(|stage| is_behind(stage, row.last_contact, state));
    let edit = Edit {
        title,
        channel,
        note: longer_note(state.note.as_deref(), &additions),
        // The fold holds a dated stage back by itself, and lets it through if the later news is undone.
        stage: stage.filter(|_| row.last_contact.is_some() || !is_stage_behind),
        last_contact: row.last_contact,
        followup: row.followup.filter(|due| !state.row_claims.contains(&followup_claim(*due))).map(Followup::At),
        community: row.channel.as_deref().and_then(channel::subreddit),
        do_not_contact: row.do_not_contact,
        refusers: refusers(row, opportunity, &project.salt),
        author: row.author.clone().filter(|_| opportunity.authors().iter().all(Author::is_email)),
        emails: new_emails(row, opportunity),
        row: Some(digest),
        ..Edit::default()
    };
    (state.rows.is_empty() || is_stage_behind || adds_to(state, &edit)).then_some(News { edit, is_stage_behind })
}

/// The row's addresses that neither an earlier row nor the opportunity's nickname has.
fn new_emails(row: &Row, opportunity: &Opportunity) -> BTreeSet<String> {
    let in_nickname = opportunity.addresses_in_nickname();
    let is_new = |address: &&String| !in_nickname.contains(*address) && !opportunity.state.emails.contains(*address);
    row.aliases.emails.iter().filter(is_new).cloned().collect()
}

/// Everyone whom the row's request to stop covers, besides the opportunity that records it.
fn refusers(row: &Row, opportunity: &Opportunity, salt: &str) -> BTreeSet<OpportunityId> {
    if !row.do_not_contact {
        return BTreeSet::new();
    }
    let profiles = row.aliases.profiles.iter().chain(&row.author).map(|author| author.id(salt));
    let subjects = row.aliases.covered.iter().map(|subject| subject.id(salt));
    profiles.chain(subjects).filter(|id| *id != opportunity.id && id != opportunity.stored_under()).collect()
}

/// For a row that is left out as forgotten: the tombstone that keeps its request to stop, as hashes with no text.
/// `None` if it makes none, or if the `stored` tombstone has all of it.
pub fn kept_refusal(row: &Row, stored: Option<&Opportunity>, salt: &str, now: Time) -> Option<Opportunity> {
    if !row.do_not_contact {
        return None;
    }
    let mut tombstone = stored.cloned().unwrap_or_else(|| Opportunity::blank_tombstone(&row.subject, salt, now));
    let mut covered = refusers(row, &tombstone, salt);
    covered.extend(row.subject.ids(salt).into_iter().chain(row.subject.people(salt)));
    let is_news = !covered.is_subset(&tombstone.forgotten_refusal);
    tombstone.forgotten_refusal.extend(covered);
    is_news.then_some(tombstone)
}

fn adds_to(state: &State, edit: &Edit) -> bool {
    let is_new = |given: &Option<String>, known: &Option<String>| given.is_some() && given != known;
    is_new(&edit.title, &state.title)
        || is_new(&edit.channel, &state.channel)
        || is_new(&edit.community, &state.given_community)
        || (edit.do_not_contact && !state.has_refused)
        || !edit.refusers.is_subset(&state.refusers)
        || edit.author.is_some()
        || !edit.emails.is_empty()
        || edit.note.is_some()
        || edit.stage.is_some()
        || edit.followup.is_some()
        || edit.last_contact > state.last_contact
}

/// A sheet is often older than the project, so a stage with no date counts as older than any other. Only a drop is
/// taken without a date, since writing to someone who said no is the worse mistake.
fn is_behind(stage: Stage, last_contact: Option<Time>, state: &State) -> bool {
    match last_contact {
        Some(date) => state.has_outgrown(stage, date),
        None => stage != Stage::Dropped && state.has_outgrown(stage, Time::MIN_UTC),
    }
}

/// The note with the lines that it lacks, if there are any.
fn longer_note(note: Option<&str>, additions: &[String]) -> Option<String> {
    let known: Vec<_> = note.into_iter().flat_map(str::lines).map(str::trim).collect();
    let news: Vec<_> =
        additions.iter().flat_map(|text| text.lines()).filter(|it| !known.contains(&it.trim())).collect();
    let has_news = news.iter().any(|line| !line.is_empty());
    has_news.then(|| note.into_iter().chain(news).collect::<Vec<_>>().join("\n"))
}
