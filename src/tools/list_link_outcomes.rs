//! `list_link_outcomes`: the outcomes that came through one link, the latest first. Only the console calls it.

use schemars::JsonSchema;
use serde::Deserialize;

use super::list_actions::{Filter, Output};
use crate::calls::paging::{self, Paging};
use crate::calls::{AsQuery, Query, Reading, Spec, Tool};
use crate::domain::ids::LinkCode;
use crate::error::Result;

pub struct ListLinkOutcomes;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    link_code: LinkCode,
    #[serde(flatten)]
    paging: Paging,
}

impl Tool for ListLinkOutcomes {
    const SPEC: Spec = Spec::of_console_query("list_link_outcomes");
    type Kind = AsQuery;
    type Args = Args;
    type Output = Output;
}

impl Query for ListLinkOutcomes {
    async fn answer(reading: &Reading<'_>, args: &Args) -> Result<Output> {
        let page = paging::walk(reading.records, &Filter::outcomes_of(&args.link_code), &args.paging, None).await?;
        Ok(Output { actions: page.rows, next_cursor: page.next_cursor })
    }
}
