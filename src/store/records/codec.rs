//! A project's records as items, and back.

use std::borrow::Cow;

use aws_sdk_dynamodb::types::AttributeValue;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{compression, packing};
use crate::domain::amount;
use crate::domain::customer::Customer;
use crate::domain::experiment::Experiment;
use crate::domain::figures::catalog::Catalog;
use crate::domain::format::version1;
use crate::domain::ids::{ExperimentId, LinkCode, OpportunityId, ProjectId};
use crate::domain::link::{Clicks, Credit, Link, LinkTally};
use crate::domain::opportunity::Opportunity;
use crate::domain::opportunity::event::Event;
use crate::domain::people::person::Person;
use crate::domain::receipt::Receipt;
use crate::error::{Error, Result};
use crate::store::item::{self, Item};
use crate::store::keys::{self, Entries, Key};

/// Text, or bytes if it is compressed.
pub const PACKED: &str = "d";
/// The fields of an opportunity that the timeline index shows.
const LISTED: &[&str] = &["url", "contact", "channel"];
/// On an opportunity whose note is only in the edit that set it. See `long_notes.rs`.
const LACKS_NOTE: &str = "ln";
const VERSION: &str = "version";
/// On the item under an opportunity's id, if the opportunity itself is stored under another.
const MOVED_TO: &str = "moved_to";

/// The attributes of a link's tally. Each experiment's clicks are under that experiment's id.
pub const PEOPLE: &str = "people";
pub const BOTS: &str = "bots";
const FORGOTTEN: &str = "forgotten";
const CREDIT: [&str; 3] = ["opportunity", "channel", "experiment"];

pub fn opportunity_item(project: &ProjectId, opportunity: &Opportunity) -> Result<Item> {
    let whole = whole_opportunity_item(project, opportunity)?;
    let units = item::write_units(&whole);
    if units == 1 || opportunity.state.note_edit.is_none() {
        return Ok(whole);
    }
    let without_note = whole_opportunity_item(project, &opportunity.without_note())?;
    Ok(if item::write_units(&without_note) < units { without_note } else { whole })
}

fn whole_opportunity_item(project: &ProjectId, opportunity: &Opportunity) -> Result<Item> {
    let key = keys::opportunity(project, opportunity.stored_under());
    let mut attributes = keys::opportunity_entries(project, opportunity);
    if opportunity.edit_with_unread_note().is_some() {
        attributes.push((LACKS_NOTE, String::new()));
    }
    packed_item(&key, opportunity, LISTED, attributes)
}

pub fn lacks_note(opportunity: &Item) -> bool {
    opportunity.contains_key(LACKS_NOTE)
}

pub fn event_item(project: &ProjectId, event: &Event) -> Result<Item> {
    packed_item(&keys::event(project, event), event, &[], keys::event_entries(project, event))
}

pub fn link_item(link: &Link) -> Result<Item> {
    item::encode(&keys::link(&link.code), link, keys::link_entries(link))
}

pub fn experiment_item(project: &ProjectId, experiment: &Experiment) -> Result<Item> {
    item::encode(&keys::experiment(project, &experiment.id), experiment, Vec::new())
}

pub fn receipt_item(project: &ProjectId, receipt: &Receipt) -> Result<Item> {
    item::encode(&keys::receipt(project, &receipt.id), receipt, Vec::new())
}

pub fn person_item(project: &ProjectId, person: &Person) -> Result<Item> {
    item::encode(&keys::person(project, &person.id), person, keys::person_entries(person))
}

pub fn further_post_items(project: &ProjectId, person: &Person) -> Vec<Item> {
    let listing = |post| item::bare(&keys::further_post(project, &person.id, post));
    person.new_further_posts.iter().map(listing).collect()
}

pub fn customer_item(project: &ProjectId, customer: &Customer) -> Result<Item> {
    item::encode(&keys::customer(project, &customer.id), customer, Vec::new())
}

pub fn catalog_item(project: &ProjectId, catalog: &Catalog) -> Result<Item> {
    item::encode(&keys::catalog(project), catalog, Vec::new())
}

/// What leads from a moved opportunity's own id to where it is stored. `None` if it has not moved.
pub fn pointer_item(project: &ProjectId, opportunity: &Opportunity) -> Option<Item> {
    if *opportunity.stored_under() == opportunity.id {
        return None;
    }
    let mut pointer = item::bare(&keys::opportunity(project, &opportunity.id));
    pointer.insert(MOVED_TO.into(), item::string(&opportunity.stored_under().0));
    Some(pointer)
}

pub fn moved_to(item: &Item) -> Option<OpportunityId> {
    item::text(item, MOVED_TO).map(|id| OpportunityId(id.into()))
}

pub fn opportunity(item: &Item) -> Result<Opportunity> {
    unpacked(item, LISTED, version1::reshape_opportunity)
}

