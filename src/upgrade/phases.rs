//! The phases of a rebuild, in their order. Each walks one kind of record, and relies on those before it.

use super::pass::{Pass, Stop};
use super::{addresses, events, links, opportunities, people, receipts};

/// A checkpoint holds the number of its phase, so a release must not reorder these within a format version.
const PHASES: [Phase; 9] = [
    Phase::Counters,
    Phase::Links,
    Phase::Addresses,
    Phase::Events,
    Phase::Opportunities,
    Phase::LinkFigures,
    Phase::Refusals,
    Phase::Rules,
    Phase::Receipts,
];

#[derive(Clone, Copy)]
enum Phase {
    /// Deletes the counters. Every later phase adds what its records contribute.
    Counters,
    /// Drops what links took from actions that no longer stand, and sets their counts to zero.
    Links,
    /// Moves or merges the opportunities whose URLs have another identity now.
    Addresses,
    /// Brings events to the current format, deletes those that `forget` left behind, and replaces lost receipts.
    Events,
    /// Folds each history again, and lists each post under its author.
    Opportunities,
    /// Counts what links contribute, now that their own counts are complete.
    LinkFigures,
    /// Corrects the copies of "do not contact", which needs the lists of posts complete.
    Refusals,
    /// Copies the rules of communities to the catalog.
    Rules,
    /// Frees the idempotency keys of events that are undone or were never written.
    Receipts,
}

pub async fn run(pass: &mut Pass<'_>) -> Result<(), Stop> {
    while let Some(phase) = PHASES.get(pass.checkpoint().phase) {
        match phase {
            Phase::Counters => clear_counters(pass).await?,
            Phase::Links => links::mend(pass).await?,
            Phase::Addresses => addresses::settle(pass).await?,
            Phase::Events => events::recount(pass).await?,
            Phase::Opportunities => opportunities::refold(pass).await?,
            Phase::LinkFigures => links::recount(pass).await?,
            Phase::Refusals => people::copy_refusals(pass).await?,
            Phase::Rules => people::copy_rules(pass).await?,
            Phase::Receipts => receipts::free_unused(pass).await?,
        }
        pass.next_phase().await?;
    }
    Ok(())
}

async fn clear_counters(pass: &mut Pass<'_>) -> Result<(), Stop> {
    pass.catalog.domains.clear();
    pass.catalog.shared_names.clear();
    while pass.is_writing() {
        let deletions = pass.records.counter_deletions().await?;
        if deletions.is_empty() {
            break;
        }
        pass.add("", deletions).await?;
        pass.commit().await?;
    }
    Ok(())
}
