//! Short links: making, correcting and clicking them, and what each is credited to.

use serde_json::{Value, json};

use super::ledger::{Channel, Edit, Fact, Ledger, Subject, Time};
use super::opportunities::CHANNELS;
use super::run::Run;

const MOST_LINKS: usize = 4;

pub struct Link {
    pub code: String,
    /// What `track` made it with.
    pub made: LinkState,
    pub is_erased: bool,
    /// The one that it was made for was forgotten, after the link had been moved to another.
    pub has_lost_its_opportunity: bool,
}

#[derive(Clone, Copy, Default)]
pub struct LinkState {
    pub opportunity: Option<Subject>,
    pub channel: Option<Channel>,
    pub experiment: Option<usize>,
    pub is_closed: bool,
}

#[derive(Default)]
pub struct LinkChange {
    pub link: usize,
    pub opportunity: Edit<Subject>,
    channel: Edit<Channel>,
    experiment: Edit<usize>,
    closed: Option<bool>,
}

pub async fn make(run: &mut Run) -> Option<()> {
    if run.ledger.known_links().len() == MOST_LINKS {
        return None;
    }
    let subject = run.maybe(50, &run.ledger.known_subjects());
    let channel = run.maybe(25, &CHANNELS);
    let experiment = run.maybe(30, &run.ledger.all_experiments());
    let arguments = json!({
        "type": "link",
        "url": "https://acme.example.com/pricing",
        "opportunity_id": subject.map(|subject| &run.ids[&subject]),
        "channel": channel,
        "experiment_id": experiment.map(|experiment| &run.ledger.experiments[experiment].id),
    });
    let code = run.call("track", arguments).await["link"]["code"].as_str().unwrap().to_owned();

    let opportunity = subject.map(|subject| run.ledger.leads_to(subject));
    let channel = channel.or(opportunity.and_then(|subject| run.ledger.opportunity(subject).channel));
    let made = LinkState { opportunity, channel, experiment, is_closed: false };
    run.ledger.links.push(Link { code, made, is_erased: false, has_lost_its_opportunity: false });
    Some(())
}

pub async fn correct(run: &mut Run) -> Option<()> {
    let link = run.pick(&run.ledger.known_links())?;
    let mut change = LinkChange { link, ..LinkChange::default() };
    match run.number(0..4) {
        0 => change.opportunity = run.edit(100, &run.ledger.known_subjects()),
        1 => change.channel = run.edit(100, &CHANNELS),
        2 => change.experiment = run.edit(100, &run.ledger.all_experiments()),
        _ => change.closed = Some(!run.ledger.link(link).is_closed),
    }
    let mut arguments = json!({});
    change.opportunity.write(&mut arguments, "opportunity_id", |subject| run.ids[&subject].clone());
    change.channel.write(&mut arguments, "channel", Value::from);
    change.experiment.write(&mut arguments, "experiment_id", |it| run.ledger.experiments[it].id.clone());
    if let Some(closed) = change.closed {
        arguments[if closed { "closed" } else { "reopen" }] = true.into();
    }
    if arguments == json!({}) {
        return None;
    }
    arguments["id"] = run.ledger.links[link].code.clone().into();
    let result = run.call("track", arguments).await;
    if let Edit::Set(subject) = &mut change.opportunity {
        *subject = run.ledger.leads_to(*subject);
        if let (None, Some(channel)) = (run.ledger.link(link).channel, run.ledger.opportunity(*subject).channel) {
            change.channel = Edit::Set(channel);
        }
    }
    run.ledger.record(&result["action_id"], None, Fact::Link(change));
    Some(())
}

pub async fn click(run: &mut Run) -> Option<()> {
    let every_link: Vec<_> = (0..run.ledger.links.len()).collect();
    let link = run.pick(&every_link)?;
    let code = run.ledger.links[link].code.clone();
    run.note(format!("click {code}"));
    // A click may go uncounted when the store fails, and its reader is not told.
    run.app.wire.heal();
    let is_redirected = run.app.click(&code).await.status == 302;
    assert_eq!(is_redirected, !run.ledger.links[link].is_erased && !run.ledger.link(link).is_closed);
    if is_redirected {
        run.ledger.record(&Value::Null, None, Fact::Click { link });
    }
    Some(())
}

impl Ledger {
    pub fn known_links(&self) -> Vec<usize> {
        (0..self.links.len()).filter(|link| !self.links[*link].is_erased).collect()
    }

    /// The link as it is now. One that was erased credits nothing.
    pub fn link(&self, link: usize) -> LinkState {
        if self.links[link].is_erased {
            return LinkState::default();
        }
        let mut state = self.links[link].made;
        // A link adopts what it lacks from the actions that are logged with its code.
        for (_, action) in self.live_actions().filter(|(_, action)| action.link == Some(link)) {
            state.opportunity =
                state.opportunity.or(action.named.filter(|_| !self.links[link].has_lost_its_opportunity));
            state.channel = state.channel.or(action.channel_for_link);
            state.experiment = state.experiment.or(action.experiment);
        }
        // A correction outranks that, so what was cleared stays empty.
        for entry in self.live() {
            if let Fact::Link(change) = &entry.fact
                && change.link == link
            {
                change.opportunity.apply(&mut state.opportunity);
                change.channel.apply(&mut state.channel);
                change.experiment.apply(&mut state.experiment);
                state.is_closed = change.closed.unwrap_or(state.is_closed);
            }
        }
        state
    }

    /// When each of a link's clicks came.
    pub fn clicks(&self, link: usize) -> Vec<Time> {
        let clicks = self.live().filter(|entry| matches!(entry.fact, Fact::Click { link: clicked } if clicked == link));
        clicks.map(|entry| entry.recorded).collect()
    }
}

pub async fn compare(run: &Run) {
    let ledger = &run.ledger;
    let mut expected = Vec::new();
    for link in ledger.known_links().into_iter().rev() {
        let state = ledger.link(link);
        let outcomes = ledger
            .live_actions()
            .filter(|(_, it)| it.link == Some(link) && it.outcome.is_some_and(|outcome| outcome.count() == 1));
        expected.push(json!({
            "code": ledger.links[link].code,
            "opportunity_id": state.opportunity.map(|subject| &run.ids[&subject]),
            "channel": state.channel,
            "experiment_id": state.experiment.map(|experiment| &ledger.experiments[experiment].id),
            "closed": state.is_closed,
            "clicks": ledger.clicks(link).len(),
            "outcomes": outcomes.count(),
        }));
    }
    let shown = run.app.all("list_links", "links", json!({ "limit": 3 })).await;
    assert_eq!(shown.len(), expected.len());
    for (shown, expected) in shown.iter().zip(&expected) {
        for (name, value) in expected.as_object().unwrap() {
            assert_eq!(&shown[name], value, "{name} of the link {}", expected["code"]);
        }
    }
}
