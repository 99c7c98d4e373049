//! Making or ending a short link.

use super::args::Thing;
use super::{Args, Found, Made, Output};
use crate::calls::Call;
use crate::calls::views::LinkView;
use crate::domain::change::Change;
use crate::domain::hints;
use crate::domain::ids::{LinkCode, RANDOM_WIDTH};
use crate::domain::link::target::{self, Target};
use crate::domain::link::{Clicks, Credit, Link, Tracked};
use crate::domain::opportunity::Opportunity;
use crate::domain::place;
use crate::domain::place::channel;
use crate::error::{Code, Error, Result};

pub fn decide(call: &Call, args: &Args, found: Found) -> Result<Made> {
    let mut change = Change::new(found.catalog);
    let old = found.link.as_ref().map(|tracked| &tracked.link);
    let link = match old {
        Some(old) if args.closed && !old.closed => {
            change.catalog.close_link(&old.domain);
            Link { closed: true, ..old.clone() }
        }
        Some(old) => old.clone(),
        None => {
            let mut link = new_link(call, args, found.dossier.as_ref().map(|dossier| &dossier.opportunity))?;
            change.catalog.open_link(&link.domain)?;
            link.reroute(&Clicks::default(), &mut change.catalog, call.now);
            link
        }
    };
    change.put_link(old, link.clone());
    let (thing, created) = (Thing::Link(link.code.clone()), old.is_none());
    let hints = [
        hints::unreachable(&call.request.base_url).filter(|_| created),
        found.experiments.values().find_map(|experiment| hints::ended(experiment, call.now)),
    ];
    let tracked = Tracked { link, clicks: found.link.map(|tracked| tracked.clicks).unwrap_or_default() };
    let output = Output {
        link: Some(LinkView::of(&tracked, &call.request.base_url)),
        created,
        hints: hints.into_iter().flatten().collect(),
        ..Output::default()
    };
    Ok(Made { change, thing, output })
}

fn new_link(call: &Call, args: &Args, opportunity: Option<&Opportunity>) -> Result<Link> {
    let Target { url, domain } = target(args)?;
    Ok(Link {
        code: LinkCode(crate::random::text(RANDOM_WIDTH)),
        version: 0,
        project: call.project().id.clone(),
        url,
        domain,
        title: args.title.clone(),
        created_at: call.now,
        closed: false,
        suspended: call.workspace.suspended,
        own: Credit {
            opportunity: opportunity.map(|opportunity| opportunity.id.clone()),
            channel: args.channel.as_deref().map(channel::canonical).or_else(|| opportunity?.state.channel.clone()),
            experiment: args.experiment_id.clone(),
        },
        offers: Vec::new(),
        outcomes: 0,
        route: Vec::new(),
        rerouted: Default::default(),
    })
}

fn target(args: &Args) -> Result<Target> {
    let text = args.url.as_deref().ok_or_else(|| Error::invalid_input("url", "is required: where the link leads"))?;
    // A URL with another scheme is a target that is not allowed, and not a typing mistake.
    let url = place::web_url(text).or_else(|problem| url::Url::parse(text).map_err(|_| problem));
    let checked = target::check(&url.map_err(|problem| Error::invalid_input("url", problem))?);
    checked.map_err(|problem| Error { code: Code::LinkHostNotAllowed, ..Error::invalid_input("url", problem) })
}
