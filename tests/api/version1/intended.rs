//! The one place that says where today's answers are meant to differ from version 1's.

use serde_json::Value;

/// Turns what version 1 answered to a call into what is expected today. So far nothing is meant to differ.
pub fn expected_today(_tool: &str, _arguments: &Value, result_then: Value) -> Value {
    result_then
}
