//! A note that is too long for its opportunity's item is kept only in the edit that set it. No caller can tell.

use growthlog::files::export::Format;
use serde_json::{Value, json};

use crate::files::{export, import, moved};
use crate::support::chinese::Chinese;
use crate::support::{TestApp, thread};

/// The opportunity's id, once an action has written it without reading its note.
async fn noted(app: &TestApp, n: usize, note: &str) -> Value {
    let tracked = app.ok("track", json!({ "type": "opportunity", "url": thread(n), "note": note })).await;
    app.log(json!({ "url": thread(n), "stage": "contacted" })).await;
    tracked["opportunity"]["id"].clone()
}

#[tokio::test]
async fn every_result_that_shows_a_note_shows_a_long_one() {
    let app = TestApp::new().await;
    let note = Chinese::seeded(1).text(1900, 1900) + " quellmann";
    let id = noted(&app, 1, &note).await;
    let action = app.log(json!({ "opportunity_id": id, "note": "An action's own" })).await["action_id"].clone();
    for (tool, arguments, pointer) in [
        ("get_opportunity", json!({ "url": thread(1) }), "/opportunity/note"),
        ("list_opportunities", json!({}), "/opportunities/0/note"),
        ("list_opportunities", json!({ "stage": "contacted" }), "/opportunities/0/note"),
        ("list_opportunities", json!({ "query": "quellmann" }), "/opportunities/0/note"),
        ("track", json!({ "id": id, "title": "Which CRM?" }), "/opportunity/note"),
        ("track", json!({ "type": "opportunity", "url": thread(1), "note": "Found again" }), "/opportunity/note"),
        ("track", json!({ "id": action, "summary": "Corrected" }), "/opportunity/note"),
        ("undo_action", json!({ "action_id": action }), "/opportunity/note"),
    ] {
        assert_eq!(app.ok(tool, arguments).await.pointer(pointer), Some(&json!(note)), "{tool}");
    }
    assert_eq!(app.ok("recall", json!({ "query": "quellmann" })).await["matches"][0]["opportunity_id"], id);

    let other = noted(&app, 2, "Short").await;
    app.ok("merge_opportunities", json!({ "from_id": id, "into_id": other })).await;
    let joined = app.ok("get_opportunity", json!({ "url": thread(1) })).await;
    assert_eq!([&joined["opportunity"]["note"], &joined["merged"][0]["note"]], [&json!("Short"), &json!(note)]);
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_long_note_can_be_replaced_cleared_and_brought_back_and_only_the_current_one_is_recalled() {
    let (app, mut chinese) = (TestApp::new().await, Chinese::seeded(2));
    let [first, second] = ["earlier", "later"].map(|word| format!("{word} {}", chinese.text(900, 900)));
    let id = noted(&app, 1, &first).await;
    let shows = async |note: Value, word: &str| {
        app.log(json!({ "opportunity_id": id })).await;
        assert_eq!(app.ok("get_opportunity", json!({ "opportunity_id": id })).await["opportunity"]["note"], note);
        for query in ["earlier", "later"] {
            let found = app.ok("recall", json!({ "query": query })).await;
            assert_eq!(found["matches"].as_array().unwrap().len(), usize::from(query == word), "{query}");
        }
        assert_eq!(app.differences().await, [""; 0]);
    };
    let replaced = app.ok("track", json!({ "id": id, "note": second })).await;
    shows(json!(second), "later").await;
    let cleared = app.ok("track", json!({ "id": id, "clear": ["note"] })).await;
    shows(Value::Null, "").await;
    for edit in [cleared, replaced] {
        app.undo(&edit).await;
    }
    shows(json!(first), "earlier").await;
}

#[tokio::test]
async fn a_note_that_has_room_again_is_no_fault_for_a_check() {
    let (app, mut chinese) = (TestApp::new().await, Chinese::seeded(3));
    let note = chinese.text(150, 150);
    noted(&app, 1, &note).await;
    for summary in [chinese.text(100, 100), "Short".into()] {
        app.ok("log_action", json!({ "url": thread(1), "action": { "summary": summary } })).await;
        assert_eq!(app.ok("list_opportunities", json!({})).await["opportunities"][0]["note"], note);
        assert_eq!(app.differences().await, [""; 0]);
    }
}

#[tokio::test]
async fn a_sheet_adds_to_a_long_note_and_an_export_carries_it() {
    let (app, note) = (TestApp::new().await, Chinese::seeded(5).text(900, 900));
    noted(&app, 1, &note).await;
    import(&app, &format!("URL,Note\n{},Met in Berlin\n", thread(1))).await;
    assert!(export(&app, Format::OpportunitiesCsv).await.contains(&note));

    let copy = moved(&app).await;
    let found = copy.ok("get_opportunity", json!({ "url": thread(1) })).await;
    assert_eq!(found["opportunity"]["note"], format!("{note}\nMet in Berlin"));
    assert_eq!(copy.differences().await, [""; 0]);
}

#[tokio::test]
async fn forgetting_leaves_no_compressed_text_where_a_search_of_the_table_would_miss_it() {
    let app = TestApp::new().await;
    let id = noted(&app, 1, &Chinese::seeded(4).text(2000, 2000)).await;
    let has_compressed_item = || app.wire.items().iter().any(|item| item["d"]["B"].is_string());
    assert!(has_compressed_item());
    app.ok("forget", json!({ "opportunity_id": id })).await;
    assert!(!has_compressed_item());
}
