//! Replies that wait, advice, requests to stop, and the search box.

use growthlog::domain::access::credential::Scope;
use growthlog::web::address::with_query;
use serde_json::{Value, json};

use super::browser::Browser;
use super::{PAGES, due, opportunity, page_of};
use crate::files::import;
use crate::support::table::multiply;
use crate::support::{TestApp, thread};

const WAITING: &str = "Waiting for our answer";

async fn they_write(app: &TestApp, n: u32) {
    app.log(json!({ "url": thread(n), "action": { "summary": "Asked about imports", "direction": "in" } })).await;
}

async fn verdict(app: &TestApp, arguments: Value) -> Value {
    app.ok("get_opportunity", arguments).await["advice"]["verdict"].take()
}

fn search(query: &str) -> String {
    with_query("/console/search", &[("q", query)])
}

#[tokio::test]
async fn a_reply_waits_at_the_top_of_today_until_it_is_answered() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    let mut browser = Browser::signed_in(&app).await;
    let today = browser.press("/console", "They replied", &[]).await;
    assert!(today.text.find(WAITING).unwrap() < today.text.find("Nothing is due").unwrap());
    assert_eq!(app.briefing().await["unanswered"][0]["id"], id);

    let answer = today.form("Answered");
    for _ in 0..2 {
        let page = browser.submit(&answer).await;
        assert!(!page.shows(200, "Logged our answer").text.contains(WAITING) && !page.text.contains("repeats"));
    }
    let actions = app.ok("get_opportunity", json!({ "opportunity_id": id })).await["actions"].take();
    let directions: Vec<_> = actions.as_array().unwrap().iter().map(|action| &action["direction"]).collect();
    assert_eq!(json!(directions), json!(["out", "in", null]));
}

#[tokio::test]
async fn an_answer_keeps_a_follow_up_that_is_ahead_and_leaves_no_open_one_without() {
    for (stage, followup, expected) in [
        ("replied", json!("2040-05-01"), json!("2040-05-01")),
        ("converted", json!("2040-05-01"), json!("2040-05-01")),
        ("replied", json!("2027-03-09"), json!("2027-03-12")),
        ("replied", Value::Null, json!("2027-03-12")),
        ("converted", Value::Null, Value::Null),
    ] {
        let app = TestApp::new().await;
        app.travel_to("2027-03-10T04:00:00Z");
        app.log(json!({ "url": thread(1), "stage": stage, "next_followup": followup })).await;
        they_write(&app, 1).await;
        Browser::signed_in(&app).await.press("/console", "Answered", &[]).await.shows(200, "Logged our answer");
        let now = app.ok("get_opportunity", json!({ "url": thread(1) })).await["opportunity"].take();
        assert_eq!(json!(now["next_followup_at"].as_str().map(|time| &time[..10])), expected, "{stage} {followup}");
        assert_eq!(now["unanswered_since"], Value::Null);
    }
}

#[tokio::test]
async fn no_button_buries_a_message_that_its_page_did_not_show() {
    let app = TestApp::new().await;
    due(&app, 1, "contacted").await;
    let mut browser = Browser::signed_in(&app).await;
    let today = browser.open("/console").await;
    they_write(&app, 1).await;
    for button in ["Followed up", "Snooze", "Drop"] {
        browser.submit(&today.form(button)).await.shows(409, "They have written, and wait for our answer.");
    }
    assert_eq!(app.briefing().await["totals"]["unanswered"], 1);
}

#[tokio::test]
async fn today_counts_more_than_it_lists() {
    let app = TestApp::new().await;
    for n in 0..12 {
        they_write(&app, n).await;
    }
    let today = Browser::signed_in(&app).await.open("/console").await;
    today.shows(200, "Waiting for our answer 12").shows(200, "The others move up");
    assert_eq!(today.forms.iter().filter(|form| form.button == "Answered").count(), 10);
}

#[tokio::test]
async fn the_log_form_gives_author_direction_variant_and_a_request_to_stop() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let url = thread(1);
    let values = [
        ("summary", "Said no"),
        ("url", &url),
        ("author", "anna"),
        ("direction", "in"),
        ("variant", "short"),
        ("do_not_contact", "true"),
    ];
    let page = browser.press("/console/log", "Log action", &values).await;
    page.shows(200, "They wroteDo not contact").shows(200, "Author: u/anna").shows(200, "Variant: short");
    assert_eq!(verdict(&app, json!({ "author": "u/anna" })).await, "do_not_contact");

    browser.press(&page.address, "Save", &[("author", "u/bo")]).await.shows(200, "The person: u/bo");
    assert_eq!(verdict(&app, json!({ "author": "u/anna" })).await, "go");
    browser.press(&page.address, "Save", &[("author", "")]).await.shows(200, "Author: cleared");
}

