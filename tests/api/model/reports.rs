//! Reports, recounted by the rules of `docs/reports.md`.

use std::collections::BTreeMap;

use chrono::{DateTime, Datelike, NaiveDate, TimeDelta};
use chrono_tz::{America, Asia, Tz};
use growthlog::accounts;
use serde_json::{Value, json};

use super::actions::{Action, CountsFor, one_spelling};
use super::ledger::{Channel, DAY, Entry, Ledger, Time};
use super::opportunities::Opportunity;
use super::run::Run;
use super::stages::Stage;

/// The clocks go forward on the second day of each history: in New York at night, and in Havana at midnight. The last
/// zone is the project's own.
const ZONES: [Tz; 3] = [America::New_York, America::Havana, Asia::Shanghai];
const STAGES: [Stage; 4] = [Stage::Contacted, Stage::Replied, Stage::WillingToTalk, Stage::Converted];

/// Numbers, each under a name that says what it is. Zeros are left out.
#[derive(Debug, Default, PartialEq)]
struct Figures(BTreeMap<String, i64>);

impl Figures {
    fn add(&mut self, name: String, amount: i64) {
        let sum = self.0.remove(&name).unwrap_or(0) + amount;
        if sum != 0 {
            self.0.insert(name, sum);
        }
    }
}

struct Recount<'a> {
    ledger: &'a Ledger,
    zone: Tz,
    since: NaiveDate,
    until: NaiveDate,
    by: &'static str,
    experiment: Option<usize>,
}

pub async fn compare(run: &Run) {
    let ledger = &run.ledger;
    for (n, zone) in ZONES.into_iter().enumerate() {
        accounts::update_project(&run.app.app, &run.app.workspace, "acme-crm", Some(zone), false).await.unwrap();
        let today = day(ledger.now, zone);
        let march = |day| NaiveDate::from_ymd_opt(2027, 3, day).unwrap();
        for (since, until, by, experiment) in [
            (march(14), march(14), "channel", None),
            (march(15), march(16), "channel", None),
            (today + TimeDelta::days(1), today + TimeDelta::days(1), "channel", None),
            (march(10), today, "week", None),
            (march(10), today, ["community", "variant", "agent"][n], None),
            (march(13), today.max(march(13)), "channel", ledger.all_experiments().get(n).copied()),
        ] {
            let experiment_id = experiment.map(|experiment| &ledger.experiments[experiment].id);
            let arguments = json!({ "since": since, "until": until, "by": by, "experiment_id": experiment_id });
            let report = run.app.ok("get_report", arguments.clone()).await;
            let (figures, medians) = Recount { ledger, zone, since, until, by, experiment }.figures();
            assert_eq!(shown_figures(&report), figures, "{arguments} in {zone}");
            for row in report["rows"].as_array().unwrap() {
                let shown = row["median_days_to_convert"].as_f64().map(|days| days * DAY as f64);
                let expected = medians.get(&format!("row {}", row["name"].as_str().unwrap()));
                // The ledger has no seconds, and a report rounds to a thousandth of a day.
                let agree = shown.zip(expected).is_some_and(|(shown, expected)| (shown - *expected as f64).abs() < 3.0);
                assert!(agree || (shown.is_none() && expected.is_none()), "{row}, and not {expected:?} minutes");
            }
        }
    }
}

fn day(time: Time, zone: Tz) -> NaiveDate {
    DateTime::from_timestamp(time * 60, 0).unwrap().with_timezone(&zone).date_naive()
}

fn outcome_name(span: &str, kind: &str, unit: Option<&str>) -> String {
    format!("{span} {} in {}", one_spelling(kind), unit.map_or("-", one_spelling))
}

fn shown_figures(report: &Value) -> Figures {
    let mut figures = Figures::default();
    let number = |value: &Value| value.as_i64().unwrap();
    for span in ["totals", "previous"] {
        for count in STAGES.map(Stage::name).into_iter().chain(["actions"]) {
            figures.add(format!("{span} {count}"), number(&report[span][count]));
        }
        for sum in report[span]["outcomes"].as_array().unwrap() {
            let name = outcome_name(span, sum["type"].as_str().unwrap(), sum["unit"].as_str());
            figures.add(format!("{name} count"), number(&sum["count"]));
            figures.add(format!("{name} value"), number(&sum["value"]));
        }
    }
    for row in report["rows"].as_array().unwrap() {
        let name = row["name"].as_str().unwrap();
        for count in ["contacted", "replied", "converted"] {
            figures.add(format!("row {name} {count}"), number(&row[count]));
        }
        for money in row["revenue"].as_array().unwrap() {
            figures.add(format!("row {name} {}", money["unit"].as_str().unwrap()), number(&money["value"]));
        }
    }
    figures
}

