//! What a user can say about a sheet, to correct how it is read.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::domain::opportunity::stage::Stage;
use crate::domain::text::same_word;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// How to read `01/02/2027`. Without it, each column has to show its own order.
    pub order: Option<DateOrder>,
    /// The field of the column under each heading.
    pub columns: BTreeMap<String, Field>,
    /// The meaning of each word in a column of stages.
    pub stages: BTreeMap<String, Status>,
    /// The encoding of a text file, such as `gbk`. Without it, text is UTF-8.
    pub encoding: Option<String>,
    /// The names of the workbook's tabs that are left out.
    pub skipped_tabs: BTreeSet<String>,
}

impl Choices {
    /// Replaces an earlier choice for any spelling of the heading.
    pub fn choose_column(&mut self, heading: &str, field: Field) {
        self.columns.retain(|earlier, _| !same_word(earlier, heading));
        self.columns.insert(heading.to_owned(), field);
    }

    /// Replaces an earlier choice for any spelling of the word.
    pub fn choose_stage(&mut self, word: &str, status: Status) {
        self.stages.retain(|earlier, _| !same_word(earlier, word));
        self.stages.insert(word.to_owned(), status);
    }
}

/// Which of the first two numbers of `01/02/2027` is the day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    /// The post or page that the row is about.
    Url,
    /// The person's own page.
    Profile,
    /// A site that colleagues may share. It is the row's URL only if there is no better one.
    Website,
    /// Any other address. It is the row's URL only if it is a LinkedIn profile.
    OtherUrl,
    Name,
    FirstName,
    MiddleName,
    LastName,
    /// Such as "Jr.".
    NameSuffix,
    Title,
    Stage,
    /// Yes or no.
    DoNotContact,
    /// A mailing list's status, of which only "Unsubscribed" and its like mean anything here.
    Subscription,
    Channel,
    LastContact,
    Followup,
    Note,
    Email,
    Phone,
    Company,
    /// The person's id in another product, or their handle there.
    Id,
    JobTitle,
    /// Goes into the note as `Heading: value`.
    Other,
    Ignore,
}

impl Field {
    pub const NAMES: [(Field, &str); 24] = [
        (Self::Url, "url"),
        (Self::Profile, "profile"),
        (Self::Website, "website"),
        (Self::OtherUrl, "other_url"),
        (Self::Name, "name"),
        (Self::FirstName, "first_name"),
        (Self::MiddleName, "middle_name"),
        (Self::LastName, "last_name"),
        (Self::NameSuffix, "name_suffix"),
        (Self::Title, "title"),
        (Self::Stage, "stage"),
        (Self::DoNotContact, "do_not_contact"),
        (Self::Subscription, "subscription"),
        (Self::Channel, "channel"),
        (Self::LastContact, "last_contact"),
        (Self::Followup, "followup"),
        (Self::Note, "note"),
        (Self::Email, "email"),
        (Self::Phone, "phone"),
        (Self::Company, "company"),
        (Self::Id, "id"),
        (Self::JobTitle, "job_title"),
        (Self::Other, "other"),
        (Self::Ignore, "ignore"),
    ];

    /// The names that the tools have for some of the fields.
    const ALIASES: [(Field, &str); 4] = [
        (Self::Name, "contact"),
        (Self::Followup, "next_followup"),
        (Self::Followup, "next_followup_at"),
        (Self::LastContact, "last_action_at"),
    ];
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (_, name) = Self::NAMES.iter().find(|(field, _)| field == self).ok_or(fmt::Error)?;
        f.write_str(name)
    }
}

impl FromStr for Field {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match Self::NAMES.iter().chain(&Self::ALIASES).find(|(_, name)| same_word(name, text)) {
            Some((field, _)) => Ok(*field),
            None => Err(format!("the field must be one of {}", Self::NAMES.map(|(_, name)| name).join(", "))),
        }
    }
}

/// What a word in a column of stages means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    DoNotContact,
    /// The word says nothing about the stage, and goes into the note.
    #[serde(rename = "none")]
    NoStage,
    #[serde(untagged)]
    Stage(Stage),
}

impl Status {
    pub fn all() -> Vec<Self> {
        Stage::ALL.map(Self::Stage).into_iter().chain([Self::DoNotContact, Self::NoStage]).collect()
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::DoNotContact => f.write_str("do_not_contact"),
            Self::NoStage => f.write_str("none"),
            Self::Stage(stage) => stage.fmt(f),
        }
    }
}

impl FromStr for Status {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let all = Self::all();
        let names: Vec<_> = all.iter().map(Self::to_string).collect();
        match names.iter().position(|name| same_word(name, text)) {
            Some(index) => Ok(all[index]),
            None => Err(format!("the stage must be one of {}", names.join(", "))),
        }
    }
}
