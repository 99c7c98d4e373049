//! Starting, correcting or cancelling an experiment.

use super::args::Thing;
use super::{Args, Found, Made, Output};
use crate::calls::Call;
use crate::calls::views::ExperimentView;
use crate::domain::amount::Amount;
use crate::domain::change::Change;
use crate::domain::experiment::{Cancelled, Experiment, Metric};
use crate::domain::hints;
use crate::domain::ids::ExperimentId;
use crate::domain::time::{Time, days_after};
use crate::error::{Error, Result};

const DEFAULT_DAYS: f64 = 14.0;

pub fn decide(call: &Call, args: &Args, found: Found) -> Result<Made> {
    let target = args.target.map(|target| target.0);
    if target == Some(Amount::ZERO) {
        return Err(Error::invalid_input("target", "must be more than 0"));
    }
    let (experiment, created) = match found.experiments.into_values().next() {
        Some(old) => (corrected(old, args, target, call.now), false),
        None => (started(call, args, target)?, true),
    };
    let output = Output {
        experiment: Some(ExperimentView::of(&experiment, call.now)),
        created,
        hints: hints::for_metric(&experiment.metric).filter(|_| created).into_iter().collect(),
        ..Output::default()
    };
    let (mut change, thing) = (Change::default(), Thing::Experiment(experiment.id.clone()));
    change.experiments.push(experiment);
    Ok(Made { change, thing, output })
}

fn corrected(mut experiment: Experiment, args: &Args, target: Option<Amount>, now: Time) -> Experiment {
    experiment.name = args.name.clone().unwrap_or(experiment.name);
    experiment.target = target.unwrap_or(experiment.target);
    if args.closed && experiment.cancelled.is_none() {
        experiment.cancelled = Some(Cancelled { at: now, clicks: experiment.clicks() });
    }
    experiment
}

fn started(call: &Call, args: &Args, target: Option<Amount>) -> Result<Experiment> {
    let required =
        |field, example| Error::invalid_input(field, format!("is required for an experiment, like {example}"));
    let name = args.name.clone().ok_or_else(|| required("name", "\"Answer CRM threads on Reddit\""))?;
    let metric = args.metric.as_deref().ok_or_else(|| required("metric", "replied, clicks or signup"))?;
    let target = target.ok_or_else(|| required("target", "10"))?;
    let metric = Metric::new(metric, args.unit.as_deref());
    // A stage or a click is counted already, so `count` says nothing new.
    if metric.unit().is_none() && args.unit.as_ref().is_some_and(|unit| !unit.eq_ignore_ascii_case("count")) {
        return Err(Error::invalid_request(
            "`unit` goes only with an outcome type. Leave it out for a stage or clicks.",
        ));
    }
    let deadline = deadline(call, args)?;
    Ok(Experiment {
        id: ExperimentId::new(deadline, &crate::random::text(8)),
        version: 0,
        name,
        metric,
        target,
        created_at: call.now,
        deadline,
        cancelled: None,
        figures: Default::default(),
    })
}

fn deadline(call: &Call, args: &Args) -> Result<Time> {
    let (field, deadline) = match (args.days, args.deadline) {
        (Some(_), Some(_)) => return Err(Error::invalid_request("Give `days` or `deadline`, not both.")),
        (None, Some(deadline)) => ("deadline", deadline.as_deadline(call.project().timezone)),
        (Some(days), None) => ("days", days.days_after(call.now)),
        (None, None) => ("days", days_after(call.now, DEFAULT_DAYS)),
    };
    if deadline <= call.now {
        let today = call.now.with_timezone(&call.project().timezone).format("%F");
        return Err(Error::invalid_input(
            field,
            format!("must end the experiment in the future, and today is {today}"),
        ));
    }
    Ok(deadline)
}
