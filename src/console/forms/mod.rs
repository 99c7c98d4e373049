//! What each form does. Its field `do` names the job, and the tool or the admin's rules decide whether it is allowed.

mod account;
mod records;

use super::fields::Fields;
use super::page::Asked;
use super::shell;
use crate::domain::access::credential::Token;
use crate::domain::ids::ActionId;
use crate::error::{Error, Result};

pub use self::records::SNOOZE_DAYS;

pub enum Answer {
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

pub async fn submit(asked: &Asked, form: &Fields) -> Result<Answer> {
    let done = match form.get("do") {
        "log" => records::log(asked, form).await,
        "followed-up" => records::followed_up(asked, form).await,
        "replied" => records::replied(asked, form).await,
        "snooze" => records::snooze(asked, form).await,
        "drop" => records::restage(asked, form, "dropped").await,
        "restage" => records::restage(asked, form, form.get("stage")).await,
        "reschedule" | "unschedule" => records::reschedule(asked, form).await,
        "edit" => records::edit(asked, form).await,
        "merge" => records::merge(asked, form).await,
        "undo" => records::undo(asked, form).await,
        "forget" => records::forget(asked, form).await,
        "experiment" => records::start_experiment(asked, form).await,
        "link" => records::make_link(asked, form).await,
        "close" => records::close(asked, form).await,
        "key" => return account::create_key(asked, form).await,
        "revoke" => account::revoke(asked, form).await,
        "project" => account::create_project(asked, form).await,
        "zone" => account::set_zone(asked, form).await,
        "default" => account::make_default(asked).await,
        "pack-on" => account::switch_pack(asked, form, true).await,
        "pack-off" => account::switch_pack(asked, form, false).await,
        _ => Err(Error::invalid_request("The console has no such form. Load the page again.")),
    };
    done.map(Answer::Done)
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

    pub fn address(&self, asked: &Asked, keeps: &[&str]) -> String {
        let project = self.project.as_deref().or(asked.project()).unwrap_or_default();
        let elsewhere = self.path.as_ref().map(|path| shell::address(path, &[("project", project)]));
        let undo = self.undo.as_ref().map_or("", |action| &action.0);
        shell::address(
            &elsewhere.unwrap_or_else(|| asked.address(keeps, project)),
            &[("done", self.word), ("undo", undo)],
        )
    }
}
