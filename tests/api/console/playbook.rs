//! The Playbook page, and a note's own.

use growthlog::domain::access::credential::Scope;
use serde_json::{Value, json};

use super::browser::Browser;
use crate::support::TestApp;

const PLAYBOOK: &str = "/console/playbook";

async fn page_of_note(browser: &mut Browser<'_>, name: &str) -> String {
    browser.open(PLAYBOOK).await.link(name).unwrap()
}

async fn first_topic(app: &TestApp) -> Value {
    app.briefing().await["playbook"][0]["text"].clone()
}

#[tokio::test]
async fn a_topic_is_added_edited_removed_put_back_and_erased() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let add = browser.open(PLAYBOOK).await.form("Add topic").with("topic", "Tone").with("text", "Plain\r\nwords");
    for _ in 0..2 {
        browser.submit(&add).await.shows(200, "Added: Tone.");
    }
    browser.submit(&add.with("topic", "tone").with("text", "Loud")).await.shows(400, "“Topic” has a note already");
    assert_eq!(first_topic(&app).await, "Plain\nwords");

    let page = page_of_note(&mut browser, "Tone").await;
    browser.press(&page, "Save", &[("text", "Loud")]).await.shows(200, "Saved: Tone.").shows(200, "Plain\nwords");
    assert_eq!(first_topic(&app).await, "Loud");
    let removed = browser.press(&page, "Remove", &[]).await;
    assert_eq!(first_topic(&app).await, Value::Null);
    browser.open(PLAYBOOK).await.shows(200, "Agents don’t see these");

    let oldest = removed.forms.iter().rfind(|form| form.button == "Put back").unwrap();
    browser.submit(oldest).await.shows(200, "Put back: Tone.");
    browser.submit(oldest).await.shows(200, "Put back: Tone.");
    assert_eq!(first_topic(&app).await, "Plain\nwords");

    let question = removed.link("Erase…").unwrap();
    let erase = browser.open(&question).await.shows(200, "4 versions").form("Erase for good");
    for _ in 0..2 {
        assert!(!browser.submit(&erase).await.shows(200, "Erased for good").text.contains("Tone"));
    }
    browser.open(&page).await.shows(404, "no such note");
    assert!(!app.table_text().contains("Loud"));
}

#[tokio::test]
async fn every_form_of_community_can_be_edited_and_erased_by_its_name() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    for (given, name) in [
        ("https://www.reddit.com/r/Freelance/comments/1a1/x/", "r/freelance"),
        ("https://github.com/Owner/Repo/issues/1", "github.com/owner/repo"),
        ("https://money.stackexchange.com/questions/1", "money.stackexchange.com"),
        ("https://mastodon.social/@anna/109000000000000000", "mastodon.social"),
        ("https://news.ycombinator.com/item?id=1", "hackernews"),
        ("forum.example.com", "forum.example.com"),
        ("email", "email"),
    ] {
        browser.press(PLAYBOOK, "Add community", &[("community", given), ("max_per_week", "2")]).await.shows(200, name);
        let page = page_of_note(&mut browser, name).await;
        let saved = browser.press(&page, "Save", &[("off_limits", "true")]).await;
        assert_eq!(saved.shows(200, "Saved").form("Save").fields["max_per_week"], "2");
        assert_eq!(app.briefing().await["off_limits"], json!([name]));
        browser.press(&saved.link("Erase…").unwrap(), "Erase for good", &[]).await.shows(200, "Erased for good");
        assert_eq!(app.briefing().await["off_limits"], json!([]));
    }
}

#[tokio::test]
async fn a_rule_that_would_hold_nowhere_is_refused() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    for (community, most, said) in [
        ("freelance", "2", "“Community” does not show which community"),
        ("r/freelance", "0", "“Most threads a week” must be a whole number"),
        ("r/freelance", "", "“Text” is required"),
    ] {
        let page = browser.press(PLAYBOOK, "Add community", &[("community", community), ("max_per_week", most)]).await;
        assert_eq!(page.shows(400, said).form("Add community").fields["community"], community);
    }
}

#[tokio::test]
async fn only_an_admin_lifts_off_limits() {
    let app = TestApp::new().await;
    app.ok("remember", json!({ "community": "r/freelance", "text": "Be brief" })).await;
    app.ok("remember", json!({ "community": "r/freelance", "off_limits": true })).await;
    let mut admin = Browser::signed_in(&app).await;
    let mut writer = Browser::signed_in(&app.with_key(Scope::Write, None).await).await;
    let address = page_of_note(&mut admin, "r/freelance").await;

    let page = admin.open(&address).await;
    for form in [page.form("Save").with("off_limits", ""), page.form("Remove"), page.form("Put back")] {
        writer.submit(&form).await.shows(403, "Only an admin can lift “Off limits”.");
    }
    let saved = writer.press(&address, "Save", &[("text", "No vendors")]).await;
    assert!(saved.shows(200, "Saved").forms.iter().all(|form| form.button != "Remove"));
    assert_eq!(app.briefing().await["off_limits"], json!(["r/freelance"]));

    admin.press(&address, "Save", &[("off_limits", "")]).await.shows(200, "No vendors");
    assert_eq!(app.briefing().await["off_limits"], json!([]));
}

#[tokio::test]
async fn a_stale_page_overwrites_nothing_that_an_agent_wrote() {
    let app = TestApp::new().await;
    let remember = |text| app.ok("remember", json!({ "community": "r/freelance", "text": text }));
    remember("First").await;
    remember("Second").await;
    let mut browser = Browser::signed_in(&app).await;
    let address = page_of_note(&mut browser, "r/freelance").await;
    let page = browser.open(&address).await;
    remember("The agent's").await;

    for form in [page.form("Remove"), page.form("Put back")] {
        browser.submit(&form).await.shows(409, "“Text” is now: The agent's");
    }
    let limited = browser.submit(&page.form("Save").with("max_per_week", "3")).await;
    assert_eq!(limited.shows(200, "Saved").form("Save").fields["text"], "The agent's");

    let refused = browser.submit(&page.form("Save").with("text", "Mine")).await;
    let saved = browser.submit(&refused.shows(409, "is now: The agent's").form("Save")).await.form("Save");
    assert_eq!([&saved.fields["text"], &saved.fields["max_per_week"]], ["Mine", "3"]);
}

#[tokio::test]
async fn a_long_playbook_comes_in_light_pages_and_a_read_key_only_looks() {
    let app = TestApp::new().await;
    let text = |n| format!("{n:03}{}", "\"".repeat(997));
    for n in 0..51 {
        app.ok("remember", json!({ "community": format!("r/sub{n:02}"), "text": text(n) })).await;
    }
    for n in 1..30 {
        app.ok("remember", json!({ "community": "r/sub00", "text": text(n) })).await;
    }
    for scope in [Scope::Admin, Scope::Read] {
        let mut browser = Browser::signed_in(&app.with_key(scope, None).await).await;
        let first = browser.open(PLAYBOOK).await;
        browser.open(&first.link("More notes").unwrap()).await.shows(200, "r/sub50");
        for page in [&browser.open(&first.link("r/sub00").unwrap()).await, &first] {
            assert!(page.response.text.len() < 100_000);
            assert_eq!(page.forms.iter().any(|form| form.fields.contains_key("do")), scope == Scope::Admin);
        }
    }
}
