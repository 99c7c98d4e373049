//! `get_opportunity`: have we been here? Every read is consistent, so it never lags a write.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use futures_util::future::{try_join, try_join_all, try_join3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::arguments::types;
use crate::calls::paging::{self, Page, Paging};
use crate::calls::views::{ActionView, Brief, Named, OpportunityView};
use crate::calls::{Call, Decision, Effect, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::opportunity::history::History;
use crate::domain::opportunity::subject::Target;
use crate::domain::place::Place;
use crate::domain::time::Time;
use crate::error::{Error, Result};
use crate::store::Records;

const MAX_RELATED: usize = 25;

pub struct GetOpportunity;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// Give one of opportunity_id, url and contact.
    opportunity_id: Option<OpportunityId>,
    /// A post, comment or profile, in any spelling.
    url: Option<Place>,
    /// A contact's nickname.
    #[schemars(length(max = 100))]
    contact: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Output {
    /// Null if the URL or contact is not known.
    pub opportunity: Option<OpportunityView>,
    /// Newest first.
    pub actions: Vec<ActionView>,
    pub next_cursor: Option<String>,
    /// Other opportunities in the same thread.
    pub related: Vec<Brief>,
    /// Those that were merged into it.
    pub merged: Vec<Merged>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Merged {
    #[serde(flatten)]
    pub named: Named,
    /// Give it to `undo_action` to part them.
    pub action_id: ActionId,
}

impl Tool for GetOpportunity {
    const SPEC: Spec = Spec {
        name: "get_opportunity",
        title: "Look up an opportunity",
        description: "Have we been here? Ask before posting or messaging. Gives the opportunity, its actions newest \
            first, and others in the same thread. An unknown URL or contact gives `opportunity: null`, and registers \
            nothing.",
        effect: Effect::Reads,
        pack: Pack::Core,
    };

    type Args = Args;
    type Found = Output;
    type Output = Output;

    async fn read(records: &Records, args: &Args, _: Time) -> Result<Output> {
        let target = types::target(args.opportunity_id.as_ref(), args.url.as_ref(), args.contact.as_deref())?;
        let target =
            target.ok_or_else(|| Error::invalid_input("opportunity_id", "or `url` or `contact` is required"))?;
        let id = target.id(&records.project.salt);
        let thread = records.thread(&id, MAX_RELATED + 1);
        let (root, thread, own) = try_join3(records.root_of(&id), thread, actions(records, &id, &args.paging)).await?;
        let Some(root) = root.filter(Opportunity::is_live) else {
            return match target {
                Target::Id(_) => Err(Error::opportunity_not_found()),
                Target::Subject(_) => {
                    Ok(Output { related: related(records, thread, None).await?, ..Output::default() })
                }
            };
        };
        let others = root.family().filter(|other| **other != id).map(|other| actions(records, other, &args.paging));
        let others = try_join_all(others.collect::<Vec<_>>());
        let members = records.opportunities(root.state.members.keys().cloned().collect());
        let ((others, members), related) =
            try_join(try_join(others, members), related(records, thread, Some(&root))).await?;

        let merged = members.iter().filter_map(|member| {
            Some(Merged { named: Named::of(member), action_id: root.state.members.get(&member.id)?.clone() })
        });
        let (opportunity, merged) = (Some(OpportunityView::of(&root)), merged.collect());
        let history = History::new(members.into_iter().chain([root]), others.into_iter().flatten().chain(own));
        let Page { rows: actions, next_cursor } = page(&history, &args.paging)?;
        Ok(Output { opportunity, actions, next_cursor, related, merged })
    }

    async fn decide(_: &Call<'_>, _: &Args, found: Output) -> Result<Decision<Output>> {
        Ok(Decision::Answer(found))
    }
}

/// A cursor holds the last action shown of each opportunity that was merged into this one.
fn positions(paging: &Paging) -> Result<BTreeMap<OpportunityId, ActionId>> {
    let actions = paging.positions()?.into_iter().map(ActionId);
    Ok(actions.filter_map(|action| Some((action.opportunity()?, action))).collect())
}

async fn actions(records: &Records, id: &OpportunityId, paging: &Paging) -> Result<Vec<Event>> {
    records.actions(id, positions(paging)?.get(id), paging.limit() + 1).await
}

fn page(history: &History, paging: &Paging) -> Result<Page<ActionView>> {
    let mut events: Vec<_> = history.events().collect();
    events.sort_by_key(|event| Reverse(event.at));
    let shown = &events[..events.len().min(paging.limit())];
    let mut positions = positions(paging)?;
    positions.extend(shown.iter().filter_map(|event| Some((event.id.opportunity()?, event.id.clone()))));
    let positions: Vec<_> = positions.into_values().map(|action| action.0).collect();
    let next_cursor = (events.len() > shown.len()).then(|| paging::cursor(&positions));
    Ok(Page { rows: shown.iter().filter_map(|event| ActionView::of(event)).collect(), next_cursor })
}

async fn related(records: &Records, thread: Vec<Opportunity>, own: Option<&Opportunity>) -> Result<Vec<Brief>> {
    let is_own = |other: &Opportunity| own.is_some_and(|own| own.family().any(|id| *id == other.id));
    let roots: Vec<_> = thread.into_iter().filter(|it| !is_own(it)).map(|it| records.root(Some(it))).collect();
    let roots = try_join_all(roots).await?.into_iter().flatten().filter(Opportunity::is_live);
    let distinct: BTreeMap<_, _> = roots.map(|root| ((root.created_at, root.id.clone()), root)).collect();
    Ok(distinct.values().rev().take(MAX_RELATED).map(Brief::of).collect())
}
