//! Turns whatever has one reading into the form that the schema states, and refuses the rest by its path.

use serde_json::{Map, Value};

use super::schema::marks;
use super::suggest;
use crate::domain::amount::{self, Amount};
use crate::domain::text::same_word;
use crate::error::{Error, Result};

type Fields = Map<String, Value>;

pub fn arguments(schema: &Value, given: Fields) -> Result<Fields> {
    refuse_unknown(schema, schema, "", &given)?;
    fields(schema, schema, "", given)
}

/// `None` if the value is a blank. `root` is the whole tool's schema, and `rule` this field's.
pub fn field(root: &Value, rule: &Value, path: &str, given: Value) -> Result<Option<Value>> {
    let given = match given {
        Value::Null => return Ok(rule.get(marks::NULL_MEANS).cloned()),
        Value::String(text) if text.trim().is_empty() => return Ok(None),
        Value::String(text) => Value::String(text.trim().to_owned()),
        Value::Bool(false) if rule["type"] == "object" => return Ok(None),
        // Sites use their own row ids as keys. Elsewhere a number in place of text is a mistake.
        Value::Number(number) if path == super::KEY && !number.is_f64() => number.to_string().into(),
        other => other,
    };
    let cleaned = match rule["type"].as_str() {
        Some("object") => return object(root, rule, path, given),
        Some("array") => return array(root, rule, path, given),
        Some("boolean") => boolean(&given),
        Some("string") if given.is_object() && is_blank(&Value::Null, &given) => Ok(None),
        Some("string") => string(rule, given).map(Some),
        _ => number(rule, &given).map(Some),
    };
    cleaned.map_err(|problem| Error::invalid_input(path, problem))
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

fn refuse_unknown(root: &Value, rule: &Value, path: &str, given: &Fields) -> Result<()> {
    match given.keys().find(|name| rule["properties"].get(name).is_none()) {
        Some(name) => Err(suggest::unknown_key(root, rule, path, name)),
        None => Ok(()),
    }
}

fn fields(root: &Value, rule: &Value, path: &str, given: Fields) -> Result<Fields> {
    let mut cleaned = Fields::new();
    for (name, value) in given {
        if let Some(value) = field(root, &rule["properties"][&name], &join(path, &name), value)? {
            cleaned.insert(name, value);
        }
    }
    match required(rule).find(|name| !cleaned.contains_key(*name)) {
        Some(name) => Err(missing(&rule["properties"][name], &join(path, name))),
        None => Ok(cleaned),
    }
}

fn required(rule: &Value) -> impl Iterator<Item = &str> {
    rule["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Names the innermost field that is needed: `action.summary`, not `action`.
fn missing(rule: &Value, path: &str) -> Error {
    if let Some(inner) = required(rule).next() {
        return missing(&rule["properties"][inner], &join(path, inner));
    }
    let description = rule["description"].as_str().unwrap_or_default().trim_end_matches('.');
    Error::invalid_input(path, format!("is required, and can't be blank. {description}"))
}

fn object(root: &Value, rule: &Value, path: &str, given: Value) -> Result<Option<Value>> {
    let shorthand = rule[marks::SHORTHAND].as_str();
    let given = match (given, shorthand) {
        (Value::Object(given), _) => given,
        (Value::String(text), _) if let Ok(inner @ (Value::Object(_) | Value::Null)) = serde_json::from_str(&text) => {
            return field(root, rule, path, inner);
        }
        (text @ Value::String(_), Some(name)) => Fields::from_iter([(name.to_owned(), text)]),
        _ => return Err(Error::invalid_input(path, format!("must be an object with {}", suggest::keys_of(rule)))),
    };
    refuse_unknown(root, rule, path, &given)?;
    if given.iter().all(|(name, value)| is_blank(&rule["properties"][name], value)) {
        return Ok(None);
    }
    fields(root, rule, path, given).map(|fields| Some(fields.into()).filter(|cleaned| !is_blank(rule, cleaned)))
}

fn is_blank(rule: &Value, value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) if text.trim().is_empty() => true,
        Value::Object(fields) => fields.values().all(|value| is_blank(&Value::Null, value)),
        _ => rule[marks::ZERO_IS_BLANK] == true && to_amount(value) == Some(Amount::ZERO),
    }
}

fn array(root: &Value, rule: &Value, path: &str, given: Value) -> Result<Option<Value>> {
    let items = match given {
        Value::Array(items) => items,
        Value::String(text) => {
            serde_json::from_str(&text).unwrap_or_else(|_| text.split(',').map(Value::from).collect())
        }
        _ => return Err(Error::invalid_input(path, "must be an array")),
    };
    let clean = |(index, item)| field(root, &rule["items"], &format!("{path}[{index}]"), item).transpose();
    let items: Vec<_> = items.into_iter().enumerate().filter_map(clean).collect::<Result<_>>()?;
    Ok((!items.is_empty()).then(|| items.into()))
}

/// Every flag is off by default, so `false` is a blank.
fn boolean(given: &Value) -> Result<Option<Value>, String> {
    match given.as_bool().or_else(|| given.as_str()?.to_lowercase().parse().ok()) {
        Some(flag) => Ok(flag.then_some(true.into())),
        None => Err("must be true or false".into()),
    }
}

fn string(rule: &Value, given: Value) -> Result<Value, String> {
    let Value::String(text) = given else { return Err("must be a string".into()) };
    if let Some(choices) = rule["enum"].as_array() {
        let choices = || choices.iter().filter_map(Value::as_str);
        let chosen = choices().find(|choice| same_word(choice, &text)).map(Value::from);
        return chosen.ok_or_else(|| format!("must be one of {}", choices().collect::<Vec<_>>().join(", ")));
    }
    let length = text.chars().count() as u64;
    match rule["maxLength"].as_u64() {
        Some(limit) if length > limit => Err(format!("has {length} characters, and the limit is {limit}. Shorten it")),
        _ => Ok(text.into()),
    }
}

fn to_amount(value: &Value) -> Option<Amount> {
    match value {
        Value::Number(number) => amount::parse(&number.to_string()),
        Value::String(text) => amount::parse(text),
        _ => None,
    }
}

/// Any other number than an integer is passed on as text, which keeps it exact.
fn number(rule: &Value, given: &Value) -> Result<Value, String> {
    let is_whole = rule["type"] == "integer";
    let (low, high) = (&rule["minimum"], &rule["maximum"]);
    let is_in_range = |number: &Amount| to_amount(low) <= Some(*number) && Some(*number) <= to_amount(high);
    match to_amount(given).filter(is_in_range) {
        Some(number) if !is_whole => Ok(number.to_string().into()),
        Some(number) if number.is_integer() => Ok(amount::to_json(number).into()),
        _ => Err(format!("must be a {}number from {low} to {high}", if is_whole { "whole " } else { "" })),
    }
}
