//! An export's links, which must pass the same rules as new ones, and whose codes another project may own.

use std::collections::BTreeMap;

use serde::Serialize;
use url::Url;

use crate::domain::digest::digest;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::{LinkCode, ProjectId, RANDOM_WIDTH};
use crate::domain::link::{Link, LinkWithClicks, target};
use crate::error::Result;
use crate::store::Store;

/// A link that did not come in as it was.
#[derive(Debug, Serialize)]
pub struct LinkChange {
    pub code: LinkCode,
    pub change: String,
    pub new_code: Option<LinkCode>,
}

/// The codes that other projects own, each with the one that its link gets instead.
pub type NewCodes = BTreeMap<LinkCode, LinkCode>;

/// Closes each open link that could not be made here. The oldest links keep their domains.
pub fn close_disallowed(links: &mut [LinkWithClicks]) -> Vec<LinkChange> {
    links.sort_by_key(|found| found.link.created_at);
    let mut catalog = Catalog::default();
    let mut changes = Vec::new();
    for LinkWithClicks { link, .. } in links.iter_mut().filter(|found| !found.link.is_forgotten()) {
        let is_target = check_target(link);
        let problem = match &is_target {
            Err(problem) => problem.as_str(),
            Ok(()) if link.closed || catalog.open_link(&link.domain).is_ok() => continue,
            Ok(()) => "would be one domain too many",
        };
        if !link.closed {
            link.closed = true;
            let change = format!("comes in closed: its target {problem}");
            changes.push(LinkChange { code: link.code.clone(), change, new_code: None });
        }
    }
    changes
}

/// The error reads on from "its target".
fn check_target(link: &mut Link) -> Result<(), String> {
    let url = Url::parse(&link.url).map_err(|_| "is not a URL")?;
    let target = target::check(&url).map_err(|problem| problem.to_string())?;
    link.url = target.url;
    link.domain = target.domain;
    Ok(())
}

/// A new code is made from the old one and the project, so that a repeated run comes to the same.
pub async fn new_codes(store: &Store, project: &ProjectId, links: &[LinkWithClicks]) -> Result<NewCodes> {
    let mut codes = NewCodes::new();
    for code in links.iter().map(|found| &found.link.code) {
        if store.link(code).await?.is_some_and(|link| link.project != *project) {
            codes.insert(code.clone(), LinkCode(digest(&[&project.0, &code.0], RANDOM_WIDTH)));
        }
    }
    Ok(codes)
}
