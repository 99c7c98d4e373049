//! Random histories, with faults and races, end with every figure equal to a plain recount.

mod recount;
mod steps;

use std::collections::BTreeMap;

use chrono::{DateTime, TimeDelta, Utc};
use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use self::recount::{Credit, Entry, Experiment, Link, Model, What};
use self::steps::{Log, METRICS, SUBJECTS, Step, history};
use crate::support::wire::Fault;
use crate::support::{TestApp, seeded};

const START: &str = "2027-03-01T00:00:00Z";

#[test]
#[ignore = "its recount does not know corrections yet"]
fn random_histories_equal_a_recount() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let outcome = seeded(12).run(&history(), |(steps, seed, is_lagging)| {
        runtime.block_on(async {
            let mut run = Run::start(seed, is_lagging).await;
            for step in steps {
                run.take(step).await;
            }
            run.check().await;
        });
        Ok(())
    });
    outcome.unwrap();
}

struct Run {
    app: TestApp,
    seed: u64,
    model: Model,
    /// The id of each subject that has ever been registered.
    ids: BTreeMap<usize, Value>,
    /// Each call of `log_action`, with its result.
    calls: Vec<(Value, Value)>,
}

fn at(hours: i64) -> Value {
    let time = START.parse::<DateTime<Utc>>().unwrap() + TimeDelta::hours(hours);
    time.format("%FT%T%.3fZ").to_string().into()
}

fn pick<T>(items: &[T], index: Option<usize>) -> Option<usize> {
    index?.checked_rem(items.len())
}

fn subject(index: Option<usize>) -> Value {
    index.map_or(json!({}), |index| json!({ SUBJECTS[index].0: SUBJECTS[index].1 }))
}

impl Run {
    async fn start(seed: u64, is_lagging: bool) -> Self {
        let app = TestApp::new().await;
        app.travel_to(START);
        if is_lagging {
            app.wire.freeze_indexes();
        }
        Self { app, seed, model: Model::default(), ids: BTreeMap::new(), calls: Vec::new() }
    }

    fn inject_faults(&mut self) {
        self.seed = self.seed.wrapping_add(1);
        let mut rng = StdRng::seed_from_u64(self.seed);
        self.app.wire.inject(move |_, _| {
            let conflict = Fault::Conflict(rng.random_range(0..6));
            let faults = [
                Fault::LoseReply,
                Fault::ServerError,
                Fault::Throttle,
                Fault::ThrottleInside,
                Fault::Partial,
                conflict,
            ];
            faults.get(rng.random_range(0..40)).copied()
        });
    }

    fn experiment_id(&self, index: Option<usize>) -> Value {
        index.map_or(Value::Null, |index| self.model.experiments[index].id.clone())
    }

    fn live_id(&self, subject: usize) -> Option<Value> {
        self.model.registered.contains(&subject).then(|| self.ids[&subject].clone())
    }

    fn register(&mut self, subject: Option<usize>, result: &Value) {
        if let Some(subject) = subject.filter(|subject| self.model.registered.insert(*subject)) {
            self.ids.insert(subject, result["opportunity"]["id"].clone());
        }
    }