#[tokio::test]
async fn anyone_who_writes_records_a_request_to_stop_and_only_an_admin_lifts_it() {
    let app = TestApp::new().await;
    let id = due(&app, 1, "contacted").await;
    app.ok("track", json!({ "id": id, "author": "u/anna" })).await;
    app.log(json!({ "url": thread(2), "author": "u/anna", "title": "Her other thread" })).await;
    let mut writer = Browser::signed_in(&app.with_key(Scope::Write, None).await).await;
    let page = writer.press(&page_of(&id), "Mark as do not contact", &[]).await;
    page.shows(200, "Her other thread").shows(200, "Only an admin can lift it.");
    assert!(page.forms.iter().all(|form| !["Followed up", "Claim"].contains(&&*form.button)));
    assert_eq!(verdict(&app, json!({ "url": thread(2) })).await, "do_not_contact");

    let mut admin = Browser::signed_in(&app).await;
    let question = admin.open(&page_of(&id)).await.link("Allow contact again…").unwrap();
    let allow = admin.open(&question).await.shows(200, "Her other thread").form("Allow contact");
    writer.submit(&allow).await.shows(403, "needs the scope");
    assert_eq!(opportunity(&app, &id).await["do_not_contact"], true);
    admin.submit(&allow).await.shows(200, "Contact allowed again");
    assert_eq!(verdict(&app, json!({ "url": thread(2) })).await, "go");
    assert_eq!(app.briefing().await["due"][0]["id"], id);
}

#[tokio::test]
async fn lifting_reaches_more_requests_than_one_call_can() {
    let app = TestApp::new().await;
    let mut id = Value::Null;
    for n in 0..42 {
        let stop = json!({ "url": thread(n), "author": "u/anna", "do_not_contact": true });
        id = app.log(stop).await["opportunity"]["id"].take();
    }
    let question = format!("/console/allow-contact/{}", id.as_str().unwrap());
    Browser::signed_in(&app).await.press(&question, "Allow contact", &[]).await.shows(200, "Contact allowed");
    assert_eq!(verdict(&app, json!({ "author": "u/anna" })).await, "go");
}

#[tokio::test]
async fn an_opportunity_shows_its_advice_in_a_persons_words() {
    let app = TestApp::new().await;
    app.travel_to("2027-03-10T04:00:00Z");
    app.ok("remember", json!({ "community": thread(1), "text": "No links", "max_per_week": 2 })).await;
    let id = app.log(json!({ "url": thread(1), "stage": "contacted" })).await["opportunity"]["id"].take();
    let mut browser = Browser::signed_in(&app).await;
    let page = browser.open(&page_of(id.as_str().unwrap())).await;
    for text in ["Answered already", "is due at 12:00 on 13 Mar.", "No links", "1 thread opened in 7 days"] {
        page.shows(200, text);
    }
    browser.open(&page.link("At most 2 threads a week").unwrap()).await.shows(200, "No links");
}

#[tokio::test]
async fn a_person_claims_dismisses_and_restores_a_url_that_is_not_known() {
    let app = TestApp::new().await;
    let mut browser = Browser::signed_in(&app).await;
    let (page, post) = (search(&thread(1)), json!({ "url": thread(1) }));
    browser.open(&page).await.shows(200, "Nothing is logged at this address").shows(200, "Go ahead");
    browser.press(&page, "Dismiss", &[("reason", "Payroll")]).await.shows(200, "dismissed it: Payroll");
    assert_eq!(verdict(&app, post.clone()).await, "dismissed");

    let claim = browser.press(&page, "Restore", &[]).await.form("Claim");
    for _ in 0..2 {
        browser.submit(&claim).await.shows(200, "It is yours until");
    }
    assert_eq!(verdict(&app, post).await, "claimed");
    assert_eq!(app.briefing().await["funnel"]["discovered"], 0);
}

#[tokio::test]
async fn a_claim_that_an_agent_won_is_refused() {
    let app = TestApp::new().await;
    let id = app.log(json!({ "contact": "Ann" })).await["opportunity"]["id"].take();
    let mut browser = Browser::signed_in(&app).await;
    let claim = browser.open(&page_of(id.as_str().unwrap())).await.form("Claim");
    app.ok("claim", json!({ "targets": [{ "contact": "Ann" }] })).await;
    browser.submit(&claim).await.shows(400, "It was not claimed").shows(400, "has claimed it until");
}

