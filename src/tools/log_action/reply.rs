//! Logging the replies that a watch has noticed, as the `log_action` calls that an agent would make.
//!
//! Each reply gets a receipt that belongs to no idempotency key. So undo does not free it, `forget` leaves it, and an
//! export carries it: a reply that has been dealt with once never comes back.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Args, Input, loose_action_id, reading};
use crate::calls::Call;
use crate::domain::change::Change;
use crate::domain::opportunity::recording::LogActionInput;
use crate::domain::opportunity::subject::Subject;
use crate::domain::place::Place;
use crate::domain::receipt::{Marks, Receipt};
use crate::domain::replies::reply::Reply;
use crate::domain::time::Time;
use crate::error::{Code, Error, Result};
use crate::store::{Attempt, Want};

/// How many of an opportunity's actions are looked through for one that tells of a reply.
const LATEST_ACTIONS: usize = 25;

/// The replies that have no receipt, and so have not been dealt with yet.
pub async fn unseen<'a>(call: &Call<'_>, replies: Vec<Reply<'a>>) -> Result<Vec<Reply<'a>>> {
    let batch = call.records.get(replies.iter().map(|reply| Want::Receipt(receipt_id(call, reply))).collect()).await?;
    let mut unseen = Vec::new();
    for reply in replies {
        if batch.receipt(&receipt_id(call, &reply))?.is_none() {
            unseen.push(reply);
        }
    }
    Ok(unseen)
}

/// Logs the reply, unless that has been done.
pub async fn record(call: &Call<'_>, reply: &Reply<'_>) -> Result<()> {
    let attempt = |()| async {
        let Some(change) = change_for(call, reply).await? else { return Ok(Attempt::Done(())) };
        let is_committed = call.records.commit(&change).await?;
        Ok(Attempt::done_if(is_committed, (), "contention"))
    };
    call.app.store.retry((), attempt).await
}

async fn change_for(call: &Call<'_>, reply: &Reply<'_>) -> Result<Option<Change>> {
    let receipt_id = receipt_id(call, reply);
    if call.records.receipt(&receipt_id).await?.is_some() {
        return Ok(None);
    }
    let call = &call.at(call.app.now());
    // No action could hold a permalink that is no URL.
    let Some(args) = arguments(reply, call.now) else { return Ok(None) };
    let input = match reading::read(&call.records, &args, call.now).await {
        // It was forgotten after the run had found our post.
        Err(error) if error.code == Code::OpportunityNotFound => return Ok(None),
        input => input?,
    };
    let Input::New(input) = input else { return Err(Error::internal("a call with no key was replayed")) };
    // This is asked after the opportunity was read, so an agent that logs the reply there meanwhile fails the commit.
    let is_known = is_logged_by_another(call, reply).await? || is_logged_without_url(call, reply, &input).await?;
    let mut change = if is_known { Change::default() } else { log(call, &args, &input, reply).await? };
    change.receipt = Some(Receipt::new(receipt_id, Marks::default(), &(), call.now));
    Ok(Some(change))
}

async fn log(call: &Call<'_>, args: &Args, input: &LogActionInput, reply: &Reply<'_>) -> Result<Change> {
    let now = input.opportunity.as_ref().map_or(call.now, |loaded| loaded.opportunity.next_time(call.now));
    let mut action = args.to_action(call.project().timezone, now)?;
    action.is_noticed = true;
    action.writer = reply.writer().map(|author| author.id(&call.project().salt));
    let writer = call.records.people(Vec::from_iter(action.writer.clone())).await?;
    if !writer.values().any(|person| person.refuses) {
        let state = input.opportunity.as_ref().map(|loaded| &loaded.opportunity.state);
        action.waits_from = reply.waits_from(action.occurred_at, state);
    }
    Ok(input.log(action, call.by(), loose_action_id(), now)?.change)
}

async fn is_logged_by_another(call: &Call<'_>, reply: &Reply<'_>) -> Result<bool> {
    let urls = [Some(&reply.entry.url), reply.entry.other_url.as_ref()].into_iter().flatten();
    let places = urls.filter_map(|url| Place::parse(url).ok());
    let ids: BTreeSet<_> = places.map(|place| Subject::Place(place).id(&call.project().salt)).collect();
    for id in ids {
        if call.records.knows_of(&id).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether an agent has logged a message of theirs with no `action.url`, which can only have been this reply.
async fn is_logged_without_url(call: &Call<'_>, reply: &Reply<'_>, input: &LogActionInput) -> Result<bool> {
    let Some(loaded) = input.opportunity.as_ref().filter(|_| reply.is_alone) else { return Ok(false) };
    let latest = call.records.actions(&loaded.opportunity.id, None, LATEST_ACTIONS).await?;
    let Some(event) = latest.iter().rfind(|event| reply.may_be_told_by(event)) else { return Ok(false) };
    // A reply to another post of ours could fit it too. A receipt keeps the action for the first that does.
    let id = Receipt::id_for("told reply", &format!("{}\n{}", call.project().salt, event.id));
    let own = receipt_id(call, reply);
    if call.records.receipt(&id).await?.is_none() {
        let mut change = Change::default();
        change.receipt = Some(Receipt::new(id.clone(), Marks::default(), &own, call.now));
        call.records.commit(&change).await?;
    }
    Ok(call.records.receipt(&id).await?.is_some_and(|receipt| receipt.result::<String>().is_ok_and(|it| it == own)))
}

fn receipt_id(call: &Call<'_>, reply: &Reply<'_>) -> String {
    Receipt::id_for("reply", &format!("{}\n{}", call.project().salt, reply.entry.lasting_name))
}

fn arguments(reply: &Reply<'_>, now: Time) -> Option<Args> {
    let Reply { entry, to, .. } = reply;
    let arguments = json!({
        "opportunity_id": to.opportunity,
        "action": {
            "kind": "reply",
            "summary": format!("{} replied on {}", entry.writer.name, to.venue.source().title()),
            "direction": "in",
            "channel": to.place.channel,
            "url": entry.url,
            "occurred_at": entry.written_at.max(Time::UNIX_EPOCH).min(now),
        },
    });
    serde_json::from_value(arguments).ok()
}
