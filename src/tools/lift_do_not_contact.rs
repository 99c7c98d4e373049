//! `lift_do_not_contact`: an admin says that a person may be contacted again. Only the console calls it.

use futures_util::future::try_join;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::{AsCommand, Call, Command, Decision, Effect, Reading, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::change::Change;
use crate::domain::experiment::Scoreboard;
use crate::domain::figures::catalog::Catalog;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::{Body, Edit};
use crate::domain::opportunity::loaded::LoadedOpportunity;
use crate::domain::opportunity::subject::Target;
use crate::error::{Error, Result};
use crate::store::Want;

/// Each takes two items of the transaction.
const MAX_AT_ONCE: usize = 40;

pub struct LiftDoNotContact;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// Any opportunity of the person.
    opportunity_id: OpportunityId,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    /// False if they refused in more places than one call can lift. Then it must be repeated.
    pub is_complete: bool,
}

impl Tool for LiftDoNotContact {
    const SPEC: Spec = Spec {
        name: "lift_do_not_contact",
        title: "Allow contact again",
        description: "Lifts every request to stop that is recorded for this person, also those in erased text.",
        effect: Effect::Erases,
        pack: Pack::Core,
    };

    type Kind = AsCommand;
    type Args = Args;
    type Output = Output;
}

impl Command for LiftDoNotContact {
    /// The person's records that hold a refusal.
    type Input = (Catalog, Vec<Opportunity>);

    async fn read(reading: &Reading<'_>, Args { opportunity_id: id }: &Args) -> Result<Self::Input> {
        let records = reading.records;
        let (batch, circles) = try_join(records.get(vec![Want::Catalog]), records.circles(vec![id.clone()])).await?;
        let opportunities = circles.opportunities_of(id);
        if opportunities.is_empty() {
            return Err(Error::opportunity_not_found());
        }
        Ok((batch.catalog()?, opportunities.into_iter().filter(|it| it.holds_refusal()).cloned().collect()))
    }

    fn decide(call: &Call<'_>, _: &Args, (catalog, refusing): Self::Input) -> Result<Decision<Output>> {
        let salt = &call.project().salt;
        let mut change = Change::new(catalog);
        for old in refusing.iter().take(MAX_AT_ONCE) {
            if old.is_live() {
                // An event shows in the history who lifted it.
                let loaded = LoadedOpportunity::open(&Target::Id(old.id.clone()), salt, Some(old.clone()), call.now)?;
                let lifting = Body::Edit(Box::new(Edit { lifts_refusal: true, ..Edit::default() }));
                loaded.record(lifting, call.by(), salt, &Scoreboard::default(), call.now, &mut change)?;
            } else {
                change.put_opportunity(Some(old), Opportunity { forgotten_refusal: Default::default(), ..old.clone() });
            }
        }
        Decision::commit(change, Output { is_complete: refusing.len() <= MAX_AT_ONCE })
    }
}
