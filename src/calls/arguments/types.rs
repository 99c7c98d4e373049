//! Arguments that several tools share, parsed into types that can't be invalid.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use chrono_tz::Tz;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

use super::schema::marks;
use crate::domain::amount::{self, Amount};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::event::Followup;
use crate::domain::opportunity::subject::{Subject, Target};
use crate::domain::place::{self, BadUrl, Place};
use crate::domain::time::{self, Time, When};
use crate::error::{Error, Result};

/// An argument that is sent as a string. Its parser's error reads on from the field's path.
macro_rules! text_argument {
    ($type:ty, $limit:expr, $parse:expr) => {
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $parse(&String::deserialize(deserializer)?).map_err(de::Error::custom)
            }
        }

        impl JsonSchema for $type {
            fn schema_name() -> Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({ "type": "string", "maxLength": $limit })
            }
        }
    };
}

text_argument!(When, 50, When::from_str);
text_argument!(DueTime, 50, DueTime::parse);
text_argument!(Place, 2000, Place::parse);
text_argument!(WebUrl, 2000, WebUrl::parse);

/// A URL that is kept as it was given.
#[derive(Clone, Debug)]
pub struct WebUrl(pub url::Url);

impl WebUrl {
    fn parse(text: &str) -> Result<Self, BadUrl> {
        place::web_url(text).map(Self)
    }
}

/// The time of a follow-up. What is no time is most often a span, such as "3 days".
#[derive(Clone, Copy)]
struct DueTime(When);

impl DueTime {
    fn parse(text: &str) -> Result<Self, String> {
        let number = text.split_whitespace().find_map(|word| word.parse::<u16>().ok());
        let days = number.filter(|_| text.contains("day")).unwrap_or(3);
        let mend = format!(r#"For a number of days from now, send `next_followup: {{"in_days": {days}}}`"#);
        text.parse().map(Self).map_err(|problem| format!("{problem}. {mend}"))
    }
}

/// Receipts hash this text, so it must stay that of the time alone.
impl fmt::Debug for DueTime {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Decimal(#[schemars(with = "f64")] pub Amount);

impl Decimal {
    pub fn days_after(self, time: Time) -> Time {
        time::days_after(time, amount::to_float(self.0))
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct SinceDays(#[schemars(range(min = 1, max = 3650))] u16);

impl SinceDays {
    pub fn before(self, time: Time) -> Time {
        time::days_after(time, -f64::from(self.0))
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[schemars(transform = mark_followup)]
pub struct NextFollowup {
    /// Days from now.
    #[schemars(extend("minimum" = 0, "maximum" = 3650), transform = mark_days)]
    in_days: Option<Decimal>,
    /// ISO 8601. A bare date is 09:00.
    at: Option<DueTime>,
    /// True removes it.
    #[serde(default)]
    clear: bool,
}

/// Other products' words for stages. They are refused, since each means a little more or less than our stage.
pub fn mark_stage(schema: &mut Schema) {
    let mends = [
        (&["new", "lead"][..], "For that, send `discovered`"),
        (&["sent", "messaged"], "For that, send `contacted`"),
        (&["responded", "answered"], "For that, send `replied`"),
        (&["interested", "qualified"], "For that, send `willing_to_talk`"),
        (&["won", "closed_won", "paid", "customer"], "For that, send `converted`"),
        (&["lost", "closed_lost", "not_interested"], "For that, send `dropped`"),
        (
            &["unsubscribed", "unsubscribe", "do_not_contact", "opted_out"],
            "If they asked us to stop, log that with no `stage` and with `do_not_contact: true`",
        ),
    ];
    let by_word = mends.into_iter().flat_map(|(words, mend)| words.iter().map(move |word| (*word, mend)));
    schema.insert(marks::MISTAKES.into(), by_word.collect());
}

pub fn mark_customer(schema: &mut Schema) {
    schema.insert(marks::MAY_BE_A_NUMBER.into(), true.into());
}

fn mark_days(schema: &mut Schema) {
    schema.insert(marks::ZERO_COUNTS_ALONE.into(), true.into());
}

fn mark_followup(schema: &mut Schema) {
    schema.insert(marks::SHORTHAND.into(), "at".into());
    schema.insert(marks::NULL_MEANS.into(), serde_json::json!({ "clear": true }));
}

impl NextFollowup {
    pub fn resolve(&self, zone: Tz, now: Time) -> Result<Followup> {
        match (self.in_days, self.at, self.clear) {
            (Some(days), None, false) => Ok(Followup::At(days.days_after(now))),
            (None, Some(DueTime(at)), false) => Ok(Followup::At(at.resolve(zone))),
            (None, None, _) => Ok(Followup::Clear),
            _ => {
                Err(Error::invalid_request("`next_followup` takes one of `in_days`, `at` and `clear`. Give only one."))
            }
        }
    }

    pub fn sets_a_time(&self) -> bool {
        self.in_days.is_some() || self.at.is_some()
    }
}

/// At most one of the three ways to name an opportunity.
pub fn target(id: Option<&OpportunityId>, url: Option<&Place>, contact: Option<&str>) -> Result<Option<Target>> {
    match (id, url, contact) {
        (None, None, None) => Ok(None),
        (Some(id), None, None) => Ok(Some(Target::Id(id.clone()))),
        (None, Some(place), None) => Ok(Some(Target::Subject(Subject::Place(place.clone())))),
        (None, None, Some(name)) => Ok(Some(Target::Subject(Subject::Contact(name.to_owned())))),
        _ => Err(Error::invalid_request("Give only one of `opportunity_id`, `url` and `contact`.")),
    }
}
