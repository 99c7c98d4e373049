//! Email addresses, which identify a person however the text around them is written.

use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::stage::Stage;
use crate::domain::sheet::words::narrow;
use crate::domain::text::folded;

pub const CHANNEL: &str = "email";

/// Chinese, Japanese and Korean begin here. They put no space between a name and an address.
const FIRST_EAST_ASIAN: char = '\u{2e80}';

/// What sheets have before the `@` where the address is not known. Apollo writes the first.
const PLACEHOLDERS: [&str; 6] = ["email_not_unlocked", "noemail", "no-email", "no_email", "none", "unknown"];
/// Each of these may be someone's name or host, but not on both sides of the `@`, as in `no@email.com`.
const FILLERS: [&str; 10] = ["no", "na", "none", "null", "test", "email", "noemail", "domain", "x", "xxx"];

/// How many of a row's addresses identify its person. Each takes an item in the row's transaction.
const MAX_FOR_A_LEAD: usize = 5;
/// In characters, as for a nickname.
const LONGEST: usize = 100;

/// The opportunities that have an address, in their nickname or from a sheet. The oldest is first.
#[derive(Debug)]
pub struct Holders(Vec<Holder>);

#[derive(Debug)]
struct Holder {
    /// Its own, or that of the one that it was merged into.
    id: OpportunityId,
    is_named_by_it: bool,
    is_approached: bool,
}

impl Holders {
    /// A post whose author has the address is not one of them, since a mail is no reply to that post.
    pub fn among(opportunities: impl Iterator<Item = Opportunity>, addresses: &[String]) -> Self {
        let mut opportunities: Vec<_> = opportunities.collect();
        opportunities.sort_by_key(|opportunity| opportunity.created_at);
        let mut holders = Vec::new();
        for opportunity in opportunities {
            let is_named_by_it = opportunity.addresses_in_nickname().iter().any(|own| addresses.contains(own));
            if is_named_by_it || addresses.iter().any(|address| opportunity.state.emails.contains(address)) {
                let is_approached =
                    opportunity.state.stage > Stage::Discovered || opportunity.state.exchange.has_ours();
                let id = opportunity.merged_into.unwrap_or(opportunity.id);
                holders.push(Holder { id, is_named_by_it, is_approached });
            }
        }
        Self(holders)
    }

    pub fn oldest(&self) -> Option<&OpportunityId> {
        self.0.first().map(|holder| &holder.id)
    }

    /// The one that another spelling of the address stands for. Of leads who share it, that can only be the one whom
    /// we have approached.
    pub fn meant(&self) -> Option<&OpportunityId> {
        let contact = self.0.iter().find(|holder| holder.is_named_by_it).map(|holder| &holder.id);
        contact.or(only_one(self.0.iter())).or(only_one(self.0.iter().filter(|holder| holder.is_approached)))
    }

    pub fn has_approached(&self) -> bool {
        self.0.iter().any(|holder| holder.is_approached)
    }
}

fn only_one<'a>(mut holders: impl Iterator<Item = &'a Holder>) -> Option<&'a OpportunityId> {
    let first = &holders.next()?.id;
    holders.all(|other| other.id == *first).then_some(first)
}

/// The addresses that identify a lead, out of the texts in its row's columns of emails.
pub fn of_a_lead<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<String> {
    texts.flat_map(addresses_in).filter(|address| address.chars().count() <= LONGEST).take(MAX_FOR_A_LEAD).collect()
}

/// The addresses in text such as `Gina <Gina@shop.example>` or `mailto:gina@shop.example`, in lower case.
pub fn addresses_in(text: &str) -> Vec<String> {
    if !text.contains(['@', '＠']) {
        return Vec::new();
    }
    // A slash ends no word, so that a URL with an `@` stays whole and is not taken for an address.
    let is_in_word = |c: char| (c.is_alphanumeric() && c < FIRST_EAST_ASIAN) || "@._%+-'/".contains(c);
    let text = folded(&text.chars().map(narrow).collect::<String>());
    let words = text.split(|c| !is_in_word(c)).map(|word| word.trim_matches(['.', '\'', '-']));
    words.filter(|word| is_address(word)).map(str::to_owned).collect()
}

/// Whether the text is one address and nothing else.
pub fn is_only_an_address(text: &str) -> bool {
    addresses_in(text).first().is_some_and(|address| *address == folded(text))
}

/// `@anna@toot.example` is not one, but a handle on Mastodon.
fn is_address(word: &str) -> bool {
    let Some((user, host)) = word.split_once('@') else { return false };
    !user.is_empty() && host.contains('.') && !host.contains('@') && !word.contains('/') && !is_placeholder(word)
}

/// Whether it only fills a cell, so that those who have it have nothing in common.
pub fn is_placeholder(address: &str) -> bool {
    let Some((user, host)) = address.split_once('@') else { return false };
    let is_among = |words: &[&str], word: &str| words.iter().any(|known| word.eq_ignore_ascii_case(known));
    let site = host.split('.').next().unwrap_or(host);
    is_among(&PLACEHOLDERS, user) || (is_among(&FILLERS, user) && is_among(&FILLERS, site))
}
