//! `forget`: erases an opportunity, an action, a correction or a link, with all of its text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::calls::arguments::types::mark_customer;
use crate::calls::correcting::Correctable;
use crate::calls::erasing::Erasable;
use crate::calls::{AsCommand, Call, Command, Decision, Effect, Reading, Spec, Tool, erasing};
use crate::domain::access::pack::Pack;
use crate::domain::billing::status::WithoutCredit;
use crate::domain::change::Change;
use crate::domain::correction::Amendment;
use crate::domain::customer::Customer;
use crate::domain::figures::catalog::Catalog;
use crate::domain::hints;
use crate::domain::ids::{ActionId, LinkCode, OpportunityId, WatchId};
use crate::domain::limits::{CustomerId, Text, Topic};
use crate::domain::link::{Link, tag};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::revision;
use crate::domain::people::playbook::{self, NoteHistory};
use crate::error::{Code, Error, Result};
use crate::store::{Records, Want};

/// How many records of a person are read, to list those that are left.
const MAX_OF_PERSON: usize = 200;

pub struct Forget;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Args {
    /// Erases it with its merges, actions and links.
    opportunity_id: Option<OpportunityId>,
    /// Or a correction.
    action_id: Option<ActionId>,
    /// Ends and erases one short link.
    link_code: Option<LinkCode>,
    /// Erases it with its inbox items.
    watch_id: Option<WatchId>,
    /// Erases its note, with all versions.
    topic: Option<Topic>,
    /// The same for a community.
    community: Option<Text<2000>>,
    /// Erases all their outcomes.
    #[schemars(transform = mark_customer)]
    customer: Option<CustomerId>,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Output {
    pub forgotten: bool,
    /// The links that were made for the opportunity. They no longer redirect.
    pub erased_links: Vec<LinkCode>,
    /// The links that had only adopted it. They go on working, and keep their own title and target.
    pub detached_links: Vec<LinkCode>,
    /// Those of the same person, such as the posts of a profile. They were not erased.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_opportunities: Vec<OpportunityId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hints: Vec<String>,
}

pub enum Input {
    /// An opportunity with all that is merged into it, and the other opportunities of its person.
    Family(Catalog, Vec<Opportunity>, Vec<OpportunityId>),
    Event(Box<Erasable>),
    Correction(Correctable, u32),
    Link(Catalog, Box<Link>),
    Note(Catalog, NoteHistory),
    Customer(Catalog, Customer),
    Watch(WatchId),
    /// An earlier call has made the tombstone. These opportunities of its person are left.
    Buried(Vec<OpportunityId>),
    /// There is no such action or watch.
    Missing,
}

impl Tool for Forget {
    const SPEC: Spec = Spec {
        name: "forget",
        title: "Erase for good",
        description: "Erase one record with all its text, for good: when someone asks to be forgotten, or personal \
            data was logged. For a mistake, use `undo_action`.",
        effect: Effect::Erases,
        pack: Pack::Core,
    };

    type Kind = AsCommand;
    type Args = Args;
    type Output = Output;

    fn without_credit(_: Option<&Args>) -> WithoutCredit {
        WithoutCredit::Served
    }
}

impl Command for Forget {
    type Input = Input;

    async fn read(reading: &Reading<'_>, args: &Args) -> Result<Input> {
        let records = reading.records;
        if let Some(id) = &args.watch_id {
            return read_watch(records, args, id).await;
        }
        if args.topic.is_some() || args.community.is_some() {
            return read_note(records, args).await;
        }
        match (&args.opportunity_id, &args.action_id, &args.link_code, &args.customer) {
            (Some(id), None, None, None) => read_family(records, id).await,
            (None, Some(id), None, None) => match read_action(records, id).await {
                Err(error) if error.code == Code::ActionNotFound => Ok(Input::Missing),
                input => input,
            },
            (None, None, Some(code), None) => read_link(records, &tag::code_in(code)).await,
            (None, None, None, Some(customer)) => read_customer(records, customer).await,
            (None, None, None, None) => {
                Err(Error::invalid_input("opportunity_id", "or `action_id`, `link_code` or `customer` is required"))
            }
            _ => Err(Error::invalid_request(
                "Give only one of `opportunity_id`, `action_id`, `link_code` and `customer`.",
            )),
        }
    }

    fn decide(call: &Call<'_>, _: &Args, input: Input) -> Result<Decision<Output>> {
        let mut output = Output { forgotten: true, ..Output::default() };
        let change = match input {
            Input::Buried(others) => return Ok(Decision::Answer(Output { other_opportunities: others, ..output })),
            Input::Missing => return Ok(Decision::Answer(Output::default())),
            Input::Family(catalog, family, others) => {
                output.other_opportunities = others;
                let mut change = Change::new(catalog);
                revision::bury(&family, &call.project().salt, &mut change);
                change
            }
            Input::Event(action) => action.erase(&call.project().salt, call.now)?,
            Input::Customer(catalog, customer) => {
                let mut change = Change::new(catalog);
                change.customers.push(customer.tombstone(call.now));
                change.catalog.erasures += 1;
                change
            }
            Input::Correction(record, number) => record.amend(call, &Amendment::Erase(number))?.0,
            Input::Watch(id) => {
                let mut change = Change::default();
                change.erased_watch = Some(id);
                change
            }
            Input::Note(catalog, history) => {
                let mut change = Change::new(catalog);
                change.put_note(NoteHistory { versions: Vec::new(), ..history });
                change
            }
            Input::Link(catalog, link) => {
                let mut change = Change::new(catalog);
                change.put_link(Some(&link), link.tombstone())?;
                change
            }
        };
        Decision::commit(change, output)
    }

