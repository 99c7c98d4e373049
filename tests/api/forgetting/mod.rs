//! `forget`, and mending histories that are large or that change meanwhile.

mod large;
mod leaks;

use serde_json::{Value, json};

use crate::support::wire::Fault;
use crate::support::{TestApp, thread};

async fn register(app: &TestApp, n: usize) -> Value {
    app.log(json!({ "url": thread(n) })).await["opportunity"]["id"].take()
}

#[tokio::test]
async fn a_contact_loses_the_channel_that_it_took_from_a_forgotten_persons_link() {
    for step in 1.. {
        let app = TestApp::new().await;
        let person = json!({ "opportunity_id": register(&app, 1).await });
        let code = app.link(json!({ "opportunity_id": person["opportunity_id"], "channel": "quellmann's club" })).await;
        let signup = json!({ "type": "signup" });
        app.log(json!({ "contact": "Bo", "link_code": code, "stage": "contacted", "outcome": signup })).await;
        app.log(json!({ "contact": "Bo", "stage": "replied" })).await;
        app.log(json!({ "contact": "Bo", "outcome": signup })).await;

        let was_killed = app.kill_at(step, app.ok("forget", person.clone())).await;
        app.ok("forget", person).await;

        assert!(!app.table_text().contains("quellmann"), "killed at {step}");
        let bo = &app.all("list_opportunities", "opportunities", json!({})).await[0];
        assert_eq!(json!([bo["contact"], bo["channel"], bo["stage"], bo["events"]]), json!(["Bo", null, "replied", 3]));
        assert_eq!(app.differences().await, [""; 0]);
        if !was_killed {
            return;
        }
    }
}

#[tokio::test]
async fn a_forgotten_links_channel_is_erased_along_the_links_of_the_contacts_who_took_it() {
    for step in (1..).step_by(2) {
        let app = TestApp::new().await;
        let first = json!({ "link_code": app.link(json!({ "channel": "quellmann's club" })).await });
        let bo = app.log(json!({ "contact": "Bo", "link_code": first["link_code"] })).await["opportunity"]["id"].take();
        let made = app.link(json!({ "opportunity_id": bo })).await;
        let (corrected, adopting) = (app.link(json!({})).await, app.link(json!({})).await);
        app.ok("track", json!({ "id": corrected, "opportunity_id": bo })).await;
        app.log(json!({ "contact": "Bo", "link_code": adopting })).await;
        app.log(json!({ "link_code": made, "outcome": { "type": "signup" } })).await;
        let cy = app.log(json!({ "contact": "Cy", "link_code": made })).await["opportunity"]["id"].take();
        app.link(json!({ "opportunity_id": cy })).await;
        app.log(json!({ "contact": "Cy", "link_code": adopting })).await;
        app.link(json!({ "opportunity_id": bo, "channel": "newsletter" })).await;
        // Bo takes the name once more, from a link that has it from Bo, so the chain runs in a circle.
        app.ok("track", json!({ "id": bo, "clear": ["channel"] })).await;
        app.log(json!({ "contact": "Bo", "link_code": made })).await;

        let was_killed = app.kill_at(step, app.ok("forget", first.clone())).await;
        app.ok("forget", first).await;

        assert!(!app.table_text().contains("quellmann"), "killed at {step}");
        let links = app.all("list_links", "links", json!({})).await;
        let channels: Vec<_> = links.iter().filter_map(|link| link["channel"].as_str()).collect();
        assert_eq!((links.len(), channels), (5, vec!["newsletter"]));
        assert_eq!(app.differences().await, [""; 0]);
        if !was_killed {
            return;
        }
    }
}

