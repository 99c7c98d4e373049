//! The table's items, in a form that is easy to compare and to tamper with.

use std::collections::BTreeMap;

use growthlog::domain::digest::digest;
use serde_json::{Map, Value, json};

use super::TestApp;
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

/// Stores `count` copies of the project's opportunities and events under other ids. That is far quicker than logging.
pub fn multiply(app: &TestApp, count: usize) {
    let items = app.wire.items();
    let hashes: Vec<_> = items.iter().filter_map(|it| Some(sort_key(it).strip_prefix("O#opp_")?.to_owned())).collect();
    let is_record = |item: &&Value| ["O#", "A#", "B#"].contains(&&sort_key(item)[..2]);
    let records: Vec<_> = items.iter().filter(is_record).map(Value::to_string).collect();
    let copies = (0..count).flat_map(|copy| {
        let new_hashes: Vec<_> = hashes.iter().map(|hash| (hash, digest(&[hash, &copy.to_string()], 17))).collect();
        records.iter().map(move |record| {
            let record = new_hashes.iter().fold(record.clone(), |record, (old, new)| {
                // The agenda's keys end in the last six characters of the id.
                record.replace(*old, new).replace(&old[11..], &new[11..])
            });
            json!({ "PutRequest": { "Item": serde_json::from_str::<Value>(&record).unwrap() } })
        })
    });
    let mut copies = copies.peekable();
    while copies.peek().is_some() {
        let puts: Vec<_> = copies.by_ref().take(25).collect();
        let reply = app.wire.ask("BatchWriteItem", &json!({ "RequestItems": { "growthlog": puts } }));
        assert!(reply.get("__type").is_none(), "{reply}");
    }
}
