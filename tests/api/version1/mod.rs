//! What version 1 stored still opens whole: as a laptop's file, as a table's items and as an export.
//! `tests/cases/version1/README.md` describes the files.

mod compare;
pub mod intended;
pub mod opened;

use std::fs;
use std::sync::LazyLock;

use axum::http::Request;
use serde_json::{Value, json};
use url::form_urlencoded;

use self::compare::differences;
use self::intended::{MERGED, comparable};
use self::opened::{Opened, frozen_laptop, frozen_table};
use crate::support::laptop::Laptop;
use crate::support::{BROWSER, action};

pub static SEEN: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_slice(&fs::read(case("seen.json")).unwrap()).unwrap());

#[tokio::test]
async fn the_laptops_file_opens_whole() {
    let laptop = frozen_laptop();
    let month = text(&SEEN["get_usage"]["month"]);
    assert_kept("usage", &SEEN["usage"], &laptop.json(&["usage", "--month", month]), &[]);
    assert_kept("pack list", &SEEN["pack_list"], &laptop.json(&["pack", "list"]), &[]);
    // By this machine's clock the connected app may have lapsed.
    let keys_in = |list: &Value| rows(list).iter().filter(|row| row["kind"] == "key").cloned().collect::<Value>();
    assert_kept("key list", &keys_in(&SEEN["key_list"]), &keys_in(&laptop.json(&["key", "list"])), &[]);

    let opened = Opened::serving(&laptop, text(&SEEN["keys"]["owner"]));
    answers_as_then(&opened, &SEEN["workspace_views"]).await;
    project_is_whole(&opened, async || laptop.json(&["import", &case("sheet.csv")])).await;
    keys_keep_their_rights(&opened).await;
}

#[tokio::test]
async fn the_tables_items_open_whole() {
    let app = frozen_table().await;
    let opened = Opened::in_process(&app);
    // Asking is one more call.
    let mut usage = SEEN["get_usage"].clone();
    usage["calls"] = json!(usage["calls"].as_u64().unwrap() + 1);
    assert_kept("get_usage", &usage, &opened.ok("get_usage", &json!({})).await, &[]);
    answers_as_then(&opened, &SEEN["workspace_views"]).await;
    let sheet = fs::read_to_string(case("sheet.csv")).unwrap();
    project_is_whole(&opened, async || crate::files::import(&app, &sheet).await).await;
    keys_keep_their_rights(&opened).await;
}

#[tokio::test]
async fn the_export_opens_whole() {
    let laptop = Laptop::new();
    let owner = laptop.json(&["init", "--project", "acme-crm", "--timezone", "UTC"]);
    laptop.json(&["import", &case("export.jsonl")]);

    let mut opened = Opened::serving(&laptop, text(&owner["key"]));
    // The new project has an id of its own.
    opened.ignored.push("project");
    project_is_whole(&opened, async || laptop.json(&["import", &case("sheet.csv")])).await;
}

#[tokio::test]
async fn the_browser_is_still_signed_in_and_the_app_still_connected() {
    let app = frozen_table().await;
    let opened = Opened::in_process(&app);
    let connection = &SEEN["app"];

    let page = app.get("/console/settings", &[("cookie", text(&connection["cookie"]))]).await;
    assert_eq!(page.status, 200);
    assert!(page.text.contains("Hosted agent"), "{}", page.text);
    assert_eq!(rights(&opened, text(&connection["access_token"])).await, ["read", "write"]);

    let form = form_urlencoded::Serializer::new(String::new())
        .append_pair("grant_type", "refresh_token")
        .append_pair("refresh_token", text(&connection["refresh_token"]))
        .append_pair("client_id", text(&connection["client_id"]))
        .finish();
    let request = Request::post("/token").header("content-type", "application/x-www-form-urlencoded");
    let refreshed = opened.send(request.body(form).unwrap()).await;
    assert_eq!(refreshed.status, 200, "{}", refreshed.text);
    assert_eq!(rights(&opened, text(&refreshed.json["access_token"])).await, ["read", "write"]);
}

async fn project_is_whole(opened: &Opened, import_sheet: impl AsyncFn() -> Value) {
    replays_give_the_first_result(opened).await;
    let summary = import_sheet().await;
    let nothing_added = json!({ "imported": 0, "new_opportunities": 0, "already_imported": 4 });
    assert_kept("import", &nothing_added, &summary, &[]);

    // Coming after the replays and the sheet, this also shows that they changed nothing.
    answers_as_then(opened, &SEEN["views"]).await;
    spellings_of_one_post_are_merged(opened).await;
    answers_as_then(opened, &SEEN["undoing"]).await;
    links_redirect_and_count(opened).await;
}

