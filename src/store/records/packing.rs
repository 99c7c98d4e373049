//! Opportunities and events as compact text, so that their items stay under 1 KB, the size of a write unit.
//!
//! Each field is stored under the code that this file gives it. A field with no code can't be stored, so renaming one
//! fails at once instead of orphaning what is in the table. Never change a code, and never give an old one to a new
//! field.

use chrono::{DateTime, SecondsFormat};
use serde_json::{Map, Value};

use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// It is left out if it is null, false, zero or empty.
    Plain,
    /// It is stored as microseconds since 1970.
    Time,
    /// Its keys are ids, and not fields.
    ById,
    /// It names a variant, so it is kept even if it is empty.
    Variant,
}

use Kind::{ById, Plain, Time, Variant};

/// Makes a look-up in each direction. The compiler then reports a field or a code that is listed twice.
macro_rules! codes {
    ($(($field:literal, $code:literal, $kind:ident),)*) => {
        #[deny(unreachable_patterns)]
        fn code_of(field: &str) -> Option<(&'static str, Kind)> {
            match field {
                $($field => Some(($code, $kind)),)*
                _ => None,
            }
        }

        #[deny(unreachable_patterns)]
        fn field_of(code: &str) -> Option<(&'static str, Kind)> {
            match code {
                $($code => Some(($field, $kind)),)*
                _ => None,
            }
        }
    };
}

codes! {
    // Both.
    ("id", "i", Plain), ("at", "a", Time), ("occurred_at", "o", Time), ("stage", "s", Plain), ("kind", "k", Plain),
    ("summary", "m", Plain), ("note", "n", Plain), ("followup", "f", Time), ("last_contact", "lc", Time),
    ("worth", "w", ById), ("number", "no", Plain),
    // Opportunities.
    ("created_at", "c", Time), ("updated_at", "u", Time), ("opened_by_action", "ob", Plain),
    ("merged_into", "mi", Plain), ("erased", "er", Plain), ("through", "th", Plain), ("with", "wi", Plain),
    ("rehashed", "rh", Plain), ("to", "to", Plain), ("is_moved", "mv", Plain), ("latest_outcome", "lo", Plain),
    ("staged_at", "sa", Time), ("followup_set_at", "fa", Time), ("milestones", "ms", Plain),
    ("last_action", "la", Plain), ("is_tracked", "tr", Plain), ("counts", "ct", Plain), ("actions", "ac", Plain),
    ("channel_outcomes", "co", Plain), ("shared_outcomes", "so", Plain), ("experiments", "xs", ById),
    ("members", "mb", ById), ("rows", "rs", Plain), ("row_claims", "rc", Plain), ("checksum", "ck", Plain),
    ("note_edit", "ne", Plain), ("is_undated", "ud", Plain),
    // Events.
    ("by", "b", Plain), ("undone", "un", Plain), ("body", "y", Plain), ("action", "A", Variant),
    ("edit", "E", Variant), ("merge", "M", Variant), ("from", "fr", Plain), ("channel", "h", Plain),
    ("channel_source", "hs", Plain), ("url", "ur", Plain), ("title", "t", Plain), ("experiment", "x", Plain),
    ("link", "l", Plain), ("outcome", "oc", Plain), ("value", "v", Plain), ("unit", "ut", Plain),
    ("evidence", "ev", Plain), ("receipt", "r", Plain), ("outcome_only", "oo", Plain), ("clear", "cl", Plain),
    ("row", "ro", Plain),
    // People and communities.
    ("author", "au", Plain), ("profile", "pf", Plain), ("named", "nd", Plain), ("site", "st", Plain),
    ("community", "cm", Plain), ("given_community", "gc", Plain), ("merged_community", "mc", Plain),
    ("variant", "va", Plain), ("direction", "d", Plain), ("do_not_contact", "dn", Plain),
    ("lifts_refusal", "lr", Plain), ("has_refused", "hr", Plain), ("refused_elsewhere", "re", Plain),
    ("forgotten_refusal", "fg", Plain), ("refusers", "rf", Plain), ("mistaken_author", "ma", Plain),
    ("exchange", "e", Plain), ("heard_at", "ha", Time),
    ("answered_at", "aa", Time), ("opened_at", "oa", Time), ("is_opened_elsewhere", "oe", Plain),
    ("waits_from", "wf", Time), ("is_noticed", "in", Plain), ("noticed", "nt", Plain),
    ("authors", "as", Plain), ("mark", "mk", Plain), ("is_replaced", "ir", Plain), ("email", "em", Plain),
    ("emails", "es", Plain), ("has_mail", "hm", Plain), ("writer", "wr", Plain), ("waiting", "wt", Plain),
    // Money and customers.
    ("revenue", "rv", ById), ("customer", "cu", Plain), ("moved", "V", Variant), ("first_id", "fi", Plain),
    // Corrections of an action.
    ("corrections", "cs", Plain), ("original", "or", Plain), ("kept", "kp", Plain), ("last_number", "ln", Plain),
    ("patch", "p", Plain), ("name", "nm", Plain), ("target", "tg", Plain), ("opportunity", "op", Plain),
    ("closed", "cd", Plain),
}

pub fn pack(fields: Map<String, Value>) -> Result<String> {
    Ok(pack_value(Value::Object(fields), Plain)?.to_string())
}

pub fn unpack(text: &str) -> Option<Map<String, Value>> {
    match unpack_value(serde_json::from_str(text).ok()?, Plain)? {
        Value::Object(fields) => Some(fields),
        _ => None,
    }
}

fn pack_value(value: Value, kind: Kind) -> Result<Value> {
    Ok(match value {
        Value::Object(fields) if kind != ById => {
            let mut packed = Map::with_capacity(fields.len());
            for (name, value) in fields {
                let (code, kind) =
                    code_of(&name).ok_or_else(|| Error::internal(format!("{name} has no stored code")))?;
                let value = pack_value(value, kind)?;
                if kind == Variant || !is_empty(&value, kind) {
                    packed.insert(code.to_owned(), value);
                }
            }
            Value::Object(packed)
        }
        Value::Array(values) => values.into_iter().map(|value| pack_value(value, kind)).collect::<Result<_>>()?,
        Value::String(text) if kind == Time => match DateTime::parse_from_rfc3339(&text) {
            Ok(time) => time.timestamp_micros().into(),
            Err(_) => text.into(),
        },
        other => other,
    })
}

fn unpack_value(value: Value, kind: Kind) -> Option<Value> {
    Some(match value {
        Value::Object(packed) if kind != ById => {
            let mut fields = Map::with_capacity(packed.len());
            for (code, value) in packed {
                let (name, kind) = field_of(&code)?;
                fields.insert(name.to_owned(), unpack_value(value, kind)?);
            }
            Value::Object(fields)
        }
        Value::Array(values) => values.into_iter().map(|value| unpack_value(value, kind)).collect::<Option<_>>()?,
        Value::Number(micros) if kind == Time => {
            DateTime::from_timestamp_micros(micros.as_i64()?)?.to_rfc3339_opts(SecondsFormat::Micros, true).into()
        }
        other => other,
    })
}

fn is_empty(value: &Value, kind: Kind) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::Number(number) => kind != Time && number.as_u64() == Some(0),
        Value::Array(values) => values.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(true) | Value::String(_) => false,
    }
}
