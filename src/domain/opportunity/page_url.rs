//! An opportunity's URL, which is parsed at most once however often its place or its author is asked for.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::domain::people::author::Author;
use crate::domain::place::Place;

/// It is stored and compared as its text.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PageUrl {
    text: String,
    /// Copies share it, since a call makes several of an opportunity.
    #[serde(skip)]
    parsed: Arc<OnceLock<Option<Box<Parsed>>>>,
}

struct Parsed {
    place: Place,
    author: Option<Author>,
}

impl PageUrl {
    pub fn of(place: &Place) -> Self {
        Self { text: place.url.clone(), parsed: Arc::default() }
    }

    /// `None` if today's rules refuse a URL that older ones took.
    pub fn place(&self) -> Option<&Place> {
        Some(&self.parsed()?.place)
    }

    /// The author that the URL itself shows.
    pub fn author(&self) -> Option<&Author> {
        self.parsed()?.author.as_ref()
    }

    fn parsed(&self) -> Option<&Parsed> {
        let parse = || {
            let place = Place::parse(&self.text).ok()?;
            Some(Box::new(Parsed { author: Author::of(&place), place }))
        };
        self.parsed.get_or_init(parse).as_deref()
    }
}

impl Deref for PageUrl {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl PartialEq for PageUrl {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Display for PageUrl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for PageUrl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.text, f)
    }
}
