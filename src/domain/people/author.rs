//! Who wrote a post.

use serde::{Deserialize, Serialize};

use super::email;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::subject::Subject;
use crate::domain::place::{Place, channel};
use crate::domain::text::folded;

/// What platforms and agents write where the author is not known. `momo` is everyone's default name on Xiaohongshu.
const NOBODY: [&str; 13] = [
    "deleted",
    "removed",
    "dead",
    "deleted user",
    "ghost",
    "unknown",
    "anonymous",
    "n/a",
    "op",
    "author",
    "momo",
    "匿名用户",
    "已注销",
];

/// The channels on which people are mentioned by their display name, so that `@Anna Smith` is not `@Anna`.
const MENTIONS_BY_NAME: [&str; 7] = ["discord", "facebook", "linkedin", "slack", "wechat", "xiaohongshu", "zhihu"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Author {
    /// The URL of their profile.
    Profile(String),
    /// A name from which no URL can be made, as on Discord or a blog. It means one person only on its `site`.
    Named { site: String, name: String },
    /// An address, in lower case. It is the same person as the contact whose nickname is that address.
    Email(String),
}

/// Each message reads on from the name of the field.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum BadAuthor {
    #[error(
        "is a handle with no platform. Give the profile's URL, or name the platform: with `action.channel` in \
         `log_action`, and with the post's `url` in other tools"
    )]
    NoPlatform,
    #[error("is not the URL of a profile. Give the profile's URL, or a handle such as u/anna or @anna")]
    NotAProfile,
}

impl Author {
    /// `platform` is the post's URL, or else the name of its channel. `[deleted]` and the like give `None`.
    pub fn read(given: &str, platform: Option<&str>) -> Result<Option<Self>, BadAuthor> {
        let text = &as_handle(given, platform);
        let name = without_prefix(text);
        if name.is_empty() || NOBODY.contains(&folded(name.trim_matches(['[', ']', '(', ')'])).as_str()) {
            return Ok(None);
        }
        // A name with a dot may be a handle, as on Bluesky, so only a slash or a lack of a platform makes it a URL.
        if let Ok(place) = Place::parse(text)
            && (name.contains('/') || (platform.is_none() && place.is_profile))
        {
            return Self::at(place).map(Some);
        }
        let platform = own_platform(text).or(platform);
        if let Some(address) = email::addresses_in(given).into_iter().next()
            && platform.is_none_or(|platform| channel::canonical(platform) == email::CHANNEL)
        {
            return Ok(Some(Self::Email(address)));
        }
        let platform = platform.ok_or(BadAuthor::NoPlatform)?;
        if let Some(profile) = Place::profile(platform, text) {
            return Ok(Some(Self::Profile(profile.url)));
        }
        if email::is_only_an_address(name) {
            return Ok(Some(Self::Email(folded(name))));
        }
        let site = match Place::parse(platform) {
            Ok(post) if post.community.as_ref() == Some(&post.host) => post.host,
            Ok(post) => post.channel,
            Err(_) => channel::canonical(platform),
        };
        Ok(Some(Self::Named { site, name: name.to_owned() }))
    }

    /// The author that a post's URL shows.
    pub fn of(post: &Place) -> Option<Self> {
        post.author().map(|profile| Self::Profile(profile.url))
    }

    /// The profile that a contact's nickname spells, as `u/anna` does, or `@anna` on a platform's channel.
    pub fn of_contact(nickname: &str, channel: Option<&str>) -> Option<Self> {
        let channel = channel.filter(|_| nickname.starts_with('@'));
        let author = Self::read(nickname, channel).ok()??;
        let is_a_profile =
            author.profile().is_some_and(|profile| profile.is_profile) || own_platform(nickname).is_some();
        is_a_profile.then_some(author)
    }

    /// Whom a contact's nickname stands for besides itself: the profile that it spells, and the addresses in it.
    pub fn in_nickname(nickname: &str, channel: Option<&str>) -> Vec<Self> {
        if email::is_only_an_address(nickname) {
            return Vec::new();
        }
        let addresses = email::addresses_in(nickname).into_iter().map(Self::Email);
        Self::of_contact(nickname, channel).into_iter().chain(addresses).collect()
    }

    fn at(place: Place) -> Result<Self, BadAuthor> {
        if place.may_be_a_person() {
            return Ok(Self::Profile(place.url));
        }
        Self::of(&place).ok_or(BadAuthor::NotAProfile)
    }

    pub fn profile(&self) -> Option<Place> {
        match self {
            Self::Profile(url) => Place::parse(url).ok(),
            Self::Named { .. } | Self::Email(_) => None,
        }
    }

    pub fn is_email(&self) -> bool {
        matches!(self, Self::Email(_))
    }

