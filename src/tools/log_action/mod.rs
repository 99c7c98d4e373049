//! `log_action`: records one thing that was done or seen.

mod args;
mod customer;
mod people;
mod reading;
mod replay;
pub mod reply;
pub mod stripe;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::args::Args;
use crate::calls::views::{Progress, Stamp};
use crate::calls::{AsCommand, Call, Command, Decision, Effect, Reading, Spec, Tool};
use crate::domain::access::pack::Pack;
use crate::domain::billing::status::WithoutCredit;
use crate::domain::figures::Attribution;
use crate::domain::hints;
use crate::domain::ids::{ActionId, OpportunityId};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::opportunity::recording::LogActionInput;
use crate::domain::opportunity::stage::Stage;
use crate::domain::people::email;
use crate::domain::time;
use crate::error::Result;
use crate::store::Records;

pub struct LogAction;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Output {
    pub action_id: ActionId,
    pub opportunity: Option<OpportunityAfter>,
    /// With `experiment_id`, or when the call moved an experiment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub experiment_progress: Option<Progress>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Credited>,
    pub hints: Vec<String>,
    /// The key was used before: this is that call's result, and nothing was recorded.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub duplicate: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct OpportunityAfter {
    pub id: OpportunityId,
    pub stage: Stage,
    pub next_followup_at: Option<Stamp>,
    /// The number of actions on it.
    pub events: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Credited {
    #[serde(rename = "type")]
    pub kind: String,
    pub attribution: Attribution,
}

impl OpportunityAfter {
    fn of(opportunity: &Opportunity) -> Self {
        Self {
            id: opportunity.id.clone(),
            stage: opportunity.state.stage,
            next_followup_at: opportunity.followup().map(Stamp),
            events: opportunity.state.action_count(),
        }
    }
}

impl Credited {
    fn of(event: &Event) -> Option<Self> {
        Some(Self { kind: event.counted_outcome()?.kind.clone(), attribution: event.attribution() })
    }
}

pub enum Input {
    Replay(Box<Output>),
    New(Box<LogActionInput>),
}

impl Tool for LogAction {
    const SPEC: Spec = Spec {
        name: "log_action",
        title: "Log an action",
        description: "Record one thing that was done or seen: a comment, a DM, a reply that came, a sign-up. It never \
            posts anything. Keep private messages and personal data out of its text.",
        effect: Effect::Adds,
        pack: Pack::Core,
    };

    type Kind = AsCommand;
    type Args = Args;
    type Output = Output;

    /// Wrong arguments may have been meant as a sale or a request to stop, so the caller is told how to mend them.
    fn without_credit(args: Option<&Args>) -> WithoutCredit {
        let is_urgent = args.is_none_or(|args| args.outcome.is_some() || args.do_not_contact);
        if is_urgent { WithoutCredit::ServedForAWeek } else { WithoutCredit::Refused }
    }
}

fn loose_action_id() -> ActionId {
    ActionId::loose(&crate::random::text(14))
}

impl Command for LogAction {
    type Input = Input;

    fn reads_little(records: &Records, args: &Args) -> bool {
        let reads_experiments = args.experiment_id.is_some() || args.outcome.is_some() || records.is_experimenting();
        args.link_code.is_none() && !reads_experiments && !people::reads_more(args)
    }

    async fn read(reading: &Reading<'_>, args: &Args) -> Result<Input> {
        reading::read(reading.records, args, reading.now).await
    }

    fn decide(call: &Call<'_>, args: &Args, input: Input) -> Result<Decision<Output>> {
        let input = match input {
            Input::Replay(output) => return Ok(Decision::Answer(*output)),
            Input::New(input) => input,
        };
        let mut now = call.now;
        if let Some(loaded) = &input.opportunity {
            call.require_seen(loaded.opportunity.version)?;
            now = loaded.opportunity.next_time(now);
        }
        let zone = call.project().timezone;
        let mut action = args.to_action(zone, now)?;
        action.followup = action.followup.or(input.followup_after(&action, time::tonight(now, zone)));
        if action.channel.is_none() && input.is_mail_to_a_lead(&action, args.contact.as_deref()) {
            action.channel = Some(email::CHANNEL.into());
        }
        let needless_refund = action.outcome.take_if(|outcome| outcome.takes_back() && input.has_erased_payment(None));
        let mut logged = input.log(action, call.by(), loose_action_id(), now)?;

        let mut output = Output {
            action_id: logged.event.id.clone(),
            opportunity: logged.opportunity.as_ref().map(OpportunityAfter::of),
            experiment_progress: logged.experiment.as_ref().map(|it| Progress::of(it, &logged.scoreboard)),
            outcome: Credited::of(&logged.event),
            hints: hints::for_action(&input, &logged, args.url.as_ref(), now),
            duplicate: false,
        };
        output.hints.extend(needless_refund.map(|_| hints::REFUND_OF_ERASED_PAYMENT.into()));
        let named = args.target()?.map(|target| target.id(&call.project().salt));
        logged.change.receipt = replay::receipt(args, named, &output, now);
        Decision::commit(logged.change, output)
    }
}
