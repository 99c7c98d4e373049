//! Registering or correcting an opportunity.

use std::collections::BTreeSet;

use futures_util::future::try_join;

use super::args::Intent;
use super::{Args, Decided, Output};
use crate::calls::Call;
use crate::calls::views::OpportunityView;
use crate::domain::change::Change;
use crate::domain::experiment::Scoreboard;
use crate::domain::figures::catalog::Catalog;
use crate::domain::hints;
use crate::domain::ids::RecordId;
use crate::domain::limits::owned;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Body, Edit};
use crate::domain::opportunity::loaded::LoadedOpportunity;
use crate::domain::opportunity::subject::Target;
use crate::domain::opportunity::ties::read_author;
use crate::domain::people::author::Author;
use crate::domain::place::channel;
use crate::domain::time::Time;
use crate::error::{Error, Result};
use crate::store::{Records, Want};

pub struct Input {
    catalog: Catalog,
    loaded: LoadedOpportunity,
    author: Option<Author>,
    /// The experiment that the call names, and those that could leave no room for it.
    scoreboard: Scoreboard,
}

pub async fn read(records: &Records, args: &Args, target: &Target, now: Time) -> Result<Input> {
    let salt = &records.project.salt;
    let id = target.id(salt);
    let named: BTreeSet<_> = args.experiment_id.iter().cloned().collect();
    let batch = records.get(vec![Want::Catalog, Want::Opportunity(id.clone())]);
    let (batch, mut scoreboard) = try_join(batch, records.scoreboard(&named)).await?;
    if scoreboard.experiments.len() < named.len() {
        return Err(Error::experiment_not_found());
    }
    let mut stored = records.root(batch.opportunity(&id)?).await?;
    if !stored.as_ref().is_some_and(Opportunity::is_counted) {
        stored = records.root_at_address(target).await?.or(stored);
    }
    let mut loaded = LoadedOpportunity::open(target, salt, stored, now)?;
    let channel = args.channel.as_deref();
    let author = read_author(args.author.as_deref(), "author", Some(target), Some(&loaded.opportunity), channel)?;
    loaded.people = records.people(loaded.people_needed(author.as_ref(), salt)).await?;
    if named.iter().any(|joining| loaded.may_be_full_for(joining)) {
        let open = loaded.opportunity.state.experiments.keys().filter(|id| id.is_open_at(now)).cloned().collect();
        scoreboard.extend(records.scoreboard(&open).await?);
        records.complete_progress(&mut scoreboard).await?;
    }
    Ok(Input { catalog: batch.catalog()?, loaded, author, scoreboard })
}

pub fn decide(call: &Call, args: &Args, Input { catalog, loaded, author, scoreboard }: Input) -> Result<Decided> {
    call.require_seen(loaded.opportunity.version)?;
    let salt = &call.project().salt;
    let known = &loaded.opportunity.state;
    let followup = args.next_followup.as_ref().map(|it| it.resolve(call.project().timezone, call.now)).transpose()?;
    let mut edit = Edit {
        title: owned(&args.title),
        channel: args.canonical_channel(),
        note: owned(&args.note),
        author,
        community: args.channel.as_deref().and_then(channel::subreddit),
        clear: args.clear.clone(),
        followup,
        experiment: args.experiment_id.clone(),
        receipt: args.receipt_id(),
        ..Edit::default()
    };
    // An agent that finds a thread again must not overwrite what someone wrote about it.
    let mut kept = Vec::new();
    if args.intent()? == Intent::NewOpportunity && known.has_events() {
        for (field, given, known) in [("title", &mut edit.title, &known.title), ("note", &mut edit.note, &known.note)] {
            if given.is_some() && known.is_some() && given != known {
                *given = None;
                kept.push(field);
            }
        }
        if let Some(known) = &known.author
            && edit.author.take().is_some_and(|given| given.id(salt) != known.id(salt))
        {
            kept.push("author");
        }
    }
    let mut change = Change::new(catalog);
    let (event, opportunity) =
        loaded.record(Body::Edit(Box::new(edit)), call.by(), salt, &scoreboard, call.now, &mut change)?;

    let joined = args.experiment_id.as_ref().and_then(|id| scoreboard.experiments.get(id));
    let hints = [
        hints::for_kept(&kept),
        hints::do_not_contact(&opportunity),
        args.place()?.as_ref().and_then(hints::share_link),
        joined.and_then(|experiment| hints::ended(experiment, call.now)),
        hints::past_followup(followup, call.now),
        hints::personal_data([args.title.as_deref(), args.note.as_deref()]),
    ];
    let output = Output {
        opportunity: Some(OpportunityView::of(&opportunity)),
        action_id: Some(event.id),
        created: !known.has_events(),
        hints: hints.into_iter().flatten().collect(),
        ..Output::default()
    };
    Ok(Decided { change, record: RecordId::Opportunity(opportunity.id), output })
}
