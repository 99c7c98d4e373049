//! Turns whatever has one reading into the form that the schema states, and refuses the rest by its path.

use serde_json::{Map, Value};

use super::blanks::{self, is_blank, to_amount};
use super::schema::marks;
use super::suggest;
use crate::domain::amount::{self, Amount};
use crate::domain::text::same_word;
use crate::error::{Error, Result};

type Fields = Map<String, Value>;

pub fn arguments(schema: &Value, mut given: Fields) -> Result<Fields> {
    let whole = Field::whole(schema);
    blanks::drop_client_keys(schema, &mut given);
    whole.refuse_unknown(&given)?;
    whole.fields(given)
}

/// One argument that came by itself, as in a header. `None` if it is a blank.
pub fn argument(schema: &Value, name: &str, given: Value) -> Result<Option<Value>> {
    Field::whole(schema).property(name).clean(given)
}

/// One place in the arguments, with its part of the schema.
struct Field<'a> {
    rule: &'a Value,
    /// Like `actions[3].stage`.
    path: String,
    /// No call can leave it out, so what it holds is never a filler: a search for "null" is a search.
    is_required: bool,
    /// Where to look for a key that was probably meant: the whole arguments, or the array's item that this is in.
    scope: &'a Value,
    scope_path: String,
}

impl<'a> Field<'a> {
    fn whole(schema: &'a Value) -> Self {
        Self { rule: schema, path: String::new(), is_required: true, scope: schema, scope_path: String::new() }
    }

    fn property(&self, name: &str) -> Self {
        Self {
            rule: &self.rule["properties"][name],
            path: suggest::join(&self.path, name),
            is_required: self.is_required && self.required_names().any(|required| required == name),
            scope: self.scope,
            scope_path: self.scope_path.clone(),
        }
    }

    fn item(&self, index: usize) -> Self {
        let rule = &self.rule["items"];
        let path = format!("{}[{index}]", self.path);
        Self { rule, path: path.clone(), is_required: self.is_required, scope: rule, scope_path: path }
    }

    fn required_names(&self) -> impl Iterator<Item = &'a str> {
        self.rule["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
    }

    /// `None` if the value is a blank.
    fn clean(&self, given: Value) -> Result<Option<Value>> {
        let rule = self.rule;
        let given = match given {
            Value::String(text) => Value::String(text.trim().to_owned()),
            // A 0 is a client's filler, and as a customer it would make all buyers one.
            zero if zero == 0 && rule[marks::MAY_BE_A_NUMBER] == true => return Ok(None),
            Value::Number(number) if self.may_be_a_row_id() && !number.is_f64() => number.to_string().into(),
            other => other,
        };
        // An object may come as JSON in a string, and so may its null.
        if given.is_null() || (given == "null" && rule["type"] == "object") {
            return Ok(rule.get(marks::NULL_MEANS).cloned());
        }
        if self.is_filler(&given) {
            return Ok(None);
        }
        let cleaned = match rule["type"].as_str() {
            Some("object") => return self.object(given),
            Some("array") => return self.array(given),
            Some("boolean") => boolean(&given),
            Some("string") => string(rule, given).map(Some),
            _ => number(rule, &given).map(Some),
        };
        cleaned.map_err(|problem| Error::invalid_input(&self.path, problem))
    }

    /// Elsewhere a number in place of text is a mistake.
    fn may_be_a_row_id(&self) -> bool {
        self.path == super::KEY || self.rule[marks::MAY_BE_A_NUMBER] == true
    }

    fn is_filler(&self, given: &Value) -> bool {
        match given {
            Value::String(text) if text.is_empty() => true,
            Value::String(text) if blanks::is_word_for_nothing(self.rule, text) => !self.is_required,
            Value::Bool(false) => self.rule["type"] == "object",
            Value::Array(items) => items.is_empty(),
            Value::Object(_) => self.rule["type"] == "string" && is_blank(self.rule, given),
            _ => !self.is_required && blanks::is_filler_zero(self.rule, given),
        }
    }

    fn object(&self, given: Value) -> Result<Option<Value>> {
        let mut given = match (given, self.rule[marks::SHORTHAND].as_str()) {
            (Value::Object(given), _) => given,
            (Value::String(text), _) if let Ok(Value::Object(inner)) = serde_json::from_str(&text) => inner,
            (text @ Value::String(_), Some(name)) => Fields::from_iter([(name.to_owned(), text)]),
            _ => {
                let problem = format!("must be an object with {}", suggest::keys_of(self.rule));
                return Err(Error::invalid_input(&self.path, problem));
            }
        };
        self.refuse_unknown(&given)?;
        blanks::drop_accompanied_zeros(self.rule, &mut given);
        if !self.is_required && given.iter().all(|(name, value)| is_blank(&self.rule["properties"][name], value)) {
            return Ok(None);
        }
        let cleaned = self.fields(given)?;
        Ok((!cleaned.is_empty()).then(|| cleaned.into()))
    }

