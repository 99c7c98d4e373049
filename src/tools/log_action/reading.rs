//! What a `log_action` reads. Most calls need one round trip for it.

use std::collections::BTreeSet;

use futures_util::future::try_join3;

use super::{Args, Input, customer, people, replay};
use crate::domain::change::Reattached;
use crate::domain::experiment::links::LinkResults;
use crate::domain::experiment::{Experiment, Metric, Scoreboard};
use crate::domain::ids::OpportunityId;
use crate::domain::link::Link;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::loaded::LoadedOpportunity;
use crate::domain::opportunity::recording::LogActionInput;
use crate::domain::opportunity::subject::Target;
use crate::domain::time::{LEEWAY, Time};
use crate::error::{Code, Error, Result};
use crate::store::{Batch, Records, Want};

pub async fn read(records: &Records, args: &Args, now: Time) -> Result<Input> {
    let target = args.target()?;
    let named = target.as_ref().map(|target| target.id(&records.project.salt));
    let since = earliest_occurrence(records, args, now);
    let mut wants = vec![Want::Catalog];
    wants.extend(args.receipt_id().map(Want::Receipt));
    wants.extend(named.clone().map(Want::OpportunityWithoutNote));
    wants.extend(args.link_code().map(Want::Link));
    let customer_id = customer::id(records, args);
    wants.extend(customer_id.clone().map(Want::Customer));
    let likely_people = people::likely(args, target.as_ref(), &records.project.salt);
    wants.extend(likely_people.iter().cloned().map(Want::Person));
    wants.extend(target.iter().flat_map(|target| Want::holders(target, &records.project.salt)));
    let neighbour = people::neighbour(records, args, named.as_ref());
    let (batch, mut scoreboard, neighbour) =
        try_join3(records.get(wants), likely_scoreboard(records, args, since), neighbour).await?;
    if let Some(id) = args.receipt_id()
        && let Some(receipt) = batch.receipt(&id)?
    {
        return Ok(Input::Replay(Box::new(replay::answer(records, args, named.as_ref(), &receipt, now).await?)));
    }

    let named_experiment = match &args.experiment_id {
        Some(id) => Some(scoreboard.experiments.get(id).cloned().ok_or_else(Error::experiment_not_found)?),
        None => None,
    };
    let mut link = link(args, &batch)?;
    let (mut opportunity, with_same_address) = match &target {
        Some(target) => named_opportunity(records, target, &batch, now).await?,
        None => (links_opportunity(records, link.as_ref(), now).await?, None),
    };
    let mut names_opportunity = named.is_some();
    let mut customer = None;
    let mut is_credited_by_customer = false;
    if let Some(id) = &customer_id {
        let (loaded, origin) = records.loaded_customer(id, &batch).await?;
        customer = Some(loaded);
        if let Some(origin) = origin.filter(|_| named.is_none() && link.is_none()) {
            is_credited_by_customer = true;
            names_opportunity = origin.opportunity.is_some();
            (link, opportunity) = customer::as_if_named(records, origin, now).await?;
        }
    }
    let author = match &mut opportunity {
        Some(loaded) => people::read(records, args, target.as_ref(), loaded, &batch, &likely_people).await?,
        None => None,
    };
    let is_new = opportunity.as_ref().is_some_and(|loaded| loaded.is_new);
    let in_same_thread = neighbour.filter(|_| is_new);
    if let Some(loaded) = opportunity.as_ref().filter(|_| may_move_experiments(args)) {
        let joined = loaded.opportunity.state.experiments.keys();
        let unread = joined.filter(|id| id.is_open_at(since) && !scoreboard.experiments.contains_key(id));
        let unread: BTreeSet<_> = unread.cloned().collect();
        scoreboard.extend(records.scoreboard(&unread).await?);
    }
    let mut link_results = match &named_experiment {
        Some(named) => link_results(records, named, opportunity.as_ref(), link.as_ref(), &mut scoreboard).await?,
        None => LinkResults::default(),
    };
    let catalog = batch.catalog()?;
    let may_adopt = |link: &Link| link.uses.shared_outcomes > 0 && link.credit().opportunity.is_none();
    if catalog.has_early_outcomes || (names_opportunity && link.as_ref().is_some_and(may_adopt)) {
        let early = records.add_early_outcomes(&mut scoreboard).await?;
        link_results.early_shares = early.early_shares;
        link_results.attachments = link_results.attachments.overlaid_with(&early.attachments);
    }
    Ok(Input::New(Box::new(LogActionInput {
        catalog,
        salt: records.project.salt.clone(),
        author,
        in_same_thread,
        with_same_address,
        opportunity,
        names_opportunity,
        link,
        customer,
        is_credited_by_customer,
        scoreboard,
        link_results,
    })))
}

