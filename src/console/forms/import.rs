//! The forms that correct, import and discard an uploaded sheet.

use super::done::Done;
use crate::accounts::Identity;
use crate::console::fields::Fields;
use crate::console::notice::Notice;
use crate::console::request::PageRequest;
use crate::console::words;
use crate::domain::upload::{Status, Upload};
use crate::error::{Error, Result};
use crate::files::sheet::{Choices, DateOrder};

/// Both of its buttons save what was chosen, so an import reads the sheet as the form stood.
pub async fn check_or_import(request: &PageRequest, identity: &Identity, form: &Fields) -> Result<Done> {
    let project_upload = request.upload(identity)?;
    let is_check = form.get("then") == "check";
    // The first click of a double click may have finished the import.
    if !is_check && let Some(notice) = imported(project_upload.find().await?) {
        return Ok(Done::here(notice));
    }
    let upload = project_upload.choose(form.get("id"), |choices| apply(form, choices)).await?;
    if is_check {
        return Ok(Done::here(Notice::new("Checked again", "").saying("Nothing has been imported yet.")));
    }
    project_upload.import(&upload, form.given("skip_problems").is_some()).await?;
    let notice = imported(project_upload.find().await?);
    Ok(Done::here(notice.unwrap_or_else(|| Notice::new("Part of the sheet is imported", ""))))
}

/// The notice for an upload whose import has ended well.
fn imported(upload: Option<Upload>) -> Option<Notice> {
    let upload = upload.filter(|upload| upload.status == Status::Imported)?;
    Some(Notice::new("Imported", &words::counted(upload.counts.to_import, "row")))
}

pub async fn discard(request: &PageRequest, identity: &Identity, form: &Fields) -> Result<Done> {
    let project_upload = request.upload(identity)?;
    // The first click of a double click may have discarded it.
    if project_upload.find().await?.is_none_or(|upload| upload.status != Status::Discarded) {
        project_upload.discard(form.get("id")).await?;
    }
    Ok(Done::here(Notice::new("The file is deleted", "")))
}

/// Only what the person changed becomes a choice, since a column that is chosen outranks those that are guessed.
fn apply(form: &Fields, choices: &mut Choices) -> Result<()> {
    for (name, value) in form.iter() {
        // A control such as `column.3` comes with its heading in `about.column.3`.
        let about = form.get(&format!("about.{name}"));
        let kind = name.split('.').next().unwrap_or_default();
        let refusal = |cause: String| Error::invalid_request(format!("Nothing was changed: {cause}."));
        match kind {
            "column" | "stage" if value.is_empty() || about.is_empty() || !form.is_edited(name) => {}
            "column" => choices.choose_column(about, value.parse().map_err(refusal)?),
            "stage" => choices.choose_stage(about, value.parse().map_err(refusal)?),
            "tab" if value == "skip" => _ = choices.skipped_tabs.insert(about.to_owned()),
            "tab" => _ = choices.skipped_tabs.remove(about),
            "encoding" => choices.encoding = form.given(name).map(str::to_owned),
            "order" if value == "day_first" => choices.order = Some(DateOrder::DayFirst),
            "order" if value == "month_first" => choices.order = Some(DateOrder::MonthFirst),
            "order" => choices.order = None,
            _ => {}
        }
    }
    Ok(())
}
