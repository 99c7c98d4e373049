//! Who wrote a post, which community it is in, and where we published.

use serde_json::{Value, json};

use super::{assert_refused, has_hint, logged_on, merge, opportunity, verdict};
use crate::files::moved;
use crate::support::{TestApp, action, thread};

async fn person(app: &TestApp, arguments: Value) -> Value {
    app.ok("get_opportunity", arguments).await["person"].take()
}

fn count(person: &Value) -> usize {
    person["opportunities"].as_array().unwrap().len()
}

#[tokio::test]
async fn every_spelling_of_an_author_is_one_person_and_each_post_stays_its_own() {
    let app = TestApp::new().await;
    let spellings = ["u/anna", "Anna", "@anna", "/u/ANNA/", "https://old.reddit.com/user/anna/", "reddit.com/u/anna"];
    for (n, author) in spellings.iter().enumerate() {
        app.log(json!({ "url": thread(n), "author": author, "stage": "contacted" })).await;
    }
    app.log(json!({ "url": "https://x.com/anna/status/1800000000000000001" })).await;
    app.ok("track", json!({ "type": "opportunity", "url": thread(9), "author": "anna" })).await;

    for asked in
        [json!({ "author": "u/anna" }), json!({ "url": thread(0) }), json!({ "url": thread(50), "author": "anna" })]
    {
        let found = person(&app, asked).await;
        assert_eq!((count(&found), &found["do_not_contact"]), (7, &json!(false)));
        assert!(found["name"].as_str().unwrap().eq_ignore_ascii_case("u/anna"));
    }
    let on_x = person(&app, json!({ "author": "https://twitter.com/Anna" })).await;
    assert_eq!((count(&on_x), &on_x["name"]), (1, &json!("@anna")));
    assert_eq!(person(&app, json!({ "author": "u/bob" })).await, Value::Null);
    assert_eq!(app.briefing().await["funnel"]["contacted"], 6);
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_person_reaches_across_merges_and_past_what_one_item_lists() {
    let app = TestApp::new().await;
    for n in 0..35 {
        app.log(json!({ "url": thread(n), "author": "u/anna" })).await;
    }
    let profile = logged_on(&app, json!({ "url": "https://www.reddit.com/user/anna" })).await;
    let contact = logged_on(&app, json!({ "contact": "Anna in Berlin" })).await;
    merge(&app, &profile, &contact).await;
    let found = person(&app, json!({ "url": thread(34) })).await;
    assert_eq!(json!([found["name"], count(&found), found["more"]]), json!(["Anna in Berlin", 25, true]));

    app.log(json!({ "contact": "Anna in Berlin", "do_not_contact": true })).await;
    for app in [&app, &moved(&app).await] {
        assert_eq!(app.briefing().await["totals"]["waiting"], 0);
        assert_eq!(app.differences().await, [""; 0]);
    }
}

#[tokio::test]
async fn a_name_with_no_profile_means_one_person_only_on_its_site() {
    let app = TestApp::new().await;
    app.log(json!({ "url": "https://blog.example.com/a", "author": "Anna Smith", "do_not_contact": true })).await;
    for (url, expected) in [("https://blog.example.com/b", "do_not_contact"), ("https://other.example.org/b", "go")] {
        let found = app.ok("get_opportunity", json!({ "url": url, "author": "anna  smith" })).await;
        assert_eq!(found["advice"]["verdict"], expected);
    }
}

#[tokio::test]
async fn an_author_is_kept_until_it_is_corrected_and_a_deleted_one_is_nobody() {
    let app = TestApp::new().await;
    app.log(json!({ "url": thread(1), "author": "[deleted]", "do_not_contact": true })).await;
    let id = logged_on(&app, json!({ "url": thread(2), "author": "u/[deleted]" })).await;
    assert_eq!(verdict(&app, &thread(2)).await, "go");

    app.log(json!({ "opportunity_id": id, "author": "anna" })).await;
    assert!(has_hint(&app.log(json!({ "url": thread(2), "author": "bob" })).await, "another author"));
    assert_eq!(opportunity(&app, &thread(2)).await["author"], "u/anna");
    let corrected = app.ok("track", json!({ "id": id, "author": "bob" })).await;
    assert_eq!(person(&app, json!({ "author": "u/anna" })).await, Value::Null);
    assert_eq!(count(&person(&app, json!({ "author": "u/bob" })).await), 1);
    app.undo(&corrected).await;
    assert_eq!(count(&person(&app, json!({ "author": "u/anna" })).await), 1);
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_later_spelling_that_shows_the_author_gives_it() {
    let app = TestApp::new().await;
    app.log(json!({ "url": "https://x.com/i/web/status/1800000000000000001", "do_not_contact": true })).await;
    assert_eq!(verdict(&app, "https://x.com/anna").await, "go");
    app.log(json!({ "url": "https://x.com/anna/status/1800000000000000001" })).await;
    assert_eq!(verdict(&app, "https://x.com/anna").await, "do_not_contact");
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn an_author_that_could_be_anyone_is_refused() {
    let app = TestApp::new().await;
    let nameless = action(json!({ "contact": "Anna", "author": "@anna" }));
    assert_refused(&app, "log_action", nameless, "author", "profile's URL").await;
    assert_refused(&app, "get_opportunity", json!({ "author": "anna" }), "author", "profile's URL").await;
    let a_post = action(json!({ "url": thread(1), "author": thread(2) }));
    assert_refused(&app, "log_action", a_post, "author", "not the URL of a profile").await;
}

#[tokio::test]
async fn communities_come_from_the_url_a_later_url_or_the_channel() {
    let app = TestApp::new().await;
    for (url, community) in [
        ("https://www.reddit.com/r/Freelance/comments/1abc/x/", json!("r/freelance")),
        ("https://github.com/Owner/Repo/issues/4", json!("github.com/owner/repo")),
        ("https://unix.stackexchange.com/questions/5/x", json!("unix.stackexchange.com")),
        ("https://x.com/anna/status/1800000000000000001", json!("x")),
        ("https://redd.it/1abd", Value::Null),
        ("https://redd.it/1abe", Value::Null),
    ] {
        app.log(json!({ "url": url })).await;
        assert_eq!(opportunity(&app, url).await["community"], community, "{url}");
    }
    app.log(json!({ "url": "https://www.reddit.com/r/SaaS/comments/1abd/x/" })).await;
    app.log(json!({ "url": "https://redd.it/1abe", "action": { "channel": "r/Design" } })).await;
    assert_eq!(opportunity(&app, "https://redd.it/1abd").await["community"], "r/saas");
    let given = app.ok("get_opportunity", json!({ "url": "https://redd.it/1abe" })).await;
    assert_eq!([&given["opportunity"]["community"], &given["actions"][0]["channel"]], ["r/design", "reddit"]);
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_merge_takes_the_community_and_variant_of_the_side_contacted_first() {
    for is_into_thread in [true, false] {
        let app = TestApp::new().await;
        let post = logged_on(&app, json!({ "url": thread(1), "stage": "contacted", "variant": "question" })).await;
        app.log(json!({ "url": thread(1), "variant": "pitch" })).await;
        let by_mail =
            json!({ "contact": "Anna", "stage": "contacted", "variant": "demo", "action": { "channel": "email" } });
        let contact = logged_on(&app, by_mail).await;
        let (from, into) = if is_into_thread { (&contact, &post) } else { (&post, &contact) };
        let merged = merge(&app, from, into).await["opportunity"].take();
        assert_eq!([&merged["channel"], &merged["community"], &merged["variant"]], ["reddit", "r/saas", "question"]);
    }
}

#[tokio::test]
async fn what_we_published_leads_to_the_opportunity_that_it_was_logged_on() {
    let app = TestApp::new().await;
    let comment = format!("{}k1a2b3c/", thread(1));
    let in_thread = app.log(json!({ "url": thread(1), "action": { "url": comment } })).await;
    let elsewhere =
        app.log(json!({ "contact": "Anna", "action": { "url": format!("{}?utm_source=x", thread(2)) } })).await;
    for app in [&app, &moved(&app).await] {
        assert_eq!(opportunity(app, &comment).await["id"], in_thread["opportunity"]["id"]);
        assert_eq!(opportunity(app, &thread(2)).await["id"], elsewhere["opportunity"]["id"]);
    }
    assert_eq!(verdict(&app, &format!("{}k9z9z9z/", thread(2))).await, "answered");

    let of_its_own = app.log(json!({ "url": comment })).await;
    assert!(has_hint(&of_its_own, in_thread["opportunity"]["id"].as_str().unwrap()));
    assert_eq!(opportunity(&app, &comment).await["id"], of_its_own["opportunity"]["id"]);
    app.undo(&elsewhere).await;
    assert_eq!((opportunity(&app, &thread(2)).await, verdict(&app, &thread(2)).await), (Value::Null, "go".into()));
}
