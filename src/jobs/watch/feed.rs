//! The watch that reads a feed.

use serde::{Deserialize, Serialize};
use url::Url;

use super::outcome::{Outcome, problem_of};
use crate::domain::time::Time;
use crate::domain::watch::health::{Cause, Problem};
use crate::domain::watch::inbox::KEPT_FOR;
use crate::domain::watch::{SavedPosition, Watch, feed_url};
use crate::jobs::run::Run;
use crate::sources::feed::{self, Feed, Validators};
use crate::sources::{Item, Reason};

const MAX_POSTS: usize = 500;
/// The first run takes this many posts however old they are, which shows the user that the feed works.
const ALWAYS_TAKEN: usize = 10;

#[derive(Default, Serialize, Deserialize)]
struct FeedPosition {
    has_been_read: bool,
    validators: Validators,
    /// Posts that are dated before this are the feed's archive, and never come in.
    not_before: Option<Time>,
}

pub async fn look(run: &Run<'_>, watch: &Watch, url: &str) -> Outcome {
    let now = run.app.now();
    let Some(url) = Url::parse(url).ok().filter(|_| !feed_url::is_redacted(url)) else {
        let message = "The export left out the secret in this feed's address. Add the watch again with all of it.";
        return Outcome::failed(watch, Problem::new(Cause::Source(Reason::NotConfigured), message));
    };
    if let Some(pause) = watch.problems.iter().find(|problem| problem.retry_at.is_some_and(|until| until > now)) {
        return Outcome::failed(watch, pause.clone());
    }
    let mut position: FeedPosition = watch.position.read();
    let Feed { mut posts, validators } = match feed::fetch(&run.app.outbound, &url, &position.validators, now).await {
        Ok(Some(feed)) => feed,
        Ok(None) => return Outcome { posts: Vec::new(), problems: Vec::new(), position: watch.position.clone() },
        Err(failure) => return Outcome::failed(watch, problem_of(failure, now)),
    };
    if !position.has_been_read {
        position.not_before = end_of_archive(&posts, now);
    }
    posts.retain(|post| post.posted_at.is_none() || post.posted_at >= position.not_before);

    let mut problems = Vec::new();
    if posts.len() > MAX_POSTS {
        let message = format!(
            "The results were cut: the feed lists {} posts, and only the newest {MAX_POSTS} were read. If that lasts, \
             use a narrower feed.",
            posts.len()
        );
        problems.push(Problem::new(Cause::TooManyResults, message));
        posts.truncate(MAX_POSTS);
    }
    Outcome {
        posts,
        problems,
        position: SavedPosition::of(&FeedPosition { has_been_read: true, validators, ..position }),
    }
}

/// The date before which posts are too old to come in. It is `None` if the feed is so short that all of it is taken.
/// `posts` are the newest first.
fn end_of_archive(posts: &[Item], now: Time) -> Option<Time> {
    let last_always_taken = posts.iter().filter_map(|post| post.posted_at).nth(ALWAYS_TAKEN - 1)?;
    Some(last_always_taken.min(now - KEPT_FOR))
}