    fn refuse_unknown(&self, given: &Fields) -> Result<()> {
        match given.keys().find(|name| self.rule["properties"].get(name).is_none()) {
            Some(name) => Err(suggest::unknown_key(self.scope, &self.scope_path, self.rule, &self.path, name)),
            None => Ok(()),
        }
    }

    fn fields(&self, given: Fields) -> Result<Fields> {
        let mut cleaned = Fields::new();
        for (name, value) in given {
            if let Some(value) = self.property(&name).clean(value)? {
                cleaned.insert(name, value);
            }
        }
        match self.required_names().find(|name| !cleaned.contains_key(*name)) {
            Some(name) => Err(self.property(name).missing()),
            None => Ok(cleaned),
        }
    }

    /// Names the innermost field that is needed: `action.summary`, not `action`.
    fn missing(&self) -> Error {
        if let Some(inner) = self.required_names().next() {
            return self.property(inner).missing();
        }
        let description = self.rule["description"].as_str().unwrap_or("Give it a value").trim_end_matches('.');
        Error::invalid_input(&self.path, format!("is required, and can't be blank. {description}"))
    }

    fn array(&self, given: Value) -> Result<Option<Value>> {
        let holds_objects = self.rule["items"]["type"] == "object";
        let items = match given {
            Value::Array(items) => items,
            Value::String(text) if let Ok(items) = serde_json::from_str(&text) => items,
            // A comma parts words, but it can be part of a URL.
            Value::String(text) if !holds_objects && !text.contains('/') => text.split(',').map(Value::from).collect(),
            one @ (Value::String(_) | Value::Object(_)) => vec![one],
            _ => return Err(Error::invalid_input(&self.path, "must be an array")),
        };
        if let Some(limit) = self.rule["maxItems"].as_u64()
            && items.len() as u64 > limit
        {
            let problem = format!("has {} items, and the limit is {limit}. Send the rest in another call", items.len());
            return Err(Error::invalid_input(&self.path, problem));
        }
        if !self.is_required && items.iter().all(|item| is_blank(&self.rule["items"], item)) {
            return Ok(None);
        }
        let mut cleaned = Vec::new();
        for (index, given) in items.into_iter().enumerate() {
            let item = self.item(index);
            match item.clean(given)? {
                Some(value) => cleaned.push(value),
                // Results answer objects by their position, so none may drop out.
                None if holds_objects => return Err(item.missing()),
                None => {}
            }
        }
        Ok((!cleaned.is_empty()).then(|| cleaned.into()))
    }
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
        if let Some(chosen) = choices().find(|choice| same_word(choice, &text)).or(marked(rule, marks::SYNONYMS, &text))
        {
            return Ok(chosen.into());
        }
        let mend = marked(rule, marks::MISTAKES, &text).map(|mend| format!(". {mend}")).unwrap_or_default();
        return Err(format!("must be one of {}{mend}", choices().collect::<Vec<_>>().join(", ")));
    }
    let length = text.chars().count() as u64;
    match rule["maxLength"].as_u64() {
        Some(limit) if length > limit => Err(format!("has {length} characters, and the limit is {limit}. Shorten it")),
        _ => Ok(text.into()),
    }
}

/// What one of the rule's marks has for this word.
fn marked<'a>(rule: &'a Value, mark: &str, word: &str) -> Option<&'a str> {
    rule[mark].as_object()?.iter().find(|(known, _)| same_word(known, word))?.1.as_str()
}

/// Any other number than an integer is passed on as text, which keeps it exact.
fn number(rule: &Value, given: &Value) -> Result<Value, String> {
    let is_whole = rule["type"] == "integer";
    let (low, high) = (&rule["minimum"], &rule["maximum"]);
    let is_in_range = |number: &Amount| to_amount(low) <= Some(*number) && Some(*number) <= to_amount(high);
    match to_amount(given).filter(is_in_range) {
        Some(number) if !is_whole => Ok(number.to_string().into()),
        Some(number) if number.is_integer() => Ok(amount::to_json(number).into()),
        _ => match rule[marks::HOW_TO_WRITE].as_str() {
            Some(how) if to_amount(given).is_none() => Err(format!("must be a number. {how}")),
            _ => Err(format!("must be a {}number from {low} to {high}", if is_whole { "whole " } else { "" })),
        },
    }
}
