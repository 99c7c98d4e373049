//! Reading one JSON-RPC message. A request that can't be read still gets a reply, or its client would wait for ever.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::calls::arguments::{self, MAX_BODY};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
/// Leaves room around a call's largest arguments, which are measured later. Parsed JSON takes many times its size.
const MAX_MESSAGE: usize = 2 * MAX_BODY;
const MAX_ID: usize = 1000;

/// The message as rmcp can take it, or else the reply to send.
pub fn read(bytes: &[u8]) -> Result<Value, Value> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if bytes.len() > MAX_MESSAGE {
        let error = arguments::too_large();
        let mut reply = error_reply(id_in(bytes), INVALID_REQUEST, &error.message);
        reply["error"]["data"] = error.to_json();
        return Err(reply);
    }
    let mut message: Value = serde_json::from_slice(bytes).map_err(|error| {
        let problem = format!("This is not valid JSON, and nothing was done: {error}.");
        error_reply(id_in(bytes), PARSE_ERROR, &problem)
    })?;
    if let Some(arguments) = message.pointer_mut("/params/arguments") {
        make_object(arguments);
    }
    Ok(message)
}

/// The reply to JSON that is no MCP message.
#[cfg(feature = "local")]
pub fn invalid_request(id: Value) -> Value {
    error_reply(id, INVALID_REQUEST, "This is not an MCP request.")
}

fn error_reply(id: Value, code: i32, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}

/// Some clients send `null` for no arguments, or the object as a string, and rmcp refuses both.
fn make_object(arguments: &mut Value) {
    if arguments.is_null() {
        *arguments = json!({});
    } else if let Some(Ok(parsed)) = arguments.as_str().map(|text| arguments::from_bytes(text.as_bytes())) {
        *arguments = parsed;
    }
}

/// The message's id, or null. The other fields are skipped and not decoded, so this takes no memory for a large
/// message, and works on one with broken text, such as half an emoji.
fn id_in(bytes: &[u8]) -> Value {
    #[derive(Deserialize)]
    struct Envelope<'a> {
        #[serde(borrow)]
        id: &'a RawValue,
    }
    match serde_json::from_slice(bytes) {
        Ok(Envelope { id }) if id.get().len() <= MAX_ID => serde_json::from_str(id.get()).unwrap_or_default(),
        _ => Value::Null,
    }
}
