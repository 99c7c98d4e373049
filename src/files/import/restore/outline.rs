//! The first reading of an export: proves it whole, and notes where its records are, so that few stay in memory.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use super::source::{Source, parse};
use crate::domain::experiment::Experiments;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::OpportunityId;
use crate::domain::link::Tracked;
use crate::domain::opportunity::event::{Body, Event};
use crate::error::Result;
use crate::files::import::{Progress, refusal};
use crate::files::jsonl::{FORMAT, Header, Line, Seal, VERSION};

#[derive(Default)]
pub struct Outline {
    pub seal: Seal,
    /// In bytes, as are all the places here.
    pub receipts: Range<u64>,
    /// The actions that have no opportunity.
    pub loose: Vec<u64>,
    pub opportunities: BTreeMap<OpportunityId, Places>,
    /// Those not undone.
    pub merges: Vec<Event>,
    pub links: Vec<Tracked>,
    pub experiments: Experiments,
    pub catalog: Catalog,
    /// The kind and id of the last record.
    last: (u8, String),
}

#[derive(Clone, Default)]
pub struct Places {
    pub record: Option<u64>,
    pub events: Range<u64>,
}

pub fn read(source: &mut Source, progress: &mut impl Progress) -> Result<(Header, Outline)> {
    progress.start("Reading bytes", Some(source.size));
    let (mut outline, mut header, mut is_sealed) = (Outline::default(), None, false);
    for number in 1.. {
        let bad = |cause: String| refusal(format_args!("line {number} {cause}. The export was cut off or edited"));
        let start = source.position;
        let line = match source.text().map_err(bad)? {
            None => break,
            Some("") => continue,
            Some(_) if is_sealed => return Err(bad("comes after the line that ends the export".into())),
            Some(text) => {
                if header.is_none() {
                    check_version(text)?;
                }
                let line = parse(text).map_err(bad)?;
                if !matches!(line, Line::End(_)) {
                    outline.seal.add(text);
                }
                line
            }
        };
        match line {
            Line::Header(first) if header.is_none() => header = Some(first),
            Line::End(seal) if seal == outline.seal => is_sealed = true,
            Line::End(_) => return Err(bad("does not match the lines above it".into())),
            line => outline.note(line, start..source.position).map_err(|cause| bad(cause.into()))?,
        }
        progress.advance(source.position - start);
    }
    let header = header.filter(|_| is_sealed);
    Ok((header.ok_or_else(|| refusal("the export lacks its last line, so it was cut off"))?, outline))
}

/// Before anything else is read, since another version may have other fields.
fn check_version(first_line: &str) -> Result<()> {
    let header: Value = serde_json::from_str(first_line).unwrap_or_default();
    match header["version"].as_u64().filter(|_| header["type"] == "header" && header["format"] == FORMAT) {
        Some(version) if version == u64::from(VERSION) => Ok(()),
        Some(version) => Err(refusal(format_args!(
            "the export has format version {version}, and this growthlog reads version {VERSION}; update growthlog"
        ))),
        None => Err(refusal("the file looks like JSON, but does not start as `growthlog export` starts one")),
    }
}

impl Outline {
    fn note(&mut self, line: Line, place: Range<u64>) -> Result<(), &'static str> {
        let reach = |so_far: &mut Range<u64>| {
            *so_far = if Range::is_empty(so_far) { place.start } else { so_far.start }..place.end;
        };
        let rank = match line {
            Line::Receipt(receipt) => {
                reach(&mut self.receipts);
                (1, receipt.id)
            }
            Line::Event(event) => {
                match event.id.opportunity() {
                    Some(owner) => reach(&mut self.opportunities.entry(owner).or_default().events),
                    None => self.loose.push(place.start),
                }
                if matches!(event.body, Body::Merge { .. }) && !event.undone {
                    self.merges.push(event.clone());
                }
                (2, event.id.0)
            }
            Line::Opportunity(opportunity) => {
                self.opportunities.entry(opportunity.id.clone()).or_default().record = Some(place.start);
                (3, opportunity.id.0)
            }
            Line::Link { link, clicks } => {
                let code = link.code.0.clone();
                self.links.push(Tracked { link: *link, clicks });
                (4, code)
            }
            Line::Experiment(experiment) => {
                self.experiments.insert(experiment.id.clone(), experiment);
                (5, format!("{:020}", self.experiments.len()))
            }
            Line::Catalog(catalog) => {
                self.catalog = catalog;
                (6, String::new())
            }
            Line::Header(_) | Line::End(_) => (0, String::new()),
        };
        let before = std::mem::replace(&mut self.last, rank);
        if before < self.last { Ok(()) } else { Err("is out of order, or repeats a record") }
    }
}
