//! What clients send when they mean nothing: fillers for unset arguments, and keys of their own.

use serde_json::{Map, Value};

use super::schema::marks;
use crate::domain::amount::{self, Amount};

/// How JSON, Python and JavaScript spell "no value" when it ends up inside a string.
const WORDS_FOR_NOTHING: [&str; 5] = ["null", "NULL", "None", "none", "undefined"];

/// Keys that clients add to every call for their own use.
const CLIENT_KEYS: [&str; 8] = [
    "_meta",
    "chatInput",         // n8n
    "random_string",     // Cursor
    "security_risk",     // OpenHands
    "sessionId",         // n8n
    "task_progress",     // Cline
    "toolCallId",        // n8n
    "wait_for_previous", // Gemini CLI
];

/// A key that the tool itself takes always stays.
pub fn drop_client_keys(schema: &Value, given: &mut Map<String, Value>) {
    // n8n also adds two keys with common names, which are a mistake when they come from anyone else.
    let is_from_n8n = given.contains_key("toolCallId");
    given.retain(|name, value| {
        let is_n8ns = is_from_n8n && (name == "tool" || (name == "action" && value == "sendMessage"));
        let is_the_clients = is_n8ns || CLIENT_KEYS.contains(&name.as_str());
        !is_the_clients || schema["properties"].get(name).is_some()
    });
}

/// Whether a value says nothing to a field with this `rule`. An object is blank if all of its fields are.
pub fn is_blank(rule: &Value, value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) if text.trim().is_empty() || is_word_for_nothing(rule, text) => true,
        Value::Array(items) => items.iter().all(|item| is_blank(&rule["items"], item)),
        Value::Object(fields) => fields.iter().all(|(name, value)| is_blank(&rule["properties"][name], value)),
        _ => is_zero(rule, value) && rule[marks::ZERO_COUNTS_ALONE] != true,
    }
}

pub fn is_word_for_nothing(rule: &Value, text: &str) -> bool {
    let text = text.trim();
    let is_a_choice = rule["enum"].as_array().is_some_and(|choices| choices.contains(&text.to_lowercase().into()));
    WORDS_FOR_NOTHING.contains(&text) && !is_a_choice
}

/// Whether this is the 0 that a client puts in place of a number that it does not use.
pub fn is_filler_zero(rule: &Value, value: &Value) -> bool {
    is_zero(rule, value) && rule[marks::ZERO_COUNTS] != true && rule[marks::ZERO_COUNTS_ALONE] != true
}

/// Takes out each 0 that counts only alone and is not alone. `{"in_days": 0}` is today, but beside `"at": ""` or a
/// date the 0 is a filler. A `null` or a `false` beside it leaves it alone: that client did not have to send a 0.
pub fn drop_accompanied_zeros(rule: &Value, given: &mut Map<String, Value>) {
    let is_unset = |value: &Value| matches!(value, Value::Null | Value::Bool(false)) || value == "false";
    if given.values().filter(|value| !is_unset(value)).count() > 1 {
        given.retain(|name, value| {
            let rule = &rule["properties"][name];
            !(rule[marks::ZERO_COUNTS_ALONE] == true && is_zero(rule, value))
        });
    }
}

fn is_zero(rule: &Value, value: &Value) -> bool {
    let is_a_number = rule["type"] == "number" || rule["type"] == "integer";
    is_a_number && to_amount(value) == Some(Amount::ZERO)
}

/// A number, also when it is sent in quotes.
pub fn to_amount(value: &Value) -> Option<Amount> {
    match value {
        Value::Number(number) => amount::parse(&number.to_string()),
        Value::String(text) => amount::parse(text),
        _ => None,
    }
}