    async fn take(&mut self, step: Step) {
        self.inject_faults();
        let (app, now) = (self.app.clone(), self.model.entries.len());
        match step {
            Step::Log(logs) => self.log(logs).await,
            Step::Track { subject: index, channel, followup, experiment } => {
                let experiment = pick(&self.model.experiments, experiment);
                let mut arguments = subject(Some(index));
                (arguments["type"], arguments["channel"]) = ("opportunity".into(), channel.into());
                arguments["experiment_id"] = self.experiment_id(experiment);
                followup.inspect(|followup| arguments["next_followup"] = followup.map_or(Value::Null, at));
                self.register(Some(index), &app.ok("track", arguments).await);
                self.model.push(
                    Value::Null,
                    Some(self.model.root(index)),
                    What::Track { channel, followup, experiment },
                );
            }
            Step::Experiment { metric, deadline } if self.model.experiments.len() < 4 => {
                let (name, unit) = METRICS[metric];
                let arguments = json!({
                    "type": "experiment", "name": "Test", "metric": name, "unit": unit, "target": 1000, "deadline": at(deadline),
                });
                let id = app.ok("track", arguments).await["experiment"]["id"].take();
                self.model.experiments.push(Experiment {
                    id,
                    metric: name,
                    unit,
                    deadline,
                    from: now,
                    cancelled: None,
                });
            }
            Step::Cancel(index) if let Some(index) = pick(&self.model.experiments, Some(index)) => {
                app.ok("track", json!({ "id": self.experiment_id(Some(index)), "closed": true })).await;
                let clicks = self.model.experiment_clicks(index);
                self.model.experiments[index].cancelled.get_or_insert((now, clicks));
            }
            Step::Link { subject, channel, experiment } => {
                let subject =
                    subject.filter(|subject| self.model.registered.contains(subject)).map(|it| self.model.root(it));
                let experiment = pick(&self.model.experiments, experiment);
                let arguments = json!({
                    "channel": channel, "opportunity_id": subject.and_then(|it| self.live_id(it)), "experiment_id": self.experiment_id(experiment),
                });
                let channel = channel.or_else(|| self.model.channel(subject?));
                let (code, own) = (app.link(arguments).await, Credit { subject, channel, experiment });
                self.model.links.push(Link { code, own, clicks: 0 });
            }
            Step::Click(index) if let Some(index) = pick(&self.model.links, Some(index)) => {
                // A click is allowed to go uncounted when the store fails.
                app.wire.heal();
                assert_eq!(app.click(&self.model.links[index].code).await.status, 302);
                self.model.links[index].clicks += 1;
            }
            Step::Merge(from, into)
                if let (Some(from_id), Some(into_id)) = (self.live_id(from), self.live_id(into)) =>
            {
                let (from, into) = (self.model.root(from), self.model.root(into));
                if from != into {
                    let mut merged =
                        app.ok("merge_opportunities", json!({ "from_id": from_id, "into_id": into_id })).await;
                    self.model.push(merged["action_id"].take(), Some(into), What::Merge { from });
                }
            }
            Step::Undo(index) if let Some(entry) = self.model.revisable(index) => {
                app.ok("undo_action", json!({ "action_id": entry.id })).await;
                // Its key is free again, so a replay would be a new action.
                self.calls.retain(|(_, result)| result["action_id"] != entry.id);
                entry.is_live = false;
            }
            Step::ForgetAction(index) if let Some(entry) = self.model.revisable(index) => {
                app.ok("forget", json!({ "action_id": entry.id })).await;
                (entry.is_live, entry.id) = (false, Value::Null);
            }
            Step::Forget(subject) if let Some(id) = self.live_id(subject) => {
                app.ok("forget", json!({ "opportunity_id": id })).await;
                self.model.forget(subject);
            }
            Step::Replay(index) if let Some(index) = pick(&self.calls, Some(index)) => {
                let (arguments, mut first) = self.calls[index].clone();
                first["duplicate"] = true.into();
                assert_eq!(app.ok("log_action", arguments).await, first);
            }
            _ => {}
        }
    }

