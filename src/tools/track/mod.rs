//! `track`: starts tracking an opportunity, an experiment, a link or a watch, or corrects a record.

mod args;
mod correction;
mod experiment;
mod link;
mod opportunity;
mod replay;
mod watch;

use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::args::Args;
use self::args::Intent;
use crate::calls::correcting::{Correctable, Shown};
use crate::calls::views::OpportunityView;
use crate::calls::{AsCommand, Call, Command, Decision, Effect, Reading, Spec, Tool, schedule};
use crate::domain::access::pack::Pack;
use crate::domain::change::Change;
use crate::domain::hints;
use crate::domain::ids::{ActionId, RecordId};
use crate::domain::opportunity::subject::Target;
use crate::domain::time::Time;
use crate::error::Result;
use crate::store::Records;

pub struct Track;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Output {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opportunity: Option<OpportunityView>,
    #[serde(flatten)]
    pub record: Shown,
    /// Of a correction, or of tracking an opportunity. Give it to `undo_action` or `forget`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action_id: Option<ActionId>,
    /// False for a correction, and for an opportunity or a watch that was known already.
    pub created: bool,
    pub hints: Vec<String>,
    /// The key was used before: this is what that call tracked, as it now is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub duplicate: bool,
}

pub enum Input {
    Replay(Box<replay::Replay>),
    Opportunity(Box<opportunity::Input>),
    NewExperiment,
    NewLink(Box<link::Input>),
    NewWatch(Box<watch::Input>),
    Correction(RecordId, Correctable, Box<link::Named>),
}

/// What was decided, whatever the intent.
struct Decided {
    change: Change,
    record: RecordId,
    output: Output,
}

impl Tool for Track {
    const SPEC: Spec = Spec {
        name: "track",
        title: "Track or correct something",
        description: "Start an opportunity to come back to, an experiment (a target by a deadline), a short link \
            that credits clicks and sign-ups to where it is posted, or an hourly watch. With `id`, correct, close or \
            reopen a record. Stages and do-not-contact are set by `log_action`.",
        effect: Effect::Adds,
        pack: Pack::Core,
    };

    type Kind = AsCommand;
    type Args = Args;
    type Output = Output;
}

impl Command for Track {
    type Input = Input;

    async fn read(reading: &Reading<'_>, args: &Args) -> Result<Input> {
        let Reading { records, now, .. } = *reading;
        let intent = args.intent()?;
        let receipt = async {
            let Some(id) = args.receipt_id() else { return Ok(None) };
            records.receipt(&id).await
        };
        // A replay must work even if what the call names is gone by now, so a failure to read that is held back.
        let (receipt, input) = try_join(receipt, async { Ok(read_input(records, args, &intent, now).await) }).await?;
        match receipt {
            Some(receipt) => Ok(Input::Replay(Box::new(replay::read(records, args, &intent, &receipt, now).await?))),
            None => input,
        }
    }

    fn decide(call: &Call<'_>, args: &Args, input: Input) -> Result<Decision<Output>> {
        let Decided { mut change, record, output } = match input {
            Input::Replay(replay) => return Ok(Decision::Answer(replay.output(call))),
            Input::Opportunity(input) => opportunity::decide(call, args, *input)?,
            Input::NewExperiment => experiment::decide(call, args)?,
            Input::NewLink(input) => link::decide(call, args, *input)?,
            Input::NewWatch(input) => watch::decide(call, args, *input)?,
            Input::Correction(id, record, named) => correction::decide(call, args, id, record, &named)?,
        };
        change.receipt = replay::receipt(args, record, &output, call.now)?;
        Decision::commit(change, output)
    }

    async fn finish(call: &Call<'_>, _: &Args, mut output: Output) -> Result<Output> {
        let has_open_watch = output.record.watch.as_ref().is_some_and(|watch| !watch.closed);
        if has_open_watch && !schedule::health(call.app).await?.is_running {
            output.hints.push(hints::NOTHING_TICKS.into());
        }
        Ok(output)
    }
}

async fn read_input(records: &Records, args: &Args, intent: &Intent, now: Time) -> Result<Input> {
    let of_opportunity = |input| Input::Opportunity(Box::new(input));
    Ok(match intent {
        Intent::NewOpportunity => {
            of_opportunity(opportunity::read(records, args, &args.new_opportunity()?, now).await?)
        }
        Intent::Correct(RecordId::Opportunity(id)) => {
            of_opportunity(opportunity::read(records, args, &Target::Id(id.clone()), now).await?)
        }
        Intent::NewExperiment => Input::NewExperiment,
        Intent::NewLink => Input::NewLink(Box::new(link::read(records, args).await?)),
        Intent::NewWatch => Input::NewWatch(Box::new(watch::read(records, args).await?)),
        Intent::Correct(id) => {
            let (record, named) = try_join(Correctable::read(records, id), link::read_named(records, args)).await?;
            Input::Correction(id.clone(), record, Box::new(named))
        }
    })
}

impl Output {
    fn showing(mut record: Shown) -> Self {
        Self { opportunity: record.opportunity.take(), record, ..Self::default() }
    }
}
