//! What needs no credential: the list of tools, and the health check.

use axum::Json;
use serde_json::{Value, json};

use crate::calls::Entry;
use crate::domain::amount;
use crate::tools::TOOLS;
use crate::web::Visit;

pub async fn tools(visit: Visit) -> Json<Value> {
    let describe = |tool: &Entry| {
        json!({
            "name": tool.spec.name,
            "title": tool.spec.title,
            "description": tool.description(None),
            "pack": tool.spec.pack,
            "scope": tool.spec.effect.scope(),
            "estimated_cost_usd": amount::to_json(tool.cost_usd(&visit.app.settings)),
            "input_schema": tool.input_schema(),
            "output_schema": tool.output_schema(),
        })
    };
    Json(json!({ "tools": TOOLS.iter().map(describe).collect::<Vec<_>>() }))
}

/// It does not ask the store: anyone may call it, and each read would be billed.
pub async fn health() -> Json<Value> {
    Json(json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") }))
}
