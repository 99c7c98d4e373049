//! The forms that make, correct, end and reopen a short link.

use serde_json::{Value, json};

use super::done::Done;
use super::submission::Submission;
use crate::calls::views::LinkView;
use crate::console::naming;
use crate::console::records::Record;
use crate::console::sent::Setback;
use crate::console::snapshot::CLOSED;
use crate::error::{Error, Result};
use crate::tools::track::Track;

pub async fn make(sent: &Submission<'_>) -> Result<Done, Setback> {
    let mut arguments = sent.form.arguments(&["url", "title", "channel", "opportunity_id", "experiment_id"]);
    arguments["type"] = "link".into();
    let tracked = sent.call::<Track>(with_opportunity_id(sent, arguments).await?).await?;
    let link = tracked.record.link.ok_or_else(Error::link_not_found)?;
    Ok(Done::at_its_page(link.snapshot().notice("Link made").with_hints(&tracked.hints)))
}

pub async fn edit(sent: &Submission<'_>) -> Result<Done, Setback> {
    let fields = ["title", "channel", "opportunity_id", "experiment_id"];
    let edits = with_opportunity_id(sent, sent.edits(&fields)).await?;
    sent.save::<LinkView>(&fields, edits).await
}

/// A person may name the opportunity in several ways, and the tool takes only its id.
async fn with_opportunity_id(sent: &Submission<'_>, mut arguments: Value) -> Result<Value> {
    if let Some(name) = arguments["opportunity_id"].as_str() {
        let opportunity = naming::find(sent.request, name, None).await?.into_one()?;
        arguments["opportunity_id"] = json!(opportunity.id);
    }
    Ok(arguments)
}

pub async fn end(sent: &Submission<'_>) -> Result<Done, Setback> {
    sent.correct::<LinkView>("Link ended", &[CLOSED], json!({ "closed": true })).await
}

pub async fn reopen(sent: &Submission<'_>) -> Result<Done, Setback> {
    sent.correct::<LinkView>("Reopened", &[CLOSED], json!({ "reopen": true })).await
}
