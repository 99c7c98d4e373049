//! `log_action`, its retries and races, and corrections of a summary.

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::ledger::{Channel, Edit, Fact, Ledger, Standing, Subject, Time, iso, minute_of};
use super::opportunities::{self, CHANNELS, TEXTS};
use super::run::{Run, without_nulls};
use super::stages::Stage;

/// The spellings in one row are one outcome type, or one unit. The first names the row.
const TYPES: [&[&str]; 2] = [&["signup", "Sign-up", "sign_up", "signups", "sign-ups"], &["purchase", "Purchases"]];
const UNITS: [&[&str]; 3] = [&["cny", "RMB", "元"], &["usd", "USD"], &["count"]];
const SUMMARY: &str = "Did it";

pub struct Action {
    /// The opportunity that the call named.
    pub named: Option<Subject>,
    pub occurred: Time,
    pub stage: Option<Stage>,
    pub followup: Edit<Time>,
    /// It is also given as the variant.
    pub title: Option<&'static str>,
    pub channel: Option<Channel>,
    pub outcome: Option<Outcome>,
    pub experiment: Option<usize>,
    pub link: Option<usize>,
    pub counts_for: CountsFor,
    /// What an opportunity with no channel takes from it.
    pub channel_for_opportunity: Option<Channel>,
    /// What a link with no channel takes from it.
    pub channel_for_link: Option<Channel>,
}

/// Whose channel an outcome counts for. It is settled when the action is logged.
#[derive(Clone, Copy)]
pub enum CountsFor {
    Itself(Option<Channel>),
    Opportunity(Subject),
    Link(usize),
}

#[derive(Clone, Copy)]
pub struct Outcome {
    pub kind: &'static str,
    pub unit: Option<&'static str>,
    pub value: Option<i64>,
}

impl Outcome {
    /// A negative value takes back, and is not one more.
    pub fn count(&self) -> i64 {
        (self.value.unwrap_or(0) >= 0).into()
    }
}

/// The name of an outcome type or a unit, however it is spelled.
pub fn one_spelling(word: &str) -> &'static str {
    let is_its_row = |row: &&[&str]| row.iter().any(|spelling| spelling.eq_ignore_ascii_case(word));
    let row = TYPES.into_iter().chain(UNITS).find(is_its_row);
    row.unwrap_or_else(|| panic!("no call gave the word {word}"))[0]
}

pub async fn log(run: &mut Run) -> Option<()> {
    let action = random_action(run);
    let arguments = arguments(run, &action, 0);
    let result = run.call("log_action", arguments.clone()).await;
    record(run, action, arguments, result);
    Some(())
}

/// Several calls at once on one opportunity, each of them sent to two functions.
pub async fn race(run: &mut Run) -> Option<()> {
    let named = run.pick(&opportunities::all_subjects());
    let mut calls = Vec::new();
    for n in 0..run.number(2..5) {
        let action = Action { named, occurred: run.hour(-30..1), ..random_action(run) };
        let arguments = arguments(run, &action, n);
        calls.push((action, arguments));
    }
    let (warm, cold) = (run.app.clone(), run.app.cold());
    let twice = |arguments: &Value| {
        join_all([warm.ok("log_action", arguments.clone()), cold.ok("log_action", arguments.clone())])
    };
    let answers = join_all(calls.iter().map(|(_, arguments)| twice(arguments))).await;

    let mut done = Vec::new();
    for ((action, arguments), mut pair) in calls.into_iter().zip(answers) {
        pair.sort_by_key(|result| result["duplicate"] == true);
        assert_eq!([&pair[0]["duplicate"], &pair[1]["duplicate"]], [&Value::Null, &json!(true)]);
        assert_eq!(pair[0]["action_id"], pair[1]["action_id"]);
        done.push((action, arguments, pair.swap_remove(0)));
    }
    done.sort_by_key(|(_, _, result)| result["opportunity"]["events"].as_u64());
    for (action, arguments, result) in done {
        run.note(format!("racing log_action {} -> {}", without_nulls(&arguments), result["action_id"]));
        record(run, action, arguments, result);
    }
    Some(())
}

/// A repeat gets the first result, whatever has happened since.
pub async fn retry(run: &mut Run) -> Option<()> {
    let (arguments, first) = run.pick(&run.receipts.clone())?;
    let again = run.call("log_action", arguments).await;
    assert_eq!(again["duplicate"], true);
    assert_eq!([&again["action_id"], &again["opportunity"]], [&first["action_id"], &first["opportunity"]]);
    Some(())
}

pub async fn correct(run: &mut Run) -> Option<()> {
    let ids: Vec<_> = run.ledger.live_actions().map(|(entry, _)| entry.id.clone()).collect();
    let action_id = run.pick(&ids)?;
    let text = format!("Mended in step {}", run.steps);
    let result = run.call("track", json!({ "id": action_id, "summary": text })).await;
    run.ledger.record(&result["action_id"], None, Fact::Summary { action_id, text });
    Some(())
}

