//! Credentials, scopes, projects, rate limits, and the wall between workspaces.

use chrono::TimeDelta;
use futures_util::future::join_all;
use growthlog::accounts::{self, NewKey};
use growthlog::domain::access::credential::{Scope, Token};
use serde_json::{Value, json};

use crate::support::{BASE_URL, TestApp, action, thread};

#[tokio::test]
async fn only_the_whole_key_opens_anything_or_moves_a_meter() {
    let app = TestApp::new().await;
    let (own, other) =
        (Token::parse(&app.key, None).unwrap(), Token::parse(&app.another_workspace().await.key, None).unwrap());
    let before = app.wire.items();
    for key in [
        String::new(),
        "none".into(),
        Token { secret: other.secret.clone(), ..own.clone() }.reveal(),
        Token { project: other.project.clone(), ..own.clone() }.reveal(),
        Token { workspace: other.workspace.clone(), ..own.clone() }.reveal(),
    ] {
        for arguments in [action(json!({ "url": thread(1) })), json!({ "unknown": 1 })] {
            let refusal = app.holding(&key).call("log_action", arguments).await;
            assert_eq!((refusal.status, &refusal.json["code"]), (401, &json!("unauthorized")));
            let challenge = format!("Bearer resource_metadata=\"{BASE_URL}/.well-known/oauth-protected-resource\"");
            assert_eq!(refusal.header("www-authenticate"), challenge);
        }
    }
    assert_eq!(app.wire.items(), before);
    assert!(!json!(before).to_string().contains(&own.secret));
}

#[tokio::test]
async fn a_revoked_key_fails_on_its_very_next_call() {
    let app = TestApp::new().await;
    let keyed = action(json!({ "idempotency_key": "k" }));
    app.ok("log_action", keyed.clone()).await;
    app.revoke_credential().await;
    assert_eq!(app.call("log_action", keyed).await.status, 401);
    assert_eq!(app.call("get_briefing", json!({})).await.status, 401);
}

#[tokio::test]
async fn a_scope_allows_no_more_than_it_says() {
    let app = TestApp::new().await;
    let (reader, writer) = (app.with_key(Scope::Read, None).await, app.with_key(Scope::Write, None).await);
    let logged = writer.log(json!({ "url": thread(1) })).await;
    let target = json!({ "action_id": logged["action_id"] });
    for tool in ["log_action", "track", "undo_action", "merge_opportunities", "forget"] {
        assert_eq!(reader.refused(tool, target.clone()).await, (403, "forbidden".into()));
    }
    assert_eq!(writer.refused("forget", target).await, (403, "forbidden".into()));
    assert_eq!(reader.ok("list_actions", json!({})).await["actions"][0]["credential"], "write");
}

#[tokio::test]
async fn the_project_is_the_first_of_argument_header_credential_and_workspace() {
    let app = TestApp::new().await;
    for slug in ["by-argument", "by-header", "by-key", "later"] {
        accounts::create_project(&app.app, &app.workspace, slug, chrono_tz::UTC).await.unwrap();
    }
    let workspace = app.app.store.workspace(&app.workspace).await.unwrap();
    let new = NewKey { name: "n".into(), scope: Scope::Write, project: Some("by-key".into()), confined: false };
    let keyed = app.holding(&accounts::create_key(&app.app, &workspace, new).await.unwrap().reveal());
    let used = async |app: &TestApp, header, argument: &str| {
        let call = action(json!({ "url": thread(1), "project": argument })).to_string();
        app.post("/v1/tools/log_action", &[("x-growthlog-project", header)], call).await.json
    };
    assert_eq!(used(&keyed, "by-header", "By-Argument").await["project"]["slug"], "by-argument");
    assert_eq!(used(&keyed, "by-header", "").await["project"]["slug"], "by-header");
    assert_eq!(used(&keyed, "", "").await["project"]["slug"], "by-key");
    assert_eq!(used(&app, "", "").await["project"]["slug"], "acme-crm");
    assert_eq!(used(&app, "", &workspace.projects[0].id.0).await["opportunity"]["events"], 2);
    assert_eq!(used(&app, "nope", "").await["details"]["projects"].as_array().unwrap().len(), 5);

    // A warm function must not act on what it remembers.
    accounts::update_project(&app.app, &app.workspace, "later", None, true).await.unwrap();
    let moved = used(&app, "", "").await;
    assert_eq!((&moved["project"]["slug"], &moved["opportunity"]["events"]), (&json!("later"), &json!(1)));
    app.briefing().await;
    accounts::update_project(&app.app, &app.workspace, "later", Some(chrono_tz::Asia::Tokyo), false).await.unwrap();
    assert_eq!(app.briefing().await["timezone"], "Asia/Tokyo");
}

#[tokio::test]
async fn a_confined_key_sees_one_project() {
    let app = TestApp::new().await;
    accounts::create_project(&app.app, &app.workspace, "own", chrono_tz::UTC).await.unwrap();
    let confined = app.with_key(Scope::Admin, Some("own")).await;
    assert_eq!(confined.refused("get_briefing", json!({ "project": "acme-crm" })).await, (403, "forbidden".into()));
    assert_eq!(
        confined.call("get_briefing", json!({ "project": "nope" })).await.json["details"]["projects"],
        json!(["own"])
    );
    assert_eq!(confined.all("list_projects", "projects", json!({})).await.len(), 1);
    assert_eq!(app.all("list_projects", "projects", json!({ "limit": 1 })).await.len(), 2);
    assert_eq!(confined.ok("get_usage", json!({})).await["calls"], 4);
}

