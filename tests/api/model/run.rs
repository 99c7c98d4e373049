//! One history under way: the server, the ledger and the dice.

use std::collections::BTreeMap;
use std::ops::Range;

use chrono::DateTime;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::Value;

use super::ledger::{Edit, HOUR, Ledger, Subject, Time, iso, minute_of};
use crate::support::TestApp;
use crate::support::wire::Fault;

pub struct Run {
    pub app: TestApp,
    pub ledger: Ledger,
    pub steps: u64,
    /// The id of each subject that has been registered.
    pub ids: BTreeMap<Subject, Value>,
    /// Each call of `log_action` that a retry would find, with its result.
    pub receipts: Vec<(Value, Value)>,
    pub indexes_lag: bool,
    seed: u64,
    dice: StdRng,
    transcript: Vec<String>,
}

impl Run {
    pub async fn start(seed: u64) -> Self {
        let app = TestApp::new().await;
        let indexes_lag = seed.is_multiple_of(5);
        if indexes_lag {
            app.wire.freeze_indexes();
        }
        let now = minute_of(&"2027-03-13T22:01:00Z".into()).unwrap();
        Self {
            app,
            ledger: Ledger { now, ..Ledger::default() },
            steps: 0,
            ids: BTreeMap::new(),
            receipts: Vec::new(),
            indexes_lag,
            seed,
            dice: StdRng::seed_from_u64(seed),
            transcript: Vec::new(),
        }
    }

    pub fn begin_step(&mut self) {
        self.set_clock();
        if self.seed.is_multiple_of(3) {
            self.inject_faults();
        }
    }

    pub fn end_step(&mut self) {
        self.app.wire.heal();
        self.steps += 1;
        self.ledger.now += 1;
        self.set_clock();
    }

    pub fn let_time_pass(&mut self) -> Option<()> {
        self.ledger.now += self.number(1..60) * HOUR;
        Some(())
    }

    pub fn let_indexes_catch_up(&mut self) {
        if self.indexes_lag {
            self.app.wire.freeze_indexes();
            self.indexes_lag = false;
        }
    }

    fn set_clock(&self) {
        // The extra second keeps the server inside the minute, whichever clock is read first.
        let time = DateTime::from_timestamp(self.ledger.now * 60 + 1, 0).unwrap();
        self.app.advance(time - self.app.app.now());
    }

    fn inject_faults(&mut self) {
        let mut dice = StdRng::seed_from_u64(self.dice.random());
        self.app.wire.inject(move |_, _| {
            let faults = [
                Fault::LoseReply,
                Fault::ServerError,
                Fault::Throttle,
                Fault::ThrottleInside,
                Fault::Partial,
                Fault::NeverSent,
                Fault::StaleConnection,
                Fault::InProgress,
                Fault::HalfTransaction,
                Fault::Conflict(dice.random_range(0..6)),
            ];
            faults.get(dice.random_range(0..80)).copied()
        });
    }

    /// A call that must succeed.
    pub async fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.note(format!("{tool} {}", without_nulls(&arguments)));
        let result = self.app.ok(tool, arguments).await;
        let made = [&result["action_id"], &result["link"]["code"], &result["experiment"]["id"]];
        let made: Vec<_> = made.into_iter().filter_map(Value::as_str).collect();
        *self.transcript.last_mut().unwrap() += &format!(" -> {}", made.join(" "));
        result
    }

    /// Adds a line to what is printed if the history fails.
    pub fn note(&mut self, line: String) {
        self.transcript.push(format!("{} {line}", iso(self.ledger.now)));
    }

    pub fn number(&mut self, range: Range<i64>) -> i64 {
        self.dice.random_range(range)
    }

    pub fn chance(&mut self, percent: i64) -> bool {
        self.number(0..100) < percent
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        if choices.is_empty() {
            return None;
        }
        Some(choices[self.dice.random_range(0..choices.len())].clone())
    }

    pub fn maybe<T: Clone>(&mut self, percent: i64, choices: &[T]) -> Option<T> {
        if self.chance(percent) { self.pick(choices) } else { None }
    }

    /// Sets a field or, less often, clears it.
    pub fn edit<T: Clone>(&mut self, percent: i64, choices: &[T]) -> Edit<T> {
        match self.maybe(percent, choices) {
            None => Edit::Keep,
            Some(_) if self.chance(30) => Edit::Clear,
            Some(value) => Edit::Set(value),
        }
    }

    /// A whole hour, this many hours from now.
    pub fn hour(&mut self, hours: Range<i64>) -> Time {
        (self.ledger.now / HOUR + self.number(hours)) * HOUR
    }

    pub fn followup(&mut self, percent: i64) -> Edit<Time> {
        let time = self.hour(-50..150);
        self.edit(percent, &[time])
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if std::thread::panicking() {
            println!("GROWTHLOG_TEST_SEED={} made these calls:\n{}", self.seed, self.transcript.join("\n"));
        }
    }
}

pub fn without_nulls(arguments: &Value) -> Value {
    let Some(fields) = arguments.as_object() else { return arguments.clone() };
    let given = fields.iter().filter(|(name, value)| !value.is_null() || *name == "next_followup");
    Value::Object(given.map(|(name, value)| (name.clone(), without_nulls(value))).collect())
}
