//! No change outgrows a transaction, and what mending costs does not follow the number of sign-ups.

use chrono::{DateTime, TimeDelta, Utc};
use growthlog::domain::ids::OpportunityId;
use growthlog::files::export::Format;
use serde_json::{Value, json};

use super::register;
use crate::files::{export, forged, import};
use crate::support::wire::Tally;
use crate::support::{TestApp, thread};

/// The most running experiments that an opportunity can be in.
const AT_ONCE: usize = 5;

/// One opportunity that has brought in many sign-ups.
struct Launch {
    app: TestApp,
    id: Value,
    /// The action that made it `contacted`.
    first_action: Value,
    links: Vec<String>,
}

impl Launch {
    /// The experiments run five at a time, and each round gets its share of the sign-ups, over all the links.
    /// Only one sign-up of each round is a call. The others are copies of those in an export, which costs far less.
    async fn new(signups: usize, links: usize, experiments: usize) -> Self {
        let small = TestApp::new().await;
        let mut first = small.log(json!({ "url": thread(1), "stage": "contacted" })).await;
        let id = first["opportunity"]["id"].take();
        let mut codes = Vec::new();
        for _ in 0..links {
            codes.push(small.link(json!({ "opportunity_id": id })).await);
        }
        let rounds = experiments / AT_ONCE;
        for _ in 0..rounds {
            small.advance(TimeDelta::days(15));
            join_experiments(&small, &id, "signup").await;
            small.log(json!({ "link_code": codes[0], "outcome": { "type": "signup" } })).await;
        }
        let file = export(&small, Format::Jsonl).await;
        let file = forged(&file, |lines| copy_signups(lines, signups - rounds, &codes));

        let app = TestApp::new().await;
        app.advance(small.app.now() - app.app.now() + TimeDelta::minutes(1));
        import(&app, &file).await;
        assert_eq!(app.briefing().await["outcomes"][0]["count"], signups);
        Self { app, id, first_action: first["action_id"].take(), links: codes }
    }

    async fn cost(&self, tool: &str, arguments: Value) -> (Value, Tally) {
        self.app.wire.take_tally();
        let result = self.app.ok(tool, arguments).await;
        let tally = self.app.wire.take_tally();
        println!("{tool}: {} trips, {} read units, {} write units", tally.trips, tally.read_units, tally.write_units);
        (result, tally)
    }

    async fn forget(&self) -> Tally {
        let (result, tally) = self.cost("forget", json!({ "opportunity_id": self.id })).await;
        assert_eq!(result["erased_links"].as_array().unwrap().len(), self.links.len());
        assert_eq!(self.app.briefing().await["outcomes"], json!([]));
        assert_eq!(self.app.differences().await, [""; 0]);
        tally
    }
}

fn copy_signups(lines: &mut Vec<Value>, count: usize, links: &[String]) {
    let is_signup = |line: &&Value| line["body"]["action"]["outcome"].is_object();
    let models: Vec<_> = lines.iter().filter(is_signup).cloned().collect();
    let latest: DateTime<Utc> = serde_json::from_value(models.last().unwrap()["at"].clone()).unwrap();
    let opportunity = lines.iter_mut().find(|line| line["type"] == "opportunity").unwrap();
    let id = OpportunityId(opportunity["id"].as_str().unwrap().into());
    let version = opportunity["version"].as_u64().unwrap() as usize;
    opportunity["version"] = (version + count).into();
    for n in 1..=count {
        let mut signup = models[(n - 1) * models.len() / count].clone();
        let at = json!(latest + TimeDelta::milliseconds(n as i64));
        signup["id"] = json!(id.action((version + n) as u32));
        signup["at"] = at.clone();
        signup["body"]["action"]["occurred_at"] = at;
        signup["body"]["action"]["link"] = json!(links[n % links.len()]);
        lines.push(signup);
    }
}

async fn join_experiments(app: &TestApp, id: &Value, metric: &str) {
    for _ in 0..AT_ONCE {
        app.ok("track", json!({ "id": id, "experiment_id": app.experiment(metric, 1_000_000).await })).await;
    }
}

async fn progress(app: &TestApp) -> Vec<Value> {
    let experiments = app.all("list_experiments", "experiments", json!({ "limit": 100 })).await;
    experiments.into_iter().map(|mut experiment| experiment["current"].take()).collect()
}

/// Undoes and merges in each direction, and returns the most read units that one of those calls took.
async fn mend(launch: &Launch) -> f64 {
    let app = &launch.app;
    let mut most: f64 = 0.0;
    let mut measure = async |tool: &str, arguments: Value| {
        let (result, tally) = launch.cost(tool, arguments).await;
        most = most.max(tally.read_units);
        result
    };
    let signup = app.log(json!({ "link_code": launch.links[0], "outcome": { "type": "signup" } })).await;
    measure("undo_action", json!({ "action_id": signup["action_id"] })).await;
    let undone = measure("undo_action", json!({ "action_id": launch.first_action })).await;
    assert_eq!(undone["opportunity"]["stage"], "discovered");

    let other = register(app, 2).await;
    app.ok("track", json!({ "id": other, "experiment_id": app.experiment("signup", 5).await })).await;
    for (from, into) in [(&other, &launch.id), (&launch.id, &other)] {
        let merged = measure("merge_opportunities", json!({ "from_id": from, "into_id": into })).await;
        measure("undo_action", json!({ "action_id": merged["action_id"] })).await;
    }
    most
}

#[tokio::test]
async fn three_hundred_signups_over_41_links_are_mended_and_forgotten_cheaply() {
    let launch = Launch::new(300, 41, 5).await;
    assert_eq!(progress(&launch.app).await, [300; 5]);
    assert!(mend(&launch).await < 30.0);
    assert!(launch.forget().await.trips < 100);
    assert_eq!(progress(&launch.app).await, [0; 6]);
}

#[tokio::test]
#[ignore = "it takes minutes"]
async fn thirty_thousand_signups_over_60_links_and_130_experiments_are_mended_in_100_read_units() {
    assert!(mend(&Launch::new(30_000, 60, 130).await).await < 100.0);
}

#[tokio::test]
async fn an_opportunity_that_was_in_100_experiments_is_forgotten() {
    let launch = Launch::new(20, 1, 100).await;
    assert_eq!(progress(&launch.app).await, [1; 100]);
    launch.forget().await;
    assert_eq!(progress(&launch.app).await, [0; 100]);
}

#[tokio::test]
async fn twenty_merged_opportunities_in_5_experiments_each_change_stage() {
    let app = TestApp::new().await;
    let into = register(&app, 0).await;
    for n in 0..20 {
        let id = register(&app, n).await;
        join_experiments(&app, &id, "replied").await;
        if n > 0 {
            app.ok("merge_opportunities", json!({ "from_id": id, "into_id": into })).await;
        }
    }
    app.log(json!({ "opportunity_id": into, "stage": "replied" })).await;
    assert_eq!(progress(&app).await, [1; 100]);
    app.ok("forget", json!({ "opportunity_id": into })).await;
    assert_eq!(progress(&app).await, [0; 100]);
    assert_eq!(app.differences().await, [""; 0]);
}
