//! `forget`: erases an opportunity or an action, with all of its text.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::gather::{self, UndoTarget};
use crate::calls::{Call, Decision, Effect, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::change::Change;
use crate::domain::figures::Figures;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::opportunity::event::{Body, Event};
use crate::domain::opportunity::revision::Past;
use crate::domain::time::Time;
use crate::error::{Error, Result};
use crate::store::{Records, Want};

/// Leaves room for the tombstones and counters in a transaction of 100 items.
const MAX_LINKS_AT_ONCE: usize = 40;

pub struct Forget;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// Erases it, all that was merged with it, and every action on them.
    opportunity_id: Option<OpportunityId>,
    /// Erases one action.
    action_id: Option<ActionId>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    pub forgotten: bool,
}

pub enum Found {
    Action(Box<UndoTarget>),
    Opportunity(Box<Past>, Figures),
    Tombstone,
}

impl Tool for Forget {
    const SPEC: Spec = Spec {
        name: "forget",
        title: "Erase for good",
        description: "Erase an opportunity or one action, with all of its text. This can't be undone: use it when \
            someone asks to be forgotten, or personal data was logged. For a mistake, use `undo_action`.",
        effect: Effect::Erases,
        pack: Pack::Core,
    };

    type Args = Args;
    type Found = Found;
    type Output = Output;

    async fn read(records: &Records, args: &Args, _: Time) -> Result<Found> {
        match (&args.opportunity_id, &args.action_id) {
            (Some(id), None) => read_opportunity(records, id).await,
            (None, Some(id)) => read_action(records, id).await,
            (None, None) => Err(Error::invalid_input("opportunity_id", "or `action_id` is required")),
            _ => Err(Error::invalid_request("Give `opportunity_id` or `action_id`, not both.")),
        }
    }

    async fn decide(call: &Call<'_>, args: &Args, found: Found) -> Result<Decision<Output>> {
        let output = Output { forgotten: true };
        Ok(match found {
            Found::Tombstone => Decision::Answer(output),
            Found::Opportunity(past, totals) => {
                Decision::Commit(without_names(past.forget_opportunities(call.now), totals), output)
            }
            Found::Action(mistake) => {
                let UndoTarget { event, root, past, totals } = *mistake;
                let change = without_names(past.forget_action(&event, root.as_ref(), call.now), totals);
                if args.action_id.is_some() { Decision::Commit(change, output) } else { Decision::Step(change) }
            }
        })
    }

    async fn finish(call: &Call<'_>, args: &Args) -> Result<()> {
        let Some(id) = &args.opportunity_id else { return call.app.store.scrub().await };
        let family = call.records.opportunity(id).await?.and_then(|tombstone| tombstone.erased).map(|it| it.with);
        for member in call.records.opportunities(family.unwrap_or_default()).await? {
            call.records.delete_erased_events(&member).await?;
        }
        call.app.store.scrub().await
    }
}

async fn read_action(records: &Records, id: &ActionId) -> Result<Found> {
    let mistake = gather::mistake(records, id, vec![Want::Totals]).await?;
    match mistake.event.body {
        Body::Edit(_) => Err(Error::action_not_found()),
        _ => Ok(Found::Action(Box::new(mistake))),
    }
}

async fn read_opportunity(records: &Records, id: &OpportunityId) -> Result<Found> {
    let batch = records.get(vec![Want::Catalog, Want::Totals, Want::Opportunity(id.clone())]).await?;
    let root = records.root(batch.opportunity(id)?).await?.ok_or_else(Error::opportunity_not_found)?;
    if root.is_forgotten() {
        return Ok(Found::Tombstone);
    }
    let history = records.history(&[&root]).await?;
    let link_of = |event: &Event| event.action().filter(|_| !event.undone)?.link.clone();
    let codes: BTreeSet<_> = history.events().filter_map(link_of).collect();
    // With too many links for one transaction, their actions go one by one until the rest fit.
    if let Some(event) = history.events().find(|it| link_of(it).is_some()).filter(|_| codes.len() > MAX_LINKS_AT_ONCE) {
        return read_action(records, &event.id).await;
    }
    let links = records.links(codes.into_iter().collect()).await?;
    let past = Past { catalog: batch.catalog()?, history, links, ..Past::default() };
    Ok(Found::Opportunity(Box::new(past), batch.totals()))
}

/// A channel or an outcome type that only the forgotten used is their text too.
fn without_names(mut change: Change, mut totals: Figures) -> Change {
    totals += change.figures.clone();
    change.catalog.blank_unused(&totals);
    change
}