    /// The id that their profile has, or would have, as an opportunity.
    pub fn id(&self, salt: &str) -> OpportunityId {
        match (self.profile(), self) {
            (Some(profile), _) => Subject::Place(profile).id(salt),
            (None, Self::Profile(url)) => OpportunityId::new(salt, url, ""),
            (None, Self::Email(address)) => Subject::Contact(address.clone()).id(salt),
            (None, Self::Named { site, name }) => {
                OpportunityId::new(salt, &format!("author\n{site}\n{}", folded(name)), "")
            }
        }
    }

    /// [`Author::id`], and the id under the rules that never change if that is another.
    pub fn ids(&self, salt: &str) -> Vec<OpportunityId> {
        match self.profile() {
            Some(profile) => Subject::Place(profile).ids(salt),
            None => vec![self.id(salt)],
        }
    }

    /// As people write it: `u/anna`, `@anna`.
    pub fn name(&self) -> String {
        match (self.profile(), self) {
            (Some(profile), _) => handle(&profile),
            (None, Self::Profile(name) | Self::Email(name) | Self::Named { name, .. }) => name.clone(),
        }
    }

    /// Text that needs no post to say who they are: a URL, an address, or `Bob Ray (on forum.example)`.
    pub fn in_full(&self) -> String {
        match self {
            Self::Profile(text) | Self::Email(text) => text.clone(),
            Self::Named { site, name } => format!("{name} (on {site})"),
        }
    }

    /// Reads what [`Author::in_full`] writes for a name.
    pub fn of_name_with_site(text: &str) -> Option<Self> {
        let (name, site) = text.strip_suffix(')')?.rsplit_once(" (on ")?;
        Some(Self::Named { site: site.to_owned(), name: name.to_owned() })
    }
}

/// Takes off what comes along when a name is copied from a page, as in `by u/anna\_b (OP)` and `Jane Doe (@jane)`.
/// Discourse writes `@jane Jane Doe`, and RSS `jane@mail.example (Jane Doe)`.
fn as_handle(text: &str, platform: Option<&str>) -> String {
    let text = text.replace('＠', "@").replace('\\', "");
    let text = text.trim();
    let text = text.strip_prefix("by ").unwrap_or(text);
    let text = ["(OP)", "#0"].iter().find_map(|suffix| text.strip_suffix(suffix)).unwrap_or(text).trim();
    let text = Some(without_address(text)).filter(|name| !name.is_empty()).unwrap_or(text);
    let first_word = text.split_once(' ').map(|(word, _)| word).filter(|_| !platform.is_some_and(mentions_by_name));
    let last_word = text.rsplit(' ').next().map(|word| word.trim_matches(['(', ')']));
    let is_handle = |word: &&str| word.len() > 1 && without_prefix(word).len() < word.trim().len();
    let text = first_word.into_iter().chain(last_word).find(is_handle).unwrap_or(text);
    text.strip_prefix("U/").map_or_else(|| text.to_owned(), |name| format!("u/{name}"))
}

fn mentions_by_name(platform: &str) -> bool {
    let channel = Place::parse(platform).map_or_else(|_| channel::canonical(platform), |post| post.channel);
    MENTIONS_BY_NAME.contains(&channel.as_str())
}

/// The name in `jane@mail.example (Jane)` or `Jane <jane@mail.example>`. It is empty if there is only an address.
pub fn without_address(text: &str) -> &str {
    let opens = |c: char| c.is_whitespace() || "(<[（".contains(c);
    let is_edge = |c: char| opens(c) || ")>]）,".contains(c);
    let is_address = |word: &&str| {
        !word.contains('/') && word.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
    };
    let around = text.split(is_edge).find(is_address).and_then(|address| text.split_once(address));
    let Some((before, after)) = around else { return text };
    let before = before.trim_end_matches(opens);
    if before.is_empty() { after.trim_matches(is_edge) } else { before }
}

fn without_prefix(handle: &str) -> &str {
    let handle = handle.trim();
    ["@", "u/", "/u/"].iter().find_map(|prefix| handle.strip_prefix(prefix)).unwrap_or(handle)
}

/// The platform that a handle shows by its form alone.
fn own_platform(handle: &str) -> Option<&'static str> {
    let handle = handle.trim();
    if handle.starts_with("u/") || handle.starts_with("/u/") {
        Some("reddit")
    } else if handle.starts_with('@') && handle.matches('@').count() == 2 {
        Some("mastodon")
    } else {
        handle.ends_with(".bsky.social").then_some("bluesky")
    }
}

fn handle(profile: &Place) -> String {
    let Ok(url) = url::Url::parse(&profile.url) else { return profile.url.clone() };
    let in_query = url.query_pairs().find(|(name, _)| name == "id").map(|(_, id)| id.into_owned());
    let mut segments = url.path().split('/').filter(|segment| !segment.is_empty());
    let in_path = segments.next_back().map(|last| percent_encoding::percent_decode_str(last).decode_utf8_lossy());
    let Some(name) = in_query.or(in_path.map(String::from)) else { return profile.host.clone() };
    match profile.channel.as_str() {
        "reddit" => format!("u/{name}"),
        "x" | "bluesky" | "instagram" => format!("@{name}"),
        _ => name,
    }
}
