//! What a reader makes of a URL.

/// What a URL names. The fields that `Place` also has are explained there.
pub struct Reading {
    pub thread: String,
    pub part: Option<String>,
    pub author_url: Option<String>,
    pub is_profile: bool,
    pub opaque: bool,
    /// False if the site may well run other software. The host is then its channel.
    pub is_certain: bool,
}

impl Reading {
    /// A thread named by words, the first of them the platform or site: `["reddit", "post", id]`.
    pub fn of(words: &[&str]) -> Reading {
        let thread = words.join("/");
        Reading { thread, part: None, author_url: None, is_profile: false, opaque: false, is_certain: true }
    }

    pub fn profile(words: &[&str]) -> Reading {
        Reading { is_profile: true, ..Reading::of(words) }
    }

    pub fn share_link(words: &[&str]) -> Reading {
        Reading { opaque: true, ..Reading::of(words) }
    }

    /// Narrows it to a comment, if there is one. The post's author is not the comment's.
    pub fn part(self, part: Option<impl Into<String>>) -> Reading {
        match part {
            Some(part) => Reading { part: Some(part.into()), author_url: None, ..self },
            None => self,
        }
    }

    /// Adds the profile of the post's author, unless this is a comment on the post.
    pub fn by(self, author_url: impl Into<Option<String>>) -> Reading {
        if self.part.is_some() {
            return self;
        }
        Reading { author_url: author_url.into(), ..self }
    }

    pub fn names_the_same(&self, other: &Reading) -> bool {
        self.thread == other.thread && self.part == other.part
    }
}
