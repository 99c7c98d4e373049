//! The key that a caller probably meant.

use serde_json::Value;

use crate::domain::text::excerpt;
use crate::error::Error;

const MIN_LIKENESS: f64 = 0.6;
/// Keys that callers guess, each with one of ours that means the same and is spelled nothing like it.
const GUESSES: [(&str, &str); 12] = [
    ("amount", "value"),
    ("community", "channel"),
    ("currency", "unit"),
    ("date", "occurred_at"),
    ("days", "since"),
    ("from", "since"),
    ("group_by", "by"),
    ("id", "action_id"),
    ("id", "opportunity_id"),
    ("search", "query"),
    ("status", "stage"),
    ("to", "until"),
];
/// A guess loses only to a key that is spelled almost the same.
const GUESS_LIKENESS: f64 = 0.9;

/// The refusal of the key `name` in the object at `parent`, whose schema is `rule`. The key that was meant may be
/// anywhere in `scope`, the schema of the object at `scope_path`.
pub fn unknown_key(scope: &Value, scope_path: &str, rule: &Value, parent: &str, name: &str) -> Error {
    let name = excerpt(name, 60);
    let score = |known: &str| {
        let (known_parent, known_name) = known.rsplit_once('.').unwrap_or(("", known));
        let at_same_depth = if known_parent == parent { 0.01 } else { 0.0 };
        let within_scope = &known[scope_path.len()..];
        (likeness(&name, known_name) + at_same_depth).max(likeness(&name, within_scope))
    };
    let known = paths(scope).into_iter().map(|path| join(scope_path, &path));
    let best = known.map(|known| (score(&known), known)).max_by(|a, b| a.0.total_cmp(&b.0));
    let mend = match best.filter(|(score, _)| *score >= MIN_LIKENESS) {
        Some((_, meant)) => format!("did you mean `{meant}`? The keys here are"),
        None => "the keys here are".to_owned(),
    };
    Error::invalid_input(&join(parent, &name), format!("is not an argument: {mend} {}", keys_of(rule)))
}

pub fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

pub fn keys_of(rule: &Value) -> String {
    properties(rule).map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ")
}

fn properties(rule: &Value) -> impl Iterator<Item = (&String, &Value)> {
    rule["properties"].as_object().into_iter().flatten()
}

fn paths(rule: &Value) -> Vec<String> {
    let with_inner = |(name, inner): (&String, &Value)| {
        paths(inner).iter().map(|path| format!("{name}.{path}")).chain([name.clone()]).collect::<Vec<_>>()
    };
    properties(rule).flat_map(with_inner).collect()
}

/// From 0 to 1, whatever the case and the separators. A name that is part of the other is fairly like it.
fn likeness(a: &str, b: &str) -> f64 {
    if GUESSES.contains(&(a, b)) {
        return GUESS_LIKENESS;
    }
    let [a, b] = [a, b].map(|name| name.to_lowercase().replace(['_', '-', '.', ' '], ""));
    let is_part = a.len().min(b.len()) >= 3 && (a.contains(&b) || b.contains(&a));
    let closeness = strsim::normalized_damerau_levenshtein(&a, &b);
    if is_part { closeness.max(MIN_LIKENESS + closeness / 10.0) } else { closeness }
}
