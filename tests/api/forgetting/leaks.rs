//! After `forget`, no text that was ever given for the opportunity is in any item, export or file.
//!
//! Every such text has `MARK` in it. Packing renames an item's fields and leaves its text as it is, so a search of the
//! items finds packed text too, which each case shows before it forgets.

use std::fs;
use std::path::Path;

use growthlog::files::export::Format;
use growthlog::store::Store;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::files::{export, import};
use crate::support::{TestApp, runtime, seeded, thread};

const MARK: &str = "quell";
const KINDS_OF_STEP: u8 = 15;

/// What to do, and a number that settles the details.
type Step = (u8, usize);

/// One person, under the three names that are merged before the end.
struct Person {
    app: TestApp,
    sides: Vec<Value>,
    /// The ids that `undo_action` takes.
    events: Vec<Value>,
    actions: Vec<Value>,
    /// Those that were made for the person.
    links: Vec<Value>,
    /// Made for nobody, so it adopts whoever is logged with it first.
    shared_link: String,
    experiment: Value,
    texts: usize,
}

impl Person {
    async fn new(app: TestApp) -> Self {
        let mut sides = Vec::new();
        for mut side in [
            json!({ "url": format!("https://{MARK}.example/{MARK}?who={MARK}") }),
            json!({ "url": format!("https://www.reddit.com/user/{MARK}mann") }),
            json!({ "contact": format!("Anna {MARK}mann") }),
        ] {
            side["type"] = "opportunity".into();
            sides.push(app.ok("track", side).await["opportunity"]["id"].take());
        }
        let shared_link = app.link(json!({ "title": "Stays" })).await;
        let experiment = app.experiment("signup", 99).await;
        Self { app, sides, events: vec![], actions: vec![], links: vec![], shared_link, experiment, texts: 0 }
    }

    fn text(&mut self) -> String {
        self.texts += 1;
        format!("{MARK} {}", self.texts)
    }

    /// A step may be refused, as when it corrects an action that is undone. That must leave no text either.
    async fn take(&mut self, (kind, n): Step) {
        let side = pick(&self.sides, n);
        let own_link = pick(&self.links, n);
        let link = if n.is_multiple_of(2) { json!(self.shared_link) } else { own_link.clone() };
        let (tool, arguments) = match kind {
            0 | 1 => ("log_action", self.action_with_every_text(side, link, n)),
            2 => {
                let outcome = json!({ "type": "signup", "evidence": self.text() });
                let action = json!({ "summary": self.text() });
                (
                    "log_action",
                    json!({ "opportunity_id": side, "link_code": link, "outcome": outcome, "action": action }),
                )
            }
            3 => ("track", json!({ "id": side, "title": self.text(), "note": self.text(), "channel": self.text() })),
            4 => ("track", json!({ "id": side, "clear": ["note", "title"], "experiment_id": self.experiment })),
            5 => ("track", json!({ "id": pick(&self.actions, n), "summary": self.text(), "note": self.text() })),
            6 | 7 => {
                let url = format!("https://{MARK}-shop.example/{MARK}{n}");
                let (title, channel, key) = (self.text(), self.text(), self.text());
                let link = json!({
                    "type": "link", "url": url, "title": title, "channel": channel, "opportunity_id": side,
                    "idempotency_key": key,
                });
                ("track", link)
            }
            8 => ("track", json!({ "id": own_link, "title": self.text(), "channel": self.text() })),
            9 => ("undo_action", json!({ "action_id": pick(&self.events, n) })),
            10 => ("merge_opportunities", json!({ "from_id": side, "into_id": pick(&self.sides, n / 3) })),
            11 => {
                let row = [format!("Anna {MARK}mann"), self.text(), self.text()].join(",");
                import(&self.app, &format!("Name,Title,Notes\n{row}\n")).await;
                return;
            }
            12 => {
                let url = format!("https://www.reddit.com/user/{MARK}mann");
                ("dismiss", json!({ "urls": [url], "reason": self.text() }))
            }
            _ => return self.log_someone_else(link, n).await,
        };
        let response = self.app.call(tool, arguments.clone()).await;
        assert!(response.status < 500, "{tool} {arguments} gave {}", response.text);
        let made = |pointer| response.json.pointer(pointer).filter(|id| id.is_string()).cloned();
        self.events.extend(made("/action_id"));
        self.actions.extend(made("/action_id").filter(|_| tool == "log_action"));
        self.links.extend(made("/link/code"));
    }

