//! `claim`: of the agents that want to write in one place, exactly one is told to go.

mod reading;

use std::collections::BTreeSet;

use chrono::TimeDelta;
use schemars::{JsonSchema, Schema};
use serde::{Deserialize, Serialize};

use self::reading::Input;
use crate::calls::arguments::schema::marks::SHORTHAND;
use crate::calls::arguments::types;
use crate::calls::survey::Survey;
use crate::calls::views::Stamp;
use crate::calls::{AsCommand, Call, Command, Decision, Effect, Reading, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::change::Change;
use crate::domain::digest::digest;
use crate::domain::ids::OpportunityId;
use crate::domain::limits::{AuthorName, IdempotencyKey, Nickname};
use crate::domain::opportunity::subject::Target;
use crate::domain::opportunity::ties::{read_author, target_of};
use crate::domain::people::advice::{self, Asker, Verdict};
use crate::domain::people::marks::{self, Claim};
use crate::domain::place::Place;
use crate::domain::time;
use crate::error::{Error, Result};

const DEFAULT_MINUTES: u16 = 15;
const ID_WIDTH: usize = 14;

pub struct ClaimTargets;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// Where you mean to write.
    #[schemars(length(min = 1, max = 25))]
    targets: Vec<TargetArgs>,
    /// How long to hold them. Default 15.
    #[schemars(range(min = 1, max = 240))]
    minutes: Option<u16>,
    /// New for each call, the same on a retry.
    idempotency_key: Option<IdempotencyKey>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(transform = mark_target)]
struct TargetArgs {
    /// A post, comment or profile.
    url: Option<Place>,
    /// A contact's nickname.
    contact: Option<Nickname>,
    /// A profile URL or a handle.
    author: Option<AuthorName>,
}

fn mark_target(schema: &mut Schema) {
    schema.insert(SHORTHAND.into(), "url".into());
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Output {
    /// Give it to `get_opportunity`, so that your own claim does not read as someone else's.
    pub claim_id: String,
    /// In the order that they were given.
    pub targets: Vec<TargetView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TargetView {
    pub verdict: Verdict,
    pub reason: String,
    pub opportunity_id: Option<OpportunityId>,
    /// When the claim on it runs out: yours for `go`, and someone else's for `claimed`.
    pub until: Option<Stamp>,
    /// The notes on its community.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Tool for ClaimTargets {
    const SPEC: Spec = Spec {
        name: "claim",
        title: "Claim before writing",
        description: "Call this before you post or message, and write only where the verdict is `go`. It is then \
            yours until anyone logs an action there.",
        effect: Effect::Adds,
        pack: Pack::Core,
    };

    type Kind = AsCommand;
    type Args = Args;
    type Output = Output;
}

impl Command for ClaimTargets {
    type Input = Input;

    async fn read(reading: &Reading<'_>, args: &Args) -> Result<Input> {
        reading::read(reading, args).await
    }

    fn decide(call: &Call<'_>, args: &Args, Input { survey, authors }: Input) -> Result<Decision<Output>> {
        let Survey { facts, mut rules, mut marks } = survey;
        let claim_id = args.claim_id(call);
        let until = call.now + TimeDelta::minutes(args.minutes.unwrap_or(DEFAULT_MINUTES).into());
        let asker = Asker { claim_id: Some(&claim_id), tonight: time::tonight(call.now, call.project().timezone) };
        let mut change = Change::default();
        let mut taken = BTreeSet::new();
        let mut paced = BTreeSet::new();
        let mut changed = BTreeSet::new();
        let mut views = Vec::new();
        for (facts, author) in facts.iter().zip(authors) {
            let Some(mark) = marks.get_mut(&facts.id) else { return Err(Error::internal("a target has no mark")) };
            if author.is_some() && author != mark.author {
                mark.author = author;
                changed.insert(&facts.id);
            }
            let advice = advice::advise(facts, &rules, asker);
            let mut view = TargetView {
                verdict: advice.verdict,
                reason: advice.reason,
                opportunity_id: facts.opportunity.as_ref().map(|opportunity| opportunity.id.clone()),
                until: advice.claimed_until.map(Stamp),
                note: rules.note_for(facts),
            };
            if view.verdict == Verdict::Go {
                // A retry finds its claim as it made it.
                let claim = facts.claim.clone().unwrap_or_else(|| Claim {
                    id: claim_id.clone(),
                    by: call.by().to_owned(),
                    until,
                    actions_before: marks::actions_on(facts.opportunity.as_ref()),
                });
                view.until = Some(Stamp(claim.until));
                if !taken.insert(&facts.id) {
                    view.verdict = Verdict::Claimed;
                    view.reason = "It is the same as an earlier target of this call. Write there once.".into();
                } else if facts.claim.is_none() {
                    if advice.opens_thread {
                        paced.extend(rules.count_claim(facts, &claim));
                    }
                    mark.claim = Some(claim);
                    changed.insert(&facts.id);
                }
            }
            views.push(view);
        }
        change.marks = changed.into_iter().filter_map(|id| marks.remove(id)).collect();
        change.community_claims =
            paced.iter().filter_map(|name| rules.paces.remove(name)).map(|it| it.claims).collect();
        Decision::commit(change, Output { claim_id, targets: views })
    }
}

impl Args {
    fn targets(&self, salt: &str) -> Result<Vec<Target>> {
        let mut targets = Vec::new();
        for (index, given) in self.targets.iter().enumerate() {
            let field = format!("targets[{index}]");
            let unclear = || Error::invalid_input(&field, "needs one of `url` and `contact`, or only an `author`");
            let named = types::target(None, given.url.as_ref(), given.contact.as_deref()).map_err(|_| unclear())?;
            targets.push(match named {
                Some(named) => named,
                None => {
                    let author = read_author(given.author.as_deref(), &format!("{field}.author"), None, None, None)?;
                    target_of(&author.ok_or_else(unclear)?, salt)
                }
            });
        }
        Ok(targets)
    }

    /// Two agents may well pick the same idempotency key, so it stands for a claim only together with the credential.
    fn claim_id(&self, call: &Call) -> String {
        let credential = call.credential.as_ref().map_or(call.by(), |credential| &credential.id.0);
        let key = self.idempotency_key.as_deref().unwrap_or(&call.request.id);
        format!("clm_{}", digest(&[&call.project().salt, credential, key], ID_WIDTH))
    }
}
