//! Whether to write. This one rule answers `get_opportunity`, `claim` and the searches.

use std::collections::{BTreeMap, BTreeSet};

use chrono::SecondsFormat;
use schemars::JsonSchema;
use serde::Serialize;

use super::marks::{Claim, Dismissal};
use super::pace::CommunityPace;
use super::playbook::Content;
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::stage::Stage;
use crate::domain::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Go,
    DoNotContact,
    Claimed,
    OffLimits,
    Dismissed,
    Answered,
    TooOften,
}

#[derive(Clone, Debug)]
pub struct Advice {
    pub verdict: Verdict,
    pub reason: String,
    /// Whether writing would open a new thread, which counts against a community's pace.
    pub opens_thread: bool,
    /// The end of the claim that someone else holds.
    pub claimed_until: Option<Time>,
}

/// All that is known about one post or contact.
#[derive(Clone, Debug)]
pub struct Facts {
    /// What a claim on it is stored under.
    pub id: OpportunityId,
    /// Its opportunity, or the one that that was merged into.
    pub opportunity: Option<Opportunity>,
    pub is_do_not_contact: bool,
    pub barred_replies: BarredReplies,
    /// The claim on it, unless that has ended.
    pub claim: Option<Claim>,
    pub dismissal: Option<Dismissal>,
    pub has_ours_in_thread: bool,
    pub community: Option<String>,
    pub channel: Option<String>,
    pub author: AuthorCheck,
    /// The stages of its person's other opportunities, if the caller has read those.
    pub other_stages: BTreeSet<Stage>,
}

/// Which of the replies that wait are by commenters who asked us to stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BarredReplies {
    None,
    Some,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AuthorCheck {
    /// No author was given, and the URL shows none.
    Unchecked,
    /// It is a contact whose nickname could be anyone's handle on any platform.
    OnlyANickname,
    Stranger,
    /// We have other opportunities of theirs.
    Known,
    /// It is a profile or an email address, and so needs no author.
    IsThePerson,
}

/// The notes and the pace of communities and channels, by name.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub notes: BTreeMap<String, Content>,
    /// This has at least the communities and channels that have a `max_per_week`.
    pub paces: BTreeMap<String, CommunityPace>,
}

/// Who asks, and when.
#[derive(Clone, Copy, Debug)]
pub struct Asker<'a> {
    pub claim_id: Option<&'a str>,
    /// The end of today in the project's zone.
    pub tonight: Time,
}

impl Facts {
    /// The names whose rules hold for it: its community, and its channel if that is another.
    pub fn ruled_by(&self) -> Vec<&String> {
        let mut names: Vec<_> = self.community.iter().chain(&self.channel).collect();
        names.dedup();
        names
    }
}

impl Rules {
    /// The texts of the notes on its community and on its channel.
    pub fn note_for(&self, facts: &Facts) -> Option<String> {
        let texts = facts.ruled_by().into_iter().filter_map(|name| self.notes.get(name)?.text.clone());
        texts.reduce(|of_community, of_channel| format!("{of_community}\n{of_channel}"))
    }

    /// Counts a new claim in each pace that holds for it, and returns their names.
    pub fn count_claim(&mut self, facts: &Facts, claim: &Claim) -> Vec<String> {
        let mut counted = Vec::new();
        for name in facts.ruled_by() {
            if let Some(pace) = self.paces.get_mut(name) {
                pace.add_claim(&facts.id, claim);
                counted.push(name.clone());
            }
        }
        counted
    }
}

