//! The tools over MCP's streamable HTTP, and the routes that describe them.

use axum::body::Body;
use axum::http::Request;
use growthlog::domain::access::credential::Scope;
use serde_json::{Value, json};

use crate::support::laptop::Laptop;
use crate::support::{TestApp, action, thread};

async fn call(app: &TestApp, headers: &[(&str, &str)], tool: &str, arguments: Value) -> Value {
    app.mcp(headers, "tools/call", json!({ "name": tool, "arguments": arguments })).await.json["result"].take()
}

fn text_of(result: &Value) -> Value {
    serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap()
}

#[tokio::test]
async fn a_client_may_start_with_initialize_whatever_it_accepts() {
    let app = TestApp::new().await;
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
    for accept in ["*/*", "application/json", "application/json, text/event-stream"] {
        let response = app.mcp(&[("accept", accept)], "initialize", hello.clone()).await;
        assert_eq!(
            (&response.json["result"]["protocolVersion"], response.header("mcp-session-id")),
            (&json!("2025-06-18"), "")
        );
        assert!(response.json["result"]["instructions"].as_str().unwrap().contains("get_briefing"));
    }
}

#[tokio::test]
async fn results_and_refusals_are_those_of_rest() {
    let app = TestApp::new().await;
    let arguments = action(json!({ "url": thread(1), "idempotency_key": "k" }));
    app.ok("log_action", arguments.clone()).await;
    app.wire.take_tally();
    let replay = call(&app, &[], "log_action", arguments.clone()).await;
    assert_eq!(app.wire.take_tally().trips, 1);
    let over_rest = app.ok("log_action", arguments).await;
    assert_eq!((&replay["structuredContent"], &text_of(&replay)), (&over_rest, &over_rest));

    for (tool, arguments) in
        [("log_action", json!({ "summary": "x" })), ("nope", json!({})), ("search_web", json!({ "query": "x" }))]
    {
        let refusal = call(&app, &[], tool, arguments.clone()).await;
        assert_eq!((&refusal["isError"], &refusal["structuredContent"]), (&json!(true), &Value::Null));
        assert_eq!(text_of(&refusal), app.call(tool, arguments).await.json);
    }
    let as_text = call(&app, &[], "list_links", json!({ "limit": 1 }).to_string().into()).await;
    assert_eq!(as_text["structuredContent"]["links"], json!([]));
    let elsewhere = call(&app, &[("x-growthlog-project", "nope")], "get_briefing", Value::Null).await;
    assert_eq!(text_of(&elsewhere)["code"], "project_not_found");
}

#[tokio::test]
async fn a_bad_credential_is_an_http_401() {
    let app = TestApp::new().await;
    assert_eq!(app.get("/mcp", &[]).await.status, 401);
    app.revoke_credential().await;
    for (method, params) in [
        ("tools/list", json!({})),
        ("tools/call", json!({ "name": "get_briefing" })),
        ("tools/call", json!({ "name": "nope" })),
    ] {
        let refusal = app.mcp(&[], method, params).await;
        assert!(
            refusal.status == 401 && refusal.header("www-authenticate").contains("resource_metadata"),
            "{refusal:?}"
        );
    }
}

#[tokio::test]
async fn every_listing_has_the_same_tools_and_schemas() {
    let app = TestApp::new().await;
    let over_mcp = app.mcp(&[], "tools/list", json!({})).await.json["result"]["tools"].take();
    let (listed, openapi) = (app.get("/v1/tools", &[]).await.json, app.get("/openapi.json", &[]).await.json);
    assert_eq!(
        [over_mcp.as_array().unwrap().len(), openapi["paths"].as_object().unwrap().len()],
        [growthlog::tools::TOOLS.len(); 2]
    );
    for (tool, listed) in over_mcp.as_array().unwrap().iter().zip(listed["tools"].as_array().unwrap()) {
        let name = tool["name"].as_str().unwrap();
        let body = &openapi["paths"][format!("/v1/tools/{name}")]["post"]["requestBody"]["content"]["application/json"];
        assert_eq!((&tool["inputSchema"], &tool["inputSchema"]), (&listed["input_schema"], &body["schema"]));
        assert_eq!(tool["annotations"]["readOnlyHint"], listed["scope"] == "read");
        // Unattended clients cancel a destructive call, and every correction can be undone.
        assert!(name != "track" || tool["annotations"]["destructiveHint"] == false);
        assert_eq!(tool["annotations"]["openWorldHint"], name.starts_with("search_"));
        assert_eq!(tool["description"].as_str().unwrap().contains("off for this workspace"), listed["pack"] == "seo");
    }
}

