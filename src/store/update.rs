//! Building an update's expression.

use std::collections::{BTreeMap, HashMap};

use aws_sdk_dynamodb::error::BuildError;
use aws_sdk_dynamodb::types::{self, AttributeValue};

use super::item::{Item, number};
use super::keys::Key;
use crate::domain::amount::{self, Amount};
use crate::domain::format::FORMAT;

/// Names and values reach an expression only through placeholders.
#[derive(Clone, Debug)]
pub struct Update {
    key: Key,
    /// What happens to the attribute at each path.
    operations: BTreeMap<Vec<String>, Operation>,
    conditions: Vec<String>,
    names: HashMap<String, String>,
    values: Item,
}

#[derive(Clone, Debug)]
enum Operation {
    Set(AttributeValue),
    Add(Amount),
    Remove,
}

impl Update {
    /// Makes the item if it is missing.
    pub fn upsert(key: Key) -> Self {
        Self::new(key).set(&["v"], number(FORMAT))
    }

    pub fn existing(key: Key) -> Self {
        Self::new(key).if_present(&["pk"])
    }

    fn new(key: Key) -> Self {
        Self { key, operations: BTreeMap::new(), conditions: Vec::new(), names: HashMap::new(), values: Item::new() }
    }

    pub fn set(self, path: &[&str], value: AttributeValue) -> Self {
        self.then(owned(path), Operation::Set(value))
    }

    pub fn add(self, name: &str, amount: impl Into<Amount>) -> Self {
        self.then(owned(&[name]), Operation::Add(amount.into()))
    }

    pub fn remove(self, path: &[&str]) -> Self {
        self.then(owned(path), Operation::Remove)
    }

    /// An expression may name a path only once, so a second operation on it is combined with the first.
    fn then(mut self, path: Vec<String>, operation: Operation) -> Self {
        let combined = match (self.operations.remove(&path), operation) {
            (Some(Operation::Add(earlier)), Operation::Add(amount)) => Operation::Add(earlier + amount),
            (Some(Operation::Set(earlier)), Operation::Add(amount)) => Operation::Set(sum(Some(&earlier), amount)),
            (Some(Operation::Remove), Operation::Add(amount)) => Operation::Set(number(amount)),
            (_, operation) => operation,
        };
        self.operations.insert(path, combined);
        self
    }

    pub fn key(&self) -> &Key {
        &self.key
    }

    pub fn attribute_count(&self) -> usize {
        self.operations.len()
    }

    /// Whether it has no condition and no nested path. Only then can it follow another, or be applied in memory.
    pub fn is_plain(&self) -> bool {
        self.conditions.is_empty() && self.operations.keys().all(|path| path.len() == 1)
    }

    pub fn followed_by(self, later: Update) -> Self {
        later.operations.into_iter().fold(self, |update, (path, operation)| update.then(path, operation))
    }

    /// The item as DynamoDB would leave it.
    pub fn applied_to(&self, item: Option<Item>) -> Item {
        let mut item = item.unwrap_or_else(|| self.key.attributes());
        for (path, operation) in &self.operations {
            let name = path.concat();
            match operation {
                Operation::Set(value) => item.insert(name, value.clone()),
                Operation::Add(amount) => item.insert(name.clone(), sum(item.get(&name), *amount)),
                Operation::Remove => item.remove(&name),
            };
        }
        item
    }

    pub fn if_present(mut self, path: &[&str]) -> Self {
        let clause = format!("attribute_exists({})", self.path(path));
        self.conditions.push(clause);
        self
    }

    pub fn if_absent(mut self, name: &str) -> Self {
        let clause = format!("attribute_not_exists({})", self.path(&[name]));
        self.conditions.push(clause);
        self
    }

    pub fn if_equal(mut self, name: &str, value: AttributeValue) -> Self {
        let clause = format!("{} = {}", self.path(&[name]), self.value(value));
        self.conditions.push(clause);
        self
    }

    /// Also holds if the attribute is missing.
    pub fn if_at_most(mut self, name: &str, limit: Amount) -> Self {
        let (name, limit) = (self.path(&[name]), self.value(number(limit)));
        self.conditions.push(format!("(attribute_not_exists({name}) OR {name} <= {limit})"));
        self
    }

    fn path(&mut self, path: &[&str]) -> String {
        let placeholder = |name: &&str| {
            let placeholder = format!("#n{}", self.names.len());
            self.names.insert(placeholder.clone(), (*name).to_owned());
            placeholder
        };
        path.iter().map(placeholder).collect::<Vec<_>>().join(".")
    }

    fn value(&mut self, value: AttributeValue) -> String {
        let placeholder = format!(":v{}", self.values.len());
        self.values.insert(placeholder.clone(), value);
        placeholder
    }

    pub fn build(mut self, table: &str) -> Result<types::Update, BuildError> {
        let [mut sets, mut adds, mut removes] = [const { Vec::new() }; 3];
        for (path, operation) in std::mem::take(&mut self.operations) {
            let path = self.path(&path.iter().map(String::as_str).collect::<Vec<_>>());
            match operation {
                Operation::Set(value) => sets.push(format!("{path} = {}", self.value(value))),
                Operation::Add(amount) => adds.push(format!("{path} {}", self.value(number(amount)))),
                Operation::Remove => removes.push(path),
            }
        }
        let clauses = [("SET", sets), ("ADD", adds), ("REMOVE", removes)];
        let clauses = clauses.iter().filter(|(_, parts)| !parts.is_empty());
        let expression: Vec<_> = clauses.map(|(verb, parts)| format!("{verb} {}", parts.join(", "))).collect();
        types::Update::builder()
            .table_name(table)
            .set_key(Some(self.key.attributes()))
            .update_expression(expression.join(" "))
            .set_condition_expression(Some(self.conditions.join(" AND ")).filter(|condition| !condition.is_empty()))
            .set_expression_attribute_names(Some(self.names))
            .set_expression_attribute_values(Some(self.values).filter(|values| !values.is_empty()))
            .build()
    }
}

fn owned(path: &[&str]) -> Vec<String> {
    path.iter().map(|name| (*name).to_owned()).collect()
}

fn sum(stored: Option<&AttributeValue>, added: Amount) -> AttributeValue {
    let stored = stored.and_then(|value| amount::parse(value.as_n().ok()?));
    number(stored.unwrap_or_default() + added)
}
