//! The embedded store's files: what stays in them, and what is said when they can't be used.

use std::fs;

use growthlog::store::Store;
use serde_json::{Value, json};

use crate::support::laptop::Laptop;
use crate::support::thread;

fn log(laptop: &Laptop, n: usize, summary: &str) -> Value {
    laptop.json(&["call", "log_action", &json!({ "url": thread(n), "action": { "summary": summary } }).to_string()])
}

#[test]
fn forgotten_text_is_in_no_file_even_while_another_process_has_the_store_open() {
    let laptop = Laptop::new();
    log(&laptop, 0, "Stays for good");
    // While it runs, the write-ahead log outlives each command.
    let mut agent = laptop.command(&["mcp"]).spawn().unwrap();
    while !laptop.path("data/growthlog.db-wal").exists() {
        assert!(agent.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let person = log(&laptop, 1, &"Anna Quellmann asked about it. ".repeat(15));
    let slip = log(&laptop, 0, "Her door code is Zugspitze");
    assert!(laptop.holds("Quellmann") && laptop.holds("Zugspitze"));

    laptop.json(&["call", "forget", &json!({ "opportunity_id": person["opportunity"]["id"] }).to_string()]);
    assert!(!laptop.holds("Quellmann"));
    laptop.json(&["call", "forget", &json!({ "action_id": slip["action_id"] }).to_string()]);
    assert!(!laptop.holds("Zugspitze"));
    assert!(laptop.holds("Stays for good"));

    agent.kill().unwrap();
    agent.wait().unwrap();
    assert_eq!(laptop.json(&["call", "list_actions"])["actions"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_scrub_clears_text_that_was_deleted_long_before() {
    let laptop = Laptop::new();
    log(&laptop, 0, "Stays for good");
    let old = dynoxide::storage::Storage::new(laptop.path("data/growthlog.db").to_str().unwrap()).unwrap();
    old.conn().execute_batch("CREATE TABLE old AS SELECT 'Quell' || 'mann' AS name; DROP TABLE old").unwrap();
    drop(old);
    assert!(laptop.holds("Quellmann"));

    Store::embedded(&laptop.path("data")).await.unwrap().scrub().await.unwrap();
    assert!(!laptop.holds("Quellmann") && laptop.holds("Stays for good"));
}

#[test]
fn a_damaged_file_is_called_damaged_and_left_as_it_is() {
    let laptop = Laptop::new();
    log(&laptop, 0, "Replied");
    let path = laptop.path("data/growthlog.db");
    let whole = fs::read(&path).unwrap();
    let overwritten_from = |start: usize| [&whole[..start], &vec![b'x'; whole.len() - start]].concat();
    let cut_to = |length: usize| whole[..length].to_vec();

    for bytes in [cut_to(0), cut_to(1), cut_to(5000), overwritten_from(0), overwritten_from(whole.len() / 2)] {
        fs::write(&path, &bytes).unwrap();
        for command in [&["call", "list_actions"][..], &["today"]] {
            let ran = laptop.run(command);
            assert!(ran.code == 1 && ran.err.contains("growthlog.db is damaged"), "{}", ran.err);
        }
        assert!(fs::read(&path).unwrap() == bytes);
    }
}
