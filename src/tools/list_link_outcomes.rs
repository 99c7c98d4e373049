//! `list_link_outcomes`: the outcomes that came through one link, the latest first. Only the console calls it.

use schemars::JsonSchema;
use serde::Deserialize;

use super::list_actions::{Output, Row};
use super::unlisted::spec;
use crate::calls::paging::{self, Filtering, Listing, Paging};
use crate::calls::views::{ActionView, Named};
use crate::calls::{AsQuery, Query, Reading, Spec, Tool};
use crate::domain::ids::LinkCode;
use crate::error::Result;
use crate::store::{Batch, Listed, Timeline, Want};

pub struct ListLinkOutcomes;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    link_code: LinkCode,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for ListLinkOutcomes {
    const SPEC: Spec = spec("list_link_outcomes");
    type Kind = AsQuery;
    type Args = Args;
    type Output = Output;
}

impl Query for ListLinkOutcomes {
    async fn answer(reading: &Reading<'_>, args: &Args) -> Result<Output> {
        let page = paging::walk(reading.records, args, &args.paging, None).await?;
        Ok(Output { actions: page.rows, next_cursor: page.next_cursor })
    }
}

impl Listing for Args {
    const TIMELINE: Timeline = Timeline::Actions;
    type Row = Row;

    fn filtering(&self) -> Filtering {
        Filtering::ByItem
    }

    fn wants(&self, entry: &Listed) -> Vec<Want> {
        let mut wants = vec![entry.want_action()];
        wants.extend(entry.action().opportunity().map(Want::OpportunityWithoutNote));
        wants
    }

    fn row(&self, entry: &Listed, batch: &Batch) -> Result<Option<Row>> {
        let Some(event) = batch.event(&entry.action())? else { return Ok(None) };
        let is_wanted = |it: &ActionView| it.outcome.is_some() && it.link_code.as_ref() == Some(&self.link_code);
        let Some(action) = ActionView::of(&event).filter(is_wanted) else { return Ok(None) };
        let Some(owner) = event.id.opportunity() else { return Ok(Some(Row { action, opportunity: None })) };
        // The events of a forgotten opportunity may not all have been deleted yet.
        let owner = batch.opportunity(&owner)?.filter(|owner| owner.owns(&event));
        Ok(owner.map(|owner| Row { action, opportunity: Some(Named::of(&owner)) }))
    }
}
