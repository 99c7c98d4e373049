//! Each kind of record as pages of JSONL.

use super::{Owners, Page};
use crate::domain::access::workspace::Project;
use crate::domain::ids::{ExperimentId, LinkCode};
use crate::domain::link::Tracked;
use crate::error::Result;
use crate::files::jsonl::{FORMAT, Header, Line, VERSION};
use crate::store::{Records, Want};

pub fn header(project: &Project) -> String {
    let (timezone, salt) = (project.timezone, project.salt.clone());
    Line::Header(Header { format: FORMAT.into(), version: VERSION, timezone, salt }).write()
}

pub async fn receipts(records: &Records, after: &str, limit: usize) -> Result<Page> {
    let receipts = records.receipts_after(after, limit).await?;
    Ok(receipts.into_iter().map(|it| (it.id.clone(), Some(Line::Receipt(it).write()))).collect())
}

pub async fn events(records: &Records, after: &str, limit: usize) -> Result<Page> {
    let events = records.events_after(after, limit).await?;
    let owners = Owners::of(records, &events).await?;
    Ok(events.into_iter().map(|it| (it.id.0.clone(), (!owners.erased(&it)).then(|| Line::Event(it).write()))).collect())
}

pub async fn opportunities(records: &Records, after: &str, limit: usize) -> Result<Page> {
    let opportunities = records.opportunities_after(after, limit).await?;
    Ok(opportunities.into_iter().map(|it| (it.id.0.clone(), Some(Line::Opportunity(it.into()).write()))).collect())
}

pub async fn links(records: &Records, after: &str, limit: usize) -> Result<Page> {
    let codes = records.link_codes_after(after, limit).await?;
    let mut links = records.links(codes.clone()).await?;
    let line = |Tracked { link, clicks }| Line::Link { link: link.into(), clicks }.write();
    Ok(codes.into_iter().map(|code: LinkCode| (code.0.clone(), links.remove(&code).map(line))).collect())
}

pub async fn experiments(records: &Records, after: &str, limit: usize) -> Result<Page> {
    let after = (!after.is_empty()).then(|| ExperimentId(after.into()));
    let experiments = records.experiments_before(after.as_ref(), limit).await?;
    Ok(experiments.into_iter().map(|it| (it.id.0.clone(), Some(Line::Experiment(it).write()))).collect())
}

pub async fn catalog(records: &Records, after: &str) -> Result<Page> {
    if !after.is_empty() {
        return Ok(Page::new());
    }
    let catalog = records.get(vec![Want::Catalog]).await?.catalog()?;
    Ok(vec![("catalog".into(), Some(Line::Catalog(catalog).write()))])
}