#[tokio::test]
async fn another_workspace_reaches_nothing_by_any_id() {
    let app = TestApp::new().await;
    let (experiment, code) = (app.experiment("replied", 1).await, app.link(json!({})).await);
    let logged = app.log(json!({ "url": thread(1), "idempotency_key": "k" })).await;
    let (opportunity, act) = (&logged["opportunity"]["id"], &logged["action_id"]);
    let other = app.another_workspace().await;
    let own = other.log(json!({ "url": thread(1), "idempotency_key": "k" })).await;
    assert_eq!((&own["duplicate"], &own["opportunity"]["events"]), (&Value::Null, &json!(1)));
    for (tool, arguments, thing) in [
        ("log_action", action(json!({ "opportunity_id": opportunity })), "opportunity"),
        ("log_action", action(json!({ "experiment_id": experiment })), "experiment"),
        ("log_action", action(json!({ "link_code": code })), "link"),
        ("get_briefing", json!({ "project": logged["project"]["id"] }), "project"),
        ("get_opportunity", json!({ "opportunity_id": opportunity }), "opportunity"),
        ("list_actions", json!({ "experiment_id": experiment }), "experiment"),
        ("list_opportunities", json!({ "experiment_id": experiment }), "experiment"),
        ("track", json!({ "id": opportunity, "title": "x" }), "opportunity"),
        ("track", json!({ "id": experiment, "closed": true }), "experiment"),
        ("track", json!({ "id": code, "closed": true }), "link"),
        ("undo_action", json!({ "action_id": act }), "action"),
        ("merge_opportunities", json!({ "from_id": opportunity, "into_id": own["opportunity"]["id"] }), "opportunity"),
        ("forget", json!({ "opportunity_id": opportunity }), "opportunity"),
        ("forget", json!({ "action_id": act }), "action"),
    ] {
        assert_eq!(other.refused(tool, arguments).await, (404, format!("{thing}_not_found")));
    }
}

#[tokio::test]
async fn the_rate_limit_holds_across_functions_and_ends_with_the_minute() {
    let app = TestApp::with([("GROWTHLOG_WRITES_PER_MINUTE", "3")]).await;
    app.travel_to("2027-01-05T10:00:00Z");
    let responses = join_all((0..5).map(async |_| app.cold().call("log_action", action(json!({}))).await)).await;
    let limited: Vec<_> = responses.iter().filter(|response| response.status == 429).collect();
    assert_eq!((limited.len(), &limited[0].json["code"]), (2, &json!("rate_limited")));
    assert_eq!(limited[0].header("retry-after"), limited[0].json["details"]["retry_after_seconds"].to_string());
    assert_eq!(app.all("list_actions", "actions", json!({})).await.len(), 3);
    app.with_key(Scope::Write, None).await.log(json!({})).await;
    app.advance(TimeDelta::seconds(limited[0].header("retry-after").parse().unwrap()));
    app.log(json!({})).await;
}

#[tokio::test]
async fn a_workspace_has_at_most_a_hundred_live_credentials() {
    let app = TestApp::new().await;
    let workspace = app.app.store.workspace(&app.workspace).await.unwrap();
    let create = || {
        accounts::create_key(
            &app.app,
            &workspace,
            NewKey { name: "n".into(), scope: Scope::Read, project: None, confined: false },
        )
    };
    for _ in 0..97 {
        create().await.unwrap();
    }
    let made: Vec<_> = join_all((0..4).map(|_| create())).await.into_iter().flatten().collect();
    assert_eq!(made.len(), 2);
    app.app.store.revoke_credential(&app.workspace, &made[0].key, app.app.now()).await.unwrap();
    create().await.unwrap();
}

#[tokio::test]
async fn suspension_stops_keys_and_links_and_resumes_whole() {
    let app = TestApp::new().await;
    let code = app.link(json!({ "channel": "reddit" })).await;
    app.log(json!({ "url": thread(1), "stage": "replied", "link_code": code })).await;
    let before = app.briefing().await;
    app.app.store.set_suspended(&app.workspace, true).await.unwrap();
    assert_eq!((app.call("log_action", action(json!({}))).await.status, app.click(&code).await.status), (401, 404));
    app.app.store.set_suspended(&app.workspace, false).await.unwrap();
    assert_eq!((app.briefing().await, app.click(&code).await.status), (before, 302));
}

#[tokio::test]
async fn deletion_leaves_no_item_and_touches_no_other_workspace() {
    let fill = async |app: &TestApp| {
        accounts::create_project(&app.app, &app.workspace, "second", chrono_tz::UTC).await.unwrap();
        let code = app.link(json!({ "experiment_id": app.experiment("clicks", 5).await })).await;
        app.click(&code).await;
        app.log(json!({ "url": thread(1), "link_code": code, "idempotency_key": "k", "outcome": { "type": "a" } }))
            .await;
        app.log(json!({ "project": "second", "contact": "Pat" })).await;
    };
    let kept = TestApp::new().await;
    fill(&kept).await;
    let before = kept.wire.items();
    let deleted = kept.another_workspace().await;
    fill(&deleted).await;
    accounts::deletion::delete_workspace(&kept.app, &deleted.workspace).await.unwrap();
    assert_eq!(deleted.call("log_action", action(json!({}))).await.status, 401);
    assert_eq!(kept.wire.items(), before);
}
