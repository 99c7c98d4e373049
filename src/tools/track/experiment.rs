//! Starting an experiment.

use super::{Args, Decided, Output};
use crate::calls::Call;
use crate::calls::correcting::Correctable;
use crate::domain::change::Change;
use crate::domain::experiment::{Experiment, Metric, Scoreboard, is_count};
use crate::domain::hints;
use crate::domain::ids::{ExperimentId, RecordId};
use crate::domain::limits::owned;
use crate::domain::time::{Time, days_after};
use crate::error::{Error, Result};

const DEFAULT_DAYS: f64 = 14.0;

pub fn decide(call: &Call, args: &Args) -> Result<Decided> {
    let experiment = new_experiment(call, args)?;
    let record = RecordId::Experiment(experiment.id.clone());
    let hints = hints::for_metric(&experiment.metric).into_iter().collect();
    let mut change = Change::default();
    change.experiments.push(experiment.clone());
    let shown = Correctable::Experiment(Box::new(experiment), Scoreboard::default()).shown(call);
    Ok(Decided { change, record, output: Output { created: true, hints, ..Output::showing(shown) } })
}

fn new_experiment(call: &Call, args: &Args) -> Result<Experiment> {
    let required =
        |field, example| Error::invalid_input(field, format!("is required for an experiment, like {example}"));
    let target = args.target_amount()?;
    let name = owned(&args.name).ok_or_else(|| required("name", "\"Answer CRM threads on Reddit\""))?;
    let metric = args.metric.as_deref().ok_or_else(|| required("metric", "replied, clicks or signup"))?;
    let target = target.ok_or_else(|| required("target", "10"))?;
    let metric = Metric::new(metric, args.unit.as_deref());
    // A stage or a click is counted already, so the unit `count` says nothing new.
    if metric.unit().is_none() && args.unit.as_deref().is_some_and(|unit| !is_count(unit)) {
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
        pauses: Vec::new(),
        corrections: Default::default(),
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
