//! A form that has arrived, and the ways in which it can call a tool.

use serde_json::{Value, json};

use super::done::Done;
use crate::calls::views::{ActionView, Stamp};
use crate::calls::{Request, Tool};
use crate::console::fields::Fields;
use crate::console::records::{self, Record};
use crate::console::request::PageRequest;
use crate::console::sent::Setback;
use crate::console::words::{self, Calendar};
use crate::domain::access::workspace::Project;
use crate::domain::opportunity::stage::Stage;
use crate::error::{Code, Error, Result};
use crate::tools;
use crate::tools::log_action::LogAction;
use crate::tools::track::Track;

/// How often a form is tried on a record that keeps changing in ways that don't concern it, as when sign-ups arrive.
pub const ATTEMPTS: usize = 5;
const NO_VERSION: u32 = u32::MAX;

pub struct Submission<'a> {
    pub request: &'a PageRequest,
    pub form: &'a Fields,
    pub project: &'a Project,
    pub calendar: Calendar,
}

impl Submission<'_> {
    /// What the form is about.
    pub fn id(&self) -> &str {
        self.form.get("id")
    }

    /// Calls a tool under the form's idempotency key, so that a form that is sent twice records once.
    pub async fn call<T: Tool>(&self, arguments: Value) -> Result<T::Output> {
        self.call_at::<T>(None, arguments).await
    }

    /// With a `version`, the tool answers `conflict` unless the record that the call names has that one.
    async fn call_at<T: Tool>(&self, version: Option<u32>, mut arguments: Value) -> Result<T::Output> {
        arguments["idempotency_key"] = self.form.idempotency_key().into();
        let error = match self.call_without_key::<T>(version, arguments.clone()).await {
            Ok(output) => return Ok(output),
            Err(error) => error,
        };
        let Some(first) = action_that_used_the_key::<T>(&error) else { return Err(error) };
        // A form can work out its stage from the one that the opportunity has, which the first click of a double click
        // has changed. Given the first click's stage, the tool replays that call.
        arguments["stage"] = json!(records::read::<ActionView>(self.request, first).await?.stage);
        self.call_without_key::<T>(version, arguments).await
    }

    /// For a tool that takes no idempotency key, because a repeat changes nothing.
    pub async fn call_without_key<T: Tool>(&self, version: Option<u32>, arguments: Value) -> Result<T::Output> {
        let visit = &self.request.visit;
        let request = Request { seen_version: version, ..visit.request.clone() };
        Ok(tools::invoke::<T>(&visit.app, &request, arguments).await?.output)
    }

    /// Calls a tool on the form's record, unless one of the `guarded` values is no longer what the page showed.
    /// Guard the values that the call would overwrite or contradict. Returns the record as it was before the call.
    pub async fn change<R: Record, T: Tool>(
        &self,
        guarded: &[&str],
        arguments: impl Fn(&R) -> Value + Sync,
    ) -> Result<(R, T::Output), Setback> {
        self.change_record::<R, T>(self.id(), guarded, arguments).await
    }

    /// As [`Self::change`], for a form that names its record in some other way than by its id.
    pub async fn change_record<R: Record, T: Tool>(
        &self,
        id: &str,
        guarded: &[&str],
        arguments: impl Fn(&R) -> Value + Sync,
    ) -> Result<(R, T::Output), Setback> {
        for _ in 0..ATTEMPTS {
            let record = records::read::<R>(self.request, id).await?;
            let snapshot = record.snapshot();
            let changes = snapshot.changes_since(self.form, guarded, &self.calendar);
            if !changes.is_empty() {
                // The change may be this very form's, as on a double click. At a version that no record has, the tool
                // replays the first call if there was one, and otherwise refuses.
                return match self.call_at::<T>(Some(NO_VERSION), arguments(&record)).await {
                    Ok(output) => Ok((record, output)),
                    Err(error) if !matches!(error.code, Code::Conflict | Code::InvalidRequest) => Err(error.into()),
                    Err(_) => Err(snapshot.stale(changes)),
                };
            }
            let version = (!guarded.is_empty()).then(|| record.version());
            match self.call_at::<T>(version, arguments(&record)).await {
                Err(error) if error.code == Code::Conflict => continue,
                result => return Ok((record, result?)),
            }
        }
        Err(Error::conflict().into())
    }

    /// `track`'s arguments for those of `fields` that the person edited. One that was emptied is cleared.
    pub fn edits(&self, fields: &[&str]) -> Value {
        let edited = self.edited(fields);
        let mut arguments = self.form.arguments(&edited);
        let emptied: Vec<_> = edited.into_iter().filter(|name| self.form.given(name).is_none()).collect();
        if !emptied.is_empty() {
            arguments["clear"] = json!(emptied);
        }
        arguments
    }

    /// Refuses a form in which the person emptied one of `fields`.
    pub fn require_kept(&self, fields: &[&str]) -> Result<()> {
        match self.edited(fields).into_iter().find(|name| self.form.given(name).is_none()) {
            Some(emptied) => Err(Error::invalid_input(emptied, "can’t be empty")),
            None => Ok(()),
        }
    }

    fn edited<'f>(&self, fields: &[&'f str]) -> Vec<&'f str> {
        fields.iter().copied().filter(|name| self.form.is_edited(name)).collect()
    }

    /// Saves those of `fields` that the person edited. `edits` is from [`Self::edits`].
    pub async fn save<R: Record>(&self, fields: &[&str], edits: Value) -> Result<Done, Setback> {
        let edited = self.edited(fields);
        if edited.is_empty() {
            let unchanged = records::read::<R>(self.request, self.id()).await?.snapshot();
            return Ok(Done::here(unchanged.nothing_to_save()));
        }
        self.correct::<R>("Saved", &edited, edits).await
    }

    /// Corrects the form's record with `track`.
    pub async fn correct<R: Record>(
        &self,
        headline: &str,
        guarded: &[&str],
        mut arguments: Value,
    ) -> Result<Done, Setback> {
        arguments["id"] = self.id().into();
        let (_, tracked) = self.change::<R, Track>(guarded, |_| arguments.clone()).await?;
        let corrected = records::read::<R>(self.request, self.id()).await?.snapshot();
        Ok(Done::here(corrected.notice(headline).with_hints(&tracked.hints).undoable(tracked.action_id)))
    }

    /// Where an opportunity stands, for a notice.
    pub fn standing(&self, stage: Stage, followup: Option<Stamp>) -> String {
        let followup = followup.map_or_else(|| "No follow-up".into(), |due| self.calendar.due(due.0));
        format!("Stage: {}. {followup}.", words::stage(stage))
    }
}

/// The id of the action that `log_action` names when it refuses an idempotency key as used for another call.
fn action_that_used_the_key<T: Tool>(error: &Error) -> Option<&str> {
    if T::SPEC.name != LogAction::SPEC.name {
        return None;
    }
    error.details.get("action_id")?.as_str()
}
