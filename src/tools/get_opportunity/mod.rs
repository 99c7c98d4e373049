//! `get_opportunity`: have we been here, and may we write? Only the count of a community's posts can lag a write.

mod advice;
mod person;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use futures_util::future::{try_join, try_join_all, try_join3, try_join5};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::advice::{AdviceView, CommunityView};
pub use self::person::{PersonView, PersonsOpportunity};
use crate::calls::arguments::types;
use crate::calls::paging::{self, Page, Paging};
use crate::calls::survey::{self, Inquiry};
use crate::calls::views::{ActionView, Brief, CorrectionView, Named, OpportunityView};
use crate::calls::{AsQuery, Effect, Query, Reading, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::limits::{AuthorName, Nickname};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::opportunity::subject::Target;
use crate::domain::opportunity::ties::{read_author, target_of};
use crate::domain::place::Place;
use crate::error::{Error, Result};
use crate::store::Records;

const MAX_RELATED: usize = 25;

pub struct GetOpportunity;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// Give this, url, contact or only author.
    opportunity_id: Option<OpportunityId>,
    /// A post, comment or profile, in any spelling.
    url: Option<Place>,
    /// A contact's nickname.
    contact: Option<Nickname>,
    /// A profile URL or a handle.
    author: Option<AuthorName>,
    /// Yours, from `claim`.
    #[schemars(length(max = 100))]
    claim_id: Option<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    /// Whether to write here now.
    pub advice: AdviceView,
    /// Its author, or the profile or contact that it is, with all their opportunities. Null if they are not known.
    pub person: Option<PersonView>,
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
        description: "Have we been here, and may we write? Gives advice, rules, the person's other threads and what \
            was said, also for an unknown URL. Before writing, use `claim`.",
        effect: Effect::Reads,
        pack: Pack::Core,
    };

    type Kind = AsQuery;
    type Args = Args;
    type Output = Output;
}

impl Query for GetOpportunity {
    const READS_BY_ZONE: bool = true;

    async fn answer(reading: &Reading<'_>, args: &Args) -> Result<Output> {
        let records = reading.records;
        let target = args.target(&records.project.salt)?;
        let id = target.id(&records.project.salt);
        let ((mut found, catalog), own, week) = try_join3(
            survey::find(records, std::slice::from_ref(&target)),
            events(records, &id, args),
            survey::week(records, reading.now),
        )
        .await?;
        let found = found.pop().unwrap_or_default();
        let root = found.root.as_ref();
        if root.is_none() && args.opportunity_id.is_some() {
            return Err(Error::opportunity_not_found());
        }
        let author = read_author(args.author.as_deref(), "author", Some(&target), root, None)?;
        let inquiry = Inquiry { target: &target, found: &found, author };

        let family = root.iter().flat_map(|root| root.family());
        let others: Vec<_> = family.filter(|other| **other != id).map(|id| events(records, id, args)).collect();
        let aliases = records.opportunities(root.iter().flat_map(|root| root.state.members.keys()).cloned().collect());
        let mut shown = root.cloned();
        let (others, (aliases, ()), related, advice, person) = try_join5(
            try_join_all(others),
            try_join(aliases, records.add_long_notes(shown.iter_mut().collect())),
            related(records, &found.thread, root),
            advice::read(reading, &inquiry, &catalog, &week, args.claim_id.as_deref()),
            person::read(records, &inquiry),
        )
        .await?;
        let mut events: Vec<_> = others.into_iter().flatten().chain(own).collect();
        events.retain(|event| aliases.iter().chain(root).any(|member| member.owns(event)));
        events.sort_by_key(|event| Reverse(event.at));

        let Page { rows: actions, next_cursor } = page_of_actions(&events, root, &args.paging)?;
        Ok(Output {
            advice,
            person,
            opportunity: shown.as_ref().map(OpportunityView::of),
            actions,
            next_cursor,
            corrections: events.iter().filter_map(CorrectionView::of_edit).take(args.paging.limit()).collect(),
            related,
            merged: aliases.iter().filter_map(|alias| merged(alias, root?)).collect(),
        })
    }
}

impl Args {
    fn target(&self, salt: &str) -> Result<Target> {
        if let Some(named) = types::target(self.opportunity_id.as_ref(), self.url.as_ref(), self.contact.as_deref())? {
            return Ok(named);
        }
        let missing = || Error::invalid_input("opportunity_id", "or `url`, `contact` or `author` is required");
        let author = read_author(self.author.as_deref(), "author", None, None, None)?.ok_or_else(missing)?;
        Ok(target_of(&author, salt))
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

fn page_of_actions(newest_first: &[Event], root: Option<&Opportunity>, paging: &Paging) -> Result<Page<ActionView>> {
    let mut actions: Vec<_> = newest_first.iter().filter(|event| event.action().is_some()).collect();
    let has_more = actions.len() > paging.limit();
    actions.truncate(paging.limit());
    let mut positions = positions(paging)?;
    positions.extend(actions.iter().filter_map(|event| Some((event.id.opportunity()?, event.id.clone()))));
    let positions: Vec<_> = positions.into_values().map(|action| action.0).collect();
    actions.retain(|event| !root.is_some_and(|root| root.state.exchange.has_replaced(event)));
    let rows = actions.into_iter().filter_map(ActionView::of).collect();
    Ok(Page { rows, next_cursor: has_more.then(|| paging::cursor(&positions)) })
}

async fn related(records: &Records, thread: &[Opportunity], own: Option<&Opportunity>) -> Result<Vec<Brief>> {
    let is_own = |other: &Opportunity| own.is_some_and(|own| own.family().any(|id| *id == other.id));
    let roots: Vec<_> =
        thread.iter().filter(|it| !is_own(it)).take(MAX_RELATED).map(|it| records.root(Some(it.clone()))).collect();
    let roots = try_join_all(roots).await?.into_iter().flatten().filter(Opportunity::is_counted);
    let distinct: BTreeMap<_, _> = roots.map(|root| ((root.created_at, root.id.clone()), root)).collect();
    Ok(distinct.values().rev().take(MAX_RELATED).map(Brief::of).collect())
}