#[tokio::test]
async fn the_channel_that_a_detached_link_had_from_a_forgotten_person_is_erased_from_others_too() {
    let app = TestApp::new().await;
    let code = app.link(json!({})).await;
    let person = json!({ "contact": "Ann", "link_code": code, "action": { "channel": "quellmann's club" } });
    let id = app.log(person).await["opportunity"]["id"].take();
    app.log(json!({ "contact": "Bo", "link_code": code, "outcome": { "type": "signup" } })).await;
    // Bo has the name by now, and offers it back to the link.
    app.log(json!({ "contact": "Bo", "link_code": code })).await;

    app.ok("forget", json!({ "opportunity_id": id })).await;

    assert!(!app.table_text().contains("quellmann"));
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn links_that_were_made_for_it_are_erased_and_one_that_adopted_it_is_detached() {
    let app = TestApp::new().await;
    let id = register(&app, 1).await;
    let own =
        json!({ "type": "link", "url": "https://quellmann.example/a", "title": "quellmann", "opportunity_id": id });
    let own = app.ok("track", own).await["link"]["code"].take();
    let adopting = app.link(json!({ "title": "Pricing" })).await;
    app.log(json!({ "url": thread(1), "link_code": adopting, "action": { "channel": "quellmann's club" } })).await;

    let result = app.ok("forget", json!({ "opportunity_id": id })).await;
    assert_eq!((&result["erased_links"], &result["detached_links"]), (&json!([own]), &json!([adopting])));
    assert_eq!([app.click(own.as_str().unwrap()).await.status, app.click(&adopting).await.status], [404, 302]);
    let links = app.all("list_links", "links", json!({})).await;
    assert_eq!(json!([links.len(), links[0]["title"], links[0]["opportunity_id"]]), json!([1, "Pricing", null]));
    assert!(!app.table_text().contains("quellmann"));

    app.ok("forget", json!({ "link_code": adopting })).await;
    assert!(app.click(&adopting).await.status == 404 && !app.table_text().contains("Pricing"));
    assert_eq!(app.differences().await, [""; 0]);
}

#[tokio::test]
async fn a_link_that_was_made_for_it_is_erased_even_if_a_correction_took_it_off() {
    let app = TestApp::new().await;
    let id = register(&app, 1).await;
    let code = app.link(json!({ "title": "For Quellmann", "opportunity_id": id })).await;
    app.ok("track", json!({ "id": code, "clear": ["opportunity_id"] })).await;
    assert_eq!(app.ok("forget", json!({ "opportunity_id": id })).await["erased_links"], json!([code]));
    assert!(!app.table_text().contains("Quellmann"));
}

#[tokio::test]
async fn killed_at_any_write_and_repeated_it_leaves_no_copy_of_a_links_channel() {
    for writes in 1.. {
        let app = TestApp::new().await;
        let id = register(&app, 1).await;
        let code = app.link(json!({ "channel": "quellmann's club", "opportunity_id": id })).await;
        app.ok("track", json!({ "id": code, "clear": ["opportunity_id"] })).await;
        // This goes on no opportunity, and takes the link's channel.
        app.log(json!({ "link_code": code, "outcome": { "type": "signup" } })).await;
        let forget = || app.ok("forget", json!({ "opportunity_id": id }));
        if !app.kill_at(writes, forget()).await {
            return assert!(writes > 4);
        }
        forget().await;
        assert!(!app.table_text().contains("quellmann"), "killed at write {writes}");
        assert_eq!(app.briefing().await["outcomes"][0]["count"], 1);
        assert_eq!(app.differences().await, [""; 0]);
    }
}

#[tokio::test]
async fn a_history_that_is_folded_again_holds_its_newest_event() {
    for tool in ["undo_action", "merge_opportunities"] {
        let app = TestApp::new().await;
        let into = register(&app, 2).await;
        let first = app.log(json!({ "url": thread(1), "stage": "contacted" })).await;
        app.log(json!({ "url": thread(1), "stage": "converted" })).await;
        let arguments = match tool {
            "undo_action" => json!({ "action_id": first["action_id"] }),
            _ => json!({ "from_id": first["opportunity"]["id"], "into_id": into }),
        };
        app.wire.fail_next("Query", &[Fault::HalfTransaction; 4]);
        assert_eq!(app.ok(tool, arguments).await["opportunity"]["stage"], "converted", "{tool}");
        app.wire.heal();
        assert_eq!(app.differences().await, [""; 0]);
    }
}