    async fn finish(call: &Call<'_>, args: &Args, mut output: Output) -> Result<Output> {
        if let Some(id) = &args.opportunity_id {
            let links = erasing::finish_opportunity(call, id).await?;
            output.erased_links = links.erased;
            output.detached_links = links.detached;
            output.hints.extend(hints::left_of_person(&output.other_opportunities));
        }
        if let Some(code) = &args.link_code {
            erasing::erase_channel_copies(call, &tag::code_in(code)).await?;
        }
        if let Some(customer) = &args.customer {
            erasing::erase_actions_of(call, customer).await?;
        }
        call.app.store.uploads(&call.workspace.id, &call.project().id).erase(call.now).await?;
        if let Some(id) = &args.watch_id {
            call.records.sweep_inbox(None, |item| item.watch_id == *id).await?;
        }
        // These two also run for an action that is not there, since an interrupted call may just have erased it.
        call.records.drop_unused_names().await?;
        call.app.store.scrub().await?;
        match (output.forgotten, &args.watch_id) {
            (true, _) => Ok(output),
            (false, Some(_)) => Err(Error::watch_not_found()),
            (false, None) => Err(Error::action_not_found()),
        }
    }
}

async fn read_family(records: &Records, id: &OpportunityId) -> Result<Input> {
    let batch = records.get(vec![Want::Catalog, Want::Opportunity(id.clone())]).await?;
    let root = records.root(batch.opportunity(id)?).await?.ok_or_else(Error::opportunity_not_found)?;
    let circles = records.circles_up_to(vec![root.id.clone()], MAX_OF_PERSON).await?;
    let theirs = circles.opportunities_of(&root.id).into_iter().filter(|it| it.is_counted() && it.id != root.id);
    let others = theirs.map(|it| it.id.clone()).collect();
    if root.is_forgotten() {
        return Ok(Input::Buried(others));
    }
    let mut family = records.opportunities(root.state.members.keys().cloned().collect()).await?;
    family.push(root);
    Ok(Input::Family(batch.catalog()?, family, others))
}

async fn read_action(records: &Records, id: &ActionId) -> Result<Input> {
    if let Some((record, number)) = id.correction() {
        let (record, _) = Correctable::read_correction(records, &record, number).await?;
        return Ok(Input::Correction(record, number));
    }
    Ok(Input::Event(Box::new(Erasable::read(records, id).await?)))
}

async fn read_customer(records: &Records, users_id: &str) -> Result<Input> {
    let id = Customer::id_for(&records.project.salt, users_id);
    let batch = records.get(vec![Want::Catalog, Want::Customer(id.clone())]).await?;
    let message = "No outcome of this project has that `customer`. Give it exactly as it was logged.";
    let customer = batch.customer(&id)?.ok_or_else(|| Error::new(404, Code::CustomerNotFound, message))?;
    Ok(Input::Customer(batch.catalog()?, customer))
}

async fn read_link(records: &Records, code: &LinkCode) -> Result<Input> {
    let batch = records.get(vec![Want::Catalog, Want::Link(code.clone())]).await?;
    let link = batch.link_or_tombstone(code)?.ok_or_else(Error::link_not_found)?;
    Ok(Input::Link(batch.catalog()?, Box::new(link)))
}

async fn read_watch(records: &Records, args: &Args, id: &WatchId) -> Result<Input> {
    if args.names_a_record() || args.topic.is_some() || args.community.is_some() {
        return Err(Error::invalid_request("`forget` erases one thing at a time. Give `watch_id` alone."));
    }
    Ok(if records.watch(id).await?.is_some() { Input::Watch(id.clone()) } else { Input::Missing })
}

impl Args {
    fn names_a_record(&self) -> bool {
        self.opportunity_id.is_some() || self.action_id.is_some() || self.link_code.is_some() || self.customer.is_some()
    }
}

async fn read_note(records: &Records, args: &Args) -> Result<Input> {
    if args.names_a_record() {
        return Err(Error::invalid_request("`forget` erases one thing at a time. Give `topic` or `community` alone."));
    }
    let about = playbook::about(args.topic.as_deref(), args.community.as_deref())?;
    let batch = records.get(vec![Want::Catalog, Want::NoteHistory(about.clone())]).await?;
    let history = batch.note_history(&about)?;
    if history.versions.is_empty() {
        let field = if args.topic.is_some() { "topic" } else { "community" };
        return Err(Error::invalid_input(field, "has no note, or it has been erased already"));
    }
    Ok(Input::Note(batch.catalog()?, history))
}
