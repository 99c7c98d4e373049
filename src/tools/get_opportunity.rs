//! `get_opportunity`: have we been here? Every read is consistent, so it never lags a write.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use futures_util::future::{try_join, try_join_all, try_join3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::arguments::types;
use crate::calls::paging::{self, Page, Paging};
use crate::calls::views::{ActionView, Brief, CorrectionView, Named, OpportunityView};
use crate::calls::{AsQuery, Effect, Query, Reading, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::limits::Nickname;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::opportunity::subject::Target;
use crate::domain::place::Place;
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
    contact: Option<Nickname>,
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
    /// The latest that `track` and sheets set, up to `limit` of them, newest first.
    pub corrections: Vec<CorrectionView>,
    /// Other opportunities in the same thread.
    pub related: Vec<Brief>,
    /// Those that were merged into it, each with its own text.
    pub merged: Vec<Merged>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Merged {
    #[serde(flatten)]
    pub named: Named,
    pub note: Option<String>,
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

    type Kind = AsQuery;
    type Args = Args;
    type Output = Output;
}

impl Query for GetOpportunity {
    async fn answer(reading: &Reading<'_>, args: &Args) -> Result<Output> {
        let records = reading.records;
        let target = types::target(args.opportunity_id.as_ref(), args.url.as_ref(), args.contact.as_deref())?;
        let target =
            target.ok_or_else(|| Error::invalid_input("opportunity_id", "or `url` or `contact` is required"))?;
        let id = target.id(&records.project.salt);
        let thread = records.thread(&id, MAX_RELATED + 1);
        let (found, mut thread, own) = try_join3(records.opportunity(&id), thread, events(records, &id, args)).await?;
        if let Some(moved) = found.as_ref().filter(|found| *found.stored_under() != id) {
            thread = records.thread(moved.stored_under(), MAX_RELATED + 1).await?;
        }
        let Some(root) = records.root(found).await?.filter(Opportunity::is_live) else {
            return match target {
                Target::Id(_) => Err(Error::opportunity_not_found()),
                Target::Subject(_) => {
                    Ok(Output { related: related(records, thread, None).await?, ..Output::default() })
                }
            };
        };

        let others: Vec<_> = root.family().filter(|other| **other != id).map(|id| events(records, id, args)).collect();
        let aliases = records.opportunities(root.state.members.keys().cloned().collect());
        let (others, aliases, related) =
            try_join3(try_join_all(others), aliases, related(records, thread, Some(&root))).await?;
        let mut events: Vec<_> = others.into_iter().flatten().chain(own).collect();
        events.retain(|event| aliases.iter().chain([&root]).any(|member| member.owns(event)));
        events.sort_by_key(|event| Reverse(event.at));

        let Page { rows: actions, next_cursor } = page_of_actions(&events, &args.paging)?;
        Ok(Output {
            opportunity: Some(OpportunityView::of(&root)),
            actions,
            next_cursor,
            corrections: events.iter().filter_map(CorrectionView::of_edit).take(args.paging.limit()).collect(),
            related,
            merged: aliases.iter().filter_map(|alias| merged(alias, &root)).collect(),
        })
    }
}

fn merged(alias: &Opportunity, root: &Opportunity) -> Option<Merged> {
    let action_id = root.state.members.get(&alias.id)?.clone();
    Some(Merged { named: Named::of(alias), note: alias.state.note.clone(), action_id })
}

/// A cursor holds the last action shown of each opportunity that was merged into this one.
fn positions(paging: &Paging) -> Result<BTreeMap<OpportunityId, ActionId>> {
    let actions = paging.positions()?.into_iter().map(ActionId);
    Ok(actions.filter_map(|action| Some((action.opportunity()?, action))).collect())
}

/// The next actions and the latest edits that were recorded on this very id.
async fn events(records: &Records, id: &OpportunityId, args: &Args) -> Result<Vec<Event>> {
    let limit = args.paging.limit();
    let positions = positions(&args.paging)?;
    let actions = records.actions(id, positions.get(id), limit + 1);
    let (mut events, edits) = try_join(actions, records.edits(id, limit)).await?;
    events.extend(edits);
    Ok(events)
}

fn page_of_actions(newest_first: &[Event], paging: &Paging) -> Result<Page<ActionView>> {
    let mut rows: Vec<_> = newest_first.iter().filter_map(ActionView::of).collect();
    let has_more = rows.len() > paging.limit();
    rows.truncate(paging.limit());
    let mut positions = positions(paging)?;
    positions.extend(rows.iter().filter_map(|action| Some((action.id.opportunity()?, action.id.clone()))));
    let positions: Vec<_> = positions.into_values().map(|action| action.0).collect();
    Ok(Page { rows, next_cursor: has_more.then(|| paging::cursor(&positions)) })
}

async fn related(records: &Records, thread: Vec<Opportunity>, own: Option<&Opportunity>) -> Result<Vec<Brief>> {
    let is_own = |other: &Opportunity| own.is_some_and(|own| own.family().any(|id| *id == other.id));
    let roots: Vec<_> = thread.into_iter().filter(|it| !is_own(it)).map(|it| records.root(Some(it))).collect();
    let roots = try_join_all(roots).await?.into_iter().flatten().filter(Opportunity::is_counted);
    let distinct: BTreeMap<_, _> = roots.map(|root| ((root.created_at, root.id.clone()), root)).collect();
    Ok(distinct.values().rev().take(MAX_RELATED).map(Brief::of).collect())
}
