//! The briefing's count of the inbox against `list_inbox`, after each of some random calls.

use chrono::TimeDelta;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use serde_json::{Value, json};

use super::urls;
use crate::support::{TestApp, action, seeded};

const THREADS: usize = 10;
const AUTHORS: usize = 8;
/// A thread's top, a comment that is in the inbox, and one that is not.
const PARTS: [&str; 3] = ["", "c1/", "c2/"];

/// Posts are numbered thread by thread.
fn url(post: usize) -> String {
    let thread = post / PARTS.len();
    format!("https://www.reddit.com/{}/comments/1a{thread}/title/{}", community(thread), PARTS[post % PARTS.len()])
}

fn community(n: usize) -> String {
    format!("r/place{}", n % 3)
}

#[derive(Clone, Debug)]
enum Step {
    Call(&'static str, Value),
    Undo(usize),
    Merge(usize, usize),
    Wait { minutes: i64, is_tidied: bool },
}

fn step() -> impl Strategy<Value = Step> {
    let post = || (0..THREADS * PARTS.len()).prop_map(url);
    let direction = || prop_oneof![Just("out"), Just("in")];
    let log = |arguments| Step::Call("log_action", arguments);
    prop_oneof![
        3 => post().prop_map(|url| Step::Call("claim", json!({ "targets": [{ "url": url }] }))),
        2 => (post(), any::<bool>())
            .prop_map(|(url, restore)| Step::Call("dismiss", json!({ "urls": [url], "restore": restore }))),
        2 => post().prop_map(|url| Step::Call("track", json!({ "type": "opportunity", "url": url }))),
        3 => (post(), direction()).prop_map(move |(url, direction)| {
            log(json!({ "url": url, "action": { "summary": "Wrote", "direction": direction } }))
        }),
        2 => (post(), direction()).prop_map(move |(url, direction)| {
            log(json!({ "contact": "Ann", "action": { "summary": "Wrote", "direction": direction, "url": url } }))
        }),
        2 => (0..AUTHORS).prop_map(move |author| {
            log(action(json!({ "url": format!("https://www.reddit.com/user/name{author}"), "do_not_contact": true })))
        }),
        2 => (0..3usize, any::<bool>()).prop_map(|(n, off_limits)| {
            Step::Call("remember", json!({ "community": community(n), "text": "Rules", "off_limits": off_limits }))
        }),
        1 => (0..3usize, 1..4u32)
            .prop_map(|(n, most)| Step::Call("remember", json!({ "community": community(n), "max_per_week": most }))),
        4 => any::<usize>().prop_map(Step::Undo),
        1 => (0..THREADS, 0..THREADS).prop_map(|(from, into)| Step::Merge(from, into)),
        2 => (1..200i64, any::<bool>()).prop_map(|(minutes, is_tidied)| Step::Wait { minutes, is_tidied }),
    ]
}

async fn track_top(app: &TestApp, thread: usize) -> Value {
    let arguments = json!({ "type": "opportunity", "url": url(thread * PARTS.len()) });
    app.ok("track", arguments).await["opportunity"]["id"].take()
}

#[tokio::test]
async fn the_count_equals_the_list_after_every_call() {
    let mut runner = seeded(3);
    for _ in 0..runner.config().cases {
        let steps = proptest::collection::vec(step(), 25).new_tree(&mut runner).unwrap().current();
        let app = TestApp::new().await;
        let posts = (0..THREADS * PARTS.len()).filter(|post| post % PARTS.len() < 2);
        app.take_in(posts.map(|post| (url(post), format!("u/name{}", post % AUTHORS)))).await;
        assert_eq!(urls(&app).await.len(), 2 * THREADS);

        let mut undoable = Vec::new();
        for step in steps {
            println!("{step:?}");
            match step {
                Step::Call(tool, arguments) => {
                    let result = app.ok(tool, arguments).await;
                    undoable.extend(result["action_id"].as_str().map(str::to_owned));
                }
                Step::Undo(_) if undoable.is_empty() => continue,
                Step::Undo(n) => {
                    let id = undoable.swap_remove(n % undoable.len());
                    app.ok("undo_action", json!({ "action_id": id })).await;
                }
                Step::Merge(from, into) => {
                    let (from, into) = (track_top(&app, from).await, track_top(&app, into).await);
                    if from != into {
                        app.ok("merge_opportunities", json!({ "from_id": from, "into_id": into })).await;
                    }
                }
                Step::Wait { minutes, is_tidied } => {
                    app.advance(TimeDelta::minutes(minutes));
                    if is_tidied {
                        assert_eq!(app.tick().await.failed, 0);
                    }
                }
            }
            // This compares the two.
            urls(&app).await;
        }
    }
}
