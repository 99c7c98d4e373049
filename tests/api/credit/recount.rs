//! Random histories over a month's end, on several instances and a faulty store, against a plain recount.

use chrono::TimeDelta;
use futures_util::future::{join, join_all};
use growthlog::accounts::{self, credit};
use growthlog::domain::access::credential::Scope;
use growthlog::domain::amount::Amount;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::json;

use super::{PRICE, checkout, refund, send, server, settled, usd};
use crate::support::wire::Fault;
use crate::support::{TestApp, action, env_number};

const STEPS: usize = 40;
const PRICES: [&str; 3] = ["0.01", "0.01", "0.003333"];

struct History {
    random: StdRng,
    /// One for each of the prices, as during a deploy.
    instances: Vec<TestApp>,
    keys: Vec<String>,
    /// What the balance must be, from the answers that callers got.
    expected: Amount,
    /// Of each top-up, the cents that were paid and that are refunded.
    payments: Vec<(u32, u32)>,
    refused_for_credit: usize,
    refused_for_rate: usize,
}

/// `GROWTHLOG_TEST_HISTORIES` asks for more histories, and `GROWTHLOG_TEST_SEED` names the first.
#[tokio::test]
async fn the_ledger_equals_a_recount() {
    let first = env_number("GROWTHLOG_TEST_SEED").unwrap_or(1);
    let (mut refused_for_credit, mut refused_for_rate) = (0, 0);
    for seed in first..first + env_number("GROWTHLOG_TEST_HISTORIES").unwrap_or(4) {
        let mut history = History::start(seed).await;
        for step in 0..STEPS {
            history.take_step(step).await;
            if step % 10 == 9 {
                assert_eq!(settled(history.app()).await, history.expected, "seed {seed}, step {step}");
            }
        }
        let lines = history.app().app.store.ledger(&history.app().workspace).await.unwrap();
        assert!(lines.iter().filter(|line| line.month.is_some()).count() <= 2);
        refused_for_credit += history.refused_for_credit;
        refused_for_rate += history.refused_for_rate;
    }
    assert!(refused_for_credit > 0 && refused_for_rate > 0, "{refused_for_credit} and {refused_for_rate}");
}

impl History {
    async fn start(seed: u64) -> Self {
        let app = server(&[("GROWTHLOG_WRITES_PER_MINUTE", "4")]).await;
        app.travel_to("2027-01-31T22:30:00Z");
        credit::add(&app.app, &app.workspace, usd("0.1"), "first").await.unwrap();
        Self {
            random: StdRng::seed_from_u64(seed),
            instances: PRICES.map(|price| app.redeployed(PRICE, price)).into(),
            keys: vec![app.key.clone(), app.with_key(Scope::Write, None).await.key],
            expected: usd("0.1"),
            payments: Vec::new(),
            refused_for_credit: 0,
            refused_for_rate: 0,
        }
    }

    fn app(&self) -> &TestApp {
        &self.instances[0]
    }

    async fn take_step(&mut self, step: usize) {
        let app = self.app().clone();
        app.advance(TimeDelta::minutes(self.random.random_range(1..8)));
        self.inject_faults();
        match self.random.random_range(0..10) {
            0..5 => self.call_while_ticks_overlap().await,
            5 => _ = app.kill_at(1, app.tick_all()).await,
            6 => self.top_up().await,
            7 => self.refund().await,
            8 => self.replace_a_key().await,
            _ => {
                let key = step.to_string();
                let add = || credit::add(&app.app, &app.workspace, usd("0.02"), &key);
                app.kill_at(1, add()).await;
                let (first, second) = join(add(), add()).await;
                assert!(first.is_ok() && second.is_ok());
                self.expected += usd("0.02");
            }
        }
        app.wire.heal();
    }

    fn inject_faults(&mut self) {
        let mut random = StdRng::seed_from_u64(self.random.random());
        self.app().wire.inject(move |operation, request| {
            // A waiver whose reply is lost is sent again, which gives a call away and so can't be recounted exactly.
            let is_waiver = request["ExpressionAttributeValues"].to_string().contains(r#""N":"-"#);
            let faults: &[Fault] = match operation {
                "TransactWriteItems" => &[Fault::LoseReply, Fault::Conflict(0), Fault::StaleConnection],
                "UpdateItem" if is_waiver => &[Fault::Throttle],
                "UpdateItem" => &[Fault::LoseReply, Fault::Throttle],
                _ => &[Fault::LoseReply, Fault::Partial],
            };
            (random.random_range(0..8) == 0).then(|| faults[random.random_range(0..faults.len())])
        });
    }

    async fn call_while_ticks_overlap(&mut self) {
        let mut calls = Vec::new();
        for _ in 0..self.random.random_range(1..=5) {
            let instance = self.random.random_range(0..PRICES.len());
            let mut caller = self.instances[instance].clone();
            caller.key = self.keys[self.random.random_range(0..self.keys.len())].clone();
            let (tool, arguments, count) = match self.random.random_range(0..4) {
                0 => ("list_projects", json!({}), 1),
                1 => ("log_actions", json!({ "actions": vec![action(json!({})); 3] }), 3),
                2 => ("log_action", action(json!({ "outcome": { "type": "signup" } })), 1),
                _ => ("log_action", action(json!({})), 1),
            };
            let fee = usd(PRICES[instance]) * Amount::from(count);
            calls.push(async move { (caller.call(tool, arguments).await.status, fee) });
        }
        // A job's lease can run out, so settlements must also be able to overlap with no lease between them.
        let overlapping = self.instances.iter().map(|instance| async {
            instance.tick_all().await;
            credit::settle(&instance.app, &instance.workspace).await.unwrap();
        });
        let (answers, _) = join(join_all(calls), join_all(overlapping)).await;
        for (status, fee) in answers {
            match status {
                200 => self.expected -= fee,
                402 => self.refused_for_credit += 1,
                429 => self.refused_for_rate += 1,
                other => panic!("a call was answered {other}"),
            }
        }
    }

    async fn top_up(&mut self) {
        let cents = self.random.random_range(1..10);
        self.deliver(&checkout(self.app(), &format!("pi_{}", self.payments.len()), cents)).await;
        self.payments.push((cents, 0));
        self.expected += Amount::new(cents.into(), 2);
    }

    async fn refund(&mut self) {
        if self.payments.is_empty() {
            return;
        }
        let index = self.random.random_range(0..self.payments.len());
        let (paid, refunded) = self.payments[index];
        // It may be less than what is refunded already, as in an event that comes late.
        let so_far = self.random.random_range(0..=paid);
        self.deliver(&refund(&format!("pi_{index}"), so_far)).await;
        self.payments[index].1 = refunded.max(so_far);
        self.expected -= Amount::new(so_far.saturating_sub(refunded).into(), 2);
    }

    /// The first delivery may be killed. Then two instances get the event at once.
    async fn deliver(&mut self, body: &str) {
        if self.random.random() {
            self.app().kill_at(1, send(self.app(), body)).await;
        }
        assert_eq!(join(send(&self.instances[1], body), send(&self.instances[2], body)).await, (200, 200));
    }

    async fn replace_a_key(&mut self) {
        let app = self.app().clone();
        let old = std::mem::replace(&mut self.keys[1], app.with_key(Scope::Write, None).await.key);
        accounts::revoke(&app.app, &app.workspace, &app.holding(&old).key_id(), &[]).await.unwrap();
    }
}
