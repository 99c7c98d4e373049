//! What each form does. Its field `do` names the job, and the tool or the admin's rules decide whether it is allowed.
//!
//! A job answers with a [`Done`], whose notice names what it touched and passes on the tool's hints. A job that changes
//! a record goes through `Submission::change`, which refuses a stale page.

mod account;
mod actions;
mod buttons;
mod done;
mod experiments;
mod history;
mod import;
mod links;
mod logged;
mod merge;
mod notifications;
mod opportunities;
mod people;
mod playbook;
mod stripe;
mod submission;
mod watches;
mod workspace;

pub use self::done::{Done, FormResult};
use self::submission::Submission;
use super::fields::{Fields, JOB};
use super::request::PageRequest;
use super::sent::Setback;
use super::words::Calendar;
use crate::error::Error;

pub async fn submit(request: &PageRequest, form: &Fields) -> Result<FormResult, Setback> {
    if request.last_form.as_ref().is_some_and(|last| last.is_repeated_by(form)) {
        return Err(Setback::Repeated);
    }
    let identity = request.identify().await?;
    let project = request.project_of(&identity)?;
    let calendar = Calendar { zone: project.timezone, now: request.visit.app.now() };
    let sent = &Submission { request, form, project, calendar };
    let done = match form.get(JOB) {
        "log" => actions::log(sent).await?,
        "outcome" => actions::log_outcome(sent).await?,
        "followed-up" => buttons::followed_up(sent).await?,
        "answered" => buttons::answered(sent).await?,
        "replied" => buttons::replied(sent).await?,
        "drop" => buttons::drop(sent).await?,
        "restage" => buttons::restage(sent).await?,
        "edit-action" => actions::edit(sent).await?,

        "opportunity" => opportunities::add(sent).await?,
        "snooze" => opportunities::snooze(sent).await?,
        "reschedule" => opportunities::reschedule(sent).await?,
        "unschedule" => opportunities::clear_followup(sent).await?,
        "edit" => opportunities::edit(sent).await?,
        "join" => opportunities::join_experiment(sent).await?,
        "merge" => merge::merge(sent).await?,

        "claim" => people::claim(sent).await?,
        "dismiss" => people::dismiss(sent).await?,
        "restore" => people::restore(sent).await?,
        "stop" => people::stop(sent).await?,
        "allow-contact" => people::allow_contact(sent).await?,

        "add-topic" | "add-community" => playbook::add(sent).await?,
        "edit-note" => playbook::edit(sent).await?,
        "remove-note" => playbook::remove(sent).await?,
        "put-back" => playbook::put_back(sent).await?,
        "forget-note" => playbook::forget(sent).await?,

        "experiment" => experiments::start(sent).await?,
        "edit-experiment" => experiments::edit(sent).await?,
        "cancel-experiment" => experiments::cancel(sent).await?,
        "reopen-experiment" => experiments::reopen(sent).await?,

        "link" => links::make(sent).await?,
        "edit-link" => links::edit(sent).await?,
        "end-link" => links::end(sent).await?,
        "reopen-link" => links::reopen(sent).await?,

        "watch" => watches::add(sent).await?,
        "end-watch" => watches::end(sent).await?,
        "keep" => watches::keep(sent).await?,

        "undo" => history::undo(sent).await?,
        "forget" => history::forget(sent).await?,
        "forget-customer" => history::forget_customer(sent).await?,

        "import" => import::check_or_import(request, &identity, form).await?,
        "discard-upload" => import::discard(request, &identity, form).await?,

        "key" => return Ok(account::create_key(request, form).await?),
        "revoke" => account::revoke(request, form).await?,
        "project" => account::create_project(request, &identity, form).await?,
        "zone" => account::set_zone(request, form).await?,
        "default" => account::make_default(request).await?,
        "pack-on" => account::switch_pack(request, form, true).await?,
        "pack-off" => account::switch_pack(request, form, false).await?,

        "rename" => workspace::rename(request, form).await?,
        "invite" => workspace::invite(request, form).await?,
        "member-scope" => workspace::set_member_scope(request, form).await?,
        "remove-member" => workspace::remove_member(request, form).await?,
        "delete-project" => workspace::delete_project(request, form).await?,
        "delete-workspace" => return Ok(workspace::delete_workspace(request, form).await?),

        "notify" => return Ok(notifications::add(request, form).await?),
        "notify-test" => notifications::test(request, form).await?,
        "notify-remove" => notifications::remove(request, form).await?,
        "calendar" => notifications::make_calendar(request).await?,
        "calendar-off" => notifications::revoke_calendar(request, form).await?,

        "stripe" => stripe::connect(request, form).await?,
        "stripe-test-on" => stripe::switch_test_mode(request, true).await?,
        "stripe-test-off" => stripe::switch_test_mode(request, false).await?,
        "stripe-off" => stripe::disconnect(request).await?,
        _ => return Err(Error::invalid_request("The console has no such form. Load the page again.").into()),
    };
    Ok(FormResult::Done(done))
}