/// Makes the recorded calls again, and reports every difference at once.
async fn answers_as_then(opened: &Opened, calls: &Value) {
    let mut found = Vec::new();
    for call in rows(calls) {
        let (tool, arguments) = (text(&call["tool"]), &call["arguments"]);
        let result = opened.ok(tool, arguments).await;
        let (expected, result) = comparable(tool, call["result"].clone(), result);
        found.extend(differences(&format!("{tool} {arguments} "), &expected, &result, &opened.ignored));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

async fn spellings_of_one_post_are_merged(opened: &Opened) {
    for (from, into) in MERGED {
        let found = opened.ok("get_opportunity", &json!({ "opportunity_id": from })).await;
        assert_eq!(found["opportunity"]["id"], into);
        assert_eq!(found["opportunity"]["stage"], "replied");
        assert_eq!(found["merged"][0]["id"], from);
        for id in [from, into] {
            let then = rows(&SEEN["views"]).iter().find(|call| call["arguments"]["opportunity_id"] == id).unwrap();
            for action in rows(&then["result"]["actions"]) {
                let now = rows(&found["actions"]).iter().find(|now| now["id"] == action["id"]).unwrap();
                assert_kept("action", action, now, &["channel", "opportunity_id"]);
            }
        }
    }
}

async fn replays_give_the_first_result(opened: &Opened) {
    // A replay of `track` shows the thing as it now is. One of `log_action` repeats its first result.
    let mut replays = SEEN["replays"].clone();
    for replay in replays.as_array_mut().unwrap() {
        if replay["tool"] == "log_action" {
            let first = rows(&SEEN["calls"]).iter().find(|call| call["arguments"] == replay["arguments"]).unwrap();
            replay["result"] = first["result"].clone();
        }
        replay["result"]["duplicate"] = true.into();
    }
    answers_as_then(opened, &replays).await;

    // The key of a forgotten opportunity stays spent, so a late retry can't bring it back.
    let arguments = &SEEN["forgotten_call"]["arguments"];
    assert_eq!(opened.ok("log_action", arguments).await["duplicate"], true);
    let looked_up = opened.ok("get_opportunity", &json!({ "url": arguments["url"] })).await;
    assert_eq!(looked_up["opportunity"], Value::Null);
}

async fn links_redirect_and_count(opened: &Opened) {
    let listing = rows(&SEEN["views"]).iter().find(|view| view["tool"] == "list_links").unwrap();
    let (mut expected, _) = comparable("list_links", listing["result"].clone(), Value::Null);
    for link in expected["links"].as_array_mut().unwrap() {
        let request = Request::get(format!("/l/{}", text(&link["code"]))).header("user-agent", BROWSER);
        let response = opened.send(request.body(String::new()).unwrap()).await;
        if link["closed"] == true {
            assert!(matches!(response.status, 404 | 410), "{link} gave {}", response.status);
        } else {
            assert_eq!((response.status, response.header("location")), (302, text(&link["tagged_url"])));
            link["clicks"] = json!(link["clicks"].as_u64().unwrap() + 1);
        }
    }
    assert_kept("list_links", &expected, &opened.ok("list_links", &listing["arguments"]).await, &opened.ignored);
}

async fn keys_keep_their_rights(opened: &Opened) {
    for (name, expected) in [
        ("owner", vec!["read", "write", "forget", "read side"]),
        ("writer", vec!["read", "write", "read side"]),
        ("reader", vec!["read", "read side"]),
        ("confined", vec!["read side"]),
        ("revoked", vec![]),
    ] {
        assert_eq!(rights(opened, text(&SEEN["keys"][name])).await, expected, "{name}");
    }
}

/// What a key can do in the project `acme-crm`, and whether it can read the project `side`.
async fn rights(opened: &Opened, key: &str) -> Vec<&'static str> {
    let spare = opened.ok("log_action", &action(json!({}))).await;
    let mut allowed = Vec::new();
    for (right, tool, arguments) in [
        ("read", "get_briefing", json!({ "project": "acme-crm" })),
        ("write", "log_action", action(json!({ "project": "acme-crm" }))),
        ("forget", "forget", json!({ "project": "acme-crm", "action_id": spare["action_id"] })),
        ("read side", "get_briefing", json!({ "project": "side" })),
    ] {
        let response = opened.call_with(key, tool, &arguments).await;
        assert!(matches!(response.status, 200 | 401 | 403 | 404), "{right}: {}", response.text);
        if response.status == 200 {
            allowed.push(right);
        }
    }
    allowed
}

#[track_caller]
fn assert_kept(name: &str, then: &Value, now: &Value, ignored: &[&str]) {
    let found = differences(name, then, now, ignored);
    assert!(found.is_empty(), "{}", found.join("\n"));
}

pub fn case(name: &str) -> String {
    format!("{}/tests/cases/version1/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn rows(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}