fn may_move_experiments(args: &Args) -> bool {
    args.stage().is_some() || args.outcome.is_some() || args.experiment_id.is_some()
}

/// No experiment that ended before this can count the action. The zone may be a guess, so this allows for any.
fn earliest_occurrence(records: &Records, args: &Args, now: Time) -> Time {
    match args.action.occurred_at {
        Some(when) => now.min(when.resolve(records.project.timezone) - LEEWAY),
        None => now,
    }
}

async fn likely_scoreboard(records: &Records, args: &Args, since: Time) -> Result<Scoreboard> {
    if !may_move_experiments(args) {
        return Ok(Scoreboard::default());
    }
    records.likely_scoreboard(args.experiment_id.as_ref(), since, args.outcome.is_some()).await
}

fn link(args: &Args, batch: &Batch) -> Result<Option<Link>> {
    let Some(code) = args.link_code() else { return Ok(None) };
    let message = "This project has no link with that `link_code`, and nothing was recorded. \
                   Repeat the call without `link_code`.";
    batch.link(&code)?.ok_or_else(|| Error::new(404, Code::LinkNotFound, message)).map(Some)
}

/// If the call registers a contact whose address several leads share, this also gives one of those.
async fn named_opportunity(
    records: &Records,
    target: &Target,
    batch: &Batch,
    now: Time,
) -> Result<(Option<LoadedOpportunity>, Option<OpportunityId>)> {
    let salt = &records.project.salt;
    let mut stored = records.root(batch.opportunity(&target.id(salt))?).await?;
    let mut with_same_address = None;
    if !stored.as_ref().is_some_and(Opportunity::is_counted) {
        let holders = records.holders(batch, target).await?;
        match records.root_among(&holders).await? {
            Some(root) => stored = Some(root),
            None => with_same_address = holders.oldest().cloned(),
        }
    }
    Ok((Some(LoadedOpportunity::open(target, salt, stored, now)?), with_same_address))
}

/// `None` also if it has been forgotten.
async fn links_opportunity(records: &Records, link: Option<&Link>, now: Time) -> Result<Option<LoadedOpportunity>> {
    let salt = &records.project.salt;
    let Some(id) = link.and_then(|link| link.credit().opportunity) else { return Ok(None) };
    let stored = records.root_of(&id).await?;
    Ok(LoadedOpportunity::open(&Target::Id(id), salt, stored, now).ok())
}

/// The earlier clicks or outcomes that naming `experiment` could bring into it, so that the result can show them.
async fn link_results(
    records: &Records,
    experiment: &Experiment,
    opportunity: Option<&LoadedOpportunity>,
    link: Option<&Link>,
    scoreboard: &mut Scoreboard,
) -> Result<LinkResults> {
    let mut clicks = LinkResults::default();
    if experiment.metric == Metric::Clicks || opportunity.is_some_and(|it| it.may_be_full_for(&experiment.id)) {
        clicks = records.add_clicks(scoreboard, None).await?;
    }
    if !matches!(experiment.metric, Metric::Outcome { .. }) {
        return Ok(clicks);
    }
    let mut joining = Reattached::default();
    if let Some(LoadedOpportunity { opportunity, .. }) = opportunity
        && opportunity.may_have_shares()
        && !opportunity.state.experiments.contains_key(&experiment.id)
    {
        joining.opportunities.extend(opportunity.family().cloned());
    }
    if let Some(link) = link.filter(|link| link.uses.shared_outcomes > 0 && link.credit().experiment.is_none()) {
        joining.links.push(link.code.clone());
    }
    records.shares(&joining).await
}
