//! `list_links`.

use schemars::JsonSchema;
use serde::Serialize;

use crate::calls::paging::{self, Listing, Page, Paging};
use crate::calls::views::LinkView;
use crate::calls::{Call, Decision, Effect, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::link::Tracked;
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::{Batch, Listed, Records, Timeline, Want};

pub struct ListLinks;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    pub links: Vec<LinkView>,
    pub next_cursor: Option<String>,
}

impl Tool for ListLinks {
    const SPEC: Spec = Spec {
        name: "list_links",
        title: "List short links",
        description: "List short links, newest first, with their clicks and outcomes.",
        effect: Effect::Reads,
        pack: Pack::Core,
    };

    type Args = Paging;
    type Found = Page<Tracked>;
    type Output = Output;

    async fn read(records: &Records, paging: &Paging, _: Time) -> Result<Page<Tracked>> {
        paging::walk(records, &Self, paging, None).await
    }

    async fn decide(call: &Call<'_>, _: &Paging, page: Page<Tracked>) -> Result<Decision<Output>> {
        let links = page.rows.iter().map(|tracked| LinkView::of(tracked, &call.request.base_url)).collect();
        Ok(Decision::Answer(Output { links, next_cursor: page.next_cursor }))
    }
}

impl Listing for ListLinks {
    const TIMELINE: Timeline = Timeline::Links;
    type Row = Tracked;

    fn wants(&self, entry: &Listed) -> Vec<Want> {
        vec![Want::Link(entry.link())]
    }

    fn row(&self, entry: &Listed, batch: &Batch) -> Result<Option<Tracked>> {
        batch.link(&entry.link())
    }
}