/// The first verdict that holds.
pub fn advise(facts: &Facts, rules: &Rules, asker: Asker) -> Advice {
    let advice = |verdict, reason: String| Advice { verdict, reason, opens_thread: false, claimed_until: None };
    let opportunity = facts.opportunity.as_ref();
    let stage = opportunity.map(|opportunity| opportunity.state.stage).unwrap_or_default();

    if facts.is_do_not_contact {
        return advice(Verdict::DoNotContact, "This person asked not to be contacted.".into());
    }
    if let Some(claim) = facts.claim.as_ref().filter(|claim| Some(claim.id.as_str()) != asker.claim_id) {
        let reason = format!("{} has claimed it until {}.", claim.by, shown(claim.until));
        return Advice { claimed_until: Some(claim.until), ..advice(Verdict::Claimed, reason) };
    }
    if let Some(since) = opportunity.and_then(Opportunity::unanswered_since) {
        let (verdict, reason) = on_waiting_replies(since, facts);
        return advice(verdict, reason);
    }
    let is_off_limits = |name: &&String| rules.notes.get(*name).is_some_and(|note| note.off_limits);
    if let Some(name) = facts.ruled_by().into_iter().find(is_off_limits) {
        return advice(Verdict::OffLimits, format!("{name} is off limits."));
    }
    if let Some(Dismissal { by, reason, .. }) = &facts.dismissal {
        let reason = reason.as_ref().map_or(".".into(), |reason| format!(": {reason}"));
        return advice(Verdict::Dismissed, format!("{by} dismissed it{reason}"));
    }
    if stage == Stage::Dropped {
        return advice(Verdict::Dismissed, "It was dropped.".into());
    }
    let followup = opportunity.and_then(Opportunity::followup);
    if followup.is_some_and(|due| due <= asker.tonight) {
        return advice(Verdict::Go, "Its follow-up is due.".into());
    }
    if stage > Stage::Discovered || facts.has_ours_in_thread {
        return advice(Verdict::Answered, been_here(stage, followup));
    }
    if let Some(reason) = facts.ruled_by().into_iter().find_map(|name| too_often(name, &facts.id, rules)) {
        return advice(Verdict::TooOften, reason);
    }
    let mut reason = format!("We have not written here.{}", about_author(facts));
    if facts.community.is_none() && facts.channel.is_some() && facts.author != AuthorCheck::IsThePerson {
        reason += " This URL hides its community, whose rules were not checked: give the post's full URL.";
    }
    Advice { opens_thread: true, ..advice(Verdict::Go, reason) }
}

fn on_waiting_replies(since: Time, facts: &Facts) -> (Verdict, String) {
    let waits = format!("They wrote at {}, and we have not answered.", shown(since));
    match facts.barred_replies {
        BarredReplies::None if facts.author == AuthorCheck::Unchecked => {
            let warning = "Give the reply's writer as `author` to be sure that they did not ask us to stop.";
            (Verdict::Go, format!("{waits} {warning}"))
        }
        BarredReplies::None => (Verdict::Go, waits),
        BarredReplies::Some => {
            let warning =
                "One who replied here asked not to be contacted: `claim` a reply's own URL before answering it.";
            (Verdict::Go, format!("{waits} {warning}"))
        }
        BarredReplies::All => {
            let reason = "The reply that waits is from someone who asked not to be contacted, so leave it. To write \
                          to anyone else here, give this a `next_followup`.";
            (Verdict::Answered, reason.into())
        }
    }
}

fn been_here(stage: Stage, followup: Option<Time>) -> String {
    let mut reason = match stage {
        Stage::Discovered => "We have already written in this thread.".to_owned(),
        _ => format!("We have been here: it is {stage}."),
    };
    if let Some(due) = followup {
        reason += &format!(" Its follow-up is due at {}.", shown(due));
    }
    reason
}

fn too_often(name: &str, id: &OpportunityId, rules: &Rules) -> Option<String> {
    let most = rules.notes.get(name)?.max_per_week?;
    let taken = rules.paces.get(name)?.taken_besides(id);
    (taken >= most as usize)
        .then(|| format!("{name} allows us {most} a week, and {taken} are opened or claimed in the last 7 days."))
}

fn about_author(facts: &Facts) -> String {
    let text = match facts.author {
        AuthorCheck::Unchecked => " No author was checked: give `author` to be sure that they did not ask us to stop.",
        AuthorCheck::OnlyANickname => {
            " No author was checked, only this nickname. If it is a handle, give their profile's URL as `author`, or \
             ask about a post of theirs with the handle as `author`, to be sure that they did not ask us to stop."
        }
        AuthorCheck::Stranger => " The author is new to us.",
        AuthorCheck::Known => " We know the author: `get_opportunity` lists any other threads of theirs in `person`.",
        AuthorCheck::IsThePerson => "",
    };
    let stages: Vec<_> = facts.other_stages.iter().rev().map(|stage| stage.name()).collect();
    if facts.author == AuthorCheck::Known && !stages.is_empty() {
        return format!("{text} There they are: {}.", stages.join(", "));
    }
    text.to_owned()
}

fn shown(time: Time) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}