    /// All at once, and each of them twice, from two functions.
    async fn log(&mut self, mut logs: Vec<Log>) {
        let is_race = logs.len() > 1;
        let mut calls = Vec::new();
        for (n, log) in logs.iter_mut().enumerate() {
            log.experiment = pick(&self.model.experiments, log.experiment);
            // Which of two racers a link adopts is not told by their results.
            log.link = pick(&self.model.links, log.link).filter(|_| !is_race);
            let mut arguments = subject(log.subject);
            arguments["action"] =
                json!({ "summary": "Did it", "channel": log.channel, "occurred_at": at(log.occurred) });
            (arguments["stage"], arguments["experiment_id"]) = (log.stage.into(), self.experiment_id(log.experiment));
            arguments["link_code"] = log.link.map(|link| self.model.links[link].code.clone()).into();
            arguments["outcome"] =
                log.outcome.map(|(kind, unit, value)| json!({ "type": kind, "unit": unit, "value": value })).into();
            arguments["idempotency_key"] = format!("{}-{n}", self.seed).into();
            log.followup.inspect(|followup| arguments["next_followup"] = followup.map_or(Value::Null, at));
            calls.push(arguments);
        }
        let (warm, cold) = (self.app.clone(), self.app.cold());
        let twice = |arguments: &Value| {
            join_all([warm.ok("log_action", arguments.clone()), cold.ok("log_action", arguments.clone())])
        };
        let mut done = Vec::new();
        for ((log, arguments), mut results) in logs.into_iter().zip(&calls).zip(join_all(calls.iter().map(twice)).await)
        {
            results.sort_by_key(|result| result["duplicate"] == true);
            assert_eq!((&results[0]["duplicate"], &results[1]["duplicate"]), (&Value::Null, &json!(true)));
            assert_eq!(results[0]["action_id"], results[1]["action_id"]);
            done.push((log, arguments.clone(), results.swap_remove(0)));
        }
        done.sort_by_key(|(.., result)| result["opportunity"]["events"].as_u64());
        for (log, arguments, result) in done {
            self.register(log.subject, &result);
            self.model.log(result["action_id"].clone(), log);
            self.calls.push((arguments, result));
        }
    }

    async fn check(&self) {
        let (app, model) = (&self.app, &self.model);
        app.wire.heal();
        let states = model.states();
        for index in 0..SUBJECTS.len() {
            let found = app.ok("get_opportunity", subject(Some(index))).await["opportunity"].take();
            let found = found
                .is_object()
                .then(|| ["id", "stage", "next_followup_at", "events", "channel"].map(|name| found[name].clone()));
            let expected = model.registered.contains(&index).then(|| {
                let (root, state) = (model.root(index), &states[&model.root(index)]);
                let followup = state.followup.map_or(Value::Null, at);
                [self.ids[&root].clone(), state.stage.into(), followup, state.events.into(), state.channel.into()]
            });
            assert_eq!(found, expected, "{:?}", SUBJECTS[index]);
        }
        assert_eq!(figures(&app.briefing().await), model.figures());

        app.wire.freeze_indexes();
        let links = app.ok("list_links", json!({})).await["links"].take();
        for (index, link) in model.links.iter().enumerate() {
            let found = links.as_array().unwrap().iter().find(|found| found["code"] == link.code).unwrap();
            let expected = [json!(link.clicks), json!(model.link_outcomes(index)), json!(model.credit(index).channel)];
            assert_eq!(["clicks", "outcomes", "channel"].map(|name| found[name].clone()), expected);
        }
        let listed = app.all("list_actions", "actions", json!({ "limit": 7 })).await;
        let mut listed: Vec<_> =
            listed.iter().map(|action| (action["id"].to_string(), action["undone"] == false)).collect();
        let actions =
            model.entries.iter().filter(|entry| matches!(entry.what, What::Log { .. }) && !entry.id.is_null());
        let mut expected: Vec<_> = actions.map(|Entry { id, is_live, .. }| (id.to_string(), *is_live)).collect();
        listed.sort();
        expected.sort();
        assert_eq!(listed, expected);
    }
}

/// Every figure that is not zero, by a name that says what it is.
fn figures(briefing: &Value) -> BTreeMap<String, i64> {
    let rows = |list: &str| briefing[list].as_array().unwrap();
    let mut figures = BTreeMap::new();
    let mut put = |name: String, value: &Value| figures.insert(name, value.as_i64().unwrap());
    for (stage, count) in briefing["funnel"].as_object().unwrap() {
        put(format!("funnel {stage}"), count);
    }
    for row in rows("channels") {
        for stat in ["contacted", "replied", "willing_to_talk", "converted", "clicks", "outcomes"] {
            put(format!("channel {} {stat}", row["channel"].as_str().unwrap()), &row[stat]);
        }
    }
    for row in rows("outcomes") {
        for stat in ["count", "value"] {
            put(format!("outcome {} {} {} {stat}", row["type"], row["unit"], row["attribution"]), &row[stat]);
        }
    }
    for row in rows("experiments") {
        put(format!("experiment {}", row["id"]), &row["current"]);
    }
    figures.retain(|_, value| *value != 0);
    figures
}
