//! Checks that every field seen then is still there with that value. New fields may appear.

use serde_json::Value;

/// Names each difference by its path. Fields with an `ignored` name are skipped at any depth.
pub fn differences(path: &str, then: &Value, now: &Value, ignored: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => {
            for (name, value) in then.iter().filter(|(name, _)| !ignored.contains(&name.as_str())) {
                let path = format!("{path}/{name}");
                match now.get(name) {
                    Some(current) => found.extend(differences(&path, value, current, ignored)),
                    None => found.push(format!("{path} was {value}, and is gone")),
                }
            }
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            for (position, (row, current)) in then.iter().zip(now).enumerate() {
                found.extend(differences(&format!("{path}/{position}"), row, current, ignored));
            }
        }
        (Value::Array(then), Value::Array(now)) => {
            found.push(format!("{path} had {} rows, and has {}", then.len(), now.len()));
        }
        _ if then == now => {}
        _ => found.push(format!("{path} was {then}, and is {now}")),
    }
    found
}

#[test]
fn a_new_field_passes_and_a_changed_or_lost_one_does_not() {
    use serde_json::json;

    let then = json!({ "rows": [{ "note": null, "events": 1 }], "today": "Monday" });
    let count = |rows: Value| differences("", &then, &json!({ "rows": rows }), &["today"]).len();
    assert_eq!(count(json!([{ "note": null, "events": 1, "new": true }])), 0);
    assert_eq!(count(json!([{ "note": null, "events": 2 }])), 1);
    assert_eq!(count(json!([{ "events": 1 }])), 1);
    assert_eq!(count(json!([])), 1);
}
