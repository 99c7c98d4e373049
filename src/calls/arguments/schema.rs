//! JSON schemas, derived from the tools' types.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// Marks of our own, which guide cleaning and are not published. Each goes on a property's schema.
pub mod marks {
    /// On an object: the field that a plain string stands for.
    pub const SHORTHAND: &str = "x-shorthand";
    /// On a choice: other words that are taken, each with the choice that it means.
    pub const SYNONYMS: &str = "x-synonyms";
    /// On a choice: words that are refused, each with what to send instead.
    pub const MISTAKES: &str = "x-mistakes";
    /// On a number: how to write it, for a caller who has sent text that is no number.
    pub const HOW_TO_WRITE: &str = "x-how-to-write";
    /// On a text: a whole number is taken too, as sites send their own row ids.
    pub const MAY_BE_A_NUMBER: &str = "x-may-be-a-number";
    /// What `null` stands for, where it does not mean absent.
    pub const NULL_MEANS: &str = "x-null-means";
    /// On an optional number, where 0 otherwise means absent: 0 is a value, unless the rest of its object is blank.
    pub const ZERO_COUNTS: &str = "x-zero-counts";
    /// On an optional number: 0 is a value only if the rest of its object is left out.
    pub const ZERO_COUNTS_ALONE: &str = "x-zero-counts-alone";
}

fn generate<T: JsonSchema>(settings: SchemaSettings) -> Value {
    let settings = settings.with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

pub fn of_result<T: JsonSchema>() -> Value {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize())
}

/// Flat, so that every model provider takes it, and with the `project` that every tool has.
pub fn of_arguments<T: JsonSchema>() -> Value {
    let mut schema = generate::<T>(SchemaSettings::draft2020_12());
    schema["properties"]["project"] = json!({
        "type": "string",
        "maxLength": 100,
        "description": "A slug.",
    });
    each_node(&mut schema, &flatten);
    schema
}

pub fn published(mut schema: Value) -> Value {
    each_node(&mut schema, &|node| node.retain(|keyword, _| !keyword.starts_with("x-")));
    schema
}

pub fn drop_descriptions(schema: &mut Value) {
    each_node(schema, &|node| _ = node.shift_remove("description"));
}

fn each_node(schema: &mut Value, visit: &dyn Fn(&mut Map<String, Value>)) {
    let Value::Object(node) = schema else { return };
    visit(node);
    for (keyword, inner) in node {
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(|it| each_node(it, visit)),
            ("items", items) => each_node(items, visit),
            _ => {}
        }
    }
}

/// Being optional is said by `required` alone, so `null` leaves the types.
fn flatten(node: &mut Map<String, Value>) {
    node.retain(|keyword, _| !matches!(keyword.as_str(), "format" | "title" | "default"));
    if let Some(Value::Array(types)) = node.get("type") {
        node["type"] = types[0].clone();
    }
    if let Some(Value::Array(choices)) = node.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(Value::String(description)) = node.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    if node.get("type").is_some_and(|kind| kind == "object") {
        node.insert("additionalProperties".into(), false.into());
    }
}
