//! How each channel does, and how sure one can be of that.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::{Counter, Figures, OTHER};
use crate::domain::amount::{self, rounded};
use crate::domain::link::LinkTally;
use crate::domain::opportunity::stage::Stage;
use crate::domain::place::channel::is_platform;

/// A rate is compared only if both sides have this many contacts.
const MIN_CONTACTED: u64 = 10;
/// With a wider interval than this, "no difference" would only mean too little data.
const MAX_INTERVAL: f64 = 0.4;
/// Websites have a limit of their own, since every new host is one, and they must not crowd out the rest.
const MAX_WEBSITE_ROWS: usize = 30;
const MAX_OTHER_ROWS: usize = 30;

/// Each stage counts the opportunities that ever reached it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ChannelTotal {
    pub channel: String,
    pub contacted: u64,
    pub replied: u64,
    pub willing_to_talk: u64,
    pub converted: u64,
    pub clicks: u64,
    pub outcomes: u64,
    pub reply_rate: Option<f64>,
    /// The 95% interval of the reply rate.
    pub reply_rate_interval: Option<[f64; 2]>,
    #[schemars(with = "String")]
    pub verdict: Comparison,
}

/// How a reply rate compares with that of everything else.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Better,
    Worse,
    NoDifference,
    NothingToCompare,
    TooEarly,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ReplyRate {
    pub contacted: u64,
    pub replied: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Counts {
    rate: ReplyRate,
    willing_to_talk: u64,
    converted: u64,
    clicks: u64,
    outcomes: u64,
}

/// Whether a channel is the host of a site that is no known platform.
pub fn is_website(channel: &str) -> bool {
    channel.contains('.') && !channel.contains(' ') && !is_platform(channel)
}

/// Whether growthlog itself gives this name, so that it is nobody's text and there are only so many like it.
pub fn is_built_in(channel: &str) -> bool {
    channel == OTHER || channel == "email" || is_platform(channel)
}

/// The busiest first.
pub fn totals(figures: &Figures, links: &[LinkTally]) -> Vec<ChannelTotal> {
    let rows = with_the_rest_as_other(busiest_first(counts_by_channel(figures, links)));
    let all = rows.iter().fold(Counts::default(), |sum, (_, counts)| sum.plus(counts)).rate;
    let total = |(channel, counts): (&str, Counts)| ChannelTotal {
        channel: channel.to_owned(),
        contacted: counts.rate.contacted,
        replied: counts.rate.replied,
        willing_to_talk: counts.willing_to_talk,
        converted: counts.converted,
        clicks: counts.clicks,
        outcomes: counts.outcomes,
        reply_rate: counts.rate.share(),
        reply_rate_interval: counts.rate.interval().map(|interval| interval.map(rounded)),
        verdict: counts.rate.verdict_among(all),
    };
    rows.into_iter().map(total).collect()
}

fn counts_by_channel<'a>(figures: &'a Figures, links: &'a [LinkTally]) -> BTreeMap<&'a str, Counts> {
    let mut channels: BTreeMap<&str, Counts> = BTreeMap::new();
    for (counter, amount) in figures.iter() {
        let (Counter::Reached(channel, _) | Counter::ChannelOutcomes(channel)) = counter else { continue };
        let counts = channels.entry(channel).or_default();
        let count = match counter {
            Counter::Reached(_, Stage::Contacted) => &mut counts.rate.contacted,
            Counter::Reached(_, Stage::Replied) => &mut counts.rate.replied,
            Counter::Reached(_, Stage::WillingToTalk) => &mut counts.willing_to_talk,
            Counter::Reached(..) => &mut counts.converted,
            _ => &mut counts.outcomes,
        };
        *count += amount::to_count(amount);
    }
    for link in links {
        channels.entry(link.credit.channel.as_deref().unwrap_or(OTHER)).or_default().clicks += link.clicks.people;
    }
    channels.retain(|_, counts| *counts != Counts::default());
    channels
}

fn busiest_first(channels: BTreeMap<&str, Counts>) -> Vec<(&str, Counts)> {
    let mut rows: Vec<_> = channels.into_iter().collect();
    rows.sort_by_key(|(_, counts)| Reverse((counts.rate.contacted, counts.outcomes, counts.clicks)));
    rows
}

fn with_the_rest_as_other(rows: Vec<(&str, Counts)>) -> Vec<(&str, Counts)> {
    let mut shown: BTreeMap<&str, Counts> = BTreeMap::new();
    let mut websites = 0;
    let mut others = 0;
    for (channel, counts) in rows {
        let has_room = if is_built_in(channel) {
            true
        } else if is_website(channel) {
            websites += 1;
            websites <= MAX_WEBSITE_ROWS
        } else {
            others += 1;
            others <= MAX_OTHER_ROWS
        };
        let row = shown.entry(if has_room { channel } else { OTHER }).or_default();
        *row = row.plus(&counts);
    }
    busiest_first(shown)
}

impl Counts {
    fn plus(self, other: &Counts) -> Counts {
        Counts {
            rate: ReplyRate {
                contacted: self.rate.contacted + other.rate.contacted,
                replied: self.rate.replied + other.rate.replied,
            },
            willing_to_talk: self.willing_to_talk + other.willing_to_talk,
            converted: self.converted + other.converted,
            clicks: self.clicks + other.clicks,
            outcomes: self.outcomes + other.outcomes,
        }
    }
}

impl ReplyRate {
    /// From 0 to 1, to three decimals. `None` if nobody was contacted.
    pub fn share(self) -> Option<f64> {
        (self.contacted > 0).then(|| rounded(self.replied as f64 / self.contacted as f64))
    }

    /// Wilson's 95% score interval, which stays honest for small samples and for rates near 0 and 1.
    pub fn interval(self) -> Option<[f64; 2]> {
        const Z: f64 = 1.959_964;
        if self.contacted == 0 {
            return None;
        }
        let trials = self.contacted as f64;
        let successes = self.replied.min(self.contacted) as f64;
        let centre = (successes + Z * Z / 2.0) / (trials + Z * Z);
        let reach = Z * (successes * (trials - successes) / trials + Z * Z / 4.0).sqrt() / (trials + Z * Z);
        Some([(centre - reach).max(0.0), (centre + reach).min(1.0)])
    }

    /// `all` includes this one. It differs from the rest only if their intervals don't overlap.
    pub fn verdict_among(self, all: ReplyRate) -> Comparison {
        let rest = ReplyRate { contacted: all.contacted - self.contacted, replied: all.replied - self.replied };
        let Some([low, high]) = self.interval().filter(|_| self.contacted >= MIN_CONTACTED) else {
            return Comparison::TooEarly;
        };
        let is_narrow = high - low <= MAX_INTERVAL;
        match rest.interval() {
            None if is_narrow => Comparison::NothingToCompare,
            _ if rest.contacted < MIN_CONTACTED => Comparison::TooEarly,
            Some([_, rest_high]) if low > rest_high => Comparison::Better,
            Some([rest_low, _]) if high < rest_low => Comparison::Worse,
            _ if is_narrow => Comparison::NoDifference,
            _ => Comparison::TooEarly,
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Better => "better than the rest",
            Self::Worse => "worse than the rest",
            Self::NoDifference => "no clear difference from the rest",
            Self::NothingToCompare => "no other channel to compare with",
            Self::TooEarly => "too early to say",
        })
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
