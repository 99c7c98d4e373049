//! `get_record`: any one record, by its id. Only the console calls it.

use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::correcting::measured;
use crate::calls::views::{ActionView, CorrectionView, ExperimentView, LinkView, OpportunityView};
use crate::calls::{AsQuery, Query, Reading, Spec, Tool};
use crate::domain::ids::{ActionId, OpportunityId, RecordId};
use crate::domain::opportunity::Opportunity;
use crate::error::{Error, Result};
use crate::store::{Records, Want};

pub struct GetRecord;

#[derive(Deserialize, JsonSchema)]
pub struct Id {
    #[schemars(length(max = 100))]
    id: String,
}

/// An action comes with its opportunity. A correction or a merge comes with the record that it changed.
#[derive(Default, Serialize, JsonSchema)]
pub struct FoundRecord {
    pub opportunity: Option<OpportunityView>,
    pub action: Option<ActionView>,
    pub experiment: Option<ExperimentView>,
    pub link: Option<LinkView>,
    pub correction: Option<CorrectionView>,
}

impl Tool for GetRecord {
    const SPEC: Spec = Spec::of_console_query("get_record");
    type Kind = AsQuery;
    type Args = Id;
    type Output = FoundRecord;
}

impl Query for GetRecord {
    async fn answer(reading: &Reading<'_>, Id { id }: &Id) -> Result<FoundRecord> {
        let action_id = ActionId(id.clone());
        let Some((corrected, _)) = action_id.correction() else { return record(reading, RecordId::parse(id)).await };
        let mut found = record(reading, corrected).await?;
        let lists = [
            found.action.as_ref().map(|action| &action.corrections),
            found.experiment.as_ref().map(|experiment| &experiment.corrections),
            found.link.as_ref().map(|link| &link.corrections),
        ];
        let correction = lists.into_iter().flatten().flatten().find(|correction| correction.action_id == action_id);
        found.correction = Some(correction.ok_or_else(Error::action_not_found)?.clone());
        Ok(found)
    }
}

async fn record(reading: &Reading<'_>, id: RecordId) -> Result<FoundRecord> {
    let records = reading.records;
    let mut found = FoundRecord::default();
    match id {
        RecordId::Opportunity(id) => {
            let root = records.root_of(&id).await?.filter(Opportunity::is_live);
            found.opportunity = Some(OpportunityView::of(&root.ok_or_else(Error::opportunity_not_found)?));
        }
        RecordId::Action(id) => return event(records, &id).await,
        RecordId::Experiment(id) => {
            let (experiment, scoreboard) = measured(records, &id).await?;
            found.experiment = Some(ExperimentView::of(&experiment, &scoreboard, reading.now));
        }
        // The console shows watches only in their list.
        RecordId::Watch(_) => return Err(Error::watch_not_found()),
        RecordId::Link(code) => {
            let batch = records.get(vec![Want::Link(code.clone()), Want::Clicks(code.clone())]).await?;
            let link = batch.link_with_clicks(&code)?.ok_or_else(Error::link_not_found)?;
            let has_redirects = records.has_redirects(&[&link.link]).await?;
            found.link = Some(LinkView::of(&link, reading.base_url, has_redirects));
        }
    }
    Ok(found)
}

async fn event(records: &Records, id: &ActionId) -> Result<FoundRecord> {
    let (batch, owner) = try_join(records.get(vec![Want::Event(id.clone())]), owner(records, id.opportunity())).await?;
    let event = batch.event(id)?.ok_or_else(Error::action_not_found)?;
    // The events of a forgotten opportunity may not all have been deleted yet.
    if id.opportunity().is_some() && !owner.as_ref().is_some_and(|owner| owner.owns(&event)) {
        return Err(Error::action_not_found());
    }
    Ok(FoundRecord {
        opportunity: records.root(owner).await?.as_ref().map(OpportunityView::of),
        action: ActionView::of(&event),
        correction: CorrectionView::of_edit(&event),
        ..FoundRecord::default()
    })
}

async fn owner(records: &Records, id: Option<OpportunityId>) -> Result<Option<Opportunity>> {
    match id {
        Some(id) => records.opportunity(&id).await,
        None => Ok(None),
    }
}
