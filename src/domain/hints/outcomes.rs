//! Hints on outcomes, and on the experiments that count them.

use crate::domain::amount::Amount;
use crate::domain::experiment::{Experiment, Metric};
use crate::domain::opportunity::event::Action;
use crate::domain::opportunity::stage::Stage;
use crate::domain::time::Time;

pub const REFUND_OF_ERASED_PAYMENT: &str = "This customer was forgotten, which took their payments out of the figures. \
    So the action is recorded without its outcome.";

pub(super) fn positive_refund(action: &Action) -> Option<String> {
    let outcome = action.outcome.as_ref()?;
    let is_refund = ["refund", "chargeback", "退款"].iter().any(|word| outcome.kind.to_lowercase().contains(word));
    let hint =
        "A positive value adds to revenue. For a refund, undo this and log the payment's type with a negative value.";
    (is_refund && outcome.value? > Amount::ZERO).then(|| hint.into())
}

pub fn ended(experiment: &Experiment, now: Time) -> Option<String> {
    if experiment.cancelled.is_some() {
        return Some("The experiment was cancelled, so nothing more counts towards it.".into());
    }
    (now > experiment.deadline)
        .then(|| "The experiment is past its deadline: only what occurred before it counts.".into())
}

/// For an outcome type that was probably meant as a stage, like "replyed".
pub fn for_metric(metric: &Metric) -> Option<String> {
    let Metric::Outcome { kind, .. } = metric else { return None };
    let has_stem =
        ["discover", "contact", "repl", "willing", "conver", "drop"].iter().any(|stem| kind.starts_with(stem));
    let is_misspelt = Stage::ALL.iter().any(|stage| strsim::damerau_levenshtein(stage.name(), kind) <= 2);
    let hint = "`metric` looks like a stage but is not one that experiments count, so it counts outcomes of that type. \
                To count a stage, start an experiment on contacted, replied, willing_to_talk or converted.";
    (has_stem || is_misspelt).then(|| hint.into())
}
