//! Whose turn it is: older posts are asked about less often, and what a run had to leave goes first in the next.

use std::collections::BTreeMap;

use chrono::TimeDelta;
use serde::{Deserialize, Serialize};

use super::post::{OurPost, PostBatch, WATCHED_FOR};
use super::thread::Finding;
use crate::domain::digest::digest;
use crate::domain::time::Time;

const NAME_WIDTH: usize = 6;
/// Runs are only about an hour apart, and one that comes a little early must not put a post off by a whole run.
const SLACK: TimeDelta = TimeDelta::minutes(30);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rota {
    /// By a digest of each post's URL.
    turns: BTreeMap<String, Turn>,
    /// How many posts there are to ask about, with those that have had no turn yet.
    posts: usize,
    /// See [`super::post::Published::unwatchable`].
    unwatchable: usize,
}

/// When a post was last asked about, in seconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Turn {
    Read(i64, Finding),
    /// It is due again at once, but after those that have waited longer.
    Failed(i64),
}

impl Rota {
    /// The batches that are due, or all of them if the run is forced. The one that has waited longest comes first.
    pub fn due(&self, mut batches: Vec<PostBatch>, now: Time, is_forced: bool) -> Vec<PostBatch> {
        batches.retain(|batch| is_forced || batch.posts.iter().any(|post| self.is_due(post, now)));
        batches.sort_by_cached_key(|batch| batch.posts.iter().map(|post| self.asked_at(post)).min());
        batches
    }

    /// `findings` are in the order of the batch's posts.
    pub fn note_read(&mut self, batch: &PostBatch, findings: &[Finding], now: Time) {
        let turns = findings.iter().map(|finding| Turn::Read(now.timestamp(), *finding));
        self.turns.extend(batch.posts.iter().map(name).zip(turns));
    }

    pub fn note_failed(&mut self, batch: &PostBatch, now: Time) {
        self.turns.extend(batch.posts.iter().map(|post| (name(post), Turn::Failed(now.timestamp()))));
    }

    /// Takes stock of what there is to watch, and drops the posts that no longer are.
    pub fn take_stock(&mut self, batches: &[PostBatch], unwatchable: usize) {
        self.posts = batches.iter().map(|batch| batch.posts.len()).sum();
        self.unwatchable = unwatchable;
        let watched = batches.iter().flat_map(|batch| &batch.posts).map(name);
        self.turns = watched.filter_map(|name| self.turns.remove_entry(&name)).collect();
    }

    /// How many of our posts are watched and how many are not, so that a blind spot is not taken for silence.
    pub fn coverage(&self) -> String {
        let count =
            |wanted| self.turns.values().filter(|it| matches!(it, Turn::Read(_, found) if *found == wanted)).count();
        let missing = count(Finding::Missing);
        let someone_elses = count(Finding::SomeoneElses);
        let watched = self.posts.saturating_sub(missing + someone_elses);
        let mut text = format!("It watches {watched} of our posts of the last {} days.", WATCHED_FOR.num_days());
        for (verb, count, why) in [
            ("can't watch", self.unwatchable, "with no `action.url`, or on another site, such as Reddit"),
            ("did not find", missing, "deleted, private or with a wrong `action.url`"),
            ("skips", someone_elses, "where `action.url` seems to be their post, and not our comment on it"),
        ] {
            if count > 0 {
                text += &format!(" It {verb} {count}: {why}.");
            }
        }
        text
    }

    fn is_due(&self, post: &OurPost, now: Time) -> bool {
        match self.turns.get(&name(post)) {
            Some(Turn::Read(at, _)) => now.timestamp() - at >= (pause_at_age(now - post.sent_at) - SLACK).num_seconds(),
            Some(Turn::Failed(_)) | None => true,
        }
    }

    fn asked_at(&self, post: &OurPost) -> Option<i64> {
        self.turns.get(&name(post)).map(|(Turn::Read(at, _) | Turn::Failed(at))| *at)
    }
}

/// Most replies come in a post's first days.
fn pause_at_age(age: TimeDelta) -> TimeDelta {
    TimeDelta::hours(match age.num_days() {
        ..3 => 1,
        3..7 => 3,
        _ => 6,
    })
}

fn name(post: &OurPost) -> String {
    digest(&[&post.place.identity()], NAME_WIDTH)
}
