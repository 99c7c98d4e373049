//! What each form does. Its field `do` names the job, and the tool or the admin's rules decide whether it is allowed.

mod account;
mod records;

use super::fields::Fields;
use super::request::PageRequest;
use crate::domain::access::credential::Token;
use crate::domain::ids::ActionId;
use crate::error::{Error, Result};
use crate::web::address;

pub enum FormResult {
    Done(Done),
    /// It can't go into an address, so it is shown at once.
    NewKey(Token),
}

/// What the next page is told through its address.
pub struct Done {
    /// One of those that [`notice`] knows.
    word: &'static str,
    undo: Option<ActionId>,
    /// Where to go, if not back to the form's page.
    path: Option<String>,
    project: Option<String>,
}

pub async fn submit(request: &PageRequest, form: &Fields) -> Result<FormResult> {
    let done = match form.get("do") {
        "log" => records::log(request, form).await,
        "followed-up" => records::followed_up(request, form).await,
        "replied" => records::replied(request, form).await,
        "snooze" => records::snooze(request, form).await,
        "drop" => records::restage(request, form, "dropped").await,
        "restage" => records::restage(request, form, form.get("stage")).await,
        "reschedule" | "unschedule" => records::reschedule(request, form).await,
        "edit" => records::edit(request, form).await,
        "merge" => records::merge(request, form).await,
        "undo" => records::undo(request, form).await,
        "forget" => records::forget(request, form).await,
        "experiment" => records::start_experiment(request, form).await,
        "link" => records::make_link(request, form).await,
        "close" => records::close(request, form).await,
        "key" => return account::create_key(request, form).await,
        "revoke" => account::revoke(request, form).await,
        "project" => account::create_project(request, form).await,
        "zone" => account::set_zone(request, form).await,
        "default" => account::make_default(request).await,
        "pack-on" => account::switch_pack(request, form, true).await,
        "pack-off" => account::switch_pack(request, form, false).await,
        _ => Err(Error::invalid_request("The console has no such form. Load the page again.")),
    };
    done.map(FormResult::Done)
}

/// Only a word travels in the address, so a link can't make the console say anything else.
pub fn notice(word: &str) -> Option<&'static str> {
    Some(match word {
        "logged" => "Logged.",
        "restaged" => "Stage changed.",
        "snoozed" => "Snoozed. It will come due again.",
        "saved" => "Saved.",
        "merged" => "Merged into one history.",
        "undone" => "Undone. Stage, follow-up and figures are as they would be without it.",
        "forgotten" => "Erased for good.",
        "started" => "Experiment started.",
        "linked" => "Link made.",
        "ended" => "Ended.",
        "revoked" => "Revoked. Its very next call will fail.",
        "project" => "Project made.",
        "downloaded" => "That was the last part. You have it all.",
        "already" => "That was done already, so nothing changed.",
        _ => return None,
    })
}

impl Done {
    fn new(word: &'static str) -> Self {
        Self { word, undo: None, path: None, project: None }
    }

    pub fn address(&self, request: &PageRequest, keeps: &[&str]) -> String {
        let project = self.project.as_deref().or(request.project()).unwrap_or_default();
        let elsewhere = self.path.as_ref().map(|path| address::with_query(path, &[("project", project)]));
        let undo = self.undo.as_ref().map_or("", |action| &action.0);
        address::with_query(
            &elsewhere.unwrap_or_else(|| request.address(keeps, project)),
            &[("done", self.word), ("undo", undo)],
        )
    }
}
