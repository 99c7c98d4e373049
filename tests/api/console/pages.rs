//! What the pages show.

use growthlog::accounts::{self, NewKey};
use growthlog::domain::access::credential::Scope;
use serde_json::json;

use super::browser::Browser;
use super::{PAGES, due, page_of, pages_of_records};
use crate::support::{BASE_URL, TestApp, thread};

#[tokio::test]
async fn an_empty_project_shows_how_to_start() {
    let app = TestApp::new().await;
    let page = Browser::signed_in(&app).await.open("/console").await;
    page.shows(200, &format!("{BASE_URL}/mcp"));
    assert_eq!(page.link("log it here").unwrap(), "/console/log");
    let call = page.text.split_once("-d '").unwrap().1.split_once('\'').unwrap().0;
    assert_eq!(app.post("/v1/tools/log_action", &[], call.to_owned()).await.status, 200);
}

#[tokio::test]
async fn times_are_in_the_projects_zone() {
    let app = TestApp::new().await;
    app.travel_to("2027-03-09T17:30:00Z");
    app.log(json!({ "url": thread(1), "next_followup": "2027-03-09T15:59:00Z" })).await;
    app.log(json!({ "url": thread(2), "next_followup": "2027-03-10T15:59:00Z" })).await;
    let page = Browser::signed_in(&app).await.open("/console").await;
    for text in ["Wednesday, 10 March 2027", "Today, 01:30", "1 day overdue", "Due today, 23:59"] {
        page.shows(200, text);
    }
}

#[tokio::test]
async fn the_pictures_are_drawn_from_the_figures() {
    let app = TestApp::new().await;
    let experiment = app.experiment("replied", 8).await;
    for (n, stage) in ["replied", "replied", "contacted"].into_iter().enumerate() {
        app.log(json!({ "url": thread(n), "stage": stage, "experiment_id": experiment })).await;
    }
    app.advance(chrono::TimeDelta::days(7));
    let mut browser = Browser::signed_in(&app).await;
    let mut drawn = async |address, class: &str, attributes: [&str; 2]| {
        let page = browser.open(address).await;
        let shapes = page.elements.iter().filter(|(_, it)| it.get("class").is_some_and(|own| own == class));
        shapes.map(|(_, it)| attributes.map(|name| it[name].as_str()).join(" ")).collect::<Vec<_>>()
    };
    assert_eq!(drawn("/console", "fill", ["width", "y"]).await, ["50.0% 3", "100.0% 3", "25.0% 3"]);
    assert_eq!(drawn("/console/experiments", "dot", ["cx", "cy"]).await, ["50.0% 75.0%"]);
    assert_eq!(drawn("/console/channels", "band", ["x", "width"]).await, ["20.8% 73.1%"; 2]);
    browser.open("/console/experiments").await.shows(200, "Behind pace").shows(200, "0.86 a day");
    browser.open("/console/channels").await.shows(200, "too early to say");
}

#[tokio::test]
async fn filters_hold_from_page_to_page() {
    let app = TestApp::new().await;
    for n in 0..23 {
        let stage = if n == 0 { "replied" } else { "contacted" };
        app.log(json!({ "url": thread(n), "title": format!("找 CRM #{n}."), "stage": stage })).await;
    }
    let mut browser = Browser::signed_in(&app).await;
    let first = browser.open("/console/opportunities?stage=contacted&query=%E6%89%BE+crm").await;
    let second = browser.open(&first.link("Older").unwrap()).await;
    assert_eq!([&first, &second].map(|page| page.text.matches("找 CRM #").count()), [20, 2]);
    assert_eq!((second.link("Older"), &*second.form("Search").fields["query"]), (None, "找 crm"));
    browser.open("/console/opportunities?channel=x").await.shows(200, "Nothing matches");
    browser.open("/console/opportunities?stage=nope").await.shows(400, "“Stage”");
}

#[tokio::test]
async fn a_search_that_stops_short_says_so_and_goes_on() {
    let app = TestApp::new().await;
    app.log(json!({ "url": "https://x.com/pat/status/1" })).await;
    for n in 1..=301 {
        app.ok("track", json!({ "type": "opportunity", "url": thread(n) })).await;
    }
    let mut browser = Browser::signed_in(&app).await;
    browser.open("/console/opportunities").await;
    app.wire.take_tally();
    let short = browser.open("/console/opportunities?stage=discovered&channel=x").await;
    assert!(app.wire.take_tally().trips <= 3);
    let rest = browser.open(&short.shows(200, "No match so far").link("Search older ones").unwrap()).await;
    rest.shows(200, "pat/status/1");
}