pub fn event(item: &Item) -> Result<Event> {
    unpacked(item, &[], version1::reshape_event)
}

/// The version and the fields in `outside` are attributes of their own, where conditions and indexes can reach them.
fn packed_item(key: &Key, record: &impl Serialize, outside: &[&str], entries: Entries) -> Result<Item> {
    let Ok(Value::Object(mut fields)) = serde_json::to_value(record) else {
        return Err(Error::internal("a record does not encode"));
    };
    let mut item = item::bare(key);
    item.insert(VERSION.into(), item::number(fields.shift_remove(VERSION).unwrap_or_default()));
    for name in outside {
        if let Some(Value::String(text)) = fields.shift_remove(*name) {
            item.insert((*name).into(), item::string(text));
        }
    }
    if fields["id"] == keys::id_in(key) {
        fields.shift_remove("id");
    }
    item.extend(entries.into_iter().map(|(name, value)| (name.to_owned(), item::string(value))));
    let packed = packing::pack(fields)?;
    item.insert(PACKED.into(), item::string(&packed));
    if item::write_units(&item) > 1 {
        let compressed = compression::compress(&packed).map_err(|_| Error::internal("a record does not compress"))?;
        item.insert(PACKED.into(), AttributeValue::B(compressed.into()));
    }
    Ok(item)
}

pub fn packed_text(item: &Item) -> Option<Cow<'_, str>> {
    match item.get(PACKED)? {
        AttributeValue::B(compressed) => compression::decompress(compressed.as_ref()).map(Cow::Owned),
        _ => item::text(item, PACKED).map(Cow::Borrowed),
    }
}

/// Only an upgrade meets an item of version 1, which is not packed.
fn unpacked<Record: DeserializeOwned>(item: &Item, outside: &[&str], reshape: fn(&mut Value)) -> Result<Record> {
    let unreadable = item::unreadable::<Record>;
    item::refuse_newer(item)?;
    if !item.contains_key(PACKED) {
        let mut record: Value = item::decode(item.clone())?;
        reshape(&mut record);
        return serde_json::from_value(record).map_err(|_| unreadable());
    }
    let mut fields = packed_fields(item).ok_or_else(unreadable)?;
    fields.entry("id").or_insert_with(|| keys::id_in(&Key::of(item)).into());
    fields.insert(VERSION.into(), item::version(item).into());
    for name in outside {
        fields.insert((*name).into(), item::text(item, name).into());
    }
    serde_json::from_value(Value::Object(fields)).map_err(|_| unreadable())
}

fn packed_fields(item: &Item) -> Option<Map<String, Value>> {
    packing::unpack(&packed_text(item)?)
}

/// Every field of an item by its full name, for showing how two items differ.
pub fn readable(item: &Item) -> Map<String, Value> {
    let mut outside = item.clone();
    outside.remove(PACKED);
    let mut fields: Map<String, Value> = serde_dynamo::from_item(outside).unwrap_or_default();
    fields.extend(packed_fields(item).unwrap_or_default());
    fields
}

/// `None` for a link that was forgotten.
pub fn tally(item: &Item) -> Option<LinkTally> {
    if item.contains_key(FORGOTTEN) {
        return None;
    }
    let count = |name: &str| amount::to_count(item::amount(item, name));
    let experiments = item.keys().filter(|name| name.starts_with("exp_") && !name.contains('.'));
    let during = experiments.map(|id| (ExperimentId(id.clone()), count(id))).collect();
    let [opportunity, channel, experiment] = CREDIT.map(|name| item::text(item, name).map(str::to_owned));
    Some(LinkTally {
        code: LinkCode(keys::id_in(&Key::of(item))),
        credit: Credit {
            opportunity: opportunity.map(OpportunityId),
            channel,
            experiment: experiment.map(ExperimentId),
        },
        clicks: Clicks { people: count(PEOPLE), bots: count(BOTS), during },
    })
}

/// The attributes by which a tally holds its copy of the link's credit.
pub fn credit_attributes(credit: Credit) -> impl Iterator<Item = (&'static str, Option<String>)> {
    let Credit { opportunity, channel, experiment } = credit;
    CREDIT.into_iter().zip([opportunity.map(|id| id.0), channel, experiment.map(|id| id.0)])
}

pub fn tally_item(link: &Link, clicks: &Clicks) -> Item {
    let mut tally = item::bare(&keys::tally(&link.project, &link.code));
    if link.is_forgotten() {
        tally.insert(FORGOTTEN.into(), item::number(1));
        return tally;
    }
    for (name, value) in credit_attributes(link.credit()) {
        tally.extend(value.map(|value| (name.to_owned(), item::string(value))));
    }
    tally.insert(PEOPLE.into(), item::number(clicks.people));
    tally.insert(BOTS.into(), item::number(clicks.bots));
    tally.extend(clicks.during.iter().map(|(experiment, count)| (experiment.0.clone(), item::number(count))));
    tally
}
