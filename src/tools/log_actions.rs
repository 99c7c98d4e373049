//! `log_actions`: records several actions, all or none.

use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};

use super::log_action::{self, LogAction};
use crate::calls::arguments::schema;
use crate::calls::batches::CommandBatch;
use crate::calls::{AsService, Call, Effect, Service, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::digest::{self, digest};
use crate::domain::limits::IdempotencyKey;
use crate::domain::receipt::Receipt;
use crate::error::Result;

pub struct LogActions;

#[derive(Debug, Deserialize, JsonSchema)]
struct Given {
    /// `log_action`'s arguments, less `project` and `idempotency_key`.
    #[schemars(length(min = 1, max = 25), transform = trim_items)]
    actions: Vec<log_action::Args>,
    /// One for the batch, the same on a retry.
    idempotency_key: Option<IdempotencyKey>,
}

/// `log_action` describes these fields already, and every word in a schema is read by each agent.
fn trim_items(actions: &mut Schema) {
    let Some(item) = actions.get_mut("items") else { return };
    if let Some(fields) = item["properties"].as_object_mut() {
        fields.shift_remove("idempotency_key");
    }
    schema::drop_descriptions(item);
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(from = "Given")]
pub struct Args {
    actions: Vec<log_action::Args>,
    receipt_id: Option<String>,
}

impl From<Given> for Args {
    /// Each action gets a key of its own, so that `log_action` tells a retry from another call as it always does.
    fn from(Given { mut actions, idempotency_key }: Given) -> Self {
        let Some(key) = idempotency_key else { return Self { actions, receipt_id: None } };
        for (index, action) in actions.iter_mut().enumerate() {
            action.idempotency_key = Some(IdempotencyKey::made(digest(&[&key, &index.to_string()], digest::FULL)));
            action.is_in_batch = true;
        }
        Self { actions, receipt_id: Some(Receipt::id_for("log_actions", &key)) }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    /// What `log_action` gives for each, in order.
    pub results: Vec<log_action::Output>,
    /// The key was used before: these are that call's results, and nothing was recorded.
    pub duplicate: bool,
}

impl Tool for LogActions {
    const SPEC: Spec = Spec {
        name: "log_actions",
        title: "Log several actions",
        description: "Record up to 25 actions in one call, all or none, as `log_action` would one by one.",
        effect: Effect::Adds,
        pack: Pack::Core,
    };

    type Kind = AsService;
    type Args = Args;
    type Output = Output;

    fn calls_in(args: &Args) -> u32 {
        args.actions.len() as u32
    }
}

impl Service for LogActions {
    async fn serve(call: &Call<'_>, args: &Args) -> Result<Output> {
        let batch = CommandBatch::<LogAction> {
            field: "actions",
            items: &args.actions,
            receipt_id: args.receipt_id.clone(),
            item_receipt_ids: args.actions.iter().filter_map(log_action::Args::receipt_id).collect(),
        };
        let results = batch.run(call).await?;
        Ok(Output { results: results.outputs, duplicate: results.is_replay })
    }
}
