//! The forms that start, correct, cancel and reopen an experiment.

use serde_json::json;

use super::done::Done;
use super::submission::Submission;
use crate::calls::views::ExperimentView;
use crate::console::records::Record;
use crate::console::sent::Setback;
use crate::console::snapshot::CLOSED;
use crate::error::Error;
use crate::tools::track::Track;

pub async fn start(sent: &Submission<'_>) -> Result<Done, Setback> {
    let form = sent.form;
    let mut arguments = form.arguments(&["name", "target", "unit"]);
    arguments["type"] = "experiment".into();
    arguments["metric"] = form.given("other_metric").or(form.given("metric")).into();
    // The field for days starts filled in, so a date is the more deliberate of the two.
    match form.given("deadline") {
        Some(deadline) => arguments["deadline"] = deadline.into(),
        None => arguments["days"] = form.given("days").into(),
    }
    let tracked = sent.call::<Track>(arguments).await?;
    let experiment = tracked.record.experiment.ok_or_else(Error::experiment_not_found)?;
    Ok(Done::at_its_page(experiment.snapshot().notice("Experiment started").with_hints(&tracked.hints)))
}

pub async fn edit(sent: &Submission<'_>) -> Result<Done, Setback> {
    let fields = ["name", "target"];
    sent.require_kept(&fields)?;
    sent.save::<ExperimentView>(&fields, sent.edits(&fields)).await
}

pub async fn cancel(sent: &Submission<'_>) -> Result<Done, Setback> {
    sent.correct::<ExperimentView>("Cancelled", &[CLOSED], json!({ "closed": true })).await
}

pub async fn reopen(sent: &Submission<'_>) -> Result<Done, Setback> {
    sent.correct::<ExperimentView>("Reopened", &[CLOSED], json!({ "reopen": true })).await
}
