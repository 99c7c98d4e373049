//! Searching a project's texts. There is no index of words: a search reads the records themselves.

use std::collections::HashMap;

use futures_util::future::{try_join, try_join_all};

use super::scan::{Scan, Scanned};
use super::texts::{self, EventTexts, OpportunityTexts};
use super::{Records, codec};
use crate::domain::ids::{ActionId, OpportunityId, owner_hash};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::subject::Subject;
use crate::domain::recall::{Findings, Source, Words};
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::item::Item;

/// How many merged opportunities that lie outside the part being searched are read at once.
const MEMBERS_AT_ONCE: usize = 8;

/// A search of one part of a project. Parts are bounded by the hashes in ids.
pub struct Search<'a> {
    pub words: &'a Words,
    /// Actions that occurred earlier are not looked in, and what has been quiet since then does not match.
    pub since: Option<Time>,
    pub first: &'a str,
    /// The first hash that is left out.
    pub end: Option<&'a str>,
    /// After this many bytes it stops at the next opportunity.
    pub max_bytes: usize,
}

/// An opportunity with all that was merged into it, or a loose action.
#[derive(Default)]
pub struct Hit {
    /// The opportunity's, or the loose action's.
    pub id: String,
    pub findings: Findings,
    /// `None` for a loose action.
    pub created_at: Option<Time>,
    item: Option<Item>,
    /// Its note, if that is not in its item.
    long_note: Option<String>,
    is_alias: bool,
    members: Vec<OpportunityId>,
    /// The noticed replies that an agent has logged too. The watch's actions for them are not searched.
    replaced_marks: Vec<String>,
}

impl Hit {
    /// Unpacking it is slow, so ask only for those that may be shown.
    pub fn opportunity(&self) -> Result<Option<Opportunity>> {
        let Some(item) = &self.item else { return Ok(None) };
        let mut opportunity = codec::opportunity(item)?;
        opportunity.state.note = opportunity.state.note.or_else(|| self.long_note.clone());
        Ok(Some(opportunity))
    }
}

impl Records {
    /// Gives each match to `take`, in no useful order. Returns the hash at which it stopped, if it ran out of bytes.
    ///
    /// Merged opportunities match as one, in the part that has the one that they were merged into.
    pub async fn search(&self, search: &Search<'_>, mut take: impl FnMut(Hit) -> Result<()>) -> Result<Option<String>> {
        let mut scan = Scan::new(self, search.first, search.end);
        let (pasted, _) = try_join(self.pasted_opportunity(search.words), scan.next_hash()).await?;
        let mut judge = |hit: Hit| {
            let is_pasted = pasted.as_ref().is_some_and(|id| id.0 == hit.id);
            let is_recent = hit.findings.occurred_at() >= search.since;
            if is_recent && (is_pasted || hit.findings.has_all(search.words)) { take(hit) } else { Ok(()) }
        };

        let mut aliases = HashMap::new();
        let mut roots = Vec::new();
        let stopped_at = loop {
            let Some(hash) = scan.next_hash().await? else { break None };
            if scan.bytes >= search.max_bytes {
                break Some(hash);
            }
            let Some(hit) = look_at(&mut scan, &hash, search, &[]).await? else { continue };
            if hit.is_alias {
                aliases.insert(OpportunityId(hit.id), hit.findings);
            } else if hit.members.is_empty() {
                judge(hit)?;
            } else {
                roots.push(hit);
            }
        };
        drop(scan);

        let mut unread = Vec::new();
        for root in &roots {
            // The scan could not know which of a member's replies have been replaced since the merge.
            let members = root.members.iter().filter(|id| !aliases.contains_key(id) || !root.replaced_marks.is_empty());
            unread.extend(members.map(|id| (id.clone(), root.replaced_marks.clone())));
        }
        for members in unread.chunks(MEMBERS_AT_ONCE) {
            let reads: Vec<_> = members.iter().map(|(id, marks)| self.findings_on(id, search, marks)).collect();
            let findings = try_join_all(reads).await?;
            aliases.extend(members.iter().map(|(id, _)| id.clone()).zip(findings));
        }
        for mut root in roots {
            for findings in root.members.iter().filter_map(|id| aliases.remove(id)) {
                root.findings.absorb(findings);
            }
            judge(root)?;
        }
        Ok(stopped_at)
    }