impl Recount<'_> {
    /// Also gives each row's median time to convert.
    fn figures(&self) -> (Figures, BTreeMap<String, Time>) {
        let mut figures = Figures::default();
        let mut waits: BTreeMap<String, Vec<Time>> = BTreeMap::new();
        for (_, opportunity) in self.ledger.opportunities() {
            if self.experiment.is_none_or(|experiment| opportunity.experiments.contains(&experiment)) {
                self.count_opportunity(&opportunity, &mut figures, &mut waits);
            }
        }
        let mut medians = BTreeMap::new();
        for (row, mut waits) in waits {
            waits.sort();
            let median = (waits[(waits.len() - 1) / 2] + waits[waits.len() / 2]) / 2;
            medians.insert(row, median);
        }
        for (entry, action) in self.ledger.live_actions() {
            self.count_action(entry, action, &mut figures);
        }
        (figures, medians)
    }

    fn count_opportunity(&self, it: &Opportunity, figures: &mut Figures, waits: &mut BTreeMap<String, Vec<Time>>) {
        for stage in STAGES {
            if let Some(span) = date(it, stage).and_then(|time| self.span_of(time)) {
                figures.add(format!("{span} {}", stage.name()), 1);
            }
        }
        let [contacted, converted] = [Stage::Contacted, Stage::Converted].map(|stage| date(it, stage));
        let Some(row) = contacted.or(converted).and_then(|came| self.row(came, it, it.channel)) else { return };
        for stage in [Stage::Contacted, Stage::Replied, Stage::Converted] {
            figures.add(format!("{row} {}", stage.name()), date(it, stage).is_some().into());
        }
        if let (Some(contacted), Some(converted)) = (contacted, converted)
            && contacted <= converted
        {
            waits.entry(row).or_default().push(converted - contacted);
        }
    }

    fn count_action(&self, entry: &Entry, action: &Action, figures: &mut Figures) {
        let ledger = self.ledger;
        let link = action.link.map(|link| ledger.link(link)).unwrap_or_default();
        let opportunity = entry.on.or(link.opportunity).map(|subject| ledger.opportunity(ledger.leads_to(subject)));
        let opportunity = opportunity.filter(|it| it.is_counted).unwrap_or_default();
        if let Some(experiment) = self.experiment
            && !opportunity.experiments.contains(&experiment)
            && ![action.experiment, link.experiment].contains(&Some(experiment))
        {
            return;
        }
        let span = self.span_of(action.occurred);
        if let Some(span) = span {
            figures.add(format!("{span} actions"), 1);
        }
        let Some(outcome) = action.outcome else { return };
        let value = outcome.value.unwrap_or(0);
        if let Some(span) = span {
            let name = outcome_name(span, outcome.kind, outcome.unit);
            figures.add(format!("{name} count"), outcome.count());
            figures.add(format!("{name} value"), value);
        }

        let Some(currency) = outcome.unit.map(one_spelling).filter(|unit| *unit != "count") else { return };
        let row = match date(&opportunity, Stage::Contacted) {
            Some(contacted) => self.row(contacted, &opportunity, opportunity.channel),
            None => {
                let came = date(&opportunity, Stage::Converted).unwrap_or(Time::MAX).min(action.occurred);
                let channel = match action.counts_for {
                    CountsFor::Itself(channel) => channel,
                    CountsFor::Link(_) => link.channel,
                    CountsFor::Opportunity(_) => None,
                };
                self.row(came, &opportunity, channel.or(opportunity.channel))
            }
        };
        if let Some(row) = row.filter(|_| day(action.occurred, self.zone) >= self.since) {
            figures.add(format!("{row} {currency}"), value);
        }
    }

    fn span_of(&self, time: Time) -> Option<&'static str> {
        let length = (self.until - self.since).num_days() + 1;
        match (day(time, self.zone) - self.since).num_days().div_euclid(length) {
            0 => Some("totals"),
            -1 => Some("previous"),
            _ => None,
        }
    }

    /// The row of someone who first came at this time, if that is in the span.
    fn row(&self, came: Time, opportunity: &Opportunity, channel: Option<Channel>) -> Option<String> {
        let day = day(came, self.zone);
        let monday = day - TimeDelta::days(day.weekday().num_days_from_monday().into());
        let monday = monday.to_string();
        let name = match self.by {
            "week" => Some(monday.as_str()),
            "community" => opportunity.community().or(channel),
            "variant" => opportunity.variant,
            // One credential makes every call.
            "agent" => date(opportunity, Stage::Contacted).map(|_| "admin"),
            _ => channel,
        };
        let name = name.unwrap_or("unknown");
        (self.span_of(came) == Some("totals")).then(|| format!("row {name}"))
    }
}

fn date(opportunity: &Opportunity, stage: Stage) -> Option<Time> {
    match stage {
        Stage::Contacted => Some(opportunity.progress.start().0).filter(|time| *time != Time::MAX),
        _ => opportunity.progress.first_reaching(stage).map(|report| report.occurred),
    }
}