    fn action_with_every_text(&mut self, side: Value, link: Value, n: usize) -> Value {
        // A long name gets an item of its own among the counters.
        let name = self.text().repeat(1 + n % 2 * 5);
        let url = format!("https://forum.example/{MARK}{n}");
        json!({
            "opportunity_id": side, "link_code": link, "title": self.text(), "note": self.text(),
            "author": format!("u/{MARK}mann"), "variant": self.text(),
            "stage": (["contacted", "replied", "dropped"][n % 3]), "idempotency_key": self.text(),
            "action": { "kind": self.text(), "summary": self.text(), "channel": name, "url": url },
            "outcome": { "type": name, "value": n, "unit": self.text(), "evidence": self.text() },
        })
    }

    /// Their own text must stay, and none of the person's may stay with it.
    async fn log_someone_else(&self, link: Value, n: usize) {
        let mut call = if n.is_multiple_of(3) { json!({ "url": thread(n) }) } else { json!({ "contact": "Bo" }) };
        call["link_code"] = link;
        call["outcome"] = json!({ "type": "sale" });
        self.app.log(call).await;
    }
}

fn pick(values: &[Value], n: usize) -> Value {
    values.get(n % values.len().max(1)).cloned().unwrap_or_default()
}

/// Returns the arguments that forget the person.
async fn live(app: &TestApp, steps: &[Step]) -> Value {
    let mut person = Person::new(app.clone()).await;
    app.log(json!({ "contact": "Bo", "action": { "summary": "Stays", "channel": "email" } })).await;
    for step in steps {
        person.take(*step).await;
    }
    for side in &person.sides[1..] {
        let response = app.call("merge_opportunities", json!({ "from_id": side, "into_id": person.sides[0] })).await;
        assert!(matches!(response.status, 200 | 400), "{}", response.text);
    }
    json!({ "opportunity_id": person.sides[steps.len() % 3] })
}

async fn assert_forgotten(app: &TestApp, stored: &[String]) {
    let mut texts = stored.to_vec();
    for format in [Format::Jsonl, Format::OpportunitiesCsv, Format::ActionsCsv] {
        texts.extend(export(app, format).await.lines().map(str::to_owned));
    }
    for text in texts.iter().map(|text| text.to_ascii_lowercase()) {
        if let Some(at) = text.find(MARK) {
            let around = &text.as_bytes()[at.saturating_sub(300)..text.len().min(at + 300)];
            panic!("text is left: {}", String::from_utf8_lossy(around));
        }
    }
    assert!(stored.iter().any(|text| text.contains("Stays")));
    assert_eq!(app.differences().await, [""; 0]);
}

fn items(app: &TestApp) -> Vec<String> {
    app.wire.items().iter().map(Value::to_string).collect()
}

fn files(folder: &Path) -> Vec<String> {
    let contents = fs::read_dir(folder).unwrap().map(|entry| fs::read(entry.unwrap().path()).unwrap());
    contents.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect()
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    prop::collection::vec((0..KINDS_OF_STEP, 0..60_usize), 5..30)
}

fn block_on(case: impl Future<Output = ()>) -> Result<(), TestCaseError> {
    runtime().block_on(case);
    Ok(())
}

#[test]
fn no_text_is_left_in_an_item_or_an_export_even_if_the_first_try_is_killed() {
    let case = |(steps, killed_at): (Vec<Step>, usize)| {
        block_on(async {
            let app = TestApp::new().await;
            let person = live(&app, &steps).await;
            assert!(items(&app).iter().any(|item| item.contains(MARK)));
            if app.kill_at(killed_at, app.ok("forget", person.clone())).await {
                app.ok("forget", person).await;
            }
            assert_forgotten(&app, &items(&app)).await;
        })
    };
    seeded(10).run(&(steps(), 1..16_usize), case).unwrap();
}

#[test]
fn no_text_is_left_in_a_file_of_the_data_folder() {
    let case = |steps: Vec<Step>| {
        block_on(async {
            let folder = tempfile::tempdir().unwrap();
            let app = TestApp::new().await.on_store(Store::embedded(folder.path()).await.unwrap()).await;
            let person = live(&app, &steps).await;
            assert!(files(folder.path()).iter().any(|file| file.contains(MARK)));
            app.ok("forget", person).await;
            assert_forgotten(&app, &files(folder.path())).await;
        })
    };
    seeded(3).run(&steps(), case).unwrap();
}
