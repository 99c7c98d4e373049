//! Building an update's expression.

use std::collections::HashMap;

use aws_sdk_dynamodb::error::BuildError;
use aws_sdk_dynamodb::types::{self, AttributeValue};

use super::item::{Item, number};
use super::keys::Key;
use crate::domain::amount::Amount;
use crate::domain::format::FORMAT;

/// Names and values reach an expression only through placeholders.
#[derive(Clone, Debug)]
pub struct Update {
    key: Key,
    sets: Vec<String>,
    adds: Vec<String>,
    removes: Vec<String>,
    conditions: Vec<String>,
    names: HashMap<String, String>,
    values: Item,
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
        let (sets, adds, removes, conditions, names, values) = Default::default();
        Self { key, sets, adds, removes, conditions, names, values }
    }

    pub fn set(mut self, path: &[&str], value: AttributeValue) -> Self {
        let clause = format!("{} = {}", self.path(path), self.value(value));
        self.sets.push(clause);
        self
    }

    pub fn add(mut self, name: &str, amount: impl Into<Amount>) -> Self {
        let clause = format!("{} {}", self.path(&[name]), self.value(number(amount.into())));
        self.adds.push(clause);
        self
    }

    pub fn remove(mut self, path: &[&str]) -> Self {
        let clause = self.path(path);
        self.removes.push(clause);
        self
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

    pub fn build(self, table: &str) -> Result<types::Update, BuildError> {
        let clauses = [("SET", &self.sets), ("ADD", &self.adds), ("REMOVE", &self.removes)];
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