    /// The opportunity that the query's URL leads to, however that is spelled.
    async fn pasted_opportunity(&self, words: &Words) -> Result<Option<OpportunityId>> {
        let Some(place) = &words.place else { return Ok(None) };
        let id = Subject::Place(place.clone()).id(&self.project.salt);
        Ok(self.find(&id).await?.root.map(|root| root.id))
    }

    async fn findings_on(
        &self,
        id: &OpportunityId,
        search: &Search<'_>,
        replaced_in_root: &[String],
    ) -> Result<Findings> {
        let hash = owner_hash(&id.0);
        let mut scan = Scan::new(self, hash, Some(&format!("{hash}~")));
        scan.next_hash().await?;
        Ok(look_at(&mut scan, hash, search, replaced_in_root).await?.map(|hit| hit.findings).unwrap_or_default())
    }
}

/// Takes all that has this hash from the scan. `None` if that is forgotten, or is searched under another hash.
async fn look_at(
    scan: &mut Scan<'_>,
    hash: &str,
    search: &Search<'_>,
    replaced_in_root: &[String],
) -> Result<Option<Hit>> {
    let mut hit = None;
    let mut erased_through = 0;
    let mut edit_with_note = None;
    if let Some(Scanned { id, item }) = scan.take_opportunity(hash) {
        let own: OpportunityTexts = texts::read(&item)?;
        // A moved opportunity is met twice, and is taken under its own id, where its events are.
        let is_under_own_id = own.own_id.as_ref().is_none_or(|own_id| own_id.0 == id);
        if is_under_own_id && !texts::is_forgotten(&item) {
            let mut findings = Findings::default();
            findings.look_in(search.words, &own.all(&item), || None);
            erased_through = own.erased.through;
            edit_with_note = own.note_edit.filter(|_| own.note.is_none());
            hit = Some(Hit {
                id,
                findings,
                created_at: Some(own.created_at),
                item: Some(item),
                long_note: None,
                is_alias: own.merged_into.is_some(),
                replaced_marks: [own.replaced_marks().as_slice(), replaced_in_root].concat(),
                members: own.members.into_keys().collect(),
            });
        }
    }
    while let Some(Scanned { id, item }) = scan.take_event(hash).await? {
        let id = ActionId(id);
        match (id.number(), &mut hit) {
            (Some(number), Some(hit)) if number > erased_through => {
                let event: EventTexts = texts::read(&item)?;
                if edit_with_note == Some(number) {
                    hit.long_note = event.body.edit.as_ref().and_then(|edit| edit.note.clone());
                    hit.findings.look_in(search.words, &[hit.long_note.as_deref()], || None);
                }
                if !event.body.action.as_ref().is_some_and(|action| action.is_replaced(&hit.replaced_marks)) {
                    look_in_event(&mut hit.findings, id, &event, search);
                }
            }
            (Some(_), _) => {}
            (None, _) => {
                let mut findings = Findings::default();
                look_in_event(&mut findings, id.clone(), &texts::read(&item)?, search);
                hit = Some(Hit { id: id.0, findings, ..Hit::default() });
            }
        }
    }
    Ok(hit)
}

fn look_in_event(findings: &mut Findings, id: ActionId, event: &EventTexts, search: &Search<'_>) {
    if event.undone {
        return;
    }
    if let Some(edit) = &event.body.edit {
        findings.note_activity(edit.last_contact.unwrap_or(event.at));
    }
    if let Some(action) = &event.body.action {
        let occurred_at = action.occurred_at;
        findings.note_activity(occurred_at);
        if search.since.is_none_or(|since| occurred_at >= since) {
            let texts = action.all(id.number().is_none());
            findings.look_in(search.words, &texts, || Some(Source { action: id, occurred_at }));
        }
    }
}
