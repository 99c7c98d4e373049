//! `undo_action`: as if a call had never been made.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::gather::{self, UndoTarget};
use crate::calls::views::OpportunityView;
use crate::calls::{Call, Decision, Effect, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::ids::ActionId;
use crate::domain::opportunity::event::Body;
use crate::domain::time::Time;
use crate::error::{Error, Result};
use crate::store::Records;

pub struct UndoAction;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// The `action_id` that `log_action` or `merge_opportunities` gave.
    action_id: ActionId,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    pub action_id: ActionId,
    /// As it now is.
    pub opportunity: Option<OpportunityView>,
}

impl Tool for UndoAction {
    const SPEC: Spec = Spec {
        name: "undo_action",
        title: "Undo an action",
        description: "Take back an action or a merge that was a mistake, however old. Stage, follow-up and every \
            figure become what they would be without it. It stays in the history, marked undone, and its \
            idempotency key is free again. Safe to repeat.",
        effect: Effect::Alters,
        pack: Pack::Core,
    };

    type Args = Args;
    type Found = UndoTarget;
    type Output = Output;

    async fn read(records: &Records, args: &Args, _: Time) -> Result<UndoTarget> {
        gather::mistake(records, &args.action_id, Vec::new()).await
    }

    async fn decide(call: &Call<'_>, _: &Args, found: UndoTarget) -> Result<Decision<Output>> {
        let UndoTarget { event, root, past, .. } = found;
        let output = |root: Option<_>| Output {
            action_id: event.id.clone(),
            opportunity: root.as_ref().map(OpportunityView::of),
        };
        if matches!(event.body, Body::Edit(_)) {
            return Err(Error::action_not_found());
        }
        if event.undone {
            return Ok(Decision::Answer(output(root)));
        }
        let (change, root) = past.undo(&event, root.as_ref(), call.now);
        Ok(Decision::Commit(change, output(root)))
    }
}
