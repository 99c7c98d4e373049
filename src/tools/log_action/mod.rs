//! `log_action`: records one thing that was done or seen.

mod args;
mod replay;

use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::args::Args;
use crate::calls::views::{Progress, Stamp};
use crate::calls::{Call, Decision, Effect, Spec, Tool, gather};
use crate::domain::access::pack::Pack;
use crate::domain::experiment::Experiments;
use crate::domain::figures::Attribution;
use crate::domain::hints;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::link::Tracked;
use crate::domain::opportunity::loaded::LoadedOpportunity;
use crate::domain::opportunity::recording::LogActionInput;
use crate::domain::opportunity::stage::Stage;
use crate::domain::opportunity::subject::Target;
use crate::domain::time::{LEEWAY, Time};
use crate::error::{Code, Error, Result};
use crate::store::{Batch, Records, Want};

pub struct LogAction;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Output {
    pub action_id: ActionId,
    pub opportunity: Option<Standing>,
    /// With `experiment_id`, or when the call moved an experiment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub experiment_progress: Option<Progress>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Credited>,
    pub hints: Vec<String>,
    /// The key was used before: this is that call's result, and nothing was recorded.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub duplicate: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Standing {
    pub id: OpportunityId,
    pub stage: Stage,
    pub next_followup_at: Option<Stamp>,
    /// The number of actions on it.
    pub events: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Credited {
    #[serde(rename = "type")]
    pub kind: String,
    pub attribution: Attribution,
}

pub enum Found {
    Replay(Box<Output>),
    New(Box<LogActionInput>),
}

impl Tool for LogAction {
    const SPEC: Spec = Spec {
        name: "log_action",
        title: "Log an action",
        description: "Record one thing that was done or seen in outreach: a comment, a DM, a reply that came, a \
            sign-up. It never posts anything. Give `stage` only when it is known to have changed. Keep the text of \
            private messages and personal data out of `summary` and `note`. Send a new `idempotency_key` with each \
            action, and the same one on a retry.",
        effect: Effect::Adds,
        pack: Pack::Core,
    };

    type Args = Args;
    type Found = Found;
    type Output = Output;

    fn reads_little(records: &Records, args: &Args) -> bool {
        let reads_experiments = args.experiment_id.is_some() || records.is_experimenting();
        args.link_code.is_none() && !reads_experiments
    }

    async fn read(records: &Records, args: &Args, now: Time) -> Result<Found> {
        let target = args.target()?;
        let named = target.as_ref().map(|target| target.id(&records.project.salt));
        let wants = [
            Some(Want::Catalog),
            args.receipt_id().map(Want::Receipt),
            named.clone().map(Want::Opportunity),
            args.link_code.clone().map(Want::Link),
        ];
        let batch = records.get(wants.into_iter().flatten().collect());
        let (batch, mut experiments) = try_join(batch, likely_experiments(records, args, now)).await?;
        if let Some(receipt) = args.receipt_id().map(|id| batch.receipt(&id)).transpose()?.flatten() {
            return Ok(Found::Replay(Box::new(replay::answer(records, args, named.as_ref(), &receipt).await?)));
        }

        gather::named_experiment(records, &mut experiments, args.experiment_id.as_ref()).await?;
        let link = link(args, &batch)?;
        let mut dossier = dossier(records, target.as_ref(), link.as_ref(), &batch, now).await?;
        if let Some(dossier) = dossier.as_mut().filter(|_| may_move_experiments(args)) {
            // The zone may be a guess, so allow for any.
            let occurred = args.action.occurred_at.map(|when| when.resolve(records.project.timezone) - LEEWAY);
            let since = occurred.map_or(now, |occurred| occurred.min(now));
            gather::for_scoring(records, dossier, &mut experiments, args.experiment_id.as_ref(), since).await?;
        }
        let of_link = link.as_ref().filter(|_| args.outcome.is_some()).and_then(|it| it.link.credit().experiment);
        records.load_experiments(&mut experiments, of_link.into_iter().collect()).await?;
        let (catalog, names_opportunity) = (batch.catalog()?, named.is_some());
        Ok(Found::New(Box::new(LogActionInput { catalog, dossier, names_opportunity, link, experiments })))
    }

    async fn decide(call: &Call<'_>, args: &Args, found: Found) -> Result<Decision<Output>> {
        let situation = match found {
            Found::Replay(output) => return Ok(Decision::Answer(*output)),
            Found::New(situation) => situation,
        };
        let now = situation.dossier.as_ref().map_or(call.now, |dossier| dossier.opportunity.next_time(call.now));
        let action = args.to_action(call.project().timezone, now)?;
        let mut logged = situation.log(action, call.by(), ActionId::loose(&crate::random::text(14)), now)?;
        let attribution = logged.event.attribution();
        let output = Output {
            action_id: logged.event.id.clone(),
            opportunity: logged.opportunity.as_ref().map(|opportunity| Standing {
                id: opportunity.id.clone(),
                stage: opportunity.state.stage,
                next_followup_at: opportunity.state.followup.map(Stamp),
                events: opportunity.state.actions,
            }),
            experiment_progress: logged.experiment.as_ref().map(Progress::of),
            outcome: args.outcome.as_ref().map(|outcome| Credited { kind: outcome.kind.clone(), attribution }),
            hints: hints::for_action(&situation, &logged, args.url.as_ref(), now),
            duplicate: false,
        };
        let named = args.target()?.map(|target| target.id(&call.project().salt));
        logged.change.receipt = replay::receipt(args, named, &output);
        Ok(Decision::Commit(logged.change, output))
    }
}

fn may_move_experiments(args: &Args) -> bool {
    args.stage().is_some() || args.outcome.is_some() || args.experiment_id.is_some()
}

/// The experiments worth reading before the opportunity is known.
async fn likely_experiments(records: &Records, args: &Args, now: Time) -> Result<Experiments> {
    if !may_move_experiments(args) {
        return Ok(Experiments::new());
    }
    let mut named = Experiments::new();
    let reading_named = records.load_experiments(&mut named, args.experiment_id.iter().cloned().collect());
    let (mut likely, ()) = try_join(records.likely_experiments(now), reading_named).await?;
    likely.append(&mut named);
    Ok(likely)
}

fn link(args: &Args, batch: &Batch) -> Result<Option<Tracked>> {
    let message = "This project has no link with that `link_code`, and nothing was recorded. \
                   Repeat the call without `link_code`.";
    let find = |code| batch.link(code)?.ok_or_else(|| Error::new(404, Code::LinkNotFound, message));
    args.link_code.as_ref().map(find).transpose()
}

/// Of the opportunity that the call names, or else of its link's, unless that has been forgotten.
async fn dossier(
    records: &Records,
    target: Option<&Target>,
    link: Option<&Tracked>,
    batch: &Batch,
    now: Time,
) -> Result<Option<LoadedOpportunity>> {
    let salt = &records.project.salt;
    if let Some(target) = target {
        let stored = records.root(batch.opportunity(&target.id(salt))?).await?;
        return LoadedOpportunity::open(target, salt, stored, now).map(Some);
    }
    let Some(id) = link.and_then(|tracked| tracked.link.credit().opportunity) else { return Ok(None) };
    let stored = records.root_of(&id).await?;
    Ok(LoadedOpportunity::open(&Target::Id(id), salt, stored, now).ok())
}
