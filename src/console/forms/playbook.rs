//! The forms that write, remove and erase the playbook's notes.

use serde_json::{Value, json};

use super::done::Done;
use super::submission::{ATTEMPTS, Submission};
use crate::console::notes::{self, PlaybookNote};
use crate::console::notice::Notice;
use crate::console::paths;
use crate::console::sent::Setback;
use crate::console::snapshot::Snapshot;
use crate::domain::people::playbook::{self, About, Content};
use crate::error::{Code, Error, Result};
use crate::tools::forget::Forget;
use crate::tools::remember::Remember;

const FIELDS: [&str; 3] = ["text", "off_limits", "max_per_week"];

/// It never replaces a note, since the form did not show that note's text.
pub async fn add(sent: &Submission<'_>) -> Result<Done, Setback> {
    let about = playbook::about(sent.form.given("topic"), sent.form.given("community"))?;
    let content = edited(sent, Content::default())?;
    if content.is_empty() {
        return Err(Error::invalid_input("text", "is required, unless you set a rule").into());
    }
    let existing = notes::find(sent.request, &about.key()).await?;
    if existing.as_ref().is_some_and(|note| !note.is_removed && note.content() != content) {
        let field = if about.topic().is_some() { "topic" } else { "community" };
        return Err(Error::invalid_input(field, "has a note already. Open that one to edit it").into());
    }
    let version = existing.map_or(0, |note| note.version);
    Ok(Done::here(write(sent, "Added", &about, version, &content).await?))
}

pub async fn edit(sent: &Submission<'_>) -> Result<Done, Setback> {
    let guarded: Vec<_> = FIELDS.into_iter().filter(|name| sent.form.is_edited(name)).collect();
    if guarded.is_empty() {
        let unchanged = notes::read(sent.request, sent.id()).await?.snapshot();
        return Ok(Done::here(unchanged.nothing_to_save()));
    }
    change(sent, "Saved", &guarded, |note| edited(sent, note.content())).await
}

pub async fn remove(sent: &Submission<'_>) -> Result<Done, Setback> {
    change(sent, "Removed", &FIELDS, |_| Ok(Content::default())).await
}

pub async fn put_back(sent: &Submission<'_>) -> Result<Done, Setback> {
    let chosen = |note: &PlaybookNote| {
        let mut contents = note.versions.iter().map(notes::content_of);
        let found = contents.find(|content| notes::version_id(&note.about, content) == sent.id());
        found.ok_or_else(|| Error::invalid_request("That version is no longer kept."))
    };
    change(sent, "Put back", &FIELDS, chosen).await
}

/// Its notice names nothing, since erased text must not live on in a cookie.
pub async fn forget(sent: &Submission<'_>) -> Result<Done, Setback> {
    // One that is not there has been erased already, as by the first click of a double click.
    if let Some(note) = notes::find(sent.request, sent.id()).await? {
        sent.request.call::<Forget>(naming(&note.about)).await?;
    }
    let notice = Notice::new("Erased for good", "").saying("The note is gone, with all its versions.");
    Ok(Done::at(paths::PLAYBOOK, notice))
}

/// Gives the form's note the `wanted` content, unless one of the `guarded` fields is no longer what the page showed.
async fn change(
    sent: &Submission<'_>,
    headline: &str,
    guarded: &[&str],
    wanted: impl Fn(&PlaybookNote) -> Result<Content> + Sync,
) -> Result<Done, Setback> {
    for _ in 0..ATTEMPTS {
        let note = notes::read(sent.request, notes::key_in(sent.id())).await?;
        let content = wanted(&note)?;
        let snapshot = note.snapshot();
        if content == note.content() {
            // It is as the person wants it, as after the first click of a double click.
            return Ok(Done::here(snapshot.notice(headline).saying(effect_of(&content))));
        }
        let changes = snapshot.changes_since(sent.form, guarded, &sent.calendar);
        if !changes.is_empty() {
            return Err(snapshot.stale(changes));
        }
        match write(sent, headline, &note.about, note.version, &content).await {
            Err(error) if error.code == Code::Conflict => continue,
            result => return Ok(Done::here(result?)),
        }
    }
    Err(Error::conflict().into())
}

/// `content`, with the fields that the person edited.
fn edited(sent: &Submission<'_>, mut content: Content) -> Result<Content> {
    let form = sent.form;
    if form.is_edited("text") {
        content.text = form.arguments(&["text"])["text"].as_str().map(str::to_owned);
    }
    if form.is_edited("off_limits") {
        content.off_limits = form.given("off_limits").is_some();
    }
    if form.is_edited("max_per_week") {
        content.max_per_week = form.given("max_per_week").map(weekly_limit).transpose()?;
    }
    Ok(content)
}

/// `remember` takes 0 for no limit at all, which is the opposite of what a person means by it.
fn weekly_limit(typed: &str) -> Result<u32> {
    match typed.parse() {
        Ok(most) if most > 0 => Ok(most),
        _ => Err(Error::invalid_input("max_per_week", "must be a whole number from 1. For none, choose “Off limits”")),
    }
}

/// `version` is the one that the note was read at.
async fn write(
    sent: &Submission<'_>,
    headline: &str,
    about: &About,
    version: u32,
    content: &Content,
) -> Result<Notice> {
    let mut arguments = naming(about);
    let values = [json!(content.text), json!(content.off_limits.then_some(true)), json!(content.max_per_week)];
    let mut emptied = Vec::new();
    for (name, value) in FIELDS.into_iter().zip(values) {
        if value.is_null() {
            emptied.push(name);
        } else {
            arguments[name] = value;
        }
    }
    arguments["clear"] = json!(emptied);
    let remembered = sent.call_without_key::<Remember>(Some(version), arguments).await?;
    Ok(Snapshot::of_note(about, content).notice(headline).saying(effect_of(content)).with_hints(&remembered.hints))
}

fn effect_of(content: &Content) -> &'static str {
    if content.is_empty() {
        "Agents no longer see it. You can put back an earlier version."
    } else {
        "Agents are told from now on."
    }
}

fn naming(about: &About) -> Value {
    json!({ "topic": about.topic(), "community": about.community() })
}
