//! The briefing's figures and lists.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::actions::{CountsFor, one_spelling};
use super::ledger::{DAY, HOUR, Ledger, Time, iso, minute_of};
use super::run::Run;
use super::stages::Stage;

/// The project is in Shanghai.
const ZONE_OFFSET: Time = 8 * HOUR;

/// Numbers, each under a name that says what it is.
#[derive(Default)]
struct Figures(BTreeMap<String, i64>);

impl Figures {
    fn add(&mut self, name: String, amount: i64) {
        *self.0.entry(name).or_default() += amount;
    }

    fn add_to_channel(&mut self, channel: Option<&str>, column: &str, amount: i64) {
        self.add(format!("channel {} {column}", channel.unwrap_or("other")), amount);
    }

    fn add_outcomes(&mut self, kind: &str, unit: Option<&str>, attribution: &str, count: i64, value: Option<i64>) {
        let row = format!("outcome {} {} {attribution}", one_spelling(kind), unit.map_or("-", one_spelling));
        self.add(format!("{row} count"), count);
        self.add(format!("{row} value"), value.unwrap_or(0));
    }

    fn get(&self, name: &str) -> i64 {
        self.0.get(name).copied().unwrap_or(0)
    }
}

pub async fn compare(run: &Run) {
    let briefing = run.app.briefing().await;
    let (shown, expected) = (shown_figures(&briefing), recount(&run.ledger));
    let names: BTreeSet<_> = shown.0.keys().chain(expected.0.keys()).collect();
    let mut differences = Vec::new();
    for name in names {
        if shown.get(name) != expected.get(name) {
            differences.push(format!("{name} is {}, and should be {}", shown.get(name), expected.get(name)));
        }
    }
    assert!(differences.is_empty(), "{differences:?}");
    compare_experiments(&run.ledger, rows(&briefing, "experiments"));
    if !run.indexes_lag {
        compare_lists(run, &briefing);
    }
}

fn rows<'a>(briefing: &'a Value, list: &str) -> &'a [Value] {
    briefing[list].as_array().unwrap()
}

fn shown_figures(briefing: &Value) -> Figures {
    let mut figures = Figures::default();
    for (stage, count) in briefing["funnel"].as_object().unwrap() {
        figures.add(format!("funnel {stage}"), count.as_i64().unwrap());
    }
    for row in rows(briefing, "channels") {
        for column in ["contacted", "replied", "willing_to_talk", "converted", "clicks", "outcomes"] {
            figures.add_to_channel(row["channel"].as_str(), column, row[column].as_i64().unwrap());
        }
    }
    for row in rows(briefing, "outcomes") {
        let rows_before = figures.0.len();
        let (kind, attribution) = (row["type"].as_str().unwrap(), row["attribution"].as_str().unwrap());
        let count = row["count"].as_i64().unwrap();
        figures.add_outcomes(kind, row["unit"].as_str(), attribution, count, row["value"].as_i64());
        assert!(figures.0.len() > rows_before, "another spelling of {row} has a row too");
    }
    figures
}

fn recount(ledger: &Ledger) -> Figures {
    let mut figures = Figures::default();
    for (_, opportunity) in ledger.opportunities() {
        figures.add(format!("funnel {}", opportunity.progress.stage.name()), 1);
        for stage in [Stage::Contacted, Stage::Replied, Stage::WillingToTalk, Stage::Converted] {
            if opportunity.progress.first_reaching(stage).is_some() {
                figures.add_to_channel(opportunity.channel, stage.name(), 1);
            }
        }
    }
    for link in ledger.known_links() {
        figures.add_to_channel(ledger.link(link).channel, "clicks", ledger.clicks(link).len() as i64);
    }
    for (_, action) in ledger.live_actions() {
        let Some(outcome) = action.outcome else { continue };
        let is_direct = action.named.is_some() || action.link.is_some();
        let attribution = if is_direct { "direct" } else { "unknown" };
        figures.add_outcomes(outcome.kind, outcome.unit, attribution, outcome.count(), outcome.value);

        let channel = match action.counts_for {
            CountsFor::Itself(channel) => channel,
            CountsFor::Opportunity(subject) => ledger.opportunity(ledger.leads_to(subject)).channel,
            CountsFor::Link(link) => ledger.link(link).channel,
        };
        if is_direct || channel.is_some() {
            figures.add_to_channel(channel, "outcomes", outcome.count());
        }
    }
    figures
}

/// Running experiments come first, the nearest deadline on top. Those that ended may follow.
fn compare_experiments(ledger: &Ledger, shown: &[Value]) {
    let mut running = Vec::new();
    for (experiment, made) in ledger.experiments.iter().enumerate() {
        let status = ledger.status(experiment);
        if status == "running" {
            running.push(json!([status, iso(made.deadline)]).to_string());
        }
        if let Some(row) = shown.iter().find(|row| row["id"] == made.id) {
            let expected = json!([made.id, ledger.current(experiment), status]);
            assert_eq!(json!([row["id"], row["current"], row["status"]]), expected);
        }
    }
    running.sort();
    let describe = |row: &Value| json!([row["status"], minute_of(&row["deadline_at"]).map(iso)]).to_string();
    assert_eq!(shown.iter().take(running.len()).map(describe).collect::<Vec<_>>(), running);
}

fn compare_lists(run: &Run, briefing: &Value) {
    let tomorrow = ((run.ledger.now + ZONE_OFFSET) / DAY + 1) * DAY - ZONE_OFFSET;
    let mut expected: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for (subject, opportunity) in run.ledger.opportunities() {
        let (stage, due) = (opportunity.progress.stage, opportunity.progress.due());
        let list = match due {
            Some(due) if due < tomorrow => "due",
            Some(_) => "upcoming",
            None if stage.is_closed() => continue,
            None => "waiting",
        };
        let row = json!([run.ids[&subject], stage.name(), due.map(iso), opportunity.channel, opportunity.title]);
        expected.entry(list).or_default().insert(row.to_string());
    }

    let due = |row: &Value| minute_of(&row["next_followup_at"]);
    let describe = |row: &Value| json!([row["id"], row["stage"], due(row).map(iso), row["channel"], row["title"]]);
    for list in ["due", "upcoming", "waiting"] {
        let mut shown: Vec<_> = rows(briefing, list).iter().map(|row| describe(row).to_string()).collect();
        shown.sort();
        assert_eq!(shown, Vec::from_iter(expected.remove(list).unwrap_or_default()), "{list}");
    }

    let warmest_first = |row: &Value| Reverse(Stage::ALL.into_iter().find(|stage| row["stage"] == stage.name()));
    assert!(rows(briefing, "due").is_sorted_by_key(|row| (warmest_first(row), due(row))), "{}", briefing["due"]);
    assert!(rows(briefing, "upcoming").is_sorted_by_key(due), "{}", briefing["upcoming"]);
    assert!(rows(briefing, "waiting").is_sorted_by_key(warmest_first), "{}", briefing["waiting"]);
}
