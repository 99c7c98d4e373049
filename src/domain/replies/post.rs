//! The posts of ours whose replies can be looked for, and how they are grouped into requests.

use std::collections::BTreeMap;

use chrono::TimeDelta;

use super::own_post::OwnPost;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::event::{Action, Event};
use crate::domain::opportunity::stage::Stage;
use crate::domain::place::Place;
use crate::domain::time::Time;
use crate::domain::watch::Signal;

/// How long after an action its `action.url` is looked at.
pub const WATCHED_FOR: TimeDelta = TimeDelta::days(14);
/// Stack Exchange takes 100 ids in a request. Fewer keep their comments within a few pages.
const MAX_IN_BATCH: usize = 50;

/// What one look at a source covers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Venue {
    HackernewsItem(u64),
    BlueskyPost {
        account: String,
        key: String,
    },
    /// An issue or a pull request. `repository` is `owner/name`.
    GithubIssue {
        repository: String,
        number: u64,
    },
    /// By its host. One request takes many posts of one site.
    StackexchangeSite(String),
}

/// A post or a comment within its venue. Each variant is a series of numbers of its own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EntryId {
    /// The item, post or issue that the venue names.
    Top,
    Comment(u64),
    /// A comment on a line of a pull request.
    Line(u64),
    Review(u64),
    /// A Stack Exchange question or answer.
    Post(u64),
    /// A Bluesky post.
    Uri(String),
}

/// Something that we published, as an action tells of it.
#[derive(Clone, Debug, PartialEq)]
pub struct OurPost {
    pub venue: Venue,
    pub entry: EntryId,
    pub place: Place,
    /// The opportunity that the action was logged on. It may have been merged into another since.
    pub opportunity: Option<OpportunityId>,
    pub sent_at: Time,
    /// Set if the action gives the URL of the opportunity itself, which may be somebody else's post.
    pub own_post: Option<OwnPost>,
}

/// What we have published lately.
#[derive(Debug, Default)]
pub struct Published {
    pub posts: Vec<OurPost>,
    /// How many actions of ours have no `action.url`, or one on a site that can't be asked.
    pub unwatchable: usize,
    /// There were more actions than were read, so older posts may be missing.
    pub is_cut: bool,
}

/// Posts that are asked about together.
#[derive(Clone, Debug, PartialEq)]
pub struct PostBatch {
    pub venue: Venue,
    pub posts: Vec<OurPost>,
}

impl OurPost {
    /// `None` unless the action has a URL whose replies a source can tell.
    fn of(event: &Event, action: &Action, sent_at: Time, salt: &str) -> Option<Self> {
        let place = Place::parse(action.url.as_deref()?).ok()?;
        let (venue, entry) = locate(&place)?;
        let opportunity = event.id.opportunity();
        let own_id = OpportunityId::new(salt, &place.thread, place.part.as_deref().unwrap_or_default());
        let is_own_post = opportunity.as_ref() == Some(&own_id);
        let own_post = is_own_post.then(|| OwnPost { kind: action.kind.to_lowercase(), sent_at, author: None });
        Some(Self { venue, entry, place, opportunity, sent_at, own_post })
    }

    /// Whether it turns out not to be ours, by what its site says of it.
    pub fn is_someone_elses(&self, writer: &str, written_at: Time, opens_thread: bool) -> bool {
        self.own_post.as_ref().is_some_and(|own_post| own_post.is_someone_elses(writer, written_at, opens_thread))
    }
}

impl Published {
    /// Adds the event's post, if the event is an action of ours at or after `since`.
    pub fn add(&mut self, event: &Event, since: Time, salt: &str) {
        let Some(action) = event.action().filter(|action| action.is_ours() && !event.undone) else { return };
        let sent_at = action.occurred_at.min(event.at);
        // With no direction, the URL beside these stages is most likely that of their answer.
        let is_theirs =
            action.direction.is_none() && matches!(action.stage, Some(Stage::Replied | Stage::WillingToTalk));
        if is_theirs || sent_at < since {
            return;
        }
        match OurPost::of(event, action, sent_at, salt) {
            Some(post) => self.posts.push(post),
            None => self.unwatchable += 1,
        }
    }
}

impl PostBatch {
    /// A post that several actions name is taken once, with the opportunity of the earliest and the date of the latest.
    pub fn group(mut posts: Vec<OurPost>) -> Vec<Self> {
        posts.sort_by_key(|post| (post.opportunity.is_none(), post.sent_at));
        let mut by_venue: BTreeMap<Venue, Vec<OurPost>> = BTreeMap::new();
        for post in posts {
            let known = by_venue.entry(post.venue.clone()).or_default();
            match known.iter().position(|other| other.entry == post.entry) {
                Some(first) => known[first].sent_at = known[first].sent_at.max(post.sent_at),
                None => known.push(post),
            }
        }
        let mut batches = Vec::new();
        for (venue, posts) in by_venue {
            batches
                .extend(posts.chunks(MAX_IN_BATCH).map(|posts| Self { venue: venue.clone(), posts: posts.to_vec() }));
        }
        batches
    }

    pub fn has(&self, entry: &EntryId) -> bool {
        self.posts.iter().any(|post| post.entry == *entry)
    }
}

impl Venue {
    pub fn source(&self) -> Signal {
        match self {
            Self::HackernewsItem(_) => Signal::Hackernews,
            Self::BlueskyPost { .. } => Signal::Bluesky,
            Self::GithubIssue { .. } => Signal::Github,
            Self::StackexchangeSite(_) => Signal::Stackexchange,
        }
    }
}

/// Reads the place's identity, so that every spelling of a URL leads to the same post.
fn locate(place: &Place) -> Option<(Venue, EntryId)> {
    let words: Vec<_> = place.thread.split('/').collect();
    match (place.channel.as_str(), &words[..]) {
        ("hackernews", ["hackernews", "item", id]) => Some((Venue::HackernewsItem(id.parse().ok()?), EntryId::Top)),
        ("bluesky", ["bluesky", account, "post", key]) if is_plain_name(account) && is_plain_name(key) => {
            Some((Venue::BlueskyPost { account: (*account).into(), key: (*key).into() }, EntryId::Top))
        }
        ("github", ["github", owner, name, "issues", number]) if is_plain_name(owner) && is_plain_name(name) => {
            let venue = Venue::GithubIssue { repository: format!("{owner}/{name}"), number: number.parse().ok()? };
            Some((venue, github_entry(place.part.as_deref())?))
        }
        ("stackexchange", ["stackexchange", host, kind, id]) => {
            // The API refuses a whole request for one id that has more than 31 bits.
            let id = id.parse::<i32>().ok()?.try_into().ok()?;
            let entry = match *kind {
                "post" => EntryId::Post(id),
                "comment" => EntryId::Comment(id),
                _ => return None,
            };
            Some((Venue::StackexchangeSite((*host).into()), entry))
        }
        _ => None,
    }
}

fn github_entry(part: Option<&str>) -> Option<EntryId> {
    let Some(part) = part else { return Some(EntryId::Top) };
    let (series, id) = part.split_once('/')?;
    let id = id.parse().ok()?;
    match series {
        "comment" => Some(EntryId::Comment(id)),
        "line" => Some(EntryId::Line(id)),
        "review" => Some(EntryId::Review(id)),
        _ => None,
    }
}

/// Whether it can be one segment of a URL's path, as it stands.
pub fn is_plain_name(text: &str) -> bool {
    !text.trim_matches('.').is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-_:~".contains(c))
}