#[tokio::test]
async fn markup_in_any_field_stays_text_under_a_strict_policy() {
    const TEXT: &str = "\"'><blink onx=1>";
    let owner = TestApp::new().await;
    let workspace = owner.app.store.workspace(&owner.workspace).await.unwrap();
    let new = NewKey { name: TEXT.into(), scope: Scope::Admin, project: None, confined: false };
    let app = owner.holding(&accounts::create_key(&owner.app, &workspace, new).await.unwrap().reveal());
    let url = format!("https://example.com/{TEXT}?{TEXT}#{TEXT}");
    let experiment = json!({ "type": "experiment", "name": TEXT, "metric": TEXT, "unit": TEXT, "target": 2 });
    let experiment = app.ok("track", experiment).await["experiment"]["id"].take();
    app.ok("track", json!({ "type": "link", "url": url, "title": TEXT, "channel": TEXT })).await;
    let mut ids = Vec::new();
    for (by, name) in [("url", url.as_str()), ("contact", TEXT)] {
        let action = json!({ "summary": TEXT, "kind": TEXT, "channel": TEXT, "url": url });
        let outcome = json!({ "type": TEXT, "unit": TEXT, "value": 1, "evidence": TEXT });
        app.log(json!({
            by: name, "title": TEXT, "note": TEXT, "stage": "replied",
            "action": action, "outcome": outcome, "experiment_id": experiment,
        }))
        .await;
        let edit =
            json!({ "type": "opportunity", by: name, "note": TEXT, "channel": TEXT, "next_followup": "2020-01-01" });
        ids.push(app.ok("track", edit).await["opportunity"]["id"].as_str().unwrap().to_owned());
    }
    app.ok("merge_opportunities", json!({ "from_id": ids[1], "into_id": ids[0] })).await;

    let mut browser = Browser::signed_in(&app).await;
    let mut pages = vec![browser.press("/console/log", "Log action", &[("summary", TEXT), ("url", TEXT)]).await];
    let mut own = pages_of_records(&app, TEXT).await;
    own.extend([page_of(&ids[0]), format!("/console/forget/{}", ids[0]), "/console/sign-in".into()]);
    for address in PAGES.into_iter().chain(own.iter().map(String::as_str)) {
        pages.push(browser.open(address).await);
        for name in ["query", "channel", "project", "cursor", "by", "next", "code", "experiment_id"] {
            let query = serde_urlencoded::to_string([("done", "logged"), (name, TEXT)]).unwrap();
            pages.push(browser.open(&format!("{address}?{query}")).await);
        }
    }
    pages.push(browser.press(&page_of(&ids[0]), "Log action", &[("summary", TEXT)]).await);
    let form = browser.open("/console/log").await.form("Log action").with("summary", TEXT).with(TEXT, TEXT);
    pages.push(Browser::new(&app, None).submit(&form).await);
    assert!(pages[1].text.matches(TEXT).count() > 5);
    for page in pages {
        for (element, attributes) in &page.elements {
            assert!(!["blink", "script", "style"].contains(&element.as_str()), "{}", page.address);
            assert!(attributes.keys().all(|name| !name.starts_with("on") && name != "style"), "{}", page.address);
        }
        let policy = page.response.header("content-security-policy");
        let parts = ["default-src 'none'", "frame-ancestors 'none'", "form-action 'self'"];
        assert!(parts.iter().all(|part| policy.contains(part)) && !policy.contains("unsafe"), "{policy}");
        assert_eq!(page.response.header("cache-control"), "no-store");
    }
}

#[tokio::test]
async fn an_action_shows_the_time_that_it_is_sorted_by_and_when_it_happened() {
    let app = TestApp::new().await;
    app.travel_to("2027-03-10T04:00:00Z");
    let id = due(&app, 1, "contacted").await;
    app.advance(chrono::TimeDelta::hours(1));
    app.log(json!({ "url": thread(1), "action": { "summary": "Late entry", "occurred_at": "2027-03-01" } })).await;
    let page = Browser::signed_in(&app).await.open(&page_of(&id)).await;
    page.shows(200, "Logged: Today, 13:00Happened: 1 Mar, 09:00");
}

#[tokio::test]
async fn activity_is_filtered_by_whoever_wrote_it() {
    let owner = TestApp::new().await;
    let workspace = owner.app.store.workspace(&owner.workspace).await.unwrap();
    let new = NewKey { name: "Night shift".into(), scope: Scope::Write, project: None, confined: false };
    let agent = owner.holding(&accounts::create_key(&owner.app, &workspace, new).await.unwrap().reveal());
    owner.log(json!({ "action": { "summary": "By day" } })).await;
    agent.log(json!({ "action": { "summary": "By night" } })).await;
    let mut browser = Browser::signed_in(&owner).await;
    let filtered = browser.open("/console/activity").await.link("Night shift").unwrap();
    assert!(!browser.open(&filtered).await.shows(200, "By night").text.contains("By day"));
}

#[tokio::test]
async fn the_list_of_all_that_are_due_has_the_buttons_and_returns_to_itself() {
    let app = TestApp::new().await;
    for n in 0..12 {
        due(&app, n, "contacted").await;
    }
    let mut browser = Browser::signed_in(&app).await;
    let all = browser.open("/console").await.link("All that are due").unwrap();
    let after = browser.press(&all, "Snooze", &[]).await;
    assert_eq!(after.forms.iter().filter(|form| form.button == "Snooze").count(), 11);
}

#[tokio::test]
async fn each_merged_side_shows_its_own_note() {
    let app = TestApp::new().await;
    let ids = [due(&app, 1, "contacted").await, due(&app, 2, "contacted").await];
    for (id, note) in ids.iter().zip(["First note", "Second note"]) {
        app.ok("track", json!({ "id": id, "note": note })).await;
    }
    app.ok("merge_opportunities", json!({ "from_id": ids[1], "into_id": ids[0] })).await;
    let page = Browser::signed_in(&app).await.open(&page_of(&ids[0])).await;
    let merged = page.text.split_once("Merged into this").unwrap().1;
    assert!(merged.contains("Second note") && page.form("Save").fields["note"] == "First note");
}
