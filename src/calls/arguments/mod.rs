//! Reading a tool's arguments. The rules are written once, and follow each tool's schema.

mod blanks;
mod clean;
pub mod schema;
mod suggest;
pub mod types;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Request;
use crate::error::{Code, Error, Result};

pub const MAX_BODY: usize = 64 * 1024;
const KEY: &str = "idempotency_key";

pub fn too_large() -> Error {
    over_limit(MAX_BODY)
}

pub fn over_limit(bytes: usize) -> Error {
    Error::new(413, Code::PayloadTooLarge, format!("The body is over {} KiB. Send less text.", bytes / 1024))
}

/// The arguments in a body. An empty one has none. serde_json refuses nesting past 128 levels.
pub fn from_bytes(body: &[u8]) -> Result<Value> {
    if body.len() > MAX_BODY {
        return Err(too_large());
    }
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body).trim_ascii();
    if body.is_empty() {
        return Ok(Map::new().into());
    }
    serde_json::from_slice(body).map_err(|error| not_an_object(&format!(" This is not valid JSON: {error}.")))
}

/// For arguments that came already parsed.
pub fn within_limit(given: Value) -> Result<Value> {
    if given.to_string().len() > MAX_BODY { Err(too_large()) } else { Ok(given) }
}

fn not_an_object(detail: &str) -> Error {
    Error::new(
        400,
        Code::InvalidInput,
        format!("The arguments must be one JSON object, like {{\"name\": \"value\"}}.{detail}"),
    )
}

/// Returns the project that the call names, and the tool's own arguments.
pub fn read<Args: DeserializeOwned>(schema: &Value, given: Value, request: &Request) -> Result<(Option<String>, Args)> {
    let (project, fields) = prepare(schema, given, request)?;
    let args = serde_path_to_error::deserialize(Value::Object(fields));
    Ok((project, args.map_err(|error| Error::invalid_input(&error.path().to_string(), error.inner()))?))
}

fn prepare(schema: &Value, given: Value, request: &Request) -> Result<(Option<String>, Map<String, Value>)> {
    let Value::Object(given) = given else { return Err(not_an_object("")) };
    let mut fields = clean::arguments(schema, given)?;
    if let Some(header) = request.idempotency_key.as_deref()
        && schema["properties"].get(KEY).is_some()
        && let Some(header) = clean::argument(schema, KEY, header.into())?
        && *fields.entry(KEY).or_insert(header.clone()) != header
    {
        return Err(Error::invalid_request("The `Idempotency-Key` header and `idempotency_key` differ. Send one."));
    }
    let named = fields.remove("project").and_then(|project| project.as_str().map(str::to_owned));
    Ok((named.or_else(|| request.project.clone()), fields))
}
