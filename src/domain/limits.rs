//! Text with a limit on its length, which arguments, sheets and forms all take from here.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

pub type Title = Text<200>;
/// A note, a summary or the evidence for an outcome.
pub type Note = Text<2000>;
pub type Nickname = Text<100>;
pub type AuthorName = Text<200>;
pub type Topic = Text<100>;
pub type Variant = Text<50>;
pub type ChannelName = Text<100>;
pub type IdempotencyKey = Text<100>;
pub type OutcomeType = Text<60>;
pub type CustomerId = Text<100>;
pub type Unit = Text<20>;

/// An argument's schema states the limit, and arguments are checked against their schema before they are read.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Text<const MAX: usize>(String);

impl<const MAX: usize> Text<MAX> {
    /// In characters.
    pub const LIMIT: usize = MAX;

    /// For a text of our own making, which is known to be within the limit.
    pub fn made(text: String) -> Self {
        Self(text)
    }
}

impl<const MAX: usize> std::ops::Deref for Text<MAX> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<const MAX: usize> JsonSchema for Text<MAX> {
    fn schema_name() -> Cow<'static, str> {
        format!("Text{MAX}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "maxLength": MAX })
    }
}

/// An optional argument's text, as records hold it.
pub fn owned<const MAX: usize>(text: &Option<Text<MAX>>) -> Option<String> {
    text.as_deref().map(str::to_owned)
}
