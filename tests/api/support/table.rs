//! The table's items, in a form that is easy to compare and to tamper with.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::wire::Wire;

/// Items as plain JSON, by `"pk sk"`.
pub type Table = BTreeMap<String, Value>;

/// A call picks its counters' shard at random, so here the shards are summed into one item, `…#*`.
pub fn plain_table(wire: &Wire) -> Table {
    let mut table = Table::new();
    for item in wire.items() {
        let Value::Object(mut fields) = plain(&json!({ "M": item })) else { unreachable!() };
        let [pk, sk] = ["pk", "sk"].map(|name| fields.shift_remove(name).unwrap().as_str().unwrap().to_owned());
        let (start, last_part) = sk.rsplit_once('#').unwrap_or_default();
        let is_shard = sk.starts_with(['C', 'Z']) && last_part.len() == 1;
        if is_shard {
            add_shard(table.entry(format!("{pk} {start}#*")).or_insert(json!({})), fields);
        } else {
            table.insert(format!("{pk} {sk}"), fields.into());
        }
    }
    table
}

fn add_shard(sum: &mut Value, shard: Map<String, Value>) {
    let sum = sum.as_object_mut().unwrap();
    for (name, amount) in shard {
        let so_far = sum.shift_remove(&name).filter(|_| name != "v").and_then(|so_far| so_far.as_f64());
        let total = so_far.unwrap_or_default() + amount.as_f64().unwrap();
        if total != 0.0 {
            sum.insert(name, serde_json::from_str(&total.to_string()).unwrap());
        }
    }
}

/// One of DynamoDB's typed values, without its type.
fn plain(typed: &Value) -> Value {
    let (kind, value) = typed.as_object().unwrap().iter().next().unwrap();
    match kind.as_str() {
        "M" => value.as_object().unwrap().iter().map(|(name, value)| (name.clone(), plain(value))).collect(),
        "L" => value.as_array().unwrap().iter().map(plain).collect(),
        "N" => serde_json::from_str(value.as_str().unwrap()).unwrap(),
        "NULL" => Value::Null,
        _ => value.clone(),
    }
}

/// Fails with the items that differ, and not with both tables.
#[track_caller]
pub fn assert_same(found: &Table, expected: &Table, what: &str) {
    let mut lines = Vec::new();
    for key in found.keys().chain(expected.keys().filter(|key| !found.contains_key(*key))) {
        let [is, should_be] = [found, expected].map(|table| table.get(key).unwrap_or(&Value::Null));
        if is != should_be {
            lines.push(format!("{key}\n  is        {is}\n  should be {should_be}"));
        }
    }
    assert!(lines.is_empty(), "{what}:\n{}", lines.join("\n"));
}

/// Of an item in DynamoDB's JSON.
pub fn sort_key(item: &Value) -> &str {
    item["sk"]["S"].as_str().unwrap()
}

pub fn key_of(item: &Value) -> Value {
    json!({ "pk": item["pk"], "sk": item["sk"] })
}
