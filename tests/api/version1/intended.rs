//! The one place that says where today's answers are meant to differ from version 1's.

use serde_json::{Value, json};

/// These pairs are two spellings of one post, so the upgrade merges the first into the second.
pub const MERGED: [(&str, &str); 2] =
    [("opp_mkfcGyKKfucoMKWsV", "opp_YQ8sLueuA9PzvMdeb"), ("opp_m3eGEM5KTyql9z9q8", "opp_jDSo0JdTUMkzzklRP")];

/// The first was merged twice over. Version 1 showed its actions under the alias between the two.
const TWICE_MERGED: (&str, &str) = ("opp_lbfYBNKymKTmEcHuu", "opp_5FKR36rXgKmHDsf48");

const FORGOTTEN: &str = "opp_ruSNJeagAZGipTRNw";

const RENAMED_CHANNELS: [(&str, &str); 7] = [
    ("t.me", "telegram"),
    ("threads.com", "threads"),
    ("threads.net", "threads"),
    ("tiktok.com", "tiktok"),
    ("instagram.com", "instagram"),
    ("indie hackers", "indiehackers"),
    ("toot.example", "mastodon"),
];

/// Takes version 1's answer to a call and today's. Returns what is expected today, and what to compare with it.
pub fn comparable(tool: &str, mut then: Value, mut now: Value) -> (Value, Value) {
    // A test of their own looks at the merged pairs.
    if tool == "get_opportunity" && is_merged(&then["opportunity"]) {
        return (json!(true), json!(is_merged(&now["opportunity"])));
    }
    for answer in [&mut then, &mut now] {
        for list in ["opportunities", "upcoming"] {
            if let Some(Value::Array(rows)) = answer.get_mut(list) {
                rows.retain(|row| !is_merged(row));
            }
        }
    }
    if tool == "get_briefing" && then["channels"].to_string().contains("threads.com") {
        // Each pair counted twice, and one of the two was at `contacted`.
        then["funnel"]["contacted"] = (then["funnel"]["contacted"].as_u64().unwrap() - MERGED.len() as u64).into();
        then["channels"].as_array_mut().unwrap().retain(|row| row["channel"] != "threads.com");
    }
    visit_objects(&mut then, &mut |object| bring_up_to_date(tool, object));
    for answer in [&mut then, &mut now] {
        if let Some(Value::Array(channels)) = answer.get_mut("channels") {
            channels.sort_by_key(|row| row["channel"].to_string());
        }
    }
    (then, now)
}

fn is_merged(opportunity: &Value) -> bool {
    MERGED.iter().any(|(from, into)| opportunity["id"] == *from || opportunity["id"] == *into)
}

fn bring_up_to_date(tool: &str, object: &mut Value) {
    // The two videos are one, and it got a reply.
    if tool == "get_briefing" && object["channel"] == "tiktok.com" && object.get("contacted").is_some() {
        *object = json!({ "channel": "tiktok", "contacted": 1, "replied": 1, "clicks": 0, "outcomes": 0 });
    }
    if let Some((_, name)) = RENAMED_CHANNELS.iter().find(|(old, _)| object["channel"] == *old) {
        object["channel"] = json!(name);
    }
    if tool == "list_actions"
        && let Some((_, root)) = MERGED.iter().chain([&TWICE_MERGED]).find(|(id, _)| object["opportunity_id"] == *id)
    {
        object["opportunity_id"] = json!(root);
    }
    // A link loses what it said about someone who was forgotten.
    if object.get("code").is_some() && object["opportunity_id"] == FORGOTTEN {
        object["opportunity_id"] = Value::Null;
        object["title"] = Value::Null;
    }
    // A pace that is still needed no longer rounds to nothing.
    if object["status"] == "running" && object["pace_needed"].as_f64() == Some(0.0) {
        object["pace_needed"] = json!(0.001);
    }
}

fn visit_objects(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    if value.is_object() {
        visit(value);
    }
    match value {
        Value::Object(fields) => fields.values_mut().for_each(|field| visit_objects(field, visit)),
        Value::Array(rows) => rows.iter_mut().for_each(|row| visit_objects(row, visit)),
        _ => {}
    }
}
