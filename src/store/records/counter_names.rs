//! The attribute under which each counter is stored. These names never change.
//!
//! They are short because a write is charged by the size of its item. They alone have a colon in them.

use crate::domain::figures::{Attribution, Counter, Figures, OutcomeName, Share};
use crate::domain::ids::{ExperimentId, LinkCode, OpportunityId};
use crate::domain::opportunity::stage::Stage;
use crate::store::item::{self, Item};
use crate::store::keys::{self, Key};

pub fn attribute(counter: &Counter) -> String {
    let outcome = |measure: char, name: &OutcomeName, attribution: &Attribution| {
        let attribution = if *attribution == Attribution::Direct { 'd' } else { 'u' };
        format!("{attribution}{measure}:{}", outcome_text(name))
    };
    match counter {
        Counter::Stage(stage) => format!("s{}:", stage.code()),
        Counter::Reached(channel, stage) => format!("r{}:{channel}", stage.code()),
        Counter::ChannelOutcomes(channel) => format!("o:{channel}"),
        Counter::OutcomeCount(name, attribution) => outcome('n', name, attribution),
        Counter::OutcomeValue(name, attribution) => outcome('v', name, attribution),
        Counter::Progress(experiment) => format!("p:{experiment}"),
        // The item's key says whose share it is.
        Counter::Share(_, experiment) => format!("w:{experiment}"),
    }
}

/// A type and a unit have no tab in them, since their spaces are folded.
pub fn outcome_text(name: &OutcomeName) -> String {
    match &name.unit {
        Some(unit) => format!("{}\t{unit}", name.kind),
        None => name.kind.clone(),
    }
}

pub fn counter(key: &Key, attribute: &str) -> Option<Counter> {
    let (code, name) = attribute.split_once(':')?;
    let stage = |code: &str| Stage::ALL.into_iter().find(|stage| code.starts_with(stage.code()));
    let outcome = || match name.split_once('\t') {
        Some((kind, unit)) => OutcomeName { kind: kind.into(), unit: Some(unit.into()) },
        None => OutcomeName { kind: name.into(), unit: None },
    };
    Some(match code.split_at_checked(1)? {
        ("s", code) => Counter::Stage(stage(code)?),
        ("r", code) => Counter::Reached(name.into(), stage(code)?),
        ("o", "") => Counter::ChannelOutcomes(name.into()),
        ("d", "n") => Counter::OutcomeCount(outcome(), Attribution::Direct),
        ("d", "v") => Counter::OutcomeValue(outcome(), Attribution::Direct),
        ("u", "n") => Counter::OutcomeCount(outcome(), Attribution::Unknown),
        ("u", "v") => Counter::OutcomeValue(outcome(), Attribution::Unknown),
        ("p", "") => Counter::Progress(ExperimentId(name.into())),
        ("w", "") => {
            let (opportunity, link) = keys::share_in(key)?;
            let share =
                Share { opportunity: opportunity.map(|id| OpportunityId(id.into())), link: LinkCode(link.into()) };
            Counter::Share(share, ExperimentId(name.into()))
        }
        _ => return None,
    })
}

/// The sum of the counters in some items.
pub fn figures<'a>(items: impl IntoIterator<Item = &'a Item>) -> Figures {
    let mut figures = Figures::default();
    for item in items {
        let key = Key::of(item);
        for attribute in item.keys() {
            if let Some(counter) = counter(&key, attribute) {
                figures.add(counter, item::amount(item, attribute));
            }
        }
    }
    figures
}