fn random_action(run: &mut Run) -> Action {
    let link = run.maybe(35, &run.ledger.known_links());
    let named = run.maybe(if link.is_some() { 45 } else { 90 }, &opportunities::all_subjects());
    let occurred = if run.chance(50) { run.ledger.now } else { run.hour(-100..10) };
    let mut action = Action {
        named,
        occurred,
        stage: None,
        followup: Edit::Keep,
        title: None,
        channel: run.maybe(20, &CHANNELS),
        outcome: if run.chance(45) { Some(random_outcome(run)) } else { None },
        experiment: run.maybe(25, &run.ledger.all_experiments()),
        link,
        counts_for: CountsFor::Itself(None),
        channel_for_opportunity: None,
        channel_for_link: None,
    };
    // Many outcomes come with nothing else, as a site's sign-ups do.
    if action.outcome.is_none() || run.chance(30) {
        action.stage = run.maybe(80, &Stage::ALL);
        action.followup = run.followup(25);
        action.title = run.maybe(20, &TEXTS).filter(|_| named.is_some());
    }
    action
}

fn random_outcome(run: &mut Run) -> Outcome {
    let kind = run.pick(&TYPES.concat()).unwrap();
    let value = run.maybe(70, &[0, 1, -2, 5, 49]);
    let unit = run.maybe(80, &UNITS.concat()).filter(|_| value.is_some());
    Outcome { kind, unit, value }
}

fn arguments(run: &Run, action: &Action, racer: i64) -> Value {
    let mut arguments = json!({
        "action": { "summary": SUMMARY, "channel": action.channel },
        "title": action.title, "variant": action.title,
        "stage": action.stage.map(Stage::name),
        "experiment_id": action.experiment.map(|experiment| &run.ledger.experiments[experiment].id),
        "link_code": action.link.map(|link| &run.ledger.links[link].code),
        "outcome": action.outcome.map(|it| json!({ "type": it.kind, "unit": it.unit, "value": it.value })),
        "idempotency_key": format!("{}-{racer}", run.steps),
    });
    if let Some(subject) = action.named {
        opportunities::name(subject, &mut arguments);
    }
    if action.occurred != run.ledger.now {
        arguments["action"]["occurred_at"] = iso(action.occurred).into();
    }
    action.followup.write_followup(&mut arguments);
    arguments
}

/// Writes the action in the ledger, and compares the opportunity in its result.
fn record(run: &mut Run, mut action: Action, arguments: Value, result: Value) {
    let ledger = &mut run.ledger;
    action.named = action.named.map(|subject| ledger.leads_to(subject));
    // A call with only a link's code goes on the link's opportunity.
    let of_link = action.link.and_then(|link| ledger.link(link).opportunity);
    let on = action.named.or(of_link).map(|subject| ledger.leads_to(subject));
    settle_channels(ledger, &mut action, on);
    ledger.record(&result["action_id"], on, Fact::Action(action));

    let shown = &result["opportunity"];
    if let Some(subject) = on {
        let id = run.ids.entry(subject).or_insert(shown["id"].clone());
        let expected = ledger.opportunity(subject);
        assert_eq!(
            json!([shown["id"], shown["stage"], minute_of(&shown["next_followup_at"]).map(iso), shown["events"]]),
            json!([id, expected.progress.stage.name(), expected.progress.due().map(iso), expected.actions]),
        );
    } else {
        assert_eq!(shown, &Value::Null);
    }
    run.receipts.push((arguments, result));
}

fn settle_channels(ledger: &Ledger, action: &mut Action, on: Option<Subject>) {
    let of_opportunity = on.and_then(|subject| ledger.opportunity(subject).channel);
    let of_named = of_opportunity.filter(|_| action.named.is_some());
    let of_link = action.link.and_then(|link| ledger.link(link).channel);
    action.channel_for_link = action.channel.or(of_named);

    // An opportunity with no channel takes the link's, as if the call had given it.
    let takes_links = on.is_some() && of_opportunity.is_none();
    let given = action.channel.or(of_link.filter(|_| takes_links));
    action.counts_for = match (on, action.link) {
        _ if given.is_some() => CountsFor::Itself(given),
        (Some(subject), _) if of_named.is_some() || of_link.is_none() => CountsFor::Opportunity(subject),
        (_, Some(link)) => CountsFor::Link(link),
        (_, None) => CountsFor::Itself(None),
    };

    let sets_more = action.stage.is_some()
        || action.followup != Edit::Keep
        || action.experiment.is_some()
        || action.title.is_some()
        || action.occurred > ledger.now;
    let is_bare_outcome = action.outcome.is_some() && !sets_more;
    action.channel_for_opportunity = given.filter(|_| !is_bare_outcome || of_opportunity.is_none());
}

/// `list_actions` has every action that was not forgotten, with its latest summary.
pub async fn compare(run: &Run) {
    let mut expected = Vec::new();
    for entry in &run.ledger.entries {
        if !matches!(entry.fact, Fact::Action(_)) || entry.standing == Standing::Forgotten {
            continue;
        }
        let mut summary = SUMMARY;
        for correction in run.ledger.live() {
            if let Fact::Summary { action_id, text } = &correction.fact
                && *action_id == entry.id
            {
                summary = text;
            }
        }
        let opportunity = entry.on.map(|subject| &run.ids[&run.ledger.leads_to(subject)]);
        expected.push(json!([entry.id, summary, entry.standing == Standing::Undone, opportunity]).to_string());
    }
    let listed = run.app.all("list_actions", "actions", json!({ "limit": 9 })).await;
    let row = |it: &Value| json!([it["id"], it["summary"], it["undone"], it["opportunity_id"]]).to_string();
    let mut shown: Vec<_> = listed.iter().map(row).collect();
    shown.sort();
    expected.sort();
    assert_eq!(shown, expected);
}
