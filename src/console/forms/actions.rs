//! The forms in which a person writes an action: logging one, and mending its words.

use serde_json::{Value, json};

use super::done::Done;
use super::logged::{self, stage_after};
use super::submission::Submission;
use crate::calls::views::{ActionView, LinkView, OpportunityView};
use crate::calls::{Tool, arguments};
use crate::console::choices::UNCHANGED_STAGE;
use crate::console::fields::Fields;
use crate::console::records::{self, Record};
use crate::console::sent::Setback;
use crate::console::snapshot::{STAGE, STANDING};
use crate::domain::ids::OpportunityId;
use crate::domain::opportunity::event::Direction;
use crate::domain::opportunity::stage::Stage;
use crate::error::{Code, Result};
use crate::tools;
use crate::tools::get_opportunity::GetOpportunity;
use crate::tools::log_action::{self, LogAction, Output as Logged};

pub async fn log(sent: &Submission<'_>) -> Result<Done, Setback> {
    let mut arguments = log_arguments(sent.form);
    if sent.id().is_empty() {
        let logged = log_wherever_it_lands(sent, arguments).await?;
        return Ok(Done::at_its_page(logged::notice_of_any(sent, &logged).await?));
    }
    arguments["opportunity_id"] = sent.id().into();
    let direction = direction_that_sets_the_stage(sent.form);
    let chose_a_stage = sent.form.given("stage").is_some_and(|stage| stage != UNCHANGED_STAGE);
    let may_move_it = chose_a_stage || direction.is_some() || sent.form.given("next_followup").is_some();
    let guarded: &[&str] = if may_move_it { &STANDING } else { &[] };
    let staged = |opportunity: &OpportunityView| match direction {
        Some(direction) => with_stage(&arguments, stage_after(direction, &opportunity.brief)),
        None => arguments.clone(),
    };
    let (opportunity, logged) = sent.change::<_, LogAction>(guarded, staged).await?;
    Ok(Done::at_its_page(logged::notice(sent, opportunity.snapshot().notice("Logged"), &logged).await?))
}

/// For the form that takes a URL or a nickname, whose page could not know the opportunity or its stage.
async fn log_wherever_it_lands(sent: &Submission<'_>, arguments: Value) -> Result<Logged, Setback> {
    let Some(direction) = direction_that_sets_the_stage(sent.form) else {
        return Ok(sent.call::<LogAction>(arguments).await?);
    };
    let Some(id) = destination(sent, &arguments).await? else {
        return Ok(sent.call::<LogAction>(arguments).await?);
    };
    let staged = |opportunity: &OpportunityView| with_stage(&arguments, stage_after(direction, &opportunity.brief));
    match sent.change_record::<_, LogAction>(&id.0, &[STAGE], staged).await {
        // The action registers it, so it starts as discovered.
        Err(Setback::Refused(error)) if error.code == Code::OpportunityNotFound => {
            let stage = (direction == Direction::Out).then_some(Stage::Contacted);
            Ok(sent.call::<LogAction>(with_stage(&arguments, stage)).await?)
        }
        result => Ok(result?.1),
    }
}

/// The id of the opportunity that `log_action` will put the action on, which need not exist yet.
async fn destination(sent: &Submission<'_>, given: &Value) -> Result<Option<OpportunityId>> {
    let schema = tools::named(LogAction::SPEC.name)?.schema();
    let (_, args) = arguments::read::<log_action::Args>(schema, given.clone(), &sent.request.visit.request)?;
    if let Some(target) = args.target()? {
        let holder = match target.nickname().filter(|_| !target.addresses().is_empty()) {
            Some(contact) => sent.request.call::<GetOpportunity>(json!({ "contact": contact })).await?.opportunity,
            None => None,
        };
        return Ok(Some(holder.map_or_else(|| target.id(&sent.project.salt), |holder| holder.brief.named.id)));
    }
    let Some(code) = args.link_code() else { return Ok(None) };
    Ok(records::read::<LinkView>(sent.request, &code.0).await?.opportunity_id)
}

/// Who wrote, if the person has left the stage to follow from that.
fn direction_that_sets_the_stage(form: &Fields) -> Option<Direction> {
    if form.given("stage").is_some() {
        return None;
    }
    [Direction::Out, Direction::In].into_iter().find(|direction| direction.name() == form.get("direction"))
}

fn with_stage(arguments: &Value, stage: Option<Stage>) -> Value {
    let mut arguments = arguments.clone();
    arguments["stage"] = json!(stage);
    arguments
}

/// From a link's page, to which it returns.
pub async fn log_outcome(sent: &Submission<'_>) -> Result<Done, Setback> {
    let mut arguments = log_arguments(sent.form);
    if sent.form.given("summary").is_none() {
        arguments["action"]["summary"] = format!("Came through the link: {}", sent.form.get("type")).into();
    }
    let logged = sent.call::<LogAction>(arguments).await?;
    Ok(Done::here(logged::notice_of_any(sent, &logged).await?))
}

fn log_arguments(form: &Fields) -> Value {
    let fields = [
        "url",
        "contact",
        "title",
        "author",
        "stage",
        "next_followup",
        "experiment_id",
        "link_code",
        "variant",
        "note",
    ];
    let mut arguments = form.arguments(&fields);
    arguments["do_not_contact"] = form.given("do_not_contact").is_some().into();
    arguments["action"] = form.arguments(&["summary", "kind", "direction", "channel", "occurred_at"]);
    arguments["action"]["url"] = form.given("action.url").into();
    arguments["outcome"] = form.arguments(&["type", "value", "evidence", "customer"]);
    // The unit can start filled in. Sent with no value, it would count the outcome apart from the others of its type.
    if form.given("value").is_some() {
        arguments["outcome"]["unit"] = form.given("unit").into();
    }
    arguments
}

pub async fn edit(sent: &Submission<'_>) -> Result<Done, Setback> {
    let fields = ["summary", "note"];
    sent.require_kept(&["summary"])?;
    sent.save::<ActionView>(&fields, sent.edits(&fields)).await
}
