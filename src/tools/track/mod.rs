//! `track`: starts tracking an opportunity, an experiment or a link, or corrects one.

mod args;
mod experiment;
mod link;
mod opportunity;

use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::args::Args;
use self::args::{IDENTITY, Kind, Thing};
use crate::calls::views::{ExperimentView, LinkView, OpportunityView};
use crate::calls::{Call, Decision, Effect, Spec, Tool, gather};
use crate::domain::access::pack::Pack;
use crate::domain::change::Change;
use crate::domain::experiment::Experiments;
use crate::domain::figures::catalog::Catalog;
use crate::domain::hints;
use crate::domain::link::Tracked;
use crate::domain::opportunity::loaded::LoadedOpportunity;
use crate::domain::opportunity::subject::Target;
use crate::domain::receipt::Receipt;
use crate::domain::time::Time;
use crate::error::{Error, Result};
use crate::store::{Records, Want};

pub struct Track;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Output {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opportunity: Option<OpportunityView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub experiment: Option<ExperimentView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<LinkView>,
    /// False for a correction, and for an opportunity that was known already.
    pub created: bool,
    pub hints: Vec<String>,
    /// The key was used before: this is what that call tracked, as it now is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub duplicate: bool,
}

/// What the call concerns, or on a replay what the first call did.
#[derive(Default)]
pub struct Found {
    catalog: Catalog,
    dossier: Option<LoadedOpportunity>,
    experiments: Experiments,
    link: Option<Tracked>,
    receipt: Option<Receipt>,
}

/// A receipt holds no text, so a replay reads the thing again.
#[derive(Serialize, Deserialize)]
struct First {
    thing: Thing,
    created: bool,
    hints: Vec<String>,
}

struct Made {
    change: Change,
    thing: Thing,
    output: Output,
}

impl Tool for Track {
    const SPEC: Spec = Spec {
        name: "track",
        title: "Track or correct something",
        description: "Start tracking something. type=opportunity: a post, profile or contact worth coming back to, \
            with no action yet. type=experiment: a target to reach by a deadline. type=link: a short link to the \
            user's site, whose clicks and sign-ups are credited to where it was posted. With `id`, correct one \
            instead: an opportunity's title, channel, note, next_followup or experiment_id; an experiment's name or \
            target; closed=true to cancel an experiment or end a link. Stages move only through `log_action`.",
        effect: Effect::Alters,
        pack: Pack::Core,
    };

    type Args = Args;
    type Found = Found;
    type Output = Output;

    async fn read(records: &Records, args: &Args, now: Time) -> Result<Found> {
        let (kind, thing, salt) = (args.kind()?, args.thing(), &records.project.salt);
        let target = match (&thing, kind) {
            (Some(Thing::Opportunity(id)), _) => Some(Target::Id(id.clone())),
            (_, Kind::Opportunity) => Some(opportunity::subject(args)?),
            _ => args.opportunity_id.clone().map(Target::Id),
        };
        let (experiment, code) = match thing {
            Some(Thing::Experiment(id)) => (Some(id), None),
            Some(Thing::Link(code)) => (None, Some(code)),
            _ => (args.experiment_id.clone(), None),
        };
        let named = target.as_ref().map(|target| Want::Opportunity(target.id(salt)));
        let wants = [Some(Want::Catalog), receipt_id(args).map(Want::Receipt), named, code.clone().map(Want::Link)];
        let mut experiments = Experiments::new();
        let reading = records.load_experiments(&mut experiments, experiment.iter().cloned().collect());
        let (batch, ()) = try_join(records.get(wants.into_iter().flatten().collect()), reading).await?;
        if let Some(receipt) = receipt_id(args).map(|id| batch.receipt(&id)).transpose()?.flatten() {
            return read_again(records, receipt, now).await;
        }

        gather::named_experiment(records, &mut experiments, experiment.as_ref()).await?;
        let link = code.map(|code| batch.link(&code)?.ok_or_else(Error::link_not_found)).transpose()?;
        let mut dossier = None;
        if let Some(target) = &target {
            let stored = records.root(batch.opportunity(&target.id(salt))?).await?;
            let dossier = dossier.insert(LoadedOpportunity::open(target, salt, stored, now)?);
            if kind == Kind::Opportunity && experiment.is_some() {
                gather::for_scoring(records, dossier, &mut experiments, experiment.as_ref(), now).await?;
            }
        }
        Ok(Found { catalog: batch.catalog()?, dossier, experiments, link, receipt: None })
    }

    async fn decide(call: &Call<'_>, args: &Args, found: Found) -> Result<Decision<Output>> {
        let kind = args.kind()?;
        if let Some(receipt) = &found.receipt {
            return replay(call, args, kind, receipt, &found).map(Decision::Answer);
        }
        let Made { mut change, thing, output } = match kind {
            Kind::Opportunity => opportunity::decide(call, args, found)?,
            Kind::Experiment => experiment::decide(call, args, found)?,
            Kind::Link => link::decide(call, args, found)?,
        };
        let first = First { thing, created: output.created, hints: output.hints.clone() };
        change.receipt = receipt_id(args).map(|id| Receipt::new(id, args.marks(kind), &first));
        Ok(Decision::Commit(change, output))
    }
}

fn receipt_id(args: &Args) -> Option<String> {
    args.idempotency_key.as_ref().map(|key| Receipt::id_for("track", key))
}

async fn read_again(records: &Records, receipt: Receipt, now: Time) -> Result<Found> {
    let mut found = Found::default();
    match receipt.result::<First>()?.thing {
        Thing::Opportunity(id) => {
            let stored = records.root_of(&id).await?;
            found.dossier = LoadedOpportunity::open(&Target::Id(id), &records.project.salt, stored, now).ok();
        }
        Thing::Experiment(id) => records.load_experiments(&mut found.experiments, [id].into()).await?,
        Thing::Link(code) => found.link = records.links(vec![code]).await?.into_values().next(),
    }
    Ok(Found { receipt: Some(receipt), ..found })
}

fn replay(call: &Call, args: &Args, kind: Kind, receipt: &Receipt, found: &Found) -> Result<Output> {
    let First { thing, created, mut hints } = receipt.result()?;
    let marks = args.marks(kind);
    let differences = receipt.marks.differences(&marks);
    if let Some(field) = differences.iter().find(|field| IDENTITY.contains(field)) {
        return Err(Receipt::reused(field).with("id", thing.id()));
    }
    hints.extend(hints::for_replay(&differences));
    Ok(Output {
        opportunity: found.dossier.as_ref().map(|dossier| OpportunityView::of(&dossier.opportunity)),
        experiment: found.experiments.values().next().map(|experiment| ExperimentView::of(experiment, call.now)),
        link: found.link.as_ref().map(|tracked| LinkView::of(tracked, &call.request.base_url)),
        created,
        hints,
        duplicate: true,
    })
}