#[tokio::test]
async fn any_page_may_call_a_public_server_and_only_local_pages_a_local_one() {
    let app = TestApp::new().await;
    let foreign = [("origin", "https://agent.example.com")];
    for path in ["/mcp", "/mcp/"] {
        let preflight = app.send(Request::options(path).body(Body::empty()).unwrap()).await;
        assert_eq!((preflight.status, preflight.header("access-control-allow-origin")), (204, "*"));
        assert!(preflight.header("access-control-allow-headers").contains("authorization"));
        let challenge = app.get(path, &foreign).await;
        assert_eq!(challenge.status, 401);
        assert!(challenge.header("access-control-expose-headers").contains("www-authenticate"));
    }
    let listed = app.mcp(&foreign, "tools/list", json!({})).await;
    assert_eq!((listed.status, listed.header("access-control-allow-origin")), (200, "*"));
    let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" }).to_string();
    let headers = [("host", "growthlog.example.com"), ("content-type", "application/json")];
    assert_eq!(app.post("/mcp/", &headers, ping).await.json["result"], json!({}));

    let local = app.at("http://127.0.0.1:8787");
    for (origin, status) in [("https://agent.example.com", 403), ("null", 403), ("http://localhost:6274", 200)] {
        assert_eq!(local.mcp(&[("origin", origin)], "tools/list", json!({})).await.status, status, "{origin}");
    }
}

#[tokio::test]
async fn a_caller_is_listed_only_the_tools_within_its_scope() {
    let app = TestApp::new().await;
    for (scope, expected) in
        [(Scope::Read, [true, false, false]), (Scope::Write, [true, true, false]), (Scope::Admin, [true, true, true])]
    {
        let listed = app.with_key(scope, None).await.mcp(&[], "tools/list", json!({})).await.json;
        let has = |name| listed["result"]["tools"].as_array().unwrap().iter().any(|tool| tool["name"] == name);
        assert_eq!(["get_briefing", "log_action", "forget"].map(has), expected, "{scope:?}");
    }
}

/// A `log_action` request with its id last, as the TypeScript SDK writes it. `summary` is put in as raw JSON.
fn raw_call(id: u32, summary: &str) -> String {
    let params = format!(r#"{{"name":"log_action","arguments":{{"action":{{"summary":{summary}}}}}}}"#);
    format!(r#"{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":{id}}}"#)
}

const HALF_AN_EMOJI: &str = r#""Replied \ud83d""#;

#[tokio::test]
async fn a_body_that_is_not_json_gets_a_parse_error_with_its_id() {
    let reply = TestApp::new().await.post("/mcp", &[], raw_call(7, HALF_AN_EMOJI)).await;
    assert_eq!(json!([reply.status, reply.json["id"], reply.json["error"]["code"]]), json!([400, 7, -32700]));
}

#[test]
fn over_stdio_every_request_is_answered_however_broken_or_large() {
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } });
    let lines = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }).to_string(),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }).to_string(),
        String::new(),
        raw_call(2, HALF_AN_EMOJI),
        raw_call(3, &format!("[{}0]", "0,".repeat(2 << 20))),
        json!({ "id": 4, "method": 4 }).to_string(),
        "{not json".into(),
        "x".repeat(17 << 20),
        raw_call(5, r#""Replied""#),
    ];
    let ran = Laptop::new().run_with(&["mcp"], &(lines.join("\n") + "\n"));
    let replies: Vec<Value> = ran.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut outcomes: Vec<_> = replies.iter().map(|it| (it["id"].as_u64(), it["error"]["code"].as_i64())).collect();
    outcomes.sort();
    let expected = [
        (None, Some(-32700)),
        (None, Some(-32600)),
        (Some(1), None),
        (Some(2), Some(-32700)),
        (Some(3), Some(-32600)),
        (Some(4), Some(-32600)),
        (Some(5), None),
    ];
    assert_eq!(outcomes, expected, "{}", ran.err);
    let reply_to = |id: u32| replies.iter().find(|reply| reply["id"] == id).unwrap();
    assert_eq!(reply_to(3)["error"]["data"]["code"], "payload_too_large");
    assert_eq!(reply_to(5)["result"]["isError"], false);
}
