//! An action whose URL is its opportunity's own post. Either we opened that thread, or the agent gave the thread's URL
//! in the place of our comment's. Taking the second for the first would make every comment there a reply to us.

use chrono::TimeDelta;

use crate::domain::time::Time;

const KINDS_THAT_OPEN: [&str; 7] = ["post", "story", "submission", "launch", "question", "issue", "thread"];
const KINDS_THAT_ANSWER: [&str; 3] = ["comment", "reply", "answer"];
/// A post that is this much older than our action was not written by it.
const LOGGED_WITHIN: TimeDelta = TimeDelta::minutes(90);

/// What our records say of such a post.
#[derive(Clone, Debug, PartialEq)]
pub struct OwnPost {
    /// The action's kind, in lower case.
    pub kind: String,
    pub sent_at: Time,
    /// The name of the author that was given for the opportunity, who is as a rule the one we came to talk to.
    pub author: Option<String>,
}

impl OwnPost {
    /// Whether someone else wrote the post, judged by the writer and the date that its site gives.
    pub fn is_someone_elses(&self, writer: &str, written_at: Time, opens_thread: bool) -> bool {
        let is_writer = |name: &str| name.trim_start_matches('@').eq_ignore_ascii_case(writer.trim_start_matches('@'));
        let is_by_author = self.author.as_deref().is_some_and(|name| opens_thread || is_writer(name));
        let predates_us = self.sent_at - written_at > LOGGED_WITHIN;
        if KINDS_THAT_OPEN.contains(&self.kind.as_str()) {
            // A post of ours may be logged late, or with ourselves as its author. Both at once is unlikely.
            return is_by_author && predates_us;
        }
        is_by_author || predates_us || (opens_thread && KINDS_THAT_ANSWER.contains(&self.kind.as_str()))
    }
}
