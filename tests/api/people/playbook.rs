//! Notes on topics and communities, kept with `remember`.

use growthlog::calls::{Caller, Request};
use growthlog::domain::access::credential::Scope;
use growthlog::tools::get_playbook::GetPlaybook;
use growthlog::tools::invoke;
use serde_json::{Value, json};

use super::{assert_refused, verdict};
use crate::files::moved;
use crate::support::{TestApp, thread};

async fn versions(app: &TestApp) -> Value {
    let request = Request::new(Caller::Operator { workspace: app.workspace.clone(), name: "owner".into() }, "");
    json!(invoke::<GetPlaybook>(&app.app, &request, json!({})).await.unwrap().output.notes)[0]["versions"].take()
}

#[tokio::test]
async fn the_briefing_opens_with_the_topics_and_what_is_off_limits() {
    let app = TestApp::new().await;
    let agent = app.with_key(Scope::Write, None).await;
    app.ok("remember", json!({ "topic": "Tone", "text": "Plain" })).await;
    agent.ok("remember", json!({ "topic": "tone", "text": "Plain and short" })).await;
    agent.ok("remember", json!({ "community": "https://github.com/Owner/Repo/issues/4", "off_limits": true })).await;
    app.ok("remember", json!({ "community": "twitter.com", "text": "No cold DMs" })).await;
    for app in [&app, &moved(&app).await] {
        let briefing = app.briefing().await;
        let [topic] = &briefing["playbook"].as_array().unwrap()[..] else { panic!("{briefing}") };
        assert_eq!([&topic["topic"], &topic["text"], &topic["by"]], ["Tone", "Plain and short", "write"]);
        assert_eq!(briefing["off_limits"], json!(["github.com/owner/repo"]));
        assert_eq!(app.differences().await, [""; 0]);
    }
}

#[tokio::test]
async fn only_what_is_given_changes_and_only_an_admin_lifts_off_limits() {
    let app = TestApp::new().await;
    let agent = app.with_key(Scope::Write, None).await;
    agent.ok("remember", json!({ "community": "r/saas", "off_limits": true, "max_per_week": 2 })).await;
    let filled = json!({ "community": "r/SaaS", "text": "No links", "off_limits": false, "max_per_week": 0 });
    let note = agent.ok("remember", filled).await["note"].take();
    assert_eq!(json!([note["text"], note["off_limits"], note["max_per_week"]]), json!(["No links", true, 2]));

    let lift = json!({ "community": "r/saas", "clear": ["off_limits"] });
    assert_eq!(agent.refused("remember", lift.clone()).await.0, 403);
    assert_eq!(agent.refused("remember", json!({ "community": "r/saas", "remove": true })).await.0, 403);
    assert_eq!(verdict(&app, &thread(1)).await, "off_limits");
    assert_eq!(app.ok("remember", lift).await["note"]["text"], "No links");
    assert_eq!(verdict(&app, &thread(1)).await, "go");
}

#[tokio::test]
async fn earlier_versions_stay_until_the_note_is_forgotten() {
    let app = TestApp::new().await;
    for text in ["First wording", "Second wording", "Second wording"] {
        app.ok("remember", json!({ "topic": "pitch", "text": text })).await;
    }
    assert_eq!(app.ok("remember", json!({ "topic": "pitch", "remove": true })).await["note"], Value::Null);
    assert_eq!(app.briefing().await["playbook"], json!([]));
    let kept = versions(&moved(&app).await).await;
    let texts: Value = kept.as_array().unwrap().iter().map(|version| version["text"].clone()).collect();
    assert_eq!(texts, json!([null, "Second wording", "First wording"]));

    app.ok("forget", json!({ "topic": "Pitch" })).await;
    assert!(!app.table_text().contains("wording"));
}

#[tokio::test]
async fn what_is_past_a_limit_or_names_no_community_is_refused() {
    let app = TestApp::new().await;
    let long = |topic: usize| json!({ "topic": topic.to_string(), "text": "x".repeat(1000) });
    let results = futures_util::future::join_all((0..6).map(|topic| app.call("remember", long(topic)))).await;
    assert_eq!(results.iter().filter(|response| response.status == 200).count(), 4);
    assert_refused(&app, "remember", long(7), "text", "4096").await;

    for community in ["freelance", "https://redd.it/1abc", "r/", "the design people"] {
        assert_refused(&app, "remember", json!({ "community": community, "text": "x" }), "community", "r/freelance")
            .await;
    }
    assert_refused(&app, "remember", json!({ "topic": "tone", "off_limits": true }), "off_limits", "`community`").await;
    assert_refused(&app, "remember", json!({ "topic": "tone" }), "text", "required").await;
    app.log(json!({ "contact": "Anna", "stage": "contacted", "action": { "channel": "Trade fair" } })).await;
    assert_eq!(
        app.ok("remember", json!({ "community": "trade fair", "text": "x" })).await["note"]["community"],
        "trade fair"
    );
}

#[tokio::test]
async fn text_that_is_replaced_or_removed_comes_back_in_the_result() {
    let app = TestApp::new().await;
    for (arguments, replaced) in [
        (json!({ "topic": "Product", "text": "A CRM" }), None),
        (json!({ "topic": "product", "text": "Invoices" }), Some("A CRM")),
        (json!({ "topic": "product", "text": "Invoices" }), None),
        (json!({ "topic": "product", "remove": true }), Some("Invoices")),
        (json!({ "community": "r/saas", "text": "No links" }), None),
        (json!({ "community": "r/saas", "max_per_week": 2 }), None),
    ] {
        assert_eq!(app.ok("remember", arguments).await["replaced_text"].as_str(), replaced);
    }
}

#[tokio::test]
async fn a_payment_from_a_community_that_is_off_limits_gets_no_warning() {
    let app = TestApp::new().await;
    app.ok("remember", json!({ "community": "r/saas", "off_limits": true })).await;
    let warns = |result: Value| result["hints"].to_string().contains("off limits");
    assert!(warns(app.log(json!({ "url": thread(1), "stage": "contacted" })).await));
    let payment = json!({ "type": "payment", "value": 9, "unit": "usd" });
    assert!(!warns(app.log(json!({ "url": thread(1), "outcome": payment })).await));
}
