//! Registering or correcting an opportunity.

use super::args::Thing;
use super::{Args, Found, Made, Output};
use crate::calls::Call;
use crate::calls::arguments::types;
use crate::calls::views::OpportunityView;
use crate::domain::change::Change;
use crate::domain::hints;
use crate::domain::opportunity::event::{Body, Edit};
use crate::domain::opportunity::subject::Target;
use crate::domain::place::Place;
use crate::domain::place::channel;
use crate::error::{Error, Result};

fn place(args: &Args) -> Result<Option<Place>> {
    args.url.as_deref().map(Place::parse).transpose().map_err(|problem| Error::invalid_input("url", problem))
}

pub fn subject(args: &Args) -> Result<Target> {
    let missing = || Error::invalid_input("url", "or `contact` is required for an opportunity");
    types::target(None, place(args)?.as_ref(), args.contact.as_deref())?.ok_or_else(missing)
}

pub fn decide(call: &Call, args: &Args, found: Found) -> Result<Made> {
    let dossier = found.dossier.ok_or_else(Error::opportunity_not_found)?;
    // An agent that finds a thread again must not overwrite what someone wrote about it.
    let (known, mut kept) = (&dossier.opportunity.state, Vec::new());
    let mut text = |field, given: &Option<String>, known: &Option<String>| {
        let would_overwrite = args.thing().is_none() && given.is_some() && known.is_some() && given != known;
        kept.extend(would_overwrite.then_some(field));
        given.clone().filter(|_| !would_overwrite)
    };
    let edit = Edit {
        title: text("title", &args.title, &known.title),
        channel: args.channel.as_deref().map(channel::canonical),
        note: text("note", &args.note, &known.note),
        followup: args.next_followup.as_ref().map(|it| it.resolve(call.project().timezone, call.now)).transpose()?,
        experiment: args.experiment_id.clone(),
        ..Edit::default()
    };
    let mut change = Change::new(found.catalog);
    let (_, opportunity) = dossier.record(Body::Edit(edit), call.by(), &found.experiments, call.now, &mut change)?;
    let hints = [
        hints::for_kept(&kept),
        place(args)?.as_ref().and_then(hints::share_link),
        args.experiment_id.as_ref().and_then(|id| hints::ended(found.experiments.get(id)?, call.now)),
        hints::personal_data([&args.title, &args.note].into_iter().flatten()),
    ];
    let output = Output {
        opportunity: Some(OpportunityView::of(&opportunity)),
        created: dossier.is_new,
        hints: hints.into_iter().flatten().collect(),
        ..Output::default()
    };
    Ok(Made { change, thing: Thing::Opportunity(opportunity.id), output })
}