#[tokio::test]
async fn restoring_a_merged_url_restores_what_it_leads_to() {
    let app = TestApp::new().await;
    let (id, merged) = (due(&app, 1, "contacted").await, due(&app, 2, "contacted").await);
    app.ok("merge_opportunities", json!({ "from_id": merged, "into_id": id })).await;
    let mut browser = Browser::signed_in(&app).await;
    browser.press(&page_of(&id), "Dismiss", &[]).await;
    browser.press(&search(&thread(2)), "Restore", &[]).await.shows(200, "Restored");
    assert_eq!(verdict(&app, json!({ "url": thread(2) })).await, "go");
}

#[tokio::test]
async fn a_pasted_handle_or_a_given_author_shows_a_request_to_stop() {
    let app = TestApp::new().await;
    app.log(json!({ "url": thread(1), "author": "u/anna", "title": "Her thread", "do_not_contact": true })).await;
    let mut browser = Browser::signed_in(&app).await;
    let with_author = |author| with_query(&search(&thread(2)), &[("author", author)]);
    for address in [search("u/anna"), search("https://reddit.com/user/Anna"), with_author("anna")] {
        browser.open(&address).await.shows(200, "asked not to be contacted").shows(200, "Her thread");
    }
    browser.open(&with_author(&thread(3))).await.shows(200, "“Author” is not the URL of a profile");
}

#[tokio::test]
async fn the_search_box_is_on_every_page_and_finds_what_was_said() {
    let app = TestApp::new().await;
    for n in 0..3 {
        let summary = format!("Told the designer in Berlin <{n}>");
        app.log(json!({ "url": thread(n), "action": { "summary": summary } })).await;
    }
    let mut browser = Browser::signed_in(&app.with_key(Scope::Read, None).await).await;
    for address in PAGES {
        assert_eq!(browser.open(address).await.form("Find").action, "/console/search");
    }
    let first = browser.open(&with_query(&search("berlin DESIGNER"), &[("limit", "2")])).await;
    assert_eq!(first.shows(200, "in Berlin <").form("Find").fields["q"], "berlin DESIGNER");
    let second = browser.open(&first.link("More matches").unwrap()).await;
    assert_eq!([&first, &second].map(|page| page.text.matches("Told the designer").count()), [2, 1]);

    browser.open(&search("Paris")).await.shows(200, "The whole project was searched");
    browser.open(&search("?!")).await.shows(200, "Nothing was searched");
    let pasted = browser.open(&search(&thread(9))).await;
    assert!(pasted.shows(200, "Go ahead").forms.iter().all(|form| !form.fields.contains_key("do")));
}

#[tokio::test]
#[ignore = "stores over 16 MB"]
async fn a_search_that_is_not_complete_says_so_and_goes_on() {
    let app = TestApp::new().await;
    let long = "填充".repeat(1000);
    app.log(json!({ "url": thread(1), "note": long, "action": { "summary": long } })).await;
    multiply(&app, 1500);
    let mut browser = Browser::signed_in(&app).await;
    let first = browser.open(&search("gamma")).await;
    first.shows(200, "No match so far").shows(200, "Part of it has not been searched yet.");
    browser.open(&first.link("Search the rest").unwrap()).await.shows(200, "The whole project has been searched.");
}

#[tokio::test]
async fn forgetting_a_profile_says_that_its_posts_are_left() {
    let app = TestApp::new().await;
    app.log(json!({ "url": "https://x.com/kim/status/1" })).await;
    let profile = app.log(json!({ "url": "https://x.com/kim" })).await;
    let mut browser = Browser::signed_in(&app).await;
    let page = browser.open(&page_of(profile["opportunity"]["id"].as_str().unwrap())).await;
    let after = browser.press(&page.link("Forget this opportunity…").unwrap(), "Forget for good", &[]).await;
    after.shows(200, "The same person still has 1 other record.");
}

#[tokio::test]
async fn an_address_leads_to_its_lead_in_the_search_box_and_in_the_log_form() {
    let app = TestApp::new().await;
    import(&app, "Name,Email,Status\nPia Roth,pia@roth.example,Interested\n").await;
    let mut browser = Browser::signed_in(&app).await;
    let form = browser.open("/console/log").await.form("Log action").with("contact", "pia@roth.example");
    browser.submit(&form.with("summary", "Hi").with("direction", "out")).await.shows(200, "Logged: ");
    let lead = app.ok("get_opportunity", json!({ "contact": "Pia Roth" })).await["opportunity"].take();
    assert_eq!(json!([lead["stage"], lead["events"]]), json!(["willing_to_talk", 1]));

    app.log(json!({ "contact": "Pia Roth", "do_not_contact": true })).await;
    browser.open(&search("Pia@roth.example")).await.shows(200, "asked not to be contacted").shows(200, "Pia Roth");
    browser.open(&search("new@roth.example")).await.shows(200, "Go ahead");
}
