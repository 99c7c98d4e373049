//! `growthlog upgrade` and `growthlog check`.

use std::fs;

use dynoxide::Database;
use serde_json::{Value, json};

use crate::support::laptop::Laptop;
use crate::support::table::sort_key;
use crate::support::thread;
use crate::version1::intended::MERGED;
use crate::version1::opened::frozen_laptop;

/// Lets `edit` change the first item whose sort key starts with `prefix`.
fn corrupt(laptop: &Laptop, prefix: &str, edit: impl FnOnce(&mut Value)) {
    let database = Database::new(laptop.path("data/growthlog.db").to_str().unwrap()).unwrap();
    let scan = serde_json::from_value(json!({ "TableName": "growthlog" })).unwrap();
    let mut page = json!(database.scan(scan).unwrap());
    let item =
        page["Items"].as_array_mut().unwrap().iter_mut().find(|item| sort_key(item).starts_with(prefix)).unwrap();
    edit(item);
    database.put_item(serde_json::from_value(json!({ "TableName": "growthlog", "Item": item })).unwrap()).unwrap();
}

#[test]
fn upgrade_does_every_project_once() {
    let laptop = frozen_laptop();
    let upgraded = laptop.json(&["upgrade"]);
    assert_eq!(json!([upgraded["format"], upgraded["upgraded"]]), json!([2, ["acme-crm", "side"]]));
    assert!(laptop.run(&["upgrade"]).out.starts_with("Every project has format version 2 already."));
    let checked = laptop.run(&["check"]);
    assert_eq!((checked.code, checked.out.trim()), (0, "acme-crm: no differences.\nside: no differences."));
}

#[test]
fn upgrade_lists_its_merges_until_they_are_undone() {
    let laptop = frozen_laptop();
    let call = |tool: &str, mut arguments: Value| {
        arguments["project"] = "acme-crm".into();
        laptop.json(&["call", tool, &arguments.to_string()])
    };
    // The first call upgrades the project.
    let (from, into) = MERGED[0];
    let ann = call("track", json!({ "type": "opportunity", "contact": "Ann Zed", "note": "Met" }));
    call("merge_opportunities", json!({ "from_id": ann["opportunity"]["id"], "into_id": into }));

    let merges = laptop.json(&["upgrade"])["merges"].take();
    assert_eq!(merges.as_array().unwrap().len(), MERGED.len());
    let merge = merges.as_array().unwrap().iter().find(|merge| merge["from_id"] == from).unwrap();
    assert_eq!(json!([merge["into_id"], merge["into_name"], merge["joins_contacts"]]), json!([into, "Ann Zed", false]));
    assert!(laptop.run(&["upgrade"]).out.contains(merge["action_id"].as_str().unwrap()));

    call("undo_action", json!({ "action_id": merge["action_id"] }));
    assert_eq!(laptop.json(&["upgrade"])["merges"].as_array().unwrap().len(), MERGED.len() - 1);
}

#[test]
fn an_upgrade_clears_the_file_of_text_that_version_1_deleted() {
    let laptop = frozen_laptop();
    let path = laptop.path("data/growthlog.db");
    let old = dynoxide::storage::Storage::new(path.to_str().unwrap()).unwrap();
    let fill = "CREATE TABLE old AS SELECT replace(hex(zeroblob(99999)), '00', 'Quell' || 'mann') AS name";
    old.conn().execute_batch(&format!("{fill}; DROP TABLE old")).unwrap();
    drop(old);
    let holds_name = || String::from_utf8_lossy(&fs::read(&path).unwrap()).contains("Quellmann");
    assert!(holds_name());
    laptop.json(&["call", "list_projects"]);
    assert!(!holds_name());
}

#[test]
fn check_names_a_counter_a_state_and_an_index_entry_and_repair_mends_them() {
    let laptop = Laptop::new();
    let call = json!({ "url": thread(1), "stage": "contacted", "action": { "summary": "Replied" } });
    let id = laptop.json(&["call", "log_action", &call.to_string()])["opportunity"]["id"].take();
    let id = id.as_str().unwrap();
    laptop.json(&["project", "create", "sound", "--timezone", "UTC"]);
    let briefing = laptop.json(&["call", "get_briefing"]);

    corrupt(&laptop, "C#", |counters| {
        let amounts = counters.as_object_mut().unwrap().iter_mut().filter(|(name, _)| name.len() > 2);
        amounts.for_each(|(_, amount)| amount["N"] = "7".into());
    });
    corrupt(&laptop, "O#", |opportunity| {
        let mut packed: Value = serde_json::from_str(opportunity["d"]["S"].as_str().unwrap()).unwrap();
        packed["s"] = "converted".into();
        opportunity["d"]["S"] = packed.to_string().into();
        opportunity.as_object_mut().unwrap().shift_remove("ask");
    });
    assert_ne!(laptop.json(&["call", "get_briefing"]), briefing);

    let found = laptop.run(&["check"]);
    assert!(found.code == 1 && found.err.contains("growthlog check --repair"), "{}", found.err);
    for difference in [
        "is 7, and should be 1".to_owned(),
        format!("default: {id}: stage is \"converted\", and should be \"contacted\""),
        format!("default: {id}: its entry in the agenda index is absent"),
        "sound: no differences.".to_owned(),
    ] {
        assert!(found.out.contains(&difference), "{}", found.out);
    }
    assert_eq!(laptop.run(&["check", "--project", "sound"]).code, 0);
    assert_eq!(laptop.run(&["check", "--project", "default"]).code, 1);

    assert_eq!(laptop.json(&["check", "--project", "default", "--repair"])["projects"][0]["repaired"], true);
    assert_eq!(laptop.run(&["check"]).code, 0);
    assert_eq!(laptop.json(&["call", "get_briefing"]), briefing);
}

#[test]
fn every_command_refuses_a_newer_store() {
    let laptop = Laptop::new();
    laptop.json(&["call", "list_projects"]);
    corrupt(&laptop, "workspace", |workspace| workspace["v"]["N"] = "3".into());
    for command in [&["upgrade"][..], &["check", "--repair"], &["today"], &["export"]] {
        let ran = laptop.run(command);
        assert!(ran.code == 1 && ran.err.contains("newer release"), "{command:?}: {}", ran.err);
    }
}
