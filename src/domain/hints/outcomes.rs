//! Hints on outcomes, and on the experiments that count them.

use crate::domain::amount::Amount;
use crate::domain::experiment::{Experiment, Metric, is_count};
use crate::domain::figures::money;
use crate::domain::figures::spelling::{type_key, unit_key};
use crate::domain::link::Link;
use crate::domain::opportunity::event::{Action, Outcome};
use crate::domain::opportunity::recording::Logged;
use crate::domain::opportunity::stage::Stage;
use crate::domain::time::Time;

/// Words for a sum of money, which people give as a metric and seldom as an outcome's type.
const TAKINGS: [&str; 10] =
    ["revenue", "sales", "mrr", "arr", "income", "earnings", "turnover", "收入", "营收", "销售额"];
/// Words for one payment.
const PAYMENTS: [&str; 5] = ["payment", "purchase", "order", "付款", "付费"];

pub const REFUND_OF_ERASED_PAYMENT: &str = "This customer was forgotten, which took their payments out of the figures. \
    So the action is recorded without its outcome.";

pub(super) fn positive_refund(action: &Action) -> Option<String> {
    let outcome = action.outcome.as_ref()?;
    let is_refund = ["refund", "chargeback", "退款"].iter().any(|word| outcome.kind.to_lowercase().contains(word));
    let hint =
        "A positive value adds to revenue. For a refund, undo this and log the payment's type with a negative value.";
    (is_refund && outcome.value? > Amount::ZERO).then(|| hint.into())
}

/// For a payment that adds nothing to revenue.
pub(super) fn incomplete_money(action: &Action) -> Option<String> {
    let outcome = action.outcome.as_ref()?;
    let missing = match (outcome.value, &outcome.unit) {
        (Some(value), None) if !value.is_zero() => "a currency such as usd in `outcome.unit`",
        (None, Some(unit)) if money::currency(unit).is_some() => "the amount in `outcome.value`",
        _ => return None,
    };
    is_money(&outcome.kind).then(|| {
        format!("This adds nothing to revenue. Take it back with `undo_action`, and log it again with {missing}.")
    })
}

/// For an outcome that was probably meant for one of its experiments, and that counts in none of them.
pub(super) fn not_counted(action: &Action, logged: &Logged, link: Option<&Link>) -> Option<String> {
    let outcome = action.outcome.as_ref()?;
    let of_link = link.and_then(|link| link.credit().experiment);
    let of_opportunity = logged.opportunity.iter().flat_map(|opportunity| opportunity.state.experiments.keys());
    let ids: Vec<_> = action.experiment.iter().chain(&of_link).chain(of_opportunity).collect();
    if ids.iter().any(|id| outcome.worth.contains_key(*id)) {
        return None;
    }
    let experiments = ids.into_iter().filter_map(|id| logged.scoreboard.experiments.get(id));
    experiments.filter(|experiment| experiment.covers(action.occurred_at, logged.event.at)).find_map(|experiment| {
        let (field, wanted) = near_miss(&experiment.metric, outcome)?;
        Some(format!(
            "The experiment {} does not count this, because `{field}` is not {wanted}. If it should, take this back \
             with `undo_action` and log it again to match, or start an experiment that fits.",
            experiment.id
        ))
    })
}

/// The one field that keeps an outcome from counting, and what that would have to be.
fn near_miss(metric: &Metric, outcome: &Outcome) -> Option<(&'static str, &'static str)> {
    let Metric::Outcome { kind, unit } = metric else { return None };
    let has_unit = unit.as_deref().map(unit_key) == outcome.unit.as_deref().map(unit_key);
    if type_key(kind) != type_key(&outcome.kind) {
        // Anything may be given in the unit `count`, so sharing that shows nothing.
        let sums_alike = has_unit && outcome.value.is_some() && unit.as_deref().is_some_and(|unit| !is_count(unit));
        let are_both_money = is_money(kind) && is_money(&outcome.kind);
        return (sums_alike || are_both_money).then_some(("outcome.type", "its metric"));
    }
    match unit {
        Some(_) if !has_unit => Some(("outcome.unit", "its unit")),
        Some(_) if outcome.value.is_none() => Some(("outcome.value", "given")),
        _ => None,
    }
}

fn is_money(kind: &str) -> bool {
    is_among(&TAKINGS, kind) || is_among(&PAYMENTS, kind)
}

fn is_among(words: &[&str], kind: &str) -> bool {
    let key = type_key(kind);
    words.iter().any(|word| type_key(word) == key)
}

pub fn ended(experiment: &Experiment, now: Time) -> Option<String> {
    if experiment.cancelled.is_some() {
        return Some("The experiment was cancelled, so nothing more counts towards it.".into());
    }
    (now > experiment.deadline)
        .then(|| "The experiment is past its deadline: only what occurred before it counts.".into())
}

/// For an outcome type that was probably meant as all money, like "revenue", or as a stage, like "replyed".
pub fn for_metric(metric: &Metric) -> Option<String> {
    let Metric::Outcome { kind, .. } = metric else { return None };
    if is_among(&TAKINGS, kind) {
        let hint = "`metric` is matched against `outcome.type`, so only outcomes logged with this very type count. \
                    Stripe's have the type payment. To count those, start an experiment on payment.";
        return Some(hint.into());
    }
    let has_stem =
        ["discover", "contact", "repl", "willing", "conver", "drop"].iter().any(|stem| kind.starts_with(stem));
    let is_misspelt = Stage::ALL.iter().any(|stage| strsim::damerau_levenshtein(stage.name(), kind) <= 2);
    let hint = "`metric` looks like a stage but is not one that experiments count, so it counts outcomes of that type. \
                To count a stage, start an experiment on contacted, replied, willing_to_talk or converted.";
    (has_stem || is_misspelt).then(|| hint.into())
}
